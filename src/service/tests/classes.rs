//! Classes, moves and merges.

use jiff::Timestamp;

use super::course::*;
use crate::model::{
    AssignmentEdit, AssignmentPair, Decision, Enrolment, HandInReceipt, Mark, MarkHistory, Member, Move,
    NewPublication, Points, Policy, Rematched, Result, Rules, SetFor, StudentChanges, Transfer,
};

impl Course {
    async fn add(&self, to: &str, lines: &[&str]) -> Result<StudentChanges> {
        self.teacher
            .add_students(
                Enrolment { class: class(to), members: members(lines), must_change: true, dry_run: false },
                "",
            )
            .await
    }

    /// Each pair is an old and a new assignment.
    async fn transfer(
        &self,
        student: &str,
        from: &str,
        to: &str,
        pairs: &[[&str; 2]],
    ) -> Result<StudentChanges> {
        let pairs =
            pairs.iter().map(|[from, to]| AssignmentPair { from: name(from), to: name(to) }).collect();
        self.teacher
            .move_student(
                Transfer { student: id(student), from: class(from), to: class(to), pairs, dry_run: false },
                "",
            )
            .await
    }
}

/// As in `B/hw 100 80`.
fn brief(changes: &StudentChanges) -> Vec<String> {
    let words = |Move { assignment, before, after, .. }: &Move| {
        format!("{assignment} {} {}", before.score_or_status(), after.score_or_status())
    };
    changes.moves.iter().map(words).collect()
}

#[tokio::test]
async fn a_late_joiner_is_in_every_assignment_and_claims_the_work_that_came_before() {
    let first = Course::with_classes(Rules::default()).await;
    let second = first.for_class("A/two", &["x"], Rules::default()).await;
    first.import(&[moodle("7", "Pupil Three", "50")]).await;
    let changes = first.add("A", &["s103,Pupil Three"]).await.unwrap();
    assert_eq!(changes.rematched, [Rematched { from: id("7"), to: id("s103") }]);
    assert_eq!(first.marks().await, "s101 missing, s102 missing, s103 50");
    assert_eq!(second.marks().await, "s101 missing, s102 missing, s103 missing");
    refused(first.add("A", &["S103"]).await, "in the class A already");
}

#[tokio::test]
async fn a_name_is_corrected_everywhere_but_on_somebody_elses_number() {
    let course = Course::with_classes(Rules::default()).await;
    let own = course.also("own", Rules::default(), &["s101,Pupil Middle One", "12,Another Pupil"]).await;
    course.add("A", &["12,Pupil Twelve"]).await.unwrap();
    course.add("B", &["s101"]).await.unwrap();
    course.add("A", &["s101,Pupil Uno", "12,Pupil Doce"]).await.unwrap();
    let names = |marks: Vec<Mark>| Vec::from_iter(marks.into_iter().filter_map(|mark| mark.name));
    assert_eq!(names(own.gradebook().await), ["Another Pupil", "Pupil Uno"]);
    assert_eq!(course.teacher.members(&class("B")).await.unwrap()[0].name.as_deref(), Some("Pupil Uno"));
    assert_eq!(course.import(&[moodle("9", "Pupil Uno", "20")]).await[0].student, id("s101"));
}

#[tokio::test]
async fn a_class_with_nobody_left_lets_nobody_in_and_keeps_their_work() {
    let course =
        Course::with_classes(Rules::default()).await.for_class("B/hw", &["w"], Rules::default()).await;
    course.enter("s201", "30", None).await;
    let student = course.student("s201").await;
    course.teacher.remove_student(class("B"), id("S201"), false, "").await.unwrap();
    refused(
        student.submit(course.submission("s201", program(FULL)), Timestamp::now()).await,
        "not on the roster",
    );
    assert_eq!(course.gradebook().await[0].note.as_deref(), Some("not on the roster"));
    course.add("B", &["s201"]).await.unwrap();
    assert_eq!(course.marks().await, "s201 30");
}

#[tokio::test]
async fn a_move_takes_work_and_rulings_along_and_says_what_changed() {
    let old = Course::with_classes(Rules { due: Some(march(20)), ..dated(Policy::Best) }).await;
    let only_in_a = old.for_class("A/two", &["x"], Rules::default()).await;
    old.save_suite(2).await;
    let new = old.for_class("B/hw", &["w"], dated(Policy::Best)).await;
    let copied = old.enter("s101", FULL, Some(march(9))).await.id;
    old.rule(Decision::Void(copied)).await;
    old.enter("s101", "50", Some(march(15))).await;
    only_in_a.enter("s101", "20", None).await;
    old.teacher
        .publish(NewPublication { assignment: name("A/hw"), force: false, dry_run: false }, "")
        .await
        .unwrap();

    let changes = old.transfer("s101", "A", "B", &[]).await.unwrap();
    assert_eq!(brief(&changes), ["B/hw 50 40"]);
    assert!(changes.notes[0].text.contains("stays in A/two"));
    assert_eq!([old.marks().await, new.marks().await], ["s102 missing", "s101 40, s201 missing"]);
    let own = old.student("s101").await.marks(&id("s101"), "", 10).await.unwrap().remove(0);
    assert_eq!(MarkHistory::from(own).assignment, name("B/hw"));

    old.for_class("B/two", &["x"], Rules::default()).await;
    assert_eq!(
        brief(&old.transfer("s101", "A", "B", &[]).await.unwrap()),
        ["B/two 20 20", "B/two missing 20"]
    );
    refused(old.transfer("s101", "A", "B", &[]).await, "not in the class A");
}

