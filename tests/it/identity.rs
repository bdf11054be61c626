//! From real downloads to the right student's mark. The rules themselves are tested at the service.
#![cfg(unix)]

use crate::harness::*;
use crate::packing::{files, zipped};

const RIGHT: &str = "ROSE SCARLET";
const HALF: &str = "ROSE ROSE";

/// The assignment `hw` is on a suite of two cases.
fn course(rules: &str, roster: &str) -> Desk {
    let desk = Desk::new();
    desk.write("files/1.in", ROSE_CASE).write("files/2.in", SCARLET_CASE).write("r.csv", roster);
    desk.run("upload files --suite w").status(0);
    let roster = if roster.is_empty() { "" } else { "--roster r.csv" };
    desk.run(&format!("assignment create hw --suite w {rules} {roster}")).status(0);
    desk
}

fn marks(desk: &Desk, names: &str) -> Vec<String> {
    fields(&desk.run("gradebook --assignment hw --json").json(), "mark", names)
}

#[test]
fn a_late_flag_that_canvas_withdraws_costs_no_attempt() {
    let desk = course("--due 2026-03-02 --late-penalty 20 --attempts 1", "");
    desk.write("first.zip", zipped(&files(&[("onepupil_LATE_101_900_a.txt", RIGHT)])));
    desk.write("second.zip", zipped(&files(&[("onepupil_101_900_a.txt", RIGHT)])));
    for (download, mark) in
        [("first", "80 1 20% off for being late"), ("second", "100 1 -"), ("first", "100 1 -")]
    {
        desk.run(&format!("grade {download}.zip --assignment hw")).status(0);
        assert_eq!(marks(&desk, "score attempts note"), [mark]);
    }
}

#[test]
fn a_dry_run_shows_the_students_and_warnings_of_the_real_run() {
    let desk = course("", "id,name\ns101,Student One\ns102,Student Two\n");
    let download = [
        ("Student One_11_assignsubmission_file/a.txt", RIGHT),
        ("Student Nine_19_assignsubmission_file/a.txt", RIGHT),
    ];
    desk.write("moodle.zip", zipped(&files(&download)));
    let dry = desk
        .run("grade moodle.zip --assignment hw --dry-run --json")
        .status(1)
        .says("19 is not on the roster");
    assert_eq!(marks(&desk, "status"), ["missing"; 2]);
    let real = desk.run("grade moodle.zip --assignment hw --json").status(1);
    assert_eq!(dry.stderr, real.stderr);
    assert_eq!(
        [fields(&dry.json(), "match", "student"), fields(&real.json(), "run", "student")],
        [["s101", "19"]; 2]
    );
}

#[test]
fn last_weeks_moodle_numbers_give_way_to_names_both_in_and_out() {
    let desk = course("", "id,name,moodle\ns101,Pupil One,22\ns102,Pupil Two,12\n");
    let download = [
        ("Pupil One_21_assignsubmission_file/a.txt", RIGHT),
        ("Pupil Two_22_assignsubmission_file/a.txt", HALF),
    ];
    desk.write("hw.zip", zipped(&files(&download))).run("grade hw.zip --assignment hw").status(0);
    assert_eq!(marks(&desk, "student score"), ["s101 100", "s102 50"]);
    desk.write(
        "sheet.csv",
        "Identifier,Full name,Grade\nParticipant 21,Pupil One,\nParticipant 22,Pupil Two,\n",
    );
    desk.run("gradebook --assignment hw --format moodle --roster sheet.csv")
        .prints("21,Pupil One,100\nParticipant 22,Pupil Two,50\n");
}

#[test]
fn files_and_folders_named_for_students_match_the_roster() {
    let desk = course("", "id,name\ns101,Student One\ns102,Student Two\ns103,Student Three\n");
    desk.write("class/Student One.txt", RIGHT)
        .write("class/Student Two/a.txt", HALF)
        .write("class/week 3 - Student Three.txt", RIGHT);
    desk.run("grade class --assignment hw").status(0);
    assert_eq!(marks(&desk, "student score"), ["s101 100", "s102 50", "s103 100"]);
}

#[test]
fn a_folder_or_table_that_is_graded_again_undoes_no_fix() {
    for class in ["class", "class.csv"] {
        let desk = course("--policy last", "");
        let write_class =
            || _ = desk.write("class/s101.txt", HALF).write("class.csv", "student,1,2\ns101,ROSE,ROSE\n");
        write_class();
        desk.run(&format!("grade {class} --assignment hw")).status(0);
        desk.write("fix.txt", RIGHT).run("grade fix.txt --assignment hw --student s101").status(0);
        write_class();
        desk.run(&format!("grade {class} --assignment hw"))
            .status(0)
            .says("a later submission counts in its place")
            .prints("1 unchanged");
        assert_eq!(marks(&desk, "score attempts"), ["100 2"]);
    }
}

#[test]
fn a_slip_in_naming_things_gets_a_note() {
    let desk = course("", "id\ns101\ns102\n");
    desk.write("late.csv", "id\ns131\n").write("s101.txt", RIGHT);
    desk.run("assignment edit hw --roster late.csv")
        .status(0)
        .says("drops 2 students, whose work is kept: s101 and s102");
    desk.run("grade s101.txt --suite w").status(0).says("also set as hw");
    desk.run("regrade --suite w").status(0).says("also set as hw");
    desk.run("history --assignment wh").status(0).says("no such assignment");
    desk.run("history --cases --suite v").status(0).says("no such suite");
}

#[test]
fn mark_list_gives_each_runs_own_score_and_a_student_only_the_comment() {
    let desk = course("--policy best-per-subtask", "");
    desk.write("files/a/1.in", ROSE_CASE).write("files/b/2.in", SCARLET_CASE);
    ["1", "2"].iter().for_each(|case| std::fs::remove_file(desk.path(&format!("files/{case}.in"))).unwrap());
    desk.run("upload files --suite w --points 30,70").status(0);
    desk.run("regrade --assignment hw").status(0);
    for words in [HALF, "SCARLET SCARLET"] {
        desk.write("s101.txt", words).run("grade s101.txt --assignment hw").status(0);
    }
    desk.run("mark list --student s101").prints("100/100; run 3 scored 30 and run 4 scored 70");
    desk.run("mark set 90 --assignment hw --student s101 --reason private --comment careless").status(0);
    desk.run("assignment publish hw").status(0);
    let token = desk.token("--student s101");
    for line in ["mark list", "mark list --json"] {
        let seen = Ran::of(desk.command(line).env("SNAPJUDGE_TOKEN", &token)).prints("careless").stdout;
        assert!(!seen.contains("private"), "{seen}");
    }
}

#[test]
fn a_reason_that_the_last_release_published_is_for_staff_too() {
    let desk = Desk::new();
    desk.write("data/history.db", std::fs::read(project_file("tests/formats/3/history.db")).unwrap());
    desk.run("mark list --student s102").prints("set by a teacher: appeal");
    let seen = Ran::of(desk.command("mark list --json").env("SNAPJUDGE_TOKEN", desk.token("--student s102")));
    assert!(
        seen.stdout.contains("\"set by a teacher\"") && !seen.stdout.contains("appeal"),
        "{}",
        seen.stdout
    );
}
