//! Rules, rulings and regrades.

use super::course::*;
use crate::model::{
    AssignmentEdit, Decision, Filter, GradebookQuery, MarkStatus, Move, NewPublication, NewRuling, Points,
    Policy, Regrade, RegradeProgress, RuleChanges, Rules, RunId, RunScore, Stage,
};

#[tokio::test]
async fn edits_made_at_once_both_stand() {
    let course = Course::new(Rules::default(), &[]).await;
    let edit = |rules| {
        course.teacher.edit_assignment(name("hw"), AssignmentEdit { rules, ..AssignmentEdit::default() })
    };
    let penalty = RuleChanges { late_penalty: Some(Points::whole(10)), ..RuleChanges::default() };
    tokio::try_join!(edit(penalty), edit(RuleChanges { attempts: Some(Some(3)), ..RuleChanges::default() }))
        .unwrap();
    let rules = course.teacher.assignment(&course.scope()).await.unwrap().rules;
    assert_eq!((rules.late_penalty, rules.attempts), (Points::whole(10), Some(3)));
}

#[tokio::test]
async fn a_mark_from_several_runs_gives_each_runs_own_score() {
    let course = Course::new(Rules { policy: Policy::BestPerSubtask, ..Rules::default() }, &[]).await;
    let first = course.enter("s101", "20+30", None).await.id;
    let second = course.enter("s101", "20+50", None).await.id;
    course
        .teacher
        .publish(NewPublication { assignment: name("hw"), force: false, dry_run: false }, "")
        .await
        .unwrap();
    let history = course.teacher.marks(&id("s101"), "", 10).await.unwrap().remove(0);
    let own_scores = [
        RunScore { run: first, score: Points::whole(50) },
        RunScore { run: second, score: Points::whole(70) },
    ];
    for mark in [&history.present.unwrap(), &history.published[0].mark] {
        assert_eq!((mark.score, &mark.runs[..]), (Some(Points::whole(100)), &own_scores[..]));
    }
}

#[tokio::test]
async fn a_request_that_is_sent_again_is_done_once() {
    let course = Course::new(Rules::default(), &[]).await;
    let run = course.enter("s101", FULL, None).await.id;
    for _ in 0..2 {
        let ruling = NewRuling {
            seen: None,
            dry_run: false,
            decision: Decision::Void(run),
            reason: "copied".into(),
            comment: None,
            by: "t1".into(),
        };
        course.teacher.rule(ruling, "one").await.unwrap();
        course
            .teacher
            .publish(NewPublication { assignment: name("hw"), force: false, dry_run: false }, "two")
            .await
            .unwrap();
    }
    let history = course.teacher.marks(&id("s101"), "", 10).await.unwrap().remove(0);
    assert_eq!((history.rulings.len(), history.published.len()), (1, 1));
}

#[tokio::test]
async fn work_that_arrives_during_a_regrade_is_no_part_of_it() {
    let course = Course::new(Rules::default(), &[]).await;
    course.enter("s101", "20", None).await;
    let regrade = Regrade {
        all_classes: false,
        part: None,
        scope: course.scope(),
        student: None,
        dry_run: false,
        force: true,
        began_after: None,
    };
    let send_more = async |progress: RegradeProgress| {
        if progress.total == 1 {
            course.teacher.submit(course.submission("s101", program("hang")), jiff::Timestamp::now()).await?;
        }
        Ok(())
    };
    let regraded = course.teacher.regrade(regrade, &send_more).await.unwrap();
    assert_eq!(
        (regraded.moves[0].after.status, course.marks().await.as_str()),
        (MarkStatus::Graded, "s101 pending")
    );
}

#[tokio::test]
async fn a_regrade_that_is_taken_up_again_grades_nothing_twice_and_knows_the_old_marks() {
    let course = Course::new(Rules { sheets: true, ..Rules::default() }, &[]).await;
    let receipt = course
        .teacher
        .submit(course.submission("s101", sheet("ROSE ROSE ROSE ROSE")), march(1))
        .await
        .unwrap();
    course.teacher.wait_for(receipt.run.id, Stage::Explained).await.unwrap();
    course.save_suite(2).await;
    let first = course.regrade(true).await;
    let began_after = Some(first.progress.began_after);
    let regrade = Regrade {
        all_classes: false,
        part: None,
        scope: course.scope(),
        student: None,
        dry_run: false,
        force: true,
        began_after,
    };
    let again = course.teacher.regrade(regrade, |_| async { Ok(()) }).await.unwrap();
    let Move { before, after, .. } = &again.moves[0];
    assert_eq!(
        (before.score, after.status, again.progress.total),
        (Some(Points::whole(100)), MarkStatus::Ungraded, 1)
    );
    let filter = Filter { student: Some(id("s101")), ..Filter::default() };
    assert_eq!(course.teacher.runs(filter, RunId(i64::MAX), 10).await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_gradebook_with_another_roster_changes_nothing_that_is_stored() {
    let course = Course::new(Rules::default(), &[]).await;
    course.import(&[moodle("12", "Pupil One", FULL)]).await;
    let roster = Some(members(&["12,Pupil Two", "s101,Pupil One"]));
    let book = course
        .teacher
        .gradebook(GradebookQuery { scope: course.scope(), student: None, policy: None, roster })
        .await
        .unwrap();
    let scores: Vec<_> = book.marks.iter().map(|mark| (mark.student.as_str(), mark.score)).collect();
    assert_eq!(scores, [("12", None), ("s101", Some(Points::whole(100)))]);
    assert_eq!(course.marks().await, "12 100");
}
