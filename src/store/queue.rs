//! The grading queue, which is the runs in the state `queued`.

use sqlx::SqliteConnection;

use super::case_rows::CaseRows;
use super::columns::Time;
use super::writer::Db;
use super::{Lease, Store, runs};
use crate::model::{AssignmentName, Grading, OwnerId, Result, Run, RunId, RunState, SubmissionId};

/// A submission's newest run on a suite version, if that is under way or sound.
pub async fn standing_run(
    db: &mut SqliteConnection,
    submission: SubmissionId,
    suite_version: i64,
) -> Result<Option<RunId>> {
    let query = sqlx::query_scalar(
        "SELECT id FROM runs
         WHERE id = (SELECT max(id) FROM runs WHERE submission = ? AND suite_version = ?) AND verdict IS NOT 'judge_error'",
    );
    Ok(query.bind(submission).bind(suite_version).fetch_optional(db).await?)
}

/// A run joins the round that is being served, or the one after its student's last.
pub async fn enqueue(
    db: &mut SqliteConnection,
    submission: SubmissionId,
    suite_version: i64,
    owner: &OwnerId,
    note: Option<String>,
) -> Result<RunId> {
    let inserted = sqlx::query(
        "INSERT INTO runs (state, created, submission, student, assignment, suite, suite_version, owner, message, turn)
         SELECT 'queued', ?, id, student, assignment, suite, ?, ?, ?, coalesce(
             (SELECT max(turn) + 1 FROM runs WHERE state IN ('queued', 'running') AND student = submissions.student),
             (SELECT min(turn) FROM runs WHERE state IN ('queued', 'running')),
             0)
         FROM submissions WHERE id = ?",
    )
    .bind(Time::now())
    .bind(suite_version)
    .bind(owner)
    .bind(note)
    .bind(submission)
    .execute(db)
    .await?;
    Ok(RunId(inserted.last_insert_rowid()))
}

impl Store {
    /// Moves an assignment to a version and queues its submissions, or `only` some, in one commit.
    /// So work that arrives meanwhile is either queued here or graded on the new version at once.
    /// Gives the runs to wait for.
    pub async fn queue_regrade(
        &self,
        assignment: AssignmentName,
        version: i64,
        only: Option<Vec<SubmissionId>>,
        force: bool,
    ) -> Result<Vec<RunId>> {
        let owner = self.owner.clone();
        let work = move |mut db: Db| async move {
            let query =
                sqlx::query("UPDATE assignments SET suite_version = max(suite_version, ?) WHERE name = ?");
            query.bind(version).bind(&assignment).execute(&mut *db).await?;
            let query = sqlx::query_scalar("SELECT id FROM submissions WHERE assignment = ? ORDER BY id");
            let submissions = match only {
                Some(only) => only,
                None => query.bind(&assignment).fetch_all(&mut *db).await?,
            };
            let mut unfinished = Vec::new();
            for submission in submissions {
                match standing_run(&mut db, submission, version).await? {
                    Some(run) if runs::get(&mut db, run).await?.state != RunState::Complete => {
                        unfinished.push(run)
                    }
                    Some(_) if !force => {}
                    _ => unfinished.push(enqueue(&mut db, submission, version, &owner, None).await?),
                }
            }
            Ok(unfinished)
        };
        self.writer.write(work).await
    }

    /// Takes the next run that is this process's, or with `orphans` nobody's.
    pub async fn claim(&self, orphans: bool) -> Result<Option<(Lease, Run)>> {
        // The first test of the state is the one that the partial index is declared with.
        const NEXT: &str = "SELECT id FROM runs
                            WHERE state IN ('queued', 'running') AND state = 'queued' AND (owner = ? OR (? AND owner IS NULL))
                            ORDER BY turn, id LIMIT 1";
        let owner = self.owner.clone();
        if sqlx::query(NEXT).bind(&owner).bind(orphans).fetch_optional(&self.readers).await?.is_none() {
            return Ok(None);
        }
        let work = move |mut db: Db| async move {
            let next = sqlx::query_scalar(NEXT).bind(&owner).bind(orphans).fetch_optional(&mut *db).await?;
            let Some::<RunId>(run) = next else { return Ok(None) };
            let leases = sqlx::query("UPDATE runs SET state = 'running', owner = ?, attempt = attempt + 1 WHERE id = ? RETURNING id, hunt, attempt")
                .bind(&owner)
                .bind(run)
                .try_map(Lease::from_row)
                .fetch_all(&mut *db)
                .await?;
            Ok(leases.first().copied().zip(Some(runs::get(&mut db, run).await?)))
        };
        self.writer.write(work).await
    }

    /// Makes a queued run this process's, if it is nobody's.
    pub async fn adopt(&self, run: RunId) -> Result<()> {
        let owner = self.owner.clone();
        let work = move |mut db: Db| async move {
            let query =
                sqlx::query("UPDATE runs SET owner = ? WHERE id = ? AND state = 'queued' AND owner IS NULL");
            query.bind(owner).bind(run).execute(&mut *db).await?;
            Ok(())
        };
        self.writer.write(work).await
    }

    /// Stores the whole outcome in one commit, so that a crash leaves all of it or none.
    pub async fn complete_grading(&self, lease: Lease, grading: std::sync::Arc<Grading>) -> Result<()> {
        let rows = CaseRows::new(lease.run, &grading.cases, &[]);
        let work = move |mut db: Db| async move {
            lease.check(&mut db).await?;
            let (hint, example) = (grading.hint.as_ref(), grading.counterexample.as_ref());
            rows?.write(&mut db).await?;
            for (position, group) in (1i64..).zip(&grading.groups) {
                sqlx::query("INSERT INTO run_groups VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
                    .bind(lease.run)
                    .bind(position)
                    .bind(&group.name)
                    .bind(group.verdict)
                    .bind(group.cases)
                    .bind(group.passed)
                    .bind(group.score.map(|score| score.earned))
                    .bind(group.score.map(|score| score.max))
                    .execute(&mut *db)
                    .await?;
            }
            sqlx::query(
                "UPDATE runs SET state = 'complete', owner = NULL, turn = NULL, verdict = ?, cases = ?, passed = ?,
                                 score = ?, max_score = ?, message = coalesce(?, message), isolation = ?,
                                 hint_id = ?, hint_text = ?, counterexample_input = ?, counterexample_answer = ?,
                                 counterexample_given = ?, counterexample_message = ?
                 WHERE id = ?",
            )
            .bind(grading.verdict)
            .bind(grading.cases.len() as i64)
            .bind(grading.cases.iter().filter(|case| case.verdict.passed()).count() as i64)
            .bind(grading.score.map(|score| score.earned))
            .bind(grading.score.map(|score| score.max))
            .bind(&grading.message)
            .bind(grading.isolation)
            .bind(hint.map(|hint| &hint.id))
            .bind(hint.map(|hint| &hint.text))
            .bind(example.map(|example| &example.input))
            .bind(example.map(|example| example.answer))
            .bind(example.and_then(|example| example.given.as_ref()))
            .bind(example.and_then(|example| example.message.as_ref()))
            .bind(lease.run)
            .execute(&mut *db)
            .await?;
            Ok(())
        };
        self.writer.write(work).await
    }
}
