//! Whose work goes first, and what follows a score.

use std::sync::atomic::Ordering::Relaxed;

use jiff::Timestamp;

use super::course::*;
use crate::model::{MIB, NewCase, Points, Rules, Run, RunId, Settings, Stage, SuitePlan, Verdict};
use crate::problems::Cancel;
use crate::service::{Caller, ProcessKind};

async fn submit(course: &Course, student: &str, source: &str) -> RunId {
    course.teacher.submit(course.submission(student, program(source)), Timestamp::now()).await.unwrap().run.id
}

#[tokio::test]
async fn a_quick_program_passes_any_number_that_never_end() {
    let course = Course::new(Rules::default(), &[]).await;
    course.runner.has_endless_runs.store(true, Relaxed);
    let mut endless = Vec::new();
    for number in 0..3 * course.service.queue.width() {
        endless.push(submit(&course, &format!("loop{number}"), "0 loops").await);
    }
    assert_eq!(course.enter("s101", FULL, None).await.verdict, Some(Verdict::Accepted));
    for run in endless {
        assert!(!course.teacher.run(run).await.unwrap().is_finished());
    }
    course.service.stop().await;
}

#[tokio::test]
async fn a_student_passes_a_class_that_is_being_imported() {
    let course = Course::new(Rules::default(), &[]).await;
    let class = Vec::from_iter((0..3 * course.service.queue.width()).map(|n| file(&format!("b{n}"), "hang")));
    course.start_import(&class).await;
    assert_eq!(course.enter("s101", FULL, None).await.verdict, Some(Verdict::Accepted));
    course.service.stop().await;
}

/// A course whose problem has so many samples, and four subtasks of five cases.
async fn with_four_subtasks(samples: i64) -> Course {
    let course = Course::new(Rules::default(), &[]).await;
    let case = |(group, column): (&str, i64)| NewCase {
        name: format!("{group}-{column}"),
        group: group.into(),
        input: format!("9 9 1 1 2 {column}").into(),
        ..NewCase::default()
    };
    let groups = [("sample", samples), ("a", 5), ("b", 5), ("c", 5), ("d", 5)];
    let cases = groups.into_iter().flat_map(|(group, cases)| (1..=cases).map(move |column| (group, column)));
    let plan = SuitePlan {
        name: suite("w"),
        points: [25; 4].map(Points::whole).into(),
        settings: Settings::default(),
    };
    let mut upload = course.teacher.open_upload("", None, Some(plan)).await.unwrap();
    upload.judge(1, cases.map(case).collect()).await.unwrap().await.unwrap();
    upload.close(20 + samples).await.unwrap();
    course.also("next", Rules::default(), &[]).await
}

#[tokio::test]
async fn a_program_that_always_runs_out_of_time_is_run_about_once_on_each_sample_and_subtask() {
    // How many are run twice depends on how many begin together.
    for (samples, runs) in [(0, 6..=8), (3, 7..=10)] {
        let course = with_four_subtasks(samples).await;
        assert_eq!(course.enter("s101", "0 loops", None).await.verdict, Some(Verdict::TimeLimit));
        assert!(runs.contains(&course.runner.time_outs.load(Relaxed)), "{:?}", course.runner.time_outs);
    }
}

#[tokio::test]
async fn a_time_out_that_does_not_happen_again_costs_nothing() {
    for samples in [0, 1, 3] {
        let course = with_four_subtasks(samples).await;
        course.runner.stumbles.store(1, Relaxed);
        let run = course.enter("s101", FULL, None).await;
        assert_eq!((run.verdict, course.runner.stumbles.load(Relaxed)), (Some(Verdict::Accepted), 0));
    }
}

#[tokio::test]
async fn a_hidden_time_out_is_confirmed_even_after_every_sample_has_timed_out() {
    let course = with_four_subtasks(2).await;
    // The two samples take two or three of these, so one or two fall on the first hidden cases.
    course.runner.stumbles.store(4, Relaxed);
    let run = course.enter("s101", FULL, None).await;
    assert_eq!(run.score().unwrap().to_string(), "100/100");
}

