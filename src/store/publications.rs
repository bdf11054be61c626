//! Snapshots of marks, as they were given out.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, FromRow};

use super::columns::{Time, from_json, json_rows};
use super::{Db, Tx};
use crate::model::{
    Assignment, AssignmentName, CriterionMark, Error, Mark, MarkStatus, PartMark, Points, PublishedMark,
    Result, RunId, RunScore, StudentId, SuiteName,
};

/// A row of `published_marks`.
#[derive(FromRow)]
struct PublishedRow {
    assignment: AssignmentName,
    suite_version: i64,
    created: Time,
    withdrawn: Option<Time>,
    student: StudentId,
    status: MarkStatus,
    score: Option<Points>,
    max_score: Points,
    raw_score: Option<Points>,
    late_seconds: Option<i64>,
    attempts: i64,
    run: Option<RunId>,
    runs: String,
    parts: String,
    note: Option<String>,
    student_note: Option<String>,
    comment: Option<String>,
    details: String,
}

/// The column `details`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct MarkDetails {
    criteria: Vec<CriterionMark>,
    group: Option<String>,
    late_days: i64,
}

/// The submission behind a run, in an exam whose marks are published.
#[derive(FromRow)]
pub struct ExamWork {
    pub assignment: AssignmentName,
    pub student: StudentId,
    pub received: Time,
    /// Another run of the same submission has a score.
    pub had_a_score: bool,
}

/// One entry of the column `parts`.
#[derive(Serialize, Deserialize)]
struct PartEntry {
    part: String,
    status: String,
    score: Option<f64>,
    max_score: f64,
    raw_score: Option<f64>,
    late_seconds: Option<i64>,
    attempts: i64,
    run: Option<i64>,
}

fn part_entry(mark: &PartMark) -> PartEntry {
    PartEntry {
        part: mark.part.to_string(),
        status: mark.status.to_string(),
        score: mark.score.map(Points::as_f64),
        max_score: mark.max_score.as_f64(),
        raw_score: mark.raw_score.map(Points::as_f64),
        late_seconds: mark.late_seconds,
        attempts: mark.attempts,
        run: mark.run.map(|run| run.0),
    }
}

fn part_mark(entry: PartEntry) -> Result<PartMark> {
    let points = |points| Points::new("score", points);
    Ok(PartMark {
        part: SuiteName::new(entry.part)?,
        status: entry.status.parse().map_err(|_| Error::Internal("a published mark is damaged".into()))?,
        score: entry.score.map(points).transpose()?,
        max_score: points(entry.max_score)?,
        raw_score: entry.raw_score.map(points).transpose()?,
        late_seconds: entry.late_seconds,
        attempts: entry.attempts,
        run: entry.run.map(RunId),
    })
}

fn published(row: PublishedRow) -> Result<(AssignmentName, PublishedMark)> {
    let pairs: Vec<(i64, f64)> = from_json(&row.runs)?;
    let parts = from_json::<Vec<_>>(&row.parts)?.into_iter().map(part_mark).collect::<Result<_>>()?;
    let run_score = |(run, score)| Ok(RunScore { run: RunId(run), score: Points::new("score", score)? });
    let runs = pairs.into_iter().map(run_score).collect::<Result<_>>()?;
    let MarkDetails { criteria, group, late_days } = from_json(&row.details)?;
    let mark = Mark {
        criteria,
        group,
        late_days,
        status: row.status,
        score: row.score,
        raw_score: row.raw_score,
        late_seconds: row.late_seconds,
        attempts: row.attempts,
        run: row.run,
        runs,
        parts,
        note: row.note,
        student_note: row.student_note,
        comment: row.comment,
        ..Mark::missing(row.student, row.max_score)
    };
    let created = row.created.0;
    let withdrawn = row.withdrawn.map(|time| time.0);
    Ok((row.assignment, PublishedMark { mark, suite_version: row.suite_version, created, withdrawn }))
}

