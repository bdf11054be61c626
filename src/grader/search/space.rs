//! What the search needs from a problem: inputs to try, and simpler forms of one that fails.

use std::hash::Hash;
use std::time::Duration;

use crate::grader::case::Test;
use crate::grader::on_core::ProgramOnCore;
use crate::model::{Label, Result, Verdict};

/// The most that one stage may take. No clock is read, so a busy machine finds the same input.
#[derive(Clone, Copy)]
pub struct Budget {
    pub runs: usize,
    /// CPU time, plus any sleep.
    pub time: Duration,
}

pub const SEARCH: Budget = Budget { runs: 200, time: Duration::from_secs(5) };
pub const SHRINK: Budget = Budget { runs: 1500, time: Duration::from_secs(3) };
pub const HUNT: Budget = Budget { runs: 500, time: Duration::from_secs(30) };

pub fn is_wrong_or_crash(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::NoAnswer)
}

/// On a small input, these verdicts mean a loop that never ends.
pub fn is_endless(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::TimeLimit | Verdict::OutputLimit | Verdict::MemoryLimit)
}

/// The result of asking for the next input.
pub enum Proposal<T> {
    Try(T),
    /// This attempt gave nothing usable, but the next one may.
    Skip,
    EndOfStage,
}

/// Where a search gets its inputs. A student may see what is found, and their program steers the shrinking,
/// so a space must never offer a hidden test.
pub trait SearchSpace: Send + Sync {
    /// An input that may not be valid.
    type Input: Clone + Eq + Hash + Send + Sync;
    /// A valid input with its answer.
    type Solved: Send + Sync;

    const SHRINK_BUDGET: Budget = SHRINK;
    /// After the first failure, how long to go on looking for a smaller one before shrinking.
    const TIME_FOR_SMALLER: Duration = Duration::ZERO;

    /// Starts the next stage, which has a budget of its own. False if there is none.
    fn next_stage(&mut self) -> bool;

    /// How far past its budget the stage may go, while too few inputs have been tried.
    fn overtime(&self) -> Duration {
        Duration::ZERO
    }

    fn propose(
        &mut self,
        program: &mut ProgramOnCore<'_>,
    ) -> impl Future<Output = Result<Proposal<Self::Solved>>> + Send;

    /// The program failed the last proposal, so only smaller inputs are of interest from now on.
    fn note_failure(&mut self, failing: &Self::Solved);

    /// Whether an endless loop counts as a failure, as a wrong answer or a crash always does.
    fn shows_time_outs(&self) -> bool {
        false
    }

    /// Whether to shrink this input. A time-out is not shrunk, since each attempt would take the whole time limit.
    fn can_simplify(
        &self,
        _failing: &Self::Solved,
        _program: &mut ProgramOnCore<'_>,
    ) -> impl Future<Output = Result<bool>> + Send {
        std::future::ready(Ok(!self.shows_time_outs()))
    }

    /// The boldest simplification comes first.
    fn simplify<'a>(&'a self, failing: &'a Self::Solved)
    -> Box<dyn Iterator<Item = Self::Input> + Send + 'a>;

    /// `None` if the input is not valid, or may not be shown.
    fn solve(
        &self,
        input: Self::Input,
        program: &mut ProgramOnCore<'_>,
    ) -> impl Future<Output = Result<Option<Self::Solved>>> + Send;

    fn input(solved: &Self::Solved) -> &Self::Input;

    fn test(&self, solved: &Self::Solved) -> impl Future<Output = Result<Test<'_>>> + Send;

    /// The input and its answer, as the student sees them.
    fn show(&self, solved: &Self::Solved) -> (String, Label);
}
