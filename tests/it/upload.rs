use crate::harness::*;

#[test]
fn the_readme_command_prints_each_verdict_and_the_history_finds_them() {
    let desk = Desk::new();
    let printed = desk.run_with("upload", &[&project_file("examples/suite")]).status(0).stdout;
    assert_eq!(printed.lines().filter(|line| line.contains("  accepted")).count(), 8);
    assert!(std::fs::read_to_string(project_file("README.md")).unwrap().contains(&printed), "{printed}");
    desk.run("history").status(0).prints("accepted  8/8");
    desk.run("show 1").status(0).prints(&printed);
}

#[test]
fn a_folder_tree_is_read_in_natural_order_with_its_answers() {
    let desk = Desk::new();
    desk.write("s/10.in", ROSE_CASE).write("s/10.out", "scarlet\r\n").write("s/2.IN", SCARLET_CASE);
    desk.write("s/2.ans", "\u{FEFF}Scarlet")
        .write("s/g/1.in", CLASH_CASE)
        .write("s/.DS_Store", "x")
        .write("s/notes.md", "x");
    let ran = desk.run("upload s --json").status(1).says("ignoring notes.md\n");
    let expected = [
        "2 - snap SCARLET SCARLET accepted",
        "10 - snap ROSE SCARLET wrong_answer",
        "g/1 g clash CLASH - solved",
    ];
    assert_eq!(fields(&ran.json(), "case", "name group problem answer given verdict"), expected);
    assert_eq!(fields(&ran.json()[3..], "run", "state verdict cases passed"), ["complete wrong_answer 3 2"]);
}

#[test]
fn one_file_is_checked_against_the_answer_beside_it() {
    let desk = Desk::new();
    desk.write("a.in", ROSE_CASE).write("a.ans", "ROSE");
    assert_eq!(fields(&desk.json("upload a.in"), "case", "name verdict"), ["a accepted"]);
    assert_eq!(fields(&desk.pipe("upload - --json", ROSE_CASE).json(), "run", "verdict"), ["solved"]);
}

#[test]
fn a_broken_case_is_stored_and_stops_no_other() {
    let desk = Desk::new();
    let broken = b"1\n0 0 2.5 \xff 0 0\n";
    desk.write("s/1.in", ROSE_CASE)
        .write("s/2.in", broken)
        .write("s/3.in", "")
        .write("s/4.ans", "ROSE")
        .write("s/5.in", ROSE_CASE);
    let expected = [
        "solved -",
        "invalid_input s/2.in:2:5: expected an integer, found \"2.5\"",
        "invalid_input s/3.in: the input is empty",
        "invalid_input s/4.ans: this expected answer has no input; add one, or remove it",
        "solved -",
    ];
    assert_eq!(fields(&desk.run("upload s --json").status(1).json(), "case", "verdict message"), expected);
    assert_eq!(desk.run("show 1 --case 2 --input").status(0).bytes, broken);
    assert_eq!(desk.run("show 1 --case 3 --input").status(0).bytes, b"");
}

#[test]
fn a_json_line_that_cannot_be_read_is_one_invalid_case() {
    let desk = Desk::new();
    let lines = [
        r#"{"name": 7, "input": "2 3 1 1 2 3", "answer": "rose"}"#,
        "",
        r#"{"name": "cut", "inp"#,
        r#"{"name": "none"}"#,
        r#"{"input": "1 2\n3 x"}"#,
        r#"{"input": "0", "problem": "chess"}"#,
        r#"["0"]"#,
        r#"{"input": "0"}"#,
    ];
    desk.write("c.jsonl", lines.join("\r\n"));
    let expected = [
        "7 accepted -",
        "2 invalid_input c.jsonl:3: not a case in JSON, at column 20: EOF while parsing a string",
        "3 invalid_input c.jsonl:4: not a case in JSON, at column 16: missing field `input`",
        "4 invalid_input c.jsonl:5: input:2:3: expected an integer, found \"x\"",
        "5 invalid_input c.jsonl:6: expected the problem snap or clash, found \"chess\"",
        r#"6 invalid_input c.jsonl:7: expected a JSON object with the field `input`, found "["0"]""#,
        "7 solved -",
    ];
    assert_eq!(
        fields(&desk.run("upload c.jsonl --json").status(1).json(), "case", "name verdict message"),
        expected
    );
    assert_eq!(desk.run("show 1 --case 2 --input").stdout, lines[2]);
}

