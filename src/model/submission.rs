//! A student's work.

use super::{Run, StudentId, SuiteName};

/// Work as it is handed in.
#[derive(Clone, Debug)]
pub struct NewSubmission {
    pub suite: SuiteName,
    pub student: StudentId,
    pub sheet: Sheet,
}

/// A student's answers, as they wrote them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sheet {
    /// One word a case, in the suite's order.
    InOrder(Vec<String>),
    /// Case names with their answers.
    ByName(Vec<(String, String)>),
}

/// What a sheet says for the case at one place of the suite that it answered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SheetAnswer {
    pub sequence: i64,
    pub given: String,
}

/// What comes back for work that is handed in.
#[derive(Clone, Debug)]
pub struct Receipt {
    pub run: Run,
    /// The work and its run were there before.
    pub unchanged: bool,
}
