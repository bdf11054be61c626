//! Three hundred students load pages: first with nothing to grade, and then while each watches a submission.

#[allow(dead_code)]
#[path = "../tests/it/harness.rs"]
mod harness;
#[allow(dead_code)]
#[path = "speed/measure.rs"]
mod measure;
#[allow(dead_code)]
#[path = "../tests/it/visitor.rs"]
mod visitor;

use std::io::{BufRead, BufReader};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use harness::*;
use measure::{idle_daemon, is_wanted, medians, percentile, target, timed};
use visitor::Visitor;

const STUDENTS: usize = 300;
const LOADS: usize = 1000;
const BETWEEN_LOADS: Duration = Duration::from_millis(10);
const TASK: &str = "/task?assignment=week";
const PAGES: [&str; 2] = ["/", TASK];

/// The p50 and p99 of each page, in milliseconds.
fn load_pages(students: &[Visitor]) -> [[f64; 2]; 2] {
    let mut times = [Vec::new(), Vec::new()];
    for student in students.iter().cycle().take(LOADS) {
        for (page, times) in PAGES.iter().zip(&mut times) {
            let (reply, seconds) = timed(|| student.get(page));
            reply.is(200).shows("week");
            times.push(1000.0 * seconds);
            std::thread::sleep(BETWEEN_LOADS);
        }
    }
    times.map(|times| [50, 99].map(|percent| percentile(&times, percent)))
}

/// Gives the address of its events.
fn submit(student: &Visitor, source: &str) -> String {
    let sent = student.post(TASK, &[("file_name", "main.py"), ("source", source), ("do", "submit")]).is(303);
    format!(
        "/runs/{}/events",
        sent.header("location").rsplit("run=").next().unwrap().trim_end_matches("#outcome")
    )
}

/// Each page's p50 and p99 when idle and when busy, the daemon's peak in MB, and the fewest who were watching.
fn round() -> [f64; 10] {
    let desk = Desk::new();
    desk.write(
        "roster.csv",
        "id\n".to_owned() + &(1..=STUDENTS).map(|n| format!("s{n}\n")).collect::<String>(),
    );
    desk.run("class create all --roster roster.csv").status(0);
    desk.run("assignment create week --class all --suite snap --due 7d").status(0);
    let codes = fields(&desk.json("class codes all"), "code", "code");
    let daemon = idle_daemon(&desk);
    let students = Vec::from_iter(codes.iter().map(|code| Visitor::signed_in(&daemon, code)));
    students[0].get(TASK).is(200);
    let idle = load_pages(&students);

    let right = std::fs::read_to_string(project_file("examples/class/s103.py")).unwrap();
    // All but the first take their time, so that the cores are still busy at the end.
    let slow = format!("{right}sum(range(10**6))\n");
    let sources = std::iter::once(&right).chain(std::iter::repeat(&slow));
    let graded = AtomicUsize::new(0);
    let (busy, peak_mb) = std::thread::scope(|scope| {
        for (student, source) in students.iter().zip(sources) {
            let events = student.open("GET", &submit(student, source), "", b"");
            let graded = &graded;
            assert_eq!(events.status(), 200);
            scope.spawn(move || {
                // Most are cut off when the daemon is ended.
                let mut lines =
                    BufReader::new(events.into_body().into_reader()).lines().map_while(Result::ok);
                graded.fetch_add(lines.any(|line| line == "event: done").into(), Relaxed);
            });
        }
        let figures = (load_pages(&students), daemon.peak_mb());
        students[0].get(TASK).shows("Score: <strong>100/100");
        drop(daemon);
        figures
    });
    let still_watching = STUDENTS - graded.into_inner();
    assert!(still_watching > 0, "the grading ended before the pages had been timed");
    let figures = [idle.concat(), busy.concat(), vec![peak_mb as f64, still_watching as f64]];
    figures.concat().try_into().unwrap()
}

fn main() {
    if !is_wanted("pages") {
        return;
    }
    let [times @ .., peak_mb, still_watching] = medians(3, round);
    let (idle, busy) = times.as_chunks().0.split_at(PAGES.len());
    for ((page, &[idle_p50, idle_p99]), &[busy_p50, busy_p99]) in PAGES.iter().zip(idle).zip(busy) {
        let figure = format!(
            "{busy_p99:.1} ms against {idle_p99:.1} ms, {:.1}x (p50 {busy_p50:.1} ms against {idle_p50:.1} ms)",
            busy_p99 / idle_p99
        );
        target(
            &format!("p99 of {page} while grading, within 3x of idle"),
            figure,
            busy_p99 <= 3.0 * idle_p99,
        );
    }
    let figure = format!("{peak_mb} MB, with {STUDENTS} watching at first and {still_watching} at the end");
    target("the daemon under 200 MB", figure, peak_mb < 200.0);
}
