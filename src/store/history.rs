//! Filtered lists of runs and cases, newest first, continued from a key.

use std::ops::RangeInclusive;

use sqlx::{FromRow, QueryBuilder, Sqlite};

use super::Db;
use super::cases::{BLOCK, CaseRow};
use super::columns::{Time, json_rows};
use crate::model::{CaseRecord, ClassName, Filter, Result, Run, RunId, StudentId, SuiteName};

/// A filter whose student is all the ids that one person is stored under.
type StoredFilter = Filter<Vec<StudentId>>;

/// A row of `cases`, with some columns of its run.
#[derive(FromRow)]
struct CaseRecordRow {
    run: RunId,
    created: Time,
    student: Option<StudentId>,
    suite: Option<SuiteName>,
    suite_version: Option<i64>,
    #[sqlx(flatten)]
    case: CaseRow,
}

impl From<CaseRecordRow> for CaseRecord {
    fn from(CaseRecordRow { run, created, student, suite, suite_version, case }: CaseRecordRow) -> Self {
        Self { run, created: created.0, student, suite, suite_version, result: case.into() }
    }
}

impl Db {
    /// Up to `most` runs that are older than `before`, from these classes if any are given.
    pub async fn list_runs(
        &mut self,
        filter: &StoredFilter,
        classes: Option<&[ClassName]>,
        before: RunId,
        most: i64,
    ) -> Result<Vec<Run>> {
        let span = self.span(filter, before).await?;
        let mut query = QueryBuilder::new("");
        match &filter.problem {
            Some(problem) if !names_few_runs(filter) => {
                // It steps from each run to the next older, since one run may have thousands of blocks. The rows
                // come out in that order, and an ORDER BY would keep LIMIT from ending the walk.
                const NEWEST: &str = "SELECT max(run) FROM case_blocks WHERE holds = ";
                query.push("WITH RECURSIVE holders (holder) AS (").push(NEWEST).push_bind(problem);
                query.push(" AND run <= ").push_bind(span.end());
                query.push(" UNION ALL SELECT (").push(NEWEST).push_bind(problem);
                query.push(" AND run < holder) FROM holders WHERE holder > ").push_bind(span.start());
                query
                    .push(") SELECT runs.* FROM holders CROSS JOIN runs ON id = holder WHERE holder >= ")
                    .push_bind(span.start());
                push_run_conditions(&mut query, filter, true);
                push_classes(&mut query, classes);
            }
            problem => {
                push_span(query.push("SELECT runs.* FROM runs WHERE id"), &span);
                if let Some(problem) = problem {
                    query.push(" AND EXISTS (SELECT 1 FROM case_blocks WHERE run = id AND holds = ");
                    query.push_bind(problem).push(")");
                }
                push_run_conditions(&mut query, filter, true);
                push_classes(&mut query, classes);
                query.push(" ORDER BY id DESC");
            }
        }
        query.push(" LIMIT ").push_bind(most);
        let mut found = Vec::new();
        for row in query.build_query_as().fetch_all(self.sql()).await? {
            found.push(self.run_from(row).await?);
        }
        Ok(found)
    }

    /// Up to `most` cases that are older than the one at `(run, sequence)`.
    pub async fn list_cases(
        &mut self,
        filter: &StoredFilter,
        (run, sequence): (RunId, i64),
        most: i64,
    ) -> Result<Vec<CaseRecord>> {
        let mut found = self.cases_in(filter, run, Some(sequence), most).await?;
        let left = most - found.len() as i64;
        if left > 0 {
            found.extend(self.cases_in(filter, run, None, left).await?);
        }
        Ok(found)
    }

