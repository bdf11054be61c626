//! Adding a teacher's own problem, and what is then known of it.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::text::quote;
use super::{
    Arguments, Digest, Error, Expected, NewSuite, Notes, Package, Points, Result, Score, Settings, Suite,
    SuiteName, TimeRule, Tool, Verdict, Worth,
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

/// How an output is compared with the answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CheckMode {
    Tokens,
    Caseless,
    Exact,
    Float(f64),
}

impl CheckMode {
    pub fn parse(text: &str) -> Result<Self> {
        let tolerance = |text: &str| {
            text.strip_prefix("float:")?.parse().ok().filter(|it: &f64| (0.0..f64::INFINITY).contains(it))
        };
        match text.trim().to_lowercase().as_str() {
            "tokens" => Ok(Self::Tokens),
            "caseless" => Ok(Self::Caseless),
            "exact" => Ok(Self::Exact),
            other => tolerance(other).map(Self::Float).ok_or_else(|| {
                let cause = format!(
                    "expected tokens, caseless, exact or float:TOLERANCE, such as float:1e-6, found {}",
                    quote(text)
                );
                Error::invalid("check", cause)
            }),
        }
    }

    /// The mode that has exactly these flags, if any has.
    pub fn from_flags(flags: &[String]) -> Option<Self> {
        let float = flags.last().and_then(|last| last.parse().ok()).map(Self::Float);
        [Self::Tokens, Self::Caseless, Self::Exact]
            .into_iter()
            .chain(float)
            .find(|mode| mode.flags() == flags)
    }

    /// How a problem's outputs are checked: its checker's name, a mode, or else the `flags` of its cases.
    pub fn describe(package: &Package, flags: &[String]) -> String {
        match &package.checker {
            Some(checker) => checker.tool.name.clone(),
            None => Self::from_flags(flags).map_or_else(|| flags.join(" "), |mode| mode.to_string()),
        }
    }

    /// As Kattis's default validator takes them.
    pub fn flags(self) -> Vec<String> {
        let flags = match self {
            Self::Tokens => "case_sensitive".into(),
            Self::Caseless => String::new(),
            Self::Exact => "case_sensitive space_change_sensitive".into(),
            Self::Float(tolerance) => format!("case_sensitive float_tolerance {tolerance}"),
        };
        flags.split_whitespace().map(String::from).collect()
    }
}

impl std::fmt::Display for CheckMode {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Tokens => f.write_str("tokens"),
            Self::Caseless => f.write_str("caseless"),
            Self::Exact => f.write_str("exact"),
            Self::Float(tolerance) => write!(f, "float:{tolerance}"),
        }
    }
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
    pub interactive: bool,
    /// Each by its name.
    pub solution: Option<String>,
    pub generator: Option<String>,
    pub validators: Vec<String>,
    pub examples: i64,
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
