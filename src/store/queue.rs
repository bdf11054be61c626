//! The grading queue, which is the runs in the state `queued`.

use sqlx::FromRow;

use super::columns::Time;
use super::{Db, Lease, Tx};
use crate::model::{
    Error, OwnerId, RegradeExtent, Result, RunId, StudentId, SubmissionId, SuiteName, UnfinishedRun,
};

/// A run that this process has taken from the queue.
#[derive(FromRow)]
pub struct Claim {
    #[sqlx(flatten)]
    pub lease: Lease,
    pub submission: SubmissionId,
    pub student: StudentId,
    pub suite: SuiteName,
    pub suite_version: i64,
    /// It is to look for a counterexample even if the program passes.
    pub hunt: bool,
    /// How many times the judge's own machine has started it, including this time. Clean shutdowns are not counted.
    pub tries: i64,
    is_forced: bool,
}

impl Claim {
    pub fn extent(&self) -> RegradeExtent {
        RegradeExtent::forced_if(self.is_forced)
    }
}

/// Where a run waits. An earlier line goes first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Line {
    /// It was handed in by itself.
    Single = 0,
    /// The same, in a language that is slow to compile.
    SlowToCompile = 1,
    /// It came with a class, or in a regrade.
    Bulk = 2,
}

/// Why a process's runs return to the queue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handover {
    /// It was told to stop, so its tries do not count.
    Stopped,
    Died,
}

impl Db {
    /// The next queued run that belongs to `owner`. With `orphans`, runs that have no owner are included.
    pub async fn next_in_queue(
        &mut self,
        owner: &OwnerId,
        orphans: bool,
        line: Line,
    ) -> Result<Option<RunId>> {
        // The first test of the state is the one that the partial index is declared with.
        let query = sqlx::query_scalar(
            "SELECT id FROM runs
             WHERE state IN ('queued', 'running') AND state = 'queued' AND (owner = ? OR (? AND owner IS NULL))
             AND line = ? ORDER BY turn, id LIMIT 1",
        );
        Ok(query.bind(owner).bind(orphans).bind(line as i64).fetch_optional(self.sql()).await?)
    }

    /// In the order that they will be taken.
    pub async fn queued_runs(&mut self) -> Result<Vec<RunId>> {
        let query = sqlx::query_scalar(
            "SELECT id FROM runs WHERE state IN ('queued', 'running') AND state = 'queued' ORDER BY line, turn, id",
        );
        Ok(query.fetch_all(self.sql()).await?)
    }

    /// The first `most` gradings that are under way, then those that are queued, as they will be taken.
    pub async fn unfinished_gradings(&mut self, most: usize) -> Result<Vec<UnfinishedRun>> {
        let query = sqlx::query_as(
            "SELECT id, state, student, assignment, suite FROM runs
             WHERE state IN ('queued', 'running') AND submission IS NOT NULL
             ORDER BY state = 'queued', line, turn, id LIMIT ?",
        );
        let rows = query.bind(most as i64).fetch_all(self.sql()).await?;
        let unfinished = |(run, state, student, assignment, part)| UnfinishedRun {
            run,
            state,
            student,
            assignment,
            part,
            worker: None,
            note: None,
        };
        Ok(rows.into_iter().map(unfinished).collect())
    }

    /// How many runs are queued, and how many running.
    pub async fn unfinished_counts(&mut self) -> Result<(u64, u64)> {
        let query = sqlx::query_as(
            "SELECT count(*) FILTER (WHERE state = 'queued'), count(*) FILTER (WHERE state = 'running')
             FROM runs WHERE state IN ('queued', 'running')",
        );
        Ok(query.fetch_one(self.sql()).await?)
    }

    /// How many of a student's submissions have not had their first result.
    pub async fn unfinished_runs_of(&mut self, student: &StudentId) -> Result<usize> {
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM runs INDEXED BY runs_unfinished_by_student WHERE student = ? AND state IN ('queued', 'running')
             AND id = (SELECT min(id) FROM runs AS any WHERE any.submission = runs.submission)",
        );
        Ok(query.bind(student).fetch_one(self.sql()).await.map(|count: i64| count as usize)?)
    }

    /// The processes that have unfinished runs.
    pub async fn busy_owners(&mut self) -> Result<Vec<OwnerId>> {
        let query = sqlx::query_scalar(
            "SELECT owner FROM runs INDEXED BY runs_unfinished WHERE state IN ('queued', 'running') AND owner IS NOT NULL
             UNION SELECT owner FROM runs INDEXED BY runs_searching WHERE is_searching AND owner IS NOT NULL",
        );
        Ok(query.fetch_all(self.sql()).await?)
    }

    /// A run whose search for a counterexample was left by a process that has gone.
    pub async fn search_left_behind(&mut self) -> Result<Option<RunId>> {
        let query = sqlx::query_scalar("SELECT id FROM runs WHERE is_searching AND owner IS NULL LIMIT 1");
        Ok(query.fetch_optional(self.sql()).await?)
    }
}