#[test]
fn json_lines_read_the_same_however_they_were_saved() {
    let desk = Desk::new();
    let clean = numbered_cases(1, 3);
    let utf16 = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in
        [format!("\u{FEFF}\n{clean}\n\x1a").into_bytes(), clean.replace('\n', "\r").into_bytes(), utf16]
    {
        let lines = desk.pipe("upload - --json", saved).status(0).json();
        assert_eq!(fields(&lines, "case", "name answer"), ["c1 ROSE", "c2 SCARLET", "c3 ROSE"]);
    }
}

#[test]
fn a_misspelled_field_is_pointed_out() {
    Desk::new()
        .pipe("upload -", r#"{"input": "0", "anwser": "CLASH"}"#)
        .status(0)
        .says("ignoring \"anwser\"");
}

#[test]
fn nothing_to_upload_is_refused_and_leaves_no_run() {
    let desk = Desk::new();
    desk.write("other/a.pdf", "x").write("blank.jsonl", "\n\n");
    std::fs::create_dir(desk.path("empty")).unwrap();
    desk.run("upload missing").refuses("missing: there is no such file or folder");
    desk.run("upload empty").refuses("empty holds no tests");
    desk.run("upload other").refuses("found only a.pdf");
    desk.run("upload blank.jsonl").refuses("blank.jsonl holds no cases");
    assert!(desk.json("history").is_empty());
}

#[test]
fn a_long_upload_prints_its_failures_and_totals() {
    let cases =
        numbered_cases(1, 1500) + "{\"name\": \"odd\", \"input\": \"x\"}\n" + &numbered_cases(1501, 1500);
    let ran =
        Desk::new().pipe("upload -", cases).status(1).prints("odd ").prints("3000 of 3001 cases passed");
    assert_eq!(ran.stdout.lines().count(), 4, "{}", ran.stdout);
}

#[test]
fn names_stay_text_in_sql_and_on_the_terminal() {
    let desk = Desk::new();
    let name = "'); DROP TABLE cases; --\u{1b}[2J";
    let ran = desk.pipe(
        "upload -",
        serde_json::json!({"name": name, "input": "0", "answer": "\u{1b}[31m"}).to_string(),
    );
    for printed in [ran.stdout, desk.run("history --cases").stdout, desk.run("show 1").stdout] {
        assert!(printed.contains("--\\u{1b}[2J") && !printed.contains('\u{1b}'), "{printed}");
    }
    assert_eq!(desk.run_with("show 1 --input --case", &[name]).stdout, "0");
}

pub fn check_eight_uploads_at_once(desk: &Desk, command: impl Fn(&str) -> std::process::Command) {
    const EACH: usize = 2500;
    for n in 0..8 {
        desk.write(&format!("{n}.jsonl"), numbered_cases(1 + n * EACH, EACH));
    }
    let children: Vec<_> =
        (0..8).map(|n| command(&format!("upload {n}.jsonl --suite s")).spawn().unwrap()).collect();
    for child in children {
        Ran::from(child.wait_with_output().unwrap()).status(0);
    }
    assert_eq!(fields(&desk.json("history"), "run", "state cases"), ["complete 2500"; 8]);
    assert_eq!(desk.sql("SELECT count(*) || ' ' || count(DISTINCT name) FROM cases"), ["20000 20000"]);
    assert_eq!(desk.sql("SELECT group_concat(version, '') FROM suites"), ["12345678"]);
}

#[test]
fn eight_uploads_at_once_share_a_new_data_folder() {
    let desk = Desk::new();
    check_eight_uploads_at_once(&desk, |line| desk.command(line));
}

#[cfg(unix)]
pub fn check_cancelled_upload(desk: &Desk) {
    for signal in ["INT", "KILL"] {
        let mut upload = OpenUpload::start(&mut desk.command("upload - --suite s"));
        upload.send(&numbered_cases(1, 5));
        // The verdicts come while the input is still open.
        assert_eq!(fields(&upload.receive(5), "case", "verdict"), ["solved"; 5]);
        assert_eq!(fields(&desk.json("history --limit 1"), "run", "state"), ["running"]);
        assert!(!upload.process.end(signal).success());
        let newest = || fields(&desk.json("history --limit 1"), "run", "state cases suite_version");
        eventually(|| newest() == ["interrupted 5 -"]);
    }
    assert!(desk.sql("SELECT name FROM suites").is_empty());
}

#[cfg(unix)]
#[test]
fn an_upload_cancelled_halfway_is_interrupted_and_saves_no_suite() {
    check_cancelled_upload(&Desk::new());
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_the_data_folder() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::new();
    desk.pipe("upload -", ROSE_CASE).status(0);
    for path in ["data", "data/history.db"] {
        assert_eq!(desk.path(path).metadata().unwrap().permissions().mode() & 0o077, 0, "{path}");
    }
    assert_eq!(desk.sql("PRAGMA journal_mode"), ["wal"]);
}
