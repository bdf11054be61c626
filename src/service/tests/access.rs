//! What a student may do and see.

use jiff::Timestamp;

use super::course::*;
use crate::model::{
    Decision, Filter, MarkHistory, NewPublication, NewRuling, Points, ReportSubject, Rules, Run, RunId,
};
use crate::service::{Caller, CaseQuery};

#[tokio::test]
async fn a_student_is_no_teacher_and_sees_nobody_elses_work() {
    let course = Course::new(Rules::default(), &["s101", "s102"]).await;
    let theirs = course.enter("s102", FULL, None).await.id;
    let student = course.student("s101").await;
    refused(Caller::Student(student.clone()).teacher(), "only a teacher");
    for run in [theirs, RunId(1)] {
        refused(student.run(run).await, "not yours");
        refused(student.source(run).await, "not yours");
        refused(student.samples(CaseQuery::all(run)).await, "not yours");
        refused(student.input_piece(run, 1, 0).await, "not yours");
        refused(student.report(ReportSubject::Run(run)).await, "not yours");
    }
    refused(student.marks(&id("s102"), "", 10).await, "only their own");
    refused(student.submit(course.submission("s102", program(FULL)), Timestamp::now()).await, "only as s101");
    assert!(student.runs(Filter::default(), RunId(i64::MAX), 10).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_token_for_an_alias_or_a_name_is_not_that_students() {
    let course = Course::new(Rules::default(), &["s101,Pupil One,github=octo-1"]).await;
    let run = course.enter("octo-1", FULL, None).await.id;
    for holder in ["octo-1", "Pupil One"] {
        let student = course.student(holder).await;
        refused(student.run(run).await, "not yours");
        refused(student.statement(&course.scope()).await, "not on the roster");
    }
    course.student("S101").await.run(run).await.unwrap();
}

#[tokio::test]
async fn a_students_run_holds_nothing_of_a_single_hidden_case() {
    for (exam, groups, score) in [(false, 4, Some(Points::whole(20))), (true, 1, None)] {
        let course = Course::new(Rules { exam, ..Rules::default() }, &[]).await;
        let id = course.enter("s101", "20", None).await.id;
        let student = course.student("s101").await;
        let run = Run::from(student.run(id).await.unwrap());
        assert_eq!(
            (run.cases, run.groups().len(), run.score().map(|score| score.earned)),
            (1, groups, score)
        );
        let page = text(student.report(ReportSubject::Run(id)).await.unwrap());
        assert!(page.contains("case-0") && !page.contains("case-30"));
        refused(student.input_piece(id, 2, 0).await, "only the inputs of samples");
    }
}

#[tokio::test]
async fn a_student_reads_the_comment_and_never_the_reason() {
    let course = Course::new(Rules::default(), &["s101"]).await;
    let decision = Decision::Score(name("hw"), id("s101"), Some(Points::whole(60)));
    let ruling = NewRuling {
        seen: None,
        dry_run: false,
        decision,
        reason: "a private matter".into(),
        comment: Some("well argued".into()),
        by: "t1".into(),
    };
    course.teacher.rule(ruling, "").await.unwrap();
    course
        .teacher
        .publish(NewPublication { assignment: name("hw"), force: false, dry_run: false }, "")
        .await
        .unwrap();
    let own = course.student("s101").await.marks(&id("s101"), "", 10).await.unwrap().remove(0);
    let seen = format!("{:?}", MarkHistory::from(own));
    assert!(seen.contains("well argued") && !seen.contains("private"), "{seen}");
    assert_eq!(course.gradebook().await[0].note.as_deref(), Some("set by a teacher: a private matter"));
}

#[tokio::test]
async fn a_students_pages_of_marks_hold_only_what_is_published() {
    let course = Course::new(Rules::default(), &["s101"]).await;
    course.also("a-surprise", Rules::default(), &["s101"]).await;
    course
        .teacher
        .publish(NewPublication { assignment: name("hw"), force: false, dry_run: false }, "")
        .await
        .unwrap();
    let page = course.student("s101").await.marks(&id("s101"), "", 1).await.unwrap();
    assert_eq!(
        Vec::from_iter(page.into_iter().map(|marks| MarkHistory::from(marks).assignment)),
        [name("hw")]
    );
}

#[tokio::test]
async fn the_cap_on_attempts_is_exact_for_work_that_is_sent_at_once() {
    let course = Course::new(Rules { attempts: Some(2), ..Rules::default() }, &[]).await;
    let student = course.student("s101").await;
    let send = |n| student.submit(course.submission("s101", program(&format!("20 {n}"))), Timestamp::now());
    let receipts = futures_util::future::join_all((0..4).map(send)).await;
    assert_eq!(receipts.iter().flatten().count(), 2);
}
