//! One student's result in one assignment, and teachers' rulings on it.

use jiff::Timestamp;
use strum::{Display, EnumString, IntoStaticStr};

use super::{Assignment, AssignmentName, GroupResult, Points, RunId, Score, StudentId, SubmissionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum MarkStatus {
    Graded,
    /// Nothing that counts was handed in.
    Missing,
    /// It waits on the queue, or on a regrade after a judge error or a new suite version.
    Pending,
    /// Something was handed in that cannot be graded as it is.
    Ungraded,
}

impl MarkStatus {
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Graded | Self::Missing)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub student: StudentId,
    pub name: Option<String>,
    pub aliases: Vec<super::Alias>,
    pub status: MarkStatus,
    /// The final mark. Present only if it is graded.
    pub score: Option<Points>,
    pub max_score: Points,
    /// The judge's score, before any penalty or ruling.
    pub raw_score: Option<Points>,
    /// Present if the work that counts was late; 0 if only that much is known.
    pub late_seconds: Option<i64>,
    /// How many submissions count.
    pub attempts: i64,
    /// The run that the mark comes from, or most of it.
    pub run: Option<RunId>,
    /// Why the mark is not simply that run's score.
    pub note: Option<String>,
}

impl Mark {
    /// The same mark on another scale, if one is given.
    pub fn out_of(self, max_score: Option<Points>) -> Self {
        let Some(max_score) = max_score.filter(|_| self.max_score > Points::ZERO) else { return self };
        let scale =
            |points: Points| max_score.share(points.hundredths().into(), self.max_score.hundredths().into());
        Self { score: self.score.map(scale), raw_score: self.raw_score.map(scale), max_score, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Gradebook {
    pub assignment: Assignment,
    pub marks: Vec<Mark>,
}

/// A mark before and after a regrade.
#[derive(Clone, Debug)]
pub struct Move {
    pub before: Mark,
    pub after: Mark,
}

/// A submission, as far as a mark depends on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub submission: SubmissionId,
    pub student: StudentId,
    pub handed_in: Timestamp,
    /// A platform's word, which stands in for `handed_in`.
    pub late: Option<bool>,
    /// Every grading of it, in any order.
    pub runs: Vec<AttemptRun>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AttemptRun {
    pub id: RunId,
    pub suite_version: i64,
    pub progress: Progress,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Waiting,
    JudgeError,
    /// A sheet has no score once none of the inputs that it answered remain.
    Done(Option<Score>, Vec<GroupResult>),
}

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
    pub reason: String,
    pub by: String,
    pub created: Timestamp,
}

/// A ruling that is asked for.
#[derive(Clone, Debug)]
pub enum Decision {
    /// No score clears an earlier one.
    Score(AssignmentName, StudentId, Option<Points>),
    Void(RunId),
    Restore(RunId),
    Extend(AssignmentName, StudentId, Timestamp),
}

/// A mark as it was given out.
#[derive(Clone, Debug)]
pub struct PublishedMark {
    pub mark: Mark,
    pub suite_version: i64,
    pub created: Timestamp,
}

/// The story of one student's mark in one assignment.
#[derive(Clone, Debug)]
pub struct MarkHistory {
    pub assignment: AssignmentName,
    /// Not shown to students.
    pub present: Option<Mark>,
    /// Oldest first, like `rulings`.
    pub published: Vec<PublishedMark>,
    pub rulings: Vec<Ruling>,
}
