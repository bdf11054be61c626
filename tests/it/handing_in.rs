//! Work that a teacher hands in or imports gets the same marks from the pages as from the command line.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::packing::{files, zipped};
use crate::pages::class;
use crate::programs::lacks;
use crate::visitor::{Reply, Visitor};

const IMPORT: &str = "/files/in?assignment=a";
const RIGHT: &str = "ROSE ROSE SCARLET";
const WRONG: &str = "DRAW DRAW DRAW";
const DATED: &str = "--due 2026-03-02T23:59Z --late-penalty 50";

const WORKSHEET: &str = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Feedback comments
Participant 101,Pupil One,\"Submitted for grading - Extension granted until: Friday, 6 March 2026, 11:59 PM\",,100.00,\"Wednesday, 4 March 2026, 9:15 AM\",
Participant 102,Pupil Two,Submitted for grading - 1 day 9 hours late,,100.00,\"Wednesday, 4 March 2026, 9:15 AM\",
Participant 103,Pupil Three,\"Submitted for grading - 1 day late - Extension granted until: Tuesday, 3 March 2026, 9:15 AM - \",,100.00,\"Wednesday, 4 March 2026, 9:15 AM\",
Participant 104,Pupil Four,Submitted for grading,,100.00,\"Tuesday, 3 March 2026, 12:30 AM\",
";

/// The classes of [`class`], with a daemon on UTC.
struct School {
    desk: Desk,
    codes: Vec<String>,
    daemon: Daemon,
    teacher: Visitor,
}

impl School {
    fn new(rules: &str) -> Self {
        let (desk, codes) = class(rules);
        let daemon = desk.serve();
        Self { teacher: Visitor::signed_in(&daemon, &daemon.token), desk, codes, daemon }
    }

    fn send(&self, address: &str, fields: &[(&str, &str)], files: &[(&str, &[u8])]) -> Reply {
        self.teacher.follow(self.teacher.upload(address, fields, files))
    }

    /// Uploads a file, and agrees to what the page says will happen.
    fn import(&self, address: &str, fields: &[(&str, &str)], file: (&str, &[u8])) -> Reply {
        let checked = self.send(address, fields, &[file]).is(200);
        self.send(address, &[fields, &[("held", checked.field("held")), ("sure", "on")]].concat(), &[])
            .is(200)
    }

    /// Hands in a file for s1 on the pages, and for s2 on the command line.
    fn hand_in_both_ways(&self, name: &str, content: &str, handed_in: &str) {
        self.import(IMPORT, &[("student", "s1"), ("handed_in", handed_in)], (name, content.as_bytes()));
        let time = if handed_in.is_empty() { String::new() } else { format!("--handed-in {handed_in}") };
        self.desk.write(name, content).run(&format!("grade {name} --assignment a --student s2 {time}"));
    }

    /// The marks, once none is pending.
    fn marks(&self, assignment: &str) -> Vec<String> {
        let book = || self.desk.run(&format!("gradebook --json --assignment {assignment}")).json();
        eventually(|| !fields(&book(), "mark", "status").contains(&"pending".into()));
        fields(&book(), "mark", "student score")
    }
}

fn moodle_download() -> Vec<u8> {
    zipped(&files(&[
        ("Pupil One_101_assignsubmission_file/answers.txt", RIGHT),
        ("Pupil Two_102_assignsubmission_file/answers.txt", RIGHT),
        ("Pupil Three_103_assignsubmission_file/answers.txt", RIGHT),
        ("Pupil Four_104_assignsubmission_file/answers.txt", RIGHT),
    ]))
}

#[test]
fn going_back_to_an_earlier_file_counts_and_an_unreadable_one_changes_nothing() {
    let school = School::new("--policy last");
    for (name, content, score) in
        [("a.txt", RIGHT, 100), ("b.txt", WRONG, 0), ("a.txt", RIGHT, 100), ("c.pdf", "%PDF-1.7", 100)]
    {
        school.hand_in_both_ways(name, content, "");
        assert_eq!(school.marks("a"), [format!("s1 {score}"), format!("s2 {score}")], "{name}");
    }
}

