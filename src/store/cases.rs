//! Reads cases and their inputs.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::TryStreamExt;
use sqlx::FromRow;

use super::Db;
use super::columns::json_rows;
use crate::model::{
    CaseResult, Error, Fraction, Label, MIB, Result, RunId, Suite, TestCase, Verdict, Witness,
};

/// The cases of one row of `case_blocks`.
pub const BLOCK: i64 = 256;

/// A batch of inputs ends once it is this large.
const BATCH_BYTES: usize = 4 * MIB;

/// Some of one run's cases, in order.
#[derive(Clone, Copy)]
pub struct CaseQuery<'a> {
    pub run: RunId,
    pub name: Option<&'a str>,
    pub only_failed: bool,
    /// The sequence number that they come after.
    pub after: i64,
    pub most: i64,
}

impl CaseQuery<'_> {
    pub fn all(run: RunId) -> Self {
        Self { run, name: None, only_failed: false, after: 0, most: i64::MAX }
    }
}

/// The three columns of `cases` that hold a witness.
#[derive(FromRow)]
struct WitnessColumns {
    witness_first: Option<u32>,
    witness_second: Option<u32>,
    witness_time: Option<Fraction>,
}

impl WitnessColumns {
    fn witness(self) -> Option<Witness> {
        Some(Witness { first: self.witness_first?, second: self.witness_second?, time: self.witness_time? })
    }
}

/// A row of `cases`, without its input.
#[derive(FromRow)]
pub(super) struct CaseRow {
    sequence: i64,
    name: String,
    group_name: String,
    problem: Option<Label>,
    answer: Option<Label>,
    given: Option<String>,
    verdict: Verdict,
    message: Option<String>,
    judge_message: Option<String>,
    #[sqlx(flatten)]
    witness: WitnessColumns,
    cpu_ms: Option<i64>,
    memory_kib: Option<i64>,
}

impl From<CaseRow> for CaseResult {
    fn from(row: CaseRow) -> Self {
        let CaseRow { sequence, name, problem, answer, given, verdict, message, cpu_ms, memory_kib, .. } =
            row;
        let group = row.group_name;
        let judge_message = row.judge_message;
        let witness = row.witness.witness();
        Self {
            sequence,
            name,
            group,
            problem,
            answer,
            given,
            verdict,
            message,
            judge_message,
            witness,
            cpu_ms,
            memory_kib,
        }
    }
}

/// The columns of `cases` that grading needs.
#[derive(FromRow)]
struct TestCaseRow {
    name: String,
    group_name: String,
    problem: Label,
    answer: Label,
    #[sqlx(flatten)]
    witness: WitnessColumns,
}

impl Db {
    /// The cases of every group, or only those of `groups`.
    pub async fn run_cases(
        &mut self,
        wanted: CaseQuery<'_>,
        groups: Option<&[&str]>,
    ) -> Result<Vec<CaseResult>> {
        let query = sqlx::query_as::<_, CaseRow>(
            "SELECT * FROM cases
             WHERE run = ?1 AND sequence > ?2 AND (?3 IS NULL OR name = ?3)
               AND (?5 IS NULL OR group_name IN (SELECT value FROM json_each(?5)))
               AND NOT (?6 AND verdict IN ('solved', 'accepted'))
             ORDER BY sequence LIMIT ?4",
        );
        let query = query
            .bind(wanted.run)
            .bind(wanted.after)
            .bind(wanted.name)
            .bind(wanted.most)
            .bind(groups.map(json_rows))
            .bind(wanted.only_failed);
        Ok(query.fetch(self.sql()).map_ok(CaseResult::from).try_collect().await?)
    }

    /// The first case outside the `shown` groups that the program was run on and failed.
    pub async fn first_hidden_failure(&mut self, run: RunId, shown: &[&str]) -> Result<Option<CaseResult>> {
        let query = sqlx::query_as::<_, CaseRow>(
            "SELECT * FROM cases
             WHERE run = ? AND group_name NOT IN (SELECT value FROM json_each(?))
               AND verdict NOT IN ('solved', 'accepted', 'skipped', 'compile_error', 'judge_error')
             ORDER BY sequence LIMIT 1",
        );
        Ok(query.bind(run).bind(json_rows(shown)).fetch_optional(self.sql()).await?.map(CaseResult::from))
    }

