//! Hints. None changes a score, even by failing.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::common_errors::ErrorEvidence;
use super::suite::{InstanceBatch, LoadedSuite};
use crate::model::{CaseOutcome, Grading, Hint, Result, TestCase};
use crate::problems::{Problem, Variant};
use crate::scoring::{Diagnosis, MistakeSearch, format_error};
use crate::tasks::contain_panic;

/// A known mistake that answers as a submission did.
pub type Model = (&'static dyn Problem, &'static Variant);

pub async fn unless_it_fails<T>(feedback: impl Future<Output = Result<T>>) -> Option<T> {
    let warn = |error: &_| tracing::warn!(%error, "the score is final, but the feedback is incomplete");
    contain_panic(feedback).await.inspect_err(warn).ok()
}

pub async fn common_error(evidence: ErrorEvidence) -> Option<Hint> {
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
    if let Some(hint) = format_error(&suite.cases, &grading.outcomes, source) {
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
