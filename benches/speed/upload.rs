//! A bulk upload: its rate, its memory, and single calls beside it.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::Command;
use std::time::Duration;

use snapjudge::api::v1::judge_service_client::JudgeServiceClient;
use snapjudge::api::v1::{Case, JudgeCaseRequest, case};
use snapjudge::problems::Rng;

use crate::harness::*;
use crate::measure::{idle_daemon, medians, metered, not_measured, percentile, target, timed};

const MILLION: usize = 1_000_000;

/// The columns that an upload fills, with the same key, pages and durability.
const IMPORT: [&str; 5] = [
    "PRAGMA page_size = 8192",
    "PRAGMA journal_mode = WAL",
    "PRAGMA synchronous = FULL",
    "CREATE TABLE cases (run INTEGER, sequence INTEGER, name TEXT, problem TEXT, answer TEXT, given TEXT,
         verdict TEXT, witness_first INTEGER, witness_second INTEGER, witness_time TEXT, input BLOB,
         PRIMARY KEY (run, sequence)) WITHOUT ROWID",
    ".import --csv rows.csv cases",
];
const EXPORT: &str =
    "SELECT run, sequence, name, problem, answer, given, verdict, witness_first, witness_second,
    witness_time, CAST(input AS TEXT) FROM cases";

/// A `snap` input and its answer.
pub fn snap_case(rng: &mut Rng) -> (String, &'static str) {
    let [rows, columns] = [(); 2].map(|()| rng.int(2..=1_000_000));
    let [r1, c1, c2] = [rows - 1, columns, columns].map(|most| rng.int(1..=most));
    let r2 = rng.int(r1 + 1..=rows);
    let answer = if (r2 - r1 + (c1 - c2).abs()) % 2 == 1 { "ROSE" } else { "SCARLET" };
    (format!("{rows} {columns} {r1} {c1} {r2} {c2}"), answer)
}

