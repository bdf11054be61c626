//! Adding a teacher's own problem, and what is then known of it.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{
    Arguments, CheckMode, Digest, Error, Expected, NewSuite, Notes, Package, PackageFile, Points, Prompts,
    Score, Settings, Suite, SuiteName, TestKind, TimeRule, Tool, Turn, Verdict, Worth,
};

/// The limit of a problem that gives nothing to work one out from.
pub const DEFAULT_TIME_LIMIT_MS: i64 = 1000;

/// What a teacher says of a problem, beside its files.
#[derive(Clone, Debug)]
pub struct ProblemOptions {
    pub name: SuiteName,
    /// The path of its folder or archive, for messages.
    pub source: String,
    pub is_archive: bool,
    pub check: Option<CheckMode>,
    pub prompts: Option<Prompts>,
    /// As the teacher typed them.
    pub forbid: Vec<String>,
    pub require: Vec<String>,
    pub points: Vec<Points>,
    pub settings: Settings,
}

/// A file of a problem on its way in or out, or the next part of the one before it if that has the same name and role.
#[derive(Clone, Debug, Default)]
pub struct FilePiece {
    /// A relative path, with forward slashes.
    pub name: String,
    pub data: Bytes,
    /// An earlier file that it is a copy of.
    pub same_as: Option<String>,
    /// Why the sender could not read it, which matters only if it is needed.
    pub unreadable: Option<String>,
    pub role: FileRole,
    pub executable: bool,
}

/// What a file belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FileRole {
    #[default]
    Package,
    Solution,
    Generator,
}

/// A problem as its files give it. None of its programs has been run.
#[derive(Clone, Debug)]
pub struct NewProblem {
    /// Its name, with the settings that the teacher gives and those that the files state.
    pub suite: NewSuite,
    pub source: String,
    pub package: Package,
    pub cases: Vec<NewProblemCase>,
    /// Why the files' points cannot be used, which matters only if the teacher has given none.
    pub points_fault: Option<Error>,
    pub time_rule: TimeRule,
    /// The files of a plain folder that are neither cases nor part of the statement.
    pub unused_files: Vec<String>,
    /// Those of them that are programs.
    pub unused_programs: Vec<Tool>,
    /// The others, each of which becomes a data file if the statement or the solution names it.
    pub loose_files: Vec<PackageFile>,
    pub notes: Notes,
}

/// One case of a [`NewProblem`].
#[derive(Clone, Debug, Serialize)]
pub struct NewProblemCase {
    pub name: String,
    pub group: String,
    /// Its input's file, for messages.
    #[serde(skip)]
    pub label: String,
    pub input: Digest,
    /// The solution gives any that is absent.
    pub answer: Option<Digest>,
    pub arguments: Arguments,
    pub shown: [Option<String>; 2],
    pub worth: Worth,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub data_files: Vec<PackageFile>,
    #[serde(skip_serializing_if = "TestKind::is_output")]
    pub kind: TestKind,
    /// These two are worked out while the problem is added.
    #[serde(skip)]
    pub other_answers: Vec<Digest>,
    #[serde(skip)]
    pub conversation: Vec<Turn>,
}

/// How a right program did while its problem was being added.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TimedProgram {
    pub name: String,
    pub earned: f64,
    /// On the case that took it longest.
    pub cpu_ms: i64,
}

/// What `problem add` knows of a version, beyond the version itself.
#[derive(Clone, Debug, Default)]
pub struct Admitted {
    /// Of all that it was given.
    pub fingerprint: Option<Digest>,
    pub timings: Vec<TimedProgram>,
}

/// One version of a teacher's own problem, in short.
#[derive(Clone, Debug)]
pub struct ProblemSummary {
    pub suite: Suite,
    pub title: String,
    /// A [`CheckMode`], other flags, or the checker's name.
    pub check: String,
    pub prompts: Prompts,
    /// The files that a program finds in its folder on every test.
    pub data_files: Vec<String>,
    pub interactive: bool,
    /// Each by its name.
    pub solution: Option<String>,
    pub generator: Option<String>,
    pub validators: Vec<String>,
    pub examples: i64,
    /// The language that programs must be in.
    pub language: Option<String>,
    pub forbid: Vec<String>,
    pub require: Vec<String>,
    pub included: Vec<String>,
    pub starter: Vec<String>,
}

/// What came of adding a problem.
#[derive(Clone, Debug)]
pub struct AddedProblem {
    pub problem: ProblemSummary,
    /// Its newest version was the same, so nothing was stored.
    pub unchanged: bool,
    pub notes: Notes,
}

/// How one example submission did.
#[derive(Clone, Debug)]
pub struct VerifiedExample {
    pub file: String,
    pub expected: Expected,
    pub verdict: Verdict,
    /// Absent if it was stopped before that was known.
    pub score: Option<Score>,
    pub ok: bool,
    /// On the case that took it longest.
    pub cpu_ms: Option<i64>,
    pub time_limit_ms: i64,
    /// Where it failed first, or how it departs from what is expected.
    pub message: Option<String>,
}

/// What a problem's solution makes of one input.
pub enum Solved<Output> {
    Answer(Output),
    /// With the cause.
    Invalid(String),
}
