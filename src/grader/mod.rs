//! A [`Job`] in, a [`Grading`] out. It knows no database, no student and no due time.

mod case_queue;
mod case_runner;
mod ending;
mod feedback;
mod hunt;
mod own;
mod program;
mod progress;
mod skipping;
mod slips;
mod suite;
mod tries;

use std::sync::Arc;

use moka::future::Cache;
use moka::policy::EvictionPolicy;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

pub use self::own::{Batched, FileSource, LoadedCase, OwnProblem, SolvedInput};
pub use self::progress::{Listener, Step};
pub use self::skipping::Extent;
pub use self::suite::{Content, InputSource, LoadedSuite, SuiteSource};
pub use self::tries::{OwnInput, TryJob};
use crate::model::{Digest, Error, Grading, Result, Settings, SheetAnswer, SourceFile};
use crate::runner::{Program, Runner};
use crate::scoring;
use crate::tasks::{blocking, contain_panic};

/// How many of the packages' programs are kept compiled.
const KEPT_TOOLS: u64 = 100;

/// All that is needed to grade one submission, as plain data.
#[derive(Clone, Debug)]
pub struct Job {
    pub work: JobWork,
    /// Of the suite's groups, cases and inputs.
    pub suite: Digest,
    pub settings: Settings,
    /// If the program passes, look for a counterexample all the same.
    pub hunt: bool,
}

/// What a job is to grade.
#[derive(Clone, Debug)]
pub enum JobWork {
    /// The entry point comes first.
    Program(Vec<SourceFile>),
    /// In the order of the suite's cases.
    Sheet(Vec<SheetAnswer>),
}

/// Grades jobs on this machine's cores.
pub struct Grader {
    runner: Arc<dyn Runner>,
    suites: Arc<dyn SuiteSource>,
    /// One permit for each program that may be compiling or running.
    cores: Arc<Semaphore>,
    core_count: usize,
    /// A teacher's long jobs wait here first, so that a student is never behind more than one a core.
    batch_turns: Semaphore,
    /// Packages' programs, by their digests.
    tools: Cache<Digest, Result<Arc<dyn Program>, String>>,
}

/// The right to keep one core busy.
pub struct Core(#[expect(dead_code, reason = "it is only held")] OwnedSemaphorePermit);

impl Grader {
    pub fn new(runner: Arc<dyn Runner>, suites: Arc<dyn SuiteSource>) -> Self {
        let core_count = std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
        let (cores, batch_turns) = (Arc::new(Semaphore::new(core_count)), Semaphore::new(core_count));
        let tools = Cache::builder().max_capacity(KEPT_TOOLS).eviction_policy(EvictionPolicy::lru()).build();
        Self { runner, suites, cores, core_count, batch_turns, tools }
    }

    pub fn core_count(&self) -> usize {
        self.core_count
    }

    pub async fn free_core(&self) -> Result<Core> {
        self.cores.clone().acquire_owned().await.map(Core).map_err(|_| Error::Stopped)
    }

    async fn core_for_a_batch(&self) -> Result<(SemaphorePermit<'_>, Core)> {
        Ok((self.batch_turns.acquire().await.map_err(|_| Error::Stopped)?, self.free_core().await?))
    }

    /// Any failure, even a panic, is a judge error and never a mark.
    pub async fn grade(&self, job: Job, _own_core: &Core, listener: Listener<'_>) -> Grading {
        let graded = async {
            let suite = self.suites.suite(job.suite).await?;
            match job.work {
                JobWork::Program(files) => {
                    self.grade_program(&files, &suite, &job.settings, job.hunt, listener).await
                }
                JobWork::Sheet(answers) => grade_sheet(answers, suite, job.settings).await,
            }
        };
        contain_panic(graded).await.unwrap_or_else(Grading::judge_error)
    }
}

async fn grade_sheet(
    answers: Vec<SheetAnswer>,
    suite: Arc<LoadedSuite>,
    settings: Settings,
) -> Result<Grading> {
    let marked = suite.clone();
    let mark =
        move || scoring::grading(marked.scheme(&settings), scoring::mark_sheet(answers, &marked.cases));
    let mut grading = blocking(move |_| Ok(mark())).await?;
    feedback::add_hint(&mut grading, &suite, None).await;
    Ok(grading)
}
