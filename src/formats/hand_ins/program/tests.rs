use super::*;
use crate::formats::files::Content;
use crate::model::Limits;
use crate::runner::languages::Languages;

const PYTHON: &str = "print(input())";
const C: &str = "#include <stdio.h>\nint main(void) { int n; scanf(\"%d\", &n); printf(\"%d\", n); }";
const JAVA: &str = "class Snap { public static void main(String[] a) { System.out.println(System.in); } }";

fn found(files: &[(&str, &str)]) -> Result<Option<Found>> {
    let entry = |&(name, text): &(&str, &str)| Entry {
        name: name.into(),
        label: name.into(),
        content: Content::InMemory(text.to_owned().into()),
        link_to: None,
        cancel: Default::default(),
        limits: Limits::default(),
        languages: Languages::built_in(),
    };
    let entries: Vec<Entry> = files.iter().map(entry).collect();
    find(
        &Vec::from_iter(entries.iter().map(|file| Placed { file, path: &file.name })),
        &StarterCode::default(),
    )
}

/// The names of the program's files, or the reason that there is no program.
pub fn file_names(files: &[(&str, &str)]) -> String {
    match found(files) {
        Ok(Some(Found { sources, .. })) => {
            Vec::from_iter(sources.files().map(|file| file.file_name.clone())).join(" ")
        }
        Ok(None) => "no code".into(),
        Err(cause) => cause.to_string(),
    }
}

#[track_caller]
fn check(files: &[(&str, &str)], expected: &str) {
    assert_eq!(file_names(files), expected);
}

#[test]
fn python_modules_are_named_as_they_are_imported() {
    let main = "import os, rules.grid as g\nfrom src.words import (\n  ROSE,\n)\nprint(g.f(input()))";
    check(
        &[
            ("p/src/play.py", main),
            ("p/src/rules/__init__.py", ""),
            ("p/src/rules/grid.py", "from . import cell\nfrom .side import S"),
            ("p/src/rules/cell.py", "print('loaded')"),
            ("p/src/rules/side.py", "S = 1"),
            ("p/src/words.py", "ROSE = 1"),
            ("p/src/unused.py", "def f(): print(1)"),
        ],
        "play.py rules/__init__.py rules/grid.py src/words.py rules/cell.py rules/side.py",
    );
    check(&[("a.py", "# import b\nprint('import b', input())"), ("b.py", "X = 1")], "a.py");
    check(&[("a.py", "import math\nprint(input())"), ("math.py", "X = 1")], "a.py");
}

#[test]
fn a_program_that_is_imported_is_a_part_only_of_one_that_takes_its_place() {
    let snap = ("snap.py", "def main(): print(input())\nif __name__ == '__main__': main()");
    check(&[("run.py", "from snap import main\nmain()"), snap], "run.py snap.py");
    check(&[("run.py", "import snap\nprint(input())"), snap], "run.py snap.py");
    check(&[("demo.py", "import snap\nprint(1)"), snap], "cannot tell which of demo.py and snap.py to grade");
}

#[test]
fn c_takes_the_sources_that_have_what_it_lacks() {
    let main = format!("#include \"Rule.h\"\nint far(int);\nint x() {{ return far(near()); }}\n{C}");
    let files = [
        ("p/src/main.c", &*main),
        ("p/include/rule.h", "int near(void);"),
        ("p/src/rule.c", "int near(void) { return 1; }"),
        ("p/src/rule_old.c", "int near(void) { return 2; }"),
        ("p/src/other.c", "int far(int n) { return n; }"),
        ("p/src/spare.c", "int spare(void) { return 0; }"),
    ];
    check(&files, "src/main.c include/rule.h src/rule.c src/other.c");
    check(
        &[&files[..], &[("p/src/new.c", "int far(int n) { return 0; }")]].concat(),
        "cannot tell which of p/src/other.c and p/src/new.c to take far from",
    );
    check(
        &[("a.cpp", &format!("#include \"b.cpp\"\n{C}")), ("b.cpp", "int f() { return 0; }")],
        "a.cpp b.cpp",
    );
}

