//! Plays one seeded term twice, on the command line and on the pages, and compares the marks after every step.
#![cfg(target_os = "linux")]

use snapjudge::problems::Rng;

use crate::harness::*;
use crate::packing::{files, zipped};
use crate::visitor::{Reply, Visitor};

const STUDENTS: [&str; 3] = ["s1", "s2", "s3"];
const CLASSES: [&str; 2] = ["A", "B"];
const SHEETS: [&str; 4] = ["ROSE ROSE SCARLET", "ROSE ROSE DRAW", "ROSE DRAW SCARLET", "DRAW DRAW DRAW"];
const STEPS: usize = 45;

/// A data folder with the suite `w`, and the assignments `A/hw` and `B/hw` on it.
fn school() -> Desk {
    let desk = Desk::new();
    desk.write("files/sample/1.in", ROSE_CASE)
        .write("files/x/1.in", "9 9 1 1 7 2")
        .write("files/y/1.in", "9 9 1 1 7 3");
    desk.write("a.csv", "id\ns1\ns2\n").write("b.csv", "id\ns3\n");
    for line in [
        "upload files --suite w --points 30,70",
        "class create A --roster a.csv",
        "class create B --roster b.csv",
        "assignment create A/hw --class A --suite w --allow-sheets --due 2026-03-10 --late-penalty 20",
        "assignment create B/hw --class B --suite w --allow-sheets --due 2026-03-07 --policy last",
    ] {
        desk.run(line).status(0);
    }
    desk
}

struct Term {
    by_command: Desk,
    by_page: Desk,
    teacher: Visitor,
    rng: Rng,
    /// The class that each student is in.
    classes: [usize; 3],
}

impl Term {
    fn pick(&mut self, count: usize) -> usize {
        self.rng.index(count)
    }

    fn day(&mut self) -> String {
        format!("2026-03-{:02}T09:00", 5 + self.pick(10))
    }

    /// Runs the command, and agrees to whatever the page asks. Either both are refused or neither is.
    fn both(&self, line: &str, address: &str, sent: Reply) {
        let ran = self.by_command.run(line);
        let page = self.teacher.agree(address, sent);
        assert_eq!(ran.code == Some(2), page.status != 200, "{line}\n{}\n{}", ran.stderr, page.text);
    }

    fn post(&self, line: &str, address: &str, fields: &[(&str, &str)]) {
        self.both(line, address, self.teacher.post(address, fields));
    }

