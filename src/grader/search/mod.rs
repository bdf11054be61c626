//! The search for a counterexample, which follows a score as work of its own.
//!
//! `find` has the one loop. What differs between problems is a `SearchSpace`, which proposes and simplifies inputs.

mod built_in;
mod calls;
mod find;
mod generator;
mod inferred;
mod new_tests;
mod simplify;
mod space;
mod stages;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::built_in::{BuiltInSpace, SearchArea, bounds_of_groups, small_samples};
use self::calls::{CallSpace, has_calls_to_vary};
use self::find::{FailingInput, find_failing_input};
use self::generator::GeneratorSpace;
use self::inferred::{InferredSpace, may_be_inferred};
use self::space::{Budget, HUNT, SEARCH, SearchSpace, is_endless, is_wrong_or_crash};
use super::Grader;
use super::case::{Symptoms, Test, prepare};
use super::common_errors::ErrorEvidence;
use super::cores::{Core, Lane};
use super::feedback::{Model, unless_it_fails};
use super::on_core::ProgramOnCore;
use super::own_problem::{GeneratedTest, OwnProblem};
use super::suite::LoadedSuite;
use crate::model::{Arguments, CaseOutcome, Counterexample, Hint, Label, Result, Settings, TestKind, Tool};
use crate::problems::{self, Bounds};
use crate::runner::Program;

/// A program that is compiled and scored, and what to look for in it.
pub struct Search {
    pub(super) program: Box<dyn Program>,
    pub(super) suite: Arc<LoadedSuite>,
    pub(super) settings: Settings,
    pub(super) aim: Aim,
    pub(super) evidence: ErrorEvidence,
}

/// What came of a search.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Searched {
    pub found: Option<Counterexample>,
    /// It says more than the grading's hint, and replaces it.
    pub hint: Option<Hint>,
    /// It was a hunt, and ran to its end.
    pub has_hunted: bool,
}

/// What a search looks for.
pub(super) enum Aim {
    /// A counterexample within the suite's own bounds, for one of the problems that the program failed.
    ExplainFailure {
        problems: Vec<Label>,
        model: Option<Model>,
        /// The place of the first case that it failed. One that students may see comes before any other.
        first_failure: usize,
        is_endless: bool,
    },
    /// Only a hint. The program passed, but perhaps only because its unset variables were zero.
    CheckMemory,
    /// A counterexample anywhere in a problem's range, for a program that passed.
    Hunt,
    /// Nothing new. The grading that this one replaces failed in the same way, so its counterexample is kept.
    Keep(Counterexample),
}

impl Aim {
    /// `None` if nothing more could show why it failed.
    pub fn after_failure(
        suite: &LoadedSuite,
        settings: &Settings,
        outcomes: &[CaseOutcome],
        model: Option<Model>,
        evidence: &ErrorEvidence,
    ) -> Option<Self> {
        let is_exercise = suite.is_exercise();
        let is_telling = |verdict| is_wrong_or_crash(verdict) || (is_exercise && is_endless(verdict));
        let failures = || outcomes.iter().filter(|outcome| is_telling(outcome.verdict));
        let failed = |name: &&Label| failures().any(|outcome| suite.cases[outcome.index].problem == **name);
        let problems = Vec::from_iter(suite.problems.iter().filter(failed).cloned());
        let first_failure =
            failures().min_by_key(|outcome| !settings.shows(&suite.cases[outcome.index].group))?.index;
        let is_endless = failures().all(|outcome| is_endless(outcome.verdict));
        let has_inputs = match suite.own() {
            Some(problem) if problem.package.generator.is_some() => !is_endless,
            Some(problem) if !problem.cases[first_failure].kind.is_output() => has_calls_to_vary(problem),
            own => own.is_none_or(may_be_inferred),
        };
        (has_inputs || (is_exercise && evidence.can_be_instrumented())).then_some(Self::ExplainFailure {
            problems,
            model,
            first_failure,
            is_endless,
        })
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

    fn budget(&self) -> Budget {
        if self.is_hunt() { HUNT } else { SEARCH }
    }

    /// Chooses the test on which to run an instrumented build of a C or C++ exercise, and says whether the student
    /// may see that test. A counterexample that was `found` is used in place of a hidden test.
    async fn test_to_instrument(&self, found: Option<&Counterexample>) -> Result<Option<(Test<'_>, bool)>> {
        let Self { suite, settings, aim, evidence, .. } = self;
        if !suite.is_exercise() || !evidence.can_be_instrumented() {
            return Ok(None);
        }
        let index = match aim {
            Aim::Hunt | Aim::Keep(_) => return Ok(None),
            Aim::ExplainFailure { first_failure, .. } => *first_failure,
            Aim::CheckMemory => suite.cases.iter().position(|case| settings.shows(&case.group)).unwrap_or(0),
        };
        let is_shown = settings.shows(&suite.cases[index].group);
        if !is_shown
            && let Some(found) = found
            && let Some(problem) = suite.own()
        {
            let case = problem.unanswered_text(&found.input, problem.cases[index].arguments.clone()).await?;
            return Ok(Some((Test::own(problem, case), true)));
        }
        Ok(Some((prepare::case(suite, index).await?, is_shown)))
    }

    /// The inputs come from the problem's generator, or else from its calls, or else from the shape of its tests.
    async fn find_in_own_problem(
        &self,
        problem: &OwnProblem,
        program: &mut ProgramOnCore<'_>,
    ) -> Result<Option<Found>> {
        let Self { suite, settings, aim, .. } = self;
        let (failed, is_endless) = match aim {
            Aim::ExplainFailure { first_failure, is_endless, .. } => (Some(*first_failure), *is_endless),
            _ => (None, false),
        };
        let budget = self.budget();
        if problem.package.generator.is_some() && !is_endless {
            return counterexample(GeneratorSpace::new(problem, settings), program, settings, budget).await;
        }
        if has_calls_to_vary(problem) && failed.is_none_or(|index| !problem.cases[index].kind.is_output()) {
            let failed = failed.filter(|&index| problem.cases[index].kind == TestKind::Call);
            let space = CallSpace::new(suite, problem, settings, failed, is_endless).await?;
            return counterexample(space, program, settings, budget).await;
        }
        let space = InferredSpace::new(problem, settings, is_endless, &mut program.tools).await?;
        match space {
            Some(space) => counterexample(space, program, settings, budget).await,
            None => Ok(None),
        }
    }
}

impl Grader {
    pub(super) async fn search(&self, search: &Search, core: &mut Core) -> Result<Searched> {
        let Search { settings, aim, .. } = search;
        if let Aim::Keep(found) = aim {
            return Ok(Searched { found: Some(found.clone()), ..Searched::default() });
        }
        let found = self.find_counterexample(search, core).await?;
        let mut searched = Searched { found: None, hint: None, has_hunted: search.is_hunt() };
        let mut evidence = search.evidence.clone();
        if let Some(Found { counterexample, symptoms }) = found {
            if !evidence.has_a_visible_failure() {
                evidence.add_public(symptoms);
                searched.hint = evidence.clone().explanation().await?;
            }
            searched.found = Some(counterexample);
        }
        let to_instrument = search.test_to_instrument(searched.found.as_ref()).await?;
        let Some((test, is_public)) = to_instrument else { return Ok(searched) };
        let instrumented =
            self.instrumented_hint(&*search.program, evidence, &test, is_public, settings, core);
        searched.hint = unless_it_fails(instrumented).await.flatten().or(searched.hint);
        Ok(searched)
    }