    pub async fn test_cases(&mut self, suite: &Suite) -> Result<Vec<TestCase>> {
        let query = sqlx::query_as::<_, TestCaseRow>(
            "SELECT name, group_name, problem, answer, witness_first, witness_second, witness_time
             FROM cases WHERE run = ? ORDER BY sequence",
        );
        let mut rows = query.bind(suite.run).fetch(self.sql());
        let mut cases = Vec::with_capacity(suite.cases as usize);
        let mut group: Arc<str> = "".into();
        while let Some(TestCaseRow { name, group_name, problem, answer, witness }) = rows.try_next().await? {
            if *group != group_name {
                group = group_name.into();
            }
            let witness = witness.witness().map(Box::new);
            cases.push(TestCase { name: name.into(), group: group.clone(), problem, answer, witness });
        }
        Ok(cases)
    }

    /// The inputs of an upload's cases after the sequence number `after`: up to `most`, or a few MiB.
    pub async fn inputs(&mut self, run: RunId, after: i64, most: usize) -> Result<Vec<Bytes>> {
        let query = sqlx::query_scalar(
            "SELECT input FROM cases WHERE run = ? AND sequence > ? ORDER BY sequence LIMIT ?",
        );
        let inline: Vec<Option<Vec<u8>>> =
            query.bind(run).bind(after).bind(most as i64).fetch_all(self.sql()).await?;
        let mut inputs = Vec::new();
        let mut bytes = 0;
        for (sequence, inline) in (after + 1..).zip(inline) {
            let input = match inline {
                Some(input) => input,
                None => self.chunked_input(run, sequence).await?,
            };
            bytes += input.len();
            inputs.push(input.into());
            if bytes >= BATCH_BYTES {
                break;
            }
        }
        Ok(inputs)
    }

    async fn chunked_input(&mut self, run: RunId, sequence: i64) -> Result<Vec<u8>> {
        let query = sqlx::query_scalar(
            "SELECT data FROM input_chunks WHERE run = ? AND sequence = ? ORDER BY position",
        );
        Ok(query.bind(run).bind(sequence).fetch(self.sql()).try_concat().await?)
    }

    /// The next few cases of an upload, after the sequence number `after`. Empty at its end.
    pub async fn cases_with_inputs(&mut self, run: RunId, after: i64) -> Result<Vec<(CaseResult, Bytes)>> {
        let inputs = self.inputs(run, after, 1024).await?;
        let cases = self
            .run_cases(CaseQuery { after, most: inputs.len() as i64, ..CaseQuery::all(run) }, None)
            .await?;
        Ok(cases.into_iter().zip(inputs).collect())
    }

    /// One piece of the input of any run's case, counted from 0, or `None` past its end.
    pub async fn input_piece(&mut self, run: RunId, sequence: i64, position: i64) -> Result<Option<Bytes>> {
        let piece: Option<Option<Vec<u8>>> = sqlx::query_scalar(
            "SELECT coalesce(iif(?3 = 0, origin.input, NULL), chunk.data, (
                 SELECT data FROM case_files JOIN file_chunks ON digest = case_files.input AND position = ?3
                 WHERE (case_files.run, case_files.sequence) = (origin.run, ?2)
                   AND origin.input IS NULL AND NOT EXISTS (SELECT 1 FROM input_chunks WHERE (run, sequence) = (origin.run, ?2))
             ))
             FROM cases AS asked
             JOIN runs ON runs.id = asked.run
             LEFT JOIN suites ON runs.submission IS NOT NULL
                             AND (suites.name, suites.version) = (runs.suite, runs.suite_version)
             JOIN cases AS origin ON (origin.run, origin.sequence) = (coalesce(suites.run, runs.id), ?2)
             LEFT JOIN input_chunks AS chunk ON (chunk.run, chunk.sequence, chunk.position) = (origin.run, ?2, ?3)
             WHERE asked.run = ?1 AND asked.sequence = ?2",
        )
        .bind(run)
        .bind(sequence)
        .bind(position)
        .fetch_optional(self.sql())
        .await?;
        let piece =
            piece.ok_or_else(|| Error::not_found(format!("run {run} has no case number {sequence}")))?;
        Ok(piece.map(Bytes::from))
    }
}
