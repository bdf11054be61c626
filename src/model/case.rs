//! One input of one problem, before and after judging.

use std::fmt;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use super::Label;

/// Cases in this group score nothing.
pub const SAMPLE_GROUP: &str = "sample";

/// Cases in this group score, and students see them too if the suite's settings say so.
pub const VISIBLE_GROUP: &str = "visible";

/// The group of an exercise's tests in this folder, if students see them. Subfolders such as `visible/lists` count too.
pub fn shown_group_of(folder: &str) -> Option<&'static str> {
    match folder.split('/').next()?.to_lowercase().as_str() {
        SAMPLE_GROUP | "samples" => Some(SAMPLE_GROUP),
        VISIBLE_GROUP => Some(VISIBLE_GROUP),
        _ => None,
    }
}

/// What the judge makes of a case, a group or a run.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Verdict {
    Solved,
    Accepted,
    WrongAnswer,
    NoAnswer,
    InvalidInput,
    CompileError,
    RuntimeError,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    Skipped,
    JudgeError,
}

impl Verdict {
    pub fn passed(self) -> bool {
        matches!(self, Self::Solved | Self::Accepted)
    }

    /// Whether the test was run and did not pass.
    pub fn failed(self) -> bool {
        !self.passed() && self != Self::Skipped
    }

    /// As a page shows it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Solved => "Solved",
            Self::Accepted => "Accepted",
            Self::WrongAnswer => "Wrong answer",
            Self::NoAnswer => "No answer",
            Self::InvalidInput => "Invalid input",
            Self::CompileError => "Compile error",
            Self::RuntimeError => "Runtime error",
            Self::TimeLimit => "Time limit",
            Self::MemoryLimit => "Memory limit",
            Self::OutputLimit => "Output limit",
            Self::Skipped => "Skipped",
            Self::JudgeError => "Judge error",
        }
    }
}

/// A case as a client hands it in. Nothing in it has been checked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewCase {
    pub name: String,
    pub group: String,
    /// Empty to recognise the problem from the input.
    pub problem: String,
    pub input: Bytes,
    pub expected: Option<String>,
    /// The file that the case came from, for messages.
    pub source: String,
    /// The line of that file, if it holds many cases.
    pub source_line: Option<u64>,
    /// Why the client could not make a proper case of it.
    pub unreadable: Option<String>,
}

impl NewCase {
    /// A stored case as it would be handed in again, with the judge's answer as expected.
    pub fn from_stored(case: CaseResult, input: Bytes) -> Self {
        let problem = case.problem.map(|problem| problem.to_string()).unwrap_or_default();
        Self {
            name: case.name,
            group: case.group,
            problem,
            input,
            expected: case.answer.map(|answer| answer.to_string()),
            ..Self::default()
        }
    }
}

/// One case of a suite, with no word on how anybody did. A suite may have millions, so it is kept small.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestCase {
    pub name: Box<str>,
    pub group: Arc<str>,
    pub problem: Label,
    /// Only its beginning, for a teacher's own problem.
    pub answer: Label,
    /// Grading has no use for it, so a worker gets none.
    #[serde(skip)]
    pub witness: Option<Box<Witness>>,
}

/// How one submission did on one [`TestCase`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseOutcome {
    /// The case's place in its suite, from 0.
    pub index: usize,
    pub verdict: Verdict,
    pub given: Option<Box<str>>,
    pub message: Option<Box<str>>,
    pub judge_message: Option<Box<str>>,
    /// How much of the case's worth it earns if it passed: 1, unless a checker says otherwise.
    pub share: f64,
    /// Present if a program was run.
    pub usage: Option<Usage>,
}

/// What a program used on one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub cpu_ms: u32,
    pub memory_kib: u32,
}

/// A case together with what came of it, as the history keeps and shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaseResult {
    /// The case's place in its upload or suite, from 1.
    pub sequence: i64,
    pub name: String,
    pub group: String,
    pub problem: Option<Label>,
    pub answer: Option<Label>,
    pub given: Option<String>,
    pub verdict: Verdict,
    pub message: Option<String>,
    /// What a checker says for teachers alone, even of a sample.
    pub judge_message: Option<String>,
    pub witness: Option<Witness>,
    pub cpu_ms: Option<i64>,
    pub memory_kib: Option<i64>,
}

impl CaseResult {
    pub fn new(sequence: i64, name: String, group: String, verdict: Verdict) -> Self {
        Self {
            sequence,
            name,
            group,
            problem: None,
            answer: None,
            given: None,
            verdict,
            message: None,
            judge_message: None,
            witness: None,
            cpu_ms: None,
            memory_kib: None,
        }
    }

    /// The reverse of [`Self::graded`], except that the history keeps no share.
    pub fn outcome(&self) -> CaseOutcome {
        let usage = |(cpu_ms, memory_kib)| Usage { cpu_ms: cpu_ms as u32, memory_kib: memory_kib as u32 };
        CaseOutcome {
            index: self.sequence as usize - 1,
            verdict: self.verdict,
            given: self.given.as_deref().map(Into::into),
            message: self.message.as_deref().map(Into::into),
            judge_message: self.judge_message.as_deref().map(Into::into),
            share: 1.0,
            usage: self.cpu_ms.zip(self.memory_kib).map(usage),
        }
    }

    pub fn graded(case: &TestCase, outcome: &CaseOutcome) -> Self {
        Self {
            sequence: outcome.index as i64 + 1,
            name: case.name.to_string(),
            group: case.group.to_string(),
            problem: Some(case.problem.clone()),
            answer: Some(case.answer.clone()),
            given: outcome.given.as_deref().map(String::from),
            verdict: outcome.verdict,
            message: outcome.message.as_deref().map(String::from),
            judge_message: outcome.judge_message.as_deref().map(String::from),
            witness: case.witness.as_deref().copied(),
            cpu_ms: outcome.usage.map(|usage| usage.cpu_ms.into()),
            memory_kib: outcome.usage.map(|usage| usage.memory_kib.into()),
        }
    }
}

/// Two creatures that meet, counted from 1, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Witness {
    pub first: u32,
    pub second: u32,
    pub time: Fraction,
}

/// A fraction in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction {
    pub numerator: u128,
    pub denominator: u128,
}

impl Fraction {
    pub fn parse(text: &str) -> Option<Self> {
        let (numerator, denominator) = text.split_once('/')?;
        Some(Self { numerator: numerator.parse().ok()?, denominator: denominator.parse().ok()? })
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.numerator, self.denominator)
    }
}

impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "creatures {} and {} meet at t = {}", self.first, self.second, self.time)
    }
}