impl Db {
    /// In one assignment or in all, oldest first.
    pub async fn published_marks(
        &mut self,
        student: &StudentId,
        assignment: Option<&AssignmentName>,
    ) -> Result<Vec<(AssignmentName, PublishedMark)>> {
        let place = if assignment.is_some() { "assignment = ?2" } else { "?2 IS NULL" };
        // Where two ids turned out to be one student's, the mark with work behind it comes last, and so stands.
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT * FROM published_marks WHERE student = ?1 AND {place} ORDER BY created, publication, score"
        )));
        query.bind(student).bind(assignment).fetch_all(self.sql()).await?.into_iter().map(published).collect()
    }

    /// One student's marks in one assignment, oldest first.
    pub async fn published_marks_in(
        &mut self,
        assignment: &AssignmentName,
        student: &StudentId,
    ) -> Result<Vec<PublishedMark>> {
        Ok(self.published_marks(student, Some(assignment)).await?.into_iter().map(|(_, mark)| mark).collect())
    }

    /// Every mark in an assignment that has not been withdrawn. A student's last one is the one that stands.
    pub async fn standing_published_marks(&mut self, assignment: &AssignmentName) -> Result<Vec<Mark>> {
        let query = sqlx::query_as(
            "SELECT * FROM published_marks WHERE assignment = ? AND withdrawn IS NULL ORDER BY created, publication, score",
        );
        let rows = query.bind(assignment).fetch_all(self.sql()).await?;
        rows.into_iter().map(|row| Ok(published(row)?.1.mark)).collect()
    }

    pub async fn work_in_a_published_exam(&mut self, run: RunId) -> Result<Option<ExamWork>> {
        let query = sqlx::query_as(
            "SELECT submissions.assignment, submissions.student, received, EXISTS (
                 SELECT 1 FROM runs AS other
                 WHERE other.submission = runs.submission AND other.id != runs.id AND other.score IS NOT NULL
             ) AS had_a_score
             FROM runs JOIN submissions ON submissions.id = runs.submission
             JOIN assignments ON assignments.name = submissions.assignment
             WHERE runs.id = ? AND exam
             AND EXISTS (SELECT 1 FROM publications WHERE assignment = assignments.name AND withdrawn IS NULL)",
        );
        Ok(query.bind(run).fetch_optional(self.sql()).await?)
    }
}

impl Tx {
    pub async fn add_publication(&mut self, assignment: &Assignment, marks: &[Mark]) -> Result<()> {
        let now = Time(self.now());
        let query = sqlx::query("INSERT INTO publications (assignment, created) VALUES (?, ?)");
        let publication =
            query.bind(&assignment.name).bind(now).execute(self.sql()).await?.last_insert_rowid();
        for mark in marks {
            self.add_published_mark(assignment, publication, now, mark).await?;
        }
        Ok(())
    }

    /// In the assignment's latest publication.
    pub async fn replace_published_mark(&mut self, assignment: &Assignment, mark: &Mark) -> Result<()> {
        let query = sqlx::query_as(
            "SELECT id, created FROM publications WHERE assignment = ? AND withdrawn IS NULL ORDER BY created DESC, id DESC",
        );
        let (publication, created): (i64, Time) = query.bind(&assignment.name).fetch_one(self.sql()).await?;
        let query = sqlx::query(
            "DELETE FROM published_marks WHERE student = ? AND assignment = ? AND publication = ?",
        );
        query.bind(&mark.student).bind(&assignment.name).bind(publication).execute(self.sql()).await?;
        self.add_published_mark(assignment, publication, created, mark).await
    }

    async fn add_published_mark(
        &mut self,
        assignment: &Assignment,
        publication: i64,
        created: Time,
        mark: &Mark,
    ) -> Result<()> {
        let details = MarkDetails {
            criteria: mark.criteria.clone(),
            group: mark.group.clone(),
            late_days: mark.late_days,
        };
        sqlx::query(
            "INSERT INTO published_marks VALUES (?, ?, ?, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(&mark.student)
        .bind(&assignment.name)
        .bind(publication)
        .bind(created)
        .bind(assignment.first_part().version)
        .bind(mark.status)
        .bind(mark.score)
        .bind(mark.max_score)
        .bind(mark.raw_score)
        .bind(mark.late_seconds)
        .bind(mark.attempts)
        .bind(mark.run)
        .bind(json_rows(mark.runs.iter().map(|source| (source.run.0, source.score.as_f64()))))
        .bind(json_rows(mark.parts.iter().map(part_entry)))
        .bind(&mark.note)
        .bind(&mark.student_note)
        .bind(&mark.comment)
        .bind(serde_json::to_string(&details).map_err(|error| Error::Internal(error.to_string()))?)
        .execute(self.sql())
        .await?;
        Ok(())
    }

    /// One student's marks from the publication that was made at `created`.
    pub async fn withdraw_mark(
        &mut self,
        assignment: &AssignmentName,
        student: &StudentId,
        created: Timestamp,
    ) -> Result<()> {
        let query = sqlx::query(
            "UPDATE published_marks SET withdrawn = ? WHERE assignment = ? AND student = ? AND created = ? AND withdrawn IS NULL",
        );
        query
            .bind(Time(self.now()))
            .bind(assignment)
            .bind(student)
            .bind(Time(created))
            .execute(self.sql())
            .await?;
        Ok(())
    }

    /// With any marks that students brought from another class. False if there was nothing to withdraw.
    pub async fn withdraw_publications(&mut self, assignment: &AssignmentName) -> Result<bool> {
        let query = sqlx::query(
            "UPDATE publications SET withdrawn = ?2 WHERE assignment = ?1 AND withdrawn IS NULL;
             UPDATE published_marks SET withdrawn = ?2 WHERE assignment = ?1 AND withdrawn IS NULL",
        );
        Ok(query.bind(assignment).bind(Time(self.now())).execute(self.sql()).await?.rows_affected() > 0)
    }
}
