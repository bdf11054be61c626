//! The rules that hold for every kind of test: time slices, second chances, and what a bad ending costs.

use super::judgement::Judgement;
use super::test::{Execution, Test};
use crate::grader::common_errors::Symptoms;
use crate::grader::ending::{self, TimeOut};
use crate::grader::on_core::ProgramOnCore;
use crate::model::{Result, Settings};
use crate::runner::Conditions;
use crate::sandbox::Outcome;

/// What the caller wants from one run.
#[derive(Clone, Copy)]
pub struct RunOptions {
    pub time_out: TimeOut,
    /// Keep the program's output exactly as it was written.
    pub transcribe: bool,
    /// If the program crashes or overruns, find out whether it had already written the right answer, even when
    /// that takes a run of the checker.
    pub explain: bool,
}

impl RunOptions {
    pub const TRY: Self = Self { time_out: TimeOut::Believe, transcribe: true, explain: true };
    pub const SEARCH: Self = Self { time_out: TimeOut::Believe, transcribe: false, explain: false };
}

/// What a program did on one test, and how that was judged.
pub struct CaseRun {
    pub judgement: Judgement,
    pub outcome: Outcome,
    /// Present if the program failed the test.
    pub symptoms: Option<Symptoms>,
}

pub async fn run_case(
    program: &mut ProgramOnCore<'_>,
    test: &Test<'_>,
    settings: &Settings,
    options: RunOptions,
) -> Result<CaseRun> {
    let mut conditions = Conditions { transcribe: options.transcribe, ..test.conditions(settings) };
    let execution = execute(program, test, &mut conditions, options.time_out).await?;
    let tools = &mut program.tools;
    let mut answer_was_right = false;
    let judgement = match execution.failure(conditions.limits)? {
        None => execution.check(tools, settings).await?,
        Some((verdict, how)) => {
            let is_forgiven = settings.lenient && ending::is_forgivable(&execution.outcome);
            let right_answer = if is_forgiven {
                execution.check_unfinished(tools, settings).await?
            } else if options.explain || execution.is_cheap_to_check() {
                // Half an answer may break a checker, and this verdict does not depend on the checker.
                execution.check_unfinished(tools, settings).await.unwrap_or(None)
            } else {
                None
            };
            answer_was_right = right_answer.is_some();
            match right_answer {
                Some(judgement) if is_forgiven => judgement.despite(&how),
                Some(_) => Judgement::new(verdict, Some(ending::after_the_answer(&how))),
                None => Judgement::new(verdict, Some(how)),
            }
        }
    };
    let outcome = execution.outcome;
    let symptoms = Symptoms::of(judgement.verdict_for_hints(), &outcome, answer_was_right, &conditions);
    Ok(CaseRun { judgement, outcome, symptoms })
}

/// Runs a try on an input whose answer is unknown or must stay secret. Also says how the program failed, if it did.
pub async fn run_unchecked(
    program: &mut ProgramOnCore<'_>,
    test: &Test<'_>,
    settings: &Settings,
) -> Result<(Outcome, Option<String>)> {
    let mut conditions = Conditions { transcribe: true, ..test.conditions(settings) };
    let execution = execute(program, test, &mut conditions, TimeOut::Believe).await?;
    let failure = execution.failure(conditions.limits)?;
    Ok((execution.outcome, failure.map(|(_, how)| how)))
}

/// Runs the test to its end, and a second time if the first failure may not have been the program's fault.
async fn execute<'t>(
    program: &mut ProgramOnCore<'_>,
    test: &'t Test<'_>,
    conditions: &mut Conditions,
    time_out: TimeOut,
) -> Result<Execution<'t>> {
    let mut is_retry = false;
    loop {
        program.take_turn().await;
        conditions.time_slice = program.core.time_slice();
        let execution = test.run_once(program, conditions, is_retry).await?;
        if !program.ran_to_its_end(&execution.outcome) {
            continue;
        }
        execution.ensure_judge_worked()?;
        if is_retry || !execution.deserves_retry(time_out) {
            return Ok(execution);
        }
        is_retry = true;
    }
}
