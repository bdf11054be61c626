//! A [`Job`] in, a [`Grading`] out. It knows no database, no student and no due time.

mod case_runner;
mod feedback;
mod hunt;
mod program;
mod progress;
mod skipping;
mod suite;
mod tries;

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub use self::progress::{Listener, Step};
pub use self::suite::{InputSource, LoadedSuite, SuiteSource};
pub use self::tries::{OwnInput, TryJob};
use crate::model::{Digest, Error, Grading, Result, Settings, SheetAnswer, SourceFile};
use crate::runner::Runner;
use crate::scoring;
use crate::tasks::{blocking, contain_panic};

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
}

/// The right to keep one core busy.
pub struct Core(#[expect(dead_code, reason = "it is only held")] OwnedSemaphorePermit);

impl Grader {
    pub fn new(runner: Arc<dyn Runner>, suites: Arc<dyn SuiteSource>) -> Self {
        let core_count = std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
        Self { runner, suites, cores: Arc::new(Semaphore::new(core_count)), core_count }
    }

    pub fn core_count(&self) -> usize {
        self.core_count
    }

    pub async fn free_core(&self) -> Result<Core> {
        self.cores.clone().acquire_owned().await.map(Core).map_err(|_| Error::Stopped)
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
