//! The inputs of a built-in problem. They start from the samples and from generated cases, never from a hidden one.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use super::space::{Budget, Proposal, SearchSpace};
use crate::grader::case::Test;
use crate::grader::on_core::ProgramOnCore;
use crate::grader::suite::LoadedSuite;
use crate::model::{Label, ProblemId, Result, SAMPLE_GROUP, Settings};
use crate::problems::{Bounds, Instance, Problem, Rng, Variant, find_catchers};
use crate::tasks::blocking;

/// Only so many samples, of so many numbers, are tried as counterexamples.
const SAMPLES_TRIED: usize = 20;
const SAMPLE_NUMBERS: usize = 100;

/// Inputs are generated within the bounds of this many of the last groups.
const GROUPS_TRIED: usize = 4;

/// What is known about where a counterexample may lie.
pub struct SearchArea {
    pub problem: &'static dyn Problem,
    /// What is found must lie within one of these.
    pub bounds: Vec<Bounds>,
    pub samples: Vec<Instance>,
    /// A known mistake that answered as the program did. It is far quicker to ask.
    pub model: Option<&'static Variant>,
    /// The program passed, so look harder.
    pub is_hunt: bool,
}

impl SearchArea {
    fn allows(&self, instance: &Instance) -> bool {
        self.bounds.iter().any(|bounds| bounds.breach(instance).is_none())
    }

    fn instance(&self, values: Vec<i64>) -> Instance {
        Instance { problem: self.problem, values }
    }

    /// A search may wait long for its turns, so it keeps only the inputs that it could come to.
    fn stages_within(&self, budget: Budget) -> Vec<Vec<Instance>> {
        let mut seen = HashSet::new();
        let mut is_of_use =
            |instance: &Instance| self.allows(instance) && seen.insert(instance.values.clone());
        let cut = |stage: Vec<Instance>| stage.into_iter().filter(&mut is_of_use).take(budget.runs).collect();
        self.stages().into_iter().map(cut).collect()
    }

    /// Inputs to try, the likeliest first, in stages that each have a budget.
    fn stages(&self) -> Vec<Vec<Instance>> {
        const ROUNDS: usize = 300;
        let problem = self.problem;
        let mut rng = Rng::new(b"counterexample");
        let widest = self.bounds.iter().rev().take(GROUPS_TRIED);
        let small_then_wide: Vec<Bounds> =
            widest.clone().map(|bounds| bounds.small(problem)).chain(widest.cloned()).collect();

        let mut inputs = Vec::from_iter(self.fails_the_model(&small_then_wide, &mut rng));
        inputs.extend(self.samples.clone());
        for bounds in (0..ROUNDS).flat_map(|_| &small_then_wide) {
            inputs.extend(problem.tricky(&mut rng, bounds).map(|values| self.instance(values)));
        }
        if !self.is_hunt {
            return vec![inputs];
        }
        let variants = problem.mistakes().iter().flat_map(|mistake| &mistake.variants);
        let catchers = find_catchers(
            problem,
            &Bounds::default(),
            variants.map(|variant| (variant, 2)).collect(),
            &mut rng,
        );
        let tiny = problem.tiny_inputs().into_iter().map(|values| self.instance(values));
        vec![tiny.collect(), catchers.into_iter().map(|values| self.instance(values)).chain(inputs).collect()]
    }

    /// The smallest input that the known mistake gets wrong, within the first bounds that have one.
    fn fails_the_model(&self, bounds: &[Bounds], rng: &mut Rng) -> Option<Instance> {
        let problem = self.problem;
        let model = self.model?;
        let first =
            bounds.iter().find_map(|bounds| find_catchers(problem, bounds, vec![(model, 1)], rng).pop())?;
        let still_fails = |simpler: &Instance| {
            self.allows(simpler) && model(&simpler.values) != problem.answer(&simpler.values)
        };
        Some(self.instance(first).shrunk(still_fails))
    }
}

/// The inputs of a [`SearchArea`] that are still to be tried.
pub struct BuiltInSpace {
    area: SearchArea,
    later_stages: std::vec::IntoIter<Vec<Instance>>,
    stage: std::vec::IntoIter<Instance>,
}

impl BuiltInSpace {
    /// Generates every stage's inputs, off the async threads.
    pub async fn new(area: SearchArea, budget: Budget) -> Result<Self> {
        blocking(move |_| {
            let later_stages = area.stages_within(budget).into_iter();
            Ok(Self { area, later_stages, stage: Default::default() })
        })
        .await
    }
}

impl SearchSpace for BuiltInSpace {
    type Input = Vec<i64>;
    /// The answer is quick to work out when it is needed.
    type Solved = Instance;

    fn next_stage(&mut self) -> bool {
        let Some(stage) = self.later_stages.next() else { return false };
        self.stage = stage.into_iter();
        true
    }

    async fn propose(&mut self, _: &mut ProgramOnCore<'_>) -> Result<Proposal<Instance>> {
        Ok(self.stage.next().map_or(Proposal::EndOfStage, Proposal::Try))
    }

    /// Simplifying knows the problem, so it does better than any further proposal.
    fn note_failure(&mut self, _: &Instance) {
        self.stage = Default::default();
    }

    fn simplify<'a>(&'a self, failing: &'a Instance) -> Box<dyn Iterator<Item = Vec<i64>> + Send + 'a> {
        Box::new(failing.simpler().filter(|simpler| self.area.allows(simpler)).map(|simpler| simpler.values))
    }

    async fn solve(&self, values: Vec<i64>, _: &mut ProgramOnCore<'_>) -> Result<Option<Instance>> {
        Ok(Some(self.area.instance(values)))
    }

    fn input(solved: &Instance) -> &Vec<i64> {
        &solved.values
    }

    async fn test(&self, solved: &Instance) -> Result<Test<'_>> {
        let answer = solved.problem.answer(&solved.values);
        Ok(Test::built_in(solved.problem, Cow::Owned(solved.clean_form().into()), answer.0))
    }

    fn show(&self, solved: &Instance) -> (String, Label) {
        (solved.clean_form(), solved.problem.answer(&solved.values).into())
    }
}

pub fn bounds_of_groups(suite: &LoadedSuite, settings: &Settings) -> Vec<Bounds> {
    let hidden = suite.groups.iter().filter(|group| group.name != SAMPLE_GROUP);
    let bounds: Vec<Bounds> = hidden.map(|group| Bounds::of_group(&settings.bounds, &group.name)).collect();
    if settings.bounds.is_empty() || bounds.is_empty() { vec![Bounds::default()] } else { bounds }
}

pub async fn small_samples(suite: &Arc<LoadedSuite>, problem: ProblemId) -> Result<Vec<Instance>> {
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
