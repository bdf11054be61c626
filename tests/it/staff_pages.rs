//! Class lists, moves, imports and finding people, as a teacher meets them on the pages and on the command line.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::packing::{files, zipped};
use crate::pages::class;
use crate::programs::{PYTHON_SOLVES, lacks};
use crate::visitor::{Reply, Visitor};

const GRID: &str = "/marks?assignment=a";
const WORK: &str = "/work?assignment=a&student=s1";
const IMPORT: &str = "/files/in?assignment=a";
const RIGHT: &str = "ROSE ROSE SCARLET";

/// The classes of [`class`], with names for their students.
struct School {
    desk: Desk,
    codes: Vec<String>,
    daemon: Daemon,
    teacher: Visitor,
}

impl School {
    fn new(rules: &str) -> Self {
        let (desk, codes) = class(rules);
        desk.write("names.csv", "id,name\ns1,Pupil García\ns2,Pupil Two\n").write("right.txt", RIGHT);
        desk.run("class add A --roster names.csv").status(0);
        desk.run_with("class add B --student s3 --name", &["Other García"]).status(0);
        let daemon = desk.serve();
        Self { teacher: Visitor::signed_in(&daemon, &daemon.token), desk, codes, daemon }
    }

    fn run(&self, lines: &[&str]) {
        lines.iter().for_each(|line| _ = self.desk.run(line).status(0));
    }

    fn send(&self, address: &str, fields: &[(&str, &str)]) -> Reply {
        self.teacher.follow(self.teacher.post(address, fields))
    }

    fn preview(&self, fields: &[(&str, &str)], download: &[u8]) -> Reply {
        self.teacher.follow(self.teacher.upload(IMPORT, fields, &[("work.zip", download)]))
    }

    fn marks(&self, assignment: &str) -> Vec<String> {
        let lines = self.desk.run(&format!("gradebook --json --assignment {assignment}")).json();
        fields(&lines, "mark", "student score")
    }

    fn assistant(&self) -> Visitor {
        Visitor::signed_in(&self.daemon, &self.desk.token("--assistant --class A --label Helper"))
    }
}

fn members(desk: &Desk, class: &str) -> Vec<String> {
    desk.sql(&format!(
        "SELECT student || ' ' || coalesce(members.name, '-') FROM members JOIN classes USING (roster)
         WHERE classes.name = '{class}' ORDER BY student"
    ))
}

#[test]
fn plain_names_get_stable_ids_that_never_join_two_children() {
    let desk = Desk::new();
    desk.write("list.txt", "Pupil One\nPupil Two\nPupil One\n");
    desk.run("class create 10A --roster list.txt").status(0).says("counts as 2 different students");
    let first = ["pupil-one-2@10a Pupil One", "pupil-one@10a Pupil One", "pupil-two@10a Pupil Two"];
    assert_eq!(members(&desk, "10A"), first);
    desk.run("class add 10A --roster list.txt").status(0);
    assert_eq!(members(&desk, "10A"), first);

    // The ids that are made up for this class would be those of 10A.
    desk.run("class create 10a! --roster list.txt").status(0).says("is not linked to the earlier student");
    desk.run("class create 10B --roster list.txt").status(0);
    assert_eq!(desk.sql("SELECT count(DISTINCT student) || '' FROM members"), ["9"]);

    for line in ["token create --roster list.txt", "assignment create own --suite snap --roster list.txt"] {
        desk.run(line).status(2).says("create a class from it");
    }
}

#[test]
fn a_corrected_or_longer_list_adds_nobody_twice() {
    let desk = Desk::new();
    desk.write("list.txt", "Name\nPupil One\nEleve Two\nPupil Thre\n")
        .run("class create A --roster list.txt")
        .status(0);
    desk.write("list.txt", "Pupil Four\nPupil Three\nÉlève Two\nPupil One\n");
    desk.run("class add A --roster list.txt").refuses("Pupil Three may be a new spelling of Pupil Thre");
    assert_eq!(members(&desk, "A").len(), 3);
    desk.run("class add A --roster list.txt --same-person").status(0);
    let corrected = [
        "eleve-two@a Élève Two",
        "pupil-four@a Pupil Four",
        "pupil-one@a Pupil One",
        "pupil-thre@a Pupil Three",
    ];
    assert_eq!(members(&desk, "A"), corrected);

    desk.write("mail.csv", "Name,Email\nPupil One,s101@school.example\n");
    desk.run("class add A --roster mail.csv --dry-run").status(0).says("who is kept as a different person");
    for flags in ["--same-person", ""] {
        desk.run(&format!("class add A --roster mail.csv {flags}")).status(0);
        assert_eq!(members(&desk, "A"), corrected);
    }
    desk.run("class create B --roster mail.csv").status(0);
    assert_eq!(members(&desk, "B"), ["s101@school.example Pupil One"]);
}

