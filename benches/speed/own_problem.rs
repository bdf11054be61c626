//! A teacher's own problem whose suite is far larger than the daemon's memory.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::harness::*;
use crate::measure::*;

const LARGEST_BYTES: usize = 100_000_000;
const SUITE_BYTES: usize = 1 << 30;
const OTHER_CASES: usize = 40;

/// It adds `STEP` to each digit, so every output is as large as its input.
const PROGRAM: &str = "#include <stdio.h>\nstatic char text[1 << 16];\nint main(void) {\n\
    for (size_t n; (n = fread(text, 1, sizeof text, stdin)); fwrite(text, 1, n, stdout))\n\
    for (size_t i = 0; i < n; i++) if (text[i] >= '0') text[i] = '0' + (text[i] - '0' + STEP) % 10;\n}\n";

fn write_input(desk: &Desk, number: usize, bytes: usize) {
    let mut file = BufWriter::new(File::create(desk.path(&format!("big/{number}.in"))).unwrap());
    for line in 0..bytes.div_ceil(20) {
        writeln!(file, "{number:09} {line:09}").unwrap();
    }
    file.flush().unwrap();
}

pub fn a_gibibyte() {
    let [add, grade, daemon_mb, client_mb] = medians(3, || {
        let desk = Desk::new();
        desk.write("big/statement.md", "Add one to each digit.");
        desk.write("right.c", PROGRAM.replace("STEP", "1")).write("wrong.c", PROGRAM.replace("STEP", "2"));
        write_input(&desk, 0, LARGEST_BYTES);
        (1..=OTHER_CASES)
            .for_each(|number| write_input(&desk, number, (SUITE_BYTES - LARGEST_BYTES) / OTHER_CASES));

        let mut daemon = idle_daemon(&desk);
        let added = metered(&daemon.command(&desk, "problem add big --solution right.c"));
        let peak_in_adding = daemon.peak_mb();
        // A new daemon has to fetch every file from the database.
        daemon.process.end("TERM");
        let daemon = idle_daemon(&desk);
        let score = |file: &str| {
            fields(&daemon.run(&desk, &format!("grade {file} --suite big --json")).json(), "run", "score")
        };
        let (right, seconds) = timed(|| score("right.c"));
        assert_eq!([right, score("wrong.c")].concat(), ["100", "0"]);
        [added.seconds, seconds, peak_in_adding.max(daemon.peak_mb()) as f64, added.peak_mb as f64]
    });
    println!("added in {add:.1} s by a client of {client_mb} MB, and a right program graded in {grade:.1} s");
    target(
        "the daemon under 400 MB on 1 GiB of inputs and as much of answers",
        format!("{daemon_mb} MB"),
        daemon_mb < 400.0,
    );
}
