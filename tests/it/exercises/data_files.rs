//! Data files, visible tests, and what an assignment shows of the hidden tests.

use super::*;
use crate::leaks::as_student;
use crate::programs::lacks;
use crate::visitor::Visitor;

const LOOKS_UP: &str =
    "town = input()\nprint(dict(line.strip().split(',') for line in open('rain.csv'))[town])";

#[test]
fn a_program_finds_the_files_of_every_test_and_those_of_its_own_test() {
    if lacks("c python") {
        return;
    }
    let desk = exercise(&[("sample/1", "Ash", "12"), ("1", "Ash", "99")]);
    // A spreadsheet saves a table with a byte-order mark and CRLF.
    desk.write("p/files/rain.csv", "\u{FEFF}Ash,12\r\nElm,7\r\n").write("p/1.files/rain.csv", "Ash,99\n");
    desk.write("p/2.files/rain.csv", "Ash,5\n").write("p/2.in", "Ash").write("p/2.ans", "5");
    desk.write("p/notes.txt", "for teachers");
    let added = desk.json("problem add p");
    assert_eq!(fields(&added, "problem", "data_files"), [r#"["rain.csv"]"#]);
    let in_c = r#"#include <stdio.h>
                  int main(void) { int n; fscanf(fopen("rain.csv", "r"), "Ash,%d", &n); printf("%d\n", n); }"#;
    let spoils_it = format!("{LOOKS_UP}\nopen('rain.csv', 'w').write('Ash,0')");
    let runs = check(
        &desk,
        "",
        &[
            ("s101.py", LOOKS_UP, FULL),
            ("s102.c", in_c, FULL),
            ("s103.py", &spoils_it, FULL),
            ("s104/main.py", LOOKS_UP, FULL),
            ("s104/rain.csv", "Ash,0", ""),
            ("s105.py", &LOOKS_UP.replace("rain.csv", "C:/data/rain.csv"), "0 wrong-file"),
            ("s106.py", "print(open('notes.txt').read())", "0 wrong-file"),
        ],
    );
    assert!(said(&runs, "s105", "hint/text").contains("The files there are rain.csv"));

    desk.run("assignment create hw --suite p").status(0);
    let daemon = desk.serve();
    let student = Visitor::signed_in(&daemon, &desk.token("--student s101"));
    student.get("/task/file?assignment=hw&file=rain.csv").shows("Elm,7");
    student.get("/task/file?assignment=hw&file=1.files/rain.csv").is(404);
}

#[test]
fn a_loose_file_is_given_if_the_solution_names_it_and_a_test_may_have_only_files() {
    if lacks("python") {
        return;
    }
    let desk = exercise(&[]);
    desk.write("p/sample/1.files/n.txt", "2").write("p/1.files/n.txt", "3").write("p/factor.txt", "10");
    let solution = "print(int(open('n.txt').read()) * int(open('factor.txt').read()))";
    desk.write("solution.py", solution);
    desk.run("problem add p --solution solution.py").status(0).says("every program can read factor.txt");
    check(&desk, "", &[("s101.py", solution, FULL), ("s102.py", "print(20)", "0 -")]);
}

#[test]
fn a_students_own_data_file_goes_with_the_program_but_their_test_input_does_not() {
    if lacks("python java") {
        return;
    }
    let desk = exercise(&[("1", "Elm", "7")]);
    desk.run("problem add p --time-limit 5").status(0);
    let in_java = r#"public class Main { public static void main(String[] a) throws Exception {
                     System.out.println(new java.util.Scanner(new java.io.File("data/n.txt")).nextInt()); } }"#;
    let template = "import os, sys\nif os.path.exists('input.txt'): sys.stdin = open('input.txt')\nprint(7 * (input() == 'Elm'))";
    check(
        &desk,
        "",
        &[
            ("s101/main.py", LOOKS_UP, FULL),
            ("s101/rain.csv", "\u{FEFF}Elm,7\r\n", ""),
            ("s102/src/Main.java", in_java, FULL),
            ("s102/data/n.txt", "7", ""),
            ("s103/main.py", template, FULL),
            ("s103/input.txt", "Oak", ""),
        ],
    );
}

const LEAP_YEARS: [(&str, &str, &str); 5] = [
    ("sample/1", "2024", "yes"),
    ("visible/1", "2023", "no"),
    ("1", "2000", "yes"),
    ("2", "1900", "no"),
    ("3", "1999", "no"),
];

#[test]
fn visible_tests_score_and_the_feedback_level_decides_what_else_is_seen() {
    if lacks("python") {
        return;
    }
    let desk = exercise(&LEAP_YEARS);
    desk.write(
        "solution.py",
        "y = int(input())\nprint('yes' if y % 4 == 0 and (y % 100 or y % 400 == 0) else 'no')",
    );
    desk.write("s101.py", "print('yes' if int(input()) % 4 == 0 else 'no')");
    desk.run("problem add p --solution solution.py").status(0);
    desk.run("statement p").prints("## Visible test 1").prints("1 visible test and 3 hidden tests");
    desk.run("assignment create hw --suite p").status(0);
    let token = desk.token("--student s101");
    let daemon = desk.serve();
    let own = |line: &str| as_student(&desk, &daemon, &token, line);
    let graded = own("grade s101.py --assignment hw --json").json();
    assert_eq!(fields(&graded, "case", "name"), ["sample/1", "visible/1"]);
    assert_eq!(fields(&own("try s101.py --assignment hw --json").json(), "case", "name").len(), 2);
    let run = fields(&graded, "run", "run").concat();
    let seen = || {
        fields(
            &own(&format!("show {run} --json")).json(),
            "run",
            "score counterexample/input failed_test/input",
        )
        .concat()
    };
    assert_eq!(seen(), "75 1700\n -");

    desk.run("assignment edit hw --feedback tests").status(0);
    assert_eq!(seen(), "75 1700\n 1900\n");
    own(&format!("show {run}")).prints("The program fails on the hidden test \"2\"");
    let student = Visitor::signed_in(&daemon, &token);
    student.get(&format!("/runs/{run}")).shows("The first hidden test").shows("1900").hides("1999");

    desk.run("assignment edit hw --exam").status(0);
    assert_eq!(seen(), "- - -");
    desk.run("assignment edit hw --exam=false --feedback scores").status(0);
    assert_eq!(seen(), "75 - -");
    desk.write("mine.txt", "1800");
    let tried = own("try s101.py --assignment hw --input mine.txt --json").json();
    assert_eq!(fields(&tried, "case", "answer verdict"), ["- -"]);
}

#[test]
fn a_group_named_visible_stays_hidden_in_a_package() {
    let desk = Desk::new();
    desk.write("p/problem.yaml", "name: Add\ntype: scoring\n");
    for (name, input) in [("sample/1", "1"), ("secret/visible/1", "31337"), ("secret/other/1", "2")] {
        desk.write(&format!("p/data/{name}.in"), input).write(&format!("p/data/{name}.ans"), "x");
    }
    assert_eq!(fields(&desk.json("problem add p"), "problem", "check prompts"), ["caseless compare"]);
    let statement = desk.run("statement p").status(0).stdout;
    assert!(!statement.contains("31337"), "{statement}");
}

#[test]
fn tests_in_a_folder_named_files_stay_hidden() {
    for (input, answer) in [("1.in", "1.ans"), ("input1.txt", "output1.txt")] {
        let desk = exercise(&[]);
        desk.write(&format!("p/files/{input}"), "1").write(&format!("p/files/{answer}"), "2");
        assert_eq!(fields(&desk.json("problem add p"), "problem", "cases data_files"), ["1 -"], "{input}");
    }
}
