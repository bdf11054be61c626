//! Assignments: creating, editing, renaming and deleting them.

mod creation;
mod editing;
pub(super) mod languages;
pub(super) mod lookup;
pub(super) mod teams;
mod tidying;
pub(super) mod times;
mod whole_classes;
