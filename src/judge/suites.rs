//! Suites as grading needs them: built-in ones made on first use, and recent ones kept in memory.

use std::pin::pin;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::TryStreamExt;
use tokio::sync::OnceCell;

use super::upload::solve;
use super::{Judge, blocking};
use crate::model::*;
use crate::problems::built_in::{self, REVISION};
use crate::problems::{self, Instance, LARGEST_MODELLED};
use crate::scoring::{self, LONGEST_SAMPLE};
use crate::store::{NewUpload, Store};

const KEPT_SUITES: usize = 4;

/// Of one suite's inputs, this much is kept. The rest is read each time.
const KEPT_INPUT_BYTES: usize = 32 * MIB;

pub struct LoadedSuite {
    pub suite: Suite,
    pub cases: Vec<CaseResult>,
    store: Store,
    inputs: OnceCell<Vec<CleanInput>>,
    instances: OnceCell<Arc<[Option<Instance>]>>,
}

pub(super) struct CleanInput {
    digest: blake3::Hash,
    kept: Option<Bytes>,
}

fn instance(case: &CaseResult, input: &[u8]) -> Result<Instance> {
    let problem = case.problem.map(|problem| problems::find(problem.0)).transpose()?;
    let parsed =
        problems::parse(input, problem).map_err(|fault| Error::Internal(fault.describe(&case.name)))?;
    Ok(parsed.instance)
}

async fn clean_form(case: CaseResult, input: Bytes) -> Result<Bytes> {
    let small = input.len() < 4096;
    let clean = move || Ok(instance(&case, &input)?.clean_form().into());
    if small { clean() } else { blocking(move |_| clean()).await }
}

impl LoadedSuite {
    pub(super) async fn inputs(&self) -> Result<&[CleanInput]> {
        let load = || async {
            let (mut inputs, mut bytes) = (Vec::new(), 0);
            let mut stored = pin!(self.store.cases_with_inputs(self.suite.run, 0));
            while let Some((case, input)) = stored.try_next().await? {
                let clean = clean_form(case, input).await?;
                bytes += clean.len();
                inputs.push(CleanInput {
                    digest: blake3::hash(&clean),
                    kept: (bytes <= KEPT_INPUT_BYTES).then_some(clean),
                });
            }
            Ok(inputs)
        };
        self.inputs.get_or_try_init(load).await.map(Vec::as_slice)
    }

    /// The input of `cases[index]`, as programs get it.
    pub async fn clean_input(&self, index: usize) -> Result<Bytes> {
        let case = &self.cases[index];
        match self.inputs().await?.get(index).and_then(|input| input.kept.clone()) {
            Some(kept) => Ok(kept),
            None => clean_form(case.clone(), self.store.input(self.suite.run, case.sequence).await?).await,
        }
    }

    /// The input of each case, or `None` where that is too large to model a mistake on.
    pub async fn instances(&self) -> Result<Arc<[Option<Instance>]>> {
        let load = || async {
            let small =
                |input: &CleanInput| input.kept.clone().filter(|kept| kept.len() <= 21 * LARGEST_MODELLED);
            let (cases, inputs): (_, Vec<_>) =
                (self.cases.clone(), self.inputs().await?.iter().map(small).collect());
            let read = |(case, input): (CaseResult, Option<Bytes>)| {
                instance(&case, &input?).ok().filter(|read| read.values.len() <= LARGEST_MODELLED)
            };
            blocking(move |_| Ok(cases.into_iter().zip(inputs).map(read).collect())).await
        };
        self.instances.get_or_try_init(load).await.cloned()
    }

    /// Each case with a digest that is the same however its input was laid out.
    pub async fn digests(&self) -> Result<Vec<(&CaseResult, blake3::Hash)>> {
        Ok(self.cases.iter().zip(self.inputs().await?.iter().map(|input| input.digest)).collect())
    }
}

pub(super) fn refuse_reserved(name: &SuiteName) -> Result<()> {
    match built_in::find_built_in(name.as_str()) {
        Some(_) => Err(Error::invalid(
            "suite",
            format!("the name {name} is reserved for a built-in suite; choose another"),
        )),
        None => Ok(()),
    }
}

impl Judge {
    /// The newest version, unless one is named. A built-in suite is stored if it is not yet.
    pub async fn suite(&self, name: &SuiteName, version: Option<i64>) -> Result<Suite> {
        if built_in::find_built_in(name.as_str()).is_some() {
            let request_id = RequestId::new(format!("built-in suite {name}, revision {REVISION}"))?;
            if !self.store.has_request(&request_id).await? {
                let (cases, plan) = generate(name.clone(), name.clone(), None).await?;
                self.save_suite(Some(request_id), "built in".into(), cases, plan).await?;
            }
        }
        self.store.suite(name, version).await
    }

