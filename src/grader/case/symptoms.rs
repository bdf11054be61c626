//! What a hint may be based on.

use super::judgement::NearMiss;
use super::test::Test;
use crate::calls::CallMistake;
use crate::model::{Settings, Verdict};
use crate::runner::Conditions;
use crate::sandbox::Outcome;

/// What a program did on a case that it failed.
#[derive(Clone)]
pub struct Symptoms {
    pub verdict: Verdict,
    pub outcome: Outcome,
    pub answer_was_right: bool,
    pub near_miss: Option<NearMiss>,
    pub mistake: Option<CallMistake>,
    pub conditions: Conditions,
    /// The names of the files that it was given. `None` for a built-in problem.
    pub data_files: Option<Vec<String>>,
    /// Another build, whose unset variables were not zero, gave another result.
    pub depends_on_unset_memory: bool,
}

impl Symptoms {
    /// For a run whose output was not checked, of which only the errors are of interest.
    pub fn of_unchecked(test: &Test, outcome: Outcome, settings: &Settings) -> Self {
        Self::of_a_crash(outcome, test.conditions(settings), test.data_file_names())
    }

    pub fn of_a_crash(outcome: Outcome, conditions: Conditions, data_files: Option<Vec<String>>) -> Self {
        Self {
            verdict: Verdict::RuntimeError,
            outcome,
            answer_was_right: false,
            near_miss: None,
            mistake: None,
            conditions,
            data_files,
            depends_on_unset_memory: false,
        }
    }
}
