//! A syntax error must not change which files are graded, so that the student gets the compiler's message.

use std::collections::BTreeSet;

use super::tests::file_names;
use crate::source::language_ids::JAVA;
use crate::source::{ParsedSource, java};

/// Each project's entry point comes first, and its last file is one that the program does not use.
const PROJECTS: [&[(&str, &str)]; 10] = [
    &[
        (
            "play.c",
            "#include <stdio.h>\n#include \"rule.h\"\n#define TWICE(x) ((x) * 2)\nint far(int);\n\
             static int near(int n) {\n    return n == 'a';\n}\nint main(void) {\n    int n; /* the count */\n    \
             scanf(\"%d\", &n);\n    printf(\"%d\\n\", far(rule(TWICE(near(n)))));\n}\n",
        ),
        ("rule.h", "struct Pair { int a; };\nint rule(int);\n"),
        ("rule.c", "int rule(int n) {\n    return n;\n}\n"),
        (
            "other.c",
            "static int half(int n) {\n    return n / 2;\n}\nint far(int n) {\n    return half(n);\n}\n",
        ),
        ("spare.c", "int spare(void) {\n    return 0;\n}\n"),
    ],
    &[
        (
            "play.cpp",
            "#include <iostream>\n#include \"grid.h\"\n#define rep(i, n) for (int i = 0; i < n; i++)\n\
             using namespace std;\nstruct Cell {\n    int get() { return 1; }\n};\nint main() {\n    Grid g;\n    \
             int n;\n    cin >> n;\n    rep(i, n) cout << g.at(i) << \" \" << '\\n';\n}\n",
        ),
        ("grid.h", "class Grid {\npublic:\n    int at(int);\n};\n"),
        ("cells.cpp", "#include \"grid.h\"\nint Grid::at(int i) {\n    return i;\n}\n"),
        ("spare.cpp", "void spare() {\n}\n"),
    ],
    &[
        (
            "app/Play.java",
            "package app;\nimport rules.Rule;\npublic class Play {\n    static String word() { return \"a\"; }\n    \
             /** Starts. */\n    public static void main(String[] a) {\n        \
             System.out.println(\"b\" + Rule.of(System.in) + 'c');\n    }\n}\n",
        ),
        (
            "rules/Rule.java",
            "package rules;\npublic class Rule {\n    public static Side of(Object o) { return null; }\n}\n",
        ),
        ("rules/All.java", "package rules;\nclass Top {\n    int f() { return 1; }\n}\nenum Side { LEFT }\n"),
        ("app/Spare.java", "package app;\nclass Spare {\n}\n"),
    ],
    &[
        (
            "play.py",
            "\"\"\"Plays.\"\"\"\nSIDES = {'a': [1, 2]}\nimport rule\nfrom words import (\n    ROSE,\n)\n\
             def main():\n    \"\"\"Starts.\"\"\"\n    print(rule.of(input(\"n?\")), f'{ROSE}')\n\
             if __name__ == '__main__':\n    main()\n",
        ),
        ("rule.py", "def of(text):\n    from side import LEFT\n    return text.split(',')[LEFT]\n"),
        ("words.py", "ROSE = 'rose'\n"),
        ("side.py", "LEFT = 0\n"),
        ("spare.py", "def spare():\n    return 'x'\n"),
    ],
    &[
        (
            "play.rs",
            "const A: &str = \"a\";\nmod rule;\nfn word<'a>() -> &'a str {\n    \"b\"\n}\n/* Starts. */\n\
             fn main() {\n    println!(\"{}\", rule::of(std::io::stdin(), 'c'));\n}\n",
        ),
        ("rule.rs", "pub fn of(_: std::io::Stdin, c: char) -> char {\n    c\n}\n"),
        ("spare.rs", "fn spare() {}\n"),
    ],
    &[
        (
            "play.js",
            "const fs = require('fs');\nconst rule = require(\"./rule\");\nfunction main() {\n  \
             console.log(`${rule(fs.readFileSync(0, 'utf8'))}`);\n}\nmain();\n",
        ),
        ("rule.js", "module.exports = (text) => { return text + 'a'; };\n"),
        ("spare.js", "exports.a = 'b';\n"),
    ],
    &[
        (
            "Play.cs",
            "using System;\nnamespace App {\n    class Play {\n        static string Word() { return \"a\"; }\n        \
             static void Main() {\n            Console.WriteLine($\"{1}\" + Rule.Of(Console.ReadLine()));\n        }\n    }\n}\n",
        ),
        ("Rule.cs", "class Rule {\n    public static string Of(string s) { return s + 'b'; }\n}\n"),
        ("Spare.cs", "class Spare {\n}\n"),
    ],
    &[
        (
            "play.pas",
            "program Play;\n{ Plays. }\nuses Rule;\nvar n: integer;\nbegin\n  ReadLn(n); { the count }\n  WriteLn('a', Twice(n));\nend.\n",
        ),
        (
            "rule.pas",
            "{ The rules }\nunit Rule;\ninterface\nfunction Twice(n: integer): integer;\nimplementation\n\
             function Twice(n: integer): integer;\nbegin\n  Twice := 2 * n;\nend;\nend.\n",
        ),
        ("spare.pas", "unit Spare;\ninterface\nimplementation\nend.\n"),
    ],
    &[
        (
            "play.php",
            "<?php\n$a = \"a\";\nrequire __DIR__ . '/rule.php';\nif ($a) {\n    echo rule(fgets(STDIN)), \"\\n\";\n}\n",
        ),
        ("rule.php", "<?php\nfunction rule($a) {\n    return $a . 'b';\n}\n"),
        ("spare.php", "<?php\nfunction spare() {\n}\n"),
    ],
    &[
        (
            "play.go",
            "package main\nimport \"fmt\"\nconst word = `a`\nfunc main() {\n\tvar n int\n\tfmt.Scan(&n)\n\t\
             fmt.Println(\"b\", rule(n), word)\n}\n",
        ),
        ("rule.go", "package main\nfunc rule(n int) int {\n\treturn n + 'c'\n}\n"),
        ("rule_test.go", "package main\nfunc spare() {\n}\n"),
    ],
];

