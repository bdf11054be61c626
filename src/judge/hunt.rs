//! Looks for a small input that a program gets wrong.
//!
//! A student may see what is found, and their program steers the shrinking. So every search starts
//! from samples and generated cases, never from a hidden one.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::blocking;
use super::outcome::Trial;
use crate::model::{Counterexample, Result, SAMPLE_GROUP, Suite, Verdict};
use crate::problems::{Bounds, Instance, Problem, Rng, Variant, find_catchers};
use crate::runner::Executor;
use crate::scoring::Comparison;

/// The most runs, and the most time, for one stage.
#[derive(Clone, Copy)]
struct Budget(usize, Duration);

const SEARCH: Budget = Budget(200, Duration::from_secs(5));
const SHRINK: Budget = Budget(200, Duration::from_secs(3));
const HUNT: Budget = Budget(500, Duration::from_secs(30));

pub struct Quarry {
    pub problem: &'static dyn Problem,
    /// What is found must lie within one of these.
    pub bounds: Vec<Bounds>,
    pub samples: Vec<Instance>,
    /// A known mistake that answered as the program did. It is far quicker to ask.
    pub model: Option<&'static Variant>,
    /// The program passed, so look harder.
    pub is_hunt: bool,
}

pub fn bounds_of(suite: &Suite) -> Vec<Bounds> {
    let hidden = suite.groups.iter().filter(|group| group.name != SAMPLE_GROUP);
    let bounds: Vec<Bounds> =
        hidden.map(|group| Bounds::of_group(&suite.settings.bounds, &group.name)).collect();
    if suite.settings.bounds.is_empty() || bounds.is_empty() { vec![Bounds::default()] } else { bounds }
}

pub fn is_wrong_or_crash(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::NoAnswer)
}

impl Quarry {
    fn allows(&self, instance: &Instance) -> bool {
        self.bounds.iter().any(|bounds| bounds.breach(instance).is_none())
    }

    /// Inputs to try, in stages that each have a budget.
    fn stages(&self) -> Vec<Vec<Instance>> {
        let (problem, mut rng) = (self.problem, Rng::new(b"counterexample"));
        let instance = |values| Instance { problem, values };
        let small: Vec<Bounds> =
            self.bounds.iter().rev().take(4).map(|bounds| bounds.small(problem)).collect();
        let widening = || small.iter().chain(self.bounds.iter().rev().take(4));
        let mut likely = Vec::new();
        if let Some(model) = self.model {
            let first = widening()
                .find_map(|bounds| find_catchers(problem, bounds, vec![(model, 1)], &mut rng).pop());
            let fails = |simpler: &Instance| {
                self.allows(simpler) && model(&simpler.values) != problem.answer(&simpler.values)
            };
            likely.extend(first.map(|values| instance(values).shrunk(fails)));
        }
        likely.extend(self.samples.clone());
        let mut varied = Vec::new();
        for (round, bounds) in (0..300).flat_map(|round| widening().map(move |bounds| (round, bounds))) {
            let pool = if round < 5 { &mut likely } else { &mut varied };
            pool.extend(problem.tricky(&mut rng, bounds).map(instance));
        }
        if !self.is_hunt {
            return vec![[likely, varied].concat()];
        }
        let every_variant = problem
            .mistakes()
            .iter()
            .flat_map(|mistake| &mistake.variants)
            .map(|variant| (variant, 2))
            .collect();
        let catchers = find_catchers(problem, &Bounds::default(), every_variant, &mut rng)
            .into_iter()
            .map(instance)
            .collect();
        vec![problem.tiny_inputs().into_iter().map(instance).collect(), [catchers, likely, varied].concat()]
    }
}

struct Prober<'a, 'b> {
    trial: &'a Trial,
    bench: &'a mut (dyn Executor + 'b),
    tried: HashSet<Vec<i64>>,
}

impl Prober<'_, '_> {
    async fn failure(&mut self, instance: &Instance) -> Result<Option<Comparison>> {
        let answer = instance.problem.answer(&instance.values);
        let tried = self.trial.run(self.bench, instance.clean_form().as_bytes(), answer, false).await?;
        Ok(Some(tried.comparison).filter(|comparison| is_wrong_or_crash(comparison.verdict)))
    }

    async fn first_failing(
        &mut self,
        inputs: Vec<Instance>,
        Budget(runs, time): Budget,
        since: (usize, Instant),
    ) -> Result<Option<Instance>> {
        for instance in inputs {
            if self.tried.len() >= since.0 + runs || since.1.elapsed() > time {
                break;
            }
            if self.tried.insert(instance.values.clone()) && self.failure(&instance).await?.is_some() {
                return Ok(Some(instance));
            }
        }
        Ok(None)
    }

    fn now(&self) -> (usize, Instant) {
        (self.tried.len(), Instant::now())
    }
}

pub async fn find(
    quarry: Quarry,
    trial: &Trial,
    bench: &mut (dyn Executor + '_),
) -> Result<Option<Counterexample>> {
    let (stages, quarry) = blocking(move |_| Ok((quarry.stages(), quarry))).await?;
    let mut prober = Prober { trial, bench, tried: HashSet::new() };
    let mut found = None;
    for mut stage in stages {
        if found.is_none() {
            stage.retain(|instance| quarry.allows(instance));
            found =
                prober.first_failing(stage, if quarry.is_hunt { HUNT } else { SEARCH }, prober.now()).await?;
        }
    }
    let Some(mut smallest) = found else { return Ok(None) };
    let since = prober.now();
    loop {
        let simpler = smallest.simpler().filter(|simpler| quarry.allows(simpler)).take(SHRINK.0).collect();
        let Some(simpler) = prober.first_failing(simpler, SHRINK, since).await? else { break };
        smallest = simpler;
    }
    // A program that does not fail it again has given no counterexample.
    let (input, answer) = (smallest.clean_form(), quarry.problem.answer(&smallest.values));
    Ok(prober.failure(&smallest).await?.map(|Comparison { given, message, .. }| Counterexample {
        input,
        answer,
        given,
        message,
    }))
}
