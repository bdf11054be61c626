//! The rules that hold for every kind of test: time slices, second chances, typed input, and what a bad ending costs.

use std::time::Duration;

use super::judgement::{Judgement, NearMiss};
use super::junit_test;
use super::symptoms::Symptoms;
use super::test::{Execution, Test};
use crate::grader::ending::{self, TimeOut};
use crate::grader::on_core::ProgramOnCore;
use crate::model::{Result, Settings, Verdict};
use crate::runner::{Conditions, EntryPoint, RunAudience};
use crate::sandbox::Outcome;

/// What the caller wants from one run.
#[derive(Clone, Copy)]
pub struct RunOptions {
    pub time_out: TimeOut,
    pub audience: RunAudience,
    /// Keep the program's output exactly as it was written.
    pub transcribe: bool,
    /// If the program crashes or overruns, find out whether it had already written the right answer, even when
    /// that takes a run of the checker.
    pub explain: bool,
    pub input_order: InputOrder,
    /// Run the test several times, since the program's result may vary.
    pub repeats: bool,
}

/// A test that the program fails with all of its input at once is run again with typed input, and the reverse.
/// The order changes no verdict, but a program with prompts is judged sooner if typed input comes first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InputOrder {
    AtOnceFirst,
    TypedFirst,
    /// Both, even if the first passes, so that every reading is known.
    Both,
}

impl RunOptions {
    pub const SEARCH: Self = Self {
        time_out: TimeOut::Believe,
        audience: RunAudience::Student,
        transcribe: false,
        explain: false,
        input_order: InputOrder::AtOnceFirst,
        repeats: false,
    };
    pub const TRY: Self = Self { transcribe: true, explain: true, ..Self::SEARCH };
}

/// A test is repeated so many times, or until its repeats have cost this much.
const MOST_REPEATS: usize = 40;
const REPEATS_TIME: Duration = Duration::from_millis(250);

/// What a program did on one test, and how that was judged.
pub struct CaseRun {
    pub judgement: Judgement,
    pub outcome: Outcome,
    /// Present if the program failed the test.
    pub symptoms: Option<Symptoms>,
    /// Repeating the test gave another result.
    pub varies: bool,
}

impl CaseRun {
    fn new(
        test: &Test,
        judgement: Judgement,
        outcome: Outcome,
        conditions: Conditions,
        answer_was_right: bool,
    ) -> Self {
        let symptoms = (!judgement.passed()).then(|| Symptoms {
            verdict: judgement.verdict_for_hints(),
            outcome: Outcome { transcript: None, pauses: Vec::new(), ..outcome.clone() },
            answer_was_right,
            near_miss: judgement.near_miss,
            mistake: judgement.mistake.clone(),
            conditions,
            data_files: test.data_file_names(),
            depends_on_unset_memory: false,
        });
        Self { judgement, outcome, symptoms, varies: false }
    }

    /// Of two runs on one test, the one that came closer is kept.
    fn merit(&self) -> (bool, bool, bool) {
        let answer_was_right = self.symptoms.as_ref().is_some_and(|symptoms| symptoms.answer_was_right);
        (self.judgement.passed(), answer_was_right, self.judgement.comparison.verdict == Verdict::WrongAnswer)
    }
}

