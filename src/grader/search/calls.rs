//! The calls of an exercise that has a table of calls and a solution. They are like the calls in the table.

use std::collections::HashSet;

use super::new_tests::{LONGEST, if_it_may_be_shown, remembered_test};
use super::space::{Proposal, SearchSpace};
use super::stages::Stages;
use crate::calls::{CallShape, TestCall, Value};
use crate::grader::case::Test;
use crate::grader::on_core::ProgramOnCore;
use crate::grader::own_problem::{GeneratedTest, OwnProblem};
use crate::grader::suite::LoadedSuite;
use crate::model::encoding::decode;
use crate::model::{Label, Result, Settings, TestKind};
use crate::problems::Rng;
use crate::tasks::blocking;

/// The shapes come from this many of the tests that are small enough to show.
const MOST_TESTS: usize = 300;
/// Each function gets this many draws, though many may be the same.
const DRAWS: usize = 300;
const SIZES: [usize; 8] = [1, 2, 3, 2, 4, 3, 6, 10];

pub struct CallSpace<'a> {
    problem: &'a OwnProblem,
    settings: &'a Settings,
    /// One for each function.
    stages: Stages<CallShape>,
    /// The calls in the tests, which are never offered.
    tested: HashSet<String>,
    rng: Rng,
    shows_time_outs: bool,
}

/// A call as text, and its arguments.
#[derive(Clone)]
pub struct DrawnCall(String, Vec<Value>);

impl PartialEq for DrawnCall {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for DrawnCall {}

impl std::hash::Hash for DrawnCall {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

pub fn has_calls_to_vary(problem: &OwnProblem) -> bool {
    problem.package.solution.is_some() && problem.cases.iter().any(|case| case.kind == TestKind::Call)
}

impl<'a> CallSpace<'a> {
    /// With the place of a `failed` test, only that test's function is called.
    pub async fn new(
        suite: &'a LoadedSuite,
        problem: &'a OwnProblem,
        settings: &'a Settings,
        failed: Option<usize>,
        shows_time_outs: bool,
    ) -> Result<Self> {
        let mut known = problem.package.statement.clone();
        for file in problem
            .read_all(problem.package.solution.as_ref().map_or(&[], |solution| &solution.files))
            .await?
        {
            known += &decode(&file.source);
        }
        let is_small = |&index: &usize| {
            problem.cases[index].kind == TestKind::Call && problem.cases[index].input_bytes <= LONGEST as u64
        };
        let failed = failed.filter(is_small);
        let mut inputs = Vec::new();
        for index in failed.into_iter().chain((0..problem.cases.len()).filter(is_small)).take(MOST_TESTS) {
            let case = problem.load(index).await?;
            let input = case.input.excerpt(LONGEST)?;
            known += if settings.shows(&suite.cases[index].group) { &input } else { "" };
            // A call that is meant to raise an exception says nothing of which arguments are valid.
            inputs.push((input, case.answer.excerpt(LONGEST)?.starts_with("raises ")));
        }
        let (stages, tested) = blocking(move |_| Ok(shapes_of(&inputs, failed.is_some(), &known))).await?;
        let rng = Rng::new(&problem.cases[0].input.0);
        Ok(Self { problem, settings, stages: Stages::new(stages), tested, rng, shows_time_outs })
    }
}

/// Returns the shape of each function's calls, and the tested calls as `CallShape` writes them. Each input comes with
/// whether it is meant to raise an exception. With `has_failed`, the first input is the failed test, and only says
/// which function to call.
fn shapes_of(inputs: &[(String, bool)], has_failed: bool, known: &str) -> (Vec<CallShape>, HashSet<String>) {
    let calls = Vec::from_iter(inputs.iter().map(|(input, _)| TestCall::parse(input)));
    let plain = Vec::from_iter(calls.iter().map(|call| call.as_ref()?.as_plain_call()));
    let mut functions = Vec::from_iter(
        plain.iter().take(if has_failed { 1 } else { usize::MAX }).flatten().map(|(name, _)| *name),
    );
    functions.sort_unstable();
    functions.dedup();
    let mut tested = HashSet::new();
    let mut shapes = Vec::new();
    for function in functions {
        let all = plain.iter().zip(inputs).skip(usize::from(has_failed));
        let own = all.filter_map(|(call, (_, raises))| {
            call.as_ref().filter(|(name, _)| *name == function).map(|(_, arguments)| (arguments, *raises))
        });
        let valid =
            Vec::from_iter(own.clone().filter(|(_, raises)| !raises).map(|(arguments, _)| arguments.clone()));
        if let Some(shape) = CallShape::infer(function, &valid, known) {
            tested.extend(own.map(|(arguments, _)| shape.call_with(arguments)));
            shapes.push(shape);
        }
    }
    (shapes, tested)
}

impl SearchSpace for CallSpace<'_> {
    type Input = DrawnCall;
    type Solved = (DrawnCall, GeneratedTest);

    fn next_stage(&mut self) -> bool {
        self.stages.advance()
    }

    async fn propose(&mut self, program: &mut ProgramOnCore<'_>) -> Result<Proposal<Self::Solved>> {
        let Some((shape, size)) = self.stages.draw(DRAWS, &SIZES) else {
            return Ok(Proposal::EndOfStage);
        };
        let Some(arguments) = shape.draw(&mut self.rng, size) else { return Ok(Proposal::Skip) };
        let drawn = DrawnCall(shape.call_with(&arguments), arguments);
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
        (DrawnCall(_, failing), _): &'a Self::Solved,
    ) -> Box<dyn Iterator<Item = DrawnCall> + Send + 'a> {
        let simpler = |shape: &'a CallShape| {
            shape
                .simpler(failing)
                .into_iter()
                .map(|arguments| DrawnCall(shape.call_with(&arguments), arguments))
        };
        Box::new(self.stages.current().into_iter().flat_map(simpler))
    }

    async fn solve(&self, call: DrawnCall, program: &mut ProgramOnCore<'_>) -> Result<Option<Self::Solved>> {
        if self.tested.contains(&call.0) {
            return Ok(None);
        }
        let solve = async {
            program.take_turn().await;
            if_it_may_be_shown(self.problem, self.settings, call.0.clone(), &mut program.tools).await
        };
        Ok(remembered_test(self.problem, &call.0, solve).await?.map(|test| (call, test)))
    }

    fn input((call, _): &Self::Solved) -> &DrawnCall {
        call
    }

    async fn test(&self, (_, test): &Self::Solved) -> Result<Test<'_>> {
        test.test(self.problem).await
    }

    fn show(&self, (_, test): &Self::Solved) -> (String, Label) {
        test.shown()
    }
}