    /// Up to `most` suites whose names sort after `after`. It stores nothing.
    pub async fn suites(&self, after: &str, most: i64) -> Result<Vec<Suite>> {
        let mut suites = Vec::new();
        for name in self.store.suite_names(after, most).await? {
            suites.push(self.store.suite(&name, None).await?);
        }
        for (problem, built_in) in built_in::built_in_suites().filter(|(_, built_in)| built_in.name > after) {
            let name = SuiteName::new(built_in.name)?;
            if suites.iter().all(|suite| suite.name != name) {
                let (cases, plan) = generate(name.clone(), name.clone(), None).await?;
                let groups = groups_of(&cases, &plan)?;
                let (cases, problems, settings) = (cases.len() as i64, vec![problem.id()], plan.settings);
                suites.push(Suite {
                    name,
                    version: 0,
                    run: RunId(0),
                    created: None,
                    built_in: true,
                    settings,
                    cases,
                    problems,
                    groups,
                });
            }
        }
        suites.sort_by(|a, b| a.name.cmp(&b.name));
        suites.truncate(most as usize);
        Ok(suites)
    }

    /// A new suite like a built-in one, from a seed that is then forgotten.
    pub async fn create_suite(&self, name: SuiteName, from: SuiteName, settings: Settings) -> Result<Suite> {
        refuse_reserved(&name)?;
        if self.store.suite(&name, None).await.is_ok() {
            return Err(Error::Conflict(format!("the suite {name} exists already; choose another name")));
        }
        let (cases, plan) = generate(name.clone(), from.clone(), Some(random_hex(32)?)).await?;
        let plan = SuitePlan { settings: settings.over(plan.settings), ..plan };
        let run = self.save_suite(None, format!("made from {from}"), cases, plan).await?;
        self.store.suite(&name, run.suite_version).await
    }

    /// Stores cases that the judge made itself, in one commit.
    pub(super) async fn save_suite(
        &self,
        request_id: Option<RequestId>,
        source: String,
        cases: Vec<NewCase>,
        plan: SuitePlan,
    ) -> Result<Run> {
        let groups = groups_of(&cases, &plan)?;
        let (results, inputs) = solve(1, cases, self.limits).await?;
        if let Some(broken) = results.iter().find(|case| !case.verdict.passed()) {
            return Err(Error::Internal(format!("a generated case is not valid: {:?}", broken.message)));
        }
        let upload = NewUpload { request_id, source: Some(source), suite: Some(plan.name.clone()) };
        Ok(self
            .store
            .upload_whole(upload, results, inputs, crate::store::Ending::Saved(plan, groups))
            .await?
            .0)
    }

    pub(super) async fn load_suite(&self, name: &SuiteName, version: i64) -> Result<Arc<LoadedSuite>> {
        let mut kept = self.suites.lock().await;
        let loaded = match kept
            .iter()
            .position(|loaded| loaded.suite.name == *name && loaded.suite.version == version)
        {
            Some(place) => kept.remove(place),
            None => {
                let suite = self.store.suite(name, Some(version)).await?;
                let cases = self.store.run_cases(suite.run, None, 0, i64::MAX).await?;
                Arc::new(LoadedSuite {
                    suite,
                    cases,
                    store: self.store.clone(),
                    inputs: OnceCell::new(),
                    instances: OnceCell::new(),
                })
            }
        };
        kept.insert(0, loaded.clone());
        kept.truncate(KEPT_SUITES);
        Ok(loaded)
    }

    pub async fn statement(&self, name: &SuiteName, version: i64) -> Result<String> {
        const MOST_SAMPLES: usize = 100;
        let loaded = self.load_suite(name, version).await?;
        let mut samples = Vec::new();
        for case in loaded.cases.iter().filter(|case| case.group == SAMPLE_GROUP).take(MOST_SAMPLES) {
            let input = self.store.input(loaded.suite.run, case.sequence).await?;
            if let Some(answer) = case.answer.filter(|_| input.len() <= LONGEST_SAMPLE) {
                samples.push((instance(case, &input)?, answer));
            }
        }
        Ok(scoring::statement(&loaded.suite, &samples))
    }
}

async fn generate(
    name: SuiteName,
    from: SuiteName,
    secret: Option<String>,
) -> Result<(Vec<NewCase>, SuitePlan)> {
    let (problem, built_in) = built_in::find_built_in(from.as_str()).ok_or_else(|| {
        let names = text::list(built_in::built_in_suites().map(|(_, suite)| suite.name), "or");
        Error::invalid(
            "from",
            format!("expected the built-in suite {names}, found {}", text::quote(from.as_str())),
        )
    })?;
    let generated = blocking(move |_| Ok(built_in.generate(problem, secret.as_deref()))).await?;
    let settings = Settings { bounds: generated.bounds, ..Settings::default() };
    Ok((generated.cases, SuitePlan { name, points: generated.points, settings }))
}

fn groups_of(cases: &[NewCase], plan: &SuitePlan) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    for case in cases {
        match groups.iter_mut().rev().find(|group| group.name == case.group) {
            Some(group) => group.cases += 1,
            None => groups.push(Group { name: case.group.clone(), cases: 1, points: None }),
        }
    }
    scoring::assign_points(&mut groups, &plan.points).map_err(Error::Internal)?;
    Ok(groups)
}