#[test]
fn handing_a_file_in_again_corrects_its_time() {
    let school = School::new(DATED);
    for (time, score) in [("2026-03-05T09:00", 50), ("2026-03-01T09:00", 100), ("2026-03-04T09:00", 50)] {
        school.hand_in_both_ways("a.txt", RIGHT, time);
        assert_eq!(school.marks("a"), [format!("s1 {score}"), format!("s2 {score}")], "{time}");
    }
}

#[test]
fn choosing_one_of_two_programs_keeps_the_time_at_which_they_were_handed_in() {
    if lacks("python") {
        return;
    }
    let school = School::new(&format!("{DATED} --policy last"));
    let programs = [("one.py", "input()\nprint('DRAW')\n"), ("two.py", "input()\nprint('ROSE')\n")];
    for (name, source) in programs {
        school.desk.write(&format!("work/s1/{name}"), source).write(&format!("work/s2/{name}"), source);
    }
    school.desk.run("grade work --assignment a --handed-in 2026-03-01").status(1);
    assert_eq!(school.marks("a"), ["s1 -", "s2 -"]);
    let times = || school.desk.sql("SELECT substr(handed_in, 1, 10) FROM submissions ORDER BY id");
    for (name, source) in programs {
        school.hand_in_both_ways(name, source, "");
    }
    assert_eq!(times(), ["2026-03-01"; 4]);
    school.hand_in_both_ways("new.py", "print('SCARLET')\n", "");
    assert!(times()[4..].iter().all(|day| day.as_str() > "2026-03-02") && times().len() == 6);
}

#[test]
fn a_blackboard_download_is_read_in_the_zone_of_the_form_or_the_command() {
    let school = School::new(DATED);
    let download = |student: &str| {
        zipped(&files(&[(&format!("Week_{student}_attempt_2026-03-03-00-30-00_answers.txt"), RIGHT)]))
    };
    let file = ("work.zip", &download("s1")[..]);
    school.send(IMPORT, &[("zone", "Mars/Olympus")], &[file]).is(400).shows("time zone is not known");
    school.send(IMPORT, &[("zone", "UTC")], &[file]).shows("30m");
    school.import(IMPORT, &[("zone", "Europe/Berlin")], file);

    school.desk.write("work.zip", download("s2"));
    let grade =
        |zone| Ran::of(school.daemon.command(&school.desk, "grade work.zip --assignment a").env("TZ", zone));
    grade("Mars/Olympus").refuses("time zone is not known");
    grade("Europe/Berlin").status(0);
    assert_eq!(school.marks("a"), ["s1 100", "s2 100"]);
}

#[test]
fn a_worksheet_on_the_pages_is_read_in_the_zone_of_the_form() {
    let school = School::new("");
    let berlin = ("zone", "Europe/Berlin");
    school.send("/classes", &[("name", "M"), berlin], &[("ws.csv", WORKSHEET.as_bytes())]).is(200);
    school.desk.run(&format!("assignment create m --suite w --class M {DATED}")).status(0);
    school.import("/files/in?assignment=m", &[berlin], ("work.zip", &moodle_download()));
    assert_eq!(school.marks("m"), ["101 100", "102 50", "103 50", "104 100"]);
    let fill = [("do", "fill"), ("format", "moodle"), berlin];
    let worksheet = [("ws.csv", WORKSHEET.as_bytes())];
    school
        .teacher
        .upload_as("export", "/files/out?assignment=m", &fill, &worksheet)
        .shows("Participant 104")
        .hides("after the due time");
}

