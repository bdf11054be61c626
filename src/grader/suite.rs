//! A suite as grading needs it. Its cases are in memory, and only so much of their inputs.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;
use std::ops::ControlFlow;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use tokio::sync::{Mutex, OnceCell};

use super::own_problem::OwnProblem;
use crate::cache::Cache;
use crate::model::{CaseData, Digest, Error, Group, Label, MIB, PackageFile, Result, Settings, TestCase};
use crate::problems::{self, Instance, LARGEST_MODELLED};
use crate::scoring::Scheme;
use crate::tasks::blocking;

/// This much is kept of the inputs as programs get them, and as much again of them as numbers.
const KEPT_BYTES: usize = 32 * MIB;

/// The suites in memory have no more than this many cases between them, unless one alone has.
const KEPT_CASES: u64 = 1_200_000;

/// A suite may keep many MiB of inputs however few its cases, so no more than this many are kept.
const KEPT_SUITES: u64 = 4;

/// These keep their inputs on disk.
const KEPT_OWN_PROBLEMS: u64 = 32;

const BATCH_CASES: usize = 4096;

/// Where a grader gets the suite that a job names.
#[async_trait]
pub trait SuiteSource: Send + Sync {
    async fn suite(&self, digest: Digest) -> Result<Arc<LoadedSuite>>;
}

/// Where a suite's inputs are read from, byte for byte.
#[async_trait]
pub trait InputSource: Send + Sync {
    /// The inputs of the cases from `first` on: at least one, and at most `most` or a few MiB.
    async fn read(&self, first: usize, most: usize) -> Result<Vec<Bytes>>;
}

/// One version of a suite, ready to grade on.
pub struct LoadedSuite {
    pub groups: Vec<Group>,
    pub problems: Vec<Label>,
    pub cases: Vec<TestCase>,
    content: SuiteContent,
    /// The first inputs, as programs get them.
    clean_inputs: OnceCell<Vec<Bytes>>,
    kept_batches: Mutex<KeptBatches>,
    input_digests: OnceCell<Vec<u128>>,
}

/// Where a suite's inputs are, and how outputs are judged.
pub enum SuiteContent {
    BuiltIn(Box<dyn InputSource>),
    Own(Box<OwnProblem>),
}

/// The inputs of some cases in a row. Each is `None` if it is too large to model a mistake on.
pub struct InstanceBatch {
    pub first: usize,
    pub instances: Vec<Option<Instance>>,
}

/// The batches that fit in memory, by their first case.
#[derive(Default)]
struct KeptBatches {
    by_first: HashMap<usize, Arc<InstanceBatch>>,
    bytes: usize,
}

impl LoadedSuite {
    pub fn new(
        groups: Vec<Group>,
        problems: Vec<Label>,
        cases: Vec<TestCase>,
        content: SuiteContent,
    ) -> Self {
        Self {
            groups,
            problems,
            cases,
            content,
            clean_inputs: OnceCell::new(),
            kept_batches: Mutex::default(),
            input_digests: OnceCell::new(),
        }
    }

    /// An empty cache, which keeps as many suites as memory allows.
    pub fn cache<K: Copy + Eq + Hash>() -> Cache<K, Arc<Self>> {
        Cache::weighing(KEPT_CASES, |suite| {
            let most_like_it = if suite.own().is_some() { KEPT_OWN_PROBLEMS } else { KEPT_SUITES };
            (suite.cases.len() as u64).clamp(KEPT_CASES / most_like_it, KEPT_CASES)
        })
    }

    /// Present if it is of a teacher's own problem. Its inputs are then files, which the methods below do not read.
    pub fn own(&self) -> Option<&OwnProblem> {
        match &self.content {
            SuiteContent::BuiltIn(_) => None,
            SuiteContent::Own(problem) => Some(problem),
        }
    }

    pub fn is_exercise(&self) -> bool {
        self.own().is_some_and(|problem| problem.package.is_exercise)
    }

    /// The files of `cases[index]`, if it has any. Cases with the same files are the same test.
    pub fn case_files(&self, index: usize) -> Option<&CaseData> {
        self.own().map(|problem| &problem.cases[index])
    }

    /// Where each test has data files of its own, a run on any other input gets those of the first visible test.
    pub fn visible_data_files(&self, settings: &Settings) -> &[PackageFile] {
        let first_shown = self.cases.iter().position(|case| settings.shows(&case.group));
        first_shown.and_then(|index| self.case_files(index)).map_or(&[], |files| &files.data_files)
    }

    pub fn scheme<'a>(&'a self, settings: &'a Settings) -> Scheme<'a> {
        Scheme { groups: &self.groups, rules: &settings.scoring, cases: &self.cases }
    }

    /// Some inputs from `first` on, byte for byte.
    pub async fn stored_inputs(&self, first: usize) -> Result<Vec<Bytes>> {
        self.read_stored(first, BATCH_CASES).await
    }