#[test]
fn java_takes_the_classes_that_it_names_and_rust_its_modules() {
    let main = JAVA.replace("System.in", "Rule.f(System.in)");
    let rule = "public class Rule { Side s; public static void main(String[] a) { System.out.println(1); } }";
    let files = [
        ("src/a/Snap.java", &*main),
        ("src/b/Rule.java", rule),
        ("src/b/All.java", "enum Side {}"),
        ("src/module-info.java", "module m {}"),
    ];
    check(&files, "a/Snap.java b/Rule.java b/All.java");
    let main = ("src/main.rs", "mod a;\nfn main() { println!(); }");
    check(
        &[
            main,
            ("src/a.rs", "mod b;"),
            ("src/a/b.rs", ""),
            ("build.rs", "fn main() { println!(\"cargo:x\") }"),
        ],
        "main.rs a.rs a/b.rs",
    );
    check(
        &[main, ("src/lib.rs", "pub fn f() {}")],
        "src/lib.rs is a Cargo library, which the judge cannot build; make it a `mod` of src/main.rs",
    );
}

#[test]
fn what_tools_and_tests_leave_is_not_the_work() {
    let clutter = [
        vec![("anything/pyvenv.cfg", ""), ("anything/Scripts/activate_this.py", PYTHON)],
        vec![("pyvenv.cfg", ""), ("bin/rst2html.py", PYTHON)],
        vec![("py/lib/python3.9/site-packages/a.py", PYTHON), ("py/bin/b.py", "print(input(), 1)")],
        vec![("out/CMakeFiles/3/CMakeCCompilerId.c", C)],
        vec![("build/lib/snap.py", "print(input(), 'older')")],
        vec![("snap_test.py", "import snap")],
        vec![("checks.py", "import unittest, snap\nunittest.main()\nprint(1)")],
        vec![("tests/all.py", "import subprocess\nprint(open('1.in'))")],
        vec![("setup.py", "import setuptools\nsetuptools.setup(open('README').read())")],
        vec![("main.py", "def print_hi(name):\n    print(f'Hi, {name}')\nprint_hi('PyCharm')")],
        vec![(
            "Main.java",
            "class Main { static void main(String[] a) { System.out.println(\"Hello, World!\"); } }",
        )],
        vec![("main.py", ""), ("scratch.py", "print(n)"), ("tempCodeRunnerFile.py", "n = input()")],
        vec![("backup.txt", "print(input(), 2)"), ("copy/snap.py", "print(input(), 3)")],
    ];
    for mut files in clutter {
        files.push(("snap.py", "print(input(), 3)"));
        check(&files, "snap.py");
    }
    check(&[("Test/test.py", PYTHON), ("Test/venv/Lib/site-packages/pip/__main__.py", PYTHON)], "test.py");
}

#[test]
fn a_test_of_the_program_never_takes_its_place() {
    let guarded = ("sol.py", "def main(): print(input())\nif __name__ == '__main__': main()");
    for test in [
        ("tests/check.py", "import sol\nfor line in open('cases.txt'): print(line)"),
        ("tests/run.py", "print(open('cases.txt').read())"),
        ("check.py", "import io, sys, sol\nsys.stdin = io.StringIO('1')\nsol.main()"),
        ("test_sol.py", "from sol import main\nmain()\nprint('ok')"),
    ] {
        check(&[guarded, test], "sol.py");
    }
    let borrower = ("check.py", "from sol import add\nprint(add(1, 2) == 3)");
    check(&[("sol.py", PYTHON), borrower], "cannot tell which of sol.py and check.py to grade");
}

#[test]
fn a_main_file_may_leave_the_reading_to_another_whatever_it_is_called() {
    let game = "class Game { void run() { System.out.println(System.in); } }";
    let main = "class Main { public static void main(String[] a) { new Game().run(); } }";
    check(&[("Test1/Main.java", main), ("Test1/Game.java", game)], "Main.java Game.java");
    check(&[("GameTest.java", main), ("Game.java", game)], "GameTest.java Game.java");
    let with_its_own_main = game.replace("void run", "static void main(String[] a) { } void run");
    check(&[("Main.java", main), ("Game.java", &with_its_own_main)], "Main.java Game.java");
    check(
        &[("test.py", "from reader import n\nprint(n)"), ("reader.pyw", "n = input()")],
        "test.py reader.py",
    );
    check(&[("a.py", "def f(): print(input())\nr = f()"), ("b.py", "def g(): pass")], "a.py");
}

