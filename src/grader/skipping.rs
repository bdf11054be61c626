//! Which cases are not worth running, once a program keeps running out of time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::model::text::count;
use crate::model::{CaseOutcome, GroupRule, SAMPLE_GROUP, TestCase, Verdict};
use crate::scoring::{Comparison, Scheme};

/// After this many time-outs, cases that cannot change the score are skipped.
const MOST_TIME_OUTS: usize = 3;

/// How many of a suite's cases a program is run on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// All, until it has run out of time again and again.
    Full,
    /// Those that can change its score. Where every case can, those up to its first time-out.
    Brief,
    UntilFailure,
}

/// Knows which cases can no longer change the score.
pub struct Skipping<'a> {
    extent: Extent,
    has_points: bool,
    rules: HashMap<&'a str, &'a GroupRule>,
    /// Those that count in another group too.
    shared_cases: HashSet<&'a str>,
    time_outs: usize,
    failed_groups: HashSet<Arc<str>>,
}

impl<'a> Skipping<'a> {
    pub fn new(Scheme { groups, rules, .. }: Scheme<'a>, extent: Extent) -> Self {
        Self {
            extent,
            has_points: groups.iter().any(|group| group.points.is_some()),
            rules: rules.iter().map(|rule| (rule.group.as_str(), rule)).collect(),
            shared_cases: rules.iter().flat_map(|rule| &rule.shared_cases).map(String::as_str).collect(),
            time_outs: 0,
            failed_groups: HashSet::new(),
        }
    }

    /// As it was before any case had run.
    pub fn afresh(self) -> Self {
        Self { time_outs: 0, failed_groups: HashSet::new(), ..self }
    }

    pub fn note(&mut self, case: &TestCase, verdict: Verdict) {
        self.time_outs += usize::from(verdict == Verdict::TimeLimit);
        if !verdict.passed() {
            self.failed_groups.insert(case.group.clone());
        }
    }

    /// Whether a time-out is no surprise, or bears on no mark.
    pub fn is_slow(&self) -> bool {
        self.extent != Extent::Full || self.time_outs >= MOST_TIME_OUTS
    }

    pub fn skips(&self, case: &TestCase) -> bool {
        match self.extent {
            // Skipping a sample would tell a student about the hidden cases before it.
            Extent::Full => self.is_slow() && &*case.group != SAMPLE_GROUP && self.cannot_count(case),
            Extent::Brief if self.has_points => self.cannot_count(case),
            Extent::Brief => self.time_outs > 0,
            Extent::UntilFailure => !self.failed_groups.is_empty(),
        }
    }

    fn cannot_count(&self, case: &TestCase) -> bool {
        let failed = |group: &str| self.failed_groups.contains(group);
        let is_lost = match self.rules.get(&*case.group) {
            Some(rule) => {
                (rule.ends_at_failure() && failed(&case.group))
                    || rule.requires.iter().any(|needed| failed(needed))
            }
            None => failed(&case.group),
        };
        self.has_points && is_lost && !self.shared_cases.contains(&*case.name)
    }
}

pub fn skipped(index: usize) -> CaseOutcome {
    let message =
        format!("not run after {}, since it cannot change the score", count(MOST_TIME_OUTS, "time-out"));
    Comparison::unanswered(Verdict::Skipped, Some(message)).on_case(index)
}
