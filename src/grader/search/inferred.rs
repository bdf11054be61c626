//! The inputs of a teacher's own problem that has a solution but no generator. They have the shape of its tests.

use std::collections::HashSet;

use super::new_tests::{LONGEST, digest_of_words, if_it_may_be_shown, remembered_test};
use super::space::{Proposal, SearchSpace};
use super::stages::Stages;
use crate::grader::case::Test;
use crate::grader::on_core::ProgramOnCore;
use crate::grader::own_problem::{GeneratedTest, InferredShape, OwnProblem};
use crate::grader::tools::ToolRunner;
use crate::model::{Label, MIB, Result, Settings};
use crate::problems::Rng;
use crate::shape::{DrawnInput, InputShape, Vocabulary, Widening};
use crate::tasks::blocking;

/// The shape comes from this many of the tests that are small enough to show.
const MOST_TESTS: usize = 200;

/// A stage draws this many inputs, though many may be the same.
const DRAWS: usize = 400;
const SIZES: [usize; 8] = [1, 2, 3, 1, 4, 2, 6, 10];

pub struct InferredSpace<'a> {
    problem: &'a OwnProblem,
    settings: &'a Settings,
    inferred: &'a InferredShape,
    stages: Stages<(InputShape, Option<Widening>)>,
    rng: Rng,
    /// The program ran out of time on a test, so an endless loop is what there is to show.
    shows_time_outs: bool,
}

/// Whether inputs may be made for a problem from the shape of its tests, if that turns out to be clear.
pub fn may_be_inferred(problem: &OwnProblem) -> bool {
    let package = &problem.package;
    // A contest's inputs have rules that no shape shows, such as that a graph is connected.
    let is_safe = package.is_exercise || !package.validators.is_empty();
    let has_only_inputs = problem.cases.iter().all(|case| case.data_files.is_empty());
    package.solution.is_some()
        && !package.is_interactive()
        && is_safe
        && has_only_inputs
        && package.has_output_tests()
}

async fn infer(
    problem: &OwnProblem,
    settings: &Settings,
    tools: &mut ToolRunner<'_>,
) -> Result<Option<InferredShape>> {
    let mut vocabulary = Vocabulary::default();
    vocabulary.add_statement(&problem.package.statement);
    for file in problem.package.solution.iter().flat_map(|solution| &solution.files) {
        vocabulary.add_solution(&problem.files.file(file.digest).await?.excerpt(MIB)?);
    }
    for file in &problem.package.data_files {
        vocabulary.add_data_file(&problem.files.file(file.digest).await?.excerpt(MIB)?);
    }
    let mut places = Vec::from_iter((0..problem.cases.len()).filter(|&place| {
        problem.cases[place].kind.is_output() && problem.cases[place].input_bytes <= LONGEST as u64
    }));
    places.sort_by_key(|&place| problem.cases[place].input_bytes);
    places.truncate(MOST_TESTS);
    let mut inputs = Vec::new();
    let mut answers = Vec::new();
    for &place in &places {
        let case = problem.load(place).await?;
        inputs.push(case.input.excerpt(LONGEST)?);
        answers.push(digest_of_words(&case.answer.excerpt(LONGEST)?));
    }
    let Some(shape) = blocking(move |_| Ok(InputShape::infer(&inputs, &vocabulary))).await? else {
        return Ok(None);
    };
    let mut inferred = InferredShape { shape, reads_all: true, reads_past_the_end: false, answers };
    for &place in places.iter().take(3) {
        let conversation = tools.converse(problem, settings, &problem.load(place).await?).await?;
        let input_bytes = problem.cases[place].input_bytes as usize;
        inferred.reads_all &= conversation.as_ref().is_some_and(|one| one.read_all_of(input_bytes));
        inferred.reads_past_the_end |= conversation.is_none_or(|one| one.read_past_the_end());
    }
    Ok(Some(inferred))
}

