//! Why a submission failed, and what a suite would miss.

use serde::{Deserialize, Serialize};

use super::text::count;
use super::{Label, Notes, Score};

/// A likely mistake, in words for the student.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hint {
    pub id: String,
    pub text: String,
}

impl Hint {
    /// The id of the hint that says that a program's result varies from run to run.
    pub const RESULT_VARIES: &str = "result-varies";
    /// The id of the hint that says that a function returned nothing, which it may do only on some calls.
    pub const NO_RETURN: &str = "returns-nothing";

    /// A few words that name the mistake. They quote nothing from the program.
    pub fn title(&self) -> &str {
        super::mistake_title(&self.id)
    }
}

/// The first hidden test that a program failed, for a student whose assignment shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailedTest {
    pub name: String,
    pub failure: Counterexample,
}

/// A small input that a program gets wrong. It comes from no hidden case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counterexample {
    pub input: String,
    pub answer: Label,
    pub given: Option<String>,
    pub message: Option<String>,
}

/// How well one version of a suite catches the known mistakes.
#[derive(Clone, Debug)]
pub struct Audit {
    pub suite_version: i64,
    pub mistakes: Vec<AuditedMistake>,
    /// Duplicates, lopsided answers and cases out of bounds.
    pub findings: Notes,
    /// The best that one answer, given to every case, would do.
    pub constant_score: Score,
    /// How many cases were added to make this version.
    pub added: i64,
}

/// How a suite deals with one known mistake.
#[derive(Clone, Debug)]
pub struct AuditedMistake {
    pub problem: Label,
    pub id: String,
    pub text: String,
    /// Every variant of it loses marks.
    pub caught: bool,
}

impl Audit {
    pub fn holes(&self) -> usize {
        self.mistakes.iter().filter(|mistake| !mistake.caught).count()
    }

    /// In one line.
    pub fn summary(&self) -> String {
        let holes = count(self.holes(), "gap");
        let mistakes = count(self.mistakes.len(), "common mistake");
        format!(
            "{holes} in the tests, out of {mistakes} checked; a constant answer would score {}",
            self.constant_score
        )
    }
}
