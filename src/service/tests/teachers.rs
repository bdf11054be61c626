//! Teachers who share a server: each runs their own classes and problems, and reaches nothing else.

use super::course::*;
use crate::model::{
    AssignmentEdit, CodeRequest, CountKey, CountQuery, Decision, Deletion, Enrolment, Filter, GradebookQuery,
    HistoryUnit, Member, NewCase, NewSubmission, Points, ProblemRight, Regrade, RuleChanges, Rules, RunId,
    Scope, SetFor, Settings, ShareChange, SimilarityQuery, StaffChange, TokenRequest, Transfer,
};
use crate::service::{BrowserCookies, CaseQuery, Machines, ProcessKind, Student, Teacher};

/// A member of staff, who is looked up afresh for each call, as they are in the daemon.
struct Colleague<'a>(&'a Course, String);

impl Colleague<'_> {
    async fn now(&self) -> Teacher {
        self.0.service.authenticate(Some(&self.1)).await.unwrap().teacher().unwrap()
    }
}

async fn hire<'a>(course: &'a Course, who: &str, teaches: &[&str], assists: &[&str]) -> Colleague<'a> {
    let [teaches, assists] = [teaches, assists].map(|names| names.iter().copied().map(class).collect());
    let change = StaffChange { who: who.into(), teaches, assists, ..StaffChange::default() };
    Colleague(
        course,
        course.teacher.administrator().unwrap().save_staff(change).await.unwrap().secret.unwrap(),
    )
}

fn enrolment(into: &str, members: Vec<Member>) -> Enrolment {
    Enrolment { class: class(into), members, must_change: false, dry_run: false }
}

/// `A/hw` has published work from s101, and the teacher of B has put s101 into their own class, which has `B/hw`.
async fn with_a_shared_student(course: &Course) -> (Teacher, RunId) {
    let run = course.enter("s101", FULL, None).await.id;
    course.publish().await;
    course.for_class("B/hw", &["w"], Rules::default()).await;
    let other = hire(course, "t2", &["B"], &[]).await.now().await;
    other.add_students(enrolment("B", members(&["s101"])), "").await.unwrap();
    (other, run)
}

async fn card(teacher: &Teacher, of: &str) -> String {
    let request = CodeRequest {
        class: class(of),
        student: Some(id("s101")),
        site: None,
        only_missing: false,
        dry_run: false,
    };
    teacher.create_codes(request).await.unwrap().cards.remove(0).code
}

async fn signed_in(course: &Course, code: &str) -> Option<Student> {
    let sign_in = course.service.sign_in(code, false, &BrowserCookies::default()).await.ok()?;
    let cookies = BrowserCookies { secret: Some(sign_in.secret), ..BrowserCookies::default() };
    Some(course.service.signed_in(&cookies).await.unwrap().student().unwrap())
}

async fn assignments_of(student: &Student) -> Vec<String> {
    student.assignments("", 9).await.unwrap().iter().map(|own| own.assignment().name.to_string()).collect()
}

#[tokio::test]
async fn a_teachers_card_or_token_opens_only_their_own_classes() {
    let course = Course::with_classes(Rules::default()).await;
    let (other, run) = with_a_shared_student(&course).await;
    let own_card = card(&hire(&course, "t1", &["A"], &[]).await.now().await, "A").await;
    let token = other
        .create_tokens(TokenRequest { students: vec![id("s101")], ..TokenRequest::default() })
        .await
        .unwrap();
    for secret in [card(&other, "B").await, token.tokens[0].secret.clone()] {
        let borrowed = signed_in(&course, &secret).await.unwrap();
        assert_eq!(assignments_of(&borrowed).await, ["B/hw"]);
        refused(borrowed.source(run).await, "a different class");
        refused(borrowed.statement(&course.scope()).await, "a different class");
        refused(course.submit_as(&borrowed, "0").await, "a different class");
        assert!(borrowed.marks(&id("s101"), "", 9).await.unwrap().is_empty());
        for filter in [Filter::default(), Filter { class: Some(class("A")), ..Filter::default() }] {
            assert!(borrowed.runs(filter, RunId(i64::MAX), 9).await.unwrap().is_empty());
        }
        assert_eq!(borrowed.name().await.unwrap(), None);
    }
    assert_eq!(assignments_of(&signed_in(&course, &own_card).await.unwrap()).await, ["A/hw"]);

    let for_everything = card(&course.teacher, "A").await;
    assert!(signed_in(&course, &own_card).await.is_none());
    card(&other, "B").await;
    assert_eq!(assignments_of(&signed_in(&course, &for_everything).await.unwrap()).await, ["A/hw", "B/hw"]);
    refused(
        other.create_tokens(TokenRequest { students: vec![id("s102")], ..TokenRequest::default() }).await,
        "not in",
    );
}

