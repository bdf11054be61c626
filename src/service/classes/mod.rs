//! Classes, their rosters, and the identity of the students in them.

mod class_lists;
mod enrolment;
pub(super) mod matching;
pub(super) mod members;
pub(super) mod newcomers;
pub(super) mod rosters;
mod search;
pub(super) mod transfers;
