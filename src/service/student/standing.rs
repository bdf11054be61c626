//! Fetches what the disclosure policy lets one student see of their own work.

use super::view::{StudentAssignment, StudentRun};
use crate::model::{Assignment, Result, Run, StudentId, Withheld};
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

/// Why a run's own student may not see its results yet.
pub(in crate::service) async fn withheld(db: &mut Db, run: &Run) -> Result<Option<Withheld>> {
    let work = run.students_work()?;
    let assignment = db.assignment(&work.assignment).await?;
    Ok(db.disclosure(&assignment).await?.withheld_from(&work.student))
}

pub(in crate::service) async fn cut_down(db: &mut Db, run: &Run) -> Result<StudentRun> {
    StudentRun::new(run, withheld(db, run).await?)
}
