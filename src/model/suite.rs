//! Named, versioned lists of cases.

use jiff::Timestamp;

use super::{Points, ProblemId, RunId, SuiteName};

/// One unchangeable version of a suite. Its cases are those of the run that uploaded it.
#[derive(Clone, Debug, PartialEq)]
pub struct Suite {
    pub name: SuiteName,
    pub version: i64,
    pub run: RunId,
    pub created: Timestamp,
    pub cases: i64,
    pub problems: Vec<ProblemId>,
    pub groups: Vec<Group>,
}

/// The cases that share a group name. Those with none share the empty name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub name: String,
    pub cases: i64,
    pub points: Option<Points>,
}

/// What an upload is to be saved as.
#[derive(Clone, Debug)]
pub struct SuitePlan {
    pub name: SuiteName,
    /// For each group but the samples, in the order of their first cases. Empty for none.
    pub points: Vec<Points>,
}
