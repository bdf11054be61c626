//! What students may do and see, and how tokens are kept.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::programs::{c_program, lacks};

/// Suite `w` has a sample and two hidden cases. Students s1 and s2 have tokens, but only s1 is on the roster of `a`.
pub fn course(rules: &str) -> (Desk, String, String) {
    let desk = Desk::new();
    desk.write("files/sample/1.in", ROSE_CASE)
        .write("files/secret/x1.in", "9 9 1 1 7 2")
        .write("files/secret/x2.in", "9 9 1 1 7 3");
    desk.write("r.csv", "id\ns1\n").write("sheet.txt", "ROSE ROSE ROSE");
    desk.run("upload files --suite w --points 100").status(0);
    desk.run(&format!("assignment create a --suite w --roster r.csv {rules}")).status(0);
    let [s1, s2] = ["s1", "s2"].map(|student| desk.token(&format!("--student {student}")));
    (desk, s1, s2)
}

#[test]
fn of_hidden_cases_a_student_sees_only_each_groups_verdict_and_score() {
    if lacks("c") {
        return;
    }
    let (desk, token, _) = course("");
    desk.write(
        "main.c",
        c_program(r#"if (n[0] == 9) { fprintf(stderr, "LEAK"); return n[5] + 40; } puts(word);"#),
    );
    let daemon = desk.serve();
    let student = |line: &str| Ran::of(daemon.command(&desk, line).env("SNAPJUDGE_TOKEN", &token));
    let lines = student("grade main.c --assignment a --json").status(0).json();
    assert_eq!(fields(&lines, "case", "name verdict"), ["sample/1 accepted"]);
    let hidden = r#"{"max_score":100,"name":"secret","score":0,"verdict":"runtime_error"}"#;
    assert_eq!(lines[1]["groups"][1], serde_json::from_str::<serde_json::Value>(hidden).unwrap());
    assert_eq!(fields(&lines, "run", "student cases passed score message"), ["s1 1 1 0 -"]);
    for line in ["show 2", "show 2 --json", "history --json", "statement a"] {
        let printed = student(line).status(0).stdout;
        assert!(["x1", "x2", "9 9 1 1 7"].iter().all(|secret| !printed.contains(secret)), "{printed}");
    }
    student("show 2 --case secret/x1 --input").refuses("no case named");
    desk.run("show 2").prints("status 42: LEAK");
}

#[test]
fn an_exam_shows_only_samples_until_its_marks_are_published() {
    let (desk, token, _) = course("--exam --allow-sheets");
    let student = |line: &str| Ran::of(desk.command(line).arg("--json").env("SNAPJUDGE_TOKEN", &token));
    let seen = |line| fields(&student(line).status(0).json(), "run", "verdict score groups/1/verdict");
    assert_eq!([seen("grade sheet.txt --assignment a"), seen("history")], [["accepted - -"]; 2]);
    student("history --verdict wrong_answer").refuses("not by verdict");
    assert_eq!(student("mark list").status(0).stdout, "");
    desk.run("assignment publish a").status(0);
    desk.run("mark set 50 --assignment a --student s1 --reason unpublished").status(0);
    assert_eq!(seen("show 2"), ["wrong_answer 0 wrong_answer"]);
    assert_eq!(fields(&student("mark list").json(), "mark", "published_score score rulings"), ["0 - []"]);
}

#[test]
fn a_student_submits_only_their_own_work_to_an_open_assignment() {
    let (desk, token, _) = course("");
    desk.write("main.py", "print('ROSE')").write("other.txt", "ROSE ROSE DRAW");
    desk.run("grade sheet.txt --suite w").status(0);
    let student = |line: &str| Ran::of(desk.command(line).env("SNAPJUDGE_TOKEN", &token));
    student("grade sheet.txt --assignment a").refuses("takes programs, not answer sheets");
    student("grade main.py --assignment a --student s2").refuses("submits only as s1");
    student("grade main.py --assignment a --handed-in 7d").refuses("only a teacher may say when");
    student("grade main.py --assignment w").refuses("no assignment named w is set for students");
    student("grade main.py --assignment a --no-sandbox").refuses("no sandbox");
    desk.run("assignment edit a --allow-sheets --attempts 1 --opens 1h").status(0);
    student("statement a").refuses("does not open until");
    desk.run("assignment edit a --opens none --closes 2026-01-01").status(0);
    student("grade sheet.txt --assignment a").refuses("closed at 2026-01-01T23:59:59Z");
    desk.run("assignment extend a --student s1 --due 1h").status(0);
    student("grade sheet.txt --assignment a").status(0);
    student("grade other.txt --assignment a").refuses("a limit of 1 attempt");
}

#[test]
fn tokens_are_kept_only_as_hashes_and_the_folders_own_stays_at_home() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::new();
    desk.write("r.csv", "id,name\ns1,One\ns2,Two\n");
    let issued =
        desk.run("token create --roster r.csv").status(0).prints("student,name,token\ns1,One,sj_").stdout;
    let mut daemon = Daemon::start_logging(&desk, "serve --listen 127.0.0.1:0 --log debug");
    assert_eq!(desk.path("data/teacher.token").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    desk.run(&format!("history --server {}", daemon.url)).refuses("needs a token");
    daemon.run(&desk, "token revoke 1").status(0);
    daemon.run(&desk, "history").refuses("revoked");
    assert_eq!(
        fields(&desk.json("token list"), "token", "id student token"),
        ["1 - -", "2 s1 -", "3 s2 -", "4 - -"]
    );
    daemon.process.end("TERM");
    let kept =
        [std::fs::read(desk.path("data/history.db")).unwrap(), std::fs::read(desk.path("log")).unwrap()]
            .concat();
    for secret in
        issued.lines().skip(1).filter_map(|row| row.rsplit(',').next()).chain([daemon.token.as_str()])
    {
        assert!(!String::from_utf8_lossy(&kept).contains(&secret[3..20]));
    }
}

#[test]
fn beyond_loopback_a_daemon_needs_tokens_and_tls() {
    let desk = Desk::new();
    desk.run("serve --listen 0.0.0.0:0").refuses("give --tls-cert and --tls-key, or pass --insecure");
    desk.run("serve --listen 0.0.0.0:0 --insecure --no-auth").refuses("only on loopback");
    let daemon = Daemon::start(&mut desk.command("serve --listen 127.0.0.1:0 --no-auth"));
    desk.run(&format!("history --server {}", daemon.url)).status(0);
}

#[test]
fn tls_works_with_a_certificate_made_as_the_docs_say() {
    if skip_unless(runs("openssl", &["version"]), "openssl") {
        return;
    }
    let page = std::fs::read_to_string(project_file("docs/course.md")).unwrap();
    let make =
        page.split("```sh").find(|block| block.contains("openssl req")).unwrap().split("```").next().unwrap();
    let desk = Desk::new();
    let stranger = Desk::new();
    for desk in [&desk, &stranger] {
        let script = make.replace("DNS:judge.example", "IP:127.0.0.1");
        Ran::of(std::process::Command::new("sh").args(["-ec", &script]).current_dir(desk.path(""))).status(0);
    }
    desk.run("serve --listen 127.0.0.1:0 --tls-cert key.pem --tls-key cert.pem")
        .refuses("a certificate and its key");
    let daemon =
        Daemon::start(&mut desk.command("serve --listen 127.0.0.1:0 --tls-cert cert.pem --tls-key key.pem"));
    assert!(daemon.url.starts_with("https://"));
    daemon.run(&desk, "token list --tls-ca cert.pem").status(0).prints("teacher");
    daemon.run(&stranger, "token list --tls-ca cert.pem").refuses("cannot set up TLS");
    daemon.run(&desk, "token list").refuses("cannot set up TLS");
    desk.run(&format!("token list --server http://{}", daemon.address())).status(2);
}
