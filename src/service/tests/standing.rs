//! What a student is told of their assignments, and their tries.

use jiff::Timestamp;

use super::course::*;
use crate::model::{
    Decision, Filter, Limit, Limits, ListedAssignment, NewSubmission, NewTry, Points, Policy, Rules, Run,
    RunId, SourceFile, Stage, Standing,
};
use crate::service::Student;

async fn listed(student: &Student) -> Vec<(String, Standing)> {
    let own = student.assignments("", 10).await.unwrap().into_iter().map(ListedAssignment::from);
    own.map(|own| (own.assignment.name.into(), own.standing.unwrap())).collect()
}

async fn score_so_far(student: &Student) -> Option<String> {
    listed(student).await[0].1.score.map(|score| score.to_string())
}

impl Course {
    fn try_with(&self, input: Option<&'static str>) -> NewTry {
        let file =
            |name: &str, text: &'static str| SourceFile { file_name: name.into(), source: text.into() };
        let input = input.map(|input| file("mine.txt", input));
        NewTry {
            scope: self.scope(),
            part: None,
            program: file("main.py", "20").into(),
            input,
            test: None,
            trace: false,
        }
    }
}

#[tokio::test]
async fn a_student_lists_what_has_opened_to_them_with_their_own_time_and_attempts() {
    let course = Course::with_classes(Rules { attempts: Some(2), ..dated(Policy::Best) }).await;
    course.for_class("A/later", &["w"], Rules { opens: Some(in_hours(1)), ..Rules::default() }).await;
    course.for_class("B/hw", &["w"], Rules::default()).await;
    course.enter("s101", "50", Some(march(13))).await;
    course.rule(Decision::Extend(name("A/hw"), id("s101"), march(12))).await;
    let student = course.student("s101").await;
    let [(name, own)] = &listed(&student).await[..] else { panic!("expected one assignment") };
    assert_eq!(
        (name.as_str(), own.due, own.parts[0].attempts_left, own.score),
        ("A/hw", Some(march(12)), Some(1), Some(Points::whole(40)))
    );
}

#[tokio::test]
async fn a_score_that_a_teacher_has_set_shows_only_while_it_is_published() {
    let course = Course::with_classes(Rules::default()).await;
    course.enter("s101", "50", None).await;
    course.rule(Decision::Score(name("A/hw"), id("s101"), Some(Points::whole(70)))).await;
    let student = course.student("s101").await;
    assert_eq!(score_so_far(&student).await.as_deref(), Some("50"));
    course.publish().await;
    assert_eq!(score_so_far(&student).await.as_deref(), Some("70"));
    course.teacher.unpublish(name("A/hw"), "").await.unwrap();
    assert_eq!(score_so_far(&student).await.as_deref(), Some("50"));
    assert!(student.marks(&id("s101"), "", 10).await.unwrap().is_empty());
    refused(course.teacher.unpublish(name("A/hw"), "").await, "not published");
}

#[tokio::test]
async fn an_exam_that_is_published_shows_nothing_new_until_the_last_extension_ends() {
    let course =
        Course::with_classes(Rules { exam: true, closes: Some(march(10)), ..Rules::default() }).await;
    let run = course.enter("s101", "50", Some(march(9))).await.id;
    course.rule(Decision::Extend(name("A/hw"), id("s102"), in_hours(1))).await;
    assert!(course.publish().await.warnings[0].text.contains("still open"));
    let student = course.student("s101").await;
    let sees = async || {
        let marks = student.marks(&id("s101"), "", 10).await.unwrap();
        let run = Run::from(student.run(run).await.unwrap());
        [!marks.is_empty(), run.score().is_some(), score_so_far(&student).await.is_some()]
    };
    assert_eq!(sees().await, [false; 3]);
    course.rule(Decision::Extend(name("A/hw"), id("s102"), march(11))).await;
    assert_eq!(sees().await, [true; 3]);
}

#[tokio::test]
async fn another_attempt_is_for_one_student_and_one_part() {
    let course = Course::with_classes(Rules::default()).await;
    let test = course.for_class("A/test", &["w", "x"], Rules { attempts: Some(1), ..Rules::default() }).await;
    for (student, part) in [("s101", "w"), ("s101", "x"), ("s102", "w")] {
        test.enter_part(student, part, "20", None).await;
    }
    test.rule(Decision::Attempts(name("A/test"), id("s101"), 1, Some(suite("w")))).await;
    let again = async |student: &str, part: &str| {
        let submission = NewSubmission { part: Some(suite(part)), ..test.submission(student, program(FULL)) };
        let student = test.student(student).await;
        student
            .wait_for(Run::from(student.submit(submission, Timestamp::now()).await?.run).id, Stage::Explained)
            .await
    };
    refused(again("s101", "x").await, "you have none left");
    refused(again("s102", "w").await, "you have none left");
    again("s101", "w").await.unwrap();
    assert_eq!(test.marks().await, "s101 120, s102 20");
    test.rule(Decision::Attempts(name("A/test"), id("s101"), -1, Some(suite("w")))).await;
    assert_eq!(test.marks().await, "s101 40, s102 20");
}

#[tokio::test]
async fn a_try_runs_only_the_samples_uses_no_attempt_and_is_limited() {
    let course = Course::with_classes(Rules { attempts: Some(1), ..Rules::default() }).await;
    let student = course.student("s101").await;
    for _ in 0..Limits::default().get(Limit::TriesAMinute) {
        let tried = student.try_program(course.try_with(None)).await.unwrap();
        assert_eq!(Vec::from_iter(tried.cases.iter().map(|case| &case.name)), ["case-0"]);
    }
    refused(course.student("s101").await.try_program(course.try_with(None)).await, "20 a minute");
    course.student("s102").await.try_program(course.try_with(None)).await.unwrap();
    assert_eq!(listed(&student).await[0].1.parts[0].attempts_left, Some(1));
    assert!(student.runs(Filter::default(), RunId(i64::MAX), 10).await.unwrap().is_empty());
}

#[tokio::test]
async fn ones_own_input_gets_no_verdict_where_that_would_give_away_the_key() {
    for (exam, sheets) in [(false, false), (true, false), (false, true)] {
        let course = Course::with_classes(Rules { exam, sheets, ..Rules::default() }).await;
        let tried =
            course.student("s101").await.try_program(course.try_with(Some("2 3 1 1 2 3"))).await.unwrap();
        let [case] = &tried.cases[..] else { panic!("expected one case") };
        let is_judged = !exam && !sheets;
        assert_eq!(
            (case.output.as_str(), case.answer.is_some(), case.verdict.is_some()),
            ("ROSE", is_judged, is_judged)
        );
    }
}