#[tokio::test]
async fn the_old_classs_download_changes_nothing_after_a_move() {
    let old = Course::with_classes(Rules { policy: Policy::Last, ..Rules::default() }).await;
    let new = old.for_class("B/hw", &["w"], Rules { policy: Policy::Last, ..Rules::default() }).await;
    let download = [moodle("7", "Pupil One", "20"), file("s102", "%PDF")];
    old.import(&download).await;
    for student in ["s101", "s102"] {
        old.transfer(student, "A", "B", &[]).await.unwrap();
        new.enter(student, "50", None).await;
    }
    assert!(old.import(&download).await.iter().all(HandInReceipt::is_in_order));
    assert_eq!([old.marks().await, new.marks().await], ["", "s101 50, s102 50, s201 missing"]);
    old.import(&[moodle("7", "Pupil One", "30")]).await;
    assert_eq!(new.marks().await, "s101 30, s102 50, s201 missing");
    old.transfer("s101", "B", "A", &[]).await.unwrap();
    old.import(&download).await;
    assert_eq!([old.marks().await, new.marks().await], ["s101 30", "s102 50, s201 missing"]);
}

#[tokio::test]
async fn a_move_that_could_go_two_ways_is_refused_until_the_teacher_says_which() {
    let old = Course::with_classes(Rules::default()).await;
    let resit = old.for_class("A/resit", &["w"], Rules::default()).await;
    old.for_class("B/hw", &["w"], Rules::default()).await;
    old.enter("s101", "20", None).await;
    resit.enter("s101", "30", None).await;
    refused(old.transfer("s101", "A", "B", &[]).await, "would both go to B/hw");
    old.for_class("B/resit", &["w"], Rules::default()).await;
    refused(old.transfer("s101", "A", "B", &[]).await, "could go to any of B/hw and B/resit");
    refused(old.transfer("s101", "A", "C", &[]).await, "no class named \"C\"");
    assert_eq!(old.marks().await, "s101 20, s102 missing");
    let changes = old.transfer("s101", "A", "B", &[["A/resit", "B/resit"]]).await.unwrap();
    assert_eq!(brief(&changes), ["B/hw 20 20", "B/resit 30 30"]);
}

#[tokio::test]
async fn a_merge_joins_work_and_tokens_and_holds_for_later_work() {
    let course = Course::with_classes(Rules::default()).await;
    course.add("A", &["octo-1"]).await.unwrap();
    course.import(&[file("octo-1", "50"), file("s101", "20")]).await;
    let secret = course.token("octo-1").await;
    let changes = course.teacher.merge_students(id("octo-1"), id("s101"), false, "").await.unwrap();
    assert_eq!(brief(&changes), ["A/hw 50 50", "A/hw 20 50"]);
    assert_eq!(course.service.authenticate(Some(&secret)).await.unwrap().holder().student, Some(id("s101")));

    refused(course.add("A", &["octo-1"]).await, "already");
    course.import(&[file("octo-1", "50")]).await;
    assert_eq!(
        (course.marks().await, course.gradebook().await[0].attempts),
        ("s101 50, s102 missing".into(), 2)
    );
    let next = course.for_class("A/two", &["x"], Rules::default()).await;
    assert_eq!(next.import(&[file("octo-1", "30")]).await[0].student, id("s101"));
    refused(
        course.teacher.merge_students(id("octo-1"), id("s102"), false, "").await,
        "no student with the id octo-1",
    );
    refused(course.teacher.merge_students(id("S101"), id("s101"), false, "").await, "nothing to merge");
}

#[tokio::test]
async fn an_assignment_with_its_own_roster_can_be_given_to_a_class() {
    let course =
        Course::with_classes(Rules::default()).await.also("own", Rules::default(), &["S101", "s109"]).await;
    course.enter("S101", "30", None).await;
    let edit = |students| {
        course.teacher.edit_assignment(
            name("own"),
            AssignmentEdit { students: Some(students), ..AssignmentEdit::default() },
        )
    };
    assert_eq!(edit(SetFor::Class(class("A"))).await.unwrap().dropped, [id("s109")]);
    assert_eq!(course.marks().await, "s101 30, s102 missing");
    refused(edit(SetFor::Roster(members(&["s109"]))).await, "the class A");
}