#[test]
fn the_pages_use_both_the_file_and_the_pasted_list_and_ask_about_a_new_spelling() {
    let school = School::new("");
    let form = [("name", "C"), ("pasted", "Pupil Six\nPupil Five")];
    let sent = school.teacher.upload("/classes", &form, &[("list.csv", b"Name\nPupil Four\nPupil Five\n")]);
    school.teacher.follow(sent).shows("3 students").shows("Both the file and the pasted list");

    let students = "/students?class=C";
    school.send(students, &[("do", "add"), ("name", "Pupil Seven")]).shows("Added 1 student");
    let form = [("do", "add-many"), ("pasted", "Pupil Fourr")];
    let asked = school.send(students, &form).shows("may be a new spelling of Pupil Four");
    school.send(students, &[&form[..], &[("same_person", asked.field("same_person"))]].concat()).is(200);
    let expected = [
        "pupil-five@c Pupil Five",
        "pupil-four@c Pupil Fourr",
        "pupil-seven@c Pupil Seven",
        "pupil-six@c Pupil Six",
    ];
    assert_eq!(members(&school.desk, "C"), expected);
}

#[test]
fn cards_can_be_made_for_just_those_who_lack_one() {
    let school = School::new("");
    let students = "/students?class=A";
    school.teacher.get(students).hides("without one");
    school
        .send(students, &[("do", "add"), ("name", "Pupil Late")])
        .shows("Make cards for the 1 student without one");
    school.send(students, &[("do", "missing-cards")]).shows("Pupil Late").hides("Pupil Two");
    Visitor::signed_in(&school.daemon, &school.codes[1]).get("/").is(200);
    school.send(students, &[("do", "missing-cards")]).is(400).shows("already has a card");
}

#[test]
fn a_move_asks_where_submissions_go_if_there_are_two_places() {
    let school = School::new("");
    school.run(&[
        "grade right.txt --assignment a --student s1",
        "assignment create b1 --class B --suite w",
        "assignment create b2 --class B --suite w",
    ]);
    let students = "/students?class=A";
    let form = [("do", "leave"), ("student", "s1"), ("to", "B"), ("sure", "on")];
    school
        .send(students, &form)
        .shows("Where should the submissions of Pupil García go?")
        .shows("name=\"pair:a\"");
    let chosen = school.teacher.post(students, &[&form[..], &[("paired", "on"), ("pair:a", "b2")]].concat());
    school.teacher.agree(students, chosen).shows("Moved Pupil García to B");
    assert_eq!([school.marks("b1"), school.marks("b2")], [["s1 -", "s3 -"], ["s1 100", "s3 -"]]);
}

#[test]
fn submissions_that_a_move_left_behind_can_be_brought_over() {
    let school = School::new("");
    school.run(&["grade right.txt --assignment a --student s1", "class move --student s1 --from A --to B"]);
    let students = "/students?class=B";
    school
        .teacher
        .get(students)
        .shows("Pupil García still has submissions in the class A")
        .hides("Bring them over");
    school.run(&["assignment create b --class B --suite w"]);
    school.teacher.get(students).shows("Bring them over");
    let form = [("do", "bring"), ("student", "s1"), ("from", "A")];
    school.send(students, &form).shows("<option value=\"b\" selected>");
    school.send(students, &[&form[..], &[("paired", "on")]].concat()).shows("Choose at least one");
    let chosen = school.teacher.post(students, &[&form[..], &[("paired", "on"), ("pair:a", "b")]].concat());
    school.teacher.agree(students, chosen).shows("Brought the submissions").hides("still has submissions");
    assert_eq!(school.marks("b"), ["s1 100", "s3 -"]);
}

