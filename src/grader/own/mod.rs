//! Judges a teacher's own problem. Each of its programs has a sandbox of its own, and every input and
//! output is a file.
//!
//! What a checker does wrong is an [`Error::Internal`], and so a judge error.

mod batch;
mod checking;
mod counterexample;
mod interaction;
mod running;
mod shrinking;
mod tries;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::OnceCell;

pub use self::batch::{Batched, SolvedInput};
pub use self::checking::Judged;
use self::counterexample::Generated;
use super::{Grader, ending};
use crate::local_files::{LocalFile, Staging};
use crate::model::text::shorten;
use crate::model::*;
use crate::runner::{Call, Conditions, Executor, Program};
use crate::sandbox::{Outcome, Resources};

/// For one run of a checker, a validator or a generator, unless the package says otherwise.
const TOOL_SECONDS: u64 = 20;
const TOOL_MEMORY_MIB: u64 = 2048;
const TOOL_OUTPUT_MIB: u64 = 64;

/// An input from outside the suite is tried with no more than this many of its cases' arguments.
const MOST_ARGUMENTS: usize = 16;

/// The most that is passed on of what a package's program says.
const MESSAGE_BYTES: usize = 1000;

/// Where a problem's files are read from.
#[async_trait]
pub trait FileSource: Send + Sync {
    async fn file(&self, digest: Digest) -> Result<Arc<LocalFile>>;

    /// A folder for more temporary files.
    fn scratch(&self) -> &Path;
}

#[async_trait]
impl FileSource for Staging {
    async fn file(&self, digest: Digest) -> Result<Arc<LocalFile>> {
        self.get(digest)
    }

    fn scratch(&self) -> &Path {
        &self.scratch
    }
}

/// One version of a teacher's own problem, ready to grade on.
pub struct OwnProblem {
    pub package: Package,
    /// In the suite's order.
    pub cases: Vec<CaseData>,
    pub files: Arc<dyn FileSource>,
    /// What the generator has given so far, which one student's search leaves for the next.
    generated: Vec<OnceCell<Option<Generated>>>,
    /// Of the words of each small input of the suite.
    small_inputs: OnceCell<HashSet<Digest>>,
}

/// An input with its answer, on this machine's disk.
pub struct LoadedCase {
    pub input: Arc<LocalFile>,
    pub answer: Arc<LocalFile>,
    pub arguments: Arguments,
}

impl OwnProblem {
    pub fn new(package: Package, cases: Vec<CaseData>, files: Arc<dyn FileSource>) -> Self {
        let generated =
            vec![OnceCell::new(); if package.generator.is_some() { counterexample::KEPT_INPUTS } else { 0 }];
        Self { package, cases, files, generated, small_inputs: OnceCell::new() }
    }

    pub async fn load(&self, index: usize) -> Result<LoadedCase> {
        let CaseData { input, answer, arguments, .. } = &self.cases[index];
        let input = self.files.file(*input).await?;
        let answer = self.files.file(*answer).await?;
        Ok(LoadedCase { input, answer, arguments: arguments.clone() })
    }

    /// An input is valid if it would be in any group. The last groups are the widest, so they come first.
    pub fn all_arguments(&self) -> Vec<Arguments> {
        let mut seen = HashSet::new();
        let distinct =
            self.cases.iter().rev().map(|case| &case.arguments).filter(|arguments| seen.insert(*arguments));
        distinct.take(MOST_ARGUMENTS).cloned().collect()
    }

    fn tool_limits(&self) -> Resources {
        Resources {
            cpu: Duration::from_secs(self.package.tool_seconds.unwrap_or(TOOL_SECONDS)),
            memory_bytes: self.package.tool_memory_mib.unwrap_or(TOOL_MEMORY_MIB) * MIB as u64,
            output_bytes: TOOL_OUTPUT_MIB * MIB as u64,
        }
    }

    fn file_holding(&self, text: &str) -> Result<Arc<LocalFile>> {
        LocalFile::holding(self.files.scratch(), text.as_bytes()).map(Arc::new)
    }
}

impl Grader {
    /// The inner error is the compiler's words.
    pub(super) async fn compile_tool(
        &self,
        problem: &OwnProblem,
        tool: &Tool,
    ) -> Result<Result<Arc<dyn Program>, String>> {
        self.compile_in(problem, tool, None).await
    }

    /// An example stands for a student's program, so it gets the Python that the suite has chosen.
    pub(super) async fn compile_in(
        &self,
        problem: &OwnProblem,
        tool: &Tool,
        python: Option<Python>,
    ) -> Result<Result<Arc<dyn Program>, String>> {
        let key = (tool.digest(), python == Some(Python::Pypy));
        let compile = async {
            let mut files = Vec::new();
            for PackageFile { name, digest } in &tool.files {
                let source = problem.files.file(*digest).await?.head(usize::MAX)?.into();
                files.push(SourceFile { file_name: name.clone(), source });
            }
            Result::<_>::Ok(self.runner.compile_tool(&files, python).await?.program.map(Arc::from))
        };
        let compiled = self.tools.get_or_load(key, compile).await?;
        if compiled.is_err() {
            self.tools.remove(key);
        }
        Ok(compiled)
    }

    /// Gives the compiler's words if it does not compile. It waits for a core.
    pub async fn check_compiles(&self, problem: &OwnProblem, tool: &Tool) -> Result<Option<String>> {
        let _core = self.core_for_a_batch().await;
        Ok(self.compile_tool(problem, tool).await?.err())
    }
}

/// Runs one problem's programs, one at a time, and keeps their sandboxes open.
pub struct OwnJudge<'a> {
    grader: &'a Grader,
    pub problem: &'a OwnProblem,
    settings: &'a Settings,
    executors: HashMap<Digest, Box<dyn Executor>>,
    /// It finds out whether a program that failed had written the right answer by then.
    pub explains: bool,
    /// Of all the runs of the package's programs.
    tools_cost: Duration,
}

impl<'a> OwnJudge<'a> {
    pub fn new(grader: &'a Grader, problem: &'a OwnProblem, settings: &'a Settings) -> Self {
        Self {
            grader,
            problem,
            settings,
            executors: HashMap::new(),
            explains: false,
            tools_cost: Duration::ZERO,
        }
    }

    pub fn close_sandboxes(&mut self) {
        self.executors.clear();
    }

    async fn call(&mut self, tool: &Tool, call: Call) -> Result<Outcome> {
        let conditions = Conditions::plain(self.problem.tool_limits());
        let outcome = self.executor(tool).await?.call(&conditions, call).await?;
        self.tools_cost += outcome.cost();
        Ok(outcome)
    }

    async fn executor(&mut self, tool: &Tool) -> Result<&mut dyn Executor> {
        let executor = match self.executors.remove(&tool.digest()) {
            Some(executor) => executor,
            None => {
                let refused = |words| Error::Internal(format!("{} does not compile: {words}", tool.name));
                self.grader.compile_tool(self.problem, tool).await?.map_err(refused)?.executor().await?
            }
        };
        Ok(&mut **self.executors.entry(tool.digest()).or_insert(executor))
    }
}

/// How one of a package's programs ended, when that was not as it should.
fn how_it_ended(outcome: &Outcome, limits: Resources) -> Result<String> {
    let failure = ending::failure(outcome, limits)?;
    Ok(failure.map_or("exited with status 0".into(), |(_, how)| shorten(&how, MESSAGE_BYTES).into()))
}

/// What a package's program says, unless that is nothing.
fn message(words: &str) -> Option<String> {
    Some(words.trim()).filter(|words| !words.is_empty()).map(|words| shorten(words, MESSAGE_BYTES).into())
}
