//! A class is graded while workers, NATS and the daemon are killed and suspended, or cut off from each other.
#![cfg(target_os = "linux")]

use std::process::{Child, Command};
use std::time::Duration;

use snapjudge::problems::Rng;

use crate::harness::*;
use crate::nats::Nats;
use crate::programs::{c_program, lacks, small_suite};
use crate::workers::start_worker;

pub const STUDENTS: usize = 12;
const FAULTS_A_ROUND: usize = 4;
const RESULT: &str = "student verdict score passed hint/id counterexample/input";

/// A desk whose class takes some seconds, and what each student gets with no daemon.
pub fn with_a_class() -> (Desk, Vec<String>) {
    let desk = small_suite("--time-limit 5");
    let endings = ["puts(word);", "puts(\"ROSE\");", "puts(word); return 3;", "puts(word)"];
    for student in 0..STUDENTS {
        // Only right programs are slow, since a search for a counterexample runs the others often.
        let body =
            format!("/* {student} */ if ({student} % 4 == 0) usleep(500000); {}", endings[student % 4]);
        desk.write(&format!("class/s{}.c", 101 + student), c_program(&body));
    }
    let expected = fields(&desk.json("grade class --suite w"), "run", RESULT);
    (desk, expected)
}

pub fn signal(process: &Child, name: &str) {
    assert!(runs("sh", &["-c", &format!("kill -{name} {}", process.id())]));
}

fn runs_in(desk: &Desk, assignment: &str, condition: &str) -> usize {
    desk.sql(&format!("SELECT id || '' FROM runs WHERE assignment = '{assignment}' AND {condition}")).len()
}

pub fn unfinished_runs(desk: &Desk, assignment: &str) -> usize {
    runs_in(desk, assignment, "state != 'complete'")
}

/// Sends the class's work to a new assignment, and returns the command once all of it is stored.
pub fn start_round(desk: &Desk, daemon: &Daemon, assignment: &str) -> Process {
    desk.run(&format!("assignment create {assignment} --suite w")).status(0);
    let grade = daemon.command(desk, &format!("grade class --assignment {assignment}")).spawn();
    let grade = Process(grade.unwrap());
    eventually(|| runs_in(desk, assignment, "TRUE") == STUDENTS);
    grade
}

/// Each submission has one run, with one row for each case, and the result that it should have.
#[track_caller]
pub fn check_round(desk: &Desk, assignment: &str, expected: &[String]) {
    let count = |rows: &str| desk.sql(&format!("SELECT count(*) || '' FROM {rows}")).concat();
    eventually(|| count("runs WHERE state != 'complete' OR is_searching") == "0");
    let mut results =
        fields(&desk.json(&format!("history --assignment {assignment} --limit 0")), "run", RESULT);
    results.sort();
    assert_eq!(results, expected, "{assignment}");
    let cases_in =
        |assignment| count(&format!("cases JOIN runs ON runs.id = run WHERE assignment = '{assignment}'"));
    assert_eq!(cases_in(assignment), cases_in("w"));
}

