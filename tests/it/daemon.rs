#![cfg(unix)]

use crate::harness::*;
use crate::upload::{check_cancelled_upload, check_eight_uploads_at_once};

#[test]
fn the_vectors_are_accepted_and_their_bytes_outlive_a_restart() {
    let desk = Desk::new();
    let flock: String = (0..3000).map(|n| format!("{n} 0 0 {n} 1 0{}\r\n", " ".repeat(2000))).collect();
    let large = format!("\u{FEFF}3000\r\n{flock}");
    assert!(large.len() > 6_000_000);
    desk.write("large.in", &large);

    let mut daemon = desk.serve();
    let mut stored = Vec::new();
    for (run, file) in [(1, "snap"), (2, "clash")] {
        let path = project_file(&format!("tests/vectors/{file}.jsonl"));
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = Ran::of(daemon.command(&desk, "upload --json").arg(path)).status(0).json();
        assert_eq!(fields(&lines, "case", "verdict"), vec!["accepted"; text.lines().count()]);
        for line in text.lines().step_by(25) {
            let case: serde_json::Value = serde_json::from_str(line).unwrap();
            stored.push((
                run,
                case["name"].as_str().unwrap().to_owned(),
                case["input"].as_str().unwrap().to_owned(),
            ));
        }
    }
    daemon.run(&desk, "upload large.in --suite big").status(0).prints("SAFE");
    stored.push((3, "large".into(), large.clone()));
    assert_eq!(daemon.process.end("TERM").code(), Some(0));

    let mut daemon = desk.serve();
    for (run, name, input) in stored {
        assert!(
            daemon.run(&desk, &format!("show {run} --case {name} --input")).status(0).stdout == input,
            "{name}"
        );
    }
    daemon.run(&desk, "suite export big out").status(0);
    assert!(std::fs::read_to_string(desk.path("out/large.in")).unwrap() == large);
    assert_eq!(daemon.process.end("INT").code(), Some(0));
}

#[test]
fn eight_uploads_at_once_share_a_daemon() {
    let desk = Desk::new();
    let daemon = desk.serve();
    check_eight_uploads_at_once(&desk, |line| daemon.command(&desk, line));
}

#[test]
fn an_upload_to_a_daemon_cancelled_halfway_is_interrupted() {
    let desk = Desk::new();
    let _daemon = desk.serve();
    check_cancelled_upload(&desk);
}

#[test]
fn a_command_uses_the_daemon_of_its_folder_however_long_the_path() {
    for data in ["data".to_owned(), "long".repeat(40)] {
        let desk = Desk::new();
        let _daemon = Daemon::start(&mut desk.command(&format!("serve --listen 127.0.0.1:0 --data {data}")));
        let mut upload = OpenUpload::start(&mut desk.command(&format!("upload - --data {data}")));
        upload.send(&numbered_cases(1, 1));
        upload.receive(1);
        // A command that opened the folder itself would be a second owner.
        let owners = std::fs::read_dir(desk.path(&format!("{data}/owners"))).unwrap().count();
        assert_eq!(owners, if data.len() < 10 || cfg!(target_os = "linux") { 1 } else { 2 });
        upload.finish();
    }
}

#[test]
fn what_a_dead_daemon_left_confuses_nothing() {
    let desk = Desk::new();
    desk.serve().process.end("KILL");
    assert!(desk.path("data/daemon.sock").exists());
    desk.pipe("upload -", ROSE_CASE).status(0);
    let _daemon = desk.serve();
    assert_eq!(desk.json("history").len(), 1);
}

#[test]
fn an_upload_resumes_its_run_when_the_daemon_comes_back() {
    let desk = Desk::new();
    let mut daemon = desk.serve();
    let mut upload = OpenUpload::start(&mut desk.command("upload - --suite s"));
    let mut lines = Vec::new();
    for (round, signal) in ["TERM", "KILL"].into_iter().enumerate() {
        upload.send(&numbered_cases(1 + 20 * round, 10));
        lines.extend(upload.receive(if round == 0 { 10 } else { 20 }));
        let status = daemon.process.end(signal);
        assert_eq!(status.success(), signal == "TERM");
        upload.send(&numbered_cases(11 + 20 * round, 10));
        daemon = desk.serve();
    }
    lines.extend(upload.finish());
    assert_eq!(fields(&lines, "case", "run name"), (1..=40).map(|n| format!("1 c{n}")).collect::<Vec<_>>());
    assert_eq!(fields(&desk.json("history"), "run", "state cases suite_version"), ["complete 40 1"]);
}

#[test]
fn a_busy_port_a_busy_folder_and_no_daemon_each_get_a_sentence() {
    let desk = Desk::new();
    let mut daemon = desk.serve();
    let address = daemon.address().to_owned();
    desk.run(&format!("serve --data other --listen {address}"))
        .refuses(&format!("{address} is already in use"));
    desk.run("serve --listen 127.0.0.1:0").refuses("a daemon is already serving");
    daemon.process.end("TERM");
    daemon.run(&desk, "history").refuses(&format!("no daemon answers at http://{address}"));
}

#[test]
fn the_demo_begins_by_streaming_the_example_suite() {
    use std::io::BufRead;

    let desk = Desk::new();
    let expected = desk.run(&format!("upload {}", project_file("examples/suite"))).status(0).stdout;
    let mut demo = Process(desk.command("demo").env("TMPDIR", desk.path("")).spawn().unwrap());
    let lines = std::io::BufReader::new(demo.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(Vec::from_iter(lines.take(expected.lines().count())), Vec::from_iter(expected.lines()));
    assert!(demo.end("INT").success());
}
