//! Questions about the history.

use jiff::Timestamp;

use super::{AssignmentName, CaseResult, ProblemId, RunId, StudentId, SuiteName, Verdict};

/// Every condition that is set must hold.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub student: Option<StudentId>,
    pub assignment: Option<AssignmentName>,
    pub suite: Option<SuiteName>,
    pub problem: Option<ProblemId>,
    pub verdict: Option<Verdict>,
    /// Inclusive.
    pub since: Option<Timestamp>,
    /// Inclusive.
    pub until: Option<Timestamp>,
}

/// A case of the history, with what its run says about it.
#[derive(Clone, Debug)]
pub struct CaseRecord {
    pub run: RunId,
    pub created: Timestamp,
    pub student: Option<StudentId>,
    pub suite: Option<SuiteName>,
    pub suite_version: Option<i64>,
    pub result: CaseResult,
}