/// Every tenth is a `clash` of two creatures that swap places, or miss by one. All have their answers.
pub fn write_cases(desk: &Desk, file: &str, count: usize) {
    let mut rng = Rng::new(b"upload");
    let mut out = BufWriter::new(File::create(desk.path(file)).unwrap());
    for number in 1..=count {
        let (input, answer) = if number % 10 > 0 {
            snap_case(&mut rng)
        } else {
            let x = rng.int(1..=1000);
            let miss = rng.int(0..=1);
            (format!("2\\n0 0 0 {x} 0 0\\n{x} 0 0 0 {miss} 0"), if miss == 0 { "CLASH" } else { "SAFE" })
        };
        writeln!(out, r#"{{"name": "c{number}", "input": "{input}\n", "answer": "{answer}"}}"#).unwrap();
    }
    // Or the next flush to disk would pay for this file.
    out.into_inner().unwrap().sync_all().unwrap();
}

fn check_stored(desk: &Desk, ran: Ran, count: usize) {
    ran.status(0).prints(&format!("accepted, {count} of {count} cases passed"));
    let stored = desk.sql("SELECT count(*) || '' FROM cases WHERE given = answer AND input NOT NULL");
    assert_eq!(stored, [count.to_string()]);
}

fn empty_history(desk: &Desk) {
    _ = std::fs::remove_dir_all(desk.path("data"));
}

pub fn rate() {
    const GOAL: &str = "1x the rate of .import, aiming for 1.3x";
    if !runs("sqlite3", &["--version"]) {
        return not_measured(GOAL, "the sqlite3 shell is not installed");
    }
    let desk = Desk::new();
    write_cases(&desk, "usual.jsonl", MILLION);
    let usual = std::fs::read_to_string(desk.path("usual.jsonl")).unwrap();
    for (kind, answered) in [("usual", usual), ("short", short_cases())] {
        let without_answer = |line: &str| format!("{}}}\n", line.split_once(r#", "answer""#).unwrap().0);
        let unanswered = String::from_iter(answered.lines().map(without_answer));
        let roses = answered.matches("ROSE").count().to_string();
        for (with, text, verdict) in [("with", answered, "accepted"), ("without", unanswered, "solved")] {
            desk.write("bulk.jsonl", text);
            File::open(desk.path("bulk.jsonl")).unwrap().sync_all().unwrap();
            let check = |ran: Ran| {
                ran.status(0).prints(&format!("{verdict}, {MILLION} of {MILLION} cases passed"));
                assert_eq!(
                    desk.sql("SELECT count(*) || '' FROM cases WHERE answer = 'ROSE' AND input NOT NULL"),
                    [&*roses]
                );
            };
            let [alone, served, import] = medians(5, || time_uploads(&desk, check));
            for (how, seconds) in [("through a daemon", served), ("with no daemon", alone)] {
                let figure = format!("{seconds:.2} s against {import:.2} s, {:.2}x", import / seconds);
                target(&format!("{GOAL}: {kind} cases {with} answers, {how}"), figure, seconds <= import);
            }
        }
    }
}

/// `snap` cases of six digits.
fn short_cases() -> String {
    let case = |number: usize| {
        let (row, column) = (2 + number % 8, 1 + number / 8 % 9);
        let answer = if (row + column) % 2 == 1 { "ROSE" } else { "SCARLET" };
        format!(
            "{{\"name\": \"c{number}\", \"input\": \"9 9 1 1 {row} {column}\", \"answer\": \"{answer}\"}}\n"
        )
    };
    (1..=MILLION).map(case).collect()
}

/// The time to upload `bulk.jsonl` with no daemon and through one, and to `.import` the rows that it made.
fn time_uploads(desk: &Desk, check: impl Fn(Ran)) -> [f64; 3] {
    let sqlite3 = |arguments: &[&str]| {
        Ran::of(Command::new("sqlite3").args(arguments).current_dir(desk.path(""))).status(0)
    };
    empty_history(desk);
    let (ran, alone) = timed(|| desk.run("upload bulk.jsonl"));
    check(ran);

    empty_history(desk);
    // With no compilers on its path, the daemon has none to try, and is idle at once.
    let daemon = Daemon::start(desk.command("serve --listen 127.0.0.1:0").env("PATH", desk.path("nowhere")));
    let (ran, served) = timed(|| daemon.run(desk, "upload bulk.jsonl"));
    check(ran);

    desk.write("rows.csv", sqlite3(&["-csv", "data/history.db", EXPORT]).bytes);
    File::open(desk.path("rows.csv")).unwrap().sync_all().unwrap();
    let (_, import) = timed(|| sqlite3(&[&["data/import.db"], &IMPORT[..]].concat()));
    sqlite3(&["data/import.db", "SELECT count(*) FROM cases"]).prints(&MILLION.to_string());
    [alone, served, import]
}

pub fn memory() {
    let [small, large] = [MILLION, 10 * MILLION].map(|count| {
        let desk = Desk::new();
        write_cases(&desk, "bulk.jsonl", count);
        medians(3, || {
            empty_history(&desk);
            let daemon = idle_daemon(&desk);
            let client = metered(&daemon.command(&desk, "upload bulk.jsonl"));
            check_stored(&desk, client.ran, count);
            [daemon.peak_mb() as f64, client.peak_mb as f64]
        })
    });
    for (who, (small, large)) in ["daemon", "client"].into_iter().zip(small.into_iter().zip(large)) {
        let goal =
            format!("the {who} under 150 MB, and within a quarter of that peak at ten times the cases");
        target(
            &goal,
            format!("{small} MB, then {large} MB"),
            small.max(large) < 150.0 && large <= 1.25 * small,
        );
    }
}

pub fn unary_calls() {
    let desk = Desk::new();
    write_cases(&desk, "bulk.jsonl", 2 * MILLION);
    let daemon = idle_daemon(&desk);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let mut judge = JudgeServiceClient::new(runtime.block_on(connect(&daemon)));
    let mut call = || {
        let case = Case { input: Some(case::Input::Text(ROSE_CASE.into())), ..Case::default() };
        let request = JudgeCaseRequest { case: Some(case), ..JudgeCaseRequest::default() };
        std::thread::sleep(Duration::from_millis(5));
        let (reply, seconds) = timed(|| runtime.block_on(judge.judge_case(request)).unwrap().into_inner());
        assert_eq!(reply.result.unwrap().answer.as_deref(), Some("ROSE"));
        seconds * 1000.0
    };
    let idle: Vec<f64> = (0..500).map(|_| call()).collect();

    let mut busy = Vec::new();
    let (output, seconds) = timed(|| {
        let mut upload = daemon.command(&desk, "upload bulk.jsonl").spawn().unwrap();
        while upload.try_wait().unwrap().is_none() {
            busy.push(call());
        }
        upload.wait_with_output().unwrap()
    });
    check_stored(&desk, output.into(), 2 * MILLION);
    for (when, calls) in
        [("idle".into(), idle), (format!("beside {} cases in {seconds:.1} s", 2 * MILLION), busy)]
    {
        let [p50, p99] = [50, 99].map(|percent| percentile(&calls, percent));
        println!("{when}: p50 {p50:.1} ms, p99 {p99:.1} ms, of {} calls", calls.len());
    }
}
