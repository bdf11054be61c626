//! Decides whether a worker's result might have been different at the speed of the daemon's machine.
//!
//! A measure of speed is too rough to scale a time limit by. It only decides which results are checked elsewhere.

use crate::grader::{GraderTask, LoadedSuite, TaskResult};
use crate::model::{DEFAULT_TIME_LIMIT_MS, Verdict};
use crate::problems;

/// Machines whose speeds differ by less than this factor count as equal.
const NOTICEABLY: f64 = 1.1;

/// A worker that differs from the daemon's machine by more than this factor is much slower or much quicker.
const MUCH: f64 = 1.5;

/// A program is near the limit if it would use more than this share of it on the daemon's machine.
const NEAR_THE_LIMIT: f64 = 0.8;

/// Which machines are of the right speed for a task.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RequiredSpeed {
    #[default]
    Any,
    /// It has run out of time on a much slower worker.
    NotMuchSlower,
    /// A worker that can stand in for the daemon's machine: not noticeably slower, and not much quicker.
    Similar,
    /// Only the daemon's own machine will do.
    DaemonOnly,
}

/// How many times as long a worker takes as the daemon's machine does.
#[derive(Clone, Copy, Default)]
pub struct Slowness(pub f64);

/// How much of the time limit a program used on a worker.
#[derive(Clone, Copy)]
pub struct TimeUsed {
    ran_out: bool,
    /// The largest share of the limit among the tests that it finished.
    largest_share: f64,
}

impl Slowness {
    pub fn is_much_slower(self) -> bool {
        self.0 > MUCH
    }

    fn is_much_quicker(self) -> bool {
        self.0 < 1.0 / MUCH
    }

    pub fn meets(self, required: RequiredSpeed) -> bool {
        match required {
            RequiredSpeed::Any => true,
            RequiredSpeed::NotMuchSlower => !self.is_much_slower(),
            RequiredSpeed::Similar => self.0 <= NOTICEABLY && !self.is_much_quicker(),
            RequiredSpeed::DaemonOnly => false,
        }
    }

    /// Where a task must be run again, or `None` if this worker's result stands.
    pub fn second_opinion(self, used: TimeUsed, daemon_can_run_it: bool) -> Option<RequiredSpeed> {
        let is_near_the_limit = used.largest_share > NEAR_THE_LIMIT * self.0;
        let might_have_finished = used.ran_out && self.0 > NOTICEABLY;
        if daemon_can_run_it {
            (might_have_finished || is_near_the_limit).then_some(RequiredSpeed::DaemonOnly)
        } else if used.ran_out && self.is_much_slower() {
            Some(RequiredSpeed::NotMuchSlower)
        } else {
            (might_have_finished || (is_near_the_limit && self.is_much_quicker()))
                .then_some(RequiredSpeed::Similar)
        }
    }
}

impl TimeUsed {
    /// `None` for a search, which never reports a time-out and changes no score.
    pub fn of(task: &GraderTask, result: &TaskResult, suite: &LoadedSuite) -> Option<Self> {
        let mut ran_out = result.has_a_time_out();
        let (settings, times_ms): (_, Vec<i64>) = match (task, result) {
            (GraderTask::Grade(job), TaskResult::Graded(grading, _)) => {
                let usages = grading.outcomes.iter().filter_map(|outcome| outcome.usage);
                (&job.settings, usages.map(|usage| usage.cpu_ms.into()).collect())
            }
            (GraderTask::Try(job), TaskResult::Tried(tried)) => {
                ran_out |= tried.cases.iter().any(|case| case.verdict == Some(Verdict::TimeLimit));
                (&job.settings, tried.cases.iter().filter_map(|case| case.cpu_ms).collect())
            }
            _ => return None,
        };
        let limit_ms = settings.time_limit_ms.unwrap_or_else(|| default_limit_ms(suite));
        let longest_finished = times_ms.iter().copied().filter(|&time| time < limit_ms).max().unwrap_or(0);
        Some(Self {
            // A try on the student's own input may have no verdict, so its time has to tell.
            ran_out: ran_out || times_ms.iter().any(|&time| time >= limit_ms),
            largest_share: longest_finished as f64 / limit_ms as f64,
        })
    }
}

/// For a suite that mixes built-in problems, this is the tightest of their limits.
fn default_limit_ms(suite: &LoadedSuite) -> i64 {
    if suite.own().is_some() {
        return DEFAULT_TIME_LIMIT_MS;
    }
    let built_in = suite.problems.iter().filter_map(|name| problems::find(name).ok());
    built_in.map(|problem| problem.statement().time_limit_ms).min().unwrap_or(DEFAULT_TIME_LIMIT_MS)
}

#[cfg(test)]
mod tests {
    use super::RequiredSpeed::{DaemonOnly, NotMuchSlower, Similar};
    use super::*;

    #[test]
    fn only_a_result_that_speed_may_have_decided_is_checked_elsewhere() {
        // The last two columns are for a daemon that can run the program, and one that cannot.
        for (slowness, ran_out, largest_share, expected) in [
            (1.0, true, 0.0, [None, None]),
            (0.3, true, 0.1, [None, None]),
            (1.3, true, 0.0, [Some(DaemonOnly), Some(Similar)]),
            (2.0, true, 0.0, [Some(DaemonOnly), Some(NotMuchSlower)]),
            (2.0, false, 0.99, [None, None]),
            (1.0, false, 0.7, [None, None]),
            (0.9, false, 0.95, [Some(DaemonOnly), None]),
            (0.3, false, 0.2, [None, None]),
            (0.3, false, 0.4, [Some(DaemonOnly), Some(Similar)]),
            (0.3, true, 0.4, [Some(DaemonOnly), Some(Similar)]),
        ] {
            let used = TimeUsed { ran_out, largest_share };
            let found = [true, false].map(|can_run| Slowness(slowness).second_opinion(used, can_run));
            assert_eq!(found, expected, "{slowness} {ran_out} {largest_share}");
        }
    }
}
