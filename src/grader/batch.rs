//! A teacher's work on a problem: compiles its tools, and validates and solves many inputs on every free core.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures_util::future::try_join_all;

use super::Grader;
use super::case::Judgement;
use super::case::file::FileTest;
use super::own_problem::{LoadedCase, OwnProblem};
use super::tools::ToolRunner;
use crate::local_files::LocalFile;
use crate::model::{Arguments, Result, Settings, Tool};

/// One input of a batch.
pub struct Batched {
    pub input: Arc<LocalFile>,
    /// It is valid if it is so with any of these.
    pub arguments: Arc<[Arguments]>,
    /// Whether to run the solution, or only the validators.
    pub needs_answer: bool,
    /// An output to hold against the solution's.
    pub expected: Option<Arc<LocalFile>>,
}

/// What came of one input.
pub enum SolvedInput {
    /// Each with the cause.
    Invalid(String),
    Unsolved(String),
    Valid,
    /// With how the expected output measures up, if there is one.
    Solved(LoadedCase, Option<Judgement>),
}

impl Grader {
    /// Gives the compiler's messages if the tool does not compile. It waits for a core.
    pub async fn check_compiles(&self, problem: &OwnProblem, tool: &Tool) -> Result<Option<String>> {
        let _core = self.core_for_a_batch().await;
        Ok(self.tools.compile(problem, tool, None).await?.err().map(|error| error.message))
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
    let case = match tools.solve(problem, settings, &batched.input, &arguments).await? {
        Ok(answer) => LoadedCase { input: batched.input.clone(), answer, arguments },
        Err(cause) => return Ok(SolvedInput::Unsolved(cause)),
    };
    let test = FileTest { problem, case };
    let judgement = match &batched.expected {
        Some(expected) => Some(test.check(tools, expected).await?),
        None => None,
    };
    Ok(SolvedInput::Solved(test.case, judgement))
}
