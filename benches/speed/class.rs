//! Grading a class of C++ programs from an empty data folder, against only compiling them.

use std::process::Command;

use crate::harness::*;
use crate::measure::{at_once, medians, target, timed};

const STUDENTS: usize = 100;

/// Ways to read six numbers into `v`, and then to find the distance.
const READINGS: [&str; 4] = [
    "ifstream in(\"snapin.txt\"); long long v[6]; for (auto &x : v) in >> x;",
    "vector<long long> v(6); for (auto &x : v) cin >> x;",
    "freopen(\"snapin.txt\", \"r\", stdin); array<long long, 6> v; for (auto &x : v) scanf(\"%lld\", &x);",
    "string line; getline(cin, line); istringstream in(line); long long v[6]; for (auto &x : v) in >> x;",
];
const DISTANCES: [&str; 3] = [
    "llabs(v[2] - v[4]) + llabs(v[3] - v[5])",
    "max(v[2], v[4]) - min(v[2], v[4]) + max(v[3], v[5]) - min(v[3], v[5])",
    "accumulate(&v[2], &v[2] + 4, 0LL)",
];

/// One in ten forgets that a remainder can be negative, and so costs a search for a counterexample.
fn is_faulty(student: usize) -> bool {
    student % 10 == 9
}

fn program(student: usize) -> String {
    let distance = if is_faulty(student) { "v[2] - v[4] + v[3] - v[5]" } else { DISTANCES[student % 3] };
    format!(
        "#include <bits/stdc++.h>\nusing namespace std;\nint main() {{\n    {}\n    \
         long long steps{student} = {distance};\n    \
         cout << (steps{student} % 2 == 1 ? \"ROSE\" : \"SCARLET\") << endl;\n    \
         cerr << {student} << endl;\n}}\n",
        READINGS[student % 4]
    )
}

/// The seconds that grading takes, and that only compiling does.
fn round() -> [f64; 2] {
    let desk = Desk::new();
    let file = |student: usize| format!("class/s{}.cpp", 100 + student);
    for student in 0..STUDENTS {
        desk.write(&file(student), program(student));
    }
    let compile = |students: std::ops::Range<usize>| {
        at_once(2, |job| {
            for student in students.clone().skip(job).step_by(2) {
                let arguments = ["-O2", &file(student), "-o", &format!("main{job}")];
                Ran::of(Command::new("g++").args(arguments).current_dir(desk.path(""))).status(0);
            }
        })
    };
    // Half of the baseline comes before and half after, since the machine's pace drifts.
    let (_, before) = timed(|| compile(0..STUDENTS / 2));
    let (ran, graded) = timed(|| desk.run("grade class --suite snap --json"));
    let compiled = before + timed(|| compile(STUDENTS / 2..STUDENTS)).1;
    let mut verdicts = fields(&ran.json(), "run", "student verdict");
    verdicts.sort();
    let deserved = |student| {
        format!("s{} {}", 100 + student, if is_faulty(student) { "wrong_answer" } else { "accepted" })
    };
    assert_eq!(verdicts, (0..STUDENTS).map(deserved).collect::<Vec<_>>());
    [graded, compiled]
}

pub fn cpp_class() {
    let [graded, compiled] = medians(3, round);
    let figure = format!("{graded:.1} s against {compiled:.1} s, {:.2}x", compiled / graded);
    target("2.5x faster than only compiling", figure, compiled >= 2.5 * graded);
}
