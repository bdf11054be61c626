//! A class's marks in all its assignments.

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
    /// It leaves out what they are excused from.
    pub max_total: Points,
}

/// One student's mark in one assignment.
#[derive(Clone, Copy, Debug)]
pub struct TermMark {
    pub status: MarkStatus,
    pub score: Option<Points>,
}
