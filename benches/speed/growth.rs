//! Whether cost grows no faster than the job: with the size of a class, and of a suite.

use crate::harness::*;
use crate::measure::{idle_daemon, medians, metered, target, timed};
use crate::upload::write_cases;
use crate::visitor::Visitor;

const CASES: usize = 100;
const ASSIGNMENTS: usize = 50;

fn student(number: usize) -> String {
    format!("s{}", 10_000 + number)
}

/// A desk with the suite `w` of [`CASES`] cases, and a roster. Also gives the right answers.
fn class_of(students: usize) -> (Desk, Vec<String>) {
    let desk = Desk::new();
    write_cases(&desk, "cases.jsonl", CASES);
    let answers = fields(&desk.json("upload cases.jsonl --suite w"), "case", "answer");
    let rows: String = (0..students).map(|n| format!("{0},Pupil {0}\n", student(n))).collect();
    desk.write("roster.csv", format!("id,name\n{rows}"));
    (desk, answers)
}

/// Student `number` gets the first few wrong, so that neighbours' marks differ.
fn answers_of(number: usize, right: &[String]) -> impl Iterator<Item = &str> {
    right.iter().enumerate().map(move |(case, word)| if case < number % 7 { "DRAW" } else { word.as_str() })
}

/// The time to grade `path` for a new assignment with the roster, in a new copy of the data folder.
fn time_import(desk: &Desk, path: &str, students: usize) -> f64 {
    _ = std::fs::remove_dir_all(desk.path("data"));
    desk.run("upload cases.jsonl --suite w").status(0);
    desk.run("assignment create a --suite w --roster roster.csv").status(0);
    let (_, seconds) = timed(|| desk.run(&format!("grade {path} --assignment a")).status(0));
    let deserved: Vec<String> = (0..students).map(|n| format!("{} {}", student(n), CASES - n % 7)).collect();
    assert_eq!(fields(&desk.json("gradebook --assignment a"), "mark", "student score"), deserved);
    seconds
}

pub fn imports() {
    const SIZES: [usize; 2] = [300, 3000];
    let desks = SIZES.map(|students| {
        let (desk, right) = class_of(students);
        let mut table = String::from("student,case,answer\n");
        for n in 0..students {
            desk.write(
                &format!("sheets/{}.txt", student(n)),
                Vec::from_iter(answers_of(n, &right)).join("\n"),
            );
            table.extend(
                answers_of(n, &right).zip(1..).map(|(word, case)| format!("{},c{case},{word}\n", student(n))),
            );
        }
        desk.write("long.csv", table);
        desk
    });
    for (what, path) in [("sheets", "sheets"), ("students in a long table", "long.csv")] {
        let [small, large] = medians(3, || [0, 1].map(|at| time_import(&desks[at], path, SIZES[at])));
        let figure = format!("{large:.2} s against {small:.2} s, {:.1}x", large / small);
        target(&format!("3,000 {what} cost at most 13x what 300 do"), figure, large <= 13.0 * small);
    }
}

/// The class `c`, with [`ASSIGNMENTS`] graded assignments.
fn graded_term(students: usize) -> Desk {
    let (desk, right) = class_of(students);
    for n in 0..students {
        desk.write(&format!("sheets/{}.txt", student(n)), Vec::from_iter(answers_of(n, &right)).join("\n"));
    }
    desk.run("class create c --roster roster.csv").status(0);
    for number in 0..ASSIGNMENTS {
        desk.run(&format!("assignment create a{number} --suite w --class c")).status(0);
    }
    desk.run("grade sheets --assignment a0").status(0);
    // Copies of those records, since grading 150,000 sheets would take too long. A mark reads no cases.
    desk.sql(
        "INSERT INTO authors (assignment, platform, given_id, folded, student, matched)
         SELECT assignments.name, platform, given_id, folded, student, matched FROM assignments CROSS JOIN authors
         WHERE assignments.name != 'a0';
         INSERT INTO submissions (assignment, student, received, handed_in, suite, suite_version, digest)
         SELECT name, student, received, handed_in, s.suite, s.suite_version, digest
         FROM assignments CROSS JOIN submissions AS s WHERE name != 'a0';
         CREATE TEMP TABLE first_runs AS SELECT * FROM runs WHERE assignment = 'a0';
         INSERT INTO runs (state, created, submission, student, assignment, suite, suite_version, verdict, cases, passed, score, max_score)
         SELECT state, (SELECT max(created) FROM first_runs), s.id, s.student, s.assignment, s.suite, s.suite_version,
                verdict, cases, passed, score, max_score
         FROM submissions AS s JOIN first_runs USING (student) WHERE s.assignment != 'a0' ORDER BY s.id;
         INSERT INTO run_groups SELECT runs.id, position, name, g.verdict, g.cases, g.passed, g.score, g.max_score
         FROM runs JOIN first_runs USING (student) JOIN run_groups AS g ON g.run = first_runs.id WHERE runs.assignment != 'a0'",
    );
    desk
}

/// Each student has handed in three sheets for `a`, on a suite of five subtasks.
fn class_at_work(students: usize) -> Desk {
    let (desk, right) = class_of(students);
    let cases = std::fs::read_to_string(desk.path("cases.jsonl")).unwrap();
    let in_group = |(at, line): (usize, &str)| {
        line.replacen('{', &format!("{{\"group\":\"{}\",", 1 + at * 5 / CASES), 1) + "\n"
    };
    desk.write("groups.jsonl", String::from_iter(cases.lines().enumerate().map(in_group)));
    desk.run("upload groups.jsonl --suite g --points 20,20,20,20,20").status(0);
    desk.run("class create c --roster roster.csv").status(0);
    desk.run("assignment create a --suite g --class c").status(0);
    for attempt in 0..3 {
        for n in 0..students {
            desk.write(
                &format!("work/{}.txt", student(n)),
                Vec::from_iter(answers_of(n + attempt, &right)).join(" "),
            );
        }
        desk.run("grade work --assignment a").status(0);
    }
    desk
}