impl<'a> InferredSpace<'a> {
    /// `None` if the shape of the inputs is unclear.
    pub async fn new(
        problem: &'a OwnProblem,
        settings: &'a Settings,
        shows_time_outs: bool,
        tools: &mut ToolRunner<'_>,
    ) -> Result<Option<Self>> {
        if !may_be_inferred(problem) {
            return Ok(None);
        }
        let Some(inferred) = problem.inferred.get_or_try_init(|| infer(problem, settings, tools)).await?
        else {
            return Ok(None);
        };
        let shape = &inferred.shape;
        // Where two tests share an answer, the answers are classes such as grades, and the range probably has an end.
        let has_no_classes = HashSet::<_>::from_iter(&inferred.answers).len() == inferred.answers.len();
        let widenings = [has_no_classes.then_some(Widening::SmallNumbers), Some(Widening::LargeNumbers)];
        let wider = widenings.into_iter().flatten().filter_map(|how| Some((shape.widened(how)?, Some(how))));
        let stages = wider.chain([(shape.clone(), None)]).collect();
        // Every student gets the same inputs, so that each is solved only once.
        let rng = Rng::new(&problem.cases[0].input.0);
        Ok(Some(Self { problem, settings, inferred, stages: Stages::new(stages), rng, shows_time_outs }))
    }

    /// An input is valid only if the solution reads it as it reads the tests, and prints an answer.
    async fn valid_test(&self, input: &str, tools: &mut ToolRunner<'_>) -> Result<Option<GeneratedTest>> {
        let Self { problem, settings, inferred, .. } = *self;
        let Some(test) = if_it_may_be_shown(problem, settings, input.into(), tools).await? else {
            return Ok(None);
        };
        if test.answer.trim().is_empty() && !inferred.answers.contains(&digest_of_words("")) {
            return Ok(None);
        }
        if !inferred.reads_all && inferred.reads_past_the_end {
            return Ok(Some(test));
        }
        let case = problem.unanswered_text(input, test.arguments.clone()).await?;
        let reads_it_alike = tools.converse(problem, settings, &case).await?.is_some_and(|conversation| {
            (!inferred.reads_all || conversation.read_all_of(input.len()))
                && (inferred.reads_past_the_end || !conversation.read_past_the_end())
        });
        Ok(reads_it_alike.then_some(test))
    }
}

impl SearchSpace for InferredSpace<'_> {
    type Input = DrawnInput;
    type Solved = (DrawnInput, GeneratedTest);

    fn next_stage(&mut self) -> bool {
        self.stages.advance()
    }

    async fn propose(&mut self, program: &mut ProgramOnCore<'_>) -> Result<Proposal<Self::Solved>> {
        let Some(((shape, _), size)) = self.stages.draw(DRAWS, &SIZES) else {
            return Ok(Proposal::EndOfStage);
        };
        let Some(drawn) = shape.random_input(&mut self.rng, size) else { return Ok(Proposal::Skip) };
        Ok(self.solve(drawn, program).await?.map_or(Proposal::Skip, Proposal::Try))
    }

    fn note_failure(&mut self, _: &Self::Solved) {
        self.stages.stop_drawing();
    }

    fn shows_time_outs(&self) -> bool {
        self.shows_time_outs
    }

    fn simplify<'a>(
        &'a self,
        (failing, _): &'a Self::Solved,
    ) -> Box<dyn Iterator<Item = DrawnInput> + Send + 'a> {
        Box::new(self.stages.current().into_iter().flat_map(|(shape, _)| shape.simpler_inputs(failing)))
    }

    async fn solve(
        &self,
        input: DrawnInput,
        program: &mut ProgramOnCore<'_>,
    ) -> Result<Option<Self::Solved>> {
        let solve = async {
            program.take_turn().await;
            self.valid_test(&input.text, &mut program.tools).await
        };
        let test = remembered_test(self.problem, &input.text, solve).await?;
        // Past the tests' range, an old answer suggests that the solution has fallen into its last `else`.
        let needs_a_new_answer = matches!(self.stages.current(), Some((_, Some(Widening::SmallNumbers))));
        let is_new = |test: &GeneratedTest| !self.inferred.answers.contains(&digest_of_words(&test.answer));
        Ok(test.filter(|test| !needs_a_new_answer || is_new(test)).map(|test| (input, test)))
    }

    fn input((input, _): &Self::Solved) -> &DrawnInput {
        input
    }

    async fn test(&self, (_, test): &Self::Solved) -> Result<Test<'_>> {
        test.test(self.problem).await
    }

    fn show(&self, (_, test): &Self::Solved) -> (String, Label) {
        test.shown()
    }
}
