//! A teacher's own problems, from a folder of inputs to a graded class.
#![cfg(target_os = "linux")]

mod versions;

use std::process::Command;

use crate::harness::*;
use crate::packing::{files, zipped};
use crate::programs::lacks;

/// Prints the sum of two numbers, and then their difference on a line of its own.
const SOLUTION: &str = "#include <stdio.h>\nint main(void) { long a, b; scanf(\"%ld %ld\", &a, &b); printf(\"%ld\\n%ld\\n\", a + b, a - b); }\n";

/// The folder `pair`, with a sample and two hidden cases, and `right.c` and `wrong.c` beside it.
fn pair() -> Desk {
    let desk = Desk::new();
    for (name, input, answer) in
        [("sample/1", "1 2\n", "3\n-1\n"), ("a", "70 4\n", "74\n66\n"), ("b", "5 0\n", "5\n5\n")]
    {
        desk.write(&format!("pair/{name}.in"), input).write(&format!("pair/{name}.ans"), answer);
    }
    desk.write("right.c", SOLUTION).write("wrong.c", SOLUTION.replace("a - b", "a + b"));
    desk
}

/// The verdict and the score.
pub fn graded(desk: &Desk, file: &str, suite: &str) -> String {
    fields(&desk.run(&format!("grade {file} --suite {suite} --json")).json(), "run", "verdict score").concat()
}

#[track_caller]
fn not_saved(desk: &Desk, line: &str, said: &[&str]) {
    let ran = desk.run(&format!("problem add {line}")).status(2);
    said.iter().for_each(|words| assert!(ran.stderr.contains(words), "{words:?} is not in {}", ran.stderr));
    assert_eq!(desk.sql("SELECT name FROM suites UNION ALL SELECT 'a file' FROM files"), [""; 0]);
}

#[test]
fn a_folder_of_cases_is_a_problem_and_adding_it_again_makes_a_version() {
    if lacks("c") {
        return;
    }
    let desk = pair();
    desk.write("pair/statement.md", "# Two numbers\n\nAdd them.")
        .write("pair/solutions/problem.md", "Secret.");
    desk.run("problem add pair")
        .status(0)
        .says("the time limit is 1 s")
        .says("no solution or generator")
        .says("ignoring solutions/problem.md");
    assert_eq!(
        fields(&desk.json("problem list"), "problem", "name version title check"),
        ["pair 1 Two numbers lines"]
    );
    let statement = desk.run("statement pair").prints("Add them.").prints("```text\n3\n-1\n```").stdout;
    assert!(!statement.contains("70") && !statement.contains("Secret"), "{statement}");
    assert_eq!(graded(&desk, "right.c", "pair"), "accepted 100");
    assert_eq!(graded(&desk, "wrong.c", "pair"), "wrong_answer 50");
    desk.run("show 3").prints("line 2: expected \"-1\", found \"3\"");
    assert_eq!(desk.run("show 3 --case a --input").stdout, "70 4\n");
    assert_eq!(desk.json("history --problem pair").len(), 3);
    desk.run("history --problem wrong_answer").status(2).says("expected the problem");
    desk.write("sheet.txt", "ROSE ROSE ROSE").run("grade sheet.txt --suite pair").refuses("takes a program");

    desk.run("problem add pair").status(0).prints("the same as version 1");
    desk.write("pair/c.in", "9 9").write("pair/c.ans", "18\n0").run("problem add pair").prints("version 2");
    assert_eq!(fields(&desk.json("regrade --suite pair"), "move", "student after"), ["wrong 33.33"]);

    desk.run("problem add pair --check exact").status(0).prints("version 3");
    desk.run("problem add pair --name SNAP").refuses("reserved");
    desk.write("w/1.in", ROSE_CASE)
        .run("upload w --suite pair")
        .status(1)
        .prints("already has tests for the problem pair");
    desk.run("assignment delete pair --yes").status(0);
    desk.run("suite delete pair").status(0);
    assert_eq!(desk.sql("SELECT 'left' FROM file_chunks"), [""; 0]);
}