#[test]
fn files_that_were_left_out_stay_out_until_they_change_or_are_included() {
    let school = School::new("");
    let download = zipped(&files(&[("s1.txt", RIGHT), ("s2.txt", RIGHT), ("spam.txt", RIGHT)]));
    let leave_out = [("whose:spam", "\u{7F}"), ("whose:s2", "\u{7F}"), ("sure", "on")];
    school.preview(&leave_out, &download).shows("Imported 1 submission");
    school
        .preview(&[], &download)
        .shows("You left it out of an earlier import")
        .shows("None needs attention");
    school.preview(&[("sure", "on")], &download).is(200);
    school.run(&["assignment rename a renamed", "assignment rename renamed a"]);
    let ran = school.desk.write("work.zip", &download).run("grade work.zip --assignment a");
    assert!(format!("{}{}", ran.stdout, ran.stderr).contains("left these files out"), "{}", ran.stderr);
    assert_eq!(school.marks("a"), ["s1 100", "s2 -"]);

    let changed = zipped(&files(&[("s1.txt", RIGHT), ("s2.txt", "DRAW DRAW DRAW")]));
    school.preview(&[], &changed).hides("Left out");
    school
        .preview(&[("whose:s2", "\u{7F}included"), ("sure", "on")], &download)
        .shows("Imported 1 submission");
    eventually(|| school.marks("a") == ["s1 100", "s2 100"]);
    assert_eq!(school.desk.sql("SELECT count(*) || '' FROM left_out"), ["1"]);
}

#[test]
fn a_stranger_can_be_removed_and_a_student_cannot() {
    let school = School::new("");
    let download = zipped(&files(&[("s1.txt", RIGHT), ("spam.txt", RIGHT)]));
    school.preview(&[("sure", "on")], &download).shows("Not on the class list: spam");
    eventually(|| school.marks("a") == ["s1 100", "s2 -", "spam 100"]);
    school.run(&["assignment publish a"]);
    let remove = [("do", "remove-stranger")];
    school.teacher.get(WORK).hides("Remove from this assignment");
    school.teacher.agree(WORK, school.teacher.post(WORK, &remove)).is(400).shows("voided but not removed");

    let stranger = "/work?assignment=a&student=spam";
    school.assistant().post(stranger, &remove).is(403);
    school.teacher.get(stranger).shows("Remove from this assignment");
    let asked = school.teacher.post(stranger, &remove).shows("This erases 1 submission");
    assert_eq!(school.marks("a").len(), 3);
    school.teacher.agree(stranger, asked).shows("Removed spam");
    school.preview(&[("sure", "on")], &download).is(200);
    assert_eq!(school.marks("a"), ["s1 100", "s2 -"]);
}

#[test]
fn two_programs_are_shown_and_the_chosen_one_keeps_its_time() {
    if lacks("python") {
        return;
    }
    let school = School::new("--due 2026-03-02 --late-penalty 50");
    let right = format!("{PYTHON_SOLVES}print(word)\n");
    let other = "input()\nprint('OTHER')\n";
    let download = zipped(&files(&[("s1/one.py", right.as_str()), ("s1/two.py", other), ("s2.txt", RIGHT)]));
    school.preview(&[], &download).shows("Show two.py").shows("OTHER");
    school.preview(&[("handed_in", "2026-03-01T09:00"), ("sure", "on")], &download).is(200);
    school.assistant().get(WORK).shows("OTHER").hides("Grade one.py");
    let page = school.teacher.get(WORK).hides("has not submitted").shows("OTHER").shows("Grade one.py");
    let choice = [("do", "grade-file"), ("submission", page.field("submission")), ("file", "one.py")];
    school.send(WORK, &choice).shows("You chose to grade one.py").hides("OTHER");
    eventually(|| school.marks("a")[0] == "s1 100");
    school.send(WORK, &choice).is(400).shows("no longer waiting");
    school.run(&["forget --student s1 --yes"]);
    assert!(school.desk.sql("SELECT file_name FROM unreadable_files").is_empty());
}

#[test]
fn two_programs_that_were_imported_by_a_command_are_shown_too() {
    let school = School::new("");
    school.desk.write("class/s1/one.py", "print('FIRST')\n").write("class/s1/two.py", "print('SECOND')\n");
    school.desk.write("class/s2.txt", RIGHT);
    school.desk.run("grade class --assignment a --dry-run").status(1);
    assert!(school.desk.sql("SELECT file_name FROM unreadable_files").is_empty());
    school.desk.run("grade class --assignment a").status(1).says("cannot tell which of one.py and two.py");
    school.teacher.get(WORK).shows("FIRST").shows("SECOND").shows("Grade two.py");
}

#[test]
fn the_column_of_an_export_is_picked_from_the_file() {
    let school = School::new("");
    school.run(&["grade right.txt --assignment a --student s1"]);
    let out = "/files/out?assignment=a";
    for (format, export, heading, filled) in [
        (
            "canvas",
            "Student,ID,SIS User ID,Quiz (6),Week 3 (7),Final Score\nPoints Possible,,,5,10,\nPupil García,5,s1,,,\n",
            "Week 3 (7)",
            "s1,,10,",
        ),
        (
            "blackboard",
            "Last Name,First Name,Username,Quiz [Total Pts: 5 Score] |6,Week 3 [Total Pts: 10 Score] |7\nGarcía,Pupil,s1,,\n",
            "Week 3 [Total Pts: 10 Score] |7",
            "s1,,10",
        ),
    ] {
        let form = [("do", "fill"), ("format", format)];
        let asked = school.teacher.upload_as("export", out, &form, &[("e.csv", export.as_bytes())]);
        let asked = asked.shows(&format!("<option value=\"{heading}\">Week 3</option>")).hides("Final Score");
        let picked = [("held", asked.field("held")), ("column", heading)];
        school.teacher.agree(out, school.teacher.post(out, &[&form[..], &picked].concat())).shows(filled);
    }
}

