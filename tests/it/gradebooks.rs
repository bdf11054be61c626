//! What the platforms' own source shows that they send and take back.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::packing::*;
use crate::programs::{PYTHON_SOLVES, lacks, small_suite};

/// Answer sheets, by their scores.
const FULL: &str = "ROSE SCARLET";
const HALF: &str = "ROSE ROSE";
const NONE: &str = "DRAW DRAW";

const CANVAS: &str = "Student,ID,SIS Login ID,Section,hw (5)\n    Points Possible,,,,20.00\n";

/// The assignment `hw` was due on 2 March, with 20% off for late work. Its download is `d.zip`.
fn set_work(roster: Option<&str>, download: &[(&str, &str)]) -> Desk {
    let desk = small_suite("");
    roster.inspect(|roster| _ = desk.write("e.csv", roster));
    let roster = roster.map_or("", |_| "--roster e.csv");
    desk.run(&format!("assignment create hw --suite w --due 2026-03-02 --late-penalty 20 {roster}"))
        .status(0);
    desk.write("d.zip", zipped(&files(download)));
    desk
}

fn graded(download: &[(&str, &str)]) -> Desk {
    let desk = set_work(None, download);
    desk.run("grade d.zip --assignment hw").status(0);
    desk
}

fn marks(desk: &Desk) -> Vec<String> {
    fields(&desk.run("gradebook --assignment hw --json").json(), "mark", "student score")
}

fn fill(desk: &Desk, format: &str, export: impl AsRef<[u8]>) -> Ran {
    desk.write("e.csv", export).run(&format!("gradebook --assignment hw --roster e.csv --format {format}"))
}

#[test]
fn canvas_gets_back_every_byte_that_is_not_a_mark() {
    let desk = graded(&[
        ("one_101_900_a.txt", FULL),
        ("two_LATE_102_901_a.txt", FULL),
        ("three_103_902_a.txt", HALF),
    ]);
    let export = |one: &str, two: &str| {
        format!(
            "\u{FEFF}LastName;FirstName;ID;Notes;hw (5);Essay (4)\r\n;;;;Manual Posting;\r\n    Points Possible;;;;20,00;10,00\r\n\
             Ōne;\"P\";101;\"- moved;\ngroup\";{one};-1,50\r\nTwo;P;102;=1+1;{two}; 7 \r\nThree;P;103;;EX;\r\n"
        )
    };
    let ran = fill(&desk, "canvas", export("", "3"))
        .status(0)
        .says("103 is excused in Canvas, so EX stays in place of 10");
    assert_eq!(
        ran.says("already taken off for 102; if the course has a late policy in Canvas").stdout,
        export("20", "16")
    );
    fill(&desk, "canvas --out-of 10", export("", "")).refuses("Canvas has this assignment out of 20");
    fill(&desk, "canvas --out-of 20", export("", "")).status(0);

    let new_column = fill(&desk, "canvas --out-of 10", "Student,ID\nPoints Possible\nOne,101\nNine,109");
    assert_eq!(new_column.status(0).stdout, "Student,ID,hw\nPoints Possible,,10\nOne,101,10\nNine,109,");
    fill(&desk, "canvas", format!("{CANVAS}Other,7,,,\n"))
        .status(1)
        .says("no row of e.csv matches a student with a submission in hw");
}

#[test]
fn canvas_names_quizzes_groups_and_repeated_files_in_its_own_ways() {
    let quiz = [("one_pupil101_question_55_900_a.txt", FULL), ("two_pupil102_question_55_901_a.txt", HALF)];
    assert_eq!(marks(&graded(&quiz)), ["101 100", "102 50"]);

    let answers = [
        ("one_101_910_1-1.out", "ROSE"),
        ("one_101_911_2.out", "SCARLET"),
        ("two_102_912_1-1.out", "ROSE"),
        ("two_102_913_2-7.out", "SCARLET"),
    ];
    assert_eq!(marks(&graded(&answers)), ["101 100", "102 100"]);

    let export = |one: &str, two: &str| {
        format!(
            "{CANVAS}\"One, Pupil\",101,s101,A,{one}\n\"Two, Pupil\",102,s102,A,{two}\n\"Nine, Pupil\",2,s109,A,\n"
        )
    };
    let groups = [("team_1_101_900_a.txt", FULL), ("team_2_102_901_a.txt", HALF)];
    assert_eq!(fill(&graded(&groups), "canvas", export("", "")).stdout, export("20", "10"));
    for (roster, status) in [(export("", ""), 0), ("id,name\n101,Pupil One\n102,Pupil Two\n".into(), 1)] {
        let desk = set_work(Some(&roster), &groups);
        desk.run("grade d.zip --assignment hw").status(status);
        assert_eq!(fill(&desk, "canvas", export("", "")).stdout, export("20", "10"));
    }
}

