//! A regrade runs only the tests that have changed, and gives what a full regrade would.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::programs::{PYTHON_SOLVES, lacks, small_suite};

/// No run takes this long, so a result that has this time was copied from an earlier one.
const STAMP: i64 = 777_777;

const DOUBLES: &str = "print(2 * int(input()))";

/// Students who are right, ask for their input, fail a hidden test, fail the sample, crash once, and always crash.
const CLASS: [&str; 6] = [
    DOUBLES,
    "print(2 * int(input('Number: ')))",
    "n = int(input())\nprint(2 * n if n < 4 else n)",
    "n = int(input())\nprint(2 * n + (n == 1))",
    "n = int(input())\nprint(2 * n + 0 // (n - 3))",
    "import no_such_module",
];

fn write_test(desk: &Desk, name: &str, input: i32, answer: i32) {
    desk.write(&format!("p/{name}.in"), format!("{input}\n"))
        .write(&format!("p/{name}.ans"), format!("{answer}\n"));
}

/// The answer of the test `b` is wrong.
fn graded_class() -> Desk {
    let desk = Desk::new();
    desk.write("p/statement.md", "Double the number.");
    for (name, input, answer) in [("sample/1", 1, 2), ("a", 2, 4), ("b", 3, 7), ("c", 4, 8), ("d", 5, 10)] {
        write_test(&desk, name, input, answer);
    }
    desk.run("problem add p --time-limit 5").status(0);
    for (at, source) in CLASS.iter().enumerate() {
        desk.write(&format!("class/s{}.py", 101 + at), source);
    }
    desk.run("grade class --suite p").status(0);
    desk
}

/// Everything about each student's newest run but its times.
fn results(desk: &Desk) -> Vec<String> {
    let mut runs = fields(
        &desk.json("history --latest"),
        "run",
        "student verdict score hint/id hint/text counterexample",
    );
    runs.extend(fields(
        &desk.json("history --latest --cases --limit 0"),
        "case",
        "student name verdict given message",
    ));
    runs.sort();
    runs
}

/// Gives the tests that were run for one student, once it has checked that a full regrade changes nothing.
#[track_caller]
fn regrade(desk: &Desk, suite: &str, student: &str) -> String {
    let tests_run = |flags: &str| {
        desk.sql(&format!("UPDATE cases SET cpu_ms = {STAMP} WHERE cpu_ms NOT NULL"));
        desk.run(&format!("regrade --suite {suite} {flags}")).status(0);
        let mut cases = desk.json(&format!("history --latest --cases --student {student}"));
        let total = cases.len();
        cases.retain(|case| case["cpu_ms"] != STAMP);
        cases.reverse();
        (fields(&cases, "case", "name"), total)
    };
    let (quick, _) = tests_run("");
    let found = results(desk);
    let (forced, total) = tests_run("--force");
    assert_eq!((forced.len(), found), (total, results(desk)));
    quick.join(" ")
}

#[test]
fn only_new_and_corrected_tests_are_run_again() {
    if lacks("python") {
        return;
    }
    let desk = graded_class();
    let after = |flags: &str, student: &str| {
        desk.run(&format!("problem add p {flags}")).status(0);
        regrade(&desk, "p", student)
    };
    write_test(&desk, "b", 3, 6);
    assert_eq!(after("", "s101"), "b");
    let scores = fields(&desk.json("gradebook --suite p"), "mark", "score");
    assert_eq!(scores, ["100", "100", "50", "100", "75", "0"]);

    write_test(&desk, "e", 0, 0);
    assert_eq!(after("", "s102"), "e");

    // A failure that has become the first is run again, since its hint needs more than the history keeps.
    for extension in ["in", "ans"] {
        std::fs::remove_file(desk.path(&format!("p/c.{extension}"))).unwrap();
        std::fs::rename(desk.path(&format!("p/a.{extension}")), desk.path(&format!("p/z.{extension}")))
            .unwrap();
    }
    assert_eq!(after("", "s103"), "d");

    desk.write("p/statement.md", "Print twice the number.");
    assert_eq!(after("", "s104"), "");

    // Its sample must end before the hidden test begins, in case it turns out to be needed for a new hint.
    write_test(&desk, "b", 7, 14);
    assert_eq!(after("", "s104"), "b sample/1");

    // Perhaps the missing module has been installed since.
    write_test(&desk, "b", 6, 12);
    assert_eq!(after("", "s106"), "b d e sample/1 z");
}

#[test]
fn a_change_to_anything_but_the_tests_runs_them_all() {
    if lacks("python") {
        return;
    }
    let desk = graded_class();
    let runs_all_after = |flags: &str| {
        desk.run(&format!("problem add p {flags}")).status(0);
        assert_eq!(regrade(&desk, "p", "s101"), "a b c d sample/1", "{flags}");
    };
    for flags in ["--time-limit 4", "--memory-limit 100", "--check exact"] {
        runs_all_after(flags);
    }
    desk.write("p/files/table.txt", "2");
    runs_all_after("");

    // A program may have read the answers while it had no sandbox.
    desk.run("regrade --suite p --force --no-sandbox").status(0);
    runs_all_after("--points 50");
}

#[test]
fn part_of_a_tests_marks_is_kept_when_its_result_is_reused() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    desk.write("p/problem.yaml", "name: Nearly\nproblem_format_version: 2023-07-draft\ntype: scoring\n");
    desk.write(
        "p/output_validator/check.py",
        "import sys\nshare = int(input()) / int(open(sys.argv[2]).read())\n\
         open(sys.argv[3] + '/score_multiplier.txt', 'w').write(str(share))\nsys.exit(42)",
    );
    write_test(&desk, "data/secret/1", 1, 4);
    write_test(&desk, "data/secret/2", 2, 8);
    desk.run("problem add p --time-limit 5").status(0);
    desk.write("s101.py", DOUBLES).run("grade s101.py --suite p").status(0);
    write_test(&desk, "data/secret/2", 2, 4);
    desk.run("problem add p").status(0);
    assert_eq!(regrade(&desk, "p", "s101"), "secret/2");
    assert_eq!(fields(&desk.json("gradebook --suite p"), "mark", "score"), ["75"]);
}

#[test]
fn a_built_in_problem_keeps_its_results_and_counterexample_when_a_case_is_added() {
    if lacks("python") {
        return;
    }
    let desk = small_suite("--time-limit 5");
    desk.write("class/s101.py", format!("{PYTHON_SOLVES}print(word)"))
        .write("class/s102.py", "print('ROSE')");
    desk.run("grade class --suite w").status(0);
    desk.write("files/3.in", "9 9 1 1 7 2").run("upload files --suite w").status(0);
    desk.run("regrade --suite w --dry-run").status(0).prints("s102");
    assert_eq!(regrade(&desk, "w", "s102"), "3");
    assert_ne!(fields(&desk.json("history --latest --student s102"), "run", "counterexample/input"), ["-"]);
}
