//! Groups of students who submit together. The code calls them teams, because a `Group` is a subtask.

use super::StudentCells;

/// The most students in one group.
pub const LARGEST_TEAM: usize = 50;

/// One student's row in a table of groups.
#[derive(Clone, Debug)]
pub struct TeamRow {
    pub student: StudentCells,
    pub team: String,
}