#[test]
fn a_platforms_text_box_is_graded_if_it_holds_a_program() {
    if lacks("python") {
        return;
    }
    let code = format!("<p>{}print(word)</p>", PYTHON_SOLVES.replace('\n', "<br>"));
    let receipt = format!("Name: Pupil One (s1)\n\nSubmission Field:\n{code}\n\nComments:\nNone\n");
    let canvas = [
        ("one_101_text.html", &*format!("<h1>hw: One</h1><div>{code}</div>")),
        ("two_102_text.html", "<p>My file would not upload.</p>"),
        ("three_LATE_103_link.html", "<a href=x>x</a>"),
        ("four_104_900_play-1.py", "import rule\nprint(rule.word)"),
        ("four_104_901_rule-2.py", PYTHON_SOLVES),
        ("five_105_902_snap-1.py", "print('ROSE')"),
        ("five_105_903_snap-2.py", "print('DRAW')"),
    ];
    let desk = set_work(None, &canvas);
    let ran =
        desk.run("grade d.zip --assignment hw").status(1).says("the text entry is not plainly a program");
    ran.says("link.html is a link").says("cannot tell which of snap-1.py and snap-2.py");
    assert_eq!(marks(&desk), ["101 100", "102 -", "103 -", "104 100", "105 -"]);
    assert_eq!(
        marks(&graded(&[("Pupil One_11_assignsubmission_onlinetext/onlinetext.html", &code)])),
        ["11 100"]
    );
    assert_eq!(marks(&graded(&[("hw_s1_attempt_2026-03-01-10-00-00.txt", &receipt)])), ["s1 100"]);
}

/// Each row is a participant's number, name, group, grade and time.
fn worksheet(rows: &[[&str; 5]]) -> String {
    let row = |[id, name, group, grade, time]: &[&str; 5]| {
        format!("Participant {id},{name},{group},{grade},20.00,\"{time}\"\n")
    };
    format!(
        "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (submission)\n{}",
        String::from_iter(rows.iter().map(row))
    )
}

#[test]
fn a_dash_ends_a_moodle_groups_name_only_if_its_members_have_the_same_files() {
    let desk = graded(&[
        ("Lab 1-Red Team_13_assignsubmission_file/a.txt", FULL),
        ("Lab 1-Blue Team_11_assignsubmission_file/a.txt", NONE),
    ]);
    assert_eq!(desk.sql("SELECT name FROM authors ORDER BY name"), ["Lab 1-Blue Team", "Lab 1-Red Team"]);
}