#[tokio::test]
async fn a_shared_student_shows_a_teacher_nothing_of_their_other_class() {
    let course = Course::with_classes(Rules::default()).await;
    let (other, _) = with_a_shared_student(&course).await;
    let of_s101 = Filter { student: Some(id("s101")), ..Filter::default() };
    for filter in [Filter::default(), of_s101] {
        assert!(other.runs(filter.clone(), RunId(i64::MAX), 9).await.unwrap().is_empty());
        assert!(other.cases(filter.clone(), (RunId(i64::MAX), 0), 9).await.unwrap().is_empty());
        let query = CountQuery {
            filter,
            unit: HistoryUnit::Runs,
            key: CountKey::Student,
            zone: jiff::tz::TimeZone::UTC,
            most: 9,
        };
        assert!(other.counts(query).await.unwrap().counts.is_empty());
    }
    let marks = other.marks(&id("s101"), "", 9).await.unwrap();
    assert_eq!(Vec::from_iter(marks.iter().map(|history| history.assignment.as_str())), ["B/hw"]);

    // Entering work under an id must not reveal whose it is.
    let scope = Scope::Assignment(name("B/hw"));
    let stranger = NewSubmission { scope: scope.clone(), ..course.submission("s102", program("50")) };
    other.submit(stranger, course.service.now()).await.unwrap();
    let book = other.gradebook(GradebookQuery::all(scope)).await.unwrap();
    assert!(book.marks.len() == 3 && book.marks.iter().all(|mark| mark.name.is_none()), "{:?}", book.marks);
    assert!(other.names_of(&[id("s101"), id("s102")]).await.unwrap().is_empty());
    assert!(other.search_students(&id("Pupil")).await.unwrap().is_empty());
    let clash = other
        .add_students(enrolment("B", members(&["s102,Somebody Else"])), "")
        .await
        .unwrap_err()
        .to_string();
    assert!(clash.contains("not yours") && !clash.contains("Pupil"), "{clash}");
}

#[tokio::test]
async fn a_teacher_changes_nothing_of_a_shared_student_in_another_class() {
    let course = Course::with_classes(Rules::default()).await;
    let (other, _) = with_a_shared_student(&course).await;
    let renamed = Member { extra_time: Some(50), ..members(&["s101,Renamed"]).remove(0) };
    other.add_students(enrolment("B", vec![renamed]), "").await.unwrap();
    let s101_in = async |of| {
        let listed = course.teacher.members(&class(of)).await.unwrap().remove(0);
        (listed.name.unwrap(), listed.extra_time)
    };
    assert_eq!(
        [s101_in("A").await, s101_in("B").await],
        [("Pupil One".into(), None), ("Renamed".into(), Some(50))]
    );
    for (assignment, minutes) in [("A/test", 40), ("B/test", 60)] {
        let test = course.for_class(assignment, &["w"], Rules { open_book: true, ..timed() }).await;
        let times = test.starting("s101").await.news(&test.assignment).await.unwrap().times;
        assert_eq!(times.closes.unwrap().duration_since(times.started.unwrap()).as_mins(), minutes);
    }
    refused(other.merge_students(id("s101"), id("s201"), false, "").await, "only an administrator");
    refused(other.merge_students(id("s201"), id("s102"), false, "").await, "not in the classes");

    course.teacher.create_class(class("C"), Vec::new(), "").await.unwrap();
    let transfer =
        Transfer { student: id("s101"), from: class("B"), to: class("C"), pairs: Vec::new(), dry_run: false };
    refused(other.move_student(transfer.clone(), "").await, "not one of the classes that you teach");
    course.teacher.move_student(transfer, "").await.unwrap();
    assert_eq!(s101_in("C").await.1, Some(50));

    let third = hire(&course, "t3", &["C"], &[]).await.now().await;
    let own_card = card(&third, "C").await;
    other.add_students(enrolment("B", members(&["s101"])), "").await.unwrap();
    card(&other, "B").await;
    assert!(signed_in(&course, &own_card).await.is_some());
    let less = Member { extra_time: Some(10), ..members(&["s101"]).remove(0) };
    other.add_students(enrolment("B", vec![less]), "").await.unwrap();
    let again =
        Transfer { student: id("s101"), from: class("B"), to: class("C"), pairs: Vec::new(), dry_run: false };
    course.teacher.move_student(again, "").await.unwrap();
    assert_eq!(s101_in("C").await.1, Some(50));
    let taken = wanted("snap", &["snap"], Rules::default(), SetFor::Class(class("C")));
    refused(third.create_assignment(taken, "").await, "a problem that is not yours");
}

