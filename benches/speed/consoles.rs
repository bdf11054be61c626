//! What a hundred programs that wait for their users cost everybody else.

use std::time::Duration;

use serde_json::json;

use crate::harness::*;
use crate::measure::{percentile, target, timed};
use crate::students::Judge;
use crate::students::Language::Python;
use crate::students::Quality::Right;
use crate::visitor::{Visitor, WebConsole};

const CONSOLES: usize = 100;
const ROUNDS: usize = 3;
const SUBMISSIONS_A_ROUND: usize = 11;
const LINES_A_ROUND: usize = 101;

const ECHO: &str = "while True:\n    print('got', input('? '))\n";

fn waiting_console(visitor: &Visitor) -> WebConsole {
    let mut console = WebConsole::open(visitor, "hw", ECHO);
    console.read_until("? ");
    console
}

/// The seconds from each typed line to its reply, through the requests that the page makes.
fn replies(visitor: &Visitor) -> Vec<f64> {
    let mut console = waiting_console(visitor);
    let reply = |earlier: usize| {
        // A person is slow enough for the program to come to rest.
        std::thread::sleep(Duration::from_millis(73));
        let talk = || {
            console.send(json!({"earlier": earlier, "lines": [earlier.to_string()]})).is(204);
            console.read_until(&format!("got {earlier}\n"))
        };
        timed(talk).1
    };
    let times = (0..LINES_A_ROUND).map(reply).collect();
    console.send(json!({"stop": true})).is(204);
    times
}

/// In MB, with each page that several processes share divided among them.
fn memory_with_descendants(process: u32) -> f64 {
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default();
    let own_kib = read("smaps_rollup")
        .lines()
        .find_map(|line| line.strip_prefix("Pss:")?.trim().strip_suffix(" kB")?.parse().ok());
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children = String::from_iter(
        threads.map(|thread| read(&format!("task/{}/children", thread.file_name().display()))),
    );
    own_kib.unwrap_or(0.0) * 1024.0 / 1e6
        + children
            .split_whitespace()
            .map(|child| memory_with_descendants(child.parse().unwrap()))
            .sum::<f64>()
}

pub fn a_hundred_waiting() {
    let judge = &Judge::start(Desk::new());
    let sign_in = |student: usize| {
        Visitor::signed_in(&judge.daemon, &judge.desk.token(&format!("--student c{student}")))
    };
    let visitors = Vec::from_iter((0..=CONSOLES).map(sign_in));
    let mut students = 1..;
    let mut waits = || {
        Vec::from_iter(
            students.by_ref().take(SUBMISSIONS_A_ROUND).map(|student| judge.wait(Python, Right, student)),
        )
    };
    let [mut idle_waits, mut busy_waits, mut lone_replies, mut busy_replies] = [const { Vec::new() }; 4];
    let mut with_programs_mb: f64 = 0.0;
    for _ in 0..ROUNDS {
        idle_waits.extend(waits());
        lone_replies.extend(replies(&visitors[0]));
        let consoles = Vec::from_iter(visitors[1..].iter().map(waiting_console));
        let addresses = Vec::from_iter(consoles.iter().map(|console| console.address.clone()));
        std::thread::scope(|scope| {
            // Each keeps a request open, as its page does.
            for mut console in consoles {
                scope.spawn(move || console.read_until("You stopped the program"));
            }
            std::thread::sleep(Duration::from_secs(1));
            busy_waits.extend(waits());
            busy_replies.extend(replies(&visitors[0]));
            with_programs_mb = with_programs_mb.max(memory_with_descendants(judge.daemon.process.0.id()));
            for (visitor, address) in visitors[1..].iter().zip(&addresses) {
                visitor.send("POST", address, "text/plain", br#"{"stop": true}"#).is(204);
            }
        });
        std::thread::sleep(Duration::from_secs(1));
    }
    let compare = |goal: &str, busy: &[f64], quiet: &[f64], most: f64| {
        let [busy, quiet] = [busy, quiet].map(|times| 1000.0 * percentile(times, 50));
        target(
            goal,
            format!("{busy:.1} ms against {quiet:.1} ms, {:.2}x", busy / quiet),
            busy <= most * quiet,
        );
    };
    compare("2x a submission's idle wait, beside 100 waiting consoles", &busy_waits, &idle_waits, 2.0);
    compare("3x one console's reply to a typed line", &busy_replies, &lone_replies, 3.0);
    let peak_mb = judge.daemon.peak_mb();
    target("200 MB in the daemon", format!("{peak_mb} MB"), peak_mb < 200);
    println!("with its sandboxes and the hundred Python programs: {with_programs_mb:.0} MB");
}
