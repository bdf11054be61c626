//! What students and a projector are shown, and what a teacher is told about that beforehand.

use super::course::*;
use crate::model::{
    Advice, AssignmentEdit, Decision, NewPublication, NewTry, Points, RuleChanges, Rules, Run, SourceFile,
    Stage, TaskName, VisibleMarks, Withheld, Work,
};

async fn exam(closes_in_hours: Option<i64>) -> Course {
    let course =
        Course::with_classes(Rules { exam: true, closes: closes_in_hours.map(in_hours), ..Rules::default() })
            .await;
    course.enter("s101", "50", None).await;
    course
}

impl Course {
    async fn visible_to(&self, student: &str) -> VisibleMarks {
        self.student(student).await.shown_mark(&self.scope()).await.unwrap().marks
    }

    async fn may_be_projected(&self) -> bool {
        self.teacher.grid(&self.scope()).await.unwrap().may_be_projected
    }

    async fn warnings_about(&self, rules: RuleChanges) -> String {
        let edit = AssignmentEdit { rules, dry_run: true, ..AssignmentEdit::default() };
        self.teacher.edit_assignment(self.assignment.clone(), edit).await.unwrap().warnings.texts().concat()
    }
}

#[tokio::test]
async fn the_warning_about_an_open_exam_is_there_before_anything_is_published() {
    let course = exam(None).await;
    let dry_run = NewPublication { assignment: name("A/hw"), force: false, dry_run: true };
    let warnings = course.teacher.publish(dry_run, "").await.unwrap().warnings;
    assert_eq!(warnings[0].advice, Some(Advice::SetClosingTime));
    assert_eq!(course.visible_to("s101").await.current, Err(Withheld::UntilPublished));
}

#[tokio::test]
async fn a_projector_shows_an_exam_only_once_it_is_published_and_nobody_can_sit_it() {
    let course = exam(Some(1)).await;
    course.publish().await;
    assert!(!course.may_be_projected().await);
    course.set_clock_ahead(2);
    assert!(course.may_be_projected().await);
    course.rule(Decision::Extend(name("A/hw"), id("s102"), in_hours(3))).await;
    assert!(!course.may_be_projected().await);

    let never_closes = exam(None).await;
    never_closes.publish().await;
    assert!(!never_closes.may_be_projected().await);
}

#[tokio::test]
async fn every_edit_that_would_reveal_an_exam_has_a_warning() {
    let course = exam(Some(1)).await;
    course.publish().await;
    let not_an_exam = || RuleChanges { exam: Some(false), ..RuleChanges::default() };
    let closing = |closes| RuleChanges { closes: Some(closes), ..RuleChanges::default() };
    for change in [not_an_exam(), closing(None), closing(Some(in_hours(-1)))] {
        assert!(course.warnings_about(change).await.contains("shows 2 students their scores"));
    }
    assert_eq!(course.warnings_about(closing(Some(in_hours(5)))).await, "");
    assert_eq!(course.visible_to("s101").await.current, Err(Withheld::UntilClosed));

    let never_closes = exam(None).await;
    never_closes.publish().await;
    assert!(never_closes.warnings_about(not_an_exam()).await.contains("is still open"));
}

#[tokio::test]
async fn after_a_void_the_teacher_is_told_exactly_what_the_student_sees() {
    let course = Course::with_classes(Rules::default()).await;
    let run = course.enter("s101", FULL, None).await.id;
    course.publish().await;
    course.rule(Decision::Void(run)).await;
    course.rule(Decision::Score(name("A/hw"), id("s101"), Some(Points::whole(5)))).await;
    let told = course.teacher.student_work(&course.scope(), &id("s101")).await.unwrap().visible;
    for marks in [told, course.visible_to("s101").await] {
        assert_eq!(marks.published.as_ref().unwrap().fraction_or_status(), "100/100");
        assert_eq!(marks.changed_since_publishing().unwrap().fraction_or_status(), "missing");
    }
}