#[tokio::test]
async fn what_covers_all_classes_covers_only_a_teachers_own() {
    let course = Course::with_classes(Rules::default()).await;
    let new = vec![wanted("lab", &["w"], Rules::default(), SetFor::Class(class("A")))];
    course.teacher.set_for_classes(new, vec![class("A"), class("B")], "").await.unwrap();
    course.enter("s101", FULL, None).await;
    let other = hire(&course, "t2", &["B"], &[]).await.now().await;
    let scope = Scope::Suite(suite("w"));

    let query = SimilarityQuery {
        scope: scope.clone(),
        all_classes: true,
        starter: Vec::new(),
        limit: None,
        with_evidence: false,
    };
    assert_eq!(course.teacher.similar(query.clone()).await.unwrap().similarity.programs.len(), 1);
    assert!(other.similar(query).await.unwrap().similarity.programs.is_empty());
    let regrade = Regrade {
        scope: scope.clone(),
        all_classes: true,
        part: None,
        student: None,
        dry_run: false,
        force: true,
        began_after: None,
    };
    assert_eq!(other.regrade(regrade, |_| async { Ok(()) }).await.unwrap().progress.total, 0);
    assert_eq!(other.shown_class(&scope, Some(suite("w"))).await.unwrap().books.len(), 1);

    let rules = RuleChanges { attempts: Some(Some(1)), ..RuleChanges::default() };
    other
        .edit_assignment(
            name("B/lab"),
            AssignmentEdit { rules, all_classes: true, ..AssignmentEdit::default() },
        )
        .await
        .unwrap();
    let attempts =
        async |of| course.teacher.assignment(&Scope::Assignment(name(of))).await.unwrap().rules.attempts;
    assert_eq!([attempts("A/lab").await, attempts("B/lab").await], [None, Some(1)]);
    assert!(other.set_together_with(&name("B/lab")).await.unwrap().is_empty());
}

#[tokio::test]
async fn the_queue_lists_only_a_teachers_own_submissions() {
    let first = Course::with_classes(Rules::default()).await;
    let machines = Machines { cores: Some(0), ..Machines::default() };
    first.service.stop().await;
    let idle = Course::on_machines(first.folder.clone(), ProcessKind::Daemon, machines).await;
    let submission = NewSubmission { scope: first.scope(), ..idle.submission("s101", program(FULL)) };
    idle.teacher.submit(submission, idle.service.now()).await.unwrap();
    for (who, of, listed) in [("t1", "A", 1), ("t2", "B", 0)] {
        assert_eq!(hire(&idle, who, &[of], &[]).await.now().await.queue().await.unwrap().runs.len(), listed);
    }
}

