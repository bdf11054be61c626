//! Reports, and the feedback that goes into a platform's gradebook.

use bytes::Bytes;
use futures_util::stream::BoxStream;

use super::{CaseResult, Notes, Result, Run, RunId, Scope, StudentId, SuiteName};

/// What the feedback on one run is made from.
pub struct RunFeedback {
    pub run: Run,
    pub failed_sample: Option<FailedSample>,
}

/// The first sample that a run failed.
pub struct FailedSample {
    pub case: CaseResult,
    /// The beginning of the sample's input.
    pub input: String,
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

/// The reports for all the students of one assignment.
pub struct StudentReports {
    pub students: Vec<StudentId>,
    /// Notes about the assignment as a whole.
    pub notes: Notes,
    /// One report for each of `students`, made when it is read. A note that several share comes only with the first.
    pub pages: BoxStream<'static, Result<Report>>,
}