#[test]
fn every_layout_and_way_of_saving_gives_the_same_problem() {
    if lacks("c") {
        return;
    }
    let desk = pair();
    let utf_16: Vec<u8> = "\u{FEFF}70 4\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    desk.write("windows/a.in", utf_16).write("windows/a.out", "\u{FEFF}74\r\n66");
    desk.write("list.jsonl", r#"{"input": "70 4", "answer": "74\n66"}"#)
        .write("table.csv", "input,answer\n70 4,\"74\n66\"\n");
    desk.write("cms/input/input0.txt", "70 4\n").write("cms/output/output0.txt", "74\n66\n");
    desk.write("polygon/tests/01", "70 4\r\n").write("polygon/tests/01.a", "74\r\n66\r\n");
    desk.write("dmoj/init.yml", "points: 100")
        .write("dmoj/t.1.in", "70 4\n")
        .write("dmoj/t.1.out", "74\n66\n");
    desk.write(
        "kattis.zip",
        zipped(&files(&[("k/data/secret/a.in", "70 4\n"), ("k/data/secret/a.ans", "74\n66\n")])),
    );
    desk.write("notepad/a.in.txt", "70 4").write("notepad/a.out.txt", "74\n66");
    desk.write("texts/Input1.txt", "70 4").write("texts/output1.txt", "74\n66");
    desk.write("texts/Samples/input1.txt", "1 2").write("texts/Samples/output1.txt", "3\n-1");
    for path in [
        "notepad",
        "texts",
        "windows",
        "list.jsonl",
        "table.csv",
        "pair/a.in",
        "cms",
        "polygon",
        "dmoj",
        "kattis.zip",
    ] {
        let name = &fields(&desk.json(&format!("problem add {path} --check exact")), "problem", "name")[0];
        assert_eq!(graded(&desk, "right.c", name), "accepted 100", "{path}");
    }
    desk.run("try right.c --suite texts").prints("1 of 1 test passed");
}

#[test]
fn each_mode_of_checking_allows_what_it_says() {
    if lacks("c") {
        return;
    }
    let desk = Desk::new();
    desk.write("p/1.in", "").write("p/1.ans", "Yes 1.5\n");
    for (student, output) in
        [("1", "Yes 1.5\\n"), ("2", " Yes\\n1.5"), ("3", "YES 1.5\\n"), ("4", "Yes 1.504\\n")]
    {
        desk.write(
            &format!("class/{student}.c"),
            format!("#include <stdio.h>\nint main(void) {{ printf(\"{output}\"); }}"),
        );
    }
    for (mode, scores) in [
        ("tokens", "100 100 0 0"),
        ("caseless", "100 100 100 0"),
        ("exact", "100 0 0 0"),
        ("float:0.01", "100 100 0 100"),
    ] {
        assert_eq!(
            fields(&desk.json(&format!("problem add p --name {mode} --check {mode}")), "problem", "check"),
            [mode]
        );
        assert_eq!(
            fields(&desk.json(&format!("grade class --suite {mode}")), "run", "score").join(" "),
            scores,
            "{mode}"
        );
    }
}

#[test]
fn what_is_wrong_with_a_problem_is_named_and_nothing_is_saved() {
    if lacks("c") {
        return;
    }
    let desk = pair();
    desk.write("crash.c", "int main(void) { return 3; }")
        .write("broken.c", "int main(")
        .write("other.hs", "main = 1");
    not_saved(&desk, "pair --solution wrong.c", &["the solution wrong.c fails on test", "line 2: expected"]);
    not_saved(&desk, "pair --solution broken.c", &["broken.c does not compile", "error"]);
    not_saved(&desk, "pair --solution other.hs", &["other.hs: it is in no language"]);
    not_saved(&desk, "pair --solution absent.c", &["absent.c: there is no such file"]);
    not_saved(&desk, "pair --generator right.c", &["right.c", "--solution"]);
    not_saved(&desk, "pair --solution right.c --generator crash.c", &["the generator crash.c", "status 3"]);
    desk.write("pair/new.in", "1 1\n");
    not_saved(&desk, "pair", &["no answer for pair/new.in"]);
    not_saved(&desk, "pair --solution crash.c", &["pair/new.in: the solution crash.c failed", "status 3"]);
    desk.write("pair/lost.ans", "1\n");
    not_saved(&desk, "pair --solution right.c", &["pair/lost.ans: this answer has no input"]);

    let package = |more: &[(&str, &str)], said: &[&str]| {
        let desk = Desk::new();
        desk.write("k/data/secret/1.in", "1\n").write("k/data/secret/1.ans", "1\n");
        more.iter().for_each(|(name, text)| _ = desk.write(&format!("k/{name}"), text));
        not_saved(&desk, "k", said);
    };
    let rejects = "#include <stdio.h>\nint main(void) { fputs(\"too small\", stderr); return 43; }";
    package(
        &[("input_validators/v.c", rejects)],
        &["k/data/secret/1.in: input_validators/v.c rejects the input: too small"],
    );
    package(
        &[("problem.yaml", "validation: custom"), ("output_validators/v.c", "int main(")],
        &["output_validators/v.c does not compile"],
    );
    package(&[("problem.yaml", "validation: custom")], &["asks for an output validator"]);
    package(&[("problem.yaml", "type: [pass-fail, multi-pass]")], &["k/problem.yaml: type: multi-pass"]);
    package(&[("problem.yaml", "validator_flags: float_tolerence 1")], &["no flag \"float_tolerence\""]);
    let ends_well = "int main(void) { return 0; }";
    package(
        &[("output_validator/v.c", ends_well), ("submissions/accepted/a.c", ends_well)],
        &["output_validator/v.c failed", "42 or 43"],
    );
    let aliases = format!("a: &a [{}]\nb: [{}]", "1,".repeat(2000), "*a,".repeat(2000));
    package(&[("problem.yaml", &aliases)], &["k/problem.yaml", "its aliases make it too large"]);
    package(&[("static_validator/v.c", "")], &["not supported", "the folder static_validator"]);
}

#[test]
fn the_daemon_solves_and_stores_batches_with_the_problems_own_solution() {
    if lacks("c") {
        return;
    }
    let desk = pair();
    let validator =
        "#include <stdio.h>\nint main(void) { long a, b; return scanf(\"%ld %ld\", &a, &b) == 2 ? 42 : 43; }";
    desk.write("k/data/secret/1.in", "1 2\n").write("k/input_validators/v.c", validator);
    let daemon = desk.serve();
    daemon.run(&desk, "problem add k --solution right.c --time-limit 3").status(0);
    assert_eq!(desk.pipe("solve --problem k", "5 3").status(0).stdout, "8\n2\n");
    desk.pipe("solve --problem k", "five")
        .status(1)
        .says("standard input: input_validators/v.c rejects the input");
    desk.pipe("solve --problem j", "5 3").refuses("`snapjudge problem list`");

    let padded = format!("2{}0", " ".repeat(3 << 20));
    let cases = [
        serde_json::json!({"problem": "k", "input": "1 1", "answer": padded}),
        serde_json::json!({"problem": "k", "input": "2 1", "answer": "3 2"}),
        serde_json::json!({"problem": "k", "input": "x"}),
        serde_json::json!({"input": ROSE_CASE}),
        // It would suit `k`, but only a case that names a teacher's problem is taken for one.
        serde_json::json!({"input": "2 3 1 1 2"}),
    ];
    desk.write("batch.jsonl", cases.map(|case| format!("{case}\n")).concat());
    assert_eq!(
        fields(&daemon.run(&desk, "upload batch.jsonl --json").status(1).json(), "case", "answer verdict"),
        ["2\n0 accepted", "3\n1 wrong_answer", "- invalid_input", "ROSE solved", "- invalid_input"]
    );

    daemon.run(&desk, "upload pair --problem k --suite k").status(1).prints("would replace all");
    daemon.run(&desk, "upload pair --problem k --suite more").status(0).prints("saved as version 1");
    assert_eq!(graded(&desk, "wrong.c", "more"), "wrong_answer 50");
    desk.run("statement more").prints("3 s of CPU time");
}

#[test]
fn the_package_to_start_from_verifies_explains_failures_and_closes_its_holes() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    desk.run("problem new climb").status(0);
    let right = std::fs::read_to_string(desk.path("climb/submissions/accepted/lowest_so_far.py")).unwrap();
    desk.write(
        "climb/submissions/wrong_answer/two.py",
        right.replace("print(best)", "print(best + (len(heights) == 2))"),
    );
    desk.run("problem add climb --time-limit 10").status(0);
    assert_eq!(
        fields(
            &desk.run("problem verify climb --json").status(1).json(),
            "example",
            "file expected verdict score ok"
        ),
        [
            "accepted/lowest_so_far.py accepted accepted 100 true",
            "wrong_answer/ignores_order.py wrong_answer wrong_answer 40 true",
            "wrong_answer/two.py wrong_answer accepted 100 false"
        ]
    );
    desk.run("audit climb").status(1).prints("1 gap in the tests, out of 2");
    assert_eq!(fields(&desk.json("audit climb --fix"), "audit", "suite_version added holes"), ["2 1 0"]);
    desk.run("problem verify climb").status(0).prints("3 of 3 examples as expected");

    desk.write("own.in", "2\n1 9\n").write("bad.in", "3\n1 9\n");
    let tried = |input: &str| {
        desk.json(&format!("try climb/submissions/wrong_answer/two.py --suite climb --input {input}"))
    };
    assert_eq!(
        fields(&tried("own.in"), "case", "verdict message"),
        ["wrong_answer line 1: expected \"8\", found \"9\""]
    );
    assert_eq!(fields(&tried("bad.in"), "case", "verdict output"), ["- 9\n"]);
}

