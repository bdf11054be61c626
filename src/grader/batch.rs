//! A teacher's work on a problem: compiles its tools, and validates and solves many inputs on every free core.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures_util::future::try_join_all;

use super::Grader;
use super::case::Judgement;
use super::case::file::FileTest;
use super::own_problem::{LoadedCase, OwnProblem};
use super::tools::ToolRunner;
use crate::local_files::LocalFile;
use crate::model::{Arguments, PackageFile, Result, Settings, Tool};
use crate::runner::CompileError;
use crate::scoring::prompts::Conversation;

/// One input of a batch.
pub struct Batched {
    pub input: Arc<LocalFile>,
    /// The input is valid if the validators accept it with any one of these.
    pub arguments: Arc<[Arguments]>,
    pub data_files: Vec<PackageFile>,
    /// Whether to run the solution, or only the validators.
    pub needs_answer: bool,
    /// An output to hold against the solution's.
    pub expected: Option<Arc<LocalFile>>,
}

/// What came of one input.
pub enum SolvedInput {
    /// Why a validator rejected the input.
    Invalid(String),
    /// How the solution failed on the input.
    Unsolved(String),
    /// The input is valid, and no answer was asked for.
    Valid,
    /// The case with its answer, and the judgement on the expected output if one was given.
    Solved(LoadedCase, Option<Box<Judgement>>),
}

impl Grader {
    /// Gives the compiler's messages if the tool does not compile. It waits for a core.
    pub async fn check_compiles(&self, problem: &OwnProblem, tool: &Tool) -> Result<Option<CompileError>> {
        let _core = self.core_for_a_batch().await;
        Ok(self.tools.compile(problem, tool, None).await?.err())
    }

    /// How the solution runs on these cases, with typed input. It waits for a core.
    pub async fn conversations(
        &self,
        problem: &OwnProblem,
        settings: &Settings,
        places: &[usize],
    ) -> Result<Vec<Option<Conversation>>> {
        let _core = self.core_for_a_batch().await;
        let mut tools = self.tool_runner();
        let mut conversations = Vec::new();
        for &place in places {
            conversations.push(tools.converse(problem, settings, &problem.load(place).await?).await?);
        }
        Ok(conversations)
    }

    /// The first of these cases on which the solution's outputs in a few runs would not pass for each other.
    /// It waits for a core.
    pub async fn first_varying_case(
        &self,
        problem: &OwnProblem,
        settings: &Settings,
        places: &[usize],
    ) -> Result<Option<usize>> {
        const RUNS: usize = 4;
        let _core = self.core_for_a_batch().await;
        let mut first_runs = HashMap::new();
        for _ in 0..RUNS {
            // A Python keeps its seed for hashing for as long as its sandbox is open.
            let mut tools = self.tool_runner();
            for &place in places {
                let Ok(case) = tools.solve(problem, settings, problem.load(place).await?).await? else {
                    return Ok(None);
                };
                let output = case.answer.clone();
                let first = first_runs.entry(place).or_insert(FileTest { problem, case });
                if !first.check(&mut tools, &output).await?.passed() {
                    return Ok(Some(place));
                }
            }
        }
        Ok(None)
    }

    /// With `stops_at_failure`, the results may end soon after the first input that is invalid or unsolved.
    pub async fn solve_batch(
        &self,
        problem: &OwnProblem,
        settings: &Settings,
        inputs: &[Batched],
        stops_at_failure: bool,
    ) -> Result<Vec<SolvedInput>> {
        let next = &AtomicUsize::new(0);
        let work = |_| async move {
            let mut tools = self.tool_runner();
            let mut done = Vec::new();
            while next.load(Relaxed) < inputs.len() {
                let _core = self.core_for_a_batch().await;
                let place = next.fetch_add(1, Relaxed);
                let Some(input) = inputs.get(place) else { break };
                let solved = solve(input, problem, settings, &mut tools).await?;
                if stops_at_failure && matches!(solved, SolvedInput::Invalid(_) | SolvedInput::Unsolved(_)) {
                    next.store(inputs.len(), Relaxed);
                }
                done.push((place, solved));
            }
            Result::<_>::Ok(done)
        };
        let mut done: Vec<_> =
            try_join_all((0..self.core_count()).map(work)).await?.into_iter().flatten().collect();
        done.sort_by_key(|(place, _)| *place);
        Ok(done.into_iter().map(|(_, solved)| solved).collect())
    }
}

async fn solve(
    batched: &Batched,
    problem: &OwnProblem,
    settings: &Settings,
    tools: &mut ToolRunner<'_>,
) -> Result<SolvedInput> {
    let arguments = match tools.validate(problem, &batched.input, &batched.arguments).await? {
        Ok(_) if !batched.needs_answer => return Ok(SolvedInput::Valid),
        Ok(arguments) => arguments,
        Err(cause) => return Ok(SolvedInput::Invalid(cause)),
    };
    let unanswered = problem.unanswered(batched.input.clone(), arguments, &batched.data_files).await?;
    let case = match tools.solve(problem, settings, unanswered).await? {
        Ok(case) => case,
        Err(cause) => return Ok(SolvedInput::Unsolved(cause)),
    };
    let test = FileTest { problem, case };
    let judgement = match &batched.expected {
        Some(expected) => Some(test.check(tools, expected).await?),
        None => None,
    };
    Ok(SolvedInput::Solved(test.case, judgement.map(Box::new)))
}
