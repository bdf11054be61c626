//! How far a grading has come. It is not stored.

use serde::{Deserialize, Serialize};

use super::{RunState, Score, Stage, Verdict};

/// A run at one moment. It says nothing of any single case.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub state: RunState,
    /// While it is queued, from 1.
    pub place: Option<i64>,
    /// Empty until the program is compiled, and again once the run is complete.
    pub groups: Vec<GroupProgress>,
    /// It is complete, and a counterexample may follow.
    pub searching: bool,
    /// It cannot go on until there is room on the disk.
    pub disk_full: bool,
}

/// One group of a [`Progress`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupProgress {
    pub name: String,
    /// `None` until all its cases have run.
    pub verdict: Option<Verdict>,
    pub score: Option<Score>,
}

impl Progress {
    pub fn bare(state: RunState) -> Self {
        Self { state, place: None, groups: Vec::new(), searching: false, disk_full: false }
    }

    pub fn has_reached(&self, stage: Stage) -> bool {
        self.state.is_finished() && (stage == Stage::Scored || !self.searching)
    }
}
