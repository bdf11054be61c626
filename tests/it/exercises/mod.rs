//! The exercises of a first course: each program gets the mark that it deserves, and a reason when it fails.
#![cfg(target_os = "linux")]

mod calls;
mod data_files;
mod given_code;
mod junit;
mod prompts;
mod python_tests;
mod reasons;
mod replays;
mod same_mark;
mod source_rules;

use serde_json::Value;

use crate::harness::*;

/// Writes the folder `p`. Each test is its name, its input and its answer, and an empty answer is left to the solution.
fn exercise(tests: &[(&str, &str, &str)]) -> Desk {
    let desk = Desk::new();
    desk.write("p/statement.md", "Do as the sample shows.");
    for (name, input, answer) in tests {
        desk.write(&format!("p/{name}.in"), input);
        if !answer.is_empty() {
            desk.write(&format!("p/{name}.ans"), answer);
        }
    }
    desk
}

/// Writes the folder `p`, with these files in it.
fn folder(files: &[(&str, &str)]) -> Desk {
    let desk = exercise(&[]);
    files.iter().for_each(|(name, text)| _ = desk.write(&format!("p/{name}"), text));
    desk
}

/// The same, and adds it as a problem.
#[track_caller]
fn problem(files: &[(&str, &str)], flags: &str) -> Desk {
    let desk = folder(files);
    desk.run(&format!("problem add p {flags}")).status(0);
    desk
}

/// Adding the folder must fail with all of these words, and save nothing.
#[track_caller]
fn refused(files: &[(&str, &str)], words: &[&str]) {
    let desk = folder(files);
    let ran = desk.run("problem add p").status(2);
    assert!(words.iter().all(|words| ran.stderr.contains(words)), "{words:?} are not all in {}", ran.stderr);
    assert!(desk.json("problem list").is_empty());
}

/// The name and message of each test that a student failed.
fn failures(desk: &Desk, runs: &[Value], student: &str) -> Vec<String> {
    let mut cases = desk.json(&format!("show {}", said(runs, student, "run")));
    cases.retain(|case| case["verdict"] != "accepted");
    fields(&cases, "case", "name message")
}

/// Each row is a path in the class's folder, its text, and the score and hint of its student. Those are left empty in
/// the student's other files. Gives the runs.
#[track_caller]
fn check(desk: &Desk, flags: &str, class: &[(&str, &str, &str)]) -> Vec<Value> {
    _ = std::fs::remove_dir_all(desk.path("class"));
    class.iter().for_each(|(path, text, _)| _ = desk.write(&format!("class/{path}"), text));
    let mut runs = desk.json(&format!("grade class --suite p {flags}"));
    runs.retain(|line| line["type"] == "run");
    let found = fields(&runs, "run", "student score hint/id");
    let wanted = class.iter().filter(|(.., result)| !result.is_empty());
    let wanted =
        wanted.map(|(path, _, result)| format!("{} {result}", path.split(['.', '/']).next().unwrap()));
    let missed: Vec<String> = wanted.filter(|line| !found.contains(line)).collect();
    assert!(missed.is_empty(), "{missed:?} are not in {found:#?}");
    runs
}

/// One text field of a student's run, such as `hint/text`, or `-`.
fn said(runs: &[Value], student: &str, field: &str) -> String {
    let run = Vec::from_iter(runs.iter().filter(|run| run["student"] == student).cloned());
    fields(&run, "run", field).concat()
}

const FULL: &str = "100 -";