#[test]
fn an_extension_in_moodles_worksheet_is_honoured_once() {
    let (desk, _) = class("");
    desk.write("ws.csv", WORKSHEET).write("work.zip", moodle_download());
    desk.run(&format!("assignment create m --suite w --roster ws.csv {DATED}")).status(0);
    let marks = || fields(&desk.json("gradebook --assignment m"), "mark", "student score");
    let note = "gives 101 an extension until 2026-03-06T23:59:59Z";
    desk.run("grade work.zip --assignment m --dry-run").says(note);
    desk.run("grade work.zip --assignment m").status(0).says(note);
    assert_eq!(marks(), ["101 100", "102 50", "103 50", "104 50"]);

    desk.run("assignment extend m --student 101 --due 2026-03-03").status(0);
    desk.run("grade work.zip --assignment m").status(0);
    assert_eq!(marks()[0], "101 50");
    desk.run("gradebook --assignment m --format moodle --roster ws.csv")
        .says("101 submitting during an extension");
}

#[test]
fn a_typed_time_is_never_read_as_utc_because_its_zone_is_unknown() {
    let school = School::new(DATED);
    let due = || fields(&school.desk.json("assignment list"), "assignment", "due");
    // This system's database has one zone, and so lacks the old names.
    let one_zone = [&b"TZif"[..], &[0; 32], &[0, 0, 0, 1, 0, 0, 0, 4], &[0; 6], b"UTC\0"].concat();
    school.desk.write("zones/UTC", one_zone);
    let edit = |zone| {
        let mut command = school.desk.command("assignment edit a --due 2030-01-02T05:30");
        Ran::of(command.env("TZDIR", school.desk.path("zones")).env("TZ", zone))
    };
    edit("Mars/Olympus").status(2).says("time zone is not known");
    edit("Asia/Calcutta").status(0);
    assert_eq!(due(), ["2030-01-02T00:00:59Z"]);

    let extend = [("do", "extend"), ("due", "2031-01-01T09:00"), ("zone", "Mars/Olympus")];
    school.send("/work?assignment=a&student=s1", &extend, &[]).blames("due").shows("in this form are in UTC");
}

#[test]
fn the_pages_ask_before_they_rename_a_student_or_join_two() {
    let school = School::new("");
    let names =
        |class: &str| fields(&school.desk.json(&format!("class list {class}")), "student", "student name");
    school.desk.run("class add A --student s1 --name First").status(0);
    let add = [("do", "add"), ("student", "s1"), ("name", "Second")];
    let asked = school.send("/students?class=A", &add, &[]).shows("s1 is already in A as First");
    assert_eq!(names("A")[0], "s1 First");
    school.send(
        "/students?class=A",
        &[&add[..], &[("sure", "on"), ("stakes", asked.field("stakes"))]].concat(),
        &[],
    );
    assert_eq!(names("A")[0], "s1 Second");

    let create = [("name", "C"), ("pasted", "id,name\ns1,Third")];
    let asked =
        school.send("/classes", &create, &[]).shows("s1 is Second in the class A, not Third").hides("--same");
    school
        .send("/classes", &[&create[..], &[("same_person", "on")]].concat(), &[])
        .shows("Are they the same person?");
    let answer = ("same_person", asked.field("same_person"));
    school.send("/classes", &[&create[..], &[answer]].concat(), &[]).shows("Made the class C");

    school.desk.run("class add B --student s1 --name Fourth").refuses("pass --same-person");
    school.desk.run("class add B --student s1 --name Fourth --same-person").status(0);
    assert_eq!(names("B")[0], "s1 Fourth");
}

