//! A student's work.

use bytes::Bytes;
use jiff::Timestamp;

use super::{Author, Digest, Run, Scope, SubmissionId, SuiteName, Timing};

/// One student's work, submitted by itself.
#[derive(Clone, Debug)]
pub struct NewSubmission {
    pub scope: Scope,
    /// The default is the only part, or else the one that a program's file is named for.
    pub part: Option<SuiteName>,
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

/// What a student hands in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    Sheet(Sheet),
    Program(SourceFile),
}

/// One file of a program, byte for byte.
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
    /// From 0.
    pub index: usize,
    pub given: Box<str>,
}

/// Work in the form that it is kept in.
pub enum StoredWork {
    /// With the suite version whose cases the answers are numbered by.
    Sheet(i64, Vec<SheetAnswer>),
    Program(SourceFile),
}

/// What tells a stored submission from others, without its content.
#[derive(Clone, Debug)]
pub struct StoredSubmission {
    pub id: SubmissionId,
    /// Of the work.
    pub digest: Digest,
    /// Like those of its [`Origin`](super::Origin), if it came in an import.
    pub attachment: Option<String>,
    pub fingerprint: Option<Digest>,
    pub timing: Timing,
    /// When it reached the judge.
    pub received: Timestamp,
    /// The version that was current then, whose inputs a sheet answers.
    pub suite_version: i64,
}

/// What comes back for a submission, with its run as the caller may see that.
#[derive(Clone, Debug)]
pub struct Receipt<R = Run> {
    pub run: R,
    /// The work and its run were there before.
    pub unchanged: bool,
    /// The assignment has a roster, and the student is not on it.
    pub off_roster: bool,
    /// What the sender should know, such as why it may not count in full.
    pub notes: Vec<String>,
}

/// What a student should know before they submit, since it cannot be taken back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Warning {
    Late,
    LastAttempt,
}
