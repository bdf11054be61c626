//! The life of an upload: opened, appended to, and then completed or interrupted.

use bytes::Bytes;
use sqlx::SqliteConnection;

use super::case_rows::CaseRows;
use super::columns::Time;
use super::writer::Db;
use super::{Lease, Pending, Store, runs, suites};
use crate::model::{
    CaseResult, Error, Group, OwnerId, RequestId, Result, Run, RunState, SuiteName, SuitePlan,
};

#[derive(Clone, Debug)]
pub struct NewUpload {
    pub request_id: Option<RequestId>,
    pub source: Option<String>,
    pub suite: Option<SuiteName>,
}

/// What becomes of a complete upload.
pub enum Ending {
    Plain,
    Saved(SuitePlan, Vec<Group>),
    /// With the reason.
    NotSaved(String),
}

impl Store {
    /// Begins a run, or resumes the one with the same request id.
    pub async fn open_upload(&self, upload: NewUpload) -> Result<(Lease, Run)> {
        let owner = self.owner.clone();
        self.writer.write(|mut db| async move { open(&mut db, upload, owner).await }).await
    }

    /// The cases must follow on from those stored. `room` is dropped once they are written.
    pub async fn append(
        &self,
        lease: Lease,
        results: Vec<CaseResult>,
        inputs: Vec<Bytes>,
        room: impl Send + 'static,
    ) -> Pending<Vec<CaseResult>> {
        let rows = CaseRows::new(lease.run, &results, &inputs);
        let work = move |mut db: Db| async move {
            append(&mut db, lease, &results, rows?).await?;
            drop(room);
            Ok(results)
        };
        self.writer.write_bulk(work).await
    }

    pub async fn complete_upload(&self, lease: Lease, ending: Ending) -> Result<Run> {
        self.writer.write(move |mut db| async move { complete(&mut db, lease, ending).await }).await
    }

    /// Goes behind the run's queued cases, so that those are kept.
    pub async fn interrupt_upload(&self, lease: Lease) -> Result<()> {
        let work = move |mut db: Db| async move {
            sqlx::query("UPDATE runs SET state = 'interrupted', owner = NULL WHERE id = ? AND attempt = ? AND state = 'running'")
                .bind(lease.run)
                .bind(lease.attempt)
                .execute(&mut *db)
                .await?;
            Ok(())
        };
        self.writer.write_bulk(work).await.await
    }

    pub async fn has_request(&self, request_id: &RequestId) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM runs WHERE request_id = ?");
        Ok(query.bind(request_id).fetch_optional(&self.readers).await?.is_some())
    }

    /// Stores a whole run in one commit, unless its request id has done so. Says whether it is new.
    pub async fn upload_whole(
        &self,
        upload: NewUpload,
        results: Vec<CaseResult>,
        inputs: Vec<Bytes>,
        ending: Ending,
    ) -> Result<(Run, bool)> {
        let owner = self.owner.clone();
        let work = |mut db: Db| async move {
            let (lease, run) = open(&mut db, upload, owner).await?;
            match run.state {
                RunState::Complete if run.cases == results.len() as i64 => Ok((run, false)),
                RunState::Running if run.cases == 0 => {
                    append(&mut db, lease, &results, CaseRows::new(lease.run, &results, &inputs)?).await?;
                    Ok((complete(&mut db, lease, ending).await?, true))
                }
                _ => Err(Error::Conflict(format!(
                    "that request id belongs to run {}, which is a stream",
                    run.id
                ))),
            }
        };
        self.writer.write(work).await
    }
}

async fn open(db: &mut SqliteConnection, upload: NewUpload, owner: OwnerId) -> Result<(Lease, Run)> {
    let resumed = match &upload.request_id {
        Some(request_id) => {
            sqlx::query(
                "UPDATE runs SET attempt = attempt + 1,
                                 owner = iif(state = 'complete', NULL, ?),
                                 state = iif(state = 'complete', state, 'running')
                 WHERE request_id = ? RETURNING id, hunt, attempt",
            )
            .bind(&owner)
            .bind(request_id)
            .try_map(Lease::from_row)
            .fetch_all(&mut *db)
            .await?
        }
        None => Vec::new(),
    };
    let lease = match resumed.first() {
        Some(&lease) => lease,
        None => {
            let inserted = sqlx::query(
                "INSERT INTO runs (state, created, source, suite, request_id, owner) VALUES ('running', ?, ?, ?, ?, ?)",
            )
            .bind(Time::now())
            .bind(&upload.source)
            .bind(&upload.suite)
            .bind(&upload.request_id)
            .bind(&owner)
            .execute(&mut *db)
            .await?;
            Lease { run: crate::model::RunId(inserted.last_insert_rowid()), hunt: false, attempt: 1 }
        }
    };
    let run = runs::get(db, lease.run).await?;
    if run.suite != upload.suite {
        return Err(Error::Conflict(format!(
            "that request id belongs to run {}, which names another suite",
            run.id
        )));
    }
    Ok((lease, run))
}

async fn append(
    db: &mut SqliteConnection,
    lease: Lease,
    results: &[CaseResult],
    rows: CaseRows,
) -> Result<()> {
    let Some(first) = results.first() else { return Ok(()) };
    let counted = sqlx::query(
        "UPDATE runs SET cases = cases + ?, passed = passed + ?, verdict = coalesce(verdict, ?)
         WHERE id = ? AND attempt = ? AND state = 'running' AND cases = ?",
    )
    .bind(results.len() as i64)
    .bind(results.iter().filter(|case| case.verdict.passed()).count() as i64)
    .bind(results.iter().map(|case| case.verdict).find(|verdict| !verdict.passed()))
    .bind(lease.run)
    .bind(lease.attempt)
    .bind(first.sequence - 1)
    .execute(&mut *db)
    .await?;
    if counted.rows_affected() == 0 {
        return Err(Error::Superseded);
    }
    rows.write(db).await
}

async fn complete(db: &mut SqliteConnection, lease: Lease, ending: Ending) -> Result<Run> {
    lease.check(db).await?;
    let (version, message) = match ending {
        Ending::Plain => (None, None),
        Ending::NotSaved(reason) => (None, Some(reason)),
        Ending::Saved(plan, groups) => {
            let had_points = |groups: &[Group]| groups.iter().any(|group| group.points.is_some());
            let older = suites::find(db, &plan.name, None).await?;
            let (version, is_new) = suites::save(db, &plan, lease.run, &groups).await?;
            let mut message = format!(
                "{} as version {version} of the suite {}",
                if is_new { "saved" } else { "the same" },
                plan.name
            );
            if older.is_some_and(|older| had_points(&older.groups)) && !had_points(&groups) {
                message += "; unlike the last, it has no --points, so each case counts the same";
            }
            (Some(version), Some(message))
        }
    };
    sqlx::query(
        "UPDATE runs SET state = 'complete', owner = NULL, suite_version = ?2, message = ?3,
             verdict = coalesce(verdict, (SELECT holds FROM case_blocks WHERE holds = 'accepted' AND run = ?1), 'solved')
         WHERE id = ?1",
    )
    .bind(lease.run)
    .bind(version)
    .bind(message)
    .execute(&mut *db)
    .await?;
    runs::get(db, lease.run).await
}
