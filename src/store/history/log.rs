//! The order in which verdicts were stored. Runs finish out of the order of their ids, so followers go by this.

use std::ops::RangeInclusive;

use sqlx::FromRow;

use super::HistorySearch;
use super::conditions::Query;
use super::lists::{CaseRecordRow, RECORD_COLUMNS};
use crate::model::{CaseRecord, HistoryCursor, HistoryUnit, Result, Run, RunId};
use crate::store::runs::RunRow;
use crate::store::{Db, Tx};

/// A row, with the entry of the log that led to it.
#[derive(FromRow)]
struct Logged<Row> {
    entry: i64,
    #[sqlx(flatten)]
    row: Row,
}

impl Tx {
    /// For the write that stores these cases. `ends_run` says that it completes their run too.
    pub(in crate::store) async fn log_verdicts(
        &mut self,
        run: RunId,
        sequences: RangeInclusive<i64>,
        ends_run: bool,
    ) -> Result<()> {
        let query = sqlx::query("INSERT INTO verdict_log (run, first, last, ends_run) VALUES (?, ?, ?, ?)");
        query
            .bind(run)
            .bind(sequences.start())
            .bind(sequences.end())
            .bind(ends_run)
            .execute(self.sql())
            .await?;
        Ok(())
    }
}

impl Db {
    pub async fn end_of_the_log(&mut self) -> Result<HistoryCursor> {
        let query = sqlx::query_scalar("SELECT coalesce(max(id), 0) FROM verdict_log");
        Ok(HistoryCursor::after_entry(query.fetch_one(self.sql()).await?))
    }

    /// Up to `most` runs that were completed after the cursor, in that order. Each has the cursor that follows it.
    pub async fn runs_after(
        &mut self,
        search: &HistorySearch,
        after: HistoryCursor,
        most: i64,
    ) -> Result<Vec<(HistoryCursor, Run)>> {
        let mut query = Query::new(
            "SELECT log.id AS entry, runs.* FROM verdict_log AS log CROSS JOIN runs ON runs.id = log.run
             WHERE ends_run AND log.id > ",
        );
        search.push_run_conditions(query.push_bind(after.entry), HistoryUnit::Runs);
        query.push(" ORDER BY log.id LIMIT ").push_bind(most);
        let logged = query.build_query_as::<Logged<RunRow>>().fetch_all(self.sql()).await?;
        let (cursors, rows): (Vec<HistoryCursor>, _) =
            logged.into_iter().map(|Logged { entry, row }| (HistoryCursor::after_entry(entry), row)).unzip();
        Ok(cursors.into_iter().zip(self.runs_from(rows).await?).collect())
    }

    /// The same for cases.
    pub async fn cases_after(
        &mut self,
        search: &HistorySearch,
        after: HistoryCursor,
        most: i64,
    ) -> Result<Vec<(HistoryCursor, CaseRecord)>> {
        let mut query = Query::new(format!(
            "SELECT log.id AS entry, {RECORD_COLUMNS}
             FROM verdict_log AS log CROSS JOIN runs ON runs.id = log.run CROSS JOIN cases ON cases.run = log.run
             WHERE sequence <= last AND sequence > iif(log.id = "
        ));
        query.push_bind(after.entry).push(", ").push_bind(after.sequence).push(", first - 1) AND log.id >= ");
        search.push_run_conditions(query.push_bind(after.entry), HistoryUnit::Cases);
        search.push_case_conditions(&mut query);
        query.push(" ORDER BY log.id, sequence LIMIT ").push_bind(most);
        let rows = query.build_query_as::<Logged<CaseRecordRow>>().fetch_all(self.sql()).await?;
        let with_cursor = |Logged { entry, row }| {
            let record = CaseRecord::from(row);
            (HistoryCursor { entry, sequence: record.result.sequence }, record)
        };
        Ok(rows.into_iter().map(with_cursor).collect())
    }
}
