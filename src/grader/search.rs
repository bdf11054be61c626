//! The search for a counterexample, which follows a score as work of its own.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::feedback::Model;
use super::hunt::{self, SearchSpace, is_wrong_or_crash};
use super::on_core::ProgramOnCore;
use super::own::OwnJudge;
use super::{Core, Grader, Lane, LoadedSuite};
use crate::model::{CaseOutcome, Counterexample, Label, ProblemId, Result, SAMPLE_GROUP, Settings};
use crate::problems::{self, Bounds, Instance};
use crate::runner::Program;

/// Only so many samples, of so many numbers, are tried as counterexamples.
const SAMPLES_TRIED: usize = 20;
const SAMPLE_NUMBERS: usize = 100;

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
        let mut program = ProgramOnCore::new(&**program, core);
        program.take_turn(|| {}).await;
        if let Some(problem) = suite.own() {
            let budget = if search.is_hunt() { hunt::HUNT } else { hunt::SEARCH };
            return OwnJudge::new(self, problem, settings).counterexample(&mut program, budget).await;
        }
        let (names, bounds, model) = match aim {
            Aim::ExplainFailure { problems, model } => (problems, bounds_of_groups(suite, settings), *model),
            Aim::Hunt => (&suite.problems, vec![Bounds::default()], None),
        };
        for name in names {
            let problem = problems::find(name)?;
            let id = problem.id();
            let space = SearchSpace {
                problem,
                bounds: bounds.clone(),
                samples: small_samples(suite, id).await?,
                model: model.filter(|(own, _)| own.id() == id).map(|(_, variant)| variant),
                is_hunt: search.is_hunt(),
            };
            if let Some(found) = hunt::find(space, &mut program, settings).await? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

fn bounds_of_groups(suite: &LoadedSuite, settings: &Settings) -> Vec<Bounds> {
    let hidden = suite.groups.iter().filter(|group| group.name != SAMPLE_GROUP);
    let bounds: Vec<Bounds> = hidden.map(|group| Bounds::of_group(&settings.bounds, &group.name)).collect();
    if settings.bounds.is_empty() || bounds.is_empty() { vec![Bounds::default()] } else { bounds }
}

async fn small_samples(suite: &Arc<LoadedSuite>, problem: ProblemId) -> Result<Vec<Instance>> {
    let mut samples = Vec::new();
    for (index, case) in suite.cases.iter().enumerate() {
        if &*case.group == SAMPLE_GROUP && case.problem == problem && samples.len() < SAMPLES_TRIED {
            samples.extend(
                suite.small_instance(index).await?.filter(|sample| sample.values.len() < SAMPLE_NUMBERS),
            );
        }
    }
    Ok(samples)
}
