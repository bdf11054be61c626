//! Hints, counterexamples and audits. None of them ever changes a score.

use std::sync::Arc;

use futures_util::TryStreamExt;

use super::hunt::{self, Quarry};
use super::outcome::Trial;
use super::suites::{LoadedSuite, refuse_reserved};
use super::{Judge, blocking};
use crate::model::{Audit, Grading, NewCase, Result, SAMPLE_GROUP, SuiteName, SuitePlan};
use crate::problems;
use crate::runner::Program;
use crate::scoring::{Audited, Diagnosis, diagnose};

pub async fn diagnosis(
    grading: &Grading,
    suite: &LoadedSuite,
    source: Option<String>,
) -> Result<Option<Diagnosis>> {
    if grading.verdict.passed() {
        return Ok(None);
    }
    let (cases, instances) = (grading.cases.clone(), suite.instances().await?);
    blocking(move |_| {
        let inputs: Vec<_> =
            cases.iter().map(|case| instances.get(case.sequence as usize - 1)?.as_ref()).collect();
        Ok(diagnose(&cases, &inputs, source.as_deref()))
    })
    .await
}

/// Adds the hint and the counterexample to a program's grading.
pub async fn explain(
    grading: &mut Grading,
    program: &dyn Program,
    source: String,
    suite: &LoadedSuite,
    is_hunt: bool,
) -> Result<()> {
    let (hint, model) =
        diagnosis(grading, suite, Some(source)).await?.map(|found| (found.hint, found.model)).unzip();
    grading.hint = hint;
    let is_hunt = is_hunt && grading.verdict.passed();
    for &id in &suite.suite.problems {
        let fails = grading
            .cases
            .iter()
            .any(|case| case.problem == Some(id) && hunt::is_wrong_or_crash(case.verdict));
        if grading.counterexample.is_some() || !(fails || is_hunt) {
            continue;
        }
        let (problem, instances) = (problems::find(id.0)?, suite.instances().await?);
        let samples = suite
            .cases
            .iter()
            .zip(instances.iter())
            .filter(|(case, _)| case.group == SAMPLE_GROUP && case.problem == Some(id));
        let quarry = Quarry {
            problem,
            bounds: if is_hunt { vec![Default::default()] } else { hunt::bounds_of(&suite.suite) },
            samples: samples
                .filter_map(|(_, instance)| instance.clone())
                .filter(|sample| sample.values.len() < 100)
                .take(20)
                .collect(),
            model: model.flatten().filter(|(of, _)| of.id() == id).map(|(_, variant)| variant),
            is_hunt,
        };
        grading.counterexample =
            hunt::find(quarry, &Trial::new(problem, &suite.suite.settings), &mut *program.executor().await?)
                .await?;
    }
    if is_hunt && grading.counterexample.is_none() {
        grading.message = Some(
            grading.message.iter().map(|note| format!("{note}\n")).collect::<String>()
                + "the hunt found nothing",
        );
    }
    Ok(())
}

async fn examine<T: Send + 'static>(loaded: Arc<LoadedSuite>, look: fn(&Audited) -> T) -> Result<T> {
    let instances = loaded.instances().await?;
    blocking(move |_| {
        Ok(look(&Audited { suite: &loaded.suite, cases: &loaded.cases, instances: &instances }))
    })
    .await
}

impl Judge {
    /// With `fix`, this first saves a version that closes the holes, and audits that.
    pub async fn audit(&self, name: &SuiteName, fix: bool) -> Result<Audit> {
        let mut loaded = self.load_suite(name, self.suite(name, None).await?.version).await?;
        let patches = if fix { examine(loaded.clone(), |suite| suite.patches()).await? } else { Vec::new() };
        let added = patches.len() as i64;
        if added > 0 {
            refuse_reserved(name)?;
            let suite = &loaded.suite;
            let old = self
                .store
                .cases_with_inputs(suite.run, 0)
                .map_ok(|(case, input)| NewCase::from_stored(case, input));
            let cases = [old.try_collect().await?, patches].concat();
            let plan = SuitePlan {
                name: name.clone(),
                points: suite.groups.iter().filter_map(|group| group.points).collect(),
                settings: suite.settings.clone(),
            };
            let run = self.save_suite(None, "audit --fix".into(), cases, plan).await?;
            loaded = self.load_suite(name, run.suite_version.unwrap_or(suite.version)).await?;
        }
        Ok(Audit { added, ..examine(loaded, |suite| suite.audit()).await? })
    }
}
