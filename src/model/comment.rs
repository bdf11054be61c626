//! Words for a student about their work. They change no mark.

use jiff::Timestamp;

use super::{CommentId, RunId};

/// A comment on a run, or on one line of it. It belongs to the run's submission, and so outlives a regrade.
#[derive(Clone, Debug, PartialEq)]
pub struct Comment {
    pub id: CommentId,
    /// The run that it was written on.
    pub run: RunId,
    pub file: Option<String>,
    /// From 1.
    pub line: Option<i64>,
    pub text: String,
    pub by: String,
    /// The label of the token that wrote it. It is private to staff.
    pub label: Option<String>,
    pub created: Timestamp,
}

/// A comment that is asked for.
#[derive(Clone, Debug)]
pub struct NewComment {
    pub run: RunId,
    pub file: Option<String>,
    pub line: Option<i64>,
    pub text: String,
    /// The name that the writer gives for themselves.
    pub by: String,
}

impl Comment {
    /// As in `main.py:3`.
    pub fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(self.line.map_or(file.clone(), |line| format!("{file}:{line}")))
    }
}
