//! Works out where a search's results can be, so that a page costs the same however long the history is.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use strum::IntoEnumIterator;

use super::HistorySearch;
use super::conditions::{Query, names_of, push_list};
use crate::model::{Result, RunId, Verdict};
use crate::store::Db;
use crate::store::cases::BLOCK;
use crate::store::columns::Time;
use crate::store::terms::{self, LETTERS};

/// As in the index `runs_by_hand_in`.
const STRETCH: i64 = 2048;

/// With more terms than this, so much matches that reading every block is quicker than looking each term up.
const MOST_TERMS: usize = 100;

/// A block can have a result only if it holds at least one of these terms.
pub(super) type AnyOf = Vec<String>;

impl Db {
    /// The ranges of ids outside which no run fits the search's times, newest first.
    pub(super) async fn spans(&mut self, search: &HistorySearch) -> Result<Vec<RangeInclusive<i64>>> {
        const FIRST: &str = "SELECT min(id) FROM (
            SELECT * FROM (SELECT id FROM runs WHERE out_of_order = FALSE AND created >= ?1 ORDER BY created, id LIMIT 1)
            UNION ALL SELECT id FROM runs WHERE out_of_order = TRUE AND created >= ?1)";
        const LAST: &str = "SELECT max(id) FROM (
            SELECT * FROM (SELECT id FROM runs WHERE out_of_order = FALSE AND created <= ?1 ORDER BY created DESC, id DESC LIMIT 1)
            UNION ALL SELECT id FROM runs WHERE out_of_order = TRUE AND created <= ?1)";
        let filter = &search.filter;
        if filter.by_hand_in && filter.since.or(filter.until).is_some() {
            return self.spans_handed_in(filter.since, filter.until).await;
        }
        let edge = |sql, time| sqlx::query_scalar::<_, Option<i64>>(sql).bind(Time(time));
        let mut first = 0;
        let mut last = i64::MAX;
        if let Some(since) = filter.since {
            first = edge(FIRST, since).fetch_one(self.sql()).await?.unwrap_or(i64::MAX);
        }
        if let Some(until) = filter.until {
            last = edge(LAST, until).fetch_one(self.sql()).await?.unwrap_or(0);
        }
        Ok(vec![first..=last])
    }

    /// An import or a regrade puts old hand-in times among the newest runs, so there may be several ranges.
    async fn spans_handed_in(
        &mut self,
        since: Option<Timestamp>,
        until: Option<Timestamp>,
    ) -> Result<Vec<RangeInclusive<i64>>> {
        let query = sqlx::query_scalar(
            "WITH RECURSIVE stretches (stretch) AS (
                 SELECT max(id) / 2048 FROM runs UNION ALL SELECT stretch - 1 FROM stretches WHERE stretch > 0)
             SELECT stretch FROM stretches WHERE EXISTS (
                 SELECT 1 FROM runs INDEXED BY runs_by_hand_in
                 WHERE id / 2048 = stretch AND coalesce(handed_in, created) BETWEEN coalesce(?, '') AND coalesce(?, 'z'))",
        );
        let stretches: Vec<i64> =
            query.bind(since.map(Time)).bind(until.map(Time)).fetch_all(self.sql()).await?;
        let span = |row: &[i64]| row[row.len() - 1] * STRETCH..=(row[0] + 1) * STRETCH - 1;
        Ok(stretches.chunk_by(|newer, older| newer - 1 == *older).map(span).collect())
    }

    /// What a block must hold to have any of the cases that are sought. It is empty if any block may.
    pub(super) async fn needed_terms(&mut self, search: &HistorySearch) -> Result<Vec<AnyOf>> {
        let filter = &search.filter;
        let mut needed = Vec::new();
        if let Some(pattern) = &filter.case {
            needed.extend(terms::for_the_start_of(pattern));
            needed.extend(terms::for_the_length_of(pattern));
            if let Some(letters) = terms::letters_in(pattern) {
                needed.extend(self.letter_terms().await?.map(|all| terms::with_letters(all, letters)));
            }
        }
        needed.extend(
            search.answers().map(|answers| answers.iter().map(|answer| terms::for_answer(answer)).collect()),
        );
        if let Some(first) = needed.first() {
            let of_suites =
                Vec::from_iter(self.suites_with(first, search).await?.into_iter().map(terms::for_tests_of));
            needed.iter_mut().for_each(|any_of| any_of.extend(of_suites.iter().cloned()));
            needed.retain(|any_of| any_of.len() <= MOST_TERMS);
        }
        if !filter.verdicts.is_empty() {
            needed.push(names_of(&filter.verdicts).map(String::from).collect());
        }
        needed.extend(filter.problem.iter().map(|problem| vec![problem.to_string()]));
        Ok(needed)
    }

    /// Every distinct term for the letters in a block's names. `None` if there are too many to go through.
    async fn letter_terms(&mut self) -> Result<Option<Vec<String>>> {
        const MOST: usize = 10 * MOST_TERMS;
        let query = sqlx::query_scalar(
            "WITH RECURSIVE found (term) AS (
                 SELECT ?1 UNION ALL SELECT (SELECT min(holds) FROM case_blocks WHERE holds > term AND holds < ?1 || 'z')
                 FROM found WHERE term IS NOT NULL)
             SELECT term FROM found WHERE term > ?1 LIMIT ?2",
        );
        let all: Vec<String> = query.bind(LETTERS).bind(MOST as i64).fetch_all(self.sql()).await?;
        Ok((all.len() < MOST).then_some(all))
    }

    /// The uploads of the suite versions that have a test with the name and the answer that are sought.
    async fn suites_with(&mut self, any_of: &AnyOf, search: &HistorySearch) -> Result<Vec<RunId>> {
        let mut query = Query::new(format!(
            "SELECT run FROM suites WHERE EXISTS (
                 SELECT 1 FROM case_blocks CROSS JOIN cases
                 ON cases.run = suites.run AND sequence BETWEEN block * {BLOCK} AND (block + 1) * {BLOCK} - 1
                 WHERE case_blocks.run = suites.run AND holds"
        ));
        push_list(&mut query, any_of);
        search.push_test_conditions(&mut query);
        query.push(") LIMIT ").push_bind(MOST_TERMS as i64 + 1);
        Ok(query.build_query_scalar().fetch_all(self.sql()).await?)
    }
}

/// Every block holds one of these.
pub(super) fn any_verdict() -> AnyOf {
    Verdict::iter().map(|verdict| verdict.to_string()).collect()
}
