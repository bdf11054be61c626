//! The history of cases and verdicts: adding to it and querying it.

pub(super) mod assistant;
pub(super) mod queries;
pub(super) mod solving;
pub(super) mod upload;