    async fn read_stored(&self, first: usize, most: usize) -> Result<Vec<Bytes>> {
        let inputs = match &self.content {
            SuiteContent::BuiltIn(source) => {
                Some(source.read(first, most).await?).filter(|inputs| !inputs.is_empty())
            }
            SuiteContent::Own(_) => None,
        };
        inputs.ok_or_else(|| Error::Internal(format!("the input of test {} is missing", first + 1)))
    }

    /// Reads some inputs from `first` on, and gives what `convert` makes of each.
    async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        first: usize,
        most: usize,
        convert: fn(Instance) -> T,
    ) -> Result<Vec<T>> {
        let suite = self.clone();
        let inputs = self.read_stored(first, most).await?;
        let parse = move |(case, input): (&TestCase, Bytes)| {
            problems::parse_stored(&input, &case.problem, &case.name).map(convert)
        };
        blocking(move |_| suite.cases[first..].iter().zip(inputs).map(parse).collect()).await
    }

    /// Loads the inputs that are kept for programs, if that has not been done.
    pub async fn first_inputs(self: &Arc<Self>) -> Result<&[Bytes]> {
        let load = || async {
            let mut kept = Vec::new();
            let mut bytes = 0;
            while self.own().is_none() && kept.len() < self.cases.len() {
                for input in self.read(kept.len(), BATCH_CASES, clean_form).await? {
                    bytes += input.len() + size_of::<Bytes>();
                    if bytes > KEPT_BYTES {
                        return Ok(kept);
                    }
                    kept.push(input);
                }
            }
            Ok(kept)
        };
        self.clean_inputs.get_or_try_init(load).await.map(Vec::as_slice)
    }

    /// The input of `cases[index]`, as programs get it.
    pub async fn clean_input(self: &Arc<Self>, index: usize) -> Result<Cow<'_, [u8]>> {
        match self.first_inputs().await?.get(index) {
            Some(kept) => Ok(Cow::Borrowed(kept)),
            None => Ok(Cow::Owned(self.read(index, 1, clean_form).await?.remove(0).into())),
        }
    }

    /// The input of `cases[index]`, unless it is too large to model a mistake on.
    pub async fn small_instance(self: &Arc<Self>, index: usize) -> Result<Option<Instance>> {
        Ok(self.read(index, 1, if_small).await?.remove(0))
    }

    /// Shows `step` every input in order, off the async threads, unless it breaks off.
    pub async fn examine<State: Send + 'static>(
        self: &Arc<Self>,
        mut state: State,
        step: fn(&mut State, &[TestCase], &InstanceBatch) -> ControlFlow<()>,
    ) -> Result<State> {
        let mut next = 0;
        let mut flow = ControlFlow::Continue(());
        while next < self.cases.len() && flow.is_continue() {
            let suite = self.clone();
            let batch = self.batch_from(next).await?;
            next += batch.instances.len();
            (flow, state) = blocking(move |_| Ok((step(&mut state, &suite.cases, &batch), state))).await?;
        }
        Ok(state)
    }

    async fn batch_from(self: &Arc<Self>, first: usize) -> Result<Arc<InstanceBatch>> {
        let mut kept = self.kept_batches.lock().await;
        if let Some(batch) = kept.by_first.get(&first) {
            return Ok(batch.clone());
        }
        let instances = self.read(first, BATCH_CASES, if_small).await?;
        let numbers: usize = instances.iter().flatten().map(|instance| instance.values.capacity()).sum();
        let bytes = size_of_val(&instances[..]) + numbers * size_of::<i64>();
        let batch = Arc::new(InstanceBatch { first, instances });
        if kept.bytes + bytes <= KEPT_BYTES {
            kept.bytes += bytes;
            kept.by_first.insert(first, batch.clone());
        }
        Ok(batch)
    }

    /// Each case's name, with a digest that is the same however its input was laid out.
    pub async fn named_inputs(self: &Arc<Self>) -> Result<Vec<(&str, u128)>> {
        let digest =
            |instance| u128::from_le_bytes(blake3::hash(&clean_form(instance)).as_bytes().as_chunks().0[0]);
        let load = || async {
            let mut digests = Vec::new();
            while digests.len() < self.cases.len() {
                digests.extend(self.read(digests.len(), BATCH_CASES, digest).await?);
            }
            Ok::<_, Error>(digests)
        };
        let digests = self.input_digests.get_or_try_init(load).await?;
        Ok(self.cases.iter().map(|case| &*case.name).zip(digests.iter().copied()).collect())
    }
}

fn clean_form(instance: Instance) -> Bytes {
    instance.clean_form().into()
}

fn if_small(instance: Instance) -> Option<Instance> {
    (instance.values.len() <= LARGEST_MODELLED).then_some(instance)
}