#[test]
fn a_students_page_opens_on_the_latest_attempt_and_offers_only_what_can_be_done() {
    let school = School::new("--due 2030-01-01");
    school
        .run(&["grade right.txt --assignment a --student s1", "grade sheet.txt --assignment a --student s1"]);
    school
        .teacher
        .get(WORK)
        .shows("Attempt 2 of 2")
        .shows("does not come from this attempt")
        .shows("Reason (required)");
    Ran::of(school.desk.command("comment add 3 Think").env("USER", "root")).status(0);
    school.teacher.get(WORK).shows("Teacher, ").hides("teacher.token").hides("root");
    Visitor::signed_in(&school.daemon, &school.codes[0]).get("/runs/3").shows("Think").hides("root");
    school.teacher.get("/staff").hides("teacher.token");

    let assistant = school.assistant();
    assistant.get(WORK).shows("Think").hides("remove-comment").hides("Reason (required)");
    assistant.post(&format!("{WORK}&run=3"), &[("do", "remove-comment"), ("comment", "1")]).is(403);
    assistant.post(WORK, &[("do", "comment"), ("run", "3"), ("text", "Mine")]).is(303);
    assert_eq!(assistant.get(WORK).shows("Helper, ").text.matches("remove-comment").count(), 1);

    let voiding = school.teacher.post(WORK, &[("do", "void"), ("run", "3"), ("reason", "r")]);
    school.teacher.agree(WORK, voiding).shows("You voided attempt 2").hides("run 3");
}

#[test]
fn students_are_found_and_listed_by_name() {
    let school = School::new("");
    school
        .run(&["grade right.txt --assignment a --student s1", "grade sheet.txt --assignment a --student s2"]);
    school.teacher.get("/history?student=two").shows("Pupil Two</a>").hides("García");
    school.teacher.get("/history?student=s1&cases=on").shows("Pupil García").hides("Pupil Two");
    school
        .teacher
        .get("/history?student=garcia&since=7d")
        .shows("Several students match")
        .shows("since=7d&amp;student=s3");
    school.assistant().get("/history?student=garcia").shows("Pupil García</a>").hides("Other");

    let found = school.teacher.get(&format!("{GRID}&find=garcia&sort=highest&show=handed-in"));
    let found = found.shows("Pupil García</a>").hides("Pupil Two");
    assert_eq!([found.field("sort"), found.field("show")], ["highest", "handed-in"]);
    school.send("/students?class=A", &[("do", "cards")]).shows("for Pupil García and Pupil Two");
}

#[test]
fn the_marks_that_changed_since_publishing_are_listed() {
    let school = School::new("");
    school
        .run(&["grade sheet.txt --assignment a --student s1", "grade right.txt --assignment a --student s2"]);
    school.teacher.get(GRID).hides("since you published");
    school.run(&["assignment publish a", "class add A --student s9"]);
    school.teacher.get(GRID).hides("since you published");
    school.send(GRID, &[("do", "publish")]).shows("No mark has changed");

    school.run(&["mark set 40 --assignment a --student s1 --reason r"]);
    let change = "<td>0/100</td><td><strong>40/100";
    school.teacher.get(GRID).shows("1 mark changed since you published").shows(change);
    let asked =
        school.send(GRID, &[("do", "publish")]).shows("Pupil García").shows(change).hides("Pupil Two");
    school.run(&["grade right.txt --assignment a --student s9"]);
    let again = school.send(GRID, &[("do", "publish"), ("sure", "on"), ("stakes", asked.field("stakes"))]);
    let again = again.shows("changed since you were asked").shows("2 marks changed");
    school.teacher.agree(GRID, again).shows("Published 3 marks").hides("since you published");
}

#[test]
fn the_projector_has_no_staff_menu_and_the_server_page_says_how_to_restore() {
    let school = School::new("");
    school.teacher.get(&format!("{GRID}&projector=on")).hides("/classes").hides("Sign out").shows("staff.js");
    school.teacher.get("/machine").shows("How to restore a backup").shows("history.db");
}
