//! Looks for a small input that a program gets wrong.
//!
//! A student may see what is found, and their program steers the shrinking. So every search starts
//! from samples and generated cases, never from a hidden one.

use std::collections::HashSet;
use std::time::Duration;

use super::case_runner::CaseRunner;
use super::ending::TimeOut;
use super::on_core::ProgramOnCore;
use crate::model::{Counterexample, Result, Settings, Verdict};
use crate::problems::{Bounds, Instance, Problem, Rng, Variant, find_catchers};
use crate::scoring::Comparison;
use crate::tasks::blocking;

/// The most that one stage may take. No clock is read, so a busy machine finds the same.
#[derive(Clone, Copy)]
pub struct Budget {
    pub runs: usize,
    /// Of CPU time, and of any sleep.
    pub time: Duration,
}

pub const SEARCH: Budget = Budget { runs: 200, time: Duration::from_secs(5) };
pub const SHRINK: Budget = Budget { runs: 1500, time: Duration::from_secs(3) };
pub const HUNT: Budget = Budget { runs: 500, time: Duration::from_secs(30) };

/// Inputs are generated within the bounds of this many of the last groups.
const GROUPS_TRIED: usize = 4;

/// What is known about where a counterexample may lie.
pub struct SearchSpace {
    pub problem: &'static dyn Problem,
    /// What is found must lie within one of these.
    pub bounds: Vec<Bounds>,
    pub samples: Vec<Instance>,
    /// A known mistake that answered as the program did. It is far quicker to ask.
    pub model: Option<&'static Variant>,
    /// The program passed, so look harder.
    pub is_hunt: bool,
}

pub fn is_wrong_or_crash(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::NoAnswer)
}

impl SearchSpace {
    fn allows(&self, instance: &Instance) -> bool {
        self.bounds.iter().any(|bounds| bounds.breach(instance).is_none())
    }

    fn instance(&self, values: Vec<i64>) -> Instance {
        Instance { problem: self.problem, values }
    }

    fn budget(&self) -> Budget {
        if self.is_hunt { HUNT } else { SEARCH }
    }

    /// A search may wait long for its turns, so it keeps only the inputs that it could come to.
    fn stages_within_budget(&self) -> Vec<Vec<Instance>> {
        let mut seen = HashSet::new();
        let mut is_of_use =
            |instance: &Instance| self.allows(instance) && seen.insert(instance.values.clone());
        let cut = |stage: Vec<Instance>| {
            stage.into_iter().filter(&mut is_of_use).take(self.budget().runs).collect()
        };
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

/// Tries inputs on a program, each only once.
struct Tester<'a, 'b> {
    runner: CaseRunner,
    program: &'a mut ProgramOnCore<'b>,
    tried: HashSet<Vec<i64>>,
}

/// Where a stage's budget runs out.
#[derive(Clone, Copy)]
struct StageEnd {
    tried: usize,
    time: Duration,
}

impl Tester<'_, '_> {
    fn end_of(&self, budget: Budget) -> StageEnd {
        StageEnd { tried: self.tried.len() + budget.runs, time: self.program.cost + budget.time }
    }

    async fn failure(&mut self, instance: &Instance) -> Result<Option<Comparison>> {
        let input = instance.clean_form();
        let answer = instance.problem.answer(&instance.values);
        let ran = self.runner.run(self.program, input.as_bytes(), answer.0, TimeOut::Believe).await?;
        Ok(Some(ran.comparison).filter(|comparison| is_wrong_or_crash(comparison.verdict)))
    }

    async fn first_failing(
        &mut self,
        inputs: impl Iterator<Item = Instance>,
        end: StageEnd,
    ) -> Result<Option<Instance>> {
        for instance in inputs {
            if self.tried.len() >= end.tried || self.program.cost > end.time {
                break;
            }
            if self.tried.insert(instance.values.clone()) && self.failure(&instance).await?.is_some() {
                return Ok(Some(instance));
            }
        }
        Ok(None)
    }

    async fn shrink(&mut self, mut smallest: Instance, space: &SearchSpace) -> Result<Instance> {
        let end = self.end_of(SHRINK);
        loop {
            let simpler = smallest.simpler().filter(|simpler| space.allows(simpler));
            match self.first_failing(simpler, end).await? {
                Some(simpler) => smallest = simpler,
                None => return Ok(smallest),
            }
        }
    }
}

pub async fn find(
    space: SearchSpace,
    program: &mut ProgramOnCore<'_>,
    settings: &Settings,
) -> Result<Option<Counterexample>> {
    let (stages, space) = blocking(move |_| Ok((space.stages_within_budget(), space))).await?;
    let runner = CaseRunner::new(space.problem, settings);
    let mut tester = Tester { runner, program, tried: HashSet::new() };
    for stage in stages {
        let end = tester.end_of(space.budget());
        let Some(failing) = tester.first_failing(stage.into_iter(), end).await? else { continue };
        let smallest = tester.shrink(failing, &space).await?;
        // A program that does not fail it again has given no counterexample.
        let Some(Comparison { given, message, .. }) = tester.failure(&smallest).await? else { break };
        let answer = space.problem.answer(&smallest.values).into();
        return Ok(Some(Counterexample { input: smallest.clean_form(), answer, given, message }));
    }
    Ok(None)
}
