//! Changes that can move marks, and how the marks moved.

use super::{
    Assignment, AssignmentName, Mark, Notes, Part, Rematched, Ruling, RunId, Scope, StudentId, SuiteName,
};

/// A mark before and after something that may have changed it.
#[derive(Clone, Debug)]
pub struct Move {
    /// The assignment that the mark is in afterwards.
    pub assignment: AssignmentName,
    /// The assignment that the mark was in before, if that is a different one.
    pub from: Option<AssignmentName>,
    pub before: Mark,
    pub after: Mark,
}

impl Move {
    pub fn changes_the_mark(&self) -> bool {
        !self.before.amounts_to(&self.after)
    }

    /// The whole change in one sentence, as a dry run or the real change reports it.
    pub fn sentence(&self, dry_run: bool) -> String {
        let [before, after] = self.in_words();
        let went = if dry_run { "would go" } else { "went" };
        format!("the mark of {} in {} {went} from {before} to {after}", self.after.student, self.assignment)
    }

    /// The mark before and after, for a person. The totals are shown only if they differ.
    pub fn in_words(&self) -> [String; 2] {
        let has_same_total = self.before.max_score == self.after.max_score;
        [&self.before, &self.after].map(if has_same_total {
            Mark::score_or_status
        } else {
            Mark::fraction_or_status
        })
    }
}

/// A regrade that is asked for.
#[derive(Clone, Debug)]
pub struct Regrade {
    pub scope: Scope,
    /// With a suite as the scope, that suite in every assignment that has it.
    pub all_classes: bool,
    /// The default is every part.
    pub part: Option<SuiteName>,
    pub student: Option<StudentId>,
    pub dry_run: bool,
    /// Also grade what has a score on the newest version already.
    pub force: bool,
    /// To carry on with a regrade that was cut short, what its progress gave.
    pub began_after: Option<RunId>,
}

/// Which tests are run when a submission has been graded before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RegradeExtent {
    #[default]
    ChangedTests,
    EveryTest,
}

impl RegradeExtent {
    pub fn forced_if(is_forced: bool) -> Self {
        if is_forced { Self::EveryTest } else { Self::ChangedTests }
    }
}

/// How far a regrade has come.
#[derive(Clone, Copy, Debug)]
pub struct RegradeProgress {
    /// Of the first suite that it covers.
    pub suite_version: i64,
    /// The last run that was there before it.
    pub began_after: RunId,
    pub done: i64,
    pub total: i64,
}

/// What a regrade did.
#[derive(Clone, Debug)]
pub struct Regraded {
    pub progress: RegradeProgress,
    /// The suites that it covered, with their newest versions.
    pub parts: Vec<Part>,
    /// Who the student that was asked for is.
    pub student: Option<StudentId>,
    /// One for each student, whether or not their mark moved.
    pub moves: Vec<Move>,
    pub notes: Notes,
}

/// An assignment after an edit, and what the edit did.
#[derive(Clone, Debug)]
pub struct EditedAssignment {
    pub assignment: Assignment,
    /// They were on the old roster, and are not on the new.
    pub dropped: Vec<StudentId>,
    pub rematched: Vec<Rematched>,
    /// Each mark that the edit changes.
    pub moves: Vec<Move>,
    /// What else the edit does that a teacher should agree to, such as showing the results of an exam.
    pub warnings: Notes,
    pub notes: Notes,
}

/// A ruling, and what it did.
#[derive(Clone, Debug)]
pub struct RulingOutcome {
    pub ruling: Ruling,
    /// The student's mark, if the ruling changes it.
    pub moves: Vec<Move>,
    /// What else the ruling does that a teacher should agree to, such as showing the results of an exam.
    pub warnings: Notes,
}