    async fn find_counterexample(&self, search: &Search, core: &mut Core) -> Result<Option<Found>> {
        let Search { program, suite, settings, aim, .. } = search;
        let (names, model) = match aim {
            Aim::ExplainFailure { problems, model, .. } => (problems, *model),
            Aim::Hunt => (&suite.problems, None),
            Aim::CheckMemory | Aim::Keep(_) => return Ok(None),
        };
        let mut program = self.on_core(&**program, core);
        program.take_turn().await;
        if let Some(problem) = suite.own() {
            return search.find_in_own_problem(problem, &mut program).await;
        }
        let budget = search.budget();
        let bounds =
            if search.is_hunt() { vec![Bounds::default()] } else { bounds_of_groups(suite, settings) };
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

    /// Whether the shape of a problem's tests is clear enough to make more inputs of. It waits for a core.
    pub async fn can_infer_inputs(&self, problem: &OwnProblem, settings: &Settings) -> Result<bool> {
        let _core = self.core_for_a_batch().await;
        Ok(InferredSpace::new(problem, settings, false, &mut self.tool_runner()).await?.is_some())
    }

    /// A test that one of the package's examples fails, and that is valid with `arguments`. It waits for a core.
    pub async fn test_that_catches(
        &self,
        example: &Tool,
        suite: &LoadedSuite,
        problem: &OwnProblem,
        settings: &Settings,
        arguments: &Arguments,
    ) -> Result<Option<GeneratedTest>> {
        let mut core = self.core_for_a_batch().await;
        let Ok(program) = self.tools.compile(problem, example, settings.python).await? else {
            return Ok(None);
        };
        let mut program = self.on_core(&*program, &mut core);
        if problem.package.generator.is_none() && has_calls_to_vary(problem) {
            let mut space = CallSpace::new(suite, problem, settings, None, false).await?;
            let found = find_failing_input(&mut space, &mut program, settings, HUNT).await?;
            return Ok(found.map(|found| found.solved.1));
        }
        let mut space = GeneratorSpace::new(problem, settings);
        let Some(found) = find_failing_input(&mut space, &mut program, settings, HUNT).await? else {
            return Ok(None);
        };
        let input = problem.file_holding(&found.solved.input)?;
        let fits = program.tools.validate(problem, &input, std::slice::from_ref(arguments)).await?;
        Ok(fits.ok().map(|arguments| GeneratedTest { arguments, ..found.solved }))
    }
}

/// A counterexample, and what the program did on it.
struct Found {
    counterexample: Counterexample,
    symptoms: Option<Symptoms>,
}

async fn counterexample(
    mut space: impl SearchSpace,
    program: &mut ProgramOnCore<'_>,
    settings: &Settings,
    budget: Budget,
) -> Result<Option<Found>> {
    let found = find_failing_input(&mut space, program, settings, budget).await?;
    Ok(found.map(|FailingInput { solved, run }| {
        let (input, answer) = space.show(&solved);
        let given = run.judgement.longer_output.or(run.judgement.comparison.given);
        let counterexample =
            Counterexample { input, answer, given, message: run.judgement.comparison.message };
        Found { counterexample, symptoms: run.symptoms }
    }))
}
