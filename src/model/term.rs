//! A class's marks in all its assignments.

use super::text::list;
use super::{AssignmentName, ClassName, MarkStatus, Notes, Points, StudentId, Weight};

/// A whole term, as of one moment. Every score in it is after its column's weight.
#[derive(Clone, Debug)]
pub struct TermGradebook {
    pub class: ClassName,
    /// In the order that they were set.
    pub columns: Vec<TermColumn>,
    pub rows: Vec<TermRow>,
    pub notes: Notes,
}

/// One assignment.
#[derive(Clone, Debug)]
pub struct TermColumn {
    pub assignment: AssignmentName,
    pub weight: Weight,
    pub max_score: Points,
    /// False until its opening time. No student is missing from it before then.
    pub has_opened: bool,
}

/// One student.
#[derive(Clone, Debug)]
pub struct TermRow {
    pub student: StudentId,
    pub name: Option<String>,
    /// One for each column.
    pub marks: Vec<TermMark>,
    /// `None` while any of their marks is pending or ungraded.
    pub total: Option<Points>,
    /// It leaves out what they are excused from, and what has not opened yet.
    pub max_total: Points,
}

/// One student's mark in one assignment.
#[derive(Clone, Copy, Debug)]
pub struct TermMark {
    pub status: MarkStatus,
    pub score: Option<Points>,
    /// The student still sees an earlier mark, which was published.
    pub changed_since_publishing: bool,
}

impl TermColumn {
    /// Whether the mark is blank only because the assignment has not opened.
    pub fn is_too_early_for(&self, mark: &TermMark) -> bool {
        !self.has_opened && mark.status == MarkStatus::Missing
    }
}

impl TermGradebook {
    /// A sentence for each student who has no total, which says why.
    pub fn missing_totals(&self) -> impl Iterator<Item = String> {
        self.rows.iter().filter(|row| row.total.is_none()).map(|row| {
            let unsettled = self.columns.iter().zip(&row.marks).filter(|(_, mark)| !mark.status.is_settled());
            let causes = unsettled.map(|(column, mark)| format!("{} is {}", column.assignment, mark.status));
            format!("{} has no total, since {}", row.student, list(causes, "and"))
        })
    }
}

/// How the students of one or more classes have done on the assignments that have been due.
#[derive(Clone, Debug, Default)]
pub struct TermProgress {
    /// The tags of the problems that have been due, in the order in which they were first due.
    pub topics: Vec<String>,
    /// The lowest percentage comes first.
    pub students: Vec<StudentProgress>,
}

/// One student of one class. Every percentage is from 0 to 100, and leaves out excused and unfinished marks.
#[derive(Clone, Debug)]
pub struct StudentProgress {
    pub class: ClassName,
    pub student: StudentId,
    pub name: Option<String>,
    /// Their marks as a share of all that has been due, with the assignments' weights.
    pub percent: Option<f64>,
    /// Their percentage on each assignment, in the order of the due times.
    pub history: Vec<f64>,
    /// How many percentage points better their latest assignments were than their earlier ones.
    pub trend: Option<f64>,
    /// How many assignments they have submitted nothing for.
    pub missing: i64,
    /// How many of their marks are left out because they are pending or ungraded.
    pub unfinished: i64,
    pub topics: Vec<TopicProgress>,
    pub is_behind: bool,
}

#[derive(Clone, Debug)]
pub struct TopicProgress {
    pub topic: String,
    pub percent: f64,
}
