//! Teachers' decisions on marks.

use jiff::Timestamp;
use strum::{Display, EnumString, IntoStaticStr};

use super::text::count;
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

impl Ruling {
    /// As in `set the score to 5`.
    pub fn in_words(&self, show_time: impl Fn(Timestamp) -> String) -> String {
        let run = self.run.map(|run| run.to_string()).unwrap_or_default();
        match self.kind {
            RulingKind::Set => format!("set the score to {}", self.score.unwrap_or_default()),
            RulingKind::Clear => "went back to the judge's mark".into(),
            RulingKind::Void => format!("set aside the submission of run {run}"),
            RulingKind::Restore => format!("restored the submission of run {run}"),
            RulingKind::Excuse => "excused them".into(),
            RulingKind::Attempts => {
                let more = self.attempts.unwrap_or(0);
                let verb = if more < 0 { "took back" } else { "gave" };
                let on_part = self.part.as_ref().map(|part| format!(" on {part}")).unwrap_or_default();
                format!("{verb} {}{on_part}", count(more.abs(), "extra attempt"))
            }
            RulingKind::Extend => {
                format!("extended the due time to {}", self.due.map(show_time).unwrap_or_default())
            }
        }
    }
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
    /// How many of the student's rulings they had before them. If there are more by now, it is refused.
    pub seen: Option<usize>,
}
