//! Named lists of students that last a term.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::text::quote;
use super::{Advice, AssignmentName, ClassName, Error, Member, Move, Notes, Rematched, Result, StudentId};

/// A class, without its students.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub name: ClassName,
    pub students: i64,
    pub assignments: i64,
    pub created: Timestamp,
    pub archived: Option<Timestamp>,
    /// The free late days that each student has for the term.
    pub late_days: i64,
}

impl Class {
    pub fn refuse_if_archived(&self) -> Result<()> {
        match self.archived {
            None => Ok(()),
            Some(_) => Err(Error::conflict(format!("the class {} is archived", self.name))
                .advising(Advice::RestoreClass)),
        }
    }
}

/// A request to add students to a class. For a student who is in it already, it corrects their details.
#[derive(Clone, Debug)]
pub struct Enrolment {
    pub class: ClassName,
    pub members: Vec<Member>,
    /// Refuse the request if it would change nothing.
    pub must_change: bool,
    /// Report what the request would do, and change nothing.
    pub dry_run: bool,
}

/// A change of class that is asked for.
#[derive(Clone, Debug)]
pub struct Transfer {
    pub student: StudentId,
    pub from: ClassName,
    pub to: ClassName,
    /// Where work goes, for assignments whose suites do not tell.
    pub pairs: Vec<AssignmentPair>,
    /// Report what the move would do, and change nothing.
    pub dry_run: bool,
}

/// An assignment of the class that a student leaves, and its counterpart in the class that they join.
#[derive(Clone, Debug)]
pub struct AssignmentPair {
    pub from: AssignmentName,
    pub to: AssignmentName,
}

/// A change of a student's name, which applies in every class.
#[derive(Clone, Debug, PartialEq)]
pub struct Renaming {
    pub student: StudentId,
    pub from: Option<String>,
    pub to: String,
}

/// What a change to the students did.
#[derive(Clone, Debug, Default)]
pub struct StudentChanges {
    pub added: Vec<StudentId>,
    /// Their name, their section, their extra time, or an id on another platform was corrected.
    pub corrected: Vec<StudentId>,
    pub removed: Vec<StudentId>,
    pub rematched: Vec<Rematched>,
    /// Each mark whose work went elsewhere or was joined by more, whether or not its score changed.
    pub moves: Vec<Move>,
    /// What else the change does that a teacher should agree to, such as showing the results of an exam.
    pub warnings: Notes,
    pub notes: Notes,
}

/// A request for new classes that have another class's assignments, and no students.
#[derive(Clone, Debug)]
pub struct ClassCopy {
    pub from: ClassName,
    pub to: Vec<ClassName>,
    /// How much later the dates are. It is added on the calendar of `zone`, so 09:00 stays 09:00 in summer time.
    pub shift: Span,
    pub zone: TimeZone,
}

impl ClassCopy {
    pub fn parse_shift(text: &str) -> Result<Span> {
        let expected = |_| {
            Error::invalid("shift", format!("expected a time such as 52w, 364d or 1y, found {}", quote(text)))
        };
        text.trim().parse().map_err(expected)
    }
}

/// Whether a class is one of `only`. With no list, every class is, and so is whatever has no class.
pub fn is_among_classes(class: Option<&ClassName>, only: Option<&[ClassName]>) -> bool {
    only.is_none_or(|only| class.is_some_and(|class| only.contains(class)))
}
