//! What makes a teacher's own problem, beside its cases. It is stored as JSON, so no field may be renamed.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::markdown::without_hidden_text;
use super::{CodeTests, Digest, Digester, PackageFile, Policy, Prompts, SourceRules, TestKind, Turn};

/// The limit on a statement, which lets fifty parts fit one message.
pub const STATEMENT_BYTES: usize = 64 << 10;

/// The heading of the list of files that is added to a statement.
pub const ATTACHMENTS: &str = "\n\n## Attachments\n";

/// All that one version of a teacher's own problem has, but for its cases and limits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Package {
    pub name: String,
    pub title: String,
    /// In Markdown, which names the files below by relative links.
    pub statement: String,
    /// What students may have: pictures, a PDF and attachments.
    pub statement_files: Vec<PackageFile>,
    /// With none, an output is compared with the answer, by the flags in its case's arguments.
    pub checker: Option<Checker>,
    pub validators: Vec<Validator>,
    pub solution: Option<Tool>,
    pub generator: Option<Tool>,
    pub examples: Vec<Example>,
    /// What a program may use in place of standard input and output.
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    /// For each run of a checker, a validator or the generator, where the package states them.
    pub tool_seconds: Option<u64>,
    pub tool_memory_mib: Option<u64>,
    /// Which submissions count, by the package's own rules. An assignment takes it unless the teacher chooses another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<Policy>,
    /// It came from a plain folder, so no contest's rules hold. Programs may then take their input a line at a time,
    /// and get more help.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_exercise: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignores_prompts: bool,
    /// Present if the solution prints prompts. It lists those that are known by their words and not by their form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solution_prompts: Option<Vec<String>>,
    /// These are in a program's working folder on every test.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub data_files: Vec<PackageFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_tests: Option<CodeTests>,
    /// The teacher's code that is built with every program. A first folder such as `cpp` limits a file to that language.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub included: Vec<PackageFile>,
    /// The name without an extension that included code knows a program's file by, where the format says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program_name: Option<String>,
    /// What a student's editor opens with.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub starter: Vec<PackageFile>,
    #[serde(skip_serializing_if = "SourceRules::is_empty")]
    pub rules: SourceRules,
}

impl Package {
    /// The data files of a test that has `own_files`. Each of those replaces a shared file of the same name.
    pub fn data_files_with<'a>(&'a self, own_files: &'a [PackageFile]) -> Vec<&'a PackageFile> {
        let shared = self.data_files.iter().filter(|file| own_files.iter().all(|own| own.name != file.name));
        shared.chain(own_files).collect()
    }

    /// The same package, without the text that a Markdown viewer would hide, and the files that only such text links to.
    pub fn without_hidden_text(mut self) -> Self {
        let title = without_hidden_text(&self.title).trim().into();
        let statement = without_hidden_text(&self.statement);
        self.statement_files
            .retain(|file| statement.contains(&file.name) || !self.statement.contains(&file.name));
        Self { title, statement, ..self }
    }

    /// Whether the two differ in nothing but what their statements say and show.
    pub fn grades_like(&self, other: &Self) -> bool {
        let Self { title, statement, statement_files, .. } = other.clone();
        Self { title, statement, statement_files, ..self.clone() } == *other
    }

    /// The statement as the teacher wrote it, and the list of the visible tests' own data files that was added to it.
    pub fn written_statement(&self) -> (&str, &str) {
        let has_a_list = self.is_exercise && self.statement_files.iter().any(PackageFile::belongs_to_a_test);
        self.statement.split_at(
            self.statement.rfind(ATTACHMENTS).filter(|_| has_a_list).unwrap_or(self.statement.len()),
        )
    }

    /// The example submissions that must not get full marks.
    pub fn wrong_examples(&self) -> impl Iterator<Item = &Example> {
        self.examples
            .iter()
            .filter(|example| !matches!(example.expected, Expected::Accepted | Expected::AsStated))
    }

