//! Which cases are not worth running, once a program keeps running out of time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::model::{CaseOutcome, GroupRule, SAMPLE_GROUP, TestCase, Verdict};
use crate::scoring::{Comparison, Scheme};

/// After this many time-outs, cases that cannot change the score are skipped.
pub const MOST_TIME_OUTS: usize = 3;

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
    /// The place in the suite of the case that is run first.
    first_case: Option<usize>,
    has_points: bool,
    samples_have_points: bool,
    rules: HashMap<&'a str, &'a GroupRule>,
    /// Those that count in another group too.
    shared_cases: HashSet<&'a str>,
    so_far: SoFar,
}

/// How the cases have gone.
#[derive(Default)]
struct SoFar {
    time_outs: usize,
    /// The very first case ran out of time, so the program is likely to on all.
    never_ends: bool,
    any_has_ended: bool,
    failed_groups: HashSet<Arc<str>>,
    /// For each group that has begun, whether any of its cases has ended.
    begun_groups: HashMap<Arc<str>, bool>,
}

impl<'a> Skipping<'a> {
    pub fn new(Scheme { groups, rules, .. }: Scheme<'a>, extent: Extent, first_case: Option<usize>) -> Self {
        Self {
            extent,
            first_case,
            has_points: groups.iter().any(|group| group.points.is_some()),
            samples_have_points: groups
                .iter()
                .any(|group| group.name == SAMPLE_GROUP && group.points.is_some()),
            rules: rules.iter().map(|rule| (rule.group.as_str(), rule)).collect(),
            shared_cases: rules.iter().flat_map(|rule| &rule.shared_cases).map(String::as_str).collect(),
            so_far: SoFar::default(),
        }
    }

    /// As it was before any case had run.
    pub fn afresh(self) -> Self {
        Self { so_far: SoFar::default(), ..self }
    }

    pub fn note_begun(&mut self, case: &TestCase) {
        self.so_far.begun_groups.entry(case.group.clone()).or_insert(false);
    }

    pub fn note(&mut self, case: &TestCase, outcome: &CaseOutcome) {
        let so_far = &mut self.so_far;
        let timed_out = outcome.verdict == Verdict::TimeLimit;
        so_far.time_outs += usize::from(timed_out);
        so_far.never_ends |= timed_out && Some(outcome.index) == self.first_case;
        so_far.any_has_ended = true;
        so_far.begun_groups.insert(case.group.clone(), true);
        if !outcome.verdict.passed() {
            so_far.failed_groups.insert(case.group.clone());
        }
    }

    fn is_slow(&self) -> bool {
        self.so_far.time_outs >= MOST_TIME_OUTS
    }

    /// Whether it is a sample whose result counts in no score, except through whether all the samples pass.
    pub fn is_only_a_sample(&self, case: &TestCase) -> bool {
        &*case.group == SAMPLE_GROUP
            && self.has_points
            && !self.samples_have_points
            && !self.shared_cases.contains(&*case.name)
    }

    pub fn skips(&self, case: &TestCase) -> bool {
        let has_failed = |group: &str| self.so_far.failed_groups.contains(group);
        match self.extent {
            Extent::Full => (self.is_slow() || self.so_far.never_ends) && self.is_lost_if(case, has_failed),
            Extent::Brief if self.has_points => self.is_lost_if(case, has_failed),
            Extent::Brief => self.so_far.time_outs > 0,
            Extent::UntilFailure => !self.so_far.failed_groups.is_empty(),
        }
    }

    /// Whether its group's first case is still running, and may well run out of time and have this one skipped.
    pub fn is_worth_holding(&self, case: &TestCase) -> bool {
        let SoFar { time_outs, any_has_ended, begun_groups, .. } = &self.so_far;
        (*time_outs > 0 || !any_has_ended)
            && begun_groups.get(&case.group) == Some(&false)
            && self.is_lost_if(case, |group| group == &*case.group)
    }

    /// Whether the program keeps running out of time, and has to go on in a group that it has failed.
    pub fn is_endless_at(&self, case: &TestCase) -> bool {
        self.extent == Extent::Full
            && self.is_slow()
            && &*case.group != SAMPLE_GROUP
            && self.so_far.failed_groups.contains(&case.group)
    }

    /// Whether it cannot change the score, if those are the groups that have failed.
    fn is_lost_if(&self, case: &TestCase, failed: impl Fn(&str) -> bool) -> bool {
        let is_lost = match self.rules.get(&*case.group) {
            Some(rule) => {
                (rule.ends_at_failure() && failed(&case.group))
                    || rule.requires.iter().any(|needed| failed(needed))
            }
            None => failed(&case.group),
        };
        // A student sees every sample's result, so each is worth running.
        let must_show = self.extent == Extent::Full && &*case.group == SAMPLE_GROUP;
        self.has_points && is_lost && !must_show && !self.shared_cases.contains(&*case.name)
    }
}

pub fn skipped(index: usize) -> CaseOutcome {
    let message = "not run after a time-out, because this test cannot change the score";
    Comparison::unanswered(Verdict::Skipped, Some(message.into())).on_case(index)
}
