//! The inputs of a teacher's own problem, which come from its generator. None has the words of a test in the suite.

use std::time::Duration;

use super::new_tests::{LONGEST, answered, if_it_may_be_shown};
use super::simplify;
use super::space::{Budget, HUNT, Proposal, SHRINK, SearchSpace};
use crate::grader::case::Test;
use crate::grader::ending::ended_well;
use crate::grader::on_core::ProgramOnCore;
use crate::grader::own_problem::{GENERATOR_SIZES, GeneratedTest, OwnProblem};
use crate::grader::tools::{FileRun, ToolRunner, how_it_ended};
use crate::model::{Error, Label, Result, Settings, random_bytes};
use crate::runner::Conditions;

/// With slow programs, a search goes on past its time until it has considered this many inputs.
const LEAST_INPUTS: usize = 2 * GENERATOR_SIZES.len();

/// How many simpler forms of one input are tried.
const MOST_SIMPLER: usize = 200;

/// The time for shrinking is split between looking for a smaller generated input and simplifying it.
const HALF_OF_SHRINKING: Duration = SHRINK.time.checked_div(2).unwrap();

pub struct GeneratorSpace<'a> {
    problem: &'a OwnProblem,
    settings: &'a Settings,
    has_started: bool,
    /// How many of the problem's slots for generated tests have been considered.
    slots_seen: usize,
    /// Only this many of the smallest sizes are still of interest.
    sizes_left: usize,
    /// The length of the smallest failing input so far.
    length_to_beat: usize,
}

/// Why the generator gave no input.
struct GeneratorFault {
    cause: String,
    is_overrun: bool,
}

impl<'a> GeneratorSpace<'a> {
    pub fn new(problem: &'a OwnProblem, settings: &'a Settings) -> Self {
        Self {
            problem,
            settings,
            has_started: false,
            slots_seen: 0,
            sizes_left: GENERATOR_SIZES.len(),
            length_to_beat: usize::MAX,
        }
    }

    /// Why the generator is of no use, if it gives no usable input at any size.
    pub async fn generator_fault(&self, tools: &mut ToolRunner<'_>) -> Result<Option<String>> {
        let mut first_cause = None;
        for size in GENERATOR_SIZES {
            let cause = match self.generate(size, tools).await? {
                Ok(input) => match answered(self.problem, self.settings, input, tools).await? {
                    Ok(_) => return Ok(None),
                    Err(cause) => {
                        format!("for the size {size}, it gives an input that cannot be used: {cause}")
                    }
                },
                Err(fault) if fault.is_overrun => return Ok(Some(fault.cause)),
                Err(fault) => fault.cause,
            };
            first_cause.get_or_insert(cause);
        }
        Ok(first_cause)
    }

    /// Runs the generator with a fresh seed.
    async fn generate(
        &self,
        size: u32,
        tools: &mut ToolRunner<'_>,
    ) -> Result<Result<String, GeneratorFault>> {
        let problem = self.problem;
        let Some(generator) = &problem.package.generator else {
            return Err(Error::Internal("the problem has no generator".into()));
        };
        // The seed fits an `int` in any language.
        let seed = random_bytes(4)?.iter().fold(0u32, |seed, &byte| seed << 8 | u32::from(byte)) >> 1;
        let conditions = Conditions::plain(problem.tool_limits());
        let nothing = problem.file_holding("")?;
        let arguments = [seed, size].map(|number| number.to_string());
        let run = FileRun {
            conditions: &conditions,
            input: &nothing,
            arguments: &arguments,
            data_files: &[],
            scratch: problem.files.scratch(),
        };
        let (outcome, output) = tools.run(problem, generator, run).await?;
        let cause = match output.text(LONGEST)? {
            _ if !ended_well(&outcome) => how_it_ended(&outcome, conditions.limits)?,
            Some(text) if text.trim().is_empty() => "printed nothing".into(),
            Some(text) => return Ok(Ok(if text.ends_with('\n') { text } else { text + "\n" })),
            None => format!("printed more than {LONGEST} bytes"),
        };
        let cause = format!("with the seed {seed} and the size {size}, it {cause}");
        Ok(Err(GeneratorFault { cause, is_overrun: outcome.overrun.is_some() }))
    }
}

impl SearchSpace for GeneratorSpace<'_> {
    type Input = String;
    type Solved = GeneratedTest;

    const SHRINK_BUDGET: Budget = Budget { runs: SHRINK.runs, time: HALF_OF_SHRINKING };
    const TIME_FOR_SMALLER: Duration = HALF_OF_SHRINKING;

    fn next_stage(&mut self) -> bool {
        !std::mem::replace(&mut self.has_started, true)
    }

    fn overtime(&self) -> Duration {
        if self.slots_seen < LEAST_INPUTS { HUNT.time } else { Duration::ZERO }
    }

    async fn propose(&mut self, program: &mut ProgramOnCore<'_>) -> Result<Proposal<GeneratedTest>> {
        let Some(slot) = self.problem.generated.get(self.slots_seen) else { return Ok(Proposal::EndOfStage) };
        let size_index = self.slots_seen % GENERATOR_SIZES.len();
        self.slots_seen += 1;
        if size_index >= self.sizes_left {
            return Ok(Proposal::Skip);
        }
        // Other searches may wait for this slot on their cores, so it is filled without waiting for a turn.
        let fill = async {
            match self.generate(GENERATOR_SIZES[size_index], &mut program.tools).await? {
                Ok(input) => if_it_may_be_shown(self.problem, self.settings, input, &mut program.tools).await,
                _ => Result::<_>::Ok(None),
            }
        };
        Ok(match slot.get_or_try_init(|| fill).await? {
            Some(test) if test.input.len() < self.length_to_beat => Proposal::Try(test.clone()),
            _ => Proposal::Skip,
        })
    }

    fn note_failure(&mut self, failing: &GeneratedTest) {
        self.sizes_left = (self.slots_seen - 1) % GENERATOR_SIZES.len() + 1;
        self.length_to_beat = failing.input.len();
    }

    /// Only a validator that is strict about an input's shape can say that a simpler input is still valid.
    async fn can_simplify(&self, failing: &GeneratedTest, program: &mut ProgramOnCore<'_>) -> Result<bool> {
        let arguments = std::slice::from_ref(&failing.arguments);
        for broken in simplify::misshapen(&failing.input) {
            let input = self.problem.file_holding(&broken)?;
            if program.tools.validate(self.problem, &input, arguments).await?.is_ok() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn simplify<'a>(&'a self, failing: &'a GeneratedTest) -> Box<dyn Iterator<Item = String> + Send + 'a> {
        Box::new(simplify::simpler(&failing.input, MOST_SIMPLER).into_iter())
    }

    async fn solve(&self, input: String, program: &mut ProgramOnCore<'_>) -> Result<Option<GeneratedTest>> {
        program.take_turn().await;
        if_it_may_be_shown(self.problem, self.settings, input, &mut program.tools).await
    }

    fn input(solved: &GeneratedTest) -> &String {
        &solved.input
    }

    async fn test(&self, solved: &GeneratedTest) -> Result<Test<'_>> {
        solved.test(self.problem).await
    }

    fn show(&self, solved: &GeneratedTest) -> (String, Label) {
        solved.shown()
    }
}
