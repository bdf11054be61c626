//! Teachers' decisions on marks.

use jiff::Timestamp;
use strum::{Display, EnumString, IntoStaticStr};

use super::{AssignmentName, Points, RunId, StudentId, SubmissionId, SuiteName};

/// What a ruling does. `Clear` undoes `Set` and `Excuse`, and `Restore` undoes `Void`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RulingKind {
    Set,
    Clear,
    Void,
    Restore,
    Extend,
    Excuse,
    Attempts,
}

impl RulingKind {
    /// It puts something in place of the judge's mark, or undoes that.
    pub fn decides_the_mark(self) -> bool {
        matches!(self, Self::Set | Self::Excuse | Self::Clear)
    }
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
    /// How many attempts it adds, or takes back, in one part or else in each.
    pub attempts: Option<i64>,
    pub part: Option<SuiteName>,
    /// Private to staff.
    pub reason: String,
    /// Written for the student.
    pub comment: Option<String>,
    pub by: String,
    /// That of the token that made it.
    pub label: Option<String>,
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
    Excuse(AssignmentName, StudentId),
    /// So many more, or fewer, in one part or else in each.
    Attempts(AssignmentName, StudentId, i64, Option<SuiteName>),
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
