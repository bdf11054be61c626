//! What marks are made from, rulings on them, and published snapshots of them.

use std::collections::HashMap;

use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use super::columns::{self, Time};
use super::writer::Db;
use super::{Store, assignments, runs, suites};
use crate::model::*;
use crate::scoring::{Ledger, Terms, max_score};

/// An assignment with all that its marks come from, as of one moment.
pub struct Book {
    pub assignment: Assignment,
    pub max_score: Points,
    pub ledger: Ledger,
}

impl Book {
    pub fn terms(&self) -> Terms<'_> {
        Terms {
            rules: &self.assignment.rules,
            suite_version: Some(self.assignment.suite_version),
            max_score: self.max_score,
        }
    }

    pub fn marks(&self) -> Vec<Mark> {
        self.ledger.marks(self.terms())
    }
}

/// With a student, the ledger has only the work that is stored under that id.
pub async fn book(
    db: &mut SqliteConnection,
    assignment: Assignment,
    student: Option<&StudentId>,
) -> Result<Book> {
    let name = &assignment.name;
    let suite = suites::find(db, &assignment.suite, Some(assignment.suite_version)).await?;
    let attempts = attempts(db, name, student).await?;
    let query = sqlx::query("SELECT * FROM rulings WHERE assignment = ? ORDER BY id");
    let rulings = query.bind(name).try_map(ruling_from).fetch_all(&mut *db).await?;
    let query = sqlx::query_as(
        "SELECT student, cause FROM unreadable WHERE assignment = ? AND NOT resolved ORDER BY created",
    );
    let unread = query.bind(name).fetch_all(&mut *db).await?;
    let query = sqlx::query_as(
        "SELECT id, name FROM students WHERE name IS NOT NULL AND id = coalesce(?2, id) AND id IN (
             SELECT student FROM submissions WHERE assignment = ?1 UNION SELECT student FROM unreadable WHERE assignment = ?1)",
    );
    let names = query.bind(name).bind(student).fetch_all(&mut *db).await?.into_iter().collect();
    let ledger = Ledger { roster: assignments::roster(db, name).await?, attempts, rulings, unread, names };
    Ok(Book { assignment, max_score: suite.map_or(Points::ZERO, |suite| max_score(&suite.groups)), ledger })
}

async fn attempts(
    db: &mut SqliteConnection,
    assignment: &AssignmentName,
    student: Option<&StudentId>,
) -> Result<Vec<Attempt>> {
    let mut groups: HashMap<RunId, Vec<GroupResult>> = HashMap::new();
    let query = sqlx::query(
        "SELECT run_groups.* FROM runs JOIN run_groups ON run = id
         WHERE assignment = ? AND student = coalesce(?, student) ORDER BY run, position",
    );
    for row in query.bind(assignment).bind(student).fetch_all(&mut *db).await? {
        groups.entry(row.try_get("run")?).or_default().push(runs::group_from(row)?);
    }

    let query = sqlx::query(
        "SELECT runs.*, handed_in, late FROM runs JOIN submissions ON submissions.id = submission
         WHERE runs.assignment = ? AND runs.student = coalesce(?, runs.student) ORDER BY submission",
    );
    let mut attempts: Vec<Attempt> = Vec::new();
    for row in query.bind(assignment).bind(student).fetch_all(db).await? {
        let (id, submission) = (row.try_get("id")?, row.try_get("submission")?);
        let progress = match (row.try_get("state")?, row.try_get("verdict")?) {
            (RunState::Complete, Some(Verdict::JudgeError)) => Progress::JudgeError,
            (RunState::Complete, _) => {
                Progress::Done(columns::score(&row)?, groups.remove(&id).unwrap_or_default())
            }
            _ => Progress::Waiting,
        };
        let run = AttemptRun { id, suite_version: row.try_get("suite_version")?, progress };
        match attempts.last_mut() {
            Some(attempt) if attempt.submission == submission => attempt.runs.push(run),
            _ => attempts.push(Attempt {
                submission,
                student: row.try_get("student")?,
                handed_in: columns::time(&row, "handed_in")?,
                late: row.try_get("late")?,
                runs: vec![run],
            }),
        }
    }
    Ok(attempts)
}

fn ruling_from(row: SqliteRow) -> sqlx::Result<Ruling> {
    Ok(Ruling {
        assignment: row.try_get("assignment")?,
        student: row.try_get("student")?,
        kind: row.try_get("kind")?,
        score: row.try_get("score")?,
        run: row.try_get("run")?,
        submission: row.try_get("submission")?,
        due: columns::optional_time(&row, "due")?,
        reason: row.try_get("reason")?,
        by: row.try_get("ruled_by")?,
        created: columns::time(&row, "created")?,
    })
}

