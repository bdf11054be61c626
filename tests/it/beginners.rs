//! What beginners hand in: each gets its mark, or a true reason.
#![cfg(target_os = "linux")]

use serde_json::Value;

use crate::harness::*;
use crate::packing::*;
use crate::programs::{PYTHON_SOLVES, lacks, small_suite};

/// `{solve}` in a program stands for code that reads a case and leaves its answer in `word`.
fn expanded(name: &str, text: &str) -> String {
    let solve = match name.rsplit('.').next().unwrap() {
        "c" | "C" | "cpp" => {
            "long long n[6]; for (int i = 0; i < 6; i++) scanf(\"%lld\", n + i);
             const char *word = (n[2] + n[3] + n[4] + n[5]) % 2 ? \"ROSE\" : \"SCARLET\";"
        }
        "java" => {
            "java.util.Scanner in = new java.util.Scanner(System.in); in.next(); in.next();
             String word = (in.nextLong() + in.nextLong() + in.nextLong() + in.nextLong()) % 2 == 1 ? \"ROSE\" : \"SCARLET\";"
        }
        _ => PYTHON_SOLVES,
    };
    text.replace("{solve}", solve)
}

/// The suite `w`, with a sample.
fn with_a_sample(flags: &str) -> Desk {
    let desk = Desk::new();
    desk.write("w/sample/1.in", ROSE_CASE)
        .write("w/1/2.in", SCARLET_CASE)
        .write("w/1/3.in", "77 77 1 1 2 1\n");
    desk.run(&format!("upload w --suite w {flags}")).status(0);
    desk
}

/// Each row is a path in the class's folder, its text, and the verdict and hint of its student.
/// Those are left empty in the student's other files. Gives the runs.
#[track_caller]
fn check(desk: &Desk, class: &[(&str, &str, &str)]) -> Vec<Value> {
    class.iter().for_each(|(path, text, _)| _ = desk.write(&format!("class/{path}"), expanded(path, text)));
    let mut runs = desk.json("grade class --suite w");
    runs.retain(|line| line["type"] == "run");
    let found = fields(&runs, "run", "student verdict hint/id");
    let wanted = class.iter().filter(|(.., outcome)| !outcome.is_empty());
    let wanted =
        wanted.map(|(path, _, outcome)| format!("{} {outcome}", path.split(['.', '/']).next().unwrap()));
    let missed: Vec<String> = wanted.filter(|line| !found.contains(line)).collect();
    assert!(missed.is_empty(), "{missed:?} are not in {found:#?}");
    runs
}

#[track_caller]
fn hint_of<'a>(runs: &'a [Value], student: &str) -> &'a str {
    runs.iter().find(|run| run["student"] == student).unwrap()["hint"]["text"].as_str().unwrap()
}

const ACCEPTED: &str = "accepted -";
const PLAIN_C: &str = "#include <stdio.h>\nint main(void) { {solve} puts(word); }";