    /// Whether an audit has a way to make new tests: a generator, or calls whose arguments it can vary.
    pub fn can_make_tests(&self) -> bool {
        let has_calls = self.code_tests.as_ref().is_some_and(|tests| !tests.tables.is_empty());
        self.solution.is_some() && (self.generator.is_some() || has_calls)
    }

    pub fn is_interactive(&self) -> bool {
        self.checker.as_ref().is_some_and(|checker| checker.protocol == Protocol::Interactive)
    }

    pub fn prompts(&self) -> Prompts {
        if self.ignores_prompts { Prompts::Ignore } else { Prompts::Compare }
    }

    /// Whether a run with typed input can decide a verdict.
    pub fn takes_typed_input(&self) -> bool {
        self.is_exercise || self.ignores_prompts
    }

    pub fn files(&self) -> impl Iterator<Item = &PackageFile> {
        let tools = (self.checker.iter().map(|checker| &checker.tool))
            .chain(self.validators.iter().map(|validator| &validator.tool))
            .chain(self.examples.iter().map(|example| &example.tool))
            .chain(self.solution.iter().chain(&self.generator));
        let given =
            self.statement_files.iter().chain(&self.data_files).chain(&self.included).chain(&self.starter);
        tools
            .flat_map(|tool| &tool.files)
            .chain(given)
            .chain(self.code_tests.iter().flat_map(CodeTests::files))
    }

    /// Whether a program is built with anything of the problem's, or held against any rule.
    pub fn changes_the_build(&self) -> bool {
        self.code_tests.is_some() || !self.included.is_empty() || !self.rules.is_empty()
    }

    /// Whether any test runs the program on an input, and checks its output.
    pub fn has_output_tests(&self) -> bool {
        self.code_tests.as_ref().is_none_or(|tests| tests.has_output_tests)
    }

    /// The files that the tests call into, as a student should name them. The main one comes first.
    pub fn expected_files(&self) -> Vec<String> {
        let Some((tests, solution)) = self.code_tests.as_ref().zip(self.solution.as_ref()) else {
            return Vec::new();
        };
        let extension = solution.files[0].name.rsplit('.').next().unwrap_or("");
        let others = solution
            .files
            .iter()
            .skip(1)
            .map(|file| file.name.clone())
            .filter(|name| name.ends_with(extension));
        [format!("{}.{extension}", tests.module.replace('.', "/"))].into_iter().chain(others).collect()
    }

    /// The names of the languages that programs must be in. It is empty if any will do.
    pub fn languages(&self) -> Vec<String> {
        match self.code_tests.as_ref().map(|tests| &tests.language) {
            None => Vec::new(),
            Some(Some(language)) => vec![language.clone()],
            Some(None) => ["python", "javascript", "java"].map(String::from).into(),
        }
    }
}

/// One of a package's programs. None is trusted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    /// Its file or folder in the package.
    pub name: String,
    /// The entry point comes first.
    pub files: Vec<PackageFile>,
}

impl Tool {
    pub fn digest(&self) -> Digest {
        let mut digester = Digester::default();
        self.files.iter().for_each(|file| _ = digester.add(&file.name).add(file.digest.0));
        digester.finish()
    }
}

/// A program that says whether an output is right.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checker {
    pub tool: Tool,
    pub protocol: Protocol,
    pub score_file: ScoreFile,
    /// A testlib checker's points are a percentage of what the test is worth.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gives_percentages: bool,
}

impl Checker {
    pub fn new(tool: Tool, protocol: Protocol) -> Self {
        Self { tool, protocol, score_file: ScoreFile::Never, gives_percentages: false }
    }
}

/// How a checker is called, and how it answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    Kattis,
    /// Kattis's, while it talks to the program.
    Interactive,
    Cms,
    /// Polygon's.
    Testlib,
}

/// Whether a Kattis checker writes a score for each case that it accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScoreFile {
    Never,
    Optional,
    Required,
}