#[test]
fn the_pages_ask_before_a_student_gets_a_second_canvas_account() {
    let school = School::new("");
    let first = zipped(&files(&[("sevenpupil_7_900_answers.txt", WRONG)]));
    school.import(IMPORT, &[("whose:7", "s1")], ("work.zip", &first));
    let second = zipped(&files(&[("eightpupil_8_901_answers.txt", RIGHT)]));
    let choice = [("whose:8", "s1"), ("sure", "on")];
    let asked = school.send(IMPORT, &choice, &[("work.zip", &second)]).shows("s1 has the canvas account 7");
    school
        .desk
        .write("work.zip", &second)
        .run("grade work.zip --assignment a --match 8 s1")
        .refuses("--same-person");
    assert_eq!(school.marks("a"), ["s1 0", "s2 -"]);
    let answer = [("held", asked.field("held")), ("same_person", asked.field("same_person"))];
    school.send(IMPORT, &[choice, answer].concat(), &[]).shows("Imported 1 submission");
    assert_eq!(school.marks("a"), ["s1 100", "s2 -"]);
}

#[test]
fn a_comment_keeps_its_line_breaks_and_indentation() {
    const TYPED: &str = "  if a < b:\n      return a";
    let school = School::new("");
    let desk = &school.desk;
    desk.write("a.txt", WRONG).run("grade a.txt --assignment a --student s1").status(0);
    let work = "/work?assignment=a&student=s1&run=2";
    let from_a_browser = TYPED.replace('\n', "\r\n");
    school.send(work, &[("do", "comment"), ("run", "2"), ("text", &from_a_browser)], &[]).is(200);
    school
        .send(work, &[("do", "set"), ("score", "5"), ("reason", "r"), ("comment", &from_a_browser)], &[])
        .is(200);
    desk.run("assignment publish a").status(0);

    assert_eq!(fields(&desk.json("comment list 2"), "comment", "text"), [TYPED]);
    assert_eq!(fields(&desk.json("gradebook --assignment a"), "mark", "comment")[0], TYPED);
    desk.run("comment list 2").prints("    if a < b:\n        return a");
    desk.run("mark list --student s1").prints("  if a < b:\n        return a");
    desk.write(
        "ws.csv",
        "Identifier,Full name,ID number,Grade,Feedback comments\nParticipant 5,Pupil One,s1,,\n",
    );
    desk.run("gradebook --assignment a --format moodle --roster ws.csv")
        .prints(&format!("<br>{}return a", "&nbsp;".repeat(6)));

    desk.run("report --assignment a --for-students --out pages").status(0);
    let report = std::fs::read_to_string(desk.path("pages/s1.html")).unwrap();
    assert!(report.contains(".typed { white-space: pre-wrap"));
    let student = Visitor::signed_in(&school.daemon, &school.codes[0]);
    let in_html = format!("{}</span>", TYPED.replace('<', "&lt;"));
    for page in [report, school.teacher.get(work).text, student.get("/").text] {
        assert_eq!(page.matches(&in_html).count(), 2, "{page}");
    }
}

#[test]
fn an_override_of_the_due_date_in_moodles_worksheet_is_an_extension() {
    let (desk, _) = class("");
    let row = |number: u32, name: &str, due: &str| {
        format!(
            "Participant {number},{name},\"{due} March 2026, 11:59 PM\",,100,\"Wednesday, 4 March 2026, 9:15 AM\"\n"
        )
    };
    let header = "Identifier,Full name,Due date,Grade,Maximum grade,Last modified (submission)\n".to_owned();
    let rows = [
        (101, "Pupil One", "Monday, 2"),
        (102, "Pupil Two", "Friday, 6"),
        (103, "Pupil Three", "Tuesday, 3"),
        (104, "Pupil Four", "Friday, 6"),
    ];
    desk.write("ws.csv", header + &rows.map(|(number, name, due)| row(number, name, due)).concat());
    desk.run(&format!("assignment create m --suite w --roster ws.csv {DATED}")).status(0);
    desk.write("work.zip", moodle_download()).run("grade work.zip --assignment m").status(0);
    let marks = fields(&desk.json("gradebook --assignment m"), "mark", "student score");
    assert_eq!(marks, ["101 50", "102 100", "103 50", "104 100"]);
}