fn published_from(row: SqliteRow) -> sqlx::Result<PublishedMark> {
    let mark = Mark {
        student: row.try_get("student")?,
        name: None,
        aliases: Vec::new(),
        status: row.try_get("status")?,
        score: row.try_get("score")?,
        max_score: row.try_get("max_score")?,
        raw_score: row.try_get("raw_score")?,
        late_seconds: row.try_get("late_seconds")?,
        attempts: row.try_get("attempts")?,
        run: row.try_get("run")?,
        note: row.try_get("note")?,
    };
    Ok(PublishedMark {
        mark,
        suite_version: row.try_get("suite_version")?,
        created: columns::time(&row, "created")?,
    })
}

impl Store {
    /// `assignment` is read again if it is stored, so that all is of one moment.
    pub async fn book(&self, assignment: &Assignment, student: Option<&StudentId>) -> Result<Book> {
        let mut snapshot = self.readers.begin().await?;
        let assignment =
            assignments::find(&mut snapshot, &assignment.name).await?.unwrap_or_else(|| assignment.clone());
        book(&mut snapshot, assignment, student).await
    }

    pub async fn add_ruling(&self, ruling: Ruling) -> Result<Ruling> {
        let work = move |mut db: Db| async move {
            assignments::ensure_student(&mut db, &ruling.student, None).await?;
            sqlx::query(
                "INSERT INTO rulings (assignment, student, kind, score, run, submission, due, reason, ruled_by, created)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )
            .bind(&ruling.assignment)
            .bind(&ruling.student)
            .bind(ruling.kind)
            .bind(ruling.score)
            .bind(ruling.run)
            .bind(ruling.submission)
            .bind(ruling.due.map(Time))
            .bind(&ruling.reason)
            .bind(&ruling.by)
            .bind(Time(ruling.created))
            .execute(&mut *db)
            .await?;
            Ok(ruling)
        };
        self.writer.write(work).await
    }

    /// Keeps the marks as they stand, if `approve` agrees. Gives how many there are.
    pub async fn publish(
        &self,
        name: AssignmentName,
        approve: impl FnOnce(&[Mark]) -> Result<()> + Send + 'static,
    ) -> Result<usize> {
        let work = move |mut db: Db| async move {
            let assignment = assignments::get(&mut db, &name).await?;
            let book = book(&mut db, assignment, None).await?;
            let marks = book.marks();
            approve(&marks)?;
            let query =
                sqlx::query("INSERT INTO publications (assignment, suite_version, created) VALUES (?, ?, ?)");
            let query = query.bind(&name).bind(book.assignment.suite_version).bind(Time::now());
            let publication = query.execute(&mut *db).await?.last_insert_rowid();
            for mark in &marks {
                sqlx::query("INSERT INTO published_marks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
                    .bind(&mark.student)
                    .bind(publication)
                    .bind(mark.status)
                    .bind(mark.score)
                    .bind(mark.max_score)
                    .bind(mark.raw_score)
                    .bind(mark.late_seconds)
                    .bind(mark.attempts)
                    .bind(mark.run)
                    .bind(&mark.note)
                    .execute(&mut *db)
                    .await?;
            }
            Ok(marks.len())
        };
        self.writer.write(work).await
    }

    /// Oldest first.
    pub async fn published_marks(
        &self,
        assignment: &AssignmentName,
        student: &StudentId,
    ) -> Result<Vec<PublishedMark>> {
        let query = sqlx::query(
            "SELECT * FROM published_marks JOIN publications ON id = publication WHERE student = ? AND assignment = ? ORDER BY id",
        );
        Ok(query.bind(student).bind(assignment).try_map(published_from).fetch_all(&self.readers).await?)
    }

    /// Up to `most` assignments, with names after `after`, in which a student has or had a mark.
    pub async fn assignments_of(
        &self,
        student: &StudentId,
        after: &str,
        most: i64,
    ) -> Result<Vec<AssignmentName>> {
        let query = sqlx::query_scalar(
            "SELECT assignment FROM (
                 SELECT assignment, student FROM rosters UNION SELECT assignment, student FROM submissions
                 UNION SELECT assignment, student FROM rulings UNION SELECT assignment, student FROM unreadable
                 UNION SELECT assignment, student FROM published_marks JOIN publications ON id = publication)
             WHERE student = ? AND assignment > ? ORDER BY assignment LIMIT ?",
        );
        Ok(query.bind(student).bind(after).bind(most).fetch_all(&self.readers).await?)
    }
}