#[test]
fn several_files_are_one_program() {
    if lacks("c cpp python java rust") {
        return;
    }
    let desk = with_a_sample("");
    let rust = "mod rule;\nfn main() { let line = std::io::stdin().lines().next().unwrap().unwrap();
                println!(\"{}\", rule::winner(line.split(' ').skip(2).map(|n| n.parse::<i64>().unwrap()).sum())); }";
    let runs = check(
        &desk,
        &[
            (
                "s1/main/main.cpp",
                "#include <cstdio>\n#include \"Say.h\"\nint main() { {solve} say(word); }",
                ACCEPTED,
            ),
            ("s1/include/say.h", "#pragma once\nvoid say(const char *);", ""),
            (
                "s1/lib/say.cpp",
                "#include <cstdio>\n#include <say.h>\nvoid say(const char *w) { puts(w); }",
                "",
            ),
            ("s2/a.c", "#include \"b.c\"\nint main(void) { {solve} say(word); }", ACCEPTED),
            ("s20/a.c", "#include \"b.h\"\nint main(void) { {solve} said = word; say(); }", ACCEPTED),
            ("s20/b.h", "#include <stdio.h>\nconst char *said;\nvoid say(void);", ""),
            ("s20/b.c", "#include \"b.h\"\nvoid say(void) { puts(said); }", ""),
            ("s2/b.c", "#include <stdio.h>\nvoid say(const char *w) { puts(w); }", ""),
            (
                "s3/src/app/Go.java",
                "package app; import out.Say; public class Go { public static void main(String[] a) { {solve} Say.it(word); } }",
                ACCEPTED,
            ),
            (
                "s3/src/out/Say (1).java",
                "package out; public class Say { public static void it(String w) { System.out.println(w); } }",
                "",
            ),
            ("s3/src/module-info.java", "module app {}", ""),
            ("s4/play.py", "from out.say import it\n{solve}it(word)", ACCEPTED),
            ("s4/out/say.py", "def it(word):\n    print(word)", ""),
            ("s5/src/main.rs", rust, ACCEPTED),
            (
                "s5/src/rule.rs",
                "pub fn winner(sum: i64) -> &'static str { [\"SCARLET\", \"ROSE\"][sum as usize % 2] }",
                "",
            ),
        ],
    );
    desk.run("grade class --suite w").says("class/s3: ignoring src/module-info.java").prints("(6 unchanged)");
    let run = &runs[3]["run"];
    desk.run(&format!("show {run} --source"))
        .prints("==> play.py <==\nfrom out")
        .prints("==> out/say.py <==\ndef it");
    desk.run(&format!("comment add {run} here --file out/say.py --line 2")).status(0);
    desk.run(&format!("comment add {run} here --file out/say.py --line 3"))
        .refuses("no line 3 in out/say.py");
    desk.run(&format!("report {run} --out run.html")).status(0);
    let page = std::fs::read_to_string(desk.path("run.html")).unwrap();
    let (entry, module) = page.split_once("<h3>out/say.py</h3>").unwrap();
    assert!(module.contains("on line 2") && !entry.contains("on line 2"));
    desk.run("sources --suite w out").status(0).prints("Wrote 14 files from 6 students");
    assert!(desk.path("out/s4/out/say.py").is_file());

    desk.write("class/s4/out/say.py", "def it(word):\n    print('ROSE')");
    desk.run("grade class --suite w").prints("(5 unchanged)").prints("wrong_answer");
}

#[test]
fn a_module_that_is_named_for_no_part_serves_them_all() {
    if lacks("python") {
        return;
    }
    let desk = small_suite("");
    desk.run("upload files --suite other").status(0);
    desk.run("assignment create a --suite w --suite other").status(0);
    desk.write("class/s1/w.py", "import rule\nprint(rule.winner(input()))")
        .write("class/s1/other.py", "import rule\nprint(rule.winner(input()))")
        .write("class/s1/rule.py", "def winner(line):\n    return 'ROSE' if line[0] == '2' else 'SCARLET'")
        .write("class/s1/env/pyvenv.cfg", "")
        .write("class/s1/env/bin/other.py", "print(input())");
    desk.run("grade class --assignment a").status(0).prints("200/200").says("ignoring env/");
}

#[test]
fn what_works_at_home_works_here() {
    if lacks("c cpp python java") {
        return;
    }
    let from_file = |name: &str| PYTHON_SOLVES.replace("input()", &format!("open({name}).read()"));
    let beside = format!(
        "from pathlib import Path\nhere = Path(__file__).resolve().parent\n{}(here / 'snapout.txt').write_text(word)",
        from_file("here / 'snapin.txt'")
    );
    let any_case = format!("{}open('SNAPOUT.TXT', 'w').write(word)", from_file("'SnapIn.txt'"));
    let template = "#include <cstdio>\n#ifndef ONLINE_JUDGE\n#include \"debug.h\"\n#endif\nint main() { {solve} puts(word); }";
    let notebook =
        serde_json::json!({"cells": [{"cell_type": "code", "source": [PYTHON_SOLVES, "print(word)"]}]})
            .to_string();
    check(
        &with_a_sample(""),
        &[
            (
                "newer.cpp",
                "#include <cstdio>\n#include <set>\nint main() { {solve} if (std::set{1}.contains(1)) puts(word); }",
                ACCEPTED,
            ),
            (
                "older.cpp",
                "#include <cstdio>\nint main() { {solve} int concept = 0, requires = 0; puts(word); }",
                ACCEPTED,
            ),
            ("template.cpp", template, ACCEPTED),
            (
                "inverse.c",
                &format!("#ifdef ONLINE_JUDGE\n#include <their/lib.h>\n#endif\n{PLAIN_C}"),
                ACCEPTED,
            ),
            ("capital.C", "#include <iostream>\nint main() { {solve} std::cout << word; }", ACCEPTED),
            ("shouted.C", "#include <stdio.h>\nint main(void) { {solve} int new = puts(word); }", ACCEPTED),
            ("beside.py", &beside, ACCEPTED),
            ("anycase.py", &any_case, ACCEPTED),
            ("window.pyw", "{solve}print(word)", ACCEPTED),
            (
                "spaces.py",
                "{solve}if\u{A0}len('\u{A0}'.encode()) == 2:\n\u{A0}\u{A0}print(word)\u{200B}",
                ACCEPTED,
            ),
            ("spacesc.c", &PLAIN_C.replace(" puts", "\u{A0}puts"), ACCEPTED),
            (
                "spacesj.java",
                "class\u{A0}A { public static void main(String[] a) { {solve} System.out.println(word); } }",
                ACCEPTED,
            ),
            ("book/snap.ipynb", &notebook, ACCEPTED),
            ("book/snapout.txt", "ROSE", ""),
            ("text.txt", "# ROSE wins if it is odd\n{solve}print(word)", ACCEPTED),
            ("bare/snap", "{solve}print(word)", ACCEPTED),
        ],
    );
    let files =
        "#include <stdio.h>\nint main(void) {\n#ifndef ONLINE_JUDGE\nfreopen(\"snapin.txt\", \"r\", stdin);
                 freopen(\"snapout.txt\", \"w\", stdout);\n#endif\n{solve} puts(word); }";
    check(
        &with_a_sample("--io files"),
        &[("files.c", files, ACCEPTED), ("stdin.py", "{solve}print(word)", "runtime_error wrong-file")],
    );
}

#[test]
fn the_packages_of_the_teachers_virtual_environment_are_there() {
    let desk = with_a_sample("");
    let venv = desk.path("venv");
    if lacks("python")
        || skip_unless(runs("python3", &["-m", "venv", "--without-pip", venv.to_str().unwrap()]), "venv")
    {
        return;
    }
    let version = std::fs::read_dir(venv.join("lib")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(version.join("site-packages/teachers.py"), "say = print").unwrap();
    desk.write("s1.py", format!("import teachers\n{PYTHON_SOLVES}teachers.say(word)"));
    let path = format!("{}:{}", venv.join("bin").display(), std::env::var("PATH").unwrap());
    Ran::of(desk.command("grade s1.py --suite w").env("PATH", path)).prints("accepted, 3 of 3");
    desk.run("try s1.py --suite w")
        .prints("Hint: The program imports teachers, which the judge does not have");
}

/// Each has written the right answer.
const BAD_ENDINGS: [(&str, &str, &str); 6] = [
    (
        "void.c",
        "#include <stdio.h>\nvoid main() { {solve} printf(\"%s\\n\", word); }",
        "runtime_error void-main",
    ),
    ("enter.py", "{solve}print(word)\ninput('Press Enter to close')", "runtime_error last-input"),
    ("bare.py", "{solve}print(word)\ninput()", "runtime_error last-input"),
    (
        "line.java",
        "class A { public static void main(String[] a) { {solve} System.out.println(word + \"\\nPress Enter\"); in.nextLine(); in.nextLine(); } }",
        "runtime_error last-input",
    ),
    (
        "one.c",
        "#include <stdio.h>\nint main(void) { {solve} puts(word); return 1; }",
        "runtime_error bad-ending",
    ),
    ("sleeps.py", "import time\n{solve}print(word, flush=True)\ntime.sleep(5)", "time_limit never-ends"),
];

#[test]
fn a_right_answer_with_a_bad_ending_is_told_so_and_counts_in_a_lenient_suite() {
    if lacks("c python java") {
        return;
    }
    let runs = check(&with_a_sample("--time-limit 0.5"), &BAD_ENDINGS);
    assert!(runs.iter().all(|run| run["score"] == 0 && run.get("counterexample").is_none()));

    let forgiven = |(path, text, outcome): (_, _, &'static str)| {
        (path, text, if outcome.starts_with("time") { outcome } else { ACCEPTED })
    };
    let wrong = ("wrong.py", "print('DRAW')\nexit(1)", "runtime_error -");
    let desk = with_a_sample("--time-limit 0.5 --lenient");
    check(&desk, &[&BAD_ENDINGS.map(forgiven)[..], &[wrong]].concat());
    assert!(!desk.run("statement w").stdout.contains("status 0"));
}

#[test]
fn a_teachers_own_problem_gives_the_same_hints() {
    if lacks("python") {
        return;
    }
    let class = |ending| {
        [
            ("enter.py", "print(sum(map(int, input().split())))\ninput('Press Enter')", ending),
            ("asks.py", "print(sum(map(int, input('Two numbers: ').split())))", ACCEPTED),
            ("lines.py", "print(int(input()) + int(input()))", "runtime_error one-number-a-line"),
            ("dots.py", "print(sum(map(int, input().split())), end='')\ninput(' ...')", ending),
            (
                "more.py",
                "print(sum(map(int, input().split())))\nprint('and then', 2)\ninput()",
                "runtime_error reads-too-much",
            ),
            ("commas.py", "print(sum(map(int, input().split(','))))", "runtime_error wrong-separator"),
            ("empty.py", "# to do", "wrong_answer empty-program"),
            ("bare.py", "def main():\n    print(input())\nif True:\n    main", "wrong_answer never-called"),
            ("uncalled.py", "def main():\n    n = input()\n    print(n)", "wrong_answer never-called"),
            ("file.py", "open('out.txt', 'w').write(input())", "wrong_answer wrong-output-file"),
        ]
    };
    for (flags, ending) in [("", "runtime_error last-input"), ("--lenient", ACCEPTED)] {
        let desk = Desk::new();
        desk.write("w/sample/1.in", "1 2\n")
            .write("w/sample/1.ans", "3\n")
            .write("w/2.in", "5 6\n")
            .write("w/2.ans", "11\n");
        desk.run(&format!("problem add w {flags}")).status(0);
        check(&desk, &class(ending));
        desk.run("try class/lines.py --suite w").prints("Hint: The program expects one number on each line");
    }
}

#[test]
fn a_program_that_does_not_compile_is_told_why() {
    if lacks("c cpp python java") {
        return;
    }
    let desk = with_a_sample("");
    let runs = check(
        &desk,
        &[
            ("conio.c", &format!("#include <conio.h>\n{PLAIN_C}"), "compile_error windows-only"),
            ("stdafx.cpp", &format!("#include \"stdafx.h\"\n{PLAIN_C}"), "compile_error windows-only"),
            (
                "safe.c",
                "#include <stdio.h>\nint main(void) { int n; scanf_s(\"%d\", &n); }",
                "compile_error windows-only",
            ),
            ("wide.cpp", "int main() { __int64 n; }", "compile_error windows-only"),
            ("void.cpp", "void main() {}", "compile_error void-main"),
            ("plus.c", "#include <iostream>\nint main() {}", "compile_error cpp-in-c"),
            (
                "huge.c",
                "char big[70 << 20] = {1};\nint main(int n) { return big[n]; }",
                "compile_error too-large",
            ),
            ("lost.c", &format!("#include \"rule.h\"\n{PLAIN_C}"), "compile_error missing-file"),
            ("two.py", "print 'ROSE'", "compile_error python-2"),
            ("curly.py", "print(“ROSE”)", "compile_error curly-quotes"),
            ("idle.py", ">>> print('ROSE')\nROSE", "compile_error pasted-session"),
            ("tabs.py", "if 1:\n\tx = 1\n        print(x)", "compile_error indentation"),
            ("flat.py", "x = 1\nif x:\nprint(x)", "compile_error indentation"),
            ("quote.py", "print('It's ROSE')", "compile_error unclosed-quote"),
            ("colon.py", "if 1 > 0\n    print(1)", "compile_error missing-colon"),
            ("elif.py", "if 1:\n    x = 1\nelse if 2:\n    x = 2", "compile_error else-if"),
            ("else.py", "if 1:\n    x = 1\nelse x < 2:\n    x = 2", "compile_error else-if"),
            ("equals.py", "x = 1\nif x = 1:\n    print(x)", "compile_error one-equals-sign"),
            ("backwards.py", "x = 1\nx + 1 = y", "compile_error -"),
            ("bracket.py", "x = int(input()\nprint(x)", "compile_error unmatched-bracket"),
            (
                "library.java",
                "import org.apache.Thing; class A { public static void main(String[] a) {} }",
                "compile_error missing-module",
            ),
            ("capital.java", "class A { public static void Main(String[] a) {} }", "compile_error no-main"),
            ("typo.c", "int main(void) { puts(\"“a”\") return 0; } // it’s mine", "compile_error -"),
            ("unlinked.c", "int f(void);\nint main(void) { return f(); }", "compile_error -"),
        ],
    );
    assert!(
        hint_of(&runs, "safe").starts_with("scanf_s exists only on Windows")
            && hint_of(&runs, "huge").contains("over 64 MiB")
            && hint_of(&runs, "flat").starts_with("The lines that belong to line 2 must be indented")
    );
    desk.run("grade class --suite w").prints("windows-only: scanf_s").prints("undefined reference to");
}

#[test]
fn a_program_that_gets_no_further_than_a_slip_is_told_which() {
    if lacks("c cpp python java") {
        return;
    }
    let java = |body: &str| {
        format!(
            "import java.io.*; class A {{ public static void main(String[] a) throws Exception {{ {body} }} }}"
        )
    };
    let runs = check(
        &with_a_sample("--time-limit 0.5"),
        &[
            ("raw.py", "print(raw_input())", "runtime_error python-2"),
            ("lines.py", "print(int(input()) + int(input()))", "runtime_error one-number-a-line"),
            (
                "linesj.java",
                &java("Integer.parseInt(new BufferedReader(new InputStreamReader(System.in)).readLine());"),
                "runtime_error one-number-a-line",
            ),
            ("texts.py", "rows = input()\ncolumns = input()", "runtime_error reads-too-much"),
            ("module.py", "import no_such_thing", "runtime_error missing-module"),
            ("path.py", r"open(r'C:\school\snapin.txt')", "runtime_error wrong-file"),
            (
                "pathc.c",
                "#include <stdio.h>\nint main(void) { return fgetc(fopen(\"input.txt\", \"r\")); }",
                "runtime_error wrong-file",
            ),
            ("output.py", "{solve}open('output.txt', 'w').write(word)", "no_answer wrong-output-file"),
            (
                "writer.java",
                &java("{solve} new PrintWriter(\"snapout.txt\").println(word);"),
                "no_answer unclosed-writer",
            ),
            (
                "buffer.java",
                &java(
                    "{solve} PrintWriter out = new PrintWriter(System.out); out.println(word); in.close();",
                ),
                "no_answer unclosed-writer",
            ),
            ("uncalled.py", "def main():\n    print(input())", "no_answer never-called"),
            ("silent.py", "{solve}word", "no_answer never-prints"),
            ("deep.py", "def f(n):\n    return f(n + 1)\nprint(f(0))", "runtime_error deep-recursion"),
            ("empty.py", "# my work\n", "no_answer empty-program"),
            ("divides.py", "print(1 // 0)", "runtime_error division-by-zero"),
        ],
    );
    assert!(
        hint_of(&runs, "path").contains(r"opens C:\school\snapin.txt, which")
            && hint_of(&runs, "output").contains("to output.txt")
    );

    // What comes of it depends on the compiler.
    let desk = with_a_sample("--time-limit 0.5");
    desk.write(
        "s1.cpp",
        expanded(
            ".cpp",
            "#include <cstdio>\nint solve() { {solve} puts(word); fflush(stdout); }\nint main() { solve(); }",
        ),
    );
    desk.run("grade s1.cpp --suite w").prints("Hint: The compiler warns at line 3: no return statement");
}

#[test]
fn a_hint_carries_nothing_of_a_hidden_case() {
    if lacks("python") {
        return;
    }
    let class = [
        ("module.py", "__import__('m' + input().replace(' ', '_'))", "runtime_error missing-module"),
        ("file.py", "open(input(), 'w').write('x')", "no_answer wrong-output-file"),
        ("path.py", "open(input())", "runtime_error wrong-file"),
    ];
    for run in check(&small_suite(""), &class) {
        assert!(!run["hint"].to_string().contains(|c: char| c.is_ascii_digit()), "{run}");
    }
    let passes_the_sample = "line = input()\nprint('ROSE') if line[0] == '2' else open(line)";
    let chooses = "line = input()\nraw_input() if line[0] == '2' else open(line)";
    // The hidden cases do not all show one error, so the hint can only explain the public counterexample.
    for (desk, source) in [(with_a_sample(""), passes_the_sample), (small_suite(""), chooses)] {
        let run = &check(&desk, &[("later.py", source, "runtime_error wrong-file")])[0];
        let public_input = run["counterexample"]["input"].as_str().unwrap().trim();
        assert!(run["hint"]["text"].as_str().unwrap().contains(public_input), "{run}");
    }
}

#[test]
fn what_cannot_be_opened_is_named_for_what_it_is() {
    let desk = small_suite("");
    let document = zipped(&files(&[("word/document.xml", "")]));
    desk.write("class/s1.tar.xz", b"\xFD7zXZ\0")
        .write("class/s2.rar", "Rar!")
        .write("class/s3.docx", document);
    desk.write("class/s4.py.rtf", r"{\rtf1 print(1)}")
        .write("class/s5/snap.kt", "class A {}")
        .write("class/s5/snapout.txt", "ROSE");
    desk.write("class/s6/snapout.txt", "ROSE");
    let lines = desk.run("grade class --suite w --json").status(1).json();
    let expected = [
        "s1 s1.tar.xz is an xz archive, which the judge cannot open; unpack it, or send a .zip",
        "s2 s2.rar is a RAR archive",
        "s3 s3.docx is a Word document, which the judge cannot open; save the code as a plain text file",
        "s4 s4.py.rtf is a rich-text (RTF) document, not text; save the code",
        "s5 snap.kt is in Kotlin, which is not supported",
        "s6 snapout.txt is what a program wrote",
    ];
    let found = fields(&lines, "ungraded", "student message");
    assert!(
        found.len() == 6 && found.iter().zip(expected).all(|(line, start)| line.starts_with(start)),
        "{found:#?}"
    );
}
