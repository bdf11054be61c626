//! Correcting, downloading, copying and tagging a problem, and the layouts and points of a teacher's own folder.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::packing::{files, zipped};
use crate::programs::lacks;
use crate::visitor::{Reply, Visitor};

const DOUBLE: &str = "print(2 * int(input()))\n";
/// It passes two of the four tests that score.
const SMALL_ONLY: &str = "print(min(4, 2 * int(input())))\n";

/// The folder `double` has one visible test and three hidden ones.
fn desk_with_double() -> Desk {
    let desk = Desk::new();
    desk.write("double/statement.md", "# Double\n\nPrint twise the number.\n")
        .write("double/solution/double.py", DOUBLE);
    for (name, input) in [("visible/1", "1"), ("2", "2"), ("3", "3"), ("4", "4")] {
        desk.write(&format!("double/{name}.in"), input);
    }
    desk.write("right.py", DOUBLE).write("half.py", SMALL_ONLY);
    desk
}

fn score(desk: &Desk, program: &str, problem: &str) -> String {
    fields(
        &desk.run(&format!("grade {program} --suite {problem} --student s1 --json")).json(),
        "run",
        "score max_score",
    )
    .concat()
}

#[test]
fn a_corrected_statement_reaches_students_at_once_and_moves_no_mark() {
    if lacks("python") {
        return;
    }
    let desk = desk_with_double();
    let _daemon = desk.serve();
    desk.run("problem add double").status(0);
    desk.run("assignment create hw --suite double").status(0);
    desk.run("grade right.py --assignment hw --student s1").status(0);
    assert_eq!(score(&desk, "right.py", "double"), "100 100");

    desk.write("double/statement.md", "# Doubling\n\nPrint twice the number.\n\n![](a.svg)\n")
        .write("double/a.svg", "<svg/>");
    assert_eq!(
        fields(&desk.json("problem add double"), "problem", "version statement_only title"),
        ["1 true Doubling"]
    );
    desk.run("statement --assignment hw").prints("twice the number");
    for scope in ["--assignment hw", "--suite double"] {
        assert_eq!(fields(&desk.json(&format!("gradebook {scope}")), "mark", "status score"), ["graded 100"]);
    }
    desk.run("problem export double out --folder").status(0);
    assert!(std::fs::read_to_string(desk.path("out/statement.md")).unwrap().contains("twice"));
    assert!(desk.path("out/a.svg").exists());

    // A statement that comes with a changed test describes that version alone.
    desk.write("double/statement.md", "# Doubling\n\nThe number may be negative.\n")
        .write("double/4.in", "-4");
    assert_eq!(fields(&desk.json("problem add double"), "problem", "version statement_only"), ["2 false"]);
    desk.run("statement --assignment hw").prints("twice the number");
}

#[test]
fn a_downloaded_problem_uploads_again_with_its_settings_and_a_copy_stands_alone() {
    if lacks("python") {
        return;
    }
    let desk = desk_with_double();
    desk.write("double/files/words.txt", "a\n").write("double/starter/double.py", "# Here\n");
    desk.run("problem add double --points 10 --time-limit 7 --check tokens,caseless --forbid sum").status(0);
    desk.run("problem tag double Loops arithmetic,loops").status(0);
    let daemon = desk.serve();
    let teacher = Visitor::signed_in(&daemon, &daemon.token);
    let download = teacher.get("/suite/download?suite=double").is(200).bytes;
    desk.write("download.zip", &download);

    let facts = "title check forbid starter data_files time_limit_ms groups";
    let original = fields(&desk.json("problem list"), "problem", facts);
    assert_eq!(fields(&desk.json("problem add download.zip --name elsewhere"), "problem", facts), original);
    assert_eq!(
        fields(&desk.json("problem add download.zip --name double"), "problem", "version unchanged"),
        ["1 true"]
    );

    let copy = desk.json("problem copy double again");
    assert_eq!(fields(&copy, "problem", facts), original);
    assert_eq!(copy[0]["tags"], serde_json::json!(["loops", "arithmetic"]));
    desk.run("problem copy double again").refuses("already a problem named again");
    desk.run("suite delete double --yes").status(0);
    assert_eq!(score(&desk, "half.py", "again"), "5 10");
}

