//! Classes, their rosters, and the identity of the students in them.

pub(super) mod matching;
pub(super) mod members;
pub(super) mod rosters;
pub(super) mod transfers;
