//! What a classmate waits for while one student sends as much slow work as the limits allow.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use crate::harness::*;
use crate::measure::{percentile, target};
use crate::packing::{files, zipped};
use crate::students::Judge;
use crate::students::Language::Python;
use crate::students::Quality::Right;
use crate::visitor::Visitor;

const TIME_LIMIT_SECONDS: f64 = 1.0;
const CLASSMATES: usize = 41;

/// Its macros take the compiler as long as it is allowed.
fn slow_to_compile(number: usize) -> String {
    let level = |n: usize| format!("#define M{n} {}\n", format!("M{} ", n - 1).repeat(10));
    format!(
        "#define M0\n{}M11\nint main(void) {{ return {number}; }}\n",
        String::from_iter((1..12).map(level))
    )
}

/// As much source as is read from one upload.
fn slow_to_read() -> Vec<u8> {
    let source = |number: usize| "\n".repeat(number) + &"int f();\n".repeat(110_000);
    zipped(&files(&[("a.cpp", source(0)), ("b.cpp", source(1)), ("c.cpp", source(2)), ("d.cpp", source(3))]))
}

pub fn beside_one_greedy_student() {
    let judge = &Judge::start(Desk::new());
    let idle = judge.wait(Python, Right, 1);
    let token = &judge.desk.token("--student greedy");
    let archive = &slow_to_read();
    let is_over = &AtomicBool::new(false);
    let sent = &AtomicUsize::new(0);
    let keep_sending = |command: &str| {
        while !is_over.load(Relaxed) {
            let number = sent.fetch_add(1, Relaxed);
            judge.desk.write(&format!("{number}/main.c"), slow_to_compile(number));
            let mut command =
                judge.daemon.command(&judge.desk, &format!("{command} {number}/main.c --assignment hw"));
            let mut sender = Process(command.env("SNAPJUDGE_TOKEN", token).spawn().unwrap());
            while !is_over.load(Relaxed) && sender.0.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_millis(200));
            }
        }
    };
    let keep_uploading = |visitor: Visitor| {
        while !is_over.load(Relaxed) {
            visitor.upload("/task?assignment=hw", &[("do", "save")], &[("a.zip", archive)]);
        }
    };
    let waits = std::thread::scope(|scope| {
        // Together these stay within the student's 32 open calls.
        for command in [["grade"; 5], ["try"; 5]].concat() {
            scope.spawn(move || keep_sending(command));
        }
        for _ in 0..5 {
            let visitor = Visitor::signed_in(&judge.daemon, token);
            scope.spawn(move || keep_uploading(visitor));
        }
        let wait = |student| {
            std::thread::sleep(Duration::from_secs(2));
            judge.wait(Python, Right, student)
        };
        let waits = Vec::from_iter((100..100 + CLASSMATES).map(wait));
        is_over.store(true, Relaxed);
        waits
    });
    let longest = waits.iter().copied().fold(0.0, f64::max);
    println!(
        "{CLASSMATES} classmates: median wait {:.2} s, against {idle:.2} s on an idle daemon",
        percentile(&waits, 50)
    );
    let limits = longest / TIME_LIMIT_SECONDS;
    target("the longest wait is within 5 time limits", format!("{limits:.2}"), limits <= 5.0);
}
