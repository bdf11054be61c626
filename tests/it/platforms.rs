//! From each platform's download to the file that it imports.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::packing::*;
use crate::programs::{PYTHON_SOLVES, lacks, small_suite};

/// Scores 50.
const HALF: &str = "print('ROSE')";

fn right() -> String {
    format!("{PYTHON_SOLVES}print(word)")
}

/// The assignment `hw` was due on 2 March, with 20% off for late work.
fn set_work(roster: Option<&str>) -> Option<Desk> {
    let desk = (!lacks("python")).then(|| small_suite(""))?;
    roster.inspect(|roster| _ = desk.write("r.csv", roster));
    let roster = roster.map_or("", |_| "--roster r.csv");
    desk.run(&format!("assignment create hw --suite w --due 2026-03-02 --late-penalty 20 {roster}"))
        .status(0);
    Some(desk)
}

#[test]
fn canvas() {
    let Some(desk) = set_work(None) else { return };
    let download = files(&[
        ("oneélève_11_950_main-1.py", right().as_bytes()),
        ("oneélève_11_951_notes.txt", b"my notes"),
        (
            "twopupil_LATE_12_901_my_work.zip",
            &zipped(&files(&[("work/a.py.txt", right()), ("work/a.pdf", "%PDF-".into())])),
        ),
        ("threepupil_13_902_a.py", HALF.as_bytes()),
        ("threepupil_13_903_b.py", right().as_bytes()),
        ("LATE_anon_x7Qz_904_a.py", HALF.as_bytes()),
    ]);
    desk.write("submissions.zip", zipped(&download));
    let matched = desk
        .run("grade submissions.zip --assignment hw --dry-run --json")
        .status(1)
        .says("a Canvas download")
        .json();
    assert_eq!(fields(&matched, "match", "student late")[..], ["11 false", "12 true", "x7Qz true"]);
    assert!(
        matched[0]["file"] == "submissions.zip/oneélève_11_950_main-1.py" && desk.json("history").len() == 1
    );
    desk.run("grade submissions.zip --assignment hw").status(1).says("cannot tell which of a.py and b.py");

    let header =
        "Student,ID,SIS User ID,SIS Login ID,Section,Essay (4),HW (5)\n    Points Possible,,,,,9,10\n";
    let rows = |marks: [&str; 2]| {
        format!(
            "\"One, Élève\",11,,,A,-1,{}\n\"Two, Pupil\",12,,,A,7,{}\n\"Three, Pupil\",13,,,A,,\n",
            marks[0], marks[1]
        )
    };
    desk.write("export.csv", format!("{header}{}=Four,14,,,A,,\n", rows(["", ""])));
    let ran = desk
        .run("gradebook --assignment hw --format canvas --roster export.csv")
        .status(1)
        .says("13 is ungraded")
        .says("scaled to be out of 10");
    assert_eq!(
        ran.says("=Four (14) is in the export").says("x7Qz has a place here").stdout,
        format!("{header}{}=Four,14,,,A,,\n", rows(["10", "8"]))
    );
}

#[test]
fn moodle() {
    let Some(desk) = set_work(None) else { return };
    let download = files(&[
        ("Pupil One_21_assignsubmission_file_/main.py", right()),
        ("Same Name_22_assignsubmission_file/deep/main.py", HALF.into()),
        ("Same Name_22_assignsubmission_onlinetext/onlinetext.html", "<p>".into()),
        ("Pupil Four_24_assignsubmission_file_flat.py", "= 1".into()),
    ]);
    desk.write("HW.zip", zipped(&download))
        .run("grade HW.zip --assignment hw")
        .status(0)
        .says("a Moodle download");
    desk.run("mark set 60 --assignment hw --student 22 --reason private --comment <b>").status(0);
    let header = "Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments\n";
    let rows = ["21,Pupil One", "22,Same Name", "23,Same Name", "24,Pupil Four"];
    desk.write(
        "sheet.csv",
        header.to_owned() + &rows.map(|row| format!("Participant {row},,20.00,-,\n")).concat(),
    );
    let filled = [
        "20,20.00,-,Cases: accepted",
        "12,20.00,-,Cases: wrong_answer. set by a teacher: &lt;b&gt;",
        ",20.00,-,",
        "0,20.00,-,Cases: compile_error<br>The compiler's first error: SyntaxError: invalid syntax",
    ];
    let expected: String =
        rows.iter().zip(filled).map(|(row, filled)| format!("Participant {row},{filled}\n")).collect();
    let ran = desk
        .run("gradebook --assignment hw --format moodle --roster sheet.csv")
        .status(0)
        .says("Same Name (23) is in the export");
    assert_eq!(ran.stdout, header.to_owned() + &expected);
}

