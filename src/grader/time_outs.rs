//! Decides which time-outs need a second run, since a busy neighbour can slow a core without taking it.
//!
//! Every time-out is confirmed until the program has gone over the limit in six runs. An endless loop is the usual
//! cause, so those six are spent on different cases wherever they can be, instead of on the same case twice.

use super::skipping::MOST_TIME_OUTS;
use crate::model::Verdict;

const RUNS_BEYOND_DOUBT: usize = 2 * MOST_TIME_OUTS;

/// How a time-out on a case is to be confirmed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Confirming {
    ByASecondRun,
    /// By a time-out on the next sample, or else by a second run. That is enough for a sample that earns no points.
    ByTheNextSample,
    /// In another pass, unless the program turns out to finish no case at all.
    Later,
    NotNeeded,
}

/// What a case's time-out bears on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stakes {
    /// It is a sample that counts in no score, so it matters only that some sample fails.
    Sample,
    /// Students see it, so it must not be run again once a hidden case has begun.
    Shown,
    Hidden,
}

/// The time-outs of one pass over a program's cases.
#[derive(Default)]
pub struct TimeOuts {
    runs_over_the_limit: usize,
    any_was_in_time: bool,
    any_on_a_sample: bool,
    any_was_put_off: bool,
}

impl TimeOuts {
    pub fn confirming(&self, stakes: Stakes, may_put_off: bool) -> Confirming {
        let seems_endless = self.runs_over_the_limit > 0 && !self.any_was_in_time;
        match stakes {
            _ if self.runs_over_the_limit >= RUNS_BEYOND_DOUBT => Confirming::NotNeeded,
            Stakes::Sample if self.any_on_a_sample => Confirming::NotNeeded,
            Stakes::Sample => Confirming::ByTheNextSample,
            Stakes::Hidden if may_put_off && seems_endless => Confirming::Later,
            Stakes::Shown | Stakes::Hidden => Confirming::ByASecondRun,
        }
    }

    /// `runs` is how many runs the verdict rests on, without those that another case has already been noted with.
    pub fn note(&mut self, verdict: Verdict, runs: usize, stakes: Stakes, confirming: Confirming) {
        if verdict == Verdict::TimeLimit {
            self.runs_over_the_limit += runs;
            self.any_on_a_sample |= stakes == Stakes::Sample;
            self.any_was_put_off |= confirming == Confirming::Later;
        } else {
            self.any_was_in_time = true;
        }
    }

    pub fn any_on_a_sample(&self) -> bool {
        self.any_on_a_sample
    }

    pub fn need_another_pass(&self) -> bool {
        self.any_was_put_off && (self.any_was_in_time || self.runs_over_the_limit < RUNS_BEYOND_DOUBT)
    }
}
