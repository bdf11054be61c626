//! One input of one problem, before and after judging.

use std::fmt;

use bytes::Bytes;
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use super::{Answer, ProblemId};

/// Cases in this group score nothing.
pub const SAMPLE_GROUP: &str = "sample";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumIter, EnumString, IntoStaticStr)]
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

/// What the judge made of a case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaseResult {
    /// The case's place in its upload or suite, from 1.
    pub sequence: i64,
    pub name: String,
    pub group: String,
    pub problem: Option<ProblemId>,
    pub answer: Option<Answer>,
    pub given: Option<String>,
    pub verdict: Verdict,
    pub message: Option<String>,
    pub witness: Option<Witness>,
    pub cpu_ms: Option<i64>,
    pub memory_kib: Option<i64>,
}

impl CaseResult {
    pub fn new(sequence: i64, name: String, group: String, verdict: Verdict) -> Self {
        let (problem, answer, given, message, witness, cpu_ms, memory_kib) = Default::default();
        Self { sequence, name, group, problem, answer, given, verdict, message, witness, cpu_ms, memory_kib }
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
