//! Validates and solves many inputs, on every core that is free.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures_util::future::try_join_all;

use super::{Judged, LoadedCase, OwnJudge, OwnProblem};
use crate::grader::Grader;
use crate::local_files::LocalFile;
use crate::model::{Arguments, Result, Settings};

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
    Solved(LoadedCase, Option<Judged>),
}

impl Grader {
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
            let mut judge = OwnJudge::new(self, problem, settings);
            let mut done = Vec::new();
            while next.load(Relaxed) < inputs.len() {
                let _core = self.core_for_a_batch().await;
                let place = next.fetch_add(1, Relaxed);
                let Some(input) = inputs.get(place) else { break };
                let solved = judge.solve_batched(input).await?;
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

impl OwnJudge<'_> {
    pub(super) async fn solve_batched(&mut self, batched: &Batched) -> Result<SolvedInput> {
        let arguments = match self.validate(&batched.input, &batched.arguments).await? {
            Ok(_) if !batched.needs_answer => return Ok(SolvedInput::Valid),
            Ok(arguments) => arguments,
            Err(cause) => return Ok(SolvedInput::Invalid(cause)),
        };
        let case = match self.solve(&batched.input, &arguments).await? {
            Ok(answer) => LoadedCase { input: batched.input.clone(), answer, arguments },
            Err(cause) => return Ok(SolvedInput::Unsolved(cause)),
        };
        let judged = match &batched.expected {
            Some(expected) => Some(self.check(&case, expected.clone()).await?),
            None => None,
        };
        Ok(SolvedInput::Solved(case, judged))
    }
}
