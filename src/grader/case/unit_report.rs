//! What a test framework has reported of one test, and the judgement that follows.

use serde::Deserialize;

use super::judgement::Judgement;
use crate::calls::CallMistake;
use crate::grader::own_problem::{LoadedCase, OwnProblem};
use crate::model::text::shorten;
use crate::model::{Settings, Verdict};
use crate::runner::{Conditions, EntryPoint};
use crate::sandbox::Outcome;

const MESSAGE_BYTES: usize = 1500;

/// One test of a unittest, pytest or JUnit file.
pub struct UnitTest<'a> {
    pub problem: &'a OwnProblem,
    pub case: LoadedCase,
}

impl UnitTest<'_> {
    pub fn conditions(&self, settings: &Settings) -> Conditions {
        let entry =
            if self.case.kind.junit_folder().is_some() { EntryPoint::Junit } else { EntryPoint::PythonTest };
        Conditions { entry, ..self.problem.call_conditions(settings) }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct UnitReport {
    pub passed: bool,
    pub message: String,
    /// The file and line of the tests at which it failed.
    pub place: Option<String>,
    /// The student's code raised an exception, and no assertion was reached.
    pub crashed: bool,
    /// The student's own part of it.
    pub traceback: String,
    pub printed: String,
    pub mistake: Option<CallMistake>,
    /// The share of its marks that the test has given itself.
    pub share: Option<f64>,
}

impl UnitReport {
    /// What the student's code printed and raised goes into `outcome`, as if it had been run by itself.
    pub(super) fn judge(self, problem: &OwnProblem, outcome: &mut Outcome) -> Judgement {
        if !self.passed && outcome.stderr.is_empty() {
            outcome.stderr.clone_from(&self.traceback);
            outcome.stderr_head.clone_from(&self.traceback);
        }
        if let Some(transcript) = &mut outcome.transcript {
            transcript.stdout = self.printed;
            transcript.stderr = if self.passed { String::new() } else { outcome.stderr.clone() };
        }
        let message = (!self.passed).then(|| shorten(self.message.trim(), MESSAGE_BYTES).into());
        let mut judgement =
            match self.share.filter(|share| !share.is_nan()).map(|share| share.clamp(0.0, 1.0)) {
                Some(0.0) => Judgement::new(
                    Verdict::WrongAnswer,
                    message.or(Some("the test gives the program no marks".into())),
                ),
                Some(share) if share < 1.0 => {
                    let part = format!("the test gives the program {:.0}% of the marks", 100.0 * share);
                    Judgement::new(Verdict::Accepted, Some(part)).with_share(share)
                }
                Some(_) => Judgement::new(Verdict::Accepted, None),
                None if self.passed => Judgement::new(Verdict::Accepted, None),
                None => Judgement::new(
                    if self.crashed { Verdict::RuntimeError } else { Verdict::WrongAnswer },
                    message,
                ),
            };
        judgement.judge_message =
            self.place.filter(|_| !judgement.passed()).map(|place| format!("at {}", shorten(&place, 200)));
        judgement.with_mistake(self.mistake, problem)
    }
}
