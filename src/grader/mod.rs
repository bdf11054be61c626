//! A [`Job`] in, a `Grading` out. It knows no database, no student and no due time.

mod alphabet;
mod assembly;
mod batch;
mod case;
mod case_queue;
mod common_errors;
mod console;
mod console_keys;
mod console_memory;
mod cores;
mod ending;
mod feedback;
mod file_plan;
mod grading;
mod instrumented;
mod job;
mod known_results;
mod on_core;
mod own_problem;
mod progress;
mod replay;
mod reuse;
mod search;
mod skipping;
mod source_rules;
mod suite;
mod task;
mod test_listing;
mod time_outs;
mod tools;
mod tries;
mod varying;

use std::sync::Arc;
use std::time::Duration;

pub use self::batch::{Batched, SolvedInput};
pub use self::console_keys::ConsoleKeys;
use self::cores::Cores;
pub use self::cores::{Core, Lane};
pub use self::file_plan::{included_for, is_a_driver};
pub use self::job::{ConsoleJob, CustomInput, EarlierGrading, Job, JobWork, TryJob, TryPlan};
pub use self::known_results::MOST_KNOWN_CASES;
use self::on_core::ProgramOnCore;
pub use self::own_problem::{FileSource, LoadedCase, OwnProblem};
pub use self::progress::{GradingStep, Listener};
pub use self::search::{Search, SearchKind, Searched};
pub use self::skipping::Extent;
pub use self::suite::{InputSource, LoadedSuite, SuiteContent, SuiteSource};
pub use self::task::{GraderTask, TaskResult};
pub use self::test_listing::{ListedTest, TestListing};
pub use self::tools::CallResult;
use self::tools::{ToolCompiler, ToolRunner};
use crate::runner::{Program, Runner};

/// A daemon that is started for a moment need not warm up.
const BEFORE_WARMING_UP: Duration = Duration::from_secs(2);

/// Grades jobs on this machine's cores.
pub struct Grader {
    runner: Arc<dyn Runner>,
    suites: Arc<dyn SuiteSource>,
    cores: Cores,
    tools: ToolCompiler,
    console_memory: console_memory::ConsoleMemory,
}

impl Grader {
    /// It uses all of the machine's `cores` unless it is told how many, and at least one.
    pub fn new(runner: Arc<dyn Runner>, suites: Arc<dyn SuiteSource>, cores: Option<usize>) -> Self {
        let all = || std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
        let cores = Cores::new(cores.unwrap_or_else(all).max(1));
        let tools = ToolCompiler::new(runner.clone());
        Self { runner, suites, cores, tools, console_memory: Default::default() }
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
        for language in self.runner.languages().toolchains() {
            let _core = self.free_core(Lane::BulkSearch).await;
            self.runner.warm_up(language).await;
        }
    }

    fn tool_runner(&self) -> ToolRunner<'_> {
        ToolRunner::new(&self.tools)
    }

    /// For a program that has just been compiled.
    fn on_core<'a>(&'a self, program: &'a dyn Program, core: &'a mut Core) -> ProgramOnCore<'a> {
        ProgramOnCore::new(program, core, self.tool_runner())
    }
}
