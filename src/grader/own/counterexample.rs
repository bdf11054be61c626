//! Looks for a small input that a program gets wrong, among those that the problem's generator gives.
//!
//! A student may see what is found, so it is never one of the suite's own inputs.

use std::collections::HashSet;
use std::time::Duration;

use super::running::ProgramRun;
use super::tries::shown_answer;
use super::{Batched, LoadedCase, OwnJudge, OwnProblem, SolvedInput, how_it_ended, shrinking};
use crate::grader::Grader;
use crate::grader::ending::TimeOut;
use crate::grader::hunt::{Budget, HUNT, SHRINK, is_wrong_or_crash};
use crate::grader::on_core::ProgramOnCore;
use crate::model::text::shorten;
use crate::model::*;
use crate::runner::Conditions;
use crate::sandbox::Ending;
use crate::scoring::{Comparison, LONGEST_SAMPLE};

/// What the generator is asked for, in each round.
const SIZES: [u32; 12] = [1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100];

pub const KEPT_INPUTS: usize = 40 * SIZES.len();

/// With slow programs, a search goes on past its time until it has had this many.
const LEAST_INPUTS: usize = 2 * SIZES.len();

/// How many simpler forms of one input are tried.
const MOST_SIMPLER: usize = 200;

/// Nobody would learn from a longer input or answer.
const LONGEST: usize = 16 << 10;

/// A valid input, with its answer.
#[derive(Clone)]
pub struct Generated {
    pub input: String,
    pub answer: String,
    pub arguments: Arguments,
}

/// An input that the program fails, and how.
struct Failure {
    case: Generated,
    comparison: Comparison,
}

fn digest_of_words(text: &str) -> Digest {
    let mut digester = Digester::default();
    text.split_whitespace().for_each(|word| _ = digester.add(word));
    digester.finish()
}

impl OwnProblem {
    async fn is_in_the_suite(&self, input: &str) -> Result<bool> {
        let read_all = || async {
            let mut digests = HashSet::new();
            for case in
                self.cases.iter().filter(|case| case.input_bytes <= 4 * LONGEST as u64).collect::<Vec<_>>()
            {
                digests.insert(digest_of_words(&self.files.file(case.input).await?.excerpt(4 * LONGEST)?));
            }
            Result::<_>::Ok(digests)
        };
        Ok(self.small_inputs.get_or_try_init(read_all).await?.contains(&digest_of_words(input)))
    }
}

impl Grader {
    /// Why the generator is of no use, if it gives no input that is. It waits for a core.
    pub async fn check_generator(&self, problem: &OwnProblem, settings: &Settings) -> Result<Option<String>> {
        let _core = self.core_for_a_batch().await;
        let mut judge = OwnJudge::new(self, problem, settings);
        let mut first_cause = None;
        for size in SIZES {
            let input = match judge.generate(size).await? {
                Ok(input) => input,
                Err(cause) if cause.is_overrun => return Ok(Some(cause.words)),
                Err(cause) => {
                    first_cause.get_or_insert(cause.words);
                    continue;
                }
            };
            match judge.answer(input).await? {
                Ok(_) => return Ok(None),
                Err(cause) => {
                    _ = first_cause.get_or_insert(format!(
                        "for the size {size}, it gives an input that will not do: {cause}"
                    ))
                }
            }
        }
        Ok(first_cause)
    }

    /// An input that one of the package's own programs fails, and that is valid with `arguments`. It waits for a core.
    pub async fn catcher(
        &self,
        problem: &OwnProblem,
        settings: &Settings,
        tool: &Tool,
        arguments: &Arguments,
    ) -> Result<Option<Generated>> {
        let mut core = self.core_for_a_batch().await;
        let Ok(program) = self.compile_tool(problem, tool).await? else { return Ok(None) };
        let mut judge = OwnJudge::new(self, problem, settings);
        let Some(Failure { case, .. }) =
            judge.smallest_failure(&mut ProgramOnCore::new(&*program, &mut core), HUNT).await?
        else {
            return Ok(None);
        };
        let input = problem.file_holding(&case.input)?;
        let fits = judge.validate(&input, std::slice::from_ref(arguments)).await?;
        Ok(fits.ok().map(|arguments| Generated { arguments, ..case }))
    }
}

/// Why the generator gave nothing.
struct GeneratorFault {
    words: String,
    is_overrun: bool,
}

