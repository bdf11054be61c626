//! A [`Job`] in, a [`Grading`] out. It knows no database, no student and no due time.

mod case_queue;
mod case_runner;
mod cores;
mod ending;
mod feedback;
mod hunt;
mod on_core;
mod own;
mod program;
mod progress;
mod search;
mod skipping;
mod slips;
mod suite;
mod task;
mod tries;

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::cores::Cores;
pub use self::cores::{Core, Lane};
pub use self::own::{Batched, FileSource, LoadedCase, OwnProblem, SolvedInput};
pub use self::progress::{Listener, Step};
pub use self::search::{Search, SearchKind};
pub use self::skipping::Extent;
pub use self::suite::{Content, InputSource, LoadedSuite, SuiteSource};
pub use self::task::{Done, GraderTask, Searched};
pub use self::tries::{OwnInput, TryJob};
use crate::cache::Cache;
use crate::model::{Digest, Grading, Result, Settings, SheetAnswer, SourceFile};
use crate::runner::{Program, Runner, languages};
use crate::scoring;
use crate::tasks::{blocking, contain_panic};

/// How many of the packages' programs are kept compiled.
const KEPT_TOOLS: u64 = 100;

/// A daemon that is started for a moment need not warm up.
const BEFORE_WARMING_UP: Duration = Duration::from_secs(2);

/// All that is needed to grade one submission, as plain data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub work: JobWork,
    /// Of the suite's groups, cases and inputs.
    pub suite: Digest,
    pub settings: Settings,
    /// If the program passes, look for a counterexample all the same.
    pub hunt: bool,
}

/// What a job is to grade.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    cores: Cores,
    /// Packages' programs, by their digests and whether they are for PyPy.
    tools: Cache<(Digest, bool), Result<Arc<dyn Program>, String>>,
}

/// What came of a job.
struct Graded {
    grading: Grading,
    /// Present if there is a counterexample to look for, which the grading does not wait for.
    search: Option<Search>,
}

impl From<Grading> for Graded {
    fn from(grading: Grading) -> Self {
        Self { grading, search: None }
    }
}

impl Grader {
    /// It uses all of the machine's `cores` unless it is told how many, and at least one.
    pub fn new(runner: Arc<dyn Runner>, suites: Arc<dyn SuiteSource>, cores: Option<usize>) -> Self {
        let all = || std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
        let cores = Cores::new(cores.unwrap_or_else(all).max(1));
        let tools = Cache::new(KEPT_TOOLS);
        Self { runner, suites, cores, tools }
    }

    pub fn core_count(&self) -> usize {
        self.cores.count
    }

    /// Puts a new job in line for a core.
    pub fn ask_for_a_core(&self, lane: Lane) -> Core {
        self.cores.ask(lane)
    }

    pub async fn free_core(&self, lane: Lane) -> Core {
        let mut core = self.ask_for_a_core(lane);
        core.take_turn().await;
        core
    }

    /// For a teacher's work on a problem, all of which they wait for.
    async fn core_for_a_batch(&self) -> Core {
        let core = self.free_core(Lane::Bulk).await;
        core.never_sink();
        core
    }

    /// Each step waits for a core that no grading wants.
    pub async fn warm_up(&self) {
        tokio::time::sleep(BEFORE_WARMING_UP).await;
        let core = self.free_core(Lane::BulkSearch).await;
        self.runner.prepare_speed_ups().await;
        drop(core);
        for language in languages::toolchains() {
            let _core = self.free_core(Lane::BulkSearch).await;
            self.runner.warm_up(language).await;
        }
    }

    /// Any failure, even a panic, is a judge error and never a mark.
    async fn grade(&self, job: Job, core: &mut Core, listener: Listener<'_>) -> Graded {
        let graded = async {
            let suite = self.suites.suite(job.suite).await?;
            match job.work {
                JobWork::Program(files) => {
                    self.grade_program(&files, suite, job.settings, job.hunt, core, listener).await
                }
                JobWork::Sheet(answers) => grade_sheet(answers, suite, job.settings).await.map(Graded::from),
            }
        };
        contain_panic(graded).await.unwrap_or_else(|cause| Grading::judge_error(cause).into())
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