#[tokio::test]
async fn homework_on_an_exams_problem_gives_no_help_to_those_who_are_sitting_it() {
    let homework = Course::with_classes(Rules::default()).await;
    let run = homework.enter("s101", "20+30 wrong", None).await.id;
    let student = homework.student("s101").await;
    let has_help = async || {
        let scope = homework.scope();
        let task = TaskName { assignment: homework.assignment.clone(), part: None };
        let views = [
            Run::from(student.run(run).await.unwrap()),
            student.shown_run(run).await.unwrap().run,
            student.shown_mark(&scope).await.unwrap().counted.remove(0).run,
            student.task(&task, 1).await.unwrap().submissions.remove(0).1,
        ];
        assert!(views.iter().all(|view| view.score().is_some()));
        let Work::Program(program) = program("0") else { unreachable!() };
        let input = Some(SourceFile { file_name: "input".into(), source: "2 3 1 1 2 3".into() });
        let tried = Box::pin(student.try_program(NewTry {
            scope,
            part: None,
            program,
            input,
            test: None,
            trace: false,
        }))
        .await
        .unwrap();
        let has_answer = tried.cases[0].answer.is_some();
        assert!(views.iter().all(|view| view.counterexample().is_some() == has_answer));
        has_answer
    };
    // The suite `x` is another, but its problem is the same.
    let hour = Rules { exam: true, opens: Some(in_hours(1)), closes: Some(in_hours(3)), ..Rules::default() };
    homework.for_class("B/exam", &["x"], Rules { exam: true, ..Rules::default() }).await;
    homework.for_class("A/exam", &["x"], hour).await;
    assert!(Box::pin(has_help()).await);
    homework.set_clock_ahead(2);
    assert!(!Box::pin(has_help()).await);
    homework.set_clock_ahead(4);
    assert!(Box::pin(has_help()).await);
    homework.rule(Decision::Extend(name("A/exam"), id("s101"), in_hours(5))).await;
    assert!(!Box::pin(has_help()).await);
}

#[tokio::test]
async fn an_exam_that_is_published_early_gives_out_the_marks_as_they_are_when_it_closes() {
    let course = exam(Some(1)).await;
    course.publish().await;
    course.rule(Decision::Score(name("A/hw"), id("s102"), Some(Points::whole(5)))).await;
    course.enter("s101", FULL, None).await;
    course.enter("s102", "20", None).await;
    course.rule(Decision::Void(course.enter("s102", "50", None).await.id)).await;
    course.set_clock_ahead(2);
    let afterwards =
        course.teacher.submit(course.submission("s102", program(FULL)), in_hours(2)).await.unwrap();
    course.teacher.wait_for(afterwards.run.id, Stage::Scored).await.unwrap();
    for (student, published) in [("s101", "100/100"), ("s102", "20/100")] {
        assert_eq!(course.visible_to(student).await.published.unwrap().fraction_or_status(), published);
    }
}

#[tokio::test]
async fn an_exams_failing_input_gets_a_verdict_and_a_replay_only_once_it_has_been_shown() {
    let course = exam(None).await;
    let run = course.enter("s101", "20+30 wrong fragile", None).await;
    let failing = run.counterexample().unwrap().input.clone();
    let student = course.student("s101").await;
    let has_a_verdict = async |input: &str| {
        let Work::Program(program) = program("0") else { unreachable!() };
        let input = Some(SourceFile { file_name: "input".into(), source: input.to_owned().into() });
        let new = NewTry { input, ..NewTry::new(course.scope(), None, program) };
        Box::pin(student.try_program(new)).await.unwrap().cases[0].verdict.is_some()
    };
    let replayed = async || {
        let tried = Box::pin(crate::service::Caller::Student(student.clone()).replay(run.id, None)).await;
        tried.is_ok_and(|tried| tried.cases[0].name == "failing input")
    };
    assert!(!Box::pin(has_a_verdict(&failing)).await && !Box::pin(replayed()).await);
    course.publish().await;
    assert!(Box::pin(has_a_verdict(&failing)).await && Box::pin(replayed()).await);
    assert!(!Box::pin(has_a_verdict("77 5 2 1 4 1")).await);
}