/// Runs tests that [go with](Test::goes_with) each other, or one of any kind.
pub async fn run_together(
    program: &mut ProgramOnCore<'_>,
    tests: &[&Test<'_>],
    settings: &Settings,
    options: RunOptions,
) -> Result<Vec<CaseRun>> {
    let Some(junit) = tests.iter().map(|test| test.as_junit()).collect::<Option<Vec<_>>>() else {
        return Ok(vec![run_case(program, tests[0], settings, options).await?]);
    };
    let conditions = Conditions { transcribe: options.transcribe, ..tests[0].conditions(settings) };
    let results = Box::pin(junit_test::run_all(program, &junit, &conditions)).await?;
    let run_of = |((outcome, judgement), test): (_, &&Test)| {
        CaseRun::new(test, judgement, outcome, conditions.clone(), false)
    };
    Ok(results.into_iter().zip(tests).map(run_of).collect())
}

/// For any test but JUnit's.
pub async fn run_case(
    program: &mut ProgramOnCore<'_>,
    test: &Test<'_>,
    settings: &Settings,
    options: RunOptions,
) -> Result<CaseRun> {
    let first = run_either_way(program, test, settings, options).await?;
    if !options.repeats || first.outcome.overrun.is_some() {
        return Ok(first);
    }
    // An output that is only sometimes right is wrong, so that the mark is not left to luck.
    let end = program.cost() + REPEATS_TIME;
    for _ in 0..MOST_REPEATS {
        let again = Box::pin(run_either_way(program, test, settings, options)).await?;
        let [earlier, later] = [&first, &again].map(|run| &run.judgement.comparison);
        match (first.judgement.passed(), again.judgement.passed()) {
            _ if again.outcome.overrun.is_some() => break,
            (true, false) => return Ok(CaseRun { varies: true, ..again }),
            (false, _) if (earlier.verdict, &earlier.given) != (later.verdict, &later.given) => {
                return Ok(CaseRun { varies: true, ..first });
            }
            _ if program.cost() > end => break,
            _ => {}
        }
    }
    Ok(first)
}

async fn run_either_way(
    program: &mut ProgramOnCore<'_>,
    test: &Test<'_>,
    settings: &Settings,
    options: RunOptions,
) -> Result<CaseRun> {
    let at_once = Conditions { transcribe: options.transcribe, ..test.conditions(settings) };
    let file_test = test.for_typing(&at_once)?;
    let typing_decides = file_test.is_some_and(|test| test.problem.package.takes_typed_input());
    let Some(file_test) = file_test.filter(|_| typing_decides || options.explain) else {
        return run_one_way(program, test, settings, options, at_once).await;
    };
    let typed = Conditions { is_typed: true, ..at_once.clone() };
    let mut run =
        async |conditions| Box::pin(run_one_way(program, test, settings, options, conditions)).await;
    let is_enough = |run: &CaseRun| run.judgement.passed() && options.input_order != InputOrder::Both;
    let (mut at_once, mut typed) = if file_test.prompts_could_help()
        || (typing_decides && options.input_order == InputOrder::TypedFirst)
    {
        let typed = run(typed).await?;
        if is_enough(&typed) || typed.judgement.near_miss == Some(NearMiss::WithPrompts) {
            return Ok(typed);
        }
        (run(at_once).await?, typed)
    } else {
        let at_once = run(at_once).await?;
        if is_enough(&at_once) || at_once.outcome.overrun.is_some() {
            return Ok(at_once);
        }
        match run(typed).await {
            Err(_) if !typing_decides => return Ok(at_once),
            typed => (at_once, typed?),
        }
    };
    if !typing_decides {
        // The typed run was made only to find out whether a hint about prompts would be true.
        if let Some(symptoms) = &mut at_once.symptoms {
            symptoms.near_miss = typed.judgement.near_miss.or(symptoms.near_miss);
        }
        return Ok(at_once);
    }
    if at_once.judgement.passed() && typed.judgement.passed() {
        typed.judgement.readings = typed.judgement.readings.with(at_once.judgement.readings);
    }
    Ok(if typed.merit() >= at_once.merit() && typed.outcome.overrun.is_none() { typed } else { at_once })
}

async fn run_one_way(
    program: &mut ProgramOnCore<'_>,
    test: &Test<'_>,
    settings: &Settings,
    options: RunOptions,
    mut conditions: Conditions,
) -> Result<CaseRun> {
    // A transcript would show the shared JVM's own calls in any stack trace.
    if program.program.can_share_a_jvm() && test.is_a_plain_run() && !conditions.transcribe {
        let shared =
            Conditions { entry: EntryPoint::SharedMain, audience: options.audience, ..conditions.clone() };
        if let Some(passed) = Box::pin(pass_in_a_shared_jvm(program, test, settings, shared)).await? {
            return Ok(passed);
        }
    }
    let execution = execute(program, test, &mut conditions, options.time_out).await?;
    let tools = &mut program.tools;
    let mut answer_was_right = false;
    let judgement = match execution.failure(conditions.limits)? {
        None => {
            let mut judgement = execution.check(tools, settings).await?;
            if !judgement.passed()
                && !execution.is_cheap_to_check()
                && let Ok(Some(right)) = execution.check_without_farewell(tools, settings).await
            {
                answer_was_right = true;
                judgement.near_miss = Some(NearMiss::WithoutFarewell);
                if settings.lenient {
                    judgement = right.despite("the program asked for a key press");
                }
            }
            judgement
        }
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
    Ok(CaseRun::new(test, judgement, execution.outcome, conditions, answer_was_right))
}

/// `None` unless the program ends well and passes. Every other result must come from a new JVM.
async fn pass_in_a_shared_jvm(
    program: &mut ProgramOnCore<'_>,
    test: &Test<'_>,
    settings: &Settings,
    conditions: Conditions,
) -> Result<Option<CaseRun>> {
    program.take_turn().await;
    let execution = test.run_once(program, &conditions, false).await?;
    program.count(&execution.outcome);
    if !ending::ended_well(&execution.outcome) {
        return Ok(None);
    }
    let judgement = execution.check(&mut program.tools, settings).await.ok().filter(Judgement::passed);
    Ok(judgement.map(|judgement| CaseRun::new(test, judgement, execution.outcome, conditions, false)))
}

/// Runs a try on an input whose answer is unknown or must stay secret. Also says how the program failed, if it did.
pub async fn run_unchecked(
    program: &mut ProgramOnCore<'_>,
    test: &Test<'_>,
    settings: &Settings,
) -> Result<(Outcome, Option<String>)> {
    let mut conditions = Conditions { transcribe: true, ..test.conditions(settings) };
    let may_be_typed =
        test.for_typing(&conditions)?.is_some_and(|test| test.problem.package.takes_typed_input());
    loop {
        let execution = execute(program, test, &mut conditions, TimeOut::Believe).await?;
        let failure = execution.failure(conditions.limits)?;
        let outcome = execution.outcome;
        let may_need_typing = outcome.overrun.is_none() && (failure.is_some() || outcome.stdout.is_empty());
        if conditions.is_typed || !may_be_typed || !may_need_typing {
            return Ok((outcome, failure.map(|(_, how)| how)));
        }
        conditions.is_typed = true;
    }
}

/// Runs a test with all of its input at once, for the sake of its transcript alone.
pub async fn run_once(
    program: &mut ProgramOnCore<'_>,
    test: &Test<'_>,
    settings: &Settings,
) -> Result<Outcome> {
    let mut conditions = Conditions { transcribe: true, ..test.conditions(settings) };
    Ok(execute(program, test, &mut conditions, TimeOut::Believe).await?.outcome)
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
