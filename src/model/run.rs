//! One upload, or one grading of one submission.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use super::{
    AssignmentName, CaseOutcome, Counterexample, Error, FailedTest, Hint, NO_TESTS, Result, RunId,
    SAMPLE_GROUP, Score, StudentId, SubmissionId, SubmissionKind, SuiteName, Verdict,
};

/// How far a run has come. Only an upload can be interrupted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum RunState {
    Queued,
    Running,
    Complete,
    Interrupted,
}

impl RunState {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Complete | Self::Interrupted)
    }
}

/// How much of a run's result somebody waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Scored,
    /// Any search for a counterexample has ended too.
    Explained,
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

/// One entry of the history, as staff see it.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub id: RunId,
    pub state: RunState,
    pub created: Timestamp,
    pub suite: Option<SuiteName>,
    /// Absent from an upload that was not saved as a suite.
    pub suite_version: Option<i64>,
    pub verdict: Option<Verdict>,
    pub cases: i64,
    pub passed: i64,
    pub message: Option<String>,
    pub kind: RunKind,
}

/// What a run was for.
#[derive(Clone, Debug, PartialEq)]
pub enum RunKind {
    /// With the path that the cases came from.
    Upload(Option<String>),
    Grading(Box<GradedWork>),
}

/// Whose work a run grades, and once it is complete, what came of that.
#[derive(Clone, Debug, PartialEq)]
pub struct GradedWork {
    pub submission: SubmissionId,
    pub student: StudentId,
    pub assignment: AssignmentName,
    pub handed_in: Option<Timestamp>,
    /// The submission had been graded before.
    pub is_regrade: bool,
    pub submission_kind: SubmissionKind,
    pub score: Option<Score>,
    pub groups: Vec<GroupResult>,
    /// Present if a program was compiled.
    pub isolation: Option<Isolation>,
    /// Present if another machine graded it.
    pub worker: Option<String>,
    pub hint: Option<Hint>,
    pub counterexample: Option<Counterexample>,
    /// Present only in a student's view of the run, since a teacher sees every test.
    pub failed_test: Option<FailedTest>,
    /// Its score is stored, and a counterexample may follow.
    pub is_searching: bool,
}

impl Run {
    /// It is for an assignment that is marked only by hand.
    pub fn has_no_tests(&self) -> bool {
        self.suite.as_ref().is_some_and(|suite| suite.as_str() == NO_TESTS)
    }

    /// `None` for an upload.
    pub fn work(&self) -> Option<&GradedWork> {
        match &self.kind {
            RunKind::Upload(_) => None,
            RunKind::Grading(work) => Some(work),
        }
    }

    /// It has been cut down for a student or an assistant, so that its only cases are the samples and visible tests.
    pub fn hides_cases(&self) -> bool {
        self.groups().iter().any(|group| group.cases == 0)
    }

    /// The noun for the cases that `cases` counts.
    pub fn what_its_cases_are(&self) -> &'static str {
        match self.hides_cases() {
            true if self.groups().iter().any(|group| group.cases > 0 && group.name != SAMPLE_GROUP) => {
                "visible test"
            }
            true => "sample",
            false if self.work().is_some() => "test",
            false => "case",
        }
    }

    /// Refuses an upload.
    pub fn students_work(&self) -> Result<&GradedWork> {
        self.work().ok_or_else(|| {
            Error::conflict(format!("run {} is an upload, not a student's submission", self.id))
        })
    }

    pub fn source(&self) -> Option<&str> {
        match &self.kind {
            RunKind::Upload(source) => source.as_deref(),
            RunKind::Grading(_) => None,
        }
    }

    pub fn student(&self) -> Option<&StudentId> {
        self.work().map(|work| &work.student)
    }

    pub fn score(&self) -> Option<Score> {
        self.work()?.score
    }

    pub fn groups(&self) -> &[GroupResult] {
        self.work().map_or(&[], |work| &work.groups)
    }

    pub fn hint(&self) -> Option<&Hint> {
        self.work()?.hint.as_ref()
    }

    pub fn counterexample(&self) -> Option<&Counterexample> {
        self.work()?.counterexample.as_ref()
    }

    pub fn failed_test(&self) -> Option<&FailedTest> {
        self.work()?.failed_test.as_ref()
    }

    pub fn submission_kind(&self) -> SubmissionKind {
        self.work().map(|work| work.submission_kind).unwrap_or_default()
    }

    pub fn is_regrade(&self) -> bool {
        self.work().is_some_and(|work| work.is_regrade)
    }

    pub fn is_searching(&self) -> bool {
        self.work().is_some_and(|work| work.is_searching)
    }

    pub fn has_reached(&self, stage: Stage) -> bool {
        self.is_finished() && (stage == Stage::Scored || !self.is_searching())
    }

    pub fn is_finished(&self) -> bool {
        self.state.is_finished()
    }
}

/// How one group of a suite went in one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub cases: i64,
    pub passed: i64,
    /// Present if the suite gives the group points.
    pub score: Option<Score>,
}

/// All that grading one submission gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grading {
    pub verdict: Verdict,
    pub score: Option<Score>,
    pub groups: Vec<GroupResult>,
    /// In the suite's order. A sheet has none for a case that was added after it was written.
    pub outcomes: Arc<Vec<CaseOutcome>>,
    pub message: Option<String>,
    pub isolation: Option<Isolation>,
    pub hint: Option<Hint>,
    /// The program was refused because the compiler ran out of time. This is not stored.
    pub compile_timed_out: bool,
    /// What the grader needs in order to reuse these results in a regrade. Only the grader reads it.
    pub reuse_record: Option<String>,
}

impl Grading {
    /// With no score and no cases.
    pub fn bare(verdict: Verdict) -> Self {
        Self {
            verdict,
            score: None,
            groups: Vec::new(),
            outcomes: Arc::default(),
            message: None,
            isolation: None,
            hint: None,
            compile_timed_out: false,
            reuse_record: None,
        }
    }

    /// The judge could not do its job, so there is no score.
    pub fn judge_error(cause: impl ToString) -> Self {
        Self { message: Some(cause.to_string()), ..Self::bare(Verdict::JudgeError) }
    }
}