pub fn class_grid() {
    const SIZES: [usize; 3] = [30, 300, 3000];
    let desks = SIZES.map(class_at_work);
    let daemons = desks.each_ref().map(idle_daemon);
    let teachers = daemons.each_ref().map(|daemon| Visitor::signed_in(daemon, &daemon.token));
    let time_page = |at: usize, address: &str, sign: &str, times: usize| {
        let (page, seconds) = timed(|| teachers[at].get(address));
        assert_eq!(page.is(200).text.matches(sign).count(), times);
        1000.0 * seconds
    };
    let time_grid = |at: usize| time_page(at, "/marks?assignment=a", "class=\"who\"", SIZES[at].min(300));
    let [small, large, largest] = medians(21, || [0, 1, 2].map(time_grid));
    let figure = format!("{large:.1} ms against {small:.1} ms, {:.1}x", large / small);
    target("the grid of 300 students costs at most 13x that of 30", figure, large <= 13.0 * small);
    let [work] = medians(21, || {
        [time_page(2, &format!("/work?assignment=a&student={}", student(1500)), "Next student", 1)]
    });
    let figure = format!("{largest:.0} ms for a page of its grid, and {work:.0} ms for a student's");
    target("a class of 3,000 has each page within a second", figure, largest.max(work) <= 1000.0);
}

pub fn term_gradebook() {
    const SIZES: [usize; 2] = [300, 3000];
    let desks = SIZES.map(graded_term);
    let time_gradebook = |at: usize| {
        let (ran, seconds) = timed(|| desks[at].run("gradebook --class c"));
        let row = |n: usize| {
            let score = CASES - n % 7;
            format!(
                "{0},Pupil {0},{1}{2}",
                student(n),
                format!("{score},").repeat(ASSIGNMENTS),
                score * ASSIGNMENTS
            )
        };
        assert!(ran.status(0).stdout.lines().skip(1).eq((0..SIZES[at]).map(row)));
        seconds
    };
    let [small, large] = medians(7, || [0, 1].map(time_gradebook));
    let figure = format!("{large:.2} s against {small:.2} s, {:.1}x", large / small);
    target(
        "the term gradebook of 3,000 students costs at most 13x that of 300",
        figure,
        large <= 13.0 * small,
    );
}

pub fn one_students_marks() {
    let desks = [30, 3000].map(|students| {
        let desk = graded_term(students);
        for number in 0..ASSIGNMENTS {
            desk.run(&format!("assignment publish a{number}")).status(0);
        }
        let token = desk.token(&format!("--student {}", student(7)));
        (desk, token)
    });
    for is_student in [false, true] {
        let time_list = |(desk, token): &(Desk, String)| {
            let mut command = desk.command(&format!("mark list --student {} --json", student(7)));
            command.env("SNAPJUDGE_TOKEN", if is_student { token } else { "" });
            let (ran, seconds) = timed(|| Ran::of(&mut command));
            assert_eq!(fields(&ran.status(0).json(), "mark", "published_score"), ["100"; ASSIGNMENTS]);
            seconds * 1000.0
        };
        let [small, large] = medians(21, || desks.each_ref().map(time_list));
        let who = if is_student { "the student" } else { "a teacher" };
        let figure = format!("{large:.1} ms against {small:.1} ms, {:.2}x", large / small);
        target(
            &format!("`mark list` by {who} in a class of 3,000 costs at most 2x that in one of 30"),
            figure,
            large <= 2.0 * small,
        );
    }
}

pub fn a_million_cases() {
    const MILLION: usize = 1_000_000;
    let desk = Desk::new();
    write_cases(&desk, "cases.jsonl", MILLION);
    desk.run("upload cases.jsonl --suite w").status(0);
    // The audit would find holes in random cases alone, and its status would say so.
    desk.run("audit w --fix");
    let right =
        desk.sql("SELECT answer FROM cases WHERE run = (SELECT max(run) FROM suites) ORDER BY sequence");
    let mut round = 0;
    let [audit, right_sheet, wrong_sheet] = medians(3, || {
        round += 1;
        let audit = metered(&desk.command("audit w"));
        audit.ran.prints("0 holes");
        let [right_sheet, wrong_sheet] = [("right", 0), ("wrong", right.len())].map(|(name, wrong)| {
            let words = right
                .iter()
                .enumerate()
                .map(|(case, word)| if case < wrong { "DRAW" } else { word.as_str() });
            desk.write("sheet.txt", Vec::from_iter(words).join("\n"));
            let graded =
                metered(&desk.command(&format!("grade sheet.txt --suite w --student {name}{round}")));
            let passed =
                right.iter().enumerate().filter(|(case, word)| *case >= wrong || *word == "DRAW").count();
            graded.ran.prints(&format!("{passed} of {} tests passed", right.len()));
            graded.peak_mb as f64
        });
        [audit.peak_mb as f64, right_sheet, wrong_sheet]
    });
    for (what, peak) in [("`audit`", audit), ("a right sheet", right_sheet), ("a wrong sheet", wrong_sheet)] {
        target(&format!("{what} on 1,000,000 cases stays under 400 MB"), format!("{peak} MB"), peak < 400.0);
    }
}
