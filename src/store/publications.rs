//! Snapshots of marks, as they were given out.

use sqlx::FromRow;

use super::columns::{Time, json_rows};
use super::{Db, Tx};
use crate::model::*;

/// A row of `published_marks`, with its publication.
#[derive(FromRow)]
struct PublishedRow {
    assignment: AssignmentName,
    suite_version: i64,
    created: Time,
    student: StudentId,
    status: MarkStatus,
    score: Option<Points>,
    max_score: Points,
    raw_score: Option<Points>,
    late_seconds: Option<i64>,
    attempts: i64,
    run: Option<RunId>,
    runs: String,
    note: Option<String>,
    student_note: Option<String>,
    comment: Option<String>,
}

fn published(row: PublishedRow) -> Result<(AssignmentName, PublishedMark)> {
    let damaged = |error| Error::Internal(format!("a published mark is damaged: {error}"));
    let pairs: Vec<(i64, f64)> = serde_json::from_str(&row.runs).map_err(damaged)?;
    let run_score = |(run, score)| Ok(RunScore { run: RunId(run), score: Points::new("score", score)? });
    let runs = pairs.into_iter().map(run_score).collect::<Result<_>>()?;
    let mark = Mark {
        status: row.status,
        score: row.score,
        raw_score: row.raw_score,
        late_seconds: row.late_seconds,
        attempts: row.attempts,
        run: row.run,
        runs,
        note: row.note,
        student_note: row.student_note,
        comment: row.comment,
        ..Mark::missing(row.student, row.max_score)
    };
    Ok((row.assignment, PublishedMark { mark, suite_version: row.suite_version, created: row.created.0 }))
}

impl Db {
    /// In every assignment, oldest first.
    pub async fn published_marks(
        &mut self,
        student: &StudentId,
    ) -> Result<Vec<(AssignmentName, PublishedMark)>> {
        // Where two ids turned out to be one student's, the mark with work behind it comes last, and so stands.
        let query = sqlx::query_as(
            "SELECT * FROM published_marks JOIN publications ON id = publication WHERE student = ? ORDER BY id, score",
        );
        query.bind(student).fetch_all(self.sql()).await?.into_iter().map(published).collect()
    }
}

impl Tx {
    pub async fn add_publication(&mut self, assignment: &Assignment, marks: &[Mark]) -> Result<()> {
        let query =
            sqlx::query("INSERT INTO publications (assignment, suite_version, created) VALUES (?, ?, ?)");
        let query = query.bind(&assignment.name).bind(assignment.suite_version).bind(Time::now());
        let publication = query.execute(self.sql()).await?.last_insert_rowid();
        for mark in marks {
            sqlx::query("INSERT INTO published_marks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
                .bind(&mark.student)
                .bind(publication)
                .bind(mark.status)
                .bind(mark.score)
                .bind(mark.max_score)
                .bind(mark.raw_score)
                .bind(mark.late_seconds)
                .bind(mark.attempts)
                .bind(mark.run)
                .bind(json_rows(mark.runs.iter().map(|source| (source.run.0, source.score.as_f64()))))
                .bind(&mark.note)
                .bind(&mark.student_note)
                .bind(&mark.comment)
                .execute(self.sql())
                .await?;
        }
        Ok(())
    }
}
