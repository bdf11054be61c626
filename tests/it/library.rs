//! The exercises that ship with the product.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::harness::*;
use crate::programs::lacks;

const LEAP_YEAR_IN_C: &str = r#"#include <stdio.h>
int main(void) {
    int year;
    printf("Which year? ");
    scanf("%d", &year);
    puts(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? "Leap year" : "Not a leap year");
}
"#;

#[test]
fn every_exercise_is_verified_and_its_tests_catch_its_wrong_examples() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    let _daemon = desk.serve();
    let listed = desk.json("library list");
    assert_eq!(fields(&listed, "exercise", "name")[listed.len() - 2..], ["snap", "clash"]);
    let exercises = desk.json("library add --all");
    assert_eq!(exercises.len(), listed.len() - 2);
    assert!(exercises.len() >= 40);
    assert_eq!(BTreeSet::from_iter(fields(&exercises, "exercise", "topic")).len(), 10);

    desk.run("statement water-tank").prints(">>> tank.take(12)\n12\n>>> tank.level()\n18\n\n>>> tank = ");

    let problems = desk.json("problem list");
    for exercise in &exercises {
        let name = exercise["name"].as_str().unwrap();
        let problem = problems.iter().find(|problem| problem["name"] == name).unwrap();
        assert!(problem["solution"].is_string(), "{name} has no solution");
        assert_eq!(problem["title"], exercise["title"]);
        assert_eq!(problem["tags"][0], exercise["topic"]);
        let mut groups = Vec::from_iter(
            problem["groups"].as_array().unwrap().iter().map(|group| group["name"].as_str().unwrap()),
        );
        assert_eq!(groups.remove(0), "visible", "{name}");
        // A program that reads nothing has only one thing to test.
        assert_eq!(groups.len(), usize::from(name != "first-message"), "{name} needs hidden tests");

        desk.run(&format!("problem verify {name}")).status(0);
        let audit = desk.run(&format!("audit {name} --json")).status(0).json();
        let caught = fields(&audit, "mistake", "caught");
        assert!(!caught.is_empty() && caught.iter().all(|caught| caught == "true"), "{name}: {audit:?}");
    }
}

#[test]
fn the_stated_answers_are_the_solutions_and_serve_where_python_is_not_installed() {
    if lacks("c python") {
        return;
    }
    let desk = Desk::new();
    desk.write("leap.c", LEAP_YEAR_IN_C);
    Ran::of(desk.command("library add --all").env("PATH", desk.path("no-tools")))
        .status(0)
        .says("Python is not installed");
    desk.run("grade leap.c --suite leap-year --student s1").status(0).prints("100/100");

    let _daemon = desk.serve();
    let folders = |path: PathBuf| path.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let exercises = folders(project_file("library").into()).flat_map(folders);
    let with_answers = Vec::from_iter(exercises.filter(|folder| folder.join("tests.jsonl").exists()));
    assert!(with_answers.len() > 25);
    for folder in with_answers {
        let name = &folder.file_name().unwrap().to_str().unwrap()[2..];
        let solution = std::fs::read(folder.join(name.replace('-', "_") + ".py")).unwrap();
        desk.write("right.py", solution)
            .run(&format!("grade right.py --suite {name} --student s1"))
            .prints("100/100");
    }
}

#[test]
fn adding_an_exercise_never_replaces_a_teachers_changes_or_their_own_problem() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    desk.write("mine.md", "# My own words\r\rMore.\r")
        .write("times-table/1.in", "1")
        .write("times-table/1.ans", "2");
    desk.run("library add leap-year").status(0);
    desk.run("problem edit leap-year --statement mine.md").status(0);
    desk.write("empty.md", "")
        .run("problem edit leap-year --statement empty.md")
        .refuses("the new statement is empty");
    desk.run("library add leap-year snap").status(0);
    desk.run("statement leap-year").prints("# My own words\n");

    desk.run("problem add times-table").status(0);
    desk.run("library add times-table").refuses("a problem of your own named times-table");
    desk.run("library add leap-yaer").refuses("snapjudge library list");
    assert_eq!(
        fields(&desk.json("problem list"), "problem", "name version"),
        ["leap-year 1", "times-table 1"]
    );
}
