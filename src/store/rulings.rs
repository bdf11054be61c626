//! The log of rulings.

use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{Time, from_json, json_rows, of_their_team, whose};
use super::{Db, Tx};
use crate::model::{
    AssignmentName, Error, Points, Result, Ruling, RulingColumns, RulingKind, RunId, StudentId, SubmissionId,
    SuiteName,
};
use crate::scoring::Rulings;

/// A row of `rulings`.
#[derive(FromRow)]
struct RulingRow {
    assignment: AssignmentName,
    student: StudentId,
    kind: RulingKind,
    score: Option<Points>,
    out_of: Option<Points>,
    covers: String,
    run: Option<RunId>,
    submission: Option<SubmissionId>,
    due: Option<Time>,
    attempts: Option<i64>,
    seconds: Option<i64>,
    part: Option<SuiteName>,
    reason: String,
    comment: Option<String>,
    ruled_by: String,
    label: Option<String>,
    created: Time,
}

fn ruling(row: RulingRow) -> Result<Ruling> {
    let RulingRow { kind, score, out_of, run, submission, attempts, seconds, part, .. } = row;
    let covers = from_json(&row.covers)?;
    let due = row.due.map(|due| due.0);
    Ok(Ruling {
        assignment: row.assignment,
        student: row.student,
        effect: RulingColumns { kind, score, out_of, covers, run, submission, due, attempts, seconds, part }
            .try_into()?,
        reason: row.reason,
        comment: row.comment,
        by: row.ruled_by,
        label: row.label,
        created: row.created.0,
    })
}

impl Db {
    /// An assignment's, or one student's there, with those that they share with their group. Oldest first.
    pub async fn rulings(
        &mut self,
        assignment: &AssignmentName,
        student: Option<&StudentId>,
    ) -> Result<Vec<Ruling>> {
        let whose = if student.is_some() { of_their_team() } else { whose("rulings", None) };
        let sql = format!("SELECT * FROM rulings WHERE {whose} ORDER BY id");
        let query = sqlx::query_as::<_, RulingRow>(AssertSqlSafe(sql)).bind(assignment).bind(student);
        let mut rulings: Vec<Ruling> =
            query.fetch_all(self.sql()).await?.into_iter().map(ruling).collect::<Result<_>>()?;
        rulings.retain(|ruling| {
            student.is_none_or(|own| *own == ruling.student) || ruling.effect.is_shared_by_a_team()
        });
        Ok(rulings)
    }

    pub async fn rulings_on(&mut self, assignment: &AssignmentName, student: &StudentId) -> Result<Rulings> {
        self.rulings(assignment, Some(student)).await.map(Rulings)
    }

    pub async fn ruling(&mut self, id: i64) -> Result<Ruling> {
        let query = sqlx::query_as::<_, RulingRow>("SELECT * FROM rulings WHERE id = ?");
        let deleted = || Error::not_found("that change was made, and has since been deleted");
        ruling(query.bind(id).fetch_optional(self.sql()).await?.ok_or_else(deleted)?)
    }
}

impl Tx {
    /// Gives its id.
    pub async fn add_ruling(&mut self, ruling: &Ruling) -> Result<i64> {
        let RulingColumns { kind, score, out_of, covers, run, submission, due, attempts, seconds, part } =
            ruling.effect.clone().into();
        let inserted = sqlx::query(
            "INSERT INTO rulings (assignment, student, kind, score, out_of, covers, run, submission, due, attempts, seconds, part,
                                  reason, comment, ruled_by, label, created)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(&ruling.assignment)
        .bind(&ruling.student)
        .bind(kind)
        .bind(score)
        .bind(out_of)
        .bind(json_rows(covers))
        .bind(run)
        .bind(submission)
        .bind(due.map(Time))
        .bind(attempts)
        .bind(seconds)
        .bind(part)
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