#[test]
fn a_moodle_groups_mark_goes_to_each_of_its_members() {
    let named = ["Pupil One", "Anna-Maria Two", "Pupil Three"];
    let from_4_1 =
        [("Team A_23_assignsubmission_file/a.txt", FULL), ("Team B_21_assignsubmission_file/a.txt", NONE)];
    let before_4_1 = |[one, two, three]: [&str; 3]| {
        let folder = |who: String| format!("{who}_assignsubmission_file_/a.txt");
        [
            (folder(format!("Team A-{one}_21")), FULL),
            (folder(format!("Team A-{two}_22")), FULL),
            (folder(format!("Team B-{three}_23")), NONE),
        ]
    };
    for (names, in_folders) in [(named, named), ([""; 3], ["Participant"; 3])] {
        let sheet = |[a, b]: [&str; 2]| {
            worksheet(&[
                ["21", names[0], "Team A", a, "-"],
                ["22", names[1], "Team A", a, "-"],
                ["23", names[2], "Team B", b, "-"],
            ])
        };
        let older = before_4_1(in_folders);
        for download in [&from_4_1[..], &older.each_ref().map(|(name, text)| (name.as_str(), *text))] {
            let desk = graded(download);
            assert_eq!(fill(&desk, "moodle", sheet(["", ""])).status(0).stdout, sheet(["20", "0"]));
            // The roster may come before the work, or after it.
            desk.run("assignment edit hw --roster e.csv").status(0);
            for desk in [desk, set_work(Some(&sheet(["", ""])), download)] {
                desk.run("grade d.zip --assignment hw").status(0);
                assert_eq!(marks(&desk)[..3], ["21 100", "22 100", "23 0"]);
                assert_eq!(fill(&desk, "moodle", sheet(["", ""])).status(0).stdout, sheet(["20", "0"]));
            }
        }
    }
    let older = before_4_1(named);
    let school = "id,name\ns1,Pupil One\ns2,Anna-Maria Two\ns3,Pupil Three\n";
    let desk = set_work(Some(school), &older.each_ref().map(|(name, text)| (name.as_str(), *text)));
    desk.run("grade d.zip --assignment hw").status(0);
    assert_eq!(marks(&desk), ["s1 100", "s2 100", "s3 0"]);
}

#[test]
fn moodles_worksheet_says_who_was_late() {
    let download = [
        ("Pupil One_21_assignsubmission_file/a.txt", FULL),
        ("Pupil Two_22_assignsubmission_file/a.txt", FULL),
    ];
    let sheet = |one, two| {
        worksheet(&[
            [one, "Pupil One", "", "", "Monday, 2 March 2026, 11:59 PM"],
            [two, "Pupil Two", "", "", "Tuesday, 3 March 2026, 12:01 AM"],
        ])
    };
    let with_roster = |sheet: &str| {
        let desk = set_work(Some(sheet), &download);
        desk.run("grade d.zip --assignment hw").status(0);
        marks(&desk)
    };
    assert_eq!(with_roster(&sheet("21", "22")), ["21 100", "22 80"]);
    // Another assignment's worksheet has other numbers.
    assert_eq!(with_roster(&sheet("31", "32")), ["31 100", "32 100"]);

    let desk = graded(&download);
    fill(&desk, "moodle", sheet("21", "22")).says("the worksheet has 22 submitting after the due time");
    desk.run("assignment edit hw --roster e.csv").status(0);
    desk.run("grade d.zip --assignment hw").status(0).prints("(2 unchanged)");
    assert_eq!(marks(&desk), ["21 100", "22 80"]);
    desk.write("e.csv", sheet("21", "22").replace("March", "Mars"));
    desk.run("assignment edit hw --roster e.csv").status(0).says("e.csv:2: cannot read the time");
}

#[test]
fn a_worksheet_that_moodle_would_misread_is_refused() {
    let desk = graded(&[("Pupil One_21_assignsubmission_file/a.txt", FULL)]);
    fill(&desk, "moodle", "Identifier,Grade,Scale\nParticipant 21,,\"Low\nHigh\"\n")
        .refuses("graded on a scale");
    fill(&desk, "moodle", "ID,Bewertung\nTeilnehmer/in21,\n")
        .refuses("switch Moodle to English for both the download and the upload");
    fill(&desk, "moodle --out-of 40", worksheet(&[["21", "Pupil One", "", "", "-"]]))
        .refuses("Moodle has this assignment out of 20");
}

