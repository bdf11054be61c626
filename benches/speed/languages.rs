//! Python, C++ and Java through the judge, against their plain tools.

use std::fs::File;
use std::process::Command;

use snapjudge::problems::Rng;

use crate::harness::*;
use crate::measure::{at_once, medians, not_measured, target, timed};
use crate::students::Language::{Cpp, Java, Python};
use crate::students::Quality::Right;
use crate::students::{FIRST_RELEASE, Judge, SYSTEM_PATH, program, released_binary};
use crate::upload::snap_case;

/// Writes them to the folder `suite`, and gives their answers.
fn write_cases(desk: &Desk, count: usize) -> Vec<&'static str> {
    let mut rng = Rng::new(b"languages");
    let write = |number| {
        let (input, answer) = snap_case(&mut rng);
        desk.write(&format!("suite/{number}.in"), input + "\n");
        answer
    };
    (0..count).map(write).collect()
}

fn plain(desk: &Desk, line: &str) -> Command {
    let mut command = Command::new(line.split(' ').next().unwrap());
    command.args(line.split(' ').skip(1)).current_dir(desk.path("")).env("PATH", SYSTEM_PATH);
    command
}

/// On every core, with no judge.
fn run_plainly(desk: &Desk, line: &str, answers: &[&str]) {
    let cores = std::thread::available_parallelism().unwrap().get();
    at_once(cores, |core| {
        for (number, answer) in answers.iter().enumerate().skip(core).step_by(cores) {
            let input = File::open(desk.path(&format!("suite/{number}.in"))).unwrap();
            assert_eq!(Ran::of(plain(desk, line).stdin(input)).stdout.trim(), *answer);
        }
    });
}

pub fn python_tests_a_second() {
    const CASES: usize = 5000;
    const PLAIN_CASES: usize = 500;
    let desk = Desk::new();
    let answers = write_cases(&desk, CASES);
    desk.write("main.py", program(Python, Right, 0).1).run("upload suite --suite many").status(0);
    let mut students = 100..;
    let [graded, bare] = medians(5, || {
        let line = format!("grade main.py --suite many --json --student s{}", students.next().unwrap());
        let (ran, graded) = timed(|| Ran::of(desk.command(&line).env("PATH", SYSTEM_PATH)));
        assert_eq!(fields(&ran.json(), "run", "verdict passed"), [format!("accepted {CASES}")]);
        let (_, bare) = timed(|| run_plainly(&desk, "python3 main.py", &answers[..PLAIN_CASES]));
        [CASES as f64 / graded, PLAIN_CASES as f64 / bare]
    });
    let figure = format!("{graded:.0} a second against {bare:.0}, {:.1}x", graded / bare);
    target("3x starting python3 for each case", figure, graded >= 3.0 * bare);
}

pub fn python_hunt() {
    let hunt = |desk: Desk| {
        desk.write("s101.py", program(Python, Right, 101).1);
        let (ran, seconds) =
            timed(|| Ran::of(desk.command("grade s101.py --suite snap --hunt").env("PATH", SYSTEM_PATH)));
        ran.prints("the hunt found nothing");
        seconds
    };
    let goal = "a quarter of the first release's time";
    let Some(released) = released_binary(FIRST_RELEASE) else {
        return not_measured(goal, "it could not be built");
    };
    let [now, before] = medians(3, || [hunt(Desk::new()), hunt(Desk::with_binary(released.clone()))]);
    target(goal, format!("{now:.2} s against {before:.2} s, {:.2}x", now / before), 4.0 * now <= before);
}

pub fn compiling() {
    let judge = Judge::start(Desk::new());
    let desk = &judge.desk;
    let mut students = (100..).step_by(2);
    // The built-in suite has as many, and a JVM takes as long to start on any.
    let answers = write_cases(desk, 53);
    desk.write("main.cpp", program(Cpp, Right, 0).1).write("Main.java", program(Java, Right, 0).1);
    let first = judge.wait(Cpp, Right, 0);
    let [compiled] = medians(3, || [timed(|| Ran::of(&mut plain(desk, "g++ -O2 main.cpp")).status(0)).1]);
    let figure = format!("{first:.2} s, where g++ alone takes {compiled:.2} s");
    target("a daemon's first bits/stdc++.h is precompiled", figure, first < compiled);

    let [graded, bare] = medians(7, || {
        let (_, bare) = timed(|| {
            Ran::of(&mut plain(desk, "javac Main.java")).status(0);
            run_plainly(desk, "java Main", &answers);
        });
        [judge.wait(Java, Right, students.next().unwrap()), bare]
    });
    let figure = format!("{graded:.2} s against {bare:.2} s, {:.2}x", graded / bare);
    target("0.35 of the time of plain javac and java, aiming for 0.2", figure, graded <= 0.35 * bare);
}
