//! Two people never come to share an id or a mark unless a teacher says that they are one person.

use jiff::Timestamp;

use super::course::*;
use crate::model::{
    Advice, AssignmentEdit, Enrolment, HandIn, Import, ImportMode, Imported, Member, Rematched, Result,
    Rules, SetFor,
};

#[track_caller]
fn asks<T>(result: Result<T>, words: &str) {
    assert_eq!(result.as_ref().err().and_then(|error| error.note().advice), Some(Advice::ConfirmSamePerson));
    refused(result, words);
}

impl Course {
    /// Each match is an id in the download and a student.
    async fn import_matching(
        &self,
        hand_ins: &[HandIn],
        matches: &[[&str; 2]],
        same_person: bool,
    ) -> Result<Imported> {
        let manual_matches =
            matches.iter().map(|[from, to]| Rematched { from: id(from), to: id(to) }).collect();
        let import = Import { manual_matches, same_person, ..Import::new(self.scope(), ImportMode::Store) };
        let imported = self.teacher.import(import, hand_ins.into(), Timestamp::now()).await?;
        // Importing the same work again waits for its runs.
        self.import(hand_ins).await;
        Ok(imported)
    }
}

#[tokio::test]
async fn an_id_that_a_class_has_under_another_name_needs_confirming_on_every_list() {
    let course = Course::with_classes(Rules::default()).await;
    let teacher = &course.teacher;
    let clash = "is Pupil One in the class A, not Pupil Nine";
    for line in ["s101,Pupil Nine", "S101,Pupil Nine"] {
        asks(teacher.create_class(class("C"), members(&[line]), "").await, clash);
        asks(
            teacher
                .add_students(
                    Enrolment {
                        class: class("B"),
                        members: members(&[line]),
                        must_change: true,
                        dry_run: false,
                    },
                    "",
                )
                .await,
            clash,
        );
    }
    let own = course.also("own", Rules::default(), &[]).await;
    let edit = AssignmentEdit {
        students: Some(SetFor::Roster(members(&["s101,Pupil Nine"]))),
        ..Default::default()
    };
    asks(teacher.edit_assignment(own.assignment, edit).await, clash);
    assert_eq!(teacher.classes("", 10).await.unwrap().len(), 2);

    teacher.create_class(class("C"), members(&["s101,One Pupil"]), "").await.unwrap();
    let confirmed = Member::confirmed(members(&["s101,Pupil Nine"]), true);
    let changes = teacher
        .add_students(
            Enrolment { class: class("B"), members: confirmed, must_change: true, dry_run: false },
            "",
        )
        .await
        .unwrap();
    assert_eq!(changes.added, [id("s101")]);
    teacher.create_class(class("D"), members(&["s101,Pupil Nine"]), "").await.unwrap();
}

#[tokio::test]
async fn the_id_of_a_student_who_left_with_work_is_not_given_to_another_unasked() {
    let course = Course::with_classes(Rules::default()).await;
    course.enter("s101", FULL, None).await;
    course.teacher.remove_student(class("A"), id("s101"), false, "").await.unwrap();
    asks(
        course
            .teacher
            .add_students(
                Enrolment {
                    class: class("A"),
                    members: members(&["s101,Pupil Nine"]),
                    must_change: true,
                    dry_run: false,
                },
                "",
            )
            .await,
        "Pupil One",
    );
    course
        .teacher
        .add_students(
            Enrolment {
                class: class("A"),
                members: members(&["s101,Pupil One"]),
                must_change: true,
                dry_run: false,
            },
            "",
        )
        .await
        .unwrap();
}

#[tokio::test]
async fn an_import_keeps_a_stranger_apart_from_another_class_with_the_same_user_name() {
    let course =
        Course::with_classes(Rules::default()).await.for_class("B/hw", &["w"], Rules::default()).await;
    let on_blackboard = |user, name| {
        let mut hand_in = moodle(user, name, "50");
        hand_in.author.platform = Some("blackboard".into());
        hand_in
    };
    course.import(&[on_blackboard("s101", "Pupil Nine"), on_blackboard("s102", "Pupil Two")]).await;
    assert_eq!(course.marks().await, "blackboard:s101 50, s102 50, s201 missing");
}

#[tokio::test]
async fn a_second_canvas_account_is_matched_to_a_student_only_once_confirmed() {
    let course = Course::new(Rules::default(), &["s101,Pupil One", "s102,Pupil Two"]).await;
    course
        .import_matching(&[canvas("7", "sevenpupil", 900, false, "20")], &[["7", "s101"]], false)
        .await
        .unwrap();

    let second = [canvas("8", "onepupil", 901, false, FULL)];
    let receipt = course.import(&second).await.remove(0);
    assert!(
        !receipt.is_in_order() && receipt.notes.texts().concat().contains("s101, who has another account")
    );
    asks(course.import_matching(&second, &[["8", "s101"]], false).await, "s101 has the canvas account 7");
    assert_eq!(course.marks().await, "8 100, s101 20, s102 missing");

    course.import_matching(&second, &[["8", "s101"]], true).await.unwrap();
    course.import_matching(&second, &[["8", "s101"]], false).await.unwrap();
    assert_eq!(course.marks().await, "s101 100, s102 missing");
}

#[tokio::test]
async fn two_students_swap_accounts_without_a_question() {
    let course = Course::new(Rules::default(), &["s101,Pupil One", "s102,Pupil Two"]).await;
    let download = [canvas("7", "onepupil", 900, false, "20"), canvas("8", "twopupil", 901, false, "30")];
    course.import(&download).await;
    course.import_matching(&download, &[["7", "s102"], ["8", "s101"]], false).await.unwrap();
    assert_eq!(course.marks().await, "s101 30, s102 20");
}
