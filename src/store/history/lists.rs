//! Lists of runs and of cases, newest first.

use std::ops::RangeInclusive;

use sqlx::FromRow;

use super::HistorySearch;
use super::conditions::{Query, push_list};
use super::plan::{AnyOf, any_verdict};
use crate::model::{AssignmentName, CaseRecord, HistoryUnit, Result, Run, RunId, StudentId, SuiteName};
use crate::store::Db;
use crate::store::cases::{BLOCK, CaseRow};
use crate::store::columns::{Time, from_json, json_rows};

/// The most blocks that one query reads. A search begins with a few, and takes more each time that it needs to.
const MOST_BLOCKS: i64 = 512;

pub(super) const RECORD_COLUMNS: &str =
    "cases.*, created, runs.handed_in, is_regrade, student, assignment, suite, suite_version";

/// A row of `cases`, with some columns of its run.
#[derive(FromRow)]
pub(super) struct CaseRecordRow {
    run: RunId,
    created: Time,
    handed_in: Option<Time>,
    is_regrade: bool,
    student: Option<StudentId>,
    assignment: Option<AssignmentName>,
    suite: Option<SuiteName>,
    suite_version: Option<i64>,
    #[sqlx(flatten)]
    case: CaseRow,
}

impl From<CaseRecordRow> for CaseRecord {
    fn from(row: CaseRecordRow) -> Self {
        let CaseRecordRow { run, is_regrade, student, assignment, suite, suite_version, .. } = row;
        let handed_in = row.handed_in.map(|time| time.0);
        let created = row.created.0;
        Self {
            run,
            created,
            handed_in,
            is_regrade,
            student,
            assignment,
            suite,
            suite_version,
            result: row.case.into(),
        }
    }
}

/// How the runs of a search are found.
struct RunFinder<'a> {
    search: &'a HistorySearch,
    unit: HistoryUnit,
    spans: Vec<RangeInclusive<i64>>,
    /// Unless an index of `runs` is the better way in, the runs that hold one of these are gone through.
    any_of: Option<&'a AnyOf>,
}

impl Db {
    /// Up to `most` runs that are older than `before`.
    pub async fn list_runs(&mut self, search: &HistorySearch, before: RunId, most: i64) -> Result<Vec<Run>> {
        let of_problem = search.filter.problem.as_ref().map(|problem| vec![problem.to_string()]);
        let spans = self.spans(search).await?;
        let finder = RunFinder { search, unit: HistoryUnit::Runs, spans, any_of: of_problem.as_ref() };
        let ids = self.find_runs(&finder, before.0.saturating_sub(1), most).await?;
        let query = sqlx::query_as(
            "SELECT * FROM runs WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id DESC",
        );
        let rows = query.bind(json_rows(ids)).fetch_all(self.sql()).await?;
        self.runs_from(rows).await
    }

    /// Up to `most` cases that are older than the one at `(run, sequence)`.
    pub async fn list_cases(
        &mut self,
        search: &HistorySearch,
        (RunId(mut run), mut sequence): (RunId, i64),
        most: i64,
    ) -> Result<Vec<CaseRecord>> {
        let needed = self.needed_terms(search).await?;
        let spans = self.spans(search).await?;
        let finder = RunFinder { search, unit: HistoryUnit::Cases, spans, any_of: needed.first() };
        let mut found = Vec::new();
        let mut breadth = (most / BLOCK + 3).min(MOST_BLOCKS);
        while (found.len() as i64) < most {
            let runs = self.find_runs(&finder, run, breadth).await?;
            let Some(&oldest) = runs.last() else { break };
            let stretches = self.stretches_in(&runs, &needed, (run, sequence), breadth).await?;
            let is_cut_short = stretches.len() as i64 == breadth;
            if !stretches.is_empty() {
                found.extend(self.cases_in(&stretches, search, most - found.len() as i64).await?);
            }
            (run, sequence) = match stretches.last() {
                Some(&[last_run, first, _]) if is_cut_short => (last_run, first),
                _ if (runs.len() as i64) < breadth => break,
                _ => (oldest - 1, i64::MAX),
            };
            breadth = (4 * breadth).min(MOST_BLOCKS);
        }
        Ok(found)
    }

