//! The search for a counterexample, which follows a score as work of its own.
//!
//! `find` has the one loop. What differs between problems is a `SearchSpace`, which proposes and simplifies inputs.

mod built_in;
mod find;
mod generator;
mod simplify;
mod space;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::built_in::{BuiltInSpace, SearchArea, bounds_of_groups, small_samples};
use self::find::{FailingInput, find_failing_input, is_wrong_or_crash};
use self::generator::GeneratorSpace;
use self::space::{Budget, HUNT, SEARCH, SearchSpace};
use super::Grader;
use super::cores::{Core, Lane};
use super::feedback::Model;
use super::on_core::ProgramOnCore;
use super::own_problem::{GeneratedTest, OwnProblem};
use super::suite::LoadedSuite;
use crate::model::{Arguments, CaseOutcome, Counterexample, Label, Result, Settings, Tool};
use crate::problems::{self, Bounds};
use crate::runner::Program;

/// A program that is compiled and scored, and what to look for in it.
pub struct Search {
    pub(super) program: Box<dyn Program>,
    pub(super) suite: Arc<LoadedSuite>,
    pub(super) settings: Settings,
    pub(super) aim: Aim,
}

/// Where a counterexample is to come from.
pub(super) enum Aim {
    /// From within the suite's own bounds, of one of the problems that the program failed.
    ExplainFailure { problems: Vec<Label>, model: Option<Model> },
    /// From anywhere in a problem's range, for a program that passed.
    Hunt,
}

impl Aim {
    /// `None` if no input could show why it failed.
    pub fn after_failure(
        suite: &LoadedSuite,
        outcomes: &[CaseOutcome],
        model: Option<Model>,
    ) -> Option<Self> {
        let failures = || outcomes.iter().filter(|outcome| is_wrong_or_crash(outcome.verdict));
        let failed = |name: &&Label| failures().any(|outcome| suite.cases[outcome.index].problem == **name);
        let problems = Vec::from_iter(suite.problems.iter().filter(failed).cloned());
        let has_inputs = suite.own().is_none_or(|problem| problem.package.generator.is_some());
        (has_inputs && !problems.is_empty()).then_some(Self::ExplainFailure { problems, model })
    }
}

/// Why a search is made.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum SearchKind {
    AfterFailure,
    Hunt,
}

impl SearchKind {
    /// Where it waits for a core, after a grading that waited in `lane`.
    pub fn lane_after(self, lane: Lane) -> Lane {
        if lane == Lane::Student && self != Self::Hunt { Lane::StudentSearch } else { Lane::BulkSearch }
    }
}

impl Search {
    pub fn kind(&self) -> SearchKind {
        if self.is_hunt() { SearchKind::Hunt } else { SearchKind::AfterFailure }
    }

    fn is_hunt(&self) -> bool {
        matches!(self.aim, Aim::Hunt)
    }
}

impl Grader {
    pub(super) async fn search(&self, search: &Search, core: &mut Core) -> Result<Option<Counterexample>> {
        let Search { program, suite, settings, aim } = search;
        let mut program = self.on_core(&**program, core);
        program.take_turn().await;
        let budget = if search.is_hunt() { HUNT } else { SEARCH };
        if let Some(problem) = suite.own() {
            return counterexample(GeneratorSpace::new(problem, settings), &mut program, settings, budget)
                .await;
        }
        let (names, bounds, model) = match aim {
            Aim::ExplainFailure { problems, model } => (problems, bounds_of_groups(suite, settings), *model),
            Aim::Hunt => (&suite.problems, vec![Bounds::default()], None),
        };
        for name in names {
            let problem = problems::find(name)?;
            let area = SearchArea {
                problem,
                bounds: bounds.clone(),
                samples: small_samples(suite, problem.id()).await?,
                model: model
                    .filter(|(modelled, _)| modelled.id() == problem.id())
                    .map(|(_, variant)| variant),
                is_hunt: search.is_hunt(),
            };
            let space = BuiltInSpace::new(area, budget).await?;
            if let Some(found) = counterexample(space, &mut program, settings, budget).await? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Why the problem's generator is of no use, if it gives no usable input. It waits for a core.
    pub async fn check_generator(&self, problem: &OwnProblem, settings: &Settings) -> Result<Option<String>> {
        let _core = self.core_for_a_batch().await;
        GeneratorSpace::new(problem, settings).generator_fault(&mut self.tool_runner()).await
    }

    /// A test that one of the package's examples fails, and that is valid with `arguments`. It waits for a core.
    pub async fn test_that_catches(
        &self,
        example: &Tool,
        problem: &OwnProblem,
        settings: &Settings,
        arguments: &Arguments,
    ) -> Result<Option<GeneratedTest>> {
        let mut core = self.core_for_a_batch().await;
        let Ok(program) = self.tools.compile(problem, example, settings.python).await? else {
            return Ok(None);
        };
        let mut program = self.on_core(&*program, &mut core);
        let mut space = GeneratorSpace::new(problem, settings);
        let Some(found) = find_failing_input(&mut space, &mut program, settings, HUNT).await? else {
            return Ok(None);
        };
        let input = problem.file_holding(&found.solved.input)?;
        let fits = program.tools.validate(problem, &input, std::slice::from_ref(arguments)).await?;
        Ok(fits.ok().map(|arguments| GeneratedTest { arguments, ..found.solved }))
    }
}

async fn counterexample(
    mut space: impl SearchSpace,
    program: &mut ProgramOnCore<'_>,
    settings: &Settings,
    budget: Budget,
) -> Result<Option<Counterexample>> {
    let found = find_failing_input(&mut space, program, settings, budget).await?;
    Ok(found.map(|FailingInput { solved, comparison }| {
        let (input, answer) = space.show(&solved);
        Counterexample { input, answer, given: comparison.given, message: comparison.message }
    }))
}
