//! Counts runs or cases by one key.

use jiff::Timestamp;

use super::HistorySearch;
use super::conditions::{Query, push_list};
use super::plan::any_verdict;
use crate::model::{Count, CountKey, HistoryUnit, Result};
use crate::store::Db;

/// Every time zone's days begin on a multiple of this.
const QUARTER_HOUR_SECONDS: i64 = 900;

impl Db {
    /// Up to `most`, with the most failures first. Whatever has no verdict or lacks the key is left out.
    pub async fn counts(
        &mut self,
        search: &HistorySearch,
        unit: HistoryUnit,
        key: CountKey,
        most: i64,
    ) -> Result<Vec<Count>> {
        let mut query = self.grouped(search, unit, key).await?;
        query.push(" ORDER BY total - passing DESC, total DESC, key LIMIT ").push_bind(most);
        let rows = query.build_query_as().fetch_all(self.sql()).await?;
        Ok(rows.into_iter().map(|(key, total, passed)| Count { key, total, passed }).collect())
    }

    /// The start of each quarter of an hour that has any, oldest first, with how many there are and how many passed.
    pub async fn counts_over_time(
        &mut self,
        search: &HistorySearch,
        unit: HistoryUnit,
    ) -> Result<Vec<(Timestamp, i64, i64)>> {
        let mut query = self.grouped(search, unit, CountKey::Day).await?;
        let rows: Vec<(i64, i64, i64)> =
            query.push(" ORDER BY key").build_query_as().fetch_all(self.sql()).await?;
        let timed = |(quarter, total, passed)| {
            Some((Timestamp::from_second(quarter * QUARTER_HOUR_SECONDS).ok()?, total, passed))
        };
        Ok(rows.into_iter().filter_map(timed).collect())
    }

    /// A query for the columns `key`, `total` and `passing`.
    async fn grouped(&mut self, search: &HistorySearch, unit: HistoryUnit, key: CountKey) -> Result<Query> {
        let is_by_a_runs_problems = (unit, key) == (HistoryUnit::Runs, CountKey::Problem);
        let (verdict, joined) = match unit {
            HistoryUnit::Cases => ("cases.verdict", "CROSS JOIN cases ON cases.run = runs.id"),
            HistoryUnit::Runs if is_by_a_runs_problems => (
                "runs.verdict",
                "CROSS JOIN case_blocks INDEXED BY case_blocks_by_run ON case_blocks.run = runs.id",
            ),
            HistoryUnit::Runs => ("runs.verdict", ""),
        };
        let key = match key {
            CountKey::Student => "runs.student".into(),
            CountKey::Case => "cases.name".into(),
            CountKey::Verdict => verdict.into(),
            CountKey::Problem if is_by_a_runs_problems => "holds".into(),
            CountKey::Problem => "cases.problem".into(),
            CountKey::Day => format!("unixepoch({}) / {QUARTER_HOUR_SECONDS}", search.time_column()),
        };
        // A run has a row in `case_blocks` for each block that holds the problem.
        let counted = if is_by_a_runs_problems { "DISTINCT runs.id" } else { "*" };
        let mut query = Query::new(format!(
            "SELECT {key} AS key, count({counted}) AS total,
                    count({counted}) FILTER (WHERE {verdict} IN ('solved', 'accepted')) AS passing
             FROM {} {joined} WHERE +{key} IS NOT NULL AND +{verdict} IS NOT NULL AND runs.id BETWEEN ",
            search.runs_table(unit)
        ));
        let spans = self.spans(search).await?;
        query.push_bind(spans.last().map_or(i64::MAX, |oldest| *oldest.start()));
        query.push(" AND ").push_bind(spans.first().map_or(0, |newest| *newest.end()));
        search.push_run_conditions(&mut query, unit);
        if unit == HistoryUnit::Cases {
            search.push_case_conditions(&mut query);
        } else if is_by_a_runs_problems {
            push_list(query.push(" AND instr(holds, ':') = 0 AND holds NOT"), any_verdict());
        }
        query.push(" GROUP BY 1");
        Ok(query)
    }
}
