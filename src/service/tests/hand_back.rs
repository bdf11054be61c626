//! The term's gradebook, students' pages, and the work that counts.

use super::course::*;
use crate::formats::gradebooks::term_csv;
use crate::model::{Decision, Points, Policy, ReportSubject, RuleChanges, Rules, RunId, Weight};

impl Course {
    async fn term(&self) -> String {
        String::from_utf8(term_csv(&self.teacher.term_gradebook(class("A")).await.unwrap(), false)).unwrap()
    }

    async fn page_for(&self, student: &str) -> (Vec<String>, String) {
        let report = self.teacher.report(ReportSubject::Student(self.scope(), id(student))).await.unwrap();
        (report.notes.iter().map(|note| note.text.clone()).collect(), text(report))
    }

    async fn counted_runs(&self) -> Vec<RunId> {
        self.teacher.counted_work(&self.scope()).await.unwrap().work.iter().map(|work| work.run).collect()
    }
}

#[tokio::test]
async fn the_term_weighs_each_mark_and_leaves_out_what_is_excused() {
    let homework =
        Course::with_classes(Rules { weight: Weight::new(0.125).unwrap(), ..Rules::default() }).await;
    let exam = homework.for_class("A/exam", &["w", "x"], Rules::default()).await;
    homework.enter("s101", "20+30", None).await;
    exam.enter_part("s101", "x", "30", None).await;
    exam.enter_part("s102", "w", FULL, None).await;
    assert_eq!(
        exam.term().await,
        "student,name,A/hw,A/exam,total\ns101,Pupil One,6.25,30,36.25\ns102,Pupil Two,,100,100\n"
    );

    homework.rule(Decision::Excuse(name("A/hw"), id("s102"))).await;

    exam.change_rules(RuleChanges { weight: Weight::new(2.0).ok(), ..RuleChanges::default() }).await;
    assert_eq!(
        exam.term().await,
        "student,name,A/hw,A/exam,total,out_of\ns101,Pupil One,6.25,60,66.25,412.5\ns102,Pupil Two,excused,200,200,400\n"
    );
}

#[tokio::test]
async fn a_total_with_an_unsettled_mark_in_it_is_blank() {
    let first = Course::with_classes(Rules::default()).await;
    let second = first.for_class("A/two", &["x"], Rules::default()).await;
    first.import(&[file("s101", FULL), file("s102", FULL), file("s999", FULL)]).await;
    second.import(&[file("s101", "panic"), file("s102", "%PDF")]).await;
    first.teacher.rename_assignment(name("A/two"), name("total"), "").await.unwrap();
    assert_eq!(
        first.term().await,
        "student,name,A/hw,assignment total,total\ns101,Pupil One,100,,\ns102,Pupil Two,100,,\n"
    );
    assert!(first.teacher.term_gradebook(class("A")).await.unwrap().notes[0].text.contains("s999"));
}

#[tokio::test]
async fn a_students_page_has_their_mark_and_comments_and_nothing_private() {
    let course = Course::with_classes(dated(Policy::Best)).await;
    let first = course.enter("s101", "20 first", Some(march(9))).await.id;
    course.enter("s101", "50 second", Some(march(11))).await;
    course.enter("s101", "0 third", Some(march(12))).await;
    course.teacher.add_comment(comment_on(first, "<b>start again</b>"), "").await.unwrap();
    let (notes, page) = course.page_for("s101").await;
    assert_eq!(notes, [""; 0]);
    for shown in ["Pupil One", "40/100", "20% off", "50 second", "&lt;b&gt;start again", "case-0"] {
        assert!(page.contains(shown), "{shown}");
    }
    assert!(!page.contains("case-30") && !page.contains("0 third"));

    course.rule(Decision::Score(name("A/hw"), id("s101"), Some(Points::whole(77)))).await;
    assert!(course.page_for("s101").await.0[0].contains("says 40, not 77"));
    course.publish().await;
    let (_, page) = course.page_for("s101").await;
    assert!(page.contains("77/100") && !page.contains("a reason"));
    let own = course.student("s101").await.report(ReportSubject::Student(course.scope(), id("s101"))).await;
    assert_eq!(text(own.unwrap()), page);
}

#[tokio::test]
async fn an_unpublished_exams_page_does_not_tell_which_work_is_best() {
    let course = Course::with_classes(Rules { exam: true, ..Rules::default() }).await;
    let best = course.enter("s101", "50 first", None).await.id;
    course.enter("s101", "20 second", None).await;
    course.teacher.add_comment(comment_on(best, "well done"), "").await.unwrap();
    let (notes, page) = course.page_for("s101").await;
    assert!(notes[0].contains("not published") && page.contains("20 second"));
    assert!(["50 first", "/100", "well done"].iter().all(|secret| !page.contains(secret)), "{page}");
}

#[tokio::test]
async fn the_work_that_counts_follows_the_policy_and_the_rulings() {
    let course = Course::with_classes(Rules::default()).await;
    let mut runs = Vec::new();
    for source in ["20", "50", "0"] {
        runs.push(course.enter("s101", source, None).await.id);
    }
    for (policy, counted) in
        [(Policy::Best, &runs[1..2]), (Policy::BestPerSubtask, &runs[..2]), (Policy::Last, &runs[2..])]
    {
        course.change_rules(RuleChanges { policy: Some(policy), ..RuleChanges::default() }).await;
        assert_eq!(course.counted_runs().await, counted);
    }
    course.rule(Decision::Void(runs[2])).await;
    let pending = course.enter("s102", "panic", None).await.id;
    assert_eq!(course.counted_runs().await, [runs[1], pending]);
}
