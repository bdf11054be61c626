//! Fetches what the disclosure policy lets one student see of their own work.

use super::view::{StudentAssignment, StudentRun};
use crate::model::{Assignment, Part, Restriction, Result, Run, StudentId, Verdict};
use crate::service::classes::matching::spellings_of;
use crate::store::Db;

pub(in crate::service) async fn standing_in(
    db: &mut Db,
    assignment: Assignment,
    student: &StudentId,
) -> Result<StudentAssignment> {
    let published = db.published_marks_in(&assignment.name, student).await?;
    let disclosure = db.disclosure(&assignment).await?;
    Ok(StudentAssignment::new(student, db.ledger(assignment, Some(student)).await?, &published, &disclosure))
}

/// What a run's own student may not see of it now.
pub(in crate::service) async fn restriction(db: &mut Db, run: &Run) -> Result<Restriction> {
    let work = run.students_work()?;
    let assignment = db.assignment(&work.assignment).await?;
    if let Some(withheld) = db.disclosure(&assignment).await?.withheld_from(&work.student) {
        return Ok(Restriction::Results(withheld));
    }
    let part = run.suite.clone().zip(run.suite_version).map(|(suite, version)| Part { suite, version });
    let may_have_help = run.verdict != Some(Verdict::Accepted) || work.counterexample.is_some();
    match part {
        Some(part) if may_have_help && is_sitting_an_exam_on(db, &work.student, &part).await? => {
            Ok(Restriction::Help)
        }
        _ => Ok(Restriction::None),
    }
}

pub(in crate::service) async fn cut_down(db: &mut Db, run: &Run) -> Result<StudentRun> {
    StudentRun::new(run, restriction(db, run).await?)
}

/// Whether the student has an exam open on any of the part's problems, whichever suite the exam uses.
pub(in crate::service) async fn is_sitting_an_exam_on(
    db: &mut Db,
    student: &StudentId,
    part: &Part,
) -> Result<bool> {
    let mut spellings = spellings_of(db, student).await?;
    spellings.push(student.clone());
    let mut problems_of_exams = Vec::new();
    for exam in db.exams_for(&spellings).await? {
        let disclosure = db.disclosure(&exam).await?;
        if !exam.plain && spellings.iter().any(|id| disclosure.is_being_sat_by(id)) {
            for Part { suite, version } in &exam.parts {
                problems_of_exams.extend(db.suite(suite, Some(*version)).await?.problems);
            }
        }
    }
    if problems_of_exams.is_empty() {
        return Ok(false);
    }
    let problems = db.suite(&part.suite, Some(part.version)).await?.problems;
    Ok(problems.iter().any(|problem| problems_of_exams.contains(problem)))
}
