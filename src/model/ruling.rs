//! Teachers' decisions on marks.

use jiff::Timestamp;
use strum::{Display, EnumString, IntoStaticStr};

use super::{AssignmentName, Points, RunId, StudentId, SubmissionId};

/// What a ruling does. `Clear` undoes `Set`, and `Restore` undoes `Void`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RulingKind {
    Set,
    Clear,
    Void,
    Restore,
    Extend,
}

/// A teacher's decision. It is never changed: a later one undoes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub assignment: AssignmentName,
    pub student: StudentId,
    pub kind: RulingKind,
    pub score: Option<Points>,
    /// The run that was named, and its submission.
    pub run: Option<RunId>,
    pub submission: Option<SubmissionId>,
    pub due: Option<Timestamp>,
    /// Private to staff.
    pub reason: String,
    /// Written for the student.
    pub comment: Option<String>,
    pub by: String,
    pub created: Timestamp,
}

/// What a teacher has decided.
#[derive(Clone, Debug)]
pub enum Decision {
    /// No score clears an earlier one.
    Score(AssignmentName, StudentId, Option<Points>),
    Void(RunId),
    Restore(RunId),
    Extend(AssignmentName, StudentId, Timestamp),
}

/// A ruling that is asked for.
#[derive(Clone, Debug)]
pub struct NewRuling {
    pub decision: Decision,
    pub reason: String,
    pub comment: Option<String>,
    /// The teacher's own word for who they are.
    pub by: String,
}
