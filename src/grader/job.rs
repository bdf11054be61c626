//! What a grader is asked to grade or to try, as plain data that can travel to another machine.

use serde::{Deserialize, Serialize};

use crate::model::{Digest, Settings, SheetAnswer, SourceFile};

/// All that is needed to grade one submission, as plain data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub work: JobWork,
    /// Of the suite's groups, cases and inputs.
    pub suite: Digest,
    pub settings: Settings,
    /// If the program passes, look for a counterexample all the same.
    pub hunt: bool,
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
    /// In place of the samples.
    pub input: Option<CustomInput>,
}

/// An input that the student supplies.
#[derive(Clone, Serialize, Deserialize)]
pub struct CustomInput {
    pub file: SourceFile,
    /// Whether to solve it, and say if the program is right.
    pub judge: bool,
}