#[test]
fn a_counterexample_is_small_and_valid_and_never_a_hidden_case() {
    if lacks("c") {
        return;
    }
    let desk = pair();
    let program = |body: &str| {
        format!("#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **words) {{ {body} }}")
    };
    // The smallest that it gives is the hidden case, and the next is not valid.
    let generator =
        r#"int size = atoi(words[2]); puts(size == 1 ? "7  7" : size == 2 ? "-1 1" : "100000 99999");"#;
    let validator =
        r#"long a, b, c; return scanf("%ld %ld %ld", &a, &b, &c) == 2 && a > 6 && b > 6 ? 42 : 43;"#;
    desk.write("k/data/secret/1.in", "7 7\n")
        .write("k/input_validators/v.c", program(validator))
        .write("g.c", program(generator));
    desk.run("problem add k --solution right.c --generator g.c").status(0);
    let run = desk.json("grade wrong.c --suite k").pop().unwrap();
    let numbers: Vec<i64> = run["counterexample"]["input"]
        .as_str()
        .unwrap()
        .split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect();
    assert!(numbers != [7, 7] && numbers.iter().all(|number| (7..100_000).contains(number)), "{numbers:?}");
    assert_eq!(
        run["counterexample"]["answer"],
        format!("{}\n{}", numbers[0] + numbers[1], numbers[0] - numbers[1])
    );
}

