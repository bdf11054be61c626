//! Runs a program on the samples or on a custom input, and keeps all that it prints.

use super::Grader;
use super::assembly::Built;
use super::case::prepare::{self, VisibleTest};
use super::case::{CaseRun, Judgement, RunOptions, Symptoms, run_together, run_unchecked};
use super::common_errors::ErrorEvidence;
use super::cores::Core;
use super::feedback::unless_it_fails;
use super::job::{TryJob, TryPlan};
use super::on_core::ProgramOnCore;
use super::progress::{GradingStep, Listener};
use super::replay::Recorder;
use super::suite::LoadedSuite;
use crate::model::text::quote;
use crate::model::{
    Advice, Error, MOST_SAMPLES, Result, Settings, TRY_BYTES, Tried, TriedCase, TriedKind, Verdict,
};
use crate::sandbox::{Outcome, Transcript};
use crate::tasks::contain_panic;

/// The limit on all the outputs of one try together, so that its result fits one message.
const TRY_OUTPUT_BYTES: usize = 3 * TRY_BYTES;

impl Grader {
    pub(super) async fn run_try(
        &self,
        job: TryJob,
        core: &mut Core,
        listener: Listener<'_>,
    ) -> Result<Tried> {
        contain_panic(Box::pin(self.try_program(job, core, listener))).await
    }

    async fn try_program(&self, job: TryJob, core: &mut Core, listener: Listener<'_>) -> Result<Tried> {
        let TryJob { files, suite, settings, plan: TryPlan { input, test, trace } } = job;
        let suite = self.suites.suite(suite).await?;
        let mut tests = Vec::new();
        match input {
            Some(input) => {
                tests.push(prepare::custom_input(&suite, input, &mut self.tool_runner(), &settings).await?)
            }
            None => {
                let places = visible_places(&suite, &settings, test.as_deref());
                // There is nothing to run, but the student can still be told of a broken rule.
                if places.is_err()
                    && suite.own().is_some_and(|problem| !problem.package.rules.is_empty())
                    && let Err(error) = self.build(&files, &suite, &settings).await?.compiled.program
                {
                    return Ok(Tried {
                        compile_error: Some(error.message),
                        cases: Vec::new(),
                        hint: error.hint,
                    });
                }
                for index in places? {
                    tests.push(prepare::sample(&suite, index).await?);
                }
            }
        }
        let Built { files, compiled, handed_in } = self.build(&files, &suite, &settings).await?;
        let recorder = trace.then(|| Recorder::new(&handed_in, &self.runner.languages()));
        let mut evidence = ErrorEvidence::new(&files, &compiled, &self.runner.languages(), &suite);
        let (cases, first_failed) = match &compiled.program {
            Ok(program) => {
                listener(GradingStep::Compiled(&suite.groups));
                let mut program = self.on_core(&**program, core);
                try_all(&tests, &mut program, &settings, recorder, &mut evidence).await?
            }
            Err(_) => {
                let verdict = Some(Verdict::CompileError);
                (Vec::from_iter(tests.iter().map(|test| TriedCase { verdict, ..test.shown.clone() })), None)
            }
        };
        let mut hint = evidence.clone().hint().await?;
        if let (None, Ok(program), Some(place)) = (&hint, &compiled.program, first_failed) {
            if suite.is_exercise() && evidence.can_be_instrumented() {
                let test = &tests[place].test;
                let instrumented =
                    self.instrumented_hint(&**program, evidence.clone(), test, true, &settings, core);
                hint = unless_it_fails(Box::pin(instrumented)).await.flatten();
            }
            if hint.is_none() {
                hint = evidence.explanation().await?;
            }
        }
        Ok(Tried { compile_error: compiled.program.err().map(|error| error.message), cases, hint })
    }
}

/// The samples and the visible tests, or the `only` one that is named. Refuses a suite that has none.
fn visible_places(suite: &LoadedSuite, settings: &Settings, only: Option<&str>) -> Result<Vec<usize>> {
    let mut places = (0..suite.cases.len()).filter(|&index| settings.shows(&suite.cases[index].group));
    if let Some(name) = only {
        // A hidden test gets the same refusal as a name that does not exist.
        let unknown =
            || Error::invalid("test", format!("no sample or visible test is named {}", quote(name)));
        return Ok(vec![places.find(|&index| *suite.cases[index].name == *name).ok_or_else(unknown)?]);
    }
    let places = Vec::from_iter(places.take(MOST_SAMPLES));
    if places.is_empty() {
        return Err(Error::invalid("input", "this problem has no samples").advising(Advice::GiveInput));
    }
    Ok(places)
}