#[test]
fn what_an_export_says_marks_are_out_of_is_never_guessed() {
    let desk = Desk::new();
    desk.write("w/1.in", ROSE_CASE).write("class/21.txt", "ROSE").run("grade class --suite w").status(0);
    let fill = |format: &str, out_of: &str, flags: &str| {
        let export = match format {
            "moodle" => format!("Identifier,Grade,Maximum Grade\nParticipant 21,,{out_of}\nTotal,,\n"),
            _ => format!("Student,ID,w (5)\nPoints Possible,,{out_of}\nPupil One,21,\n"),
        };
        desk.write("export.csv", export);
        desk.run(&format!("gradebook --suite w --format {format} --roster export.csv{flags}"))
    };
    for format in ["moodle", "canvas"] {
        let ran = fill(format, "２０.０", "").status(0).prints("21,20");
        assert!(!ran.stderr.contains("is in the export"), "{}", ran.stderr);
        fill(format, "n/a", "").refuses("export.csv:2: expected what the marks are out of, found \"n/a\"");
        fill(format, "\"1,000\"", "").refuses("found \"1,000\"");
        fill(format, "n/a", " --out-of 7").status(0).prints("21,7");
    }
    fill("moodle", "", "").status(0).prints("21,100").says("no maximum grade, marks are out of 100");
}

#[test]
fn blackboard() {
    let Some(desk) = set_work(None) else { return };
    let download = files(&[
        ("Week_3_p_one_attempt_2026-03-01-10-00-00_main.py", HALF.into()),
        ("Week_3_p_one_attempt_2026-03-03-00-00-59_new.py", right()),
        (
            "Week_3_p_one_attempt_2026-03-03-00-00-59.txt",
            "Name: Pupil One (p_one)\nAssignment: Week 3".into(),
        ),
        ("Week_3_two_attempt_2026-03-02-23-59-59_a.py", HALF.into()),
        ("Week_3_three_attempt_2026-03-01-10-00-00.txt", "Name: Pupil Three (three)".into()),
    ]);
    desk.write("gradebook.zip", zipped(&download))
        .run("grade gradebook.zip --assignment hw")
        .status(1)
        .says("a Blackboard download");
    let expected = ["p_one Pupil One graded 8 60", "three Pupil Three ungraded - -", "two - graded 5 -"];
    assert_eq!(
        fields(
            &desk.run("gradebook --assignment hw --out-of 10 --json").json(),
            "mark",
            "student name status score late_seconds"
        ),
        expected
    );
    desk.run("gradebook --assignment hw --out-of 10").prints("p_one,Pupil One,graded,8,10,10,1m,");
}

#[test]
fn github_classroom() {
    let Some(desk) = set_work(Some("id,github\ns1,Octo-One\ns2,octo-two\ns3,octo-3\n")) else { return };
    let mut clone = files(&[
        ("week-3-octo-one/src/main.py", right()),
        ("week-3-octo-one/setup.py", "setup()".into()),
        ("week-3-octo-one/tests/test_it.py", "assert 1".into()),
        ("week-3-octo-two/main.py", HALF.into()),
        ("week-3-octo-two/main_test.py", "import main".into()),
        ("week-3-octo-3/main.py", "-> ../week-3-octo-one/src/main.py".into()),
    ]);
    for login in ["one", "two", "3"] {
        clone.extend(files(&[
            (&format!("week-3-octo-{login}/.git/hook.py"), ""),
            (&format!("week-3-octo-{login}/README.md"), ""),
        ]));
    }
    lay_out(&desk, "week-3-submissions", &clone);
    desk.run("grade week-3-submissions --assignment hw")
        .status(1)
        .says("GitHub Classroom")
        .says("outside the student's own folder");
    desk.run("gradebook --assignment hw")
        .prints("s1,,graded,100,")
        .prints("s2,,graded,50,")
        .prints("s3,,ungraded,,");
}

