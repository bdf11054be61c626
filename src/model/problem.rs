//! Adding a teacher's own problem, and what is then known of it.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{
    Arguments, CaseData, CheckMode, Choices, Digest, Error, Expected, NewSuite, Notes, Package, PackageFile,
    Points, Prompts, Score, Settings, Suite, SuiteName, TestCase, TestKind, TimeRule, Tool, Turn, Verdict,
    Worth,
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

impl ProblemOptions {
    /// The solution and the generator are files, so those of `choices` are not used.
    pub fn new(name: SuiteName, source: String, is_archive: bool, choices: Choices) -> Result<Self, Error> {
        let Choices { points, settings, check, prompts, forbid, require, .. } = choices;
        let check = check.as_deref().map(CheckMode::parse).transpose()?;
        Ok(Self { name, source, is_archive, check, prompts, forbid, require, points, settings })
    }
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
    /// A digest of all that the version was made from.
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
    pub tags: Vec<String>,
}

/// What came of adding a problem.
#[derive(Clone, Debug)]
pub struct AddedProblem {
    pub problem: ProblemSummary,
    /// Its newest version was the same, so nothing was stored.
    pub unchanged: bool,
    /// Only the statement differed, so the newest version was corrected and no new one was made.
    pub statement_only: bool,
    pub notes: Notes,
}

impl AddedProblem {
    pub fn in_words(&self) -> String {
        let Suite { name, version, .. } = &self.problem.suite;
        match (self.unchanged, self.statement_only) {
            (true, _) => format!("Nothing was changed, since this is the same as version {version}"),
            (_, true) => {
                format!("Corrected the statement of version {version}. Its students see the change at once")
            }
            _ => format!("Saved version {version} of {name}"),
        }
    }
}

/// What a teacher expects to be stored under a problem's name when they save it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replacing {
    /// Any problem of that name gets a new version.
    Anything,
    /// The name must be free.
    Nothing,
    /// The problem must still have this [`StoredProblem::revision`].
    Revision(Digest),
}

/// The newest version of a problem, with all that is needed to write it out or to edit it.
pub struct StoredProblem {
    pub suite: Suite,
    pub package: Package,
    pub tests: Vec<(TestCase, CaseData)>,
    /// The settings that the teacher or the files stated, without those that were worked out.
    pub stated: Choices,
    /// The names of the tests whose expected output came from the solution.
    pub answered_by_solution: Vec<String>,
    /// It changes whenever the problem does, even if only the statement is corrected.
    pub revision: Digest,
}

/// What adding a problem would do.
#[derive(Default)]
pub struct ProblemTrial {
    /// It lacks the tests that were not reached.
    pub results: Vec<SolutionResult>,
    pub notes: Notes,
    /// Why the problem would be refused.
    pub refusal: Option<Error>,
}

/// What a problem's solution does on one test.
pub struct SolutionResult {
    /// The test's file, followed by its line if the file has several tests.
    pub label: String,
    /// The start of its output or the result of the call, or else how it crashed.
    pub outcome: Result<String, String>,
}

/// An exercise of the library, or a built-in problem.
#[derive(Clone, Debug)]
pub struct LibraryEntry {
    pub name: SuiteName,
    /// The name of the teacher's copy. It is another if a colleague has a problem with the exercise's name.
    pub problem: SuiteName,
    pub title: String,
    pub topic: String,
    /// From 1, which is easy, to 3.
    pub level: i64,
    /// The only language that it can be solved in.
    pub language: Option<String>,
    /// It is among the teacher's problems already.
    pub is_added: bool,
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
