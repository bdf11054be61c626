//! The log of rulings.

use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{Time, whose};
use super::{Db, Tx};
use crate::model::*;
use crate::scoring::{Extension, Rulings};

/// A row of `rulings`.
#[derive(FromRow)]
struct RulingRow {
    assignment: AssignmentName,
    student: StudentId,
    kind: RulingKind,
    score: Option<Points>,
    run: Option<RunId>,
    submission: Option<SubmissionId>,
    due: Option<Time>,
    attempts: Option<i64>,
    part: Option<SuiteName>,
    reason: String,
    comment: Option<String>,
    ruled_by: String,
    label: Option<String>,
    created: Time,
}

impl From<RulingRow> for Ruling {
    fn from(row: RulingRow) -> Self {
        let RulingRow {
            assignment,
            student,
            kind,
            score,
            run,
            submission,
            attempts,
            part,
            reason,
            comment,
            label,
            ..
        } = row;
        let due = row.due.map(|due| due.0);
        let by = row.ruled_by;
        let created = row.created.0;
        Self {
            assignment,
            student,
            kind,
            score,
            run,
            submission,
            due,
            attempts,
            part,
            reason,
            comment,
            by,
            label,
            created,
        }
    }
}

impl Db {
    /// An assignment's, or one student's there. Oldest first.
    pub async fn rulings(
        &mut self,
        assignment: &AssignmentName,
        student: Option<&StudentId>,
    ) -> Result<Vec<Ruling>> {
        let sql = format!("SELECT * FROM rulings WHERE {} ORDER BY id", whose("rulings", student));
        let query = sqlx::query_as::<_, RulingRow>(AssertSqlSafe(sql)).bind(assignment).bind(student);
        Ok(query.fetch_all(self.sql()).await?.into_iter().map(Into::into).collect())
    }

    pub async fn rulings_on(&mut self, assignment: &AssignmentName, student: &StudentId) -> Result<Rulings> {
        self.rulings(assignment, Some(student)).await.map(Rulings)
    }

    /// Everybody's in one assignment, oldest first.
    pub(super) async fn extensions(&mut self, assignment: &AssignmentName) -> Result<Vec<Extension>> {
        let query = sqlx::query_as(
            "SELECT student, coalesce(moved, created) AS given, due FROM rulings
             WHERE assignment = ? AND kind = 'extend' ORDER BY given, id",
        );
        let extension = |(student, Time(given), Time(due))| Extension { student, given, due };
        Ok(query.bind(assignment).fetch_all(self.sql()).await?.into_iter().map(extension).collect())
    }

    pub async fn ruling(&mut self, id: i64) -> Result<Ruling> {
        let query = sqlx::query_as::<_, RulingRow>("SELECT * FROM rulings WHERE id = ?");
        let deleted = || Error::not_found("that ruling was made, and has since been deleted");
        Ok(query.bind(id).fetch_optional(self.sql()).await?.ok_or_else(deleted)?.into())
    }
}

impl Tx {
    /// Gives its id.
    pub async fn add_ruling(&mut self, ruling: &Ruling) -> Result<i64> {
        let inserted = sqlx::query(
            "INSERT INTO rulings (assignment, student, kind, score, run, submission, due, attempts, part, reason, comment,
                                  ruled_by, label, created)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(&ruling.assignment)
        .bind(&ruling.student)
        .bind(ruling.kind)
        .bind(ruling.score)
        .bind(ruling.run)
        .bind(ruling.submission)
        .bind(ruling.due.map(Time))
        .bind(ruling.attempts)
        .bind(&ruling.part)
        .bind(&ruling.reason)
        .bind(&ruling.comment)
        .bind(&ruling.by)
        .bind(&ruling.label)
        .bind(Time(ruling.created))
        .execute(self.sql())
        .await?;
        Ok(inserted.last_insert_rowid())
    }
}
