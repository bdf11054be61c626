//! When workers can start another task. The daemon offers by this rule, and each worker asks by it.

use crate::grader::Lane;

/// For each core. A task that has sunk costs little but its compiled program on the disk.
const MOST_UNDER_WAY: usize = 32;

/// How far a task has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// It waits to begin, or has not yet turned out slow.
    Fresh,
    /// It gives way to quicker programs.
    Sunk,
    /// Its score is known, and a counterexample is being looked for.
    Searching,
    /// It is a console whose program has started, and which mostly waits for a person.
    Talking,
}

/// What some workers have in hand.
#[derive(Clone, Copy, Default)]
pub struct Load {
    urgent: usize,
    grading: usize,
    pub all: usize,
}

impl Load {
    pub fn add(&mut self, lane: Lane, phase: Phase) {
        if phase == Phase::Talking {
            return;
        }
        self.urgent += usize::from(lane == Lane::Student && phase == Phase::Fresh);
        self.grading += usize::from(phase != Phase::Searching);
        self.all += 1;
    }

    /// A student's work starts beside slow programs and regrades, as it would on the daemon's own cores.
    pub fn has_room(self, lane: Lane, cores: usize) -> bool {
        let ahead = if lane == Lane::Student { self.urgent } else { self.grading };
        ahead < cores && self.all < MOST_UNDER_WAY.saturating_mul(cores)
    }
}