#[test]
fn the_gradescope_autograder_in_the_docs_works() {
    let Some(desk) = set_work(None) else { return };
    let page = std::fs::read_to_string(project_file("docs/grade-a-class.md")).unwrap();
    let script = page
        .split("```sh")
        .find(|block| block.contains("results.json"))
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    desk.write("submission/a.py", HALF)
        .write("results/old", "")
        .write("source/suite/a/1.in", ROSE_CASE)
        .write("source/suite/b/1.in", SCARLET_CASE);
    let script = script
        .replace("/autograder/source/snapjudge", env!("CARGO_BIN_EXE_snapjudge"))
        .replace("/autograder/", "./");
    Ran::of(
        std::process::Command::new("sh")
            .args(["-c", &script])
            .current_dir(desk.path(""))
            .env("SNAPJUDGE_DATA", "data"),
    )
    .status(0);
    let mut results: serde_json::Value =
        serde_json::from_slice(&std::fs::read(desk.path("results/results.json")).unwrap()).unwrap();
    results["type"] = "results".into();
    assert_eq!(
        fields(
            &[results],
            "results",
            "score tests/0/score tests/1/max_score tests/1/status tests/1/visibility"
        ),
        ["5.0 5.0 5.0 failed visible"]
    );
}

#[test]
fn a_number_or_a_name_that_two_people_share_never_moves_a_mark_between_them() {
    let desk = small_suite("");
    desk.write("r.csv", "id,name\n101,Pupil Three\ns4,Same Name\n")
        .run("assignment create a --suite w --roster r.csv")
        .status(0);
    for (who, words) in [
        ("onepupil_101", "ROSE SCARLET"),
        ("twopupil_102", "ROSE ROSE"),
        ("namesame_7", "ROSE ROSE"),
        ("namesame_8", "ROSE DRAW"),
    ] {
        desk.write(&format!("class/{who}_900_a.txt"), words);
    }
    desk.run("grade class --assignment a").status(1);
    assert_eq!(
        fields(&desk.json("gradebook --assignment a"), "mark", "student score"),
        ["7 50", "8 50", "101 -", "102 50", "canvas:101 100", "s4 -"]
    );

    desk.run("grade class --suite w").status(0);
    desk.write("e.csv", "Student,ID,SIS User ID,Lab 1.1 (5),Lab 11 (6)\n\"One, Pupil\",101,102,55,\n\"Two, Pupil\",102,555,,\n");
    desk.run_with("gradebook --suite w --format canvas --roster e.csv --column", &["Lab 11"])
        .prints("101,102,55,100\n")
        .prints("102,555,,50\n");
}

#[test]
fn an_extension_or_a_given_time_corrects_what_a_platform_says_of_lateness() {
    let desk = small_suite("");
    desk.run("assignment create a --suite w --due 2026-03-02 --late-penalty 20").status(0);
    desk.write("class/one_LATE_1_900_a.txt", "ROSE SCARLET").write("class/two_2_901_a.txt", "ROSE SCARLET");
    let marks = |line: &str| {
        desk.run(line).status(0);
        fields(&desk.json("gradebook --assignment a"), "mark", "score attempts")
    };
    assert_eq!(marks("grade class --assignment a"), ["80 1", "100 1"]);
    assert_eq!(marks("assignment extend a --student 1 --due 1h"), ["100 1", "100 1"]);
    assert_eq!(marks("grade class --assignment a --handed-in 2026-03-09"), ["100 1", "80 1"]);
}
