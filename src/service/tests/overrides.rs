//! What becomes of an override, and of the order of submissions, when things change around them.

use super::course::*;
use crate::model::{Decision, Points, Policy, Rules, Run, Stage};

async fn with_override(score: i64) -> Course {
    let course = Course::with_classes(Rules::default()).await;
    course.enter("s101", "20", None).await;
    course.rule(Decision::Score(name("A/hw"), id("s101"), Some(Points::whole(score)))).await;
    course
}

async fn first_mark(course: &Course) -> String {
    course.gradebook().await[0].fraction_or_status()
}

#[tokio::test]
async fn an_override_keeps_its_share_when_the_total_changes() {
    let course = with_override(60).await;
    course.save_suite_worth("w", 2, [2, 3, 5]).await;
    let moves = course.regrade(false).await.moves;
    assert_eq!(moves[0].in_words(), ["60/100", "6/10"]);
    let mark = course.gradebook().await.remove(0);
    assert!(mark.note.as_ref().unwrap().contains("set by a teacher as 60/100"), "{mark:?}");
    assert_eq!(mark.out_of(Some(Points::whole(100))).fraction_or_status(), "60/100");

    course.save_suite_worth("w", 3, [1, 1, 1]).await;
    course.regrade(false).await;
    assert_eq!(first_mark(&course).await, "1.8/3");
    course.save_suite(4).await;
    course.regrade(false).await;
    assert_eq!(first_mark(&course).await, "60/100");
}

#[tokio::test]
async fn a_part_that_is_added_after_an_override_earns_its_own_points() {
    let course = with_override(60).await;
    assert_eq!(course.set_parts(&["w", "x"]).await.moves[0].in_words(), ["60/100", "60/200"]);
    course.enter_part("s101", "x", FULL, None).await;
    assert_eq!(first_mark(&course).await, "160/200");
    course.enter_part("s101", "x", "panic", None).await;
    assert_eq!(first_mark(&course).await, "pending");

    course.rule(Decision::Score(name("A/hw"), id("s101"), Some(Points::whole(150)))).await;
    assert_eq!(first_mark(&course).await, "150/200");
}

#[tokio::test]
async fn an_override_outlives_the_parts_that_it_was_set_for() {
    let course = Course::with_classes(Rules::default()).await;
    course.save_suite_worth("small", 1, [2, 3, 5]).await;
    course.rule(Decision::Score(name("A/hw"), id("s101"), Some(Points::whole(60)))).await;
    course.set_parts(&["small"]).await;
    assert_eq!(first_mark(&course).await, "6/10");
}

#[test]
fn a_signed_score_is_refused() {
    for typed in ["+10", " +10", "-0", "\u{2212}5", "＋10"] {
        refused(Points::parse(typed), "no + or -");
    }
    assert_eq!(Points::parse(" 10 ").unwrap(), Points::whole(10));
}

#[tokio::test]
async fn work_that_arrives_after_the_clock_is_set_back_is_still_the_last() {
    let course = Course::new(Rules { policy: Policy::Last, ..Rules::default() }, &["s101"]).await;
    let student = course.student("s101").await;
    for (hours_ahead, source, mark) in
        [(0, FULL, 100), (1, "0", 0), (0, FULL, 100), (0, "20", 20), (2, "30", 30)]
    {
        course.set_clock_ahead(hours_ahead);
        let receipt =
            student.submit(course.submission("s101", program(source)), course.service.now()).await.unwrap();
        student.wait_for(Run::from(receipt.run).id, Stage::Explained).await.unwrap();
        assert_eq!(course.marks().await, format!("s101 {mark}"));
    }
}