    fn step(&mut self) {
        let who = self.pick(STUDENTS.len());
        let student = STUDENTS[who];
        let class = CLASSES[self.classes[who]];
        let hw = format!("{class}/hw");
        let whose = format!("--assignment {hw} --student {student}");
        let work = format!("/work?assignment={hw}&student={student}");
        let import = format!("/files/in?assignment={hw}");
        let sheet = SHEETS[self.pick(SHEETS.len())];
        let day = self.day();
        match self.pick(13) {
            0..4 => {
                self.by_command.write("work.txt", sheet);
                let sent = self.teacher.upload(
                    &import,
                    &[("student", student), ("handed_in", &day)],
                    &[("work.txt", sheet.as_bytes())],
                );
                self.both(&format!("grade work.txt {whose} --handed-in {day}"), &import, sent);
            }
            4 => {
                let in_class = (0..STUDENTS.len()).filter(|other| self.classes[*other] == self.classes[who]);
                let names = Vec::from_iter(in_class.map(|other| format!("{}.txt", STUDENTS[other])));
                let download =
                    zipped(&files(&Vec::from_iter(names.iter().map(|name| (name.as_str(), sheet)))));
                self.by_command.write("class.zip", &download);
                let sent = self.teacher.upload(&import, &[("handed_in", &day)], &[("class.zip", &download)]);
                self.both(&format!("grade class.zip --assignment {hw} --handed-in {day}"), &import, sent);
            }
            5 => {
                let score = self.pick(40).to_string();
                self.post(
                    &format!("mark set {score} {whose} --reason x"),
                    &work,
                    &[("do", "set"), ("score", &score), ("reason", "x")],
                );
            }
            6 => self.post(&format!("mark clear {whose}"), &work, &[("do", "clear")]),
            7 => self.post(
                &format!("assignment extend {hw} --student {student} --due {day}"),
                &work,
                &[("do", "extend"), ("due", &day)],
            ),
            8 => {
                let runs = [&self.by_command, &self.by_page]
                    .map(|desk| fields(&desk.json(&format!("history {whose}")), "run", "run"));
                if let [Some(one), Some(other)] = runs.each_ref().map(|runs| runs.first()) {
                    self.post(
                        &format!("mark void {one} --reason x"),
                        &work,
                        &[("do", "void"), ("run", other), ("reason", "x")],
                    );
                }
            }
            9 | 10 => {
                let policy = ["best", "last", "best-per-subtask"][self.pick(3)];
                let penalty = (10 * self.pick(6)).to_string();
                let settings = format!("/assignment?assignment={hw}");
                let changes = [("due", day.as_str()), ("policy", policy), ("late_penalty", &penalty)];
                let sent = self.teacher.edit_settings(&settings, &self.teacher.get(&settings), &changes);
                self.both(
                    &format!("assignment edit {hw} --due {day} --policy {policy} --late-penalty {penalty}"),
                    &settings,
                    sent,
                );
            }
            11 => {
                self.classes[who] = 1 - self.classes[who];
                let to = CLASSES[self.classes[who]];
                let form = [("do", "leave"), ("student", student), ("to", to), ("sure", "on")];
                self.post(
                    &format!("class move --student {student} --from {class} --to {to}"),
                    &format!("/students?class={class}"),
                    &form,
                );
            }
            _ => {
                let points = format!("{},{}", 10 + self.pick(30), 30 + self.pick(30));
                let inputs =
                    [("sample/1.in", ROSE_CASE), ("x/1.in", "9 9 1 1 7 2"), ("y/1.in", "9 9 1 1 7 3")];
                let form = [("do", "suite"), ("name", "w"), ("replace", "w"), ("points", &points)];
                let sent = self.teacher.upload("/problems", &form, &[("w.zip", &zipped(&files(&inputs)))]);
                // The offer to move every assignment is declined, and one is regraded below.
                self.teacher.follow(sent).is(200);
                self.both(
                    &format!("upload files --suite w --points {points}"),
                    "/problems",
                    self.teacher.get("/problems"),
                );
                self.post(
                    &format!("regrade --assignment {hw}"),
                    &format!("/marks?assignment={hw}"),
                    &[("do", "regrade")],
                );
            }
        }
    }
}

fn marks(desk: &Desk) -> Vec<String> {
    let mut marks = Vec::new();
    eventually(|| {
        let lines = CLASSES
            .map(|class| desk.run(&format!("gradebook --json --assignment {class}/hw")).json())
            .concat();
        marks = fields(&lines, "mark", "assignment student status score max_score attempts late_seconds");
        !marks.iter().any(|mark| mark.contains("pending"))
    });
    marks
}

#[test]
fn the_same_term_gives_the_same_marks_on_the_command_line_and_on_the_pages() {
    let by_command = school();
    let by_page = school();
    let daemons = [by_command.serve(), by_page.serve()];
    let teacher = Visitor::signed_in(&daemons[1], &daemons[1].token);
    let mut term = Term { by_command, by_page, teacher, rng: Rng::new(b"a term"), classes: [0, 0, 1] };
    let mut gradebooks = std::collections::BTreeSet::new();
    for step in 1..=STEPS {
        term.step();
        let expected = marks(&term.by_command);
        assert_eq!(marks(&term.by_page), expected, "after step {step}");
        gradebooks.insert(expected);
    }
    assert!(gradebooks.len() > STEPS / 2, "only {} steps changed anything", gradebooks.len());
}
