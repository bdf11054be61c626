//! A run on the samples or on one's own input. It is not an attempt, earns nothing, and is not kept.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::{Hint, Label, Scope, SourceFile, Sources, SuiteName, Trace, Verdict};

/// A try that is asked for.
#[derive(Clone, Debug)]
pub struct NewTry {
    pub scope: Scope,
    /// The default is the only part, or else the one that the program's file is named for.
    pub part: Option<SuiteName>,
    pub program: Sources,
    /// To run on in place of the samples.
    pub input: Option<SourceFile>,
    /// The name of the only sample or visible test to run.
    pub test: Option<String>,
    /// Also record the steps of a Python program.
    pub trace: bool,
}

impl NewTry {
    /// A try on all of the samples and visible tests.
    pub fn new(scope: Scope, part: Option<SuiteName>, program: Sources) -> Self {
        Self { scope, part, program, input: None, test: None, trace: false }
    }
}

/// What came of a try.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tried {
    /// The compiler's words, if it refused the program.
    pub compile_error: Option<String>,
    pub cases: Vec<TriedCase>,
    pub hint: Option<Hint>,
}

/// What a program did on one input of a try.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TriedCase {
    pub name: String,
    pub kind: TriedKind,
    /// The input of a sample, unless it is long, or the failing input that a replay ran on.
    pub input: Option<String>,
    /// These three are absent where the judge cannot solve the input, or may not tell.
    pub answer: Option<Label>,
    pub given: Option<String>,
    pub verdict: Option<Verdict>,
    pub message: Option<String>,
    /// Standard output, as it was written, or both sides of an interaction.
    pub output: String,
    /// The beginning of a wrong output as it was compared with the answer, which is without any prompts.
    pub compared: Option<String>,
    /// What it wrote to the problem's output file, if it made one.
    pub file_output: Option<String>,
    pub errors: String,
    /// Some of what it wrote was too long to give back.
    pub is_cut: bool,
    pub cpu_ms: Option<i64>,
    pub memory_kib: Option<i64>,
    pub trace: Option<Trace>,
}

/// What a [`TriedCase`] is, which decides how it is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum TriedKind {
    #[default]
    Output,
    Call,
    /// A test of a test file, which has no input or answer to show.
    Unit,
}

impl Tried {
    pub fn passed(&self) -> usize {
        self.cases.iter().filter(|case| case.verdict.is_some_and(Verdict::passed)).count()
    }

    /// That of its first case that did not pass. `None` if no case has one.
    pub fn verdict(&self) -> Option<Verdict> {
        let mut verdicts = self.cases.iter().filter_map(|case| case.verdict);
        verdicts.clone().find(|verdict| !verdict.passed()).or(verdicts.next())
    }
}