#[test]
fn c_takes_no_source_for_a_name_that_it_only_shares() {
    let main =
        format!("#include \"v.h\"\n/*\n#include \"spare.cpp\"\n*/\nint f() {{ std::sort(a, b); }}\n{C}");
    let header = "struct A { int get(); }; struct B { int get(); }; A operator+(A, A); extern int base;\n\
                  inline int add(double) { return 0; } int add(int, int); int sub(int);";
    check(
        &[
            ("main.cpp", &main),
            ("v.h", header),
            ("a.cpp", "int A::get() { return 1; }"),
            ("b.cpp", "int B::get() { return 2; } enum { TEST };"),
            ("globals.cpp", "int count, base = 2; void reset() { }"),
            ("ops.cpp", "A operator+(A a, A) { return a; }"),
            ("sums.cpp", "#include \"v.h\"\nint add(int a, int b) { return a; }"),
            ("tried.cpp", "int sub(int a) { return a; }\n#ifdef TESTING\nint main() { puts(0); }\n#endif"),
            ("spare.cpp", "void sort(int *a, int *b) { } static int a() { return 0; }"),
        ],
        "main.cpp v.h a.cpp b.cpp globals.cpp ops.cpp tried.cpp sums.cpp",
    );
    check(&[("a.cpp", &format!("#include \"b.tpp\"\n{C}")), ("b.tpp", "")], "a.cpp b.tpp");
}

#[test]
fn java_takes_only_the_classes_that_it_can_see() {
    let main = format!(
        "import b.Util;\n{}",
        JAVA.replace("System.in", "Util.f(System.in, Map.Entry, Scanner, List, Node)")
    );
    check(
        &[
            ("Snap.java", &main),
            ("a/Util.java", "package a; class Util {}"),
            ("b/Util.java", "package b; class Util {}"),
            ("Entry.java", "class Entry {}"),
            ("lab1/Scanner.java", "package lab1; class Scanner {}"),
            ("List.java", "class List { class Node {} }"),
            ("Node.java", "class Node {}"),
        ],
        "Snap.java List.java Node.java b/Util.java",
    );
}

#[test]
fn two_real_programs_are_never_chosen_between() {
    check(
        &[("old.py", "print('ROSE')"), ("test/Snap.java", JAVA)],
        "cannot tell which of old.py and test/Snap.java to grade",
    );
    check(&[("main.c", C), ("main.py", PYTHON)], "cannot tell which of main.c and main.py to grade");
    check(
        &[("a.py", PYTHON), ("a.ipynb", &notebook(&["print(input(), 2)"]))],
        "cannot tell which of a.py and a.ipynb to grade",
    );
    check(&[("a.py", "# In[1]:\nprint(input())"), ("a.ipynb", &notebook(&[PYTHON]))], "a.py");
}

#[test]
fn the_school_languages_take_the_files_that_they_use() {
    let node = "const rule = require('./lib/rule'); console.log(rule(require('fs').readFileSync(0)));";
    let library = ("p/lib/rule.js", "module.exports = (text) => text;");
    check(&[("p/play.js", node), library, ("p/old.js", "exports.a = 1;")], "play.js lib/rule.js");
    let php = "<?php require __DIR__ . '/rule.php'; echo rule(fgets(STDIN));";
    check(&[("play.php", php), ("rule.php", "<?php function rule($a) { return $a; }")], "play.php rule.php");
    let pascal = "program Play; uses RULE; begin ReadLn; WriteLn(word) end.";
    check(
        &[("Play.pas", pascal), ("Rule.pas", "unit Rule;"), ("backup/Rule.pas", "unit Old;")],
        "Play.pas Rule.pas",
    );
    let csharp = "class Program { static void Main() { Console.WriteLine(Rule.Of(Console.ReadLine())); } }";
    let project = [
        ("p/Program.cs", csharp),
        ("p/Model/Rule.cs", "class Rule { }"),
        ("p/Properties/AssemblyInfo.cs", "[assembly: AssemblyTitle(\"\")]"),
        ("p/Form.cs", "class Form { void Show() { Box.Show(this, 1); } }"),
        ("p/obj/project.assets.json", "{}"),
        ("p/obj/Debug/Made.cs", "class Program { }"),
    ];
    check(&project, "Program.cs Model/Rule.cs");
    let go = "package main\nimport \"play/rule\"\nfunc main() { fmt.Scan(&a); fmt.Println(a) }";
    check(
        &[("main.go", go), ("a.go", "package main"), ("a_test.go", "package main"), ("b.go", "")],
        "main.go a.go",
    );
    let cause = "rule/a.go is in a package of its own, which the judge cannot build; move it beside main.go";
    check(&[("main.go", go), ("rule/a.go", "package rule")], cause);
}

