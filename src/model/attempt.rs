//! A submission together with its runs, in the form that marks are worked out from.

use jiff::Timestamp;

use super::{GroupResult, RunId, Score, StudentId, SubmissionId, SubmissionKind, SuiteName, Timing};

/// A submission, as far as a mark depends on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub submission: SubmissionId,
    pub student: StudentId,
    pub part: SuiteName,
    pub timing: Timing,
    pub kind: SubmissionKind,
    /// Its place among the student's submissions. This is its hand-in time, unless the clock had been set back.
    pub order: Timestamp,
    /// Every grading of it, in any order.
    pub runs: Vec<AttemptRun>,
}

impl Attempt {
    /// Sorting by this puts a student's submissions in the order in which they were handed in.
    pub fn sort_key(&self) -> (Timestamp, SubmissionId) {
        (self.order, self.submission)
    }
}

/// One grading of an [`Attempt`].
#[derive(Clone, Debug, PartialEq)]
pub struct AttemptRun {
    pub id: RunId,
    pub suite_version: i64,
    pub state: GradingState,
}

/// Whether a grading has given its score.
#[derive(Clone, Debug, PartialEq)]
pub enum GradingState {
    Waiting,
    JudgeError,
    /// A sheet has no score once none of the inputs that it answered remain.
    Done(Option<Score>, Vec<GroupResult>),
}
