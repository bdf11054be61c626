use serde_json::json;

use crate::harness::*;

#[track_caller]
fn version_after(desk: &Desk, upload: &str) -> String {
    fields(&desk.json(upload), "run", "suite_version").remove(0)
}

#[test]
fn an_upload_makes_a_new_version_only_if_something_differs() {
    let desk = Desk::new();
    let padded = |tail| format!("{}{ROSE_CASE}{tail}", " ".repeat(5000));
    desk.write("w/a/1.in", ROSE_CASE).write("w/b/1.in", padded(""));
    assert_eq!(version_after(&desk, "upload w --suite w"), "1");
    assert_eq!(version_after(&desk, "upload w --suite w"), "1");
    desk.write("w/a/1.in", SCARLET_CASE);
    assert_eq!(version_after(&desk, "upload w --suite w"), "2");
    desk.write("w/b/1.in", padded("\n"));
    assert_eq!(version_after(&desk, "upload w --suite w"), "3");
    assert_eq!(version_after(&desk, "upload w --suite w --points 30,70"), "4");
    assert_eq!(version_after(&desk, "upload w --suite w --points 30,70"), "4");
    assert!(
        fields(&desk.json("suite list"), "suite", "name version cases groups/1/points")
            .contains(&"w 4 2 70".into())
    );
}

#[test]
fn a_bad_suite_is_not_saved_but_its_run_is_kept() {
    let desk = Desk::new();
    for (cases, flags, reason) in [
        (r#"{"input": "0", "answer": "CLASH"}"#, "", "1 case did not pass"),
        (r#"{"input": "x"}"#, "", "1 case did not pass"),
        (
            "{\"name\": \"a\", \"input\": \"0\"}\n{\"name\": \"a\", \"input\": \"0\"}",
            "",
            "more than one test is named \"a\"",
        ),
        (
            r#"{"group": "g", "input": "0"}"#,
            "--points 1,2",
            "points were given for 2 subtasks, but the tests are in 1",
        ),
    ] {
        desk.pipe(&format!("upload - --suite w {flags}"), cases)
            .status(1)
            .prints(&format!("was not saved: {reason}"));
    }
    assert_eq!(fields(&desk.json("history --suite w"), "run", "state suite_version"), ["complete -"; 4]);
    desk.run("suite export w out").refuses("there is no problem named \"w\"");
}

#[test]
fn an_export_is_plain_files_that_read_back_the_same() {
    let desk = Desk::new();
    desk.write("w/2.in", "\u{FEFF}2,3,1,1,2,3\r\n").write("w/g/10.in", CLASH_CASE);
    desk.run("upload w --suite w").status(0);
    desk.run("suite export w out").status(0).prints("2 tests");
    assert_eq!(std::fs::read_to_string(desk.path("out/g/10.ans")).unwrap(), "CLASH\n");
    assert!(!desk.path("out/snapjudge.json").exists());
    assert_eq!(version_after(&desk, "upload out --suite w"), "1");
    desk.run("suite export w out").refuses("out is not empty");
}

#[test]
fn an_export_keeps_order_groups_points_and_names_that_are_no_file_names() {
    let desk = Desk::new();
    let outside = desk.path("absolute").display().to_string();
    let names = [
        "z",
        "../escape",
        &outside,
        "a:b",
        "a?b",
        "A_b",
        ".hidden",
        "x",
        "x.in/y",
        "con",
        "snapjudge.json/1",
    ];
    let case = |(n, name)| {
        json!({"name": name, "group": format!("g{}", n % 2), "input": ROSE_CASE}).to_string() + "\n"
    };
    let insisted = json!({"group": "sample", "problem": "snap", "input": "2\n3 1 1 2 3"}).to_string();
    let cases = names.iter().enumerate().map(case).collect::<String>() + &insisted;
    desk.pipe("upload - --suite w --points 12.5,40", cases).status(0);
    desk.run("suite export w out").status(0);
    assert!(!desk.path("escape.in").exists() && !desk.path("absolute.in").exists());
    assert_eq!(version_after(&desk, "upload out --suite w"), "1");
}