    /// The cases of `run` before a sequence number, or else those of older runs.
    async fn cases_in(
        &mut self,
        filter: &StoredFilter,
        run: RunId,
        before: Option<i64>,
        most: i64,
    ) -> Result<Vec<CaseRecord>> {
        let holds: Option<&str> = filter.verdict.map(Into::into).or(filter.problem.as_deref());
        let in_block = format!("sequence BETWEEN block * {BLOCK} AND block * {BLOCK} + {}", BLOCK - 1);
        // CROSS JOIN fixes the order of the loops, so that rows come out sorted and LIMIT ends the scan.
        let (tables, run_column, order) = match holds {
            None => ("runs CROSS JOIN cases ON cases.run = id".to_owned(), "id", "id DESC"),
            Some(_) if names_few_runs(filter) => (
                format!(
                    "runs CROSS JOIN case_blocks ON case_blocks.run = id CROSS JOIN cases ON cases.run = id AND {in_block}"
                ),
                "id",
                "id DESC, block DESC",
            ),
            Some(_) => (
                format!(
                    "case_blocks CROSS JOIN runs ON id = case_blocks.run CROSS JOIN cases ON cases.run = id AND {in_block}"
                ),
                "case_blocks.run",
                "case_blocks.run DESC, block DESC",
            ),
        };
        let mut query = QueryBuilder::new("SELECT cases.*, created, student, suite, suite_version FROM ");
        query.push(tables).push(" WHERE ").push(run_column);
        match before {
            Some(_) => _ = query.push(" = ").push_bind(run),
            None => push_span(&mut query, &self.span(filter, run).await?),
        }
        if let Some(holds) = holds {
            query.push(" AND holds = ").push_bind(holds);
        }
        match (before, holds) {
            (Some(before), None) => _ = query.push(" AND sequence < ").push_bind(before),
            (Some(before), Some(_)) => {
                query
                    .push(" AND +sequence < ")
                    .push_bind(before)
                    .push(" AND block <= ")
                    .push_bind(before / BLOCK);
            }
            (None, _) => {}
        }
        if let Some(verdict) = filter.verdict {
            query.push(" AND cases.verdict = ").push_bind(verdict);
        }
        if let Some(problem) = &filter.problem {
            query.push(" AND problem = ").push_bind(problem);
        }
        push_run_conditions(&mut query, filter, false);
        query.push(" ORDER BY ").push(order).push(", sequence DESC LIMIT ").push_bind(most);
        Ok(query
            .build_query_as::<CaseRecordRow>()
            .fetch_all(self.sql())
            .await?
            .into_iter()
            .map(Into::into)
            .collect())
    }

    /// The ids below `before` outside which no run can fit the filter's times.
    async fn span(&mut self, filter: &StoredFilter, before: RunId) -> Result<RangeInclusive<i64>> {
        const FIRST: &str = "SELECT min(id) FROM (
            SELECT * FROM (SELECT id FROM runs WHERE out_of_order = FALSE AND created >= ?1 ORDER BY created, id LIMIT 1)
            UNION ALL SELECT id FROM runs WHERE out_of_order = TRUE AND created >= ?1)";
        const LAST: &str = "SELECT max(id) FROM (
            SELECT * FROM (SELECT id FROM runs WHERE out_of_order = FALSE AND created <= ?1 ORDER BY created DESC, id DESC LIMIT 1)
            UNION ALL SELECT id FROM runs WHERE out_of_order = TRUE AND created <= ?1)";
        let edge = |sql, time| sqlx::query_scalar::<_, Option<i64>>(sql).bind(Time(time));
        let mut first = 0;
        let mut last = before.0.saturating_sub(1);
        if let Some(since) = filter.since {
            first = edge(FIRST, since).fetch_one(self.sql()).await?.unwrap_or(i64::MAX);
        }
        if let Some(until) = filter.until {
            last = last.min(edge(LAST, until).fetch_one(self.sql()).await?.unwrap_or(0));
        }
        Ok(first..=last)
    }
}

fn push_span(query: &mut QueryBuilder<Sqlite>, span: &RangeInclusive<i64>) {
    query.push(" BETWEEN ").push_bind(span.start()).push(" AND ").push_bind(span.end());
}

fn push_classes(query: &mut QueryBuilder<Sqlite>, classes: Option<&[ClassName]>) {
    if let Some(classes) = classes {
        query
            .push(" AND assignment IN (SELECT assignments.name FROM assignments JOIN classes USING (roster)");
        query.push(" WHERE classes.name IN (SELECT value FROM json_each(");
        query.push_bind(json_rows(classes.iter().map(ClassName::as_str))).push(")))");
    }
}

/// Whether an index on `runs` is the quickest way in.
fn names_few_runs(filter: &StoredFilter) -> bool {
    filter.student.is_some() || filter.assignment.is_some() || filter.suite.is_some()
}

fn push_run_conditions(query: &mut QueryBuilder<Sqlite>, filter: &StoredFilter, with_verdict: bool) {
    if let Some(ids) = &filter.student {
        let mut list = query.push(" AND student IN (").separated(", ");
        ids.iter().for_each(|id| _ = list.push_bind(id));
        query.push(")");
    }
    if let Some(assignment) = &filter.assignment {
        query.push(" AND assignment = ").push_bind(assignment);
    }
    if let Some(suite) = &filter.suite {
        query.push(" AND suite = ").push_bind(suite);
    }
    if let Some(verdict) = filter.verdict.filter(|_| with_verdict) {
        query.push(" AND runs.verdict = ").push_bind(verdict);
    }
    // The plus keeps the planner off the index on time, which is not in run order.
    if let Some(since) = filter.since {
        query.push(" AND +created >= ").push_bind(Time(since));
    }
    if let Some(until) = filter.until {
        query.push(" AND +created <= ").push_bind(Time(until));
    }
}
