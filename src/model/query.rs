//! Questions about the history.

use bytes::Bytes;
use jiff::Timestamp;

use super::{AssignmentName, CaseResult, Label, Notes, RunId, Scope, StudentId, SuiteName, Verdict};

/// Every condition that is set must hold.
#[derive(Clone, Debug)]
pub struct Filter<S = StudentId> {
    pub student: Option<S>,
    pub assignment: Option<AssignmentName>,
    pub suite: Option<SuiteName>,
    pub problem: Option<Label>,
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
    /// Their mark and work, with only what they may see, whoever asks.
    Student(Scope, StudentId),
    Class(Scope),
    /// Every assignment that has this suite as a part.
    AllClasses(SuiteName),
}

/// One self-contained HTML page.
pub struct Report {
    pub page: Bytes,
    /// For staff, what a student's page leaves out.
    pub notes: Notes,
}

impl From<String> for Report {
    fn from(page: String) -> Self {
        Self { page: page.into(), notes: Notes::new() }
    }
}

/// A submission that a mark comes from or, where a part has no score yet, the latest for that part.
#[derive(Clone, Debug, PartialEq)]
pub struct CountedWork {
    pub student: StudentId,
    /// Present if the assignment has several.
    pub part: Option<SuiteName>,
    pub run: RunId,
}

/// What stands behind one assignment's marks.
#[derive(Clone, Debug)]
pub struct WorkThatCounts {
    /// By student, and then by part.
    pub work: Vec<CountedWork>,
    pub notes: Notes,
}
