//! A student's work.

use bytes::Bytes;
use jiff::Timestamp;

use super::{Run, Scope, StudentId};

/// Work as it is handed in.
#[derive(Clone, Debug)]
pub struct NewSubmission {
    pub scope: Scope,
    pub author: Author,
    /// The default is now.
    pub handed_in: Option<Timestamp>,
    /// A platform's word on whether it was late, for when the time is not known.
    pub late: Option<bool>,
    /// When its file was last changed, which tells an old file seen again from a return to old work.
    pub modified: Option<Timestamp>,
    pub work: Work,
    /// If it passes, look for a counterexample all the same.
    pub hunt: bool,
}

/// A student as their work names them, which may not be as the roster does.
#[derive(Clone, Debug)]
pub struct Author {
    pub id: StudentId,
    pub name: Option<String>,
    /// The platform whose id it is.
    pub platform: Option<String>,
}

impl From<StudentId> for Author {
    fn from(id: StudentId) -> Self {
        Self { id, name: None, platform: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    Sheet(Sheet),
    Program(SourceFile),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// Its extension gives the language.
    pub file_name: String,
    pub source: Bytes,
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
    /// The assignment has a roster, and the student is not on it.
    pub off_roster: bool,
    /// Why it may not count in full: it is late, void, or over the cap on attempts.
    pub notes: Vec<String>,
}