/// Runs every test, and adds the symptoms to `evidence`. Also returns the place of the first test that failed.
async fn try_all(
    tests: &[VisibleTest<'_>],
    program: &mut ProgramOnCore<'_>,
    settings: &Settings,
    mut recorder: Option<Recorder>,
    evidence: &mut ErrorEvidence,
) -> Result<(Vec<TriedCase>, Option<usize>)> {
    let mut cases = Vec::new();
    let mut first_failed = None;
    let mut room = TRY_OUTPUT_BYTES;
    for together in tests.chunk_by(|one, other| one.test.goes_with(&other.test)) {
        let results = match try_together(together, program, settings, &mut room).await {
            // With no validator, a checker that breaks is the first sign of an invalid input.
            Err(Error::Internal(_)) if together[0].is_unvalidated => {
                let cause = "the judge could not use this input, so it may not be valid";
                return Err(Error::invalid("input", cause));
            }
            tried => tried?,
        };
        for (test, TriedTest { mut case, symptoms, wrong_byte }) in together.iter().zip(results) {
            if let Some(recorder) = &mut recorder {
                let recording = recorder.record(program, &test.test, &case, wrong_byte, settings);
                case.trace = Box::pin(recording).await?;
            }
            if symptoms.is_some() && first_failed.is_none() {
                first_failed = Some(cases.len());
            }
            evidence.add_public(symptoms);
            cases.push(case);
        }
    }
    Ok((cases, first_failed))
}

/// What came of one test of a try.
struct TriedTest {
    case: TriedCase,
    /// Present if the program failed it.
    symptoms: Option<Symptoms>,
    /// Where standard output first goes wrong, if that is known.
    wrong_byte: Option<usize>,
}

/// `room` is how much more output the try may give back.
async fn try_together(
    together: &[VisibleTest<'_>],
    program: &mut ProgramOnCore<'_>,
    settings: &Settings,
    room: &mut usize,
) -> Result<Vec<TriedTest>> {
    // A call says what it returned even when nothing is expected of it.
    if let [VisibleTest { test, shown, has_verdict: false, .. }] = together
        && test.kind() != TriedKind::Call
    {
        let (outcome, failure) = run_unchecked(program, test, settings).await?;
        let symptoms = failure.is_some().then(|| Symptoms::of_unchecked(test, outcome.clone(), settings));
        let case = with_all_it_wrote(shown.clone(), failure, outcome, room);
        return Ok(vec![TriedTest { case, symptoms, wrong_byte: None }]);
    }
    let tests = Vec::from_iter(together.iter().map(|visible| &visible.test));
    let runs = run_together(program, &tests, settings, RunOptions::TRY).await?;
    let tried = |(run, VisibleTest { shown, has_verdict, .. }): (CaseRun, &VisibleTest)| {
        let Judgement { comparison, longer_output, wrong_byte, .. } = run.judgement;
        let has_a_wrong_output =
            shown.kind == TriedKind::Output && comparison.verdict == Verdict::WrongAnswer;
        let compared = if has_a_wrong_output { longer_output.or(comparison.given.clone()) } else { None };
        let shown = TriedCase {
            verdict: has_verdict.then_some(comparison.verdict),
            given: comparison.given,
            compared,
            ..shown.clone()
        };
        let case = with_all_it_wrote(shown, comparison.message, run.outcome, room);
        let answers_in_a_file = case.file_output.as_ref().is_some_and(|text| !text.trim().is_empty());
        TriedTest {
            case,
            symptoms: run.symptoms,
            wrong_byte: if answers_in_a_file { None } else { wrong_byte },
        }
    };
    Ok(runs.into_iter().zip(together).map(tried).collect())
}

/// `message` is added to any that the case has.
fn with_all_it_wrote(
    mut tried: TriedCase,
    message: Option<String>,
    outcome: Outcome,
    room: &mut usize,
) -> TriedCase {
    tried.message =
        tried.message.into_iter().chain(message).reduce(|first, second| format!("{first}; {second}"));

    let Transcript { stdout, stderr, output_file, .. } = outcome.transcript.unwrap_or_default();
    let mut is_cut = false;
    let mut within_room = |mut text: String| {
        let kept = text.floor_char_boundary(TRY_BYTES.min(*room));
        is_cut |= kept < text.len();
        *room -= kept;
        text.truncate(kept);
        text
    };
    let file_output = output_file.map(&mut within_room);
    let output = within_room(stdout);
    let errors = within_room(stderr);
    let cpu_ms = Some(outcome.cpu.as_millis() as i64);
    let memory_kib = Some(outcome.memory_kib as i64);
    TriedCase { output, file_output, errors, is_cut, cpu_ms, memory_kib, ..tried }
}
