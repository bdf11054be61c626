//! Locks, restarts, full disks and large things: each ends well, or says what is in the way.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::Command;

use sqlx::Connection;

#[cfg(target_os = "linux")]
use crate::gate;
use crate::harness::*;
use crate::programs::small_suite;

fn graded_desk() -> Desk {
    let desk = small_suite("");
    desk.write("pupil-one.txt", "ROSE telltale").run("grade pupil-one.txt --suite w").status(0);
    desk
}

/// Another program, with a transaction open on the database.
struct Intruder(tokio::runtime::Runtime, sqlx::SqliteConnection);

impl Intruder {
    fn begin(desk: &Desk, statements: &'static str) -> Self {
        let options = sqlx::sqlite::SqliteConnectOptions::new().filename(desk.path("data/history.db"));
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let mut db = runtime.block_on(sqlx::SqliteConnection::connect_with(&options)).unwrap();
        runtime.block_on(sqlx::raw_sql(statements).execute(&mut db)).unwrap();
        Self(runtime, db)
    }

    fn leave(self) {
        self.0.block_on(self.1.close()).unwrap();
    }
}

/// Starts a command, and waits until it says that the database is locked.
fn held_up(desk: &Desk, line: &str) -> Process {
    let mut process = Process(desk.command(line).spawn().unwrap());
    let mut said = String::new();
    BufReader::new(process.0.stderr.as_mut().unwrap()).read_line(&mut said).unwrap();
    assert!(said.contains("waiting for another program"), "{said}");
    process
}

#[test]
fn a_command_that_waits_for_a_lock_says_so_and_ctrl_c_stores_nothing() {
    for has_daemon in [false, true] {
        let desk = graded_desk();
        let _daemon = has_daemon.then(|| desk.serve());
        let intruder = Intruder::begin(&desk, "BEGIN IMMEDIATE");
        let mut given_up = held_up(&desk, "mark set 5 --assignment w --student pupil-one --reason first");
        assert_eq!(given_up.end("INT").code(), Some(2));
        let mut patient = held_up(&desk, "mark set 6 --assignment w --student pupil-one --reason second");
        intruder.leave();
        assert!(patient.0.wait().unwrap().success());
        assert_eq!(desk.sql("SELECT reason FROM rulings"), ["second"]);
    }
}