#[test]
fn files_with_a_name_that_is_in_use_become_a_new_version_only_if_the_teacher_says_so() {
    let desk = Desk::new();
    desk.write("sums/1.in", "1 2").write("sums/1.ans", "3");
    desk.run("problem add sums").status(0);
    let daemon = desk.serve();
    let teacher = Visitor::signed_in(&daemon, &daemon.token);
    let unrelated = zipped(&files(&[("1.in", "a"), ("1.ans", "A")]));
    let versions = || fields(&desk.json("problem list"), "problem", "name version");

    let question = teacher
        .upload("/problems", &[("do", "problem")], &[("sums.zip", &unrelated)])
        .shows("Is this a new version of sums?");
    assert_eq!(versions(), ["sums 1"]);
    let held = question.field("held");
    teacher
        .follow(teacher.post("/problems", &[("do", "problem"), ("held", held), ("replace", "sums")]))
        .shows("Saved version 2");

    // The solution is the wrong file, and is taken out of the refused form.
    let refused =
        teacher.upload_as("solution", "/problems", &[("do", "problem")], &[("notes.pdf", b"%PDF-1.7")]);
    let refused = teacher.follow(refused).is(400).shows("Remove notes.pdf");
    let without_it = [("do", "problem"), ("held", refused.field("held")), ("remove_upload", "solution")];
    teacher
        .follow(teacher.upload("/problems", &without_it, &[("other.zip", &unrelated)]))
        .shows("Saved version 1 of other");
}