#[tokio::test]
async fn an_archived_class_keeps_its_marks_and_takes_nothing_new() {
    let course = Course::with_classes(Rules::default()).await;
    course.enter("s101", "30", None).await;
    course.teacher.archive_class(class("A"), true).await.unwrap();
    let student = course.student("s101").await;
    refused(student.submit(course.submission("s101", program(FULL)), Timestamp::now()).await, "archived");
    refused(course.add("A", &["s103"]).await, "archived");
    refused(course.transfer("s201", "B", "A", &[]).await, "archived");
    assert_eq!(course.teacher.assignments(false, "", 10).await.unwrap(), []);
    assert_eq!(course.marks().await, "s101 30, s102 missing");
    course.teacher.archive_class(class("A"), false).await.unwrap();
    course.add("A", &["s103"]).await.unwrap();
}

#[tokio::test]
async fn an_id_is_one_person_in_every_class() {
    let course = Course::with_classes(Rules::default()).await;
    course.add("A", &["12,Pupil Twelve"]).await.unwrap();
    refused(course.add("B", &["12,Another Pupil"]).await, "12 is Pupil Twelve in the class A");
    refused(course.add("B", &["q1", "Q1"]).await, "one id");
    refused(course.teacher.create_class(class("a"), Vec::new(), "").await, "the class A exists");
    assert!(course.add("B", &["12,Twelve Pupil"]).await.unwrap().notes.is_empty());
    let confirmed = Member::confirmed(members(&["s101,Another Pupil"]), true);
    let changes = course
        .teacher
        .add_students(
            Enrolment { class: class("B"), members: confirmed, must_change: true, dry_run: false },
            "",
        )
        .await
        .unwrap();
    assert!(changes.notes[0].text.contains("Pupil One in the class A"));
    refused(course.transfer("s101", "A", "B", &[]).await, "Another Pupil in B");
}

#[tokio::test]
async fn a_download_that_is_first_graded_after_a_move_follows_the_student() {
    let old = Course::with_classes(Rules::default()).await;
    let new = old.for_class("B/hw", &["w"], Rules::default()).await;
    old.transfer("s101", "A", "B", &[]).await.unwrap();
    let download = [moodle("7", "Pupil One", "20"), moodle("8", "Pupil Two", "30")];
    for _ in 0..2 {
        assert!(old.import(&download).await.iter().all(HandInReceipt::is_in_order));
        assert_eq!([old.marks().await, new.marks().await], ["s102 30", "s101 20, s201 missing"]);
    }
}

#[tokio::test]
async fn a_move_lets_no_exam_result_out_and_hides_none() {
    let exam = |closes| Rules { exam: true, closes, ..Rules::default() };
    let old = Course::with_classes(exam(Some(in_hours(1)))).await;
    let homework = old.for_class("B/hw", &["w"], Rules::default()).await;
    old.enter("s101", "20", None).await;
    old.rule(Decision::Extend(name("A/hw"), id("s101"), in_hours(2))).await;
    old.publish().await;
    assert!(old.transfer("s101", "A", "B", &[]).await.unwrap().notes[0].text.contains("is an exam"));
    assert_eq!(homework.marks().await, "s101 missing, s201 missing");

    old.for_class("B/exam", &["w"], exam(Some(march(1))))
        .await
        .teacher
        .publish(NewPublication { assignment: name("B/exam"), force: false, dry_run: false }, "")
        .await
        .unwrap();
    old.transfer("s101", "A", "B", &[["A/hw", "B/exam"]]).await.unwrap();
    let published = async |student| {
        let marks = old.student(student).await.marks(&id(student), "", 10).await.unwrap();
        Vec::from_iter(
            marks
                .into_iter()
                .flat_map(|marks| MarkHistory::from(marks).published)
                .map(|given| given.mark.score),
        )
    };
    assert_eq!([published("s101").await, published("s201").await], [[None], [None]]);
}

#[tokio::test]
async fn a_merge_refuses_rulings_that_disagree_and_keeps_the_one_that_is_left() {
    let course = Course::with_classes(Rules::default()).await;
    course.rule(Decision::Score(name("A/hw"), id("s101"), Some(Points::whole(90)))).await;
    course.rule(Decision::Excuse(name("A/hw"), id("s102"))).await;
    refused(course.teacher.merge_students(id("s102"), id("s101"), false, "").await, "disagree");
    course.rule(Decision::Score(name("A/hw"), id("s102"), None)).await;
    course.teacher.merge_students(id("s102"), id("s101"), false, "").await.unwrap();
    assert_eq!(course.marks().await, "s101 90");
}