#[test]
fn blackboards_export_is_filled_by_user_name() {
    let desk = graded(&[
        ("hw_st_101_attempt_2026-03-01-10-00-00_a.txt", FULL),
        ("hw_st_101_attempt_2026-03-01-10-00-00.txt", "Name: Pupil One (st_101)"),
        ("hw_st_102_attempt_2026-03-01-10-00-00_a.txt", HALF),
    ]);
    assert_eq!(marks(&desk), ["st_101 100", "st_102 50"]);
    let export = |one: &str, two: &str| {
        format!(
            "\"Last Name\",\"Username\",\"Student ID\",\"hw [Total Pts: 20 Score] |12345\"\n\"One\",\"st_101\",\"\",\"{one}\"\n\"Two\",\"st_102\",\"\",\"{two}\"\n"
        )
    };
    assert_eq!(fill(&desk, "blackboard", export("", "Needs Grading")).status(0).stdout, export("20", "10"));
    let as_xls = |text: String| {
        Vec::from_iter(
            format!("\u{FEFF}{}", text.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes),
        )
    };
    assert_eq!(fill(&desk, "blackboard", as_xls(export("", ""))).bytes, as_xls(export("20", "10")));
    fill(&desk, "blackboard", export("", "").replace("hw", "Week 3")).refuses("or choose one of \"Week 3\"");
    fill(&desk, "blackboard", export("", "").replace("Score", "Letter"))
        .refuses("set its primary display to Score");
    fill(&desk, "blackboard --out-of 5", export("", "")).refuses("Blackboard has this assignment out of 20");
    desk.run("assignment edit hw --roster e.csv").status(0);
    assert_eq!(marks(&desk), ["st_101 100", "st_102 50"]);
}

#[test]
fn feedback_gives_the_reason_and_the_first_failing_sample() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    desk.write("w/sample/1.in", ROSE_CASE).write("w/1/2.in", "77 1 2 1 4 1\n");
    desk.write("class/One_11_assignsubmission_file/a.py", "print(int(input()))")
        .write("class/Two_12_assignsubmission_file/a.py", "print(1 <)");
    desk.run("grade class --suite w").status(0);
    desk.write("e.csv", "Identifier,Grade,Feedback comments\nParticipant 11,,\nParticipant 12,,\n");
    let moodle = desk
        .run("gradebook --suite w --format moodle --roster e.csv")
        .prints("<br>The compiler's first error: SyntaxError");
    for ran in [moodle, desk.run("gradebook --suite w --format gradescope --student 11")] {
        let ran = ran
            .prints("Hint: The program expects one number on each line")
            .prints("The first sample that failed: sample/1: ");
        assert!(!ran.prints("ValueError").prints("Its input: 2 3 1 1 2 3").stdout.contains("77"));
    }
}

#[test]
fn gradescope_always_gets_results() {
    let desk = small_suite("");
    let results = |status| {
        desk.run("gradebook --suite w --format gradescope --student me").status(status).json().remove(0)
    };
    assert!(results(2).get("score").is_none());

    desk.write("submission/a.py", "print(1)").write("submission/b.py", "print(2)");
    desk.run("grade submission --suite w --student me").status(2);
    let unreadable = results(1);
    assert!(
        unreadable["score"] == 0.0
            && unreadable["output"].as_str().unwrap().contains("cannot tell which of a.py and b.py")
    );

    // A teacher's slip holds up no mark that has been earned.
    desk.write("a.txt", FULL).run("grade a.txt --suite w --student me").status(0);
    desk.write("submission/c.py", "print(3)").run("grade submission --suite w --student me").status(2);
    assert_eq!(results(0)["score"], 100.0);
}

#[test]
fn a_table_is_read_as_a_person_sees_it() {
    let desk = Desk::new();
    desk.write(
        "w.csv",
        "name,r,c,r1,c1,r2,c2\n1.0,2.0,3.0,1.0,1.0,2.0,3.0\n2.0,5,1,2,1,4,1\nTotal,7,4,3,2,6,4\n",
    );
    desk.run("upload w.csv --suite w")
        .status(0)
        .says("w.csv:4: ignoring the row of totals")
        .prints("2 of 2 cases");
    desk.write("r.csv", "id,name\n101.0,Pupil One\nTOTAL,1\n");
    desk.run("assignment create hw --suite w --roster r.csv")
        .status(0)
        .says("r.csv:3: ignoring the row of totals");
    desk.write("a.csv", "student,2.0,1.0\n101.0,SCARLET,ROSE\nTotal:,1,1\n");
    desk.run("grade a.csv --assignment hw").status(0).says("a.csv:3: ignoring the row of totals");
    assert_eq!(marks(&desk), ["101 100"]);

    desk.write(
        "a.xlsx",
        workbook_of(&[
            ("hidden", "student|1|2\ns1|DRAW|DRAW"),
            ("visible", ""),
            ("visible", "student|1|2\ns1|ROSE|SCARLET"),
        ]),
    );
    desk.run("grade a.xlsx --suite w").status(0).prints("100/100");
}
