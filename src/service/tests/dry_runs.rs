//! Plays random changes twice, first as a dry run, and compares both with what the gradebooks then show.

use std::collections::BTreeMap;

use proptest::prelude::*;

use super::course::*;
use crate::model::{
    AssignmentEdit, AssignmentName, Decision, Enrolment, Error, GradebookQuery, MarkStatus, Move, NewRuling,
    NewSubmission, Points, Policy, Regrade, Rematched, Result, RuleChanges, Rules, RunId, Scope, Stage,
    StudentChanges, StudentId, Transfer,
};

const STUDENTS: [&str; 4] = ["s101", "s102", "s201", "octo-1"];
const CLASSES: [&str; 2] = ["A", "B"];
const PROGRAMS: [&str; 4] = ["0", "20", "30+50", FULL];

/// Numbers that choose among things wrap around.
#[derive(Clone, Debug)]
enum Change {
    Rules(usize, RuleChanges),
    Parts(usize, bool),
    Regrade(usize),
    Move { student: usize, from: usize },
    Merge(usize, usize),
    AddAlias { class: usize, student: usize },
    Rule { class: usize, student: usize, kind: usize, value: i64 },
}

#[derive(Clone, Debug)]
enum Step {
    Submit { class: usize, student: usize, program: usize, day: u8, on_second_part: bool },
    NewVersion([i64; 3]),
    Change(Change),
}

fn steps() -> impl Strategy<Value = Step> {
    let class = || 0..CLASSES.len();
    let student = || 0..STUDENTS.len();
    let policy = prop::sample::select(&[Policy::Best, Policy::Last, Policy::BestPerSubtask][..]);
    let rules = (
        prop::option::of(5..15u8),
        prop::option::of(0..60i64),
        prop::option::of(1..3i64),
        prop::option::of(policy),
    )
        .prop_map(|(due, penalty, attempts, policy)| RuleChanges {
            due: due.map(|day| Some(march(day))),
            late_penalty: penalty.map(Points::whole),
            attempts: attempts.map(Some),
            policy,
            ..RuleChanges::default()
        });
    let change = prop_oneof![
        3 => (class(), rules).prop_map(|(class, rules)| Change::Rules(class, rules)),
        1 => (class(), any::<bool>()).prop_map(|(class, both)| Change::Parts(class, both)),
        2 => class().prop_map(Change::Regrade),
        3 => (student(), class()).prop_map(|(student, from)| Change::Move { student, from }),
        1 => (student(), student()).prop_map(|(from, into)| Change::Merge(from, into)),
        1 => (class(), student()).prop_map(|(class, student)| Change::AddAlias { class, student }),
        4 => (class(), student(), 0..7usize, 0..15i64).prop_map(|(class, student, kind, value)| Change::Rule { class, student, kind, value }),
    ];
    prop_oneof![
        5 => (class(), student(), 0..PROGRAMS.len(), 5..15u8, prop::bool::weighted(0.2))
            .prop_map(|(class, student, program, day, on_second_part)| Step::Submit { class, student, program, day, on_second_part }),
        1 => prop::array::uniform3(1..40i64).prop_map(Step::NewVersion),
        7 => change.prop_map(Step::Change),
    ]
}

fn homework(class: usize) -> AssignmentName {
    name(&format!("{}/hw", CLASSES[class % CLASSES.len()]))
}

/// Every mark that is not missing, by assignment and student.
type Marks = BTreeMap<(AssignmentName, StudentId), String>;

async fn all_marks(course: &Course) -> Marks {
    let mut marks = Marks::new();
    for class in 0..CLASSES.len() {
        let book =
            course.teacher.gradebook(GradebookQuery::all(Scope::Assignment(homework(class)))).await.unwrap();
        for mark in book.marks.into_iter().filter(|mark| mark.status != MarkStatus::Missing) {
            marks.insert((homework(class), mark.student.clone()), mark.fraction_or_status());
        }
    }
    marks
}

/// Gives the moves that the service reports, and the ids whose work went to another id.
async fn make(course: &Course, change: Change, dry_run: bool) -> Result<(Vec<Move>, Vec<Rematched>)> {
    let teacher = &course.teacher;
    let of_students = |changes: StudentChanges| (changes.moves, changes.rematched);
    let edit = async |class, edit| {
        let edited = teacher.edit_assignment(homework(class), AssignmentEdit { dry_run, ..edit }).await?;
        Ok((edited.moves, edited.rematched))
    };
    match change {
        Change::Rules(class, rules) => {
            edit(class, AssignmentEdit { rules, ..AssignmentEdit::default() }).await
        }
        Change::Parts(class, both) => {
            let suites = ["w", "x"][..1 + usize::from(both)].iter().copied().map(suite).collect();
            edit(class, AssignmentEdit { suites, ..AssignmentEdit::default() }).await
        }
        Change::Regrade(class) => {
            let scope = Scope::Assignment(homework(class));
            let regrade = Regrade {
                scope,
                all_classes: false,
                part: None,
                student: None,
                dry_run,
                force: false,
                began_after: None,
            };
            Ok((teacher.regrade(regrade, |_| async { Ok(()) }).await?.moves, Vec::new()))
        }
        Change::Move { student, from } => {
            let [from, to] = [from, 1 - from].map(|place| class(CLASSES[place]));
            let transfer = Transfer { student: id(STUDENTS[student]), from, to, pairs: Vec::new(), dry_run };
            teacher.move_student(transfer, "").await.map(of_students)
        }
        Change::Merge(from, into) => {
            teacher.merge_students(id(STUDENTS[from]), id(STUDENTS[into]), dry_run, "").await.map(of_students)
        }
        Change::AddAlias { class: place, student } => {
            let members = members(&[&format!("{},,github=octo-1", STUDENTS[student])]);
            let enrolment = Enrolment { class: class(CLASSES[place]), members, must_change: false, dry_run };
            teacher.add_students(enrolment, "").await.map(of_students)
        }
        Change::Rule { class, student, kind, value } => {
            let assignment = homework(class);
            let student = id(STUDENTS[student]);
            let decision = match kind {
                0 => Decision::Score(assignment, student, Some(Points::whole(value))),
                1 => Decision::Score(assignment, student, None),
                2 => Decision::Excuse(assignment, student),
                3 => Decision::Extend(assignment, student, march(10 + value as u8)),
                4 => Decision::Attempts(assignment, student, 1, None),
                5 => Decision::Void(RunId(value)),
                _ => Decision::Restore(RunId(value)),
            };
            Ok((teacher.rule(NewRuling { dry_run, ..ruling(decision) }, "").await?.moves, Vec::new()))
        }
    }
}

