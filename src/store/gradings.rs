//! Stores the result of a grading, and of the search for a counterexample that may follow it.

use super::case_rows::{CaseRows, ROWS_AN_INSERT};
use super::{Db, Lease, Tx};
use crate::model::{
    CaseResult, Counterexample, Grading, GroupResult, Hint, Result, RunId, SubmissionId, TestCase, Verdict,
};

impl Db {
    /// A submission's last grading, with its record, if its results may be reused.
    pub async fn reuse_record(&mut self, submission: SubmissionId) -> Result<Option<(RunId, String)>> {
        let query = sqlx::query_as("SELECT run, record FROM reuse_records WHERE submission = ?");
        Ok(query.bind(submission).fetch_optional(self.sql()).await?)
    }
}

impl Tx {
    /// `cases` are the suite's, which the grading's outcomes are numbered by.
    pub async fn complete_grading(
        &mut self,
        lease: Lease,
        grading: &Grading,
        cases: &[TestCase],
        is_searching: bool,
        worker: Option<&str>,
    ) -> Result<()> {
        self.check_lease(lease).await?;
        let query = sqlx::query_scalar(
            "SELECT suites.run FROM runs JOIN suites ON (name, version) = (suite, suite_version) WHERE id = ?",
        );
        let suites_upload = query.bind(lease.run).fetch_one(self.sql()).await?;
        for outcomes in grading.outcomes.chunks(ROWS_AN_INSERT) {
            let results: Vec<CaseResult> =
                outcomes.iter().map(|outcome| CaseResult::graded(&cases[outcome.index], outcome)).collect();
            CaseRows::graded(lease.run, &results, suites_upload)?.write(self.sql()).await?;
        }
        self.add_group_results(lease.run, &grading.groups).await?;
        sqlx::query(
            "UPDATE runs SET state = 'complete', owner = iif(?, owner, NULL), is_searching = ?, turn = NULL,
                             verdict = ?, cases = ?, passed = ?, score = ?,
                             max_score = ?, message = coalesce(?, message), isolation = ?, worker = ?,
                             hint_id = ?, hint_text = ?
             WHERE id = ?",
        )
        .bind(is_searching)
        .bind(is_searching)
        .bind(grading.verdict)
        .bind(grading.outcomes.len() as i64)
        .bind(grading.outcomes.iter().filter(|outcome| outcome.verdict.passed()).count() as i64)
        .bind(grading.score.map(|score| score.earned))
        .bind(grading.score.map(|score| score.max))
        .bind(&grading.message)
        .bind(grading.isolation)
        .bind(worker)
        .bind(grading.hint.as_ref().map(|hint| &hint.id))
        .bind(grading.hint.as_ref().map(|hint| &hint.text))
        .bind(lease.run)
        .execute(self.sql())
        .await?;
        if grading.verdict != Verdict::JudgeError {
            self.replace_reuse_record(lease.run, grading.reuse_record.as_deref()).await?;
        }
        let last = grading.outcomes.last().map_or(0, |outcome| outcome.index as i64 + 1);
        self.log_verdicts(lease.run, 1..=last, true).await
    }

    async fn add_group_results(&mut self, run: RunId, groups: &[GroupResult]) -> Result<()> {
        for (position, group) in (1i64..).zip(groups) {
            sqlx::query("INSERT INTO run_groups VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
                .bind(run)
                .bind(position)
                .bind(&group.name)
                .bind(group.verdict)
                .bind(group.cases)
                .bind(group.passed)
                .bind(group.score.map(|score| score.earned))
                .bind(group.score.map(|score| score.max))
                .execute(self.sql())
                .await?;
        }
        Ok(())
    }

    async fn replace_reuse_record(&mut self, run: RunId, record: Option<&str>) -> Result<()> {
        let query = sqlx::query(match record {
            Some(_) => {
                "INSERT OR REPLACE INTO reuse_records SELECT submission, id, ?2 FROM runs WHERE id = ?1"
            }
            None => {
                "DELETE FROM reuse_records WHERE submission = (SELECT submission FROM runs WHERE id = ?1 AND ?2 IS NULL)"
            }
        });
        query.bind(run).bind(record).execute(self.sql()).await?;
        Ok(())
    }

    /// Stores the result of a search on a run that is complete. Its score and cases stay as they are.
    pub async fn end_search(&mut self, run: RunId, found: Option<&Counterexample>) -> Result<()> {
        let query = sqlx::query("UPDATE runs SET is_searching = FALSE, owner = NULL WHERE id = ?");
        query.bind(run).execute(self.sql()).await?;
        let Some(Counterexample { input, answer, given, message }) = found else { return Ok(()) };
        let query = sqlx::query(
            "UPDATE runs SET counterexample_input = ?, counterexample_answer = ?, counterexample_given = ?, counterexample_message = ?
             WHERE id = ?",
        );
        query.bind(input).bind(answer).bind(given).bind(message).bind(run).execute(self.sql()).await?;
        Ok(())
    }

    /// For a hint that a search has given.
    pub async fn replace_hint(&mut self, run: RunId, Hint { id, text }: &Hint) -> Result<()> {
        let query = sqlx::query("UPDATE runs SET hint_id = ?, hint_text = ? WHERE id = ?");
        query.bind(id).bind(text).bind(run).execute(self.sql()).await?;
        Ok(())
    }

    /// The same as `end_search` for a hunt, which says so in the run's message if it has found nothing.
    pub async fn end_hunt(&mut self, run: RunId, found: Option<&Counterexample>) -> Result<()> {
        let query = sqlx::query(
            "UPDATE runs SET hunt = TRUE, message = coalesce(message || char(10) || ?1, ?1, message) WHERE id = ?2",
        );
        query.bind(found.is_none().then_some("the hunt found nothing")).bind(run).execute(self.sql()).await?;
        self.end_search(run, found).await
    }
}
