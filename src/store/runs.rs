//! Reading runs, and taking back those whose process has died.

use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use super::{Store, columns};
use crate::model::{Counterexample, Error, GroupResult, Hint, OwnerId, Result, Run, RunId, StudentId};

/// The right to write to a run. It lapses when the run is resumed or taken over.
#[derive(Clone, Copy, Debug)]
pub struct Lease {
    pub run: RunId,
    /// The grading is to look for a counterexample even if the program passes.
    pub hunt: bool,
    pub(super) attempt: i64,
}

impl Lease {
    pub(super) fn from_row(row: SqliteRow) -> sqlx::Result<Self> {
        Ok(Self { run: row.try_get("id")?, hunt: row.try_get("hunt")?, attempt: row.try_get("attempt")? })
    }

    pub(super) async fn check(self, db: &mut SqliteConnection) -> Result<()> {
        let query = sqlx::query("SELECT 1 FROM runs WHERE id = ? AND attempt = ? AND state = 'running'");
        query.bind(self.run).bind(self.attempt).fetch_optional(db).await?.map(drop).ok_or(Error::Superseded)
    }
}

/// Leaves `groups` empty.
pub fn run_from(row: SqliteRow) -> sqlx::Result<Run> {
    let hint = row
        .try_get::<Option<String>, _>("hint_id")?
        .zip(row.try_get("hint_text")?)
        .map(|(id, text)| Hint { id, text });
    let (given, message) = (row.try_get("counterexample_given")?, row.try_get("counterexample_message")?);
    let found =
        row.try_get::<Option<String>, _>("counterexample_input")?.zip(row.try_get("counterexample_answer")?);
    let counterexample = found.map(|(input, answer)| Counterexample { input, answer, given, message });
    Ok(Run {
        id: row.try_get("id")?,
        state: row.try_get("state")?,
        created: columns::time(&row, "created")?,
        source: row.try_get("source")?,
        submission: row.try_get("submission")?,
        student: row.try_get("student")?,
        assignment: row.try_get("assignment")?,
        suite: row.try_get("suite")?,
        suite_version: row.try_get("suite_version")?,
        verdict: row.try_get("verdict")?,
        cases: row.try_get("cases")?,
        passed: row.try_get("passed")?,
        score: columns::score(&row)?,
        groups: Vec::new(),
        message: row.try_get("message")?,
        isolation: row.try_get("isolation")?,
        hint,
        counterexample,
    })
}

pub fn group_from(row: SqliteRow) -> sqlx::Result<GroupResult> {
    Ok(GroupResult {
        name: row.try_get("name")?,
        verdict: row.try_get("verdict")?,
        cases: row.try_get("cases")?,
        passed: row.try_get("passed")?,
        score: columns::score(&row)?,
    })
}

pub async fn fill_groups(db: &mut SqliteConnection, run: &mut Run) -> Result<()> {
    if run.submission.is_none() || run.verdict.is_none() {
        return Ok(());
    }
    let query = sqlx::query("SELECT * FROM run_groups WHERE run = ? ORDER BY position");
    run.groups = query.bind(run.id).try_map(group_from).fetch_all(db).await?;
    Ok(())
}

pub async fn get(db: &mut SqliteConnection, id: RunId) -> Result<Run> {
    let run = sqlx::query("SELECT * FROM runs WHERE id = ?")
        .bind(id)
        .try_map(run_from)
        .fetch_optional(&mut *db)
        .await?;
    let mut run = run.ok_or_else(|| Error::no_such_run(id))?;
    fill_groups(db, &mut run).await?;
    Ok(run)
}

impl Store {
    pub async fn run(&self, id: RunId) -> Result<Run> {
        get(&mut *self.readers.acquire().await?, id).await
    }

    /// How many runs are queued, and how many running.
    pub async fn unfinished_counts(&self) -> Result<(u64, u64)> {
        let query =
            "SELECT count(*) FILTER (WHERE state = 'queued'), count(*) FILTER (WHERE state = 'running')
                     FROM runs WHERE state IN ('queued', 'running')";
        Ok(sqlx::query_as(query).fetch_one(&self.readers).await?)
    }

    /// How many of a student's submissions have not had their first result.
    pub async fn unfinished_runs_of(&self, student: &StudentId) -> Result<usize> {
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM runs WHERE student = ? AND state IN ('queued', 'running')
             AND id = (SELECT min(id) FROM runs AS any WHERE any.submission = runs.submission)",
        );
        Ok(query.bind(student).fetch_one(&self.readers).await.map(|count: i64| count as usize)?)
    }

    /// The processes that have unfinished runs.
    pub async fn busy_owners(&self) -> Result<Vec<OwnerId>> {
        let query =
            "SELECT DISTINCT owner FROM runs WHERE state IN ('queued', 'running') AND owner IS NOT NULL";
        Ok(sqlx::query_scalar(query).fetch_all(&self.readers).await?)
    }

    /// Interrupts an owner's uploads, and puts its submissions back in the queue for anyone.
    pub async fn release(&self, owner: OwnerId) -> Result<()> {
        let work = |mut db: super::writer::Db| async move {
            sqlx::query(
                "UPDATE runs SET owner = NULL, state = iif(submission IS NULL, 'interrupted', 'queued')
                 WHERE state IN ('queued', 'running') AND owner = ?",
            )
            .bind(owner)
            .execute(&mut *db)
            .await?;
            Ok(())
        };
        self.writer.write(work).await
    }
}
