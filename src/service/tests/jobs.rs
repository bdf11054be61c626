//! What one job can and cannot do to the others.

use std::sync::atomic::Ordering::Relaxed;

use jiff::Timestamp;

use super::course::*;
use crate::model::{NewSubmission, Rules, RunId, RunKind, Stage, Verdict};
use crate::queue::MOST_TRIES;
use crate::service::ProcessKind;

#[tokio::test]
async fn a_panic_ends_one_job_as_a_judge_error() {
    let course = Course::new(Rules::default(), &[]).await;
    course
        .import(&[
            file("s101", "panic"),
            file("s102", "panic 2"),
            file("s103", "panic 3"),
            file("s104", FULL),
        ])
        .await;
    assert_eq!(course.marks().await, "s101 pending, s102 pending, s103 pending, s104 100");
    let run = course.teacher.run(RunId(2)).await.unwrap();
    assert_eq!((run.verdict, run.score()), (Some(Verdict::JudgeError), None));
}

/// Has the service begin the hanging run, and then go, cleanly or as if it were killed.
async fn begin_and_go(course: Course, is_killed: bool) -> Course {
    while course.runner.compiled.load(Relaxed) == 0 {
        tokio::task::yield_now().await;
    }
    if is_killed {
        course.service.tasks.stop().await;
        course.service.store.close().await;
    } else {
        course.service.stop().await;
    }
    let folder = course.folder.clone();
    drop(course);
    Course::open(folder, ProcessKind::Daemon).await
}

#[tokio::test]
async fn a_job_that_keeps_dying_with_its_process_is_given_up_but_clean_stops_do_not_count() {
    let mut course = Course::new(Rules::default(), &[]).await;
    let run = course
        .teacher
        .submit(course.submission("s101", program("hang")), Timestamp::now())
        .await
        .unwrap()
        .run
        .id;
    for is_killed in [false, true] {
        for _ in 0..MOST_TRIES {
            assert!(!course.teacher.run(run).await.unwrap().is_finished());
            course = begin_and_go(course, is_killed).await;
        }
    }
    let run = course.teacher.wait_for(run, Stage::Explained).await.unwrap();
    assert_eq!((run.verdict, course.runner.compiled.load(Relaxed)), (Some(Verdict::JudgeError), 0));
}

#[tokio::test]
async fn a_hunt_in_graded_work_changes_only_its_counterexample() {
    let course = Course::new(Rules::default(), &[]).await;
    let source = format!("{FULL} fragile");
    let mut before = course.enter("s101", &source, None).await;
    let marks = course.gradebook().await;
    let hunt = NewSubmission { hunt: true, ..course.submission("s101", program(&source)) };
    let after = course.teacher.submit(hunt, Timestamp::now()).await.unwrap().run;
    let RunKind::Grading(work) = &mut before.kind else { panic!("it is an upload") };
    assert!(work.counterexample.is_none() && after.counterexample().is_some());
    work.counterexample = after.counterexample().cloned();
    assert_eq!((before, marks), (after, course.gradebook().await));
}
