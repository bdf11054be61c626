//! Backups, erasing, metrics, and databases from elsewhere.

use std::io::{BufRead, Write};

use crate::harness::*;

fn graded_desk() -> Desk {
    let desk = Desk::new();
    desk.write("w/1.in", ROSE_CASE).write("class/pupil-one.txt", "ROSE").write("class/s2.txt", "DRAW");
    desk.run("grade class --suite w").status(0);
    desk
}

#[test]
fn a_backup_taken_while_serving_restores_in_a_new_folder() {
    let desk = graded_desk();
    let _daemon = desk.serve();
    let mut upload = OpenUpload::start(&mut desk.command("upload -"));
    upload.send(&numbered_cases(1, 5));
    upload.receive(5);
    desk.run("backup copy.db").status(0);
    desk.run("backup copy.db").refuses("already exists");
    desk.write("restored/history.db", std::fs::read(desk.path("copy.db")).unwrap());
    assert_eq!(desk.json("gradebook --suite w --data restored"), desk.json("gradebook --suite w"));
    assert_eq!(
        fields(&desk.json("history --limit 1 --data restored"), "run", "state cases"),
        ["interrupted 5"]
    );
}

#[test]
fn forgetting_asks_first_and_then_leaves_no_trace() {
    let desk = graded_desk();
    let token = desk.token("--student pupil-one");
    desk.run("mark set 5 --assignment w --student pupil-one --reason private-matter").status(0);
    desk.run("assignment publish w").status(0);
    let _daemon = desk.serve();
    desk.pipe("forget --student pupil-one", "no\n")
        .status(2)
        .says("with 1 submission")
        .says("nothing was erased");
    desk.pipe("forget --student pupil-one", "yes\n").status(0);
    assert_eq!(fields(&desk.json("gradebook --suite w"), "mark", "student score"), ["s2 0"]);
    Ran::of(desk.command("history").env("SNAPJUDGE_TOKEN", token)).refuses("does not know that token");
    for file in ["data/history.db", "data/history.db-wal"] {
        let bytes = String::from_utf8_lossy(&std::fs::read(desk.path(file)).unwrap_or_default()).into_owned();
        assert!(!bytes.contains("pupil-one") && !bytes.contains("private-matter"), "{file}");
    }
    desk.run("forget --student pupil-one --yes").refuses("nothing is stored");
}

#[test]
fn a_database_that_is_newer_or_not_ours_is_refused_untouched() {
    let desk = graded_desk();
    desk.sql("INSERT INTO _sqlx_migrations VALUES (9999, 'later', 0, TRUE, x'00', 0)");
    desk.write("text/history.db", "marks, in words").write("other/history.db", "");
    sql(&desk.path("other/history.db"), "CREATE TABLE runs (id)");
    for (folder, cause) in [
        ("data", "a newer snapjudge wrote it"),
        ("text", "not a database"),
        ("other", "not a snapjudge database"),
    ] {
        let bytes = || std::fs::read(desk.path(&format!("{folder}/history.db"))).unwrap();
        let before = bytes();
        desk.run(&format!("history --data {folder}")).refuses(cause);
        assert!(before == bytes(), "{folder}");
    }
}

#[test]
fn the_doctor_finds_a_damaged_database() {
    let desk = graded_desk();
    let doctor = || Ran::of(desk.command("doctor --json").env("PATH", ""));
    assert_eq!(fields(&doctor().json()[..1], "check", "name ok"), ["database true"]);
    desk.sql("PRAGMA foreign_keys = OFF; DELETE FROM submissions");
    doctor().status(1).prints("has lost its row of submissions");
}

#[test]
fn metrics_count_what_the_daemon_has_done() {
    let desk = Desk::new();
    let mut daemon = Process(
        desk.command("serve --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 --json").spawn().unwrap(),
    );
    let line = std::io::BufReader::new(daemon.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let url =
        serde_json::from_str::<serde_json::Value>(&line).unwrap()["metrics_url"].as_str().unwrap().to_owned();
    desk.pipe("upload -", numbered_cases(1, 7)).status(0);
    let mut socket = std::net::TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();
    socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    let page = std::io::read_to_string(socket).unwrap();
    assert!(
        page.contains("# TYPE snapjudge_cases_total counter\nsnapjudge_cases_total 7\n")
            && page.contains("snapjudge_runs_queued 0"),
        "{page}"
    );
}

/// Each `tests/formats/N` holds a database as it was written by the release whose format is N, and what commands printed for it.
/// Later versions may add fields, but must still find every record.
#[test]
fn every_released_database_opens_whole() {
    fn holds(now: &serde_json::Value, then: &serde_json::Value) -> bool {
        match (now, then) {
            (_, serde_json::Value::Object(fields)) => {
                fields.iter().all(|(name, field)| holds(&now[name], field))
            }
            (serde_json::Value::Array(now), serde_json::Value::Array(then)) => {
                now.len() >= then.len() && now.iter().zip(then).all(|(a, b)| holds(a, b))
            }
            (serde_json::Value::String(now), serde_json::Value::String(then)) => {
                // This note is worked out each time that it is shown, and has been reworded since format 11.
                now == then || *now == then.replace("submission set aside", "submission voided")
            }
            _ => now == then,
        }
    }
    let mut checked = 0;
    for format in std::fs::read_dir(project_file("tests/formats"))
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().is_dir())
    {
        let desk = Desk::new();
        desk.write("data/history.db", std::fs::read(format.path().join("history.db")).unwrap());
        let transcript = std::fs::read_to_string(format.path().join("transcript.txt")).unwrap();
        for (line, then) in transcript.split("$ ").filter_map(|step| step.split_once('\n')) {
            let ran = desk.run(line);
            let same = match line.ends_with("--json") {
                true => holds(
                    &ran.json().into(),
                    &then
                        .lines()
                        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
                        .collect(),
                ),
                false => ran.stdout == then,
            };
            assert!(same, "{line}:\n{}{}", ran.stdout, ran.stderr);
            checked += 1;
        }
    }
    assert!(checked > 10);
}