#[test]
fn one_number_of_points_is_shared_by_the_tests_of_an_exercise_with_no_subtasks() {
    if lacks("python") {
        return;
    }
    let desk = desk_with_double();
    desk.run("problem add double --points 10").status(0);
    assert_eq!(score(&desk, "half.py", "double"), "5 10");
    desk.run("statement double").prints("out of 10, is the share of the 1 visible test and 3 hidden tests");
    desk.write("double/5.in", "5");
    desk.run("problem add double").status(0);
    assert_eq!(score(&desk, "half.py", "double"), "4 10");

    // A manifest's points are for a whole subtask, and stay so.
    desk.write("strict/1.in", "1")
        .write("strict/1.ans", "2")
        .write("strict/2.in", "3")
        .write("strict/2.ans", "6");
    desk.write("strict/snapjudge.json", r#"{"points": {"": 10}}"#);
    desk.run("problem add strict").status(0);
    desk.run("problem export strict out --folder").status(0);
    desk.run("problem add out").status(0);
    assert_eq!([score(&desk, "half.py", "strict"), score(&desk, "half.py", "out")], ["0 10", "0 10"]);
}

#[test]
fn inputs_and_answers_are_paired_however_a_teacher_names_them() {
    if lacks("python") {
        return;
    }
    let desk = desk_with_double();
    let layouts = [
        ["inputs/#.in", "outputs/#.out"],
        ["inputs/#.txt", "outputs/#.txt"],
        ["Input/input#.txt", "Output/output#.txt"],
        ["tests/in/#.txt", "tests/expected/#.txt"],
        ["in#.txt", "out#.txt"],
    ];
    for (place, [input, answer]) in layouts.iter().enumerate() {
        for number in [1, 3] {
            let path = |pattern: &str| format!("p{place}/{}", pattern.replace('#', &number.to_string()));
            desk.write(&path(input), number.to_string()).write(&path(answer), (2 * number).to_string());
        }
        desk.run(&format!("problem add p{place}")).status(0);
        assert_eq!(score(&desk, "half.py", &format!("p{place}")), "50 100", "{input}");
    }

    desk.write("loose/1.in", "1").write("loose/2.in", "3").write("loose/solution.py", DOUBLE);
    desk.run("problem add loose").status(0);
    assert_eq!(score(&desk, "half.py", "loose"), "50 100");

    desk.write("hello/1.ans", "Hello").write("hello.py", "print('Hello')");
    desk.run("problem add hello").status(0);
    assert_eq!(score(&desk, "hello.py", "hello"), "100 100");
    desk.write("hello/2.in", "1").write("hello/2.ans", "Hello");
    desk.run("problem add hello").refuses("1.ans: this answer has no input");
}

#[test]
fn a_solution_that_prints_nothing_is_refused() {
    if lacks("python") {
        return;
    }
    let desk = desk_with_double();
    desk.write("double/solution/double.py", "def double(number):\n    return 2 * number\n");
    desk.run("problem add double").refuses("the solution prints nothing for any input");
}

/// Opens the editor, changes some of its fields, and saves.
fn edit(teacher: &Visitor, problem: &str, changes: &[(&str, &str)]) -> Reply {
    let address = format!("/exercise?suite={problem}&another=on");
    let mut fields = teacher.get(&address).is(200).form_fields("/exercise");
    fields.retain(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    let fields = fields.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let fields = Vec::from_iter(fields.chain(changes.iter().copied()).chain([("do", "save")]));
    teacher.follow(teacher.post(&address, &fields))
}

#[test]
fn the_editor_keeps_each_subtasks_points_and_the_links_to_data_files() {
    let desk = Desk::new();
    for name in ["easy/1", "easy/2", "hard/1", "visible/1"] {
        desk.write(&format!("p/{name}.in"), name).write(&format!("p/{name}.ans"), name);
    }
    desk.write("p/visible/1.files/data.txt", "x").write("p/statement.md", "# P\n\nOld words.");
    desk.run("problem add p --points 20,70,10").status(0);
    let daemon = desk.serve();
    let teacher = Visitor::signed_in(&daemon, &daemon.token);
    let subtask = |place| {
        fields(
            &desk.json("problem list"),
            "problem",
            &format!("groups/{place}/name groups/{place}/cases groups/{place}/points"),
        )
        .concat()
    };

    edit(&teacher, "p", &[("statement", "New words.")]).shows("Corrected the statement");
    desk.run("statement p").prints("New words.").prints("visible/1.files/data.txt");
    edit(&teacher, "p", &[("test-visible-1", "on")]).shows("Saved version 2");
    assert_eq!([0, 1, 2].map(subtask), ["easy 1 20", "hard 1 70", "visible 2 10"]);
    assert_eq!(desk.run("statement p").stdout.matches("## Attachments").count(), 1);
    edit(&teacher, "p", &[("test-visible-2", "on")]).is(400).shows("the old points no longer fit");
}

#[test]
fn calls_that_an_audit_added_survive_the_editor_and_a_download() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    desk.write("p/calls.txt", "larger(1, 2)\nlarger(3, 8)\nlarger(5, 5)\n")
        .write("p/larger.py", "def larger(a, b):\n    return max(a, b)\n");
    desk.write(
        "p/submissions/wrong_answer/second.py",
        "def larger(a, b):\n    return b if a != 4 and a < 6 else 0\n",
    );
    desk.run("problem add p").status(0);
    desk.run("audit p --fix").status(0);
    desk.run("problem export p out").status(0);
    assert_eq!(fields(&desk.json("problem add out"), "problem", "cases"), ["4"]);
    let daemon = desk.serve();
    edit(&Visitor::signed_in(&daemon, &daemon.token), "p", &[("starter", "# Here")]).shows("Saved version 3");
    for problem in ["p", "out"] {
        desk.run(&format!("audit {problem}")).status(0);
    }
}

#[test]
fn a_damaged_file_in_a_zip_is_named() {
    let desk = Desk::new();
    let mut archive = zipped(&files(&[("1.in", "1"), ("second.ans", &*"0123456789".repeat(50))]));
    let name = archive.windows(10).position(|bytes| bytes == b"second.ans").unwrap();
    archive[name + 14] ^= 0xFF;
    desk.write("broken.zip", archive)
        .run("problem add broken.zip")
        .refuses("\"second.ans\" in it is damaged");
}

#[test]
fn tests_in_subfolders_of_sample_and_visible_are_shown() {
    let desk = Desk::new();
    for (name, number) in [("sample/easy/1", "101"), ("Visible/lists/2", "202"), ("secret/visible/3", "303")]
    {
        desk.write(&format!("echo/{name}.in"), number).write(&format!("echo/{name}.ans"), number);
    }
    desk.write("echo/statement.md", "Print the number.").run("problem add echo").status(0);
    let statement = desk.run("statement echo").prints("101").prints("202");
    assert!(!statement.stdout.contains("303"), "{}", statement.stdout);
}

#[test]
fn a_file_that_the_statement_links_to_is_not_confused_with_a_solution_of_the_same_name() {
    if lacks("python") {
        return;
    }
    let desk = desk_with_double();
    desk.write("double/statement.md", "Start from [this file](double.py).")
        .write("double/double.py", "# Here\n");
    desk.run("problem add double").status(0);
    assert_eq!(score(&desk, "right.py", "double"), "100 100");
}

#[test]
fn deleting_a_problem_keeps_a_file_that_a_draft_in_the_editor_also_uses() {
    let desk = Desk::new();
    desk.write("p/1.in", "1").write("p/1.ans", "2").run("problem add p").status(0);
    let shared = blake3::hash(b"1\n").to_hex().to_string();
    desk.sql(&format!(
        "INSERT INTO exercise_drafts VALUES ('0 b', '', 'tab', '', '', json_array('{shared}'))"
    ));
    let own = blake3::hash(b"2\n").to_hex();
    desk.sql(&format!("INSERT INTO exercise_drafts VALUES ('0 b', 'p', 'tab', '', '', json_array('{own}'))"));
    desk.run("suite delete p --yes").status(0);
    assert_eq!(desk.sql("SELECT lower(hex(digest)) FROM files"), [shared]);
}
