//! The built-in suites, held to real programs.
#![cfg(target_os = "linux")]

use crate::faulty::*;
use crate::feedback::{check_hints, numbers};
use crate::harness::*;
use crate::programs::lacks;

#[test]
fn each_snap_subtask_catches_every_mistake_that_can_show_in_it() {
    if lacks("c") {
        return;
    }
    let desk = Desk::new();
    for (id, source) in snap_faults() {
        desk.write(&format!("class/{id}.c"), source);
    }
    // What is left is what a mistake cannot get wrong on 2 × 2, on one column, or up to 100.
    let expected = [
        "axes-apart 25",
        "chebyshev-distance 25",
        "constant-answer 0",
        "euclidean-distance 25",
        "first-move-only 25",
        "float-coordinates 90",
        "grid-size 0",
        "needless-draw 0",
        "negative-remainder 0",
        "one-axis 25",
        "sum-overflow 90",
        "swapped-winners 0",
    ];
    let lines = desk.json("grade class --suite snap");
    assert_eq!(fields(&lines, "run", "student score"), expected);
    check_hints(&desk, &lines);
}

#[test]
fn clash_is_fair_to_the_statement_and_clash_exact_is_not() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    desk.write("class/exact.py", clash_in_python(&EXACT));
    desk.write("class/fine.py", clash_in_python(&[("1e-9", "1e-12")]))
        .write("class/rough.py", clash_in_python(&[("1e-9", "1e-6")]));
    desk.write("class/open.py", clash_in_python(&[(IN_RANGE, "-EPS <= t < 1 - EPS")]));
    let lines = desk.json("grade class --suite clash");
    let expected = ["exact 100 accepted", "fine 100 accepted", "open 100 wrong_answer", "rough 100 accepted"];
    assert_eq!(fields(&lines, "run", "student score verdict"), expected);
    assert_eq!(fields(&desk.json("history --cases --verdict wrong_answer"), "case", "name"), ["sample/3"]);
    assert_eq!(
        fields(&desk.json("grade class --suite clash-exact"), "run", "student score"),
        ["exact 100", "fine 40", "open 30", "rough 40"]
    );
}

#[test]
fn each_faulty_clash_program_loses_marks_and_gets_its_hint_and_a_tiny_counterexample() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    for (id, source) in clash_logic_faults() {
        desk.write(&format!("class/{id}.py"), source);
    }
    let lines = desk.json("grade class --suite clash");
    let runs = check_hints(&desk, &lines);
    assert_eq!(runs.len(), clash_logic_faults().len());
    for run in runs {
        assert!(run["score"].as_f64().unwrap() < 50.0 && run["verdict"] == "wrong_answer", "{run}");
        assert!(numbers(run)[0] <= 3 && numbers(run).iter().all(|number| number.abs() <= 9), "{run}");
    }
}

#[test]
fn built_in_suites_are_listed_reserved_and_stored_once() {
    let desk = Desk::new();
    assert_eq!(
        fields(&desk.json("suite list"), "suite", "name built_in"),
        ["clash true", "clash-exact true", "snap true"]
    );
    assert!(desk.json("history").is_empty());
    desk.pipe("upload - --suite snap", ROSE_CASE).refuses("reserved");
    for folder in ["a", "b"] {
        desk.run(&format!("suite export snap {folder}")).status(0);
    }
    assert_eq!(fields(&desk.json("history"), "run", "suite suite_version"), ["snap 1"]);
    desk.run("upload a --suite copy").status(0);
    assert_eq!(desk.run("statement copy").stdout, desk.run("statement snap").status(0).stdout);
}

#[test]
fn a_private_suite_has_cases_of_its_own() {
    let desk = Desk::new();
    let inputs = |name: &str| {
        desk.sql(&format!(
            "SELECT CAST(input AS TEXT) FROM cases JOIN suites USING (run) WHERE suites.name = '{name}'"
        ))
    };
    desk.run("suite create a --from snap --time-limit 3 --io files").status(0).prints("25+25+40+10");
    desk.run("suite create b --from snap").status(0);
    assert!(inputs("a").len() > 40 && inputs("a") != inputs("b") && inputs("a")[..3] == inputs("b")[..3]);
    desk.run("suite create a --from snap").refuses("exists already");
    desk.run("suite create c --from a").refuses("expected the built-in suite snap, clash or clash-exact");
    let statement =
        desk.run("statement a").status(0).prints("must read `snapin.txt`").prints("3 s of CPU time");
    let statement = statement
        .prints("15 15 3 5 12 13\n```\n\nOutput: `ROSE`")
        .prints("| 2 | 25 | rows: 1 to 100 and columns: 1 |");
    assert!(inputs("a")[3..].iter().all(|hidden| !statement.stdout.contains(hidden.as_str())));
}