/// A program that says whether an input is valid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validator {
    pub tool: Tool,
    /// The exit status with which it accepts an input.
    pub status: i32,
}

/// One of the package's own submissions, with what it must get.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub tool: Tool,
    pub expected: Expected,
    pub demands: Vec<Demand>,
    /// The time limit is worked out from the slowest of these.
    pub sets_time_limit: bool,
}

impl Example {
    /// With its folder, as in `wrong_answer/greedy.py`.
    pub fn file(&self) -> &str {
        self.tool.name.strip_prefix("submissions/").unwrap_or(&self.tool.name)
    }
}

/// What an example's folder says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Expected {
    Accepted,
    PartiallyAccepted,
    WrongAnswer,
    TimeLimit,
    RuntimeError,
    Rejected,
    /// It fails, but never by a wrong answer.
    BruteForce,
    /// Nothing is expected of it beyond its `demands`.
    AsStated,
}

/// One rule of `submissions.yaml`. Verdicts are in its words: AC, WA, TLE and RTE.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Demand {
    /// A regular expression for the names of the cases that it is about, unless that is all of them.
    pub cases: Option<String>,
    /// The verdicts that a test may get, and those of which some test must get one. An empty list sets no condition.
    pub permitted: Vec<String>,
    pub required: Vec<String>,
    /// The least and the most.
    pub score: Option<[f64; 2]>,
    /// Part of what the checker says of some case.
    pub message: Option<String>,
}

/// The files of one case of a teacher's own problem.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CaseData {
    pub input: Digest,
    pub input_bytes: u64,
    pub answer: Digest,
    pub arguments: Arguments,
    /// What students are shown of a sample, in place of its input and its answer.
    pub shown: [Option<String>; 2],
    pub worth: Worth,
    /// The answer with some or all of the teacher's prompts, which is right too. The first has them all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_answers: Vec<Digest>,
    /// These are in a program's working folder on this test alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data_files: Vec<PackageFile>,
    /// How a test that students may see goes at a terminal. It is empty if all the input comes before any output.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conversation: Vec<Turn>,
    #[serde(default, skip_serializing_if = "TestKind::is_output")]
    pub kind: TestKind,
}

impl CaseData {
    /// Of all its files.
    pub fn digests(&self) -> impl Iterator<Item = Digest> {
        let data_files = self.data_files.iter().map(|file| file.digest);
        [self.input, self.answer].into_iter().chain(self.other_answers.iter().copied()).chain(data_files)
    }
}

/// What a checker's score for one case is out of, by its package. It holds whatever points the suite has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Worth {
    /// Its part of its group's points.
    #[default]
    Unstated,
    /// No score may be given.
    PassOrFail,
    Billionths(u64),
}

impl Worth {
    const BILLION: f64 = 1e9;

    pub fn of(points: f64) -> Self {
        Self::Billionths((points * Self::BILLION).round() as u64)
    }

    pub fn points(self) -> Option<f64> {
        match self {
            Self::Billionths(billionths) => Some(billionths as f64 / Self::BILLION),
            Self::Unstated | Self::PassOrFail => None,
        }
    }
}

/// What each program is told of one case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Arguments {
    pub program: Vec<String>,
    pub checker: Vec<String>,
    /// In the order of the package's validators. One that is past the end gets none.
    pub validators: Vec<Vec<String>>,
}

/// How a time limit that is not stated follows from the slowest right program.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeRule {
    pub multiplier: f64,
    /// The limit is a multiple of this.
    pub resolution_ms: i64,
}

impl Default for TimeRule {
    fn default() -> Self {
        Self { multiplier: 5.0, resolution_ms: 1000 }
    }
}

impl TimeRule {
    pub fn limit_ms(self, slowest_ms: i64) -> i64 {
        let steps = (slowest_ms as f64 * self.multiplier / self.resolution_ms as f64).ceil().max(1.0);
        (steps * self.resolution_ms as f64) as i64
    }
}
