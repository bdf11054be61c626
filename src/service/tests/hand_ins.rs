//! Which hand-in is which, and when it counts as handed in.

use jiff::Timestamp;

use super::course::*;
use crate::model::{
    Decision, Filter, HandIn, HandInReceipt, Import, ImportMode, Points, Policy, Regrade, Rules, Run, RunId,
    Scope, Stage, SuiteName,
};

#[tokio::test]
async fn voided_work_does_not_return_with_its_download() {
    let course = Course::new(Rules::default(), &[]).await;
    let download = [canvas("101", "onepupil", 900, false, FULL)];
    course.rule(Decision::Void(run_of(&course.import(&download).await[0]).unwrap())).await;
    course.enter("101", "0", None).await;
    let again = course.import(&download).await;
    assert_eq!(course.marks().await, "101 0");
    assert_eq!(again[0].notes.texts(), ["this submission was voided, so it does not count"]);
}

#[tokio::test]
async fn a_fix_entered_by_hand_outlasts_any_kind_of_download() {
    for old in
        [canvas("101", "onepupil", 900, false, "20"), moodle("101", "Pupil One", "20"), file("101", "20")]
    {
        let course = Course::new(Rules { policy: Policy::Last, ..Rules::default() }, &[]).await;
        course.import(std::slice::from_ref(&old)).await;
        course.enter("101", FULL, None).await;
        course.import(&[old, file("s102", "30")]).await;
        assert_eq!(course.marks().await, "101 100, s102 30");
    }
}

#[tokio::test]
async fn a_teachers_time_outranks_the_platforms_late_flag() {
    let course = Course::new(dated(Policy::Last), &[]).await;
    let download = [canvas("101", "onepupil", 900, true, FULL)];
    course.import(&download).await;
    assert_eq!(course.marks().await, "101 80");
    course.rule(Decision::Extend(name("hw"), id("101"), march(12))).await;
    course.enter("101", FULL, Some(march(11))).await;
    course.import(&download).await;
    course.import(&[download[0].clone(), canvas("102", "twopupil", 901, true, FULL)]).await;
    assert_eq!(course.marks().await, "101 100, 102 80");
}

#[tokio::test]
async fn only_a_new_download_changes_its_word_on_lateness() {
    let course = Course::new(Rules { attempts: Some(1), ..dated(Policy::Best) }, &[]).await;
    let [late, excused] = [true, false].map(|late| [canvas("101", "onepupil", 900, late, FULL)]);
    for (download, marks) in [(&late, "101 80"), (&excused, "101 100"), (&late, "101 100")] {
        course.import(download).await;
        assert_eq!(course.marks().await, marks);
    }
    let mark = course.gradebook().await.remove(0);
    assert_eq!((mark.attempts, mark.note), (1, None));
}

#[tokio::test]
async fn the_same_work_in_a_new_attachment_is_a_new_hand_in() {
    let course = Course::new(Rules { policy: Policy::Last, ..Rules::default() }, &[]).await;
    for (attachment, source, marks) in
        [(900, "20", "101 20"), (901, "30", "101 30"), (902, "20", "101 20"), (901, "30", "101 20")]
    {
        course.import(&[canvas("101", "onepupil", attachment, false, source)]).await;
        assert_eq!(course.marks().await, marks);
    }
}

#[tokio::test]
async fn work_that_came_on_time_is_not_made_late_by_a_later_copy() {
    let course = Course::new(dated(Policy::Last), &["s101,,canvas=7"]).await;
    let student = course.student("s101").await;
    student.submit(course.submission("s101", program(FULL)), march(9)).await.unwrap();
    course.import_as(ImportMode::Store, Some(march(20)), &[file("s101", FULL)]).await;
    course.import(&[HandIn { handed_in: Some(march(20)), ..file("s101", FULL) }]).await;
    course.import(&[canvas("7", "onepupil", 900, true, FULL)]).await;
    course.enter("s101", FULL, Some(march(20))).await;
    let mark = course.gradebook().await.remove(0);
    assert_eq!((mark.score, mark.attempts, mark.late_seconds), (Some(Points::whole(100)), 1, None));
}

#[tokio::test]
async fn work_submitted_singly_repeats_only_the_latest() {
    let course = Course::new(Rules { policy: Policy::Last, ..Rules::default() }, &[]).await;
    let first = course.enter("s101", "20", None).await.id;
    assert_eq!(course.enter("s101", "20", None).await.id, first);
    course.enter("s101", "30", None).await;
    assert_ne!(course.enter("s101", "20", None).await.id, first);
    assert_eq!(course.marks().await, "s101 20");
}

