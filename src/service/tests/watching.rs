//! Following a run through the queue.

use jiff::Timestamp;

use super::course::*;
use crate::model::{Rules, Run, RunId, RunState, SourceFile, Work};
use crate::service::Caller;

#[tokio::test]
async fn a_place_in_the_queue_counts_the_work_that_will_be_taken_first() {
    let course = Course::new(Rules::default(), &[]).await;
    let submit = async |student: &str, source: &str| {
        let receipt =
            course.teacher.submit(course.submission(student, program(source)), Timestamp::now()).await;
        Caller::Teacher(course.teacher.clone()).watch(receipt.unwrap().run.id).await.unwrap()
    };
    // Nothing is taken from the queue any more.
    course.service.tasks.stop().await;
    // Students are served in turn, so s102's first goes before s101's second.
    let mut places = Vec::new();
    for mut watch in [submit("s101", "20").await, submit("s101", "30").await, submit("s102", "20").await] {
        places.push(watch.next().await.unwrap().unwrap().place.unwrap());
    }
    assert_eq!(places, [1, 3, 2]);
    course.service.stop().await;
}

#[tokio::test]
async fn work_that_is_slow_to_compile_waits_behind_other_single_work_but_before_a_class() {
    let course = Course::new(Rules::default(), &[]).await;
    course.service.tasks.stop().await;
    course.start_import(&[file("s101", FULL)]).await;
    for (student, file_name) in [("s102", "main.cpp"), ("s103", "main.py")] {
        let work = Work::Program(SourceFile { file_name: file_name.into(), source: FULL.into() }.into());
        course.teacher.submit(course.submission(student, work), Timestamp::now()).await.unwrap();
    }
    let order = course.service.store.read().await.unwrap().queued_runs().await.unwrap();
    assert_eq!(order, [4, 3, 2].map(RunId));
    course.service.stop().await;
}

#[tokio::test]
async fn a_watch_ends_with_its_run() {
    let course = Course::new(Rules::default(), &[]).await;
    let student = course.student("s101").await;
    let receipt = student.submit(course.submission("s101", program(FULL)), Timestamp::now()).await.unwrap();
    let mut watch = Caller::Student(student).watch(Run::from(receipt.run).id).await.unwrap();
    let mut last = None;
    while let Some(progress) = watch.next().await.unwrap() {
        last = Some(progress.state);
    }
    assert_eq!((last, course.marks().await.as_str()), (Some(RunState::Complete), "s101 100"));
}