#[tokio::test]
async fn a_score_is_stored_before_the_search_which_outlives_its_process() {
    let course = Course::new(Rules::default(), &[]).await;
    course.runner.has_endless_runs.store(true, Relaxed);
    let run = submit(&course, "s101", "20+30 wrong").await;
    let scored = course.teacher.wait_for(run, Stage::Scored).await.unwrap();
    assert!(scored.is_searching() && scored.counterexample().is_none());
    assert_eq!(course.marks().await, "s101 50");

    course.service.tasks.stop().await;
    course.service.store.close().await;
    let folder = course.folder.clone();
    drop(course);
    let course = Course::open(folder, ProcessKind::Daemon).await;
    let explained = course.teacher.wait_for(run, Stage::Explained).await.unwrap();
    assert!(explained.counterexample().is_some() && explained.score() == scored.score());
}

#[tokio::test]
async fn an_exam_does_not_show_that_there_is_a_counterexample_to_look_for() {
    let course = Course::new(Rules { exam: true, ..Rules::default() }, &[]).await;
    course.service.stop().await;
    let course = Course::open(course.folder, ProcessKind::Daemon).await;
    course.runner.has_endless_runs.store(true, Relaxed);
    let run = submit(&course, "s101", "20+30 wrong").await;
    let student = course.student("s101").await;
    assert!(!Run::from(student.wait_for(run, Stage::Explained).await.unwrap()).is_searching());
    let mut watch = Caller::Student(student).watch(run).await.unwrap();
    assert!(watch.next().await.unwrap().unwrap().has_reached(Stage::Explained));
    assert!(course.teacher.run(run).await.unwrap().is_searching());
    course.service.stop().await;
}

#[tokio::test]
async fn a_student_has_one_compile_at_a_time_however_many_they_send() {
    let course = Course::new(Rules::default(), &[]).await;
    for number in 0..3 * course.service.queue.width() {
        submit(&course, "s101", &format!("hang {number}")).await;
    }
    let student = course.student("s101").await;
    let upload = tokio::spawn(async move { student.read_upload(|_| Ok(())).await });
    assert_eq!(course.enter("s102", FULL, None).await.verdict, Some(Verdict::Accepted));
    assert_eq!(course.runner.compiled.load(Relaxed), 2);
    course.student("s102").await.read_upload(|_| Ok(())).await.unwrap();
    upload.abort();
    course.service.stop().await;
}

#[tokio::test]
async fn reading_an_upload_is_told_to_stop_when_its_sender_hangs_up() {
    let course = Course::new(Rules::default(), &[]).await;
    let student = course.student("s101").await;
    let (begun, has_begun) = tokio::sync::oneshot::channel();
    let until_stopped = |cancel: &Cancel| {
        begun.send(()).unwrap();
        while !cancel.is_set() {
            std::thread::yield_now();
        }
        Ok(())
    };
    tokio::select! {
        _ = student.read_upload(until_stopped) => panic!("it stopped by itself"),
        _ = has_begun => {}
    }
    // The student's next upload has its turn only once the first has stopped.
    student.read_upload(|_| Ok(())).await.unwrap();
}

#[tokio::test]
async fn submissions_are_limited_in_rate_for_each_problem_and_in_total_size() {
    let course = Course::with_classes(Rules::default()).await;
    let other = course.for_class("A/other", &["x"], Rules::default()).await;
    let student = course.student("s101").await;
    let send = async |course: &Course, source: String| {
        let receipt =
            student.submit(course.submission("s101", program(&source)), course.service.now()).await?;
        student.wait_for(Run::from(receipt.run).id, Stage::Scored).await
    };
    for number in 0..10 {
        send(&course, format!("20 {number}")).await.unwrap();
    }
    refused(send(&course, "20 more".into()).await, "which is 10 a minute; try again in");
    send(&course, "20 9".into()).await.expect("sending the latest again is always allowed");
    send(&other, "20".into()).await.unwrap();

    let large = |number: i64| format!("20 {number} {}", "x".repeat(MIB - 10));
    for number in 1..48 {
        course.set_clock_ahead(number);
        send(&course, large(number)).await.unwrap();
    }
    refused(send(&other, large(48)).await, "over the limit stored-bytes=48MiB");
    send(&other, "20 small".into()).await.unwrap();
}