#[test]
fn a_publish_outlives_its_daemon() {
    let desk = graded_desk();
    let mut daemon = desk.serve();
    let intruder = Intruder::begin(&desk, "BEGIN IMMEDIATE");
    let mut publish = held_up(&desk, "assignment publish w");
    daemon.process.end("KILL");
    intruder.leave();
    let _daemon = desk.serve();
    assert!(publish.0.wait().unwrap().success());
    assert_eq!(desk.sql("SELECT assignment FROM publications"), ["w"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_regrade_outlives_its_daemon_and_grades_nothing_twice() {
    if skip_unless(runs("perl", &["-v"]), "perl") {
        return;
    }
    let desk = small_suite("--time-limit 120");
    gate::add_language(&desk);
    for n in 1..=4 {
        desk.write(&format!("class/s{n}.pl"), gate::program(&desk, n > 1).replace("SCARLET", "ROSE"));
    }
    desk.run("grade class --suite w").status(0);
    desk.write("files/3.in", "9 9 1 1 1 2").run("upload files --suite w").status(0);
    let mut daemon = desk.serve();
    let regrade = desk.command("regrade --suite w --force --json").spawn().unwrap();
    eventually(|| !desk.sql("SELECT 'one' FROM runs WHERE suite_version = 2 AND score NOT NULL").is_empty());
    daemon.process.end("KILL");
    assert_eq!(desk.sql("SELECT student FROM runs WHERE suite_version = 2 AND score NOT NULL"), ["s1"]);
    gate::open(&desk);
    let _daemon = desk.serve();
    let lines = Ran::from(regrade.wait_with_output().unwrap()).status(0).json();
    assert_eq!(fields(&lines, "move", "before after"), ["50 66.67"; 4]);
    assert_eq!(
        (fields(&lines, "regrade", "submissions"), desk.json("history").len()),
        (vec!["4".into()], 10)
    );
}

#[test]
fn forgetting_beside_a_reader_says_so_and_finishes_when_run_again() {
    let desk = graded_desk();
    let has_trace = || {
        let holds = |file| {
            std::fs::read(desk.path(file))
                .is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains("telltale"))
        };
        holds("data/history.db") || holds("data/history.db-wal")
    };
    let _daemon = desk.serve();
    let reader = Intruder::begin(&desk, "BEGIN; SELECT count(*) FROM sheet_answers");
    desk.run("forget --student pupil-one --yes").status(2).says("can still be read").says("try again");
    reader.leave();
    assert!(has_trace());
    desk.run("forget --student pupil-one --yes").status(0).prints("Erased");
    assert!(!has_trace());
    desk.run("forget --student pupil-one --yes").refuses("nothing is stored");
}

#[test]
fn on_a_nearly_full_disk_a_backup_works_and_forgetting_says_what_is_left() {
    if skip_unless(runs("unshare", &["-rm", "true"]), "mount namespaces") {
        return;
    }
    let desk = graded_desk();
    desk.pipe("upload -", numbered_cases(1, 20_000)).status(0);
    // The temporary folder is on the full disk too.
    let script = r#"
        mkdir small && mount -t tmpfs -o size=8m tmpfs small && cp data/history.db small/
        export SNAPJUDGE_DATA=small TMPDIR=$PWD/small
        "$0" history >/dev/null
        head -c $(( $(df -B1 --output=avail small | tail -1) - 600000 )) /dev/zero >small/ballast
        "$0" backup copy.db >/dev/null; echo $?
        "$0" forget --student pupil-one --yes; echo $?
        rm small/ballast
        "$0" forget --student pupil-one --yes >/dev/null; echo $?
        cat small/history.db* | grep -c telltale"#;
    let mut command = Command::new("unshare");
    command.args(["-rm", "sh", "-c", script, env!("CARGO_BIN_EXE_snapjudge")]).current_dir(desk.path(""));
    assert_eq!(Ran::of(&mut command).says("make room, and try again").stdout, "0\n2\n0\n0\n");
    assert_eq!(sql(&desk.path("copy.db"), "SELECT student FROM submissions"), ["pupil-one"]);
}

#[test]
fn an_audit_counts_the_cases_behind_large_inputs() {
    let desk = Desk::new();
    let creature = format!("{}\n", ["-1000000000000000000"; 6].join(" "));
    (1..=4).for_each(|n| {
        _ = desk.write(&format!("files/{n}.in"), format!("{}\n{}", 70_000 + n, creature.repeat(70_000 + n)))
    });
    desk.write("files/5.in", ROSE_CASE).write("files/6.in", ROSE_CASE);
    desk.run("upload files --suite w").status(0);
    desk.run("audit w --fix").status(0).prints("duplicates: 6 repeats 5").prints("0 gaps");
}

#[test]
fn a_sheet_or_a_roster_may_be_larger_than_one_usual_message() {
    let desk = small_suite("");
    let sheet = format!("ROSE\n{}\n", "x".repeat(5 << 20));
    desk.write("s1.txt", &sheet).run("grade s1.txt --suite w").status(0);
    assert!(desk.run("show 2 --source").status(0).stdout == sheet);

    let rows: String = (0..12_000).map(|n| format!("s{n},{}\n", "name ".repeat(80))).collect();
    desk.write("r.csv", format!("id,name\n{rows}"));
    assert_eq!(
        fields(&desk.json("assignment create a --suite w --roster r.csv"), "assignment", "rostered"),
        ["12000"]
    );
}

#[test]
fn a_message_that_is_too_large_is_refused_by_a_stated_limit() {
    let desk = small_suite("");
    desk.run("assignment create a --suite w --allow-sheets").status(0);
    desk.write("s1.txt", format!("ROSE {}", "x".repeat(3 << 20)));
    let mut submit = desk.command("grade s1.txt --assignment a");
    Ran::of(submit.env("SNAPJUDGE_TOKEN", desk.token("--student s1"))).refuses("1MiB more than source-bytes");
}