#[tokio::test]
async fn a_problem_is_its_owners_until_it_is_shared() {
    let course = Course::with_classes(Rules::default()).await;
    let owner = hire(&course, "t1", &["A"], &[]).await.now().await;
    let other = hire(&course, "t2", &["B"], &[]).await.now().await;
    let own = owner.create_suite(suite("mine"), suite("snap"), Settings::default(), "").await.unwrap();
    let sharing = |right| ShareChange {
        problem: suite("mine"),
        colleagues: vec!["T2".into()],
        everybody: false,
        right,
    };
    let lists_it = async |teacher: &Teacher| {
        teacher.suites("", 99).await.unwrap().iter().any(|one| one.name == own.name)
    };
    let set_it = async || {
        other
            .create_assignment(wanted("B/hw", &["mine"], Rules::default(), SetFor::Class(class("B"))), "")
            .await
    };

    assert!(lists_it(&owner).await && !lists_it(&other).await);
    refused(other.suite(&own.name, None).await, "shared with you");
    refused(other.run_cases(CaseQuery::all(own.run)).await, "not from your classes");
    refused(set_it().await, "shared with you");
    refused(other.share_problem(sharing(Some(ProblemRight::Use))).await, "shared with you");
    refused(other.open_upload("", None, Some(own.plan())).await, "a colleague has a problem named mine");
    assert_eq!(other.own_name_for(&own.name).await.unwrap().as_str(), "mine-3");

    owner.share_problem(sharing(Some(ProblemRight::Use))).await.unwrap();
    assert!(lists_it(&other).await && set_it().await.is_ok());
    refused(other.set_tags(&own.name, &["loops".into()]).await, "but not change it");
    refused(other.open_upload("", None, Some(own.plan())).await, "but not change it");
    owner.share_problem(sharing(Some(ProblemRight::Edit))).await.unwrap();
    other.set_tags(&own.name, &["loops".into()]).await.unwrap();
    refused(other.delete_suite(own.name.clone(), false, "").await, "only the owner");

    owner.share_problem(sharing(None)).await.unwrap();
    assert_eq!(other.right_to(&own.name).await.unwrap(), Some(ProblemRight::Use));
    refused(owner.delete_suite(own.name.clone(), false, "").await, "a class that is not yours");
    other.delete_assignment(name("B/hw"), Deletion::IfEmpty, "").await.unwrap();
    assert!(!lists_it(&other).await);
}

#[tokio::test]
async fn a_teachers_history_has_their_own_uploads_and_nobody_elses() {
    let course = Course::with_classes(Rules::default()).await;
    let own = hire(&course, "t1", &["A"], &[]).await.now().await;
    let other = hire(&course, "t2", &["B"], &[]).await.now().await;
    let work = course.enter("s101", FULL, None).await.id;
    let (upload, _) =
        own.judge_one("", NewCase { input: "2 3 1 1 2 3".into(), ..NewCase::default() }).await.unwrap();
    let listed = own.runs(Filter::default(), RunId(i64::MAX), 9).await.unwrap();
    assert_eq!(Vec::from_iter(listed.iter().map(|run| run.id)), [upload.id, work]);
    assert!(other.runs(Filter::default(), RunId(i64::MAX), 9).await.unwrap().is_empty());
    refused(other.run(upload.id).await, "not from your classes");
}

#[tokio::test]
async fn a_teacher_is_only_an_assistant_in_a_class_that_they_help_with() {
    let course = Course::with_classes(Rules::default()).await;
    let run = course.enter("s101", "50", None).await.id;
    let helper = hire(&course, "t2", &["B"], &["A"]).await.now().await;
    assert_eq!(helper.run_cases(CaseQuery::all(run)).await.unwrap().len(), 1);
    assert!(helper.cases(Filter::default(), (RunId(i64::MAX), 0), 9).await.unwrap().is_empty());
    refused(helper.suite(&suite("w"), None).await, "shared with you");
    helper.rule(ruling(Decision::Void(run)), "").await.unwrap_err();
    let score = Decision::Score(course.assignment.clone(), id("s101"), Some(Points::whole(1)));
    refused(helper.rule(ruling(score.clone()), "").await, "the classes that you teach");
    refused(helper.unpublish(course.assignment.clone(), "").await, "the classes that you teach");
    helper.add_comment(comment_on(run, "Well done"), "").await.unwrap();

    let own = hire(&course, "Teacher of A", &["A"], &[]).await.now().await;
    assert_eq!(own.rule(ruling(score), "").await.unwrap().ruling.by, "Teacher of A (token 3)");
}

