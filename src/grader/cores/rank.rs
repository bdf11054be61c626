//! Which of two jobs goes first.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A job leaves the first level once it has held cores for this long. Each further level ends four times as late.
pub const FIRST_LEVEL: Duration = Duration::from_millis(400);

/// Where a program goes once one run of it has outlasted a time slice.
pub const SLOW_LEVEL: u32 = 2;

/// Where a program goes once it has run out of time.
pub const TIMED_OUT_LEVEL: u32 = 3;

/// What a job is for. An earlier lane goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Lane {
    /// Tries, and work that is handed in singly.
    Student,
    /// For a counterexample to that work.
    StudentSearch,
    /// Imports, regrades and a teacher's work on a problem.
    Bulk,
    /// For counterexamples to those, and hunts.
    BulkSearch,
    /// Programs that keep running out of time on cases that cannot be skipped.
    Endless,
}

/// The least goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub lane: Lane,
    pub level: u32,
    /// It is for a job that has another core to go on with.
    pub is_spare: bool,
    /// How many of its student's other jobs were under way when it began. So students take turns within a level.
    pub earlier_jobs: usize,
    /// Jobs are numbered as they come.
    pub job: u64,
}

impl Rank {
    /// Somebody is waiting for it, and it will be done soon.
    pub fn is_urgent(self) -> bool {
        self.lane == Lane::Student && self.level < SLOW_LEVEL
    }
}

pub fn level_after(used: Duration) -> u32 {
    used.as_millis().div_euclid(FIRST_LEVEL.as_millis()).checked_ilog(4).map_or(0, |power| power + 1)
}