#[test]
fn a_time_limit_is_worked_out_and_each_example_is_held_to_its_folder() {
    if lacks("c python") {
        return;
    }
    let desk = pair();
    let busy = |ms: u32| {
        format!(
            "#include <time.h>\n{}",
            SOLUTION.replace("long a", &format!("while (clock() < {ms}000); long a"))
        )
    };
    desk.write("k/data/secret/1.in", "1 2\n").write("k/data/secret/1.ans", "3 -1\n");
    for (name, source) in [
        ("accepted/slow.c", busy(210)),
        ("accepted/modules/main.py", "import words\nprint(words.BOTH)".into()),
        ("accepted/modules/words.py", "BOTH = '3 -1'".into()),
        ("accepted/other.hs", "main = 1".into()),
        ("runtime_error/a.c", "int main(void) { return 1; }".into()),
        ("time_limit_exceeded/a.c", busy(9000)),
        ("mixed/a.c", SOLUTION.into()),
        ("submissions.yaml", "mixed/{a,b}.c:\n  secret/*:\n    required: [WA]".into()),
    ] {
        desk.write(&format!("k/submissions/{name}"), source);
    }
    std::os::unix::fs::symlink(
        desk.path("right.c"),
        desk.write("k/input_validators/v/v.c", "").path("k/input_validators/v/v.h"),
    )
    .unwrap();
    let added = desk
        .run("problem add k --json")
        .status(0)
        .says("accepted/other.hs")
        .says("v is not run, for want of v.h")
        .json();
    assert_eq!(fields(&added, "problem", "time_limit_ms examples"), ["2000 5"]);
    assert_eq!(
        fields(&desk.run("problem verify k --json").status(1).json(), "example", "verdict ok"),
        ["accepted true", "accepted true", "accepted false", "runtime_error true", "time_limit true"]
    );
}

