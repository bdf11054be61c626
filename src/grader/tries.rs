//! Runs a program on the samples or on its writer's own input, and keeps all that it prints.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::case_runner::CaseRunner;
use super::ending::TimeOut;
use super::on_core::ProgramOnCore;
use super::own::OwnJudge;
use super::slips::{Evidence, Symptoms};
use super::{Core, Grader, LoadedSuite};
use crate::model::encoding::decode;
use crate::model::*;
use crate::problems::{self, Parsed, Problem};
use crate::sandbox::{Outcome, Transcript};
use crate::scoring::{Comparison, LONGEST_SAMPLE};
use crate::tasks::{blocking, contain_panic};

/// All the outputs of one try together, so that its result fits one message.
pub const TRY_OUTPUT_BYTES: usize = 3 * TRY_BYTES;

/// All that is needed for one try, as plain data.
#[derive(Clone, Serialize, Deserialize)]
pub struct TryJob {
    /// The entry point comes first.
    pub files: Vec<SourceFile>,
    pub suite: Digest,
    pub settings: Settings,
    /// In place of the samples.
    pub input: Option<OwnInput>,
}

/// An input that comes from no suite.
#[derive(Clone, Serialize, Deserialize)]
pub struct OwnInput {
    pub file: SourceFile,
    /// Whether to solve it, and say if the program is right.
    pub judge: bool,
}

/// One input that is ready to run on.
struct TryCase {
    problem: &'static dyn Problem,
    input: Bytes,
    /// All that is known of it before the program runs.
    known: TriedCase,
}

impl Grader {
    pub(super) async fn run_try(&self, job: TryJob, core: &mut Core) -> Result<Tried> {
        contain_panic(async {
            let suite = self.suites.suite(job.suite).await?;
            if let Some(problem) = suite.own() {
                return OwnJudge::new(self, problem, &job.settings)
                    .run_try(&job.files, job.input, &suite, core)
                    .await;
            }
            let cases = match job.input {
                Some(own) => vec![own_case(own, &suite).await?],
                None => samples(&suite).await?,
            };
            let compiled = self.runner.compile(&job.files, &job.settings).await?;
            let mut evidence = Evidence::new(&job.files, &compiled);
            let mut program = match &compiled.program {
                Ok(program) => ProgramOnCore::new(&**program, core),
                Err(words) => {
                    return refused(words.clone(), cases.into_iter().map(|case| case.known), evidence).await;
                }
            };
            let mut tried = Vec::new();
            let mut room = TRY_OUTPUT_BYTES;
            for case in cases {
                let (case, symptoms) = run_case(case, &mut program, &job.settings, &mut room).await?;
                evidence.add_public(symptoms);
                tried.push(case);
            }
            Ok(Tried { compile_error: None, cases: tried, hint: evidence.hint().await? })
        })
        .await
    }
}

pub async fn refused(
    compilers_words: String,
    cases: impl Iterator<Item = TriedCase>,
    evidence: Evidence,
) -> Result<Tried> {
    let cases = cases.map(|case| TriedCase { verdict: Some(Verdict::CompileError), ..case }).collect();
    Ok(Tried { compile_error: Some(compilers_words), cases, hint: evidence.hint().await? })
}

/// Refuses a suite that has none.
pub fn sample_places(suite: &LoadedSuite) -> Result<Vec<usize>> {
    let places = (0..suite.cases.len()).filter(|&index| &*suite.cases[index].group == SAMPLE_GROUP);
    let places = Some(Vec::from_iter(places.take(MOST_SAMPLES))).filter(|places| !places.is_empty());
    places.ok_or_else(|| Error::invalid("input", "this task has no samples").advising(Advice::GiveInput))
}

async fn samples(suite: &Arc<LoadedSuite>) -> Result<Vec<TryCase>> {
    let mut cases = Vec::new();
    for index in sample_places(suite)? {
        let case = &suite.cases[index];
        let input = suite.clean_input(index).await?;
        let shown = (input.len() <= LONGEST_SAMPLE).then(|| decode(&input).into());
        let known = TriedCase {
            name: case.name.to_string(),
            input: shown,
            answer: Some(case.answer.clone()),
            ..TriedCase::default()
        };
        cases.push(TryCase { problem: problems::find(&case.problem)?, input, known });
    }
    Ok(cases)
}

/// A valid input is laid out as it would be for grading. Any other is run as it is, with a word of what is wrong.
async fn own_case(OwnInput { file, judge }: OwnInput, suite: &LoadedSuite) -> Result<TryCase> {
    let first = problems::find(suite.problems.first().map_or("", |problem| problem))?;
    let insisted = (suite.problems.len() == 1).then_some(first);
    blocking(move |cancel| {
        let mut known = TriedCase { name: file.file_name, ..TriedCase::default() };
        Ok(match problems::parse(&file.source, insisted) {
            Ok(Parsed { instance, .. }) => {
                known.answer =
                    judge.then(|| instance.solve(cancel)).flatten().map(|solution| solution.answer.into());
                TryCase { problem: instance.problem, input: instance.clean_form().into(), known }
            }
            Err(fault) => {
                known.message = Some(format!("the input is not valid: {}", fault.describe(&known.name)));
                let problem = fault.problem.map_or(Ok(first), |problem| problems::find(problem.0))?;
                TryCase { problem, input: file.source, known }
            }
        })
    })
    .await
}

/// `room` is how much more output the try may give back.
async fn run_case(
    case: TryCase,
    program: &mut ProgramOnCore<'_>,
    settings: &Settings,
    room: &mut usize,
) -> Result<(TriedCase, Option<Symptoms>)> {
    let runner = CaseRunner::new(case.problem, settings).transcribing();
    let outcome = runner.execute(program, &case.input, TimeOut::Believe).await?;
    let mut tried = case.known;
    let mut symptoms = None;
    let message = match &tried.answer {
        Some(answer) => {
            let ran = runner.judge(&outcome, answer)?;
            let Comparison { verdict, given, message } = ran.comparison;
            (tried.verdict, tried.given, symptoms) = (Some(verdict), given, ran.symptoms);
            message
        }
        None => runner.failure(&outcome)?.map(|(_, how_it_ended)| how_it_ended),
    };
    Ok((with_all_it_wrote(tried, message, outcome, room), symptoms))
}

/// `message` is added to any that the case has.
pub fn with_all_it_wrote(
    mut tried: TriedCase,
    message: Option<String>,
    outcome: Outcome,
    room: &mut usize,
) -> TriedCase {
    tried.message =
        tried.message.into_iter().chain(message).reduce(|first, second| format!("{first}; {second}"));

    let Transcript { stdout, stderr, output_file } = outcome.transcript.unwrap_or_default();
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
