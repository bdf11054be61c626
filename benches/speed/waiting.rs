//! What one student waits for when the judge has other work.

use std::time::Duration;

use crate::harness::*;
use crate::measure::{medians, not_measured, percentile, target};
use crate::students::Language::{Cpp, Java, Python};
use crate::students::Quality::{Looping, Right, Wrong};
use crate::students::{Judge, LAST_RELEASE, count_runs, program, released_binary};

const TIME_LIMIT_SECONDS: f64 = 1.0;

pub fn behind_loopers() {
    const LOOPERS: usize = 30;
    let [idle, behind, looper] = medians(3, || {
        let judge = Judge::start(Desk::new());
        let idle = judge.wait(Python, Right, 1);
        let looper = judge.wait(Python, Looping, 2);
        let start = |student| Process(judge.submission(Python, Looping, student).spawn().unwrap());
        let _loopers = Vec::from_iter((100..100 + LOOPERS).map(start));
        eventually(|| count_runs(&judge.desk, "TRUE") == 2 + LOOPERS);
        [idle, judge.wait(Python, Right, 3), looper]
    });
    println!("on an idle daemon, a right Python program waits {idle:.2} s and one that loops {looper:.1} s");
    let limits = behind / TIME_LIMIT_SECONDS;
    target("15 time limits behind 30 that loop", format!("{limits:.1}"), limits <= 15.0);
}

pub fn behind_a_regrade() {
    let judge = Judge::start(Desk::new());
    for student in 100..200 {
        let (extension, source) = program([Python, Cpp][student % 3 / 2], Right, student);
        judge.desk.write(&format!("class/s{student}.{extension}"), source);
    }
    judge.daemon.run(&judge.desk, "grade class --assignment hw").status(0);
    let mut students = 1..;
    let mut wait = || {
        std::thread::sleep(Duration::from_millis(300));
        [judge.wait(Python, Right, students.next().unwrap())]
    };
    let [idle] = medians(11, &mut wait);
    let _regrade =
        Process(judge.daemon.command(&judge.desk, "regrade --assignment hw --force").spawn().unwrap());
    eventually(|| count_runs(&judge.desk, "state = 'queued'") > 0);
    let [behind] = medians(11, &mut wait);
    assert!(count_runs(&judge.desk, "state = 'queued'") > 0, "the regrade ended too soon");
    let figure = format!("{behind:.2} s against {idle:.2} s, {:.1}x", behind / idle);
    target("3x the idle wait behind a regrade of 100", figure, behind <= 3.0 * idle);
}

/// The median and the longest wait.
fn waits_at_a_deadline(desk: Desk) -> [f64; 2] {
    let judge = &Judge::start(desk);
    let hand_in = |student: usize| {
        // Of every twenty, twelve write Python, six C++ and two Java. Which are faulty shifts from one twenty to the next.
        let language = [Python, Cpp, Python, Python, Cpp, Python, Java, Python, Cpp, Python][student % 10];
        let quality = match (student + student / 20) % 20 {
            0 => Looping,
            3 | 8 | 13 | 19 => Wrong,
            _ => Right,
        };
        move || judge.wait(language, quality, student)
    };
    let waits = std::thread::scope(|scope| {
        let students = Vec::from_iter((100..300).map(|student| scope.spawn(hand_in(student))));
        Vec::from_iter(students.into_iter().map(|student| student.join().unwrap()))
    });
    [percentile(&waits, 50), waits.into_iter().fold(0.0, f64::max)]
}

pub fn at_a_deadline() {
    let goal = "0.6 of the last release's";
    let Some(released) = released_binary(LAST_RELEASE) else {
        return not_measured(goal, "it could not be built");
    };
    let [median, longest, old_median, old_longest] = medians(3, || {
        let [median, longest] = waits_at_a_deadline(Desk::new());
        let [old_median, old_longest] = waits_at_a_deadline(Desk::with_binary(released.clone()));
        [median, longest, old_median, old_longest]
    });
    for (which, now, before) in [("median", median, old_median), ("longest", longest, old_longest)] {
        let figure = format!("{now:.1} s against {before:.1} s, {:.2}x", now / before);
        target(&format!("{goal} {which} wait, for 200 students at once"), figure, now <= 0.6 * before);
    }
}