impl Tx {
    /// A run joins the round that is being served, or the one after its student's last.
    pub async fn enqueue(
        &mut self,
        submission: SubmissionId,
        suite_version: i64,
        line: Line,
        hunt: bool,
        note: Option<&str>,
    ) -> Result<RunId> {
        let inserted = sqlx::query(
            "INSERT INTO runs (state, created, submission, student, assignment, suite, handed_in, submission_kind, is_regrade,
                               suite_version, owner, hunt, message, line, turn)
             SELECT 'queued', ?1, id, student, assignment, suite, handed_in, kind,
                    EXISTS (SELECT 1 FROM runs WHERE submission = ?7), ?2, ?3, ?4, ?5, ?6, coalesce(
                 (SELECT max(turn) + 1 FROM runs INDEXED BY runs_unfinished_by_student
                  WHERE state IN ('queued', 'running') AND student = submissions.student AND line = ?6),
                 (SELECT min(turn) FROM runs WHERE state IN ('queued', 'running') AND line = ?6),
                 0)
             FROM submissions WHERE id = ?7",
        )
        .bind(Time(self.now()))
        .bind(suite_version)
        .bind(&self.owner)
        .bind(hunt)
        .bind(note)
        .bind(line as i64)
        .bind(submission)
        .execute(self.db.sql())
        .await?;
        Ok(RunId(inserted.last_insert_rowid()))
    }

    /// Makes a queued run repeat every test, and reuse no earlier result.
    pub async fn force(&mut self, run: RunId) -> Result<()> {
        sqlx::query("UPDATE runs SET is_forced = TRUE WHERE id = ?").bind(run).execute(self.sql()).await?;
        Ok(())
    }

    /// Takes the run that [`Db::next_in_queue`] gives. Its count of tries goes up only if it will be graded `here`.
    pub async fn claim(&mut self, orphans: bool, line: Line, here: bool) -> Result<Option<Claim>> {
        let Some(run) = self.db.next_in_queue(&self.owner, orphans, line).await? else { return Ok(None) };
        let query = sqlx::query_as(
            "UPDATE runs SET state = 'running', owner = ?, attempt = attempt + 1, tries = tries + ? WHERE id = ?
             RETURNING id, attempt, submission, student, suite, suite_version, hunt, tries, is_forced",
        );
        Ok(query.bind(&self.owner).bind(here).bind(run).fetch_all(self.db.sql()).await?.pop())
    }

    /// For a run that was claimed for a worker, and is begun here after all. Gives how many tries it has had.
    pub async fn count_try(&mut self, run: RunId) -> Result<i64> {
        let query = sqlx::query_scalar("UPDATE runs SET tries = tries + 1 WHERE id = ? RETURNING tries");
        query.bind(run).fetch_all(self.sql()).await?.pop().ok_or(Error::Superseded)
    }

    /// Takes a run's search for a counterexample, if that is nobody's.
    pub async fn claim_search(&mut self, run: RunId) -> Result<Option<Claim>> {
        let query = sqlx::query_as(
            "UPDATE runs SET owner = ?, tries = tries + 1 WHERE id = ? AND is_searching AND owner IS NULL
             RETURNING id, attempt, submission, student, suite, suite_version, hunt, tries, is_forced",
        );
        Ok(query.bind(&self.owner).bind(run).fetch_all(self.db.sql()).await?.pop())
    }

    /// Makes a queued run this process's, if it is nobody's.
    pub async fn adopt(&mut self, run: RunId) -> Result<()> {
        let query =
            sqlx::query("UPDATE runs SET owner = ? WHERE id = ? AND state = 'queued' AND owner IS NULL");
        query.bind(&self.owner).bind(run).execute(self.db.sql()).await?;
        Ok(())
    }

    /// Interrupts an owner's uploads, and leaves its submissions and its searches to anyone.
    pub async fn release(&mut self, owner: &OwnerId, handover: Handover) -> Result<()> {
        let query = sqlx::query(
            "UPDATE runs SET owner = NULL, state = iif(submission IS NULL, 'interrupted', 'queued'),
                             tries = max(0, tries - (? AND state = 'running'))
             WHERE state IN ('queued', 'running') AND owner = ?",
        );
        query.bind(handover == Handover::Stopped).bind(owner).execute(self.sql()).await?;
        let query = sqlx::query(
            "UPDATE runs SET owner = NULL, tries = max(0, tries - ?) WHERE is_searching AND owner = ?",
        );
        query.bind(handover == Handover::Stopped).bind(owner).execute(self.sql()).await?;
        Ok(())
    }
}