impl OwnJudge<'_> {
    pub async fn counterexample(
        &mut self,
        program: &mut ProgramOnCore<'_>,
        budget: Budget,
    ) -> Result<Option<Counterexample>> {
        if self.problem.generated.is_empty() {
            return Ok(None);
        }
        let found = self.smallest_failure(program, budget).await?;
        Ok(found.map(|Failure { case, comparison: Comparison { given, message, .. } }| {
            let answer = shown_answer(shorten(&case.answer, LONGEST_SAMPLE).into());
            Counterexample { input: case.input, answer, given, message }
        }))
    }

    /// What the search's budgets are counted in.
    fn spent(&self, program: &ProgramOnCore) -> Duration {
        self.tools_cost + program.cost
    }

    async fn smallest_failure(
        &mut self,
        program: &mut ProgramOnCore<'_>,
        budget: Budget,
    ) -> Result<Option<Failure>> {
        let problem = self.problem;
        let mut tried = HashSet::new();
        let mut end = self.spent(program) + budget.time;
        let mut sizes_left = SIZES.len();
        let mut smallest = None::<Failure>;
        for (place, slot) in problem.generated.iter().enumerate() {
            let size_place = place % SIZES.len();
            let has_had_its_chance =
                place >= LEAST_INPUTS || smallest.is_some() || self.spent(program) > end + HUNT.time;
            if (self.spent(program) > end && has_had_its_chance) || tried.len() >= budget.runs {
                break;
            }
            if size_place >= sizes_left {
                continue;
            }
            let Some(case) = slot.get_or_try_init(|| self.fresh_case(SIZES[size_place])).await? else {
                continue;
            };
            let is_smaller = smallest.as_ref().is_none_or(|found| case.input.len() < found.case.input.len());
            if is_smaller
                && tried.insert(&case.input)
                && let Some(failure) = self.failure(program, case).await?
            {
                // From here on, it looks a little longer for one that is no larger.
                if smallest.replace(failure).is_none() {
                    end = self.spent(program) + SHRINK.time / 2;
                }
                sizes_left = size_place + 1;
            }
        }
        let Some(found) = smallest else { return Ok(None) };
        let shrunk = self.shrink(program, found.case).await?;
        // A program that does not fail it again has given no counterexample.
        self.failure(program, &shrunk).await
    }

    async fn shrink(
        &mut self,
        program: &mut ProgramOnCore<'_>,
        mut smallest: Generated,
    ) -> Result<Generated> {
        // Only a validator that is strict about an input's shape can say that a simpler one is still valid.
        for broken in shrinking::misshapen(&smallest.input) {
            let input = self.problem.file_holding(&broken)?;
            if self.validate(&input, std::slice::from_ref(&smallest.arguments)).await?.is_ok() {
                return Ok(smallest);
            }
        }
        let end = self.spent(program) + SHRINK.time / 2;
        let mut runs_left = SHRINK.runs;
        'simpler: loop {
            for input in shrinking::simpler(&smallest.input, runs_left.min(MOST_SIMPLER)) {
                if self.spent(program) > end {
                    break;
                }
                runs_left -= 1;
                program.take_turn(|| self.close_sandboxes()).await;
                if let Some(case) = self.case_outside_the_suite(input).await?
                    && self.failure(program, &case).await?.is_some()
                {
                    smallest = case;
                    continue 'simpler;
                }
            }
            return Ok(smallest);
        }
    }

    async fn failure(
        &mut self,
        program: &mut ProgramOnCore<'_>,
        case: &Generated,
    ) -> Result<Option<Failure>> {
        let input = self.problem.file_holding(&case.input)?;
        let answer = self.problem.file_holding(&case.answer)?;
        let loaded = LoadedCase { input, answer, arguments: case.arguments.clone() };
        let comparison = self.run(program, &loaded, TimeOut::Believe).await?.judged.comparison;
        Ok(is_wrong_or_crash(comparison.verdict).then(|| Failure { case: case.clone(), comparison }))
    }

    async fn fresh_case(&mut self, size: u32) -> Result<Option<Generated>> {
        match self.generate(size).await? {
            Ok(input) => self.case_outside_the_suite(input).await,
            Err(_) => Ok(None),
        }
    }

    async fn case_outside_the_suite(&mut self, input: String) -> Result<Option<Generated>> {
        if self.problem.is_in_the_suite(&input).await? {
            Ok(None)
        } else {
            Ok(self.answer(input).await?.ok())
        }
    }

    async fn answer(&mut self, text: String) -> Result<Result<Generated, String>> {
        let input = self.problem.file_holding(&text)?;
        let arguments = self.problem.all_arguments().into();
        Ok(
            match self
                .solve_batched(&Batched { input, arguments, needs_answer: true, expected: None })
                .await?
            {
                SolvedInput::Solved(LoadedCase { answer, arguments, .. }, _) => {
                    let whole = answer.text(LONGEST)?.ok_or("its answer is too long to show".into());
                    whole.map(|answer| Generated { input: text, answer, arguments })
                }
                SolvedInput::Invalid(cause) | SolvedInput::Unsolved(cause) => Err(cause),
                SolvedInput::Valid => Err("it was not solved".into()),
            },
        )
    }

    /// With a fresh seed.
    async fn generate(&mut self, size: u32) -> Result<Result<String, GeneratorFault>> {
        let problem = self.problem;
        let conditions = Conditions::plain(self.problem.tool_limits());
        let generator = problem
            .package
            .generator
            .as_ref()
            .ok_or_else(|| Error::Internal("the problem has no generator".into()))?;
        // It fits an `int` in any language.
        let seed = random_bytes(4)?.iter().fold(0u32, |seed, &byte| seed << 8 | u32::from(byte)) >> 1;
        let nothing = problem.file_holding("")?;
        let arguments = [seed, size].map(|number| number.to_string());
        let run = ProgramRun {
            conditions: &conditions,
            input: &nothing,
            arguments: &arguments,
            scratch: problem.files.scratch(),
        };
        let (outcome, output) = run.once(self.executor(generator).await?).await?;
        self.tools_cost += outcome.cost();
        let cause = match output.text(LONGEST)? {
            _ if outcome.overrun.is_some() || outcome.ending != Ending::Status(0) => {
                how_it_ended(&outcome, conditions.limits)?
            }
            Some(text) if text.trim().is_empty() => "printed nothing".into(),
            Some(text) => return Ok(Ok(if text.ends_with('\n') { text } else { text + "\n" })),
            None => format!("printed more than {LONGEST} bytes"),
        };
        let words = format!("with the seed {seed} and the size {size}, it {cause}");
        Ok(Err(GeneratorFault { words, is_overrun: outcome.overrun.is_some() }))
    }
}
