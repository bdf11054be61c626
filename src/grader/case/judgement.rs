//! What checking a result gives, however it was checked.

use serde::{Deserialize, Serialize};

use crate::calls::CallMistake;
use crate::grader::ending;
use crate::grader::own_problem::OwnProblem;
use crate::grader::suite::LoadedSuite;
use crate::model::{CaseOutcome, Error, Result, SAMPLE_GROUP, ScoreFile, Settings, Usage, Verdict, Worth};
use crate::scoring::Comparison;
use crate::scoring::prompts::Readings;

/// A checker may print a third of the points with only a few digits.
const PRINTING_ERROR: f64 = 1e-5;

/// The verdict on one test, with its messages and its credit.
#[derive(Clone)]
pub struct Judgement {
    pub comparison: Comparison,
    /// What a checker says for teachers only.
    pub judge_message: Option<String>,
    /// How the program departed from the statement's way of reading and writing.
    pub io_note: Option<String>,
    /// The readings under which the test is passed, if it is.
    pub readings: Readings,
    /// More of an output than the history keeps, for a student who may see the test.
    pub longer_output: Option<String>,
    /// The place of the first wrong byte in standard output, if that is known. It is the output's length if the output ends too soon.
    pub wrong_byte: Option<usize>,
    pub near_miss: Option<NearMiss>,
    pub mistake: Option<CallMistake>,
    credit: Credit,
}

/// How a wrong output would have been right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NearMiss {
    WithoutPrompts,
    /// The answer is found only in a prompt, where it does not count.
    WithPrompts,
    InAnotherOrder,
    /// Its last line asks for a key.
    WithoutFarewell,
}

/// What a test that passes earns.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Credit {
    Share(f64),
    Points(f64),
}

/// What the history does not keep of a judgement that passes.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PassDetails {
    credit: Credit,
    pub readings: Readings,
}

impl PassDetails {
    pub const USUAL: Self = Self { credit: Credit::Share(1.0), readings: Readings::UNTYPED };
}

impl From<Comparison> for Judgement {
    fn from(comparison: Comparison) -> Self {
        Self {
            comparison,
            judge_message: None,
            io_note: None,
            readings: Readings::UNTYPED,
            longer_output: None,
            wrong_byte: None,
            near_miss: None,
            mistake: None,
            credit: Credit::Share(1.0),
        }
    }
}

impl Judgement {
    pub(super) fn new(verdict: Verdict, message: Option<String>) -> Self {
        Comparison::unanswered(verdict, message).into()
    }

    /// A checker's judgement. It gives no `credit` to an output that it rejects.
    pub(super) fn checked(
        credit: Option<Credit>,
        for_student: Option<String>,
        judge_message: Option<String>,
    ) -> Self {
        let usual = match credit {
            None => Some("the checker rejects the output".into()),
            Some(Credit::Share(share)) if share < 1.0 => {
                Some(format!("the checker gives the output {share} of the marks"))
            }
            Some(Credit::Share(_)) => None,
            Some(Credit::Points(points)) => Some(format!("the checker gives the output a score of {points}")),
        };
        let verdict = if credit.is_some() { Verdict::Accepted } else { Verdict::WrongAnswer };
        Self {
            judge_message,
            credit: credit.unwrap_or(Credit::Share(1.0)),
            ..Self::new(verdict, for_student.or(usual))
        }
    }

    /// The judgement that an outcome came from, without what only its hints needed.
    pub fn restore(outcome: &CaseOutcome, details: Option<PassDetails>) -> Self {
        let PassDetails { credit, readings } = details.unwrap_or(PassDetails::USUAL);
        let text = |text: &Option<Box<str>>| text.as_deref().map(String::from);
        let comparison = Comparison {
            verdict: outcome.verdict,
            given: text(&outcome.given),
            message: text(&outcome.message),
        };
        Self { judge_message: text(&outcome.judge_message), credit, readings, ..comparison.into() }
    }

    pub fn details(&self) -> PassDetails {
        PassDetails { credit: self.credit, readings: self.readings }
    }

    /// A test that has given itself part of its marks.
    pub(super) fn with_share(self, share: f64) -> Self {
        Self { credit: Credit::Share(share), ..self }
    }

    /// A hint repeats the mistake's name, so on a hidden test that must be one of the teacher's own.
    pub(super) fn with_mistake(self, mistake: Option<CallMistake>, problem: &OwnProblem) -> Self {
        let is_known = |name: &str| {
            name.is_empty() || problem.package.code_tests.as_ref().is_some_and(|tests| tests.knows(name))
        };
        Self { mistake: mistake.filter(|mistake| is_known(mistake.name())), ..self }
    }

    /// The same judgement, for a program whose bad ending is forgiven.
    pub(super) fn despite(mut self, bad_ending: &str) -> Self {
        self.comparison.message.get_or_insert(ending::after_the_answer(bad_ending));
        self
    }

    pub fn passed(&self) -> bool {
        self.comparison.verdict.passed()
    }

    /// A checker calls an empty output wrong, but the likely causes are those of a missing answer.
    pub(super) fn verdict_for_hints(&self) -> Verdict {
        match self.comparison.verdict {
            Verdict::WrongAnswer if self.comparison.given.is_none() => Verdict::NoAnswer,
            other => other,
        }
    }

    /// The outcome of the suite's case at `index`.
    pub fn on_case(
        self,
        index: usize,
        usage: Usage,
        suite: &LoadedSuite,
        settings: &Settings,
    ) -> Result<CaseOutcome> {
        let unusable = |cause| Error::Internal(format!("the checker gives a score, but {cause}"));
        Ok(CaseOutcome {
            share: self.share(index, suite, settings).map_err(unusable)?,
            judge_message: self.judge_message.map(Into::into),
            usage: Some(usage),
            ..self.comparison.on_case(index)
        })
    }

    fn share(&self, index: usize, suite: &LoadedSuite, settings: &Settings) -> Result<f64, String> {
        let group = &*suite.cases[index].group;
        if matches!(self.credit, Credit::Share(1.0)) || group == SAMPLE_GROUP {
            return Ok(1.0);
        }
        let in_the_suite = suite.scheme(settings).case_points(group).ok_or("the problem has no points")?;
        let worth = suite.case_files(index).map(|files| files.worth).unwrap_or_default();
        let points = match self.credit {
            _ if worth == Worth::PassOrFail => return Err("the test is in a pass-fail subtask".into()),
            Credit::Share(share) => return Ok(share),
            Credit::Points(points) => points,
        };
        let most = worth.points().unwrap_or(in_the_suite);
        // The legacy format bounds only a whole group, so one case may earn more than the others.
        let checker = suite.own().and_then(|problem| problem.package.checker.as_ref());
        let is_legacy = checker.is_some_and(|checker| checker.score_file == ScoreFile::Required);
        match points / most {
            _ if most == 0.0 => Ok(1.0),
            share if (share - 1.0).abs() < PRINTING_ERROR => Ok(1.0),
            share if share < 1.0 || is_legacy => Ok(share),
            _ => Err(format!("{points} is over the {most} that the test is worth")),
        }
    }
}