#[test]
fn the_scripts_of_pages_that_tools_make_are_no_rivals() {
    let pages = [
        ("Snap.java", JAVA),
        ("doc/element-list", ""),
        ("doc/search.js", "console.log(input)"),
        ("htmlcov/coverage_html.js", "console.log(document.readyState, input)"),
        ("site/library.min.js", "console.log(input)"),
    ];
    check(&pages, "Snap.java");
    let site = [("site/app.js", "alert(prompt()); console.log(open)"), ("site/index.php", "<?php echo 1;")];
    check(&[("snap.py", PYTHON), site[0], site[1]], "snap.py");
    check(&[("snap.c", "int mian() { }"), site[0], site[1]], "snap.c");
    let node = "const window = require('fs').readFileSync(0); console.log(window);";
    check(&[("snap.py", PYTHON), ("snap.js", node)], "cannot tell which of snap.py and snap.js to grade");
}

#[test]
fn work_that_does_not_start_is_still_the_work() {
    let test = ("snap_test.py", "import unittest, snap\nunittest.main()");
    check(&[("snap.py", "def solve(): print(input())"), test], "snap.py");
    check(&[("a.py", "")], "a.py");
    let cause = "snap.kt is in Kotlin, which is not supported; the judge takes C, C++, Python 3, Java, Rust, \
                 JavaScript, C#, Pascal, PHP or Go";
    check(&[("snap.kt", ""), ("test.py", "print(1)")], cause);
}

fn notebook(cells: &[&str]) -> String {
    let cells = cells.iter().map(|source| serde_json::json!({"cell_type": "code", "source": source}));
    let words = serde_json::json!({"cell_type": "markdown", "source": ["My", " work"]});
    serde_json::json!({"cells": Vec::from_iter([words].into_iter().chain(cells))}).to_string()
}

#[track_caller]
fn check_text(name: &str, content: &str, expected: &str) {
    assert_eq!(found(&[(name, content)]).unwrap().unwrap().sources.entry.source, expected);
}

#[test]
fn a_notebook_gives_its_code_cells() {
    let cells = ["!pip install numpy\n%matplotlib inline\nn = (5\n% 2)", "%%bash\nls", "%%time\nprint(n)"];
    check_text(
        "a.ipynb",
        &notebook(&cells),
        "# !pip install numpy\n# %matplotlib inline\nn = (5\n% 2)\n\n# %%time\nprint(n)\n\n",
    );
    let cells =
        ["! pip install a\npip install b", "%%writefile calc.py\nN = 1", "from calc import N\nimport calc"];
    let plain = "# ! pip install a\n# pip install b\n\n# %%writefile calc.py\nN = 1\n\nfrom __main__ import N\nimport __main__ as calc\n\n";
    check_text("a.ipynb", &notebook(&cells), plain);
    check(&[("a.ipynb", &notebook(&["%%writefile a.c\nint main() {}", "!gcc a.c"]))], "no code");
    check(
        &[(
            "a.ipynb",
            &notebook(&[PYTHON]).replacen('{', r#"{"metadata": {"kernelspec": {"language": "R"}},"#, 1),
        )],
        "no code",
    );
}

#[test]
fn a_text_box_gives_the_code_as_it_was_typed() {
    let code = "if 1 < 2:\n    print(input())\n";
    for html in [
        "<title>hw: s101</title>\n<h1>hw: s101</h1>\n<div>\n  <p>if 1 &lt; 2:</p>\n<p>&nbsp; &nbsp; print(input())</p>\n</div>",
        "<p>if 1 &lt; 2:<br />\r\n    <b>print</b>(input())</p>",
        "<pre><code>if 1 &lt; 2:\n    print(input())</code></pre>",
        "<p>if 1 &lt; 2:</p><p style=\"padding-left: 40px;\">print(input())</p>",
    ] {
        check_text("text.html", html, code);
    }
}

#[test]
fn a_text_is_code_only_if_its_language_is_plain() {
    for (text, name) in [
        (PYTHON, "a.py"),
        (C, "a.c"),
        (&C.replace("stdio.h", "iostream"), "a.cpp"),
        (JAVA, "a.java"),
        ("fn main() {}", "a.rs"),
    ] {
        check(&[("a.txt", text)], name);
        check(&[("a.txt", &format!("Here is my answer\n{text}"))], "no code");
    }
    for text in ["ROSE\nSCARLET", "const n = 1;\nprint(n)", "x <- 1\nprint(x)", "Solution:\nprint(1)", ""] {
        check(&[("a.txt", text)], "no code");
    }
}
