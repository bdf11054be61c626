//! Reads cases and their inputs.

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::Store;
use crate::model::{CaseResult, Error, PIECE_BYTES, Result, RunId, SAMPLE_GROUP, Witness};

/// The cases of one row of `case_blocks`.
pub const BLOCK: i64 = 256;

pub fn result_from(row: &SqliteRow) -> sqlx::Result<CaseResult> {
    let witness = match row.try_get("witness_time")? {
        Some(time) => Some(Witness {
            first: row.try_get("witness_first")?,
            second: row.try_get("witness_second")?,
            time,
        }),
        None => None,
    };
    Ok(CaseResult {
        sequence: row.try_get("sequence")?,
        name: row.try_get("name")?,
        group: row.try_get("group_name")?,
        problem: row.try_get("problem")?,
        answer: row.try_get("answer")?,
        given: row.try_get("given")?,
        verdict: row.try_get("verdict")?,
        message: row.try_get("message")?,
        witness,
        cpu_ms: row.try_get("cpu_ms")?,
        memory_kib: row.try_get("memory_kib")?,
    })
}

impl Store {
    /// Up to `most` of a run's cases that come after the sequence number `after`.
    pub async fn run_cases(
        &self,
        run: RunId,
        name: Option<&str>,
        after: i64,
        most: i64,
    ) -> Result<Vec<CaseResult>> {
        self.run_cases_in(None, run, name, after, most).await
    }

    async fn run_cases_in(
        &self,
        group: Option<&str>,
        run: RunId,
        name: Option<&str>,
        after: i64,
        most: i64,
    ) -> Result<Vec<CaseResult>> {
        let query = sqlx::query(
            "SELECT * FROM cases
             WHERE run = ?1 AND sequence > ?2 AND (?3 IS NULL OR name = ?3) AND (?5 IS NULL OR group_name = ?5)
             ORDER BY sequence LIMIT ?4",
        );
        let query = query.bind(run).bind(after).bind(name).bind(most).bind(group);
        Ok(query.try_map(|row| result_from(&row)).fetch_all(&self.readers).await?)
    }

    /// Like [`Self::run_cases`], for the samples alone.
    pub async fn run_samples(
        &self,
        run: RunId,
        name: Option<&str>,
        after: i64,
        most: i64,
    ) -> Result<Vec<CaseResult>> {
        self.run_cases_in(Some(SAMPLE_GROUP), run, name, after, most).await
    }

    /// The cases of an upload that come after the sequence number `after`, read as they are needed.
    pub fn cases_with_inputs(
        &self,
        run: RunId,
        after: i64,
    ) -> impl Stream<Item = Result<(CaseResult, Bytes)>> + Send {
        let next_page = move |after: i64| async move {
            let query =
                sqlx::query("SELECT * FROM cases WHERE run = ? AND sequence > ? ORDER BY sequence LIMIT 512");
            let read = |row: SqliteRow| Ok((result_from(&row)?, row.try_get::<Option<Vec<u8>>, _>("input")?));
            let page = query.bind(run).bind(after).try_map(read).fetch_all(&self.readers).await?;
            let last = page.last().map(|(case, _)| case.sequence);
            Ok::<_, Error>(last.map(|last| (stream::iter(page).map(Ok::<_, Error>), last)))
        };
        stream::try_unfold(after, next_page).try_flatten().and_then(move |(case, inline)| async move {
            let input = match inline {
                Some(input) => input.into(),
                None => self.input(run, case.sequence).await?,
            };
            Ok((case, input))
        })
    }

    /// One piece of an input, counted from 0, or `None` past its end.
    pub async fn input_piece(&self, run: RunId, sequence: i64, position: i64) -> Result<Option<Bytes>> {
        let piece: Option<Option<Vec<u8>>> = sqlx::query_scalar(
            "SELECT coalesce(iif(?3 = 0, origin.input, NULL), chunk.data)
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
        .fetch_optional(&self.readers)
        .await?;
        let piece =
            piece.ok_or_else(|| Error::NotFound(format!("run {run} has no case number {sequence}")))?;
        Ok(piece.map(Bytes::from))
    }

    pub async fn input(&self, run: RunId, sequence: i64) -> Result<Bytes> {
        let mut input = Vec::new();
        for position in 0.. {
            let piece = self.input_piece(run, sequence, position).await?.unwrap_or_default();
            input.extend_from_slice(&piece);
            if piece.len() < PIECE_BYTES {
                break;
            }
        }
        Ok(input.into())
    }
}
