//! How far each student has come, and what happens when staff act at once or settle a match.

use jiff::Timestamp;

use super::course::*;
use crate::model::{
    AssignmentEdit, Decision, GridRow, HandInOutcome, Import, ImportMode, NewRuling, Points, Rematched,
    RuleChanges, Rules,
};

async fn stuck(course: &Course) -> Vec<String> {
    let rows = course.teacher.grid(&course.scope()).await.unwrap().rows;
    rows.iter().filter(|row| row.is_stuck()).map(|row| row.mark.student.to_string()).collect()
}

#[tokio::test]
async fn a_student_is_stuck_after_three_attempts_that_gain_nothing() {
    let course = Course::new(Rules::default(), &["s1", "s2", "s3", "s4"]).await;
    let mut runs = Vec::new();
    for (student, sources) in
        [("s1", ["50", "20", "30", "0"]), ("s2", ["0", "20", "30", "50"]), ("s3", [FULL, "0", "20", "30"])]
    {
        for source in sources {
            runs.push(course.enter(student, source, None).await.id);
        }
    }
    assert_eq!(stuck(&course).await, ["s1"]);
    let rows = course.teacher.grid(&course.scope()).await.unwrap().rows;
    assert_eq!(Vec::from_iter(rows.iter().map(GridRow::has_not_started)), [false, false, false, true]);
    let earned = rows[0].parts[0].groups.iter().filter_map(|group| group.score).map(|score| score.earned);
    assert_eq!(earned.sum::<Points>(), Points::whole(50));

    course.rule(Decision::Void(runs[3])).await;
    assert_eq!(stuck(&course).await, [""; 0]);
    let attempts = course.teacher.student_work(&course.scope(), &id("S1")).await.unwrap().attempts;
    let states = Vec::from_iter(attempts.iter().map(|attempt| (attempt.counts, attempt.is_void)));
    assert_eq!(states, [(true, false), (false, false), (false, false), (false, true)]);
}

#[tokio::test]
async fn a_ruling_or_an_edit_that_has_not_seen_anothers_is_refused() {
    let course = Course::new(Rules::default(), &["s1"]).await;
    let set = |score, seen| NewRuling {
        seen: Some(seen),
        ..ruling(Decision::Score(name("hw"), id("s1"), Some(Points::whole(score))))
    };
    course.teacher.rule(set(5, 0), "").await.unwrap();
    refused(course.teacher.rule(set(6, 0), "").await, "another change");
    assert_eq!(course.marks().await, "s1 5");
    course.teacher.rule(set(6, 1), "").await.unwrap();

    let seen = course.teacher.assignment(&course.scope()).await.ok();
    course.change_rules(RuleChanges { exam: Some(true), ..RuleChanges::default() }).await;
    refused(
        course
            .teacher
            .edit_assignment(name("hw"), AssignmentEdit { seen, ..AssignmentEdit::default() })
            .await,
        "just changed",
    );
}

#[tokio::test]
async fn a_match_that_is_settled_by_hand_holds_and_takes_earlier_work_along() {
    for stranger in
        [file("dragon", FULL), canvas("77", "dragon", 900, false, FULL), moodle("77", "Dragon Fan", FULL)]
    {
        for has_come_before in [false, true] {
            let course = Course::new(Rules::default(), &["s1", "s2"]).await;
            let download = [stranger.clone()];
            if has_come_before {
                assert!(course.import(&download).await[0].off_roster);
            }
            let import = |to: &str| {
                let manual_matches = vec![Rematched { from: stranger.author.id.clone(), to: id(to) }];
                let import = Import { manual_matches, ..Import::new(course.scope(), ImportMode::Store) };
                course.teacher.import(import, download.to_vec(), Timestamp::now())
            };
            refused(import("s9").await, "has no s9");
            import("s1").await.unwrap();
            import("s2").await.unwrap();
            let again = course.import(&download).await.remove(0);
            assert!(
                matches!(again.outcome, HandInOutcome::Taken { unchanged: true, .. }) && !again.off_roster
            );
            assert_eq!(course.marks().await, "s1 missing, s2 100");
        }
    }
}
