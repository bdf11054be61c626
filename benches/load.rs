//! Two hundred students submit at once, beside a bulk upload, to one daemon on loopback.

#[allow(dead_code)]
#[path = "../tests/it/harness.rs"]
mod harness;
#[allow(dead_code)]
#[path = "speed/measure.rs"]
mod measure;

use std::time::Instant;

use harness::*;
use measure::{idle_daemon, is_wanted, medians};

const STUDENTS: usize = 200;
const BULK_CASES: usize = 1_000_000;

/// The median wait, the longest and the upload's time, in seconds, and the daemon's peak in MB.
fn round() -> [f64; 4] {
    let desk = Desk::new();
    desk.write(
        "roster.csv",
        "id\n".to_owned() + &(1..=STUDENTS).map(|n| format!("s{n}\n")).collect::<String>(),
    );
    desk.write("bulk.jsonl", numbered_cases(1, BULK_CASES));
    desk.run("assignment create exam --suite snap --roster roster.csv").status(0);
    let tokens = fields(&desk.json("token create --roster roster.csv"), "token", "token");
    let daemon = idle_daemon(&desk);

    let began = Instant::now();
    let finish =
        |mut command: std::process::Command| move || (Ran::of(&mut command).status(0), began.elapsed());
    let bulk = std::thread::spawn(finish(daemon.command(&desk, "upload bulk.jsonl")));
    let submit = |token: &String| {
        let mut command = daemon.command(&desk, "grade --assignment exam --json");
        command.arg(project_file("examples/class/s101.c")).env("SNAPJUDGE_TOKEN", token);
        std::thread::spawn(finish(command))
    };
    let students: Vec<_> = tokens.iter().map(submit).collect();
    let mut waits = Vec::new();
    for student in students {
        let (ran, waited) = student.join().unwrap();
        assert_eq!(fields(&ran.json(), "run", "score"), ["100"]);
        waits.push(waited);
    }
    waits.sort();
    let (uploaded, upload_time) = bulk.join().unwrap();
    uploaded.prints(&format!("{BULK_CASES} of {BULK_CASES} cases passed"));
    let graded =
        desk.sql("SELECT count(*) || ' ' || count(DISTINCT student) FROM runs WHERE submission NOT NULL");
    assert_eq!(graded, [format!("{STUDENTS} {STUDENTS}")]);
    let [median, longest, upload] =
        [waits[STUDENTS / 2], waits[STUDENTS - 1], upload_time].map(|time| time.as_secs_f64());
    [median, longest, upload, daemon.peak_mb() as f64]
}

fn main() {
    if !is_wanted("load") {
        return;
    }
    let [median, longest, upload, peak_mb] = medians(3, round);
    println!("{STUDENTS} students, each graded once: median wait {median:.1} s, longest {longest:.1} s");
    println!("{BULK_CASES} cases uploaded beside them in {upload:.1} s");
    println!("the daemon's peak memory: {peak_mb} MB");
}