/// Every way to delete one brace, bracket, semicolon, colon or quote, or to leave a comment open on a line.
fn damaged_versions(name: &str, text: &str) -> Vec<String> {
    let opening = match name.rsplit('.').next() {
        Some("py") => "\"\"\" note\n",
        Some("pas") => "{ note\n",
        _ => "/* note\n",
    };
    let separator = if name.ends_with(".py") { ':' } else { ';' };
    let deletions = text.match_indices(['{', '}', ')', ']', '"', '\'', '`', separator]);
    let deletions = deletions.map(|(at, _)| format!("{}{}", &text[..at], &text[at + 1..]));
    let comments =
        text.match_indices('\n').map(|(at, _)| format!("{}{opening}{}", &text[..=at], &text[at + 1..]));
    deletions.chain(comments).collect()
}

fn entry_and_others(names: &str) -> (Option<&str>, BTreeSet<&str>) {
    let mut names = names.split(' ');
    (names.next(), names.collect())
}

#[test]
fn one_syntax_error_in_any_file_leaves_the_same_program() {
    let mut failures = Vec::new();
    for project in PROJECTS {
        let expected = Vec::from_iter(project[..project.len() - 1].iter().map(|(name, _)| *name)).join(" ");
        assert_eq!(file_names(project), expected);
        for (index, (name, text)) in project.iter().enumerate() {
            for damaged in damaged_versions(name, text) {
                let mut files = project.to_vec();
                files[index].1 = &damaged;
                let found = file_names(&files);
                if entry_and_others(&found) != entry_and_others(&expected) {
                    failures.push(format!("{found}, when {name} is:\n{damaged}"));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Under another name, `javac` could complain of the name and not of the student's mistake.
#[test]
fn a_damaged_java_file_is_still_named_after_its_public_class() {
    let (name, text) = PROJECTS[2][0];
    for damaged in damaged_versions(name, text) {
        assert_eq!(java::class_names(&ParsedSource::new(&damaged, JAVA), "Main").file, "Play", "{damaged}");
    }
}

proptest::proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn several_syntax_errors_leave_the_same_entry_point(
        project in proptest::sample::select(&PROJECTS[..]),
        choices in proptest::collection::vec(proptest::prelude::any::<proptest::sample::Index>(), 2..5),
    ) {
        let (name, text) = project[0];
        let damaged = choices.iter().fold(text.to_owned(), |text, choice| choice.get(&damaged_versions(name, &text)).clone());
        let mut files = project.to_vec();
        files[0].1 = &damaged;
        let found = file_names(&files);
        let entry_point = found.split(' ').next().unwrap();
        proptest::prop_assert!(name.ends_with(entry_point), "{found}, when {name} is:\n{damaged}");
    }
}
