//! What a grader is asked to grade or to try, as plain data that can travel to another machine.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::console_keys::ConsoleKeys;
use crate::model::{CaseOutcome, Counterexample, Digest, Hint, Settings, SheetAnswer, SourceFile};

/// All that is needed to grade one submission, as plain data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub work: JobWork,
    /// Of the suite's groups, cases and inputs.
    pub suite: Digest,
    pub settings: Settings,
    /// If the program passes, look for a counterexample all the same.
    pub hunt: bool,
    /// Present in a regrade that need not run every test.
    pub earlier: Option<Box<EarlierGrading>>,
}

/// A submission's last grading, on this or another version of the suite.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EarlierGrading {
    /// Its [`Grading::reuse_record`](crate::model::Grading::reuse_record).
    pub record: String,
    /// For each test that is unchanged, by its place in the suite now. An outcome's own index is the place that it had.
    pub outcomes: BTreeMap<usize, CaseOutcome>,
    pub hint: Option<Hint>,
    pub counterexample: Option<Counterexample>,
    /// False while its search for a counterexample is still going on.
    pub has_its_feedback: bool,
}

/// What a job is to grade.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum JobWork {
    /// The entry point comes first.
    Program(Vec<SourceFile>),
    /// In the order of the suite's cases.
    Sheet(Vec<SheetAnswer>),
}

/// All that is needed for one try, as plain data.
#[derive(Clone, Serialize, Deserialize)]
pub struct TryJob {
    /// The entry point comes first.
    pub files: Vec<SourceFile>,
    pub suite: Digest,
    pub settings: Settings,
    pub plan: TryPlan,
}

/// What a try runs its program on, and what it records.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TryPlan {
    /// In place of the samples.
    pub input: Option<CustomInput>,
    /// The name of the only sample or visible test to run.
    pub test: Option<String>,
    pub trace: bool,
}

/// All that is needed to run a program in a console.
#[derive(Clone, Serialize, Deserialize)]
pub struct ConsoleJob {
    /// The entry point comes first.
    pub files: Vec<SourceFile>,
    pub suite: Digest,
    pub settings: Settings,
    /// The program is stopped once it has printed more than this.
    pub output_bytes: usize,
    /// The memory that all the consoles on one machine may hold together.
    pub shared_memory_bytes: usize,
    /// A worker gets an empty one, which it fills from the daemon's messages.
    #[serde(skip)]
    pub keys: ConsoleKeys,
}

/// An input that the student supplies.
#[derive(Clone, Serialize, Deserialize)]
pub struct CustomInput {
    pub file: SourceFile,
    /// Whether to solve it, and say if the program is right.
    pub judge: bool,
}
