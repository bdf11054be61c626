//! One upload, or one grading of one submission.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use super::{
    AssignmentName, CaseResult, Counterexample, Hint, RunId, Score, StudentId, SubmissionId, SuiteName,
    Verdict,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RunState {
    Queued,
    Running,
    Complete,
    Interrupted,
}

/// What stood between a program and the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Isolation {
    /// With seccomp, and Landlock where the kernel has it.
    Namespaces,
    /// With seccomp.
    Landlock,
    None,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub id: RunId,
    pub state: RunState,
    pub created: Timestamp,
    /// The path that an upload came from.
    pub source: Option<String>,
    pub submission: Option<SubmissionId>,
    pub student: Option<StudentId>,
    pub assignment: Option<AssignmentName>,
    pub suite: Option<SuiteName>,
    /// Absent from an upload that was not saved as a suite.
    pub suite_version: Option<i64>,
    pub verdict: Option<Verdict>,
    pub cases: i64,
    pub passed: i64,
    pub score: Option<Score>,
    pub groups: Vec<GroupResult>,
    pub message: Option<String>,
    /// Present if a program was compiled.
    pub isolation: Option<Isolation>,
    pub hint: Option<Hint>,
    pub counterexample: Option<Counterexample>,
}

/// How one group of a suite went in one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub cases: i64,
    pub passed: i64,
    /// Present if the suite gives the group points.
    pub score: Option<Score>,
}

/// All that grading one submission gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Grading {
    pub verdict: Verdict,
    pub score: Option<Score>,
    pub groups: Vec<GroupResult>,
    pub cases: Vec<CaseResult>,
    pub message: Option<String>,
    pub isolation: Option<Isolation>,
    pub hint: Option<Hint>,
    pub counterexample: Option<Counterexample>,
}

impl Grading {
    /// With no score and no cases.
    pub fn bare(verdict: Verdict) -> Self {
        let (score, groups, cases, message, isolation, hint, counterexample) = Default::default();
        Self { verdict, score, groups, cases, message, isolation, hint, counterexample }
    }

    /// The judge could not do its job, so there is no score.
    pub fn judge_error(cause: impl ToString) -> Self {
        Self { message: Some(cause.to_string()), ..Self::bare(Verdict::JudgeError) }
    }
}