#[test]
fn an_export_reads_back_with_the_same_scores_and_verifyproblem_takes_it() {
    if lacks("c python") {
        return;
    }
    let desk = pair();
    desk.run("problem new climb").status(0);
    desk.write("climb/data/secret/2-large/test_group.yaml", "max_score: 60\nscore_aggregation: sum");
    desk.write("zero.c", "#include <stdio.h>\nint main(void) { puts(\"0\"); }");
    desk.write("cms/input/input0.txt", "70 4\n")
        .write("cms/sol/solution.c", SOLUTION)
        .write("cms/output/output0.txt", "74\n66\n");
    desk.write(
        "cms/check/checker.py",
        "import sys\nprint(int(open(sys.argv[2], 'rb').read() == open(sys.argv[3], 'rb').read()))",
    );
    let has_verifyproblem = !skip_unless(runs("verifyproblem", &["--version"]), "verifyproblem");
    // It would look for PyPy.
    let python = "python3:\n  compile: 'python3 -m py_compile {files}'\n  run: 'python3 {mainfile}'\n";
    desk.write("config/problemtools/languages.yaml", python);
    for (name, flags, student, result) in [
        ("pair", "--solution right.c", "wrong.c", "wrong_answer 50"),
        ("climb", "", "zero.c", "wrong_answer 30"),
        ("cms", "", "right.c", "accepted 100"),
    ] {
        desk.run(&format!("problem add {name} {flags}")).status(0);
        desk.run(&format!("problem export {name} {name}2")).status(0);
        desk.run(&format!("problem add {name}2")).status(0);
        assert_eq!(
            [name.into(), format!("{name}2")].map(|suite| graded(&desk, student, &suite)),
            [result; 2]
        );
        if has_verifyproblem {
            // Its check of the statement needs all of LaTeX.
            let mut verify = Command::new("verifyproblem");
            verify
                .arg(desk.path(&format!("{name}2")))
                .args("-p config data graders submissions validators".split(' '));
            Ran::of(verify.env("XDG_CONFIG_HOME", desk.path("config"))).status(0).prints("0 errors");
        }
    }
}

#[test]
fn an_audit_finds_a_test_that_counts_twice_in_any_kind_of_problem() {
    let desk = pair();
    desk.write("pair/more/a.in", "70 4\n").write("pair/more/a.ans", "74\n66\n");
    desk.write("w/a.in", ROSE_CASE).write("w/more/a.in", ROSE_CASE);
    for (add, suite) in [("problem add pair", "pair"), ("upload w --suite w", "w")] {
        desk.run(add).status(0);
        desk.run(&format!("audit {suite}")).prints("more/a repeats a");
        // With points, each subtask stands alone.
        desk.run(&format!("{add} --points 40,60")).status(0);
        assert!(!desk.run(&format!("audit {suite}")).stdout.contains("repeats"));
    }
}

#[test]
fn a_right_answer_that_is_printed_as_a_last_prompt_counts_in_any_lenient_problem() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    desk.write("w/1.in", ROSE_CASE)
        .write("w/1.ans", "ROSE\n")
        .write("prompt.py", "input()\ninput(\"ROSE\")\n");
    for (add, suite) in [("problem add w --name p", "p"), ("upload w --suite s", "s")] {
        desk.run(&format!("{add} --lenient --time-limit 10")).status(0);
        assert_eq!(graded(&desk, "prompt.py", suite), "accepted 100", "{add}");
    }
}
