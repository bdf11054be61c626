//! Where one student stands in an assignment, as they may know it.

use jiff::Timestamp;

use super::{Assignment, MarkStatus, Points, SuiteName};

/// An assignment as it is listed for a caller.
#[derive(Clone, Debug)]
pub struct ListedAssignment {
    pub assignment: Assignment,
    /// Present for a student.
    pub standing: Option<Standing>,
}

/// One student's own times, attempts and score so far.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    /// With any extension, like `closes`.
    pub due: Option<Timestamp>,
    pub closes: Option<Timestamp>,
    /// It has not closed for them.
    pub is_open: bool,
    /// `None` while an exam withholds it.
    pub status: Option<MarkStatus>,
    pub score: Option<Points>,
    pub max_score: Points,
    /// One for each part.
    pub parts: Vec<PartStanding>,
}

/// A [`Standing`] in one part.
#[derive(Clone, Debug, PartialEq)]
pub struct PartStanding {
    pub part: SuiteName,
    /// How many submissions count.
    pub attempts: i64,
    /// `None` if there is no limit.
    pub attempts_left: Option<i64>,
    pub score: Option<Points>,
    pub max_score: Points,
}
