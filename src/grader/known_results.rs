//! The results that a pass over a program's cases starts from, and so need not run again. They come from an earlier
//! pass of the same grading, or from the grading that a regrade replaces.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::case::{Judgement, PassDetails};
use super::common_errors::SymptomLog;
use super::suite::LoadedSuite;
use crate::model::{CaseOutcome, Settings, Usage};

/// On a suite with more cases, no result is kept for another pass.
pub const MOST_KNOWN_CASES: usize = 10_000;

/// What a program did on one case.
#[derive(Clone)]
pub struct KnownResult {
    pub judgement: Judgement,
    pub usage: Usage,
    /// It ran out of time, and has not had a second run to confirm that.
    pub is_unconfirmed: bool,
}

/// What a pass has learnt of its cases that their outcomes do not say. Each is known by its place in the suite.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OutcomeDetails {
    /// Only those that differ from the usual.
    pub passes: BTreeMap<usize, PassDetails>,
    pub unconfirmed: BTreeSet<usize>,
    /// These were failed because of what the program did on other cases.
    pub overruled: BTreeSet<usize>,
    pub io_note: Option<String>,
}

impl OutcomeDetails {
    /// `None` if the case was not run, or if its outcome depends on other cases.
    pub fn result_of(&self, outcome: &CaseOutcome) -> Option<KnownResult> {
        let usage = outcome.usage.filter(|_| !self.overruled.contains(&outcome.index))?;
        Some(KnownResult {
            judgement: Judgement::restore(outcome, self.passes.get(&outcome.index).copied()),
            usage,
            is_unconfirmed: self.unconfirmed.contains(&outcome.index),
        })
    }
}

/// Where a pass starts from.
#[derive(Default)]
pub struct KnownResults {
    /// By their places in the suite.
    pub results: HashMap<usize, KnownResult>,
    pub io_note: Option<String>,
    /// Present unless it is a grading's first pass.
    pub symptom_log: Option<SymptomLog>,
}

impl KnownResults {
    pub fn lacks_a_hidden_case(&self, suite: &LoadedSuite, settings: &Settings) -> bool {
        let mut cases = suite.cases.iter().enumerate();
        cases.any(|(index, case)| !settings.shows(&case.group) && !self.results.contains_key(&index))
    }

    /// For another pass of the same grading, which is to run the cases at `to_repeat` again.
    pub fn after_a_pass(
        outcomes: &[CaseOutcome],
        details: OutcomeDetails,
        symptom_log: SymptomLog,
        to_repeat: &[usize],
    ) -> Self {
        let kept = outcomes.iter().filter(|outcome| !to_repeat.contains(&outcome.index));
        let results = kept.filter_map(|outcome| Some((outcome.index, details.result_of(outcome)?))).collect();
        Self { results, io_note: details.io_note, symptom_log: Some(symptom_log) }
    }
}
