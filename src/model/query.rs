//! Questions about the history.

use jiff::Timestamp;

use super::{AssignmentName, CaseResult, ProblemId, RunId, Scope, StudentId, SuiteName, Verdict};

/// Every condition that is set must hold.
#[derive(Clone, Debug)]
pub struct Filter<S = StudentId> {
    pub student: Option<S>,
    pub assignment: Option<AssignmentName>,
    pub suite: Option<SuiteName>,
    pub problem: Option<ProblemId>,
    pub verdict: Option<Verdict>,
    /// Inclusive.
    pub since: Option<Timestamp>,
    /// Inclusive.
    pub until: Option<Timestamp>,
}

impl Filter {
    /// The same, with the student given another way.
    pub fn with_student<S>(self, student: Option<S>) -> Filter<S> {
        let Self { assignment, suite, problem, verdict, since, until, .. } = self;
        Filter { student, assignment, suite, problem, verdict, since, until }
    }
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

/// What a report is about.
#[derive(Clone, Debug)]
pub enum ReportSubject {
    Run(RunId),
    /// With only what its student may see, whoever asks.
    RunForStudent(RunId),
    Class(Scope),
    /// Every assignment that has this suite as a part.
    AllClasses(SuiteName),
}
