//! Marks: reading them, overriding them, publishing them and reporting on them.

pub(super) mod changes;
pub(super) mod comparison;
mod feedback;
pub(super) mod gradebook;
pub(super) mod grid;
pub(super) mod hand_back;
mod lateness;
pub(super) mod publishing;
pub(super) mod reports;
pub(super) mod rulings;
