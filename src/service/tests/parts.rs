//! Assignments in parts.

use jiff::Timestamp;

use super::course::*;
use crate::model::{
    Assignment, AssignmentEdit, HandIn, NewPublication, NewSubmission, Part, Points, Policy, Regrade, Rules,
    Run, Scope, Stage,
};

async fn in_two_parts(rules: Rules) -> Course {
    Course::with_classes(Rules::default()).await.for_class("A/test", &["w", "x"], rules).await
}

fn for_part(student: &str, part: &str, source: &str) -> HandIn {
    HandIn { part: Some(suite(part)), ..file(student, source) }
}

#[tokio::test]
async fn the_mark_is_the_sum_of_the_parts_each_with_its_own_penalty() {
    let course = in_two_parts(dated(Policy::Last)).await;
    course.enter_part("s101", "w", FULL, Some(march(9))).await;
    assert_eq!(course.marks().await, "s101 100, s102 missing");
    assert_eq!(
        course.gradebook().await[0].note.as_deref(),
        Some("x: nothing was submitted, so the score is 0")
    );
    course.enter_part("s101", "x", "50", Some(march(11))).await;
    let mark = course.gradebook().await.remove(0);
    let parts =
        Vec::from_iter(mark.parts.iter().map(|part| (part.score_or_status(), part.late_seconds.is_some())));
    assert_eq!(parts, [("100".into(), false), ("40".into(), true)]);
    assert_eq!(
        [mark.score, mark.raw_score, Some(mark.max_score)],
        [140, 150, 200].map(|n| Some(Points::whole(n)))
    );

    course
        .teacher
        .publish(NewPublication { assignment: name("A/test"), force: false, dry_run: false }, "")
        .await
        .unwrap();
    let history = course.teacher.marks(&id("s101"), "A/hw", 1).await.unwrap().remove(0);
    assert_eq!(history.published[0].mark.parts, mark.parts);
}

#[tokio::test]
async fn each_part_has_its_own_attempts_and_its_own_repeats() {
    let course = in_two_parts(Rules { attempts: Some(1), ..Rules::default() }).await;
    let student = course.student("s101").await;
    let send = |part: &str, source: &str| {
        let submission =
            NewSubmission { part: Some(suite(part)), ..course.submission("s101", program(source)) };
        student.submit(submission, Timestamp::now())
    };
    assert!(!send("w", "20").await.unwrap().unchanged);
    assert!(!send("x", "20").await.unwrap().unchanged);
    assert!(send("w", "20").await.unwrap().unchanged);
    refused(send("w", "30").await, "a limit of 1 attempt on w");
    refused(send("y", "30").await, "has no part named \"y\", only w and x");
    refused(student.submit(course.submission("s101", program("30")), Timestamp::now()).await, "fits no part");
}

#[tokio::test]
async fn a_part_that_waits_or_cannot_be_read_leaves_the_whole_mark_blank() {
    let course = in_two_parts(Rules::default()).await;
    let class = [("s101", "w", FULL), ("s101", "x", "%PDF"), ("s102", "w", "20"), ("s102", "x", "panic")];
    course.import(&class.map(|(student, part, source)| for_part(student, part, source))).await;
    assert_eq!(course.marks().await, "s101 ungraded, s102 pending");
    course.import(&[for_part("s101", "w", "20")]).await;
    assert_eq!(course.marks().await, "s101 ungraded, s102 pending");
    course.enter_part("s101", "x", "30", None).await;
    assert_eq!(course.marks().await, "s101 130, s102 pending");
}

#[tokio::test]
async fn work_that_fits_no_part_holds_up_a_mark_until_a_part_without_work_has_some() {
    let course = in_two_parts(Rules::default()).await;
    let complete = [for_part("s102", "w", "20"), for_part("s102", "x", "30"), file("s102", "50")];
    for source in ["20", "30"] {
        course.import(&[&[for_part("s101", "w", source), file("s101", FULL)], &complete[..]].concat()).await;
        assert_eq!(course.marks().await, "s101 ungraded, s102 50");
    }
    course.import(&[for_part("s101", "x", FULL)]).await;
    course.import(&[for_part("s101", "w", "30"), file("s101", FULL)]).await;
    assert_eq!(course.marks().await, "s101 130, s102 50");
}

#[tokio::test]
async fn a_regrade_of_a_suite_in_all_classes_leaves_other_parts_alone() {
    let test = in_two_parts(Rules::default()).await;
    let other = test.for_class("B/hw", &["w"], Rules::default()).await;
    test.enter_part("s101", "w", "20", None).await;
    test.enter_part("s101", "x", "30", None).await;
    other.enter("s201", "50", None).await;
    test.save_suite_as("w", 2).await;
    test.save_suite_as("x", 2).await;
    let scope = Scope::Suite(suite("w"));
    let regrade = Regrade {
        scope,
        all_classes: true,
        part: None,
        student: None,
        dry_run: false,
        force: false,
        began_after: None,
    };
    assert_eq!(test.teacher.regrade(regrade, |_| async { Ok(()) }).await.unwrap().progress.total, 2);
    let versions = |found: Assignment| Vec::from_iter(found.parts.iter().map(Part::to_string)).join(" ");
    let listed = test.teacher.assignments(false, "", 10).await.unwrap();
    assert_eq!(Vec::from_iter(listed.into_iter().map(versions)), ["w v2", "w v2 x v1", "w v2"]);
    assert_eq!([test.marks().await, other.marks().await], ["s101 50, s102 missing", "s201 50"]);
}

#[tokio::test]
async fn a_part_may_be_added_but_one_with_work_must_stay() {
    let course = Course::with_classes(Rules::default()).await;
    course.enter("s101", "20", None).await;
    let with = |suites: &[&str]| {
        let edit = AssignmentEdit {
            suites: suites.iter().copied().map(suite).collect(),
            ..AssignmentEdit::default()
        };
        course.teacher.edit_assignment(name("A/hw"), edit)
    };
    refused(with(&["x"]).await, "must keep the problem w");
    refused(with(&["w", "w"]).await, "named twice");
    with(&["x", "w"]).await.unwrap();
    assert_eq!(course.gradebook().await[0].max_score, Points::whole(200));
    assert_eq!(course.marks().await, "s101 20, s102 missing");
}

#[tokio::test]
async fn work_that_fits_no_part_is_left_out_only_on_a_teachers_word() {
    let course = in_two_parts(Rules::default()).await;
    course.import(&[file("s101", FULL)]).await;
    let own = NewSubmission { part: Some(suite("w")), ..course.submission("s101", program("20")) };
    let student = course.student("s101").await;
    let run = Run::from(student.submit(own, jiff::Timestamp::now()).await.unwrap().run).id;
    student.wait_for(run, Stage::Explained).await.unwrap();
    for marks in ["s101 ungraded, s102 missing", "s101 30, s102 missing"] {
        course.enter_part("s101", "w", "30", None).await;
        assert_eq!(course.marks().await, marks);
    }
}
