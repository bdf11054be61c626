//! What staff hand back to students: feedback for a platform's gradebook, and a report each.

use futures_util::stream::BoxStream;

use super::{CaseResult, Notes, Report, Result, Run, StudentId};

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

/// The reports for all the students of one assignment.
pub struct StudentReports {
    pub students: Vec<StudentId>,
    /// Notes about the assignment as a whole.
    pub notes: Notes,
    /// One report for each of `students`, made when it is read. A note that several share comes only with the first.
    pub pages: BoxStream<'static, Result<Report>>,
}
