//! Which cases are not worth running, once a program keeps running out of time.

use std::collections::HashSet;
use std::sync::Arc;

use crate::model::text::count;
use crate::model::{CaseOutcome, Group, SAMPLE_GROUP, TestCase, Verdict};
use crate::scoring::Comparison;

/// After this many time-outs, cases that cannot change the score are skipped.
const MOST_TIME_OUTS: usize = 3;

/// Knows which cases can no longer change the score.
pub struct Skipping {
    time_outs: usize,
    all_or_nothing: bool,
    lost_groups: HashSet<Arc<str>>,
}

impl Skipping {
    pub fn new(groups: &[Group]) -> Self {
        let all_or_nothing = groups.iter().any(|group| group.points.is_some());
        Self { time_outs: 0, all_or_nothing, lost_groups: HashSet::new() }
    }

    pub fn note(&mut self, case: &TestCase, verdict: Verdict) {
        self.time_outs += usize::from(verdict == Verdict::TimeLimit);
        if self.all_or_nothing && !verdict.passed() {
            self.lost_groups.insert(case.group.clone());
        }
    }

    /// So many cases have run out of time that another is no surprise.
    pub fn is_slow(&self) -> bool {
        self.time_outs >= MOST_TIME_OUTS
    }

    pub fn skips(&self, case: &TestCase) -> bool {
        // Skipping a sample would tell a student about the hidden cases before it.
        self.is_slow() && &*case.group != SAMPLE_GROUP && self.lost_groups.contains(&case.group)
    }
}

pub fn skipped(index: usize) -> CaseOutcome {
    let message =
        format!("not run after {}, since it cannot change the score", count(MOST_TIME_OUTS, "time-out"));
    Comparison::unanswered(Verdict::Skipped, Some(message)).on_case(index)
}
