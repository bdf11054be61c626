//! A change that is made for another purpose still reports each mark that it moves.

use jiff::Timestamp;

use super::course::*;
use crate::model::{Decision, HandIn, Import, ImportMode, Note, Points, Policy, Rematched, Rules};

fn texts<'a>(notes: impl IntoIterator<Item = &'a Note>) -> String {
    Vec::from_iter(notes.into_iter().map(|note| note.text.as_str())).join("\n")
}

#[tokio::test]
async fn correcting_a_match_reports_the_marks_of_both_students() {
    let course = Course::new(Rules::default(), &["s101", "s102"]).await;
    let download = [file("zed", FULL)];
    let import = async |student, mode| {
        let manual_matches = vec![Rematched { from: id("zed"), to: id(student) }];
        let import = Import { manual_matches, ..Import::new(course.scope(), mode) };
        texts(course.teacher.import(import, download.to_vec(), Timestamp::now()).await.unwrap().notes.iter())
    };
    assert_eq!(import("s101", ImportMode::Store).await, "");
    course.import(&download).await;
    for (mode, went) in [(ImportMode::DryRun, "would go"), (ImportMode::Store, "went")] {
        let notes = import("s102", mode).await;
        assert!(
            notes.contains(&format!("s101 in {} {went} from 100 to missing", course.assignment)),
            "{notes}"
        );
        assert!(
            notes.contains(&format!("s102 in {} {went} from missing to 100", course.assignment)),
            "{notes}"
        );
    }
}

#[tokio::test]
async fn removing_a_student_reports_the_work_that_goes_to_a_namesake() {
    let course = Course::with_classes(Rules::default()).await;
    course
        .teacher
        .create_class(class("C"), members(&["s301,Same Name", "s302,Same Name"]), "")
        .await
        .unwrap();
    let course = course.for_class("C/hw", &["w"], Rules::default()).await;
    course.import(&[canvas("1234", "namesame", 1, false, FULL)]).await;
    let before = course.marks().await;
    for dry_run in [true, false] {
        assert_eq!(course.marks().await, before);
        let moves = course.teacher.remove_student(class("C"), id("s302"), dry_run, "").await.unwrap().moves;
        assert!(
            moves
                .iter()
                .any(|change| change.after.student == id("s301") && change.in_words() == ["missing", "100"]),
            "{moves:?}"
        );
    }
}

#[tokio::test]
async fn entering_a_file_of_an_ungradable_hand_in_again_uses_no_attempt() {
    let course = Course::new(Rules { attempts: Some(2), ..Rules::default() }, &["s101"]).await;
    course.import(&[HandIn { work: Err("it has two programs".into()), ..file("s101", "20") }]).await;
    for source in ["20", FULL, "20"] {
        course.enter("s101", source, None).await;
    }
    let mark = course.gradebook().await.remove(0);
    assert_eq!((mark.fraction_or_status(), mark.attempts), ("100/100".into(), 2));
}

#[tokio::test]
async fn removing_a_part_warns_of_the_overrides_that_covered_it() {
    let course = Course::with_classes(Rules::default()).await;
    course.set_parts(&["w", "x"]).await;
    course.rule(Decision::Score(name("A/hw"), id("s101"), Some(Points::whole(100)))).await;
    let warnings = texts(course.set_parts(&["w"]).await.warnings.iter());
    assert!(warnings.contains("the mark that you set for s101 included x"), "{warnings}");
    assert_eq!(texts(course.set_parts(&["w", "x"]).await.warnings.iter()), "");
}

#[tokio::test]
async fn publishing_again_lists_the_marks_that_change() {
    let course = Course::new(dated(Policy::Best), &["s101", "s102"]).await;
    course.enter("s101", FULL, Some(march(15))).await;
    assert!(course.publish().await.notes.is_empty());
    course.rule(Decision::Score(course.assignment.clone(), id("s101"), Some(Points::whole(60)))).await;
    assert_eq!(
        texts(course.publish().await.notes.iter()),
        "the published mark of s101 changes from 80/100 to 60/100"
    );
    // The work was late, but no penalty comes off an override.
    assert_eq!(course.gradebook().await[0].student_note.as_deref(), Some("set by a teacher"));
}

#[tokio::test]
async fn removing_a_student_names_the_marks_that_leave_the_term() {
    let course = Course::with_classes(Rules::default()).await;
    course.enter("s101", FULL, None).await;
    let changes = course.teacher.remove_student(class("A"), id("s101"), true, "").await.unwrap();
    assert!(texts(changes.warnings.iter()).ends_with("term gradebook of A: 100/100 in A/hw"));
}