    /// The ids of up to `most` runs, from `newest` down.
    async fn find_runs(&mut self, finder: &RunFinder<'_>, newest: i64, most: i64) -> Result<Vec<i64>> {
        let RunFinder { search, unit, spans, any_of } = finder;
        let mut ids = Vec::new();
        for span in spans.iter().filter(|span| *span.start() <= newest) {
            let (first, last) = (*span.start(), newest.min(*span.end()));
            let mut query = Query::new("");
            if let Some(any_of) = any_of.filter(|_| search.index_of_runs(*unit).is_none()) {
                // It steps from each run to the next older, since one run may have thousands of blocks. The rows
                // come out in that order, and an ORDER BY would keep LIMIT from ending the walk.
                const NEWEST: &str = "SELECT max(run) FROM case_blocks WHERE holds";
                push_list(query.push("WITH RECURSIVE holders (holder) AS (").push(NEWEST), any_of);
                query.push(" AND run <= ").push_bind(last);
                push_list(query.push(" UNION ALL SELECT (").push(NEWEST), any_of);
                query.push(" AND run < holder) FROM holders WHERE holder > ").push_bind(first);
                query
                    .push(") SELECT id FROM holders CROSS JOIN runs ON id = holder WHERE holder >= ")
                    .push_bind(first);
                search.push_run_conditions(&mut query, *unit);
            } else {
                query.push(format!("SELECT id FROM {} WHERE id BETWEEN ", search.runs_table(*unit)));
                query.push_bind(first).push(" AND ").push_bind(last);
                search.push_run_conditions(&mut query, *unit);
                query.push(" ORDER BY id DESC");
            }
            query.push(" LIMIT ").push_bind(most - ids.len() as i64);
            ids.extend(query.build_query_scalar::<i64>().fetch_all(self.sql()).await?);
            if ids.len() as i64 == most {
                break;
            }
        }
        Ok(ids)
    }

    /// Up to `most` blocks of these runs that hold the `needed` terms and come before a case, newest first. Each is
    /// given as its run, and its first and last sequence numbers.
    async fn stretches_in(
        &mut self,
        runs: &[i64],
        needed: &[AnyOf],
        (before_run, before_sequence): (i64, i64),
        most: i64,
    ) -> Result<Vec<[i64; 3]>> {
        let any_verdict = any_verdict();
        let (first, others) = needed.split_first().unwrap_or((&any_verdict, &[]));
        let mut query = Query::new(
            "SELECT (SELECT json_group_array(block) FROM (
                 SELECT block FROM case_blocks AS own WHERE run = wanted.value ->> 0 AND block <= wanted.value ->> 1 AND holds",
        );
        push_list(&mut query, first);
        for any_of in others {
            query.push(
                " AND EXISTS (SELECT 1 FROM case_blocks WHERE run = own.run AND block = own.block AND holds",
            );
            push_list(&mut query, any_of);
            query.push(")");
        }
        // A block comes once for each term that it holds.
        query.push(" ORDER BY block DESC LIMIT ").push_bind(most * first.len() as i64);
        let last_in = |run: i64| if run == before_run { before_sequence.saturating_sub(1) } else { i64::MAX };
        let wanted = runs.iter().map(|&run| [run, last_in(run).div_euclid(BLOCK)]);
        query.push(")) FROM json_each(").push_bind(json_rows(wanted)).push(") AS wanted");

        let mut stretches = Vec::new();
        for (&run, blocks) in
            runs.iter().zip(query.build_query_scalar::<String>().fetch_all(self.sql()).await?)
        {
            let blocks: std::collections::BTreeSet<i64> = from_json(&blocks)?;
            let stretch = |block: i64| [run, block * BLOCK, last_in(run).min((block + 1) * BLOCK - 1)];
            stretches.extend(blocks.into_iter().rev().map(stretch));
        }
        stretches.truncate(most as usize);
        Ok(stretches)
    }

    async fn cases_in(
        &mut self,
        stretches: &[[i64; 3]],
        search: &HistorySearch,
        most: i64,
    ) -> Result<Vec<CaseRecord>> {
        // Only the keys are sorted, since a stretch may have many more cases than are wanted.
        let mut query = Query::new(format!(
            "SELECT {RECORD_COLUMNS} FROM (SELECT run AS found_run, sequence AS found_sequence FROM json_each("
        ));
        query.push_bind(json_rows(stretches));
        query.push(
            ") CROSS JOIN cases WHERE run = value ->> 0 AND sequence BETWEEN value ->> 1 AND value ->> 2",
        );
        search.push_case_conditions(&mut query);
        query.push(" ORDER BY run DESC, sequence DESC LIMIT ").push_bind(most);
        query.push(") CROSS JOIN runs ON id = found_run CROSS JOIN cases ON (run, sequence) = (found_run, found_sequence)");
        let rows = query.build_query_as::<CaseRecordRow>().fetch_all(self.sql()).await?;
        let mut records = Vec::from_iter(rows.into_iter().map(CaseRecord::from));
        records.sort_by_key(|record| std::cmp::Reverse((record.run, record.result.sequence)));
        Ok(records)
    }
}
