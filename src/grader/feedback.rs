//! Hints and counterexamples. Neither changes a score, even by failing.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::hunt::{self, SearchSpace, is_wrong_or_crash};
use super::own::OwnJudge;
use super::slips::Evidence;
use super::suite::InstanceBatch;
use super::{Grader, LoadedSuite};
use crate::model::{
    CaseOutcome, Counterexample, Grading, Hint, Label, ProblemId, Result, SAMPLE_GROUP, Settings, TestCase,
};
use crate::problems::{self, Bounds, Instance, Problem, Variant};
use crate::runner::Program;
use crate::scoring::{Diagnosis, MistakeSearch, slip_of_form};
use crate::tasks::contain_panic;

/// A known mistake that answers as a submission did.
type Model = (&'static dyn Problem, &'static Variant);

/// Only so many samples, of so many numbers, are tried as counterexamples.
const SAMPLES_TRIED: usize = 20;
const SAMPLE_NUMBERS: usize = 100;

async fn unless_it_fails<T>(feedback: impl Future<Output = Result<T>>) -> Option<T> {
    let warn = |error: &_| tracing::warn!(%error, "the score stands, but its feedback is incomplete");
    contain_panic(feedback).await.inspect_err(warn).ok()
}

pub async fn slip(evidence: Evidence) -> Option<Hint> {
    unless_it_fails(evidence.hint()).await?
}

pub async fn add_hint(
    grading: &mut Grading,
    suite: &Arc<LoadedSuite>,
    source: Option<&str>,
) -> Option<Model> {
    let Diagnosis { hint, model } = unless_it_fails(diagnose(grading, suite, source)).await??;
    grading.hint = Some(hint);
    model
}

async fn diagnose(
    grading: &Grading,
    suite: &Arc<LoadedSuite>,
    source: Option<&str>,
) -> Result<Option<Diagnosis>> {
    if let Some(hint) = slip_of_form(&suite.cases, &grading.outcomes, source) {
        return Ok(Some(Diagnosis { hint, model: None }));
    }
    let search = MistakeSearch::new(&suite.cases, &grading.outcomes);
    if search.is_over() {
        return Ok(None);
    }
    let (search, _) = suite.examine((search, grading.outcomes.clone()), narrow).await?;
    Ok(search.finish())
}

fn narrow(
    (search, outcomes): &mut (MistakeSearch, Arc<Vec<CaseOutcome>>),
    cases: &[TestCase],
    InstanceBatch { first, instances }: &InstanceBatch,
) -> ControlFlow<()> {
    let from_first = &outcomes[outcomes.partition_point(|outcome| outcome.index < *first)..];
    let in_batch =
        from_first.iter().map_while(|outcome| Some((outcome, instances.get(outcome.index - first)?)));
    let answers = in_batch.filter_map(|(outcome, instance)| {
        Some((outcome.given.as_deref()?, &cases[outcome.index], instance.as_ref()))
    });
    search.narrow(answers.collect());
    if search.is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// For a program that passed, only if `may_hunt`.
pub async fn add_counterexample(
    grader: &Grader,
    grading: &mut Grading,
    program: &dyn Program,
    suite: &Arc<LoadedSuite>,
    settings: &Settings,
    model: Option<Model>,
    may_hunt: bool,
) {
    if !grading.verdict.passed() {
        let search = explain_failure(grader, &grading.outcomes, program, suite, settings, model);
        grading.counterexample = unless_it_fails(search).await.flatten();
    } else if may_hunt && let Some(found) = unless_it_fails(hunt(grader, program, suite, settings)).await {
        grading.message = Counterexample::after_hunt(&found, grading.message.take());
        grading.counterexample = found;
    }
}

/// A small input within the suite's own bounds.
async fn explain_failure(
    grader: &Grader,
    outcomes: &[CaseOutcome],
    program: &dyn Program,
    suite: &Arc<LoadedSuite>,
    settings: &Settings,
    model: Option<Model>,
) -> Result<Option<Counterexample>> {
    let failed = |name: &&Label| {
        outcomes
            .iter()
            .any(|outcome| suite.cases[outcome.index].problem == **name && is_wrong_or_crash(outcome.verdict))
    };
    for name in Vec::from_iter(suite.problems.iter().filter(failed)) {
        if let Some(problem) = suite.own() {
            return OwnJudge::new(grader, problem, settings).counterexample(program, hunt::SEARCH).await;
        }
        let id = problems::find(name)?.id();
        let space = SearchSpace {
            problem: problems::find(name)?,
            bounds: bounds_of_groups(suite, settings),
            samples: small_samples(suite, id).await?,
            model: model.filter(|(problem, _)| problem.id() == id).map(|(_, variant)| variant),
            is_hunt: false,
        };
        if let Some(found) = hunt::find(space, program, settings).await? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// An input from anywhere in the problem's range.
pub async fn hunt(
    grader: &Grader,
    program: &dyn Program,
    suite: &Arc<LoadedSuite>,
    settings: &Settings,
) -> Result<Option<Counterexample>> {
    if let Some(problem) = suite.own() {
        return OwnJudge::new(grader, problem, settings).counterexample(program, hunt::HUNT).await;
    }
    for name in &suite.problems {
        let id = problems::find(name)?.id();
        let space = SearchSpace {
            problem: problems::find(name)?,
            bounds: vec![Bounds::default()],
            samples: small_samples(suite, id).await?,
            model: None,
            is_hunt: true,
        };
        if let Some(found) = hunt::find(space, program, settings).await? {
            return Ok(Some(found));
        }
    }
    Ok(None)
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