#[tokio::test]
async fn the_hand_in_time_is_the_arrival_however_long_the_work_then_waits() {
    let course = Course::new(Rules { closes: Some(march(10)), ..dated(Policy::Best) }, &[]).await;
    let student = course.student("s101").await;
    let receipt = student.submit(course.submission("s101", program(FULL)), march(10)).await.unwrap();
    student.wait_for(Run::from(receipt.run).id, Stage::Explained).await.unwrap();
    assert_eq!(course.marks().await, "s101 100");
    refused(student.submit(course.submission("s101", program("20")), march(11)).await, "closed at");
}

#[tokio::test]
async fn an_old_sheet_is_new_work_once_every_input_is_replaced() {
    let course = Course::new(Rules { closes: Some(march(10)), sheets: true, ..Rules::default() }, &[]).await;
    let student = course.student("s101").await;
    let send =
        async |when| student.submit(course.submission("s101", sheet("ROSE ROSE ROSE ROSE")), when).await;
    student.wait_for(Run::from(send(march(9)).await.unwrap().run).id, Stage::Explained).await.unwrap();
    assert!(send(march(11)).await.unwrap().unchanged);
    course.save_suite(2).await;
    course.regrade(false).await;
    refused(send(march(11)).await, "closed at");
    assert_eq!(course.marks().await, "s101 ungraded");
}

#[tokio::test]
async fn unreadable_work_stays_dealt_with_and_new_unreadable_work_does_not() {
    let course = Course::new(Rules::default(), &[]).await;
    course.import(&[file("s101", "%PDF-1")]).await;
    course.import(&[file("s101", "%PDF-1")]).await;
    assert_eq!(course.marks().await, "s101 ungraded");
    course.enter("s101", "50", None).await;
    assert!(course.import(&[file("s101", "%PDF-1")]).await[0].is_in_order());
    assert_eq!(course.marks().await, "s101 50");
    course.import(&[file("s101", "%PDF-2")]).await;
    course.import(&[file("s101", "50")]).await;
    assert_eq!(course.marks().await, "s101 ungraded");
}

#[tokio::test]
async fn two_different_files_for_one_student_are_not_chosen_between() {
    let course = Course::new(Rules::default(), &["s101,Pupil One", "s102,Pupil Two"]).await;
    let download = [file("s101", "20"), file("Pupil One", FULL), file("s102", "30"), file("Pupil Two", "30")];
    course.import(&download).await;
    assert_eq!(course.marks().await, "s101 ungraded, s102 30");
    course.enter("s101", "20", None).await;
    course.import(&download).await;
    assert_eq!(course.marks().await, "s101 20, s102 30");
    assert_eq!(course.gradebook().await[1].attempts, 1);
}

#[tokio::test]
async fn a_dry_run_says_what_the_import_then_says_and_stores_nothing() {
    let course = Course::new(dated(Policy::Best), &["s101,Pupil One", "19,Pupil Two"]).await;
    let download = [
        moodle("11", "Pupil One", FULL),
        moodle("19", "Pupil Nine", "20"),
        canvas("5", "twopupil", 1, true, "30"),
        file("s9", "%PDF"),
    ];
    let dry = course.import_as(ImportMode::DryRun, None, &download).await;
    assert_eq!(course.marks().await, "19 missing, s101 missing");
    assert_eq!(course.teacher.runs(Filter::default(), RunId(i64::MAX), 10).await.unwrap().len(), 1);
    let said = |receipts: &[HandInReceipt]| -> Vec<_> {
        receipts
            .iter()
            .map(|one| (one.student.to_string(), one.off_roster, one.notes.clone(), one.is_in_order()))
            .collect()
    };
    assert_eq!(said(&dry), said(&course.import(&download).await));
    assert_eq!(course.marks().await, "19 24, moodle:19 20, s9 ungraded, s101 100");
}

#[tokio::test]
async fn grading_on_a_suite_names_the_classes_that_it_leaves_out() {
    let course = Course::new(Rules::default(), &[]).await;
    let scope = Scope::Suite(SuiteName::new("w").unwrap());
    let import = Import::new(scope.clone(), ImportMode::Store);
    let imported = course.teacher.import(import, vec![file("s101", FULL)], Timestamp::now()).await.unwrap();
    let regrade = Regrade {
        all_classes: false,
        part: None,
        scope,
        student: None,
        dry_run: false,
        force: false,
        began_after: None,
    };
    let regraded = course.teacher.regrade(regrade, |_| async { Ok(()) }).await.unwrap();
    assert!(
        imported.notes == regraded.notes && imported.notes[0].text.contains("also set as hw"),
        "{:?}",
        imported.notes
    );
}