#[tokio::test]
async fn a_repeated_request_id_reaches_no_further_than_a_new_one() {
    let course = Course::with_classes(Rules::default()).await;
    let other = hire(&course, "t2", &["B"], &[]).await;
    let new = |called: &str| wanted(called, &["snap"], Rules::default(), SetFor::Class(class("B")));
    other.now().await.create_assignment(new("own"), "1").await.unwrap();
    refused(other.now().await.create_assignment(new("A/hw"), "1").await, "no assignment named");
    refused(other.now().await.create_assignment(new("A/hw"), "").await, "belongs to another class");
    refused(other.now().await.create_assignment(new("A/next"), "").await, "belongs to another class");
    other.now().await.rename_assignment(name("own"), name("renamed"), "2").await.unwrap();
    other.now().await.rename_assignment(name("own"), name("renamed"), "2").await.unwrap();
    refused(other.now().await.rename_assignment(name("own"), name("A/hw"), "2").await, "no assignment named");
    for _ in 0..2 {
        other.now().await.create_class(class("C"), Vec::new(), "3").await.unwrap();
    }
    refused(other.now().await.create_class(class("A"), Vec::new(), "3").await, "not one of");
    other.now().await.rename_class(class("C"), class("D"), "").await.unwrap();
    assert_eq!(other.now().await.classes("", 9).await.unwrap().len(), 2);
}

#[tokio::test]
async fn staff_are_changed_by_name_and_a_namesake_takes_nobodys_place() {
    let course = Course::with_classes(Rules::default()).await;
    let administrator = course.teacher.administrator().unwrap();
    let first = hire(&course, "t1", &["A"], &[]).await;
    let change = |who: &str, email: &str| StaffChange {
        who: who.into(),
        email: Some(email.into()),
        ..StaffChange::default()
    };
    let saved = administrator
        .save_staff(StaffChange { assists: vec![class("B")], ..change("T1", "T1@school.example") })
        .await
        .unwrap();
    assert_eq!(
        (saved.account.roles_in_words().as_str(), saved.secret),
        ("Teacher of A; assistant in B", None)
    );
    refused(administrator.save_staff(change("t1", "another@school.example")).await, "use another name");
    refused(administrator.save_staff(change("t2", "t1@school.example")).await, "has the address");
    refused(administrator.save_staff(change("t2", "t2")).await, "expected an email address");
    refused(first.now().await.administrator(), "only an administrator");

    let left = administrator.remove_staff("t1@school.example".into(), vec![class("A")]).await.unwrap();
    assert!(left.notes.texts()[0].contains("A will have no teacher"));
    refused(first.now().await.members(&class("A")).await, "not one of your classes");
    administrator.remove_staff("t1".into(), Vec::new()).await.unwrap();
    refused(course.service.authenticate(Some(&first.1)).await, "revoked");
    assert_eq!(administrator.staff().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_removed_account_is_restored_by_its_number_and_a_typo_makes_none() {
    let course = Course::with_classes(Rules::default()).await;
    let administrator = course.teacher.administrator().unwrap();
    hire(&course, "t1", &["A"], &[]).await;
    let typo = StaffChange { who: "t11".into(), new_token: true, ..StaffChange::default() };
    refused(administrator.save_staff(typo).await, "no member of staff");
    refused(administrator.remove_staff("1".into(), Vec::new()).await, "cannot be removed");

    let number = administrator.remove_staff("t1".into(), Vec::new()).await.unwrap().account.id;
    let namesake = hire(&course, "t1", &[], &[]).await.now().await;
    assert_ne!(namesake.account(), Some(number));
    let again = StaffChange { who: number.to_string(), ..StaffChange::default() };
    refused(administrator.save_staff(again).await, "an account named t1 already");
    administrator.remove_staff("t1".into(), Vec::new()).await.unwrap();
    assert_eq!(hire(&course, &number.to_string(), &["A"], &[]).await.now().await.account(), Some(number));
}