pub fn setting(name: &str, default: usize) -> usize {
    std::env::var(format!("SNAPJUDGE_TEST_{name}")).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn a_class_is_graded_once_and_rightly_whatever_is_killed_or_suspended() {
    let Some(mut nats) = Nats::with_jetstream().filter(|_| !lacks("c")) else { return };
    let (desk, expected) = with_a_class();
    let url = nats.url();
    let serve = |jobs: usize| {
        let log = std::fs::File::options().create(true).append(true).open(desk.path("log")).unwrap();
        Daemon::launch(
            desk.command(&format!("serve --listen 127.0.0.1:0 --jobs {jobs} --nats {url}")).stderr(log),
        )
    };
    let work = |number| {
        start_worker(&desk, &format!("lab-{number}"), &format!("--nats {url} --jobs 1 --languages c"))
    };
    let mut daemon = serve(0);
    let mut workers = [0, 1].map(work);
    let first = setting("FIRST_WORKER_ROUND", 0);
    let mut in_mid_class = 0;
    for round in first..first + setting("WORKER_ROUNDS", 3) {
        let mut rng = Rng::new(&round.to_le_bytes());
        let assignment = format!("round-{round}");
        eventually(|| fields(&desk.json("queue"), "worker", "state").contains(&"ready".into()));
        let _grade = start_round(&desk, &daemon, &assignment);
        for place in 0..FAULTS_A_ROUND {
            std::thread::sleep(Duration::from_millis(rng.int(0..=700) as u64));
            in_mid_class += usize::from(unfinished_runs(&desk, &assignment) > 0);
            // Every kind comes within two rounds, and the rest is by chance.
            let kind = if round < 2 { round * FAULTS_A_ROUND + place } else { rng.index(8) };
            let which = rng.index(2);
            let pause = Duration::from_millis(rng.pick(&[300, 2000, 10_000]));
            let suspend = |process: &Child| {
                signal(process, "STOP");
                std::thread::sleep(pause);
                signal(process, "CONT");
            };
            eprintln!("{assignment}: fault {kind}, worker {which}, {pause:?}");
            match kind {
                0 | 7 => {
                    workers[which].end(if kind == 0 { "KILL" } else { "TERM" });
                    workers[which] = work(which);
                }
                1 | 6 => nats.start_again(),
                2 => suspend(&workers[which].0),
                3 => {
                    daemon.process.end("KILL");
                    daemon = serve(rng.index(4) / 3);
                }
                4 => suspend(&nats.process),
                _ => suspend(&daemon.process.0),
            }
            // A worker that starts while NATS is away ends, and its service manager starts it again.
            std::thread::sleep(Duration::from_millis(100));
            for (number, worker) in workers.iter_mut().enumerate() {
                if worker.0.try_wait().unwrap().is_some() {
                    *worker = work(number);
                }
            }
        }
        check_round(&desk, &assignment, &expected);
    }
    eprintln!("{in_mid_class} faults came while work was unfinished");
    assert!(in_mid_class > 0 && !desk.sql("SELECT worker FROM runs WHERE worker NOT NULL").is_empty());
}

/// Run by hand, as docs/workers.md says, in a network namespace of its own.
#[test]
#[ignore = "needs a network namespace of its own"]
fn a_class_is_graded_once_and_rightly_across_a_partition() {
    let ip = |words: &str| Ran::of(Command::new("ip").args(words.split(' '))).status(0).stdout;
    assert!(!ip("-o link show up").contains("UP"), "this is not a new network namespace");
    ip("link set lo up");
    ip("link add near type veth peer name far");
    ip("address add 192.0.2.1/24 dev near");
    ip("link set near up");
    let nats = Nats::start(([192, 0, 2, 1], 4222).into(), "jetstream {}").unwrap();
    let (desk, expected) = with_a_class();
    let flags = format!("--nats {} --jobs 1 --languages c", nats.url());
    let daemon =
        Daemon::start_logging(&desk, &format!("serve --listen 127.0.0.1:0 --jobs 0 --nats {}", nats.url()));
    let script = format!(
        "touch apart; until ip link set far up 2>/dev/null; do sleep 0.1; done; ip address add 192.0.2.2/24 dev far
         exec \"$0\" worker --name far --data far {flags}"
    );
    let mut far = Command::new("unshare");
    far.args(["--net", "sh", "-c", &script, env!("CARGO_BIN_EXE_snapjudge")]).current_dir(desk.path(""));
    let far = Process(far.spawn().unwrap());
    eventually(|| desk.path("apart").exists());
    ip(&format!("link set far netns {}", far.0.id()));
    let _near = start_worker(&desk, "near", &flags);

    for (assignment, seconds) in [("short", 3), ("long", 25), ("healed", 0)] {
        eventually(|| fields(&desk.json("queue"), "worker", "state") == ["ready", "ready"]);
        desk.run(&format!("assignment create {assignment} --suite w")).status(0);
        let _grade = Process(
            daemon.command(&desk, &format!("grade class --assignment {assignment}")).spawn().unwrap(),
        );
        eventually(|| fields(&desk.json("queue"), "job", "worker").contains(&"far".into()));
        // What is sent to it is lost, and neither end is told.
        ip("neighbour replace 192.0.2.2 lladdr 02:00:00:00:00:01 dev near");
        std::thread::sleep(Duration::from_secs(seconds));
        if seconds > 20 {
            check_round(&desk, assignment, &expected);
            assert_eq!(fields(&desk.json("queue"), "worker", "name state"), ["far silent", "near ready"]);
        }
        ip("neighbour delete 192.0.2.2 dev near");
        check_round(&desk, assignment, &expected);
    }
    assert!(desk.sql("SELECT worker FROM runs WHERE assignment = 'healed'").contains(&"far".into()));
}