/// Applies the moves to the marks from before, and checks that each one starts from the right mark.
fn moved(before: &Marks, change: &Change, moves: &[Move], rematched: &[Rematched]) -> Marks {
    let mut marks = before.clone();
    // Work that a roster only puts under another id keeps its mark, and is reported as rematched.
    let rosters = match change {
        Change::AddAlias { class, .. } => vec![*class],
        Change::Move { from, .. } => vec![1 - from],
        _ => Vec::new(),
    };
    for (class, Rematched { from, to }) in
        rosters.into_iter().flat_map(|class| rematched.iter().map(move |work| (class, work)))
    {
        if let Some(mark) = marks.remove(&(homework(class), from.clone())) {
            marks.entry((homework(class), to.clone())).or_insert(mark);
        }
    }
    for change in moves {
        let key = (change.from.as_ref().unwrap_or(&change.assignment).clone(), change.before.student.clone());
        assert_eq!(before.get(&key).map_or("missing", String::as_str), change.before.fraction_or_status());
        marks.remove(&key);
    }
    for Move { assignment, after, .. } in
        moves.iter().filter(|change| change.after.status != MarkStatus::Missing)
    {
        marks.insert((assignment.clone(), after.student.clone()), after.fraction_or_status());
    }
    marks
}

fn in_brief(moves: &[Move]) -> Vec<String> {
    let brief = |Move { assignment, from, before, after }: &Move| {
        let [old, new] =
            [before, after].map(|mark| format!("{} {}", mark.student, mark.fraction_or_status()));
        format!("{from:?} {old} -> {assignment} {new}")
    };
    moves.iter().map(brief).collect()
}

/// Gives how many marks were moved.
async fn play(steps: Vec<Step>) -> usize {
    let course = Course::with_classes(dated(Policy::Best)).await;
    course.for_class("B/hw", &["w"], Rules::default()).await;
    let mut marks_moved = 0;
    for (serial, step) in (2..).zip(steps) {
        match step {
            Step::Submit { class, student, program: which, day, on_second_part } => {
                let submission = NewSubmission {
                    scope: Scope::Assignment(homework(class)),
                    part: Some(suite(if on_second_part { "x" } else { "w" })),
                    handed_in: Some(march(day)),
                    ..course.submission(STUDENTS[student], program(&format!("{} {serial}", PROGRAMS[which])))
                };
                if let Ok(receipt) = course.teacher.submit(submission, course.service.now()).await {
                    course.teacher.wait_for(receipt.run.id, Stage::Explained).await.unwrap();
                }
            }
            Step::NewVersion(points) => course.save_suite_worth("w", serial, points).await,
            Step::Change(change) => {
                let before = all_marks(&course).await;
                let preview = make(&course, change.clone(), true).await;
                assert_eq!(all_marks(&course).await, before, "the dry run of {change:?} moved a mark");
                let done = make(&course, change.clone(), false).await;
                let outcomes = [&preview, &done].map(|outcome| {
                    outcome.as_ref().map(|(moves, _)| in_brief(moves)).map_err(Error::to_string)
                });
                assert_eq!(outcomes[0], outcomes[1], "{change:?}");
                let (moves, rematched) = preview.unwrap_or_default();
                assert_eq!(
                    moved(&before, &change, &moves, &rematched),
                    all_marks(&course).await,
                    "{change:?}"
                );
                marks_moved += moves.iter().filter(|change| change.changes_the_mark()).count();
            }
        }
    }
    course.service.stop().await;
    marks_moved
}

#[test]
fn a_dry_run_names_exactly_the_marks_that_the_real_change_moves() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let marks_moved = std::cell::Cell::new(0);
    proptest!(crate::testing::seeded(30), |(steps in prop::collection::vec(steps(), 10..40))| {
        marks_moved.set(marks_moved.get() + runtime.block_on(play(steps)));
    });
    assert!(marks_moved.get() > 50, "only {} marks moved", marks_moved.get());
}
