//! Shares one program's cases out among its sandboxes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::case_runner::CaseRunner;
use super::ending::TimeOut;
use super::own::{Judged, OwnJudge};
use super::progress::{Countdown, Listener};
use super::skipping::{Extent, Skipping, skipped};
use super::slips::{Symptoms, Witnesses};
use super::{Grader, LoadedSuite};
use crate::model::{CaseData, CaseOutcome, Error, Label, Result, Settings};
use crate::problems;
use crate::runner::{Executor, Program};

/// How often a submission looks for another idle core.
const LOOK_FOR_A_CORE: Duration = Duration::from_millis(5);

/// The cases that one program has yet to run, shared by all its sandboxes.
pub struct CaseQueue<'a> {
    grader: &'a Grader,
    suite: &'a Arc<LoadedSuite>,
    settings: &'a Settings,
    /// For the built-in problems.
    runners: Vec<(&'a Label, CaseRunner)>,
    all_taken: CancellationToken,
    so_far: Mutex<CasesSoFar<'a>>,
    listener: Listener<'a>,
}

/// How far a [`CaseQueue`] has come.
struct CasesSoFar<'a> {
    next_index: usize,
    /// In the order that they ended.
    outcomes: Vec<CaseOutcome>,
    skipping: Skipping<'a>,
    countdown: Countdown<'a>,
    io_note: Option<String>,
    witnesses: Witnesses,
    /// Packages repeat a case in each subtask that it fits, and it is run only once.
    judged: HashMap<&'a CaseData, Judged>,
}

/// All that came of a [`CaseQueue`].
pub struct CasesRun {
    /// In the suite's order.
    pub outcomes: Vec<CaseOutcome>,
    pub io_note: Option<String>,
    pub witnesses: Witnesses,
}

/// One sandbox of the program, and those of the problem's own programs that go with it.
pub struct Worker<'a> {
    executor: Box<dyn Executor>,
    own_judge: Option<OwnJudge<'a>>,
}

impl<'a> CaseQueue<'a> {
    pub fn new(
        grader: &'a Grader,
        suite: &'a Arc<LoadedSuite>,
        settings: &'a Settings,
        extent: Extent,
        listener: Listener<'a>,
    ) -> Self {
        let runner = |name: &'a Label| Some((name, CaseRunner::new(problems::find(name).ok()?, settings)));
        let so_far = CasesSoFar {
            next_index: 0,
            outcomes: Vec::new(),
            skipping: Skipping::new(suite.scheme(settings), extent),
            countdown: Countdown::new(suite.scheme(settings)),
            io_note: None,
            witnesses: Witnesses::new(&suite.cases),
            judged: HashMap::new(),
        };
        let runners = suite.problems.iter().filter_map(runner).collect();
        Self {
            grader,
            suite,
            settings,
            runners,
            all_taken: CancellationToken::new(),
            so_far: Mutex::new(so_far),
            listener,
        }
    }

    pub async fn worker(&self, program: &dyn Program) -> Result<Worker<'a>> {
        let executor = program.executor().await?;
        Ok(Worker {
            executor,
            own_judge: self.suite.own().map(|problem| OwnJudge::new(self.grader, problem, self.settings)),
        })
    }

    fn so_far(&self) -> MutexGuard<'_, CasesSoFar<'a>> {
        self.so_far.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Whether hundreds are left, and the last few took next to no time.
    pub fn many_quick_ones_are_left(&self) -> bool {
        let so_far = self.so_far();
        let was_quick = |outcome: &CaseOutcome| outcome.usage.is_some_and(|usage| usage.cpu_ms < 2);
        so_far.next_index + 200 < self.suite.cases.len()
            && so_far.outcomes.last_chunk::<20>().is_some_and(|recent| recent.iter().all(was_quick))
    }

    /// Runs a case in one more sandbox whenever it gets `leave`, which it holds for that case.
    pub async fn help<T>(&self, program: &dyn Program, leave: impl Fn() -> Option<T>) -> Result<()> {
        let mut worker = None;
        while !self.all_taken.is_cancelled() {
            let Some(_leave) = leave() else {
                _ = tokio::time::timeout(LOOK_FOR_A_CORE, self.all_taken.cancelled()).await;
                continue;
            };
            let worker = match &mut worker {
                Some(worker) => worker,
                None => worker.insert(self.worker(program).await?),
            };
            self.run_next(worker).await?;
        }
        Ok(())
    }

    /// False once there is none left.
    pub async fn run_next(&self, worker: &mut Worker<'a>) -> Result<bool> {
        let (index, case, skips, is_slow) = {
            let mut so_far = self.so_far();
            let index = so_far.next_index;
            let Some(case) = self.suite.cases.get(index) else {
                self.all_taken.cancel();
                return Ok(false);
            };
            so_far.next_index += 1;
            (index, case, so_far.skipping.skips(case), so_far.skipping.is_slow())
        };
        let time_out = if is_slow { TimeOut::Believe } else { TimeOut::Confirm };
        let (outcome, symptoms, io_note) = match &mut worker.own_judge {
            _ if skips => (skipped(index), None, None),
            Some(judge) => {
                let (outcome, symptoms) = self.run_own(judge, &mut *worker.executor, index, time_out).await?;
                (outcome, symptoms, None)
            }
            None => self.run_built_in(&mut *worker.executor, index, time_out).await?,
        };
        let mut so_far = self.so_far();
        so_far.skipping.note(case, outcome.verdict);
        so_far.countdown.note(&case.group, &outcome).into_iter().for_each(self.listener);
        so_far.witnesses.note(index, symptoms);
        so_far.outcomes.push(outcome);
        so_far.io_note = so_far.io_note.take().or(io_note);
        Ok(true)
    }

    async fn run_built_in(
        &self,
        executor: &mut dyn Executor,
        index: usize,
        time_out: TimeOut,
    ) -> Result<(CaseOutcome, Option<Symptoms>, Option<String>)> {
        let case = &self.suite.cases[index];
        let unknown = || Error::Internal(format!("the case {} is of no problem of its suite", case.name));
        let (_, runner) = self.runners.iter().find(|(name, _)| **name == case.problem).ok_or_else(unknown)?;
        let ran = runner.run(executor, &self.suite.clean_input(index).await?, &case.answer, time_out).await?;
        Ok((
            CaseOutcome { usage: Some(ran.usage), ..ran.comparison.on_case(index) },
            ran.symptoms,
            ran.io_note,
        ))
    }

    async fn run_own(
        &self,
        judge: &mut OwnJudge<'a>,
        executor: &mut dyn Executor,
        index: usize,
        time_out: TimeOut,
    ) -> Result<(CaseOutcome, Option<Symptoms>)> {
        let (case, problem) = (&self.suite.cases[index], judge.problem);
        let on_this_case = |error| match error {
            Error::Internal(cause) => Error::Internal(format!("case {}: {cause}", case.name)),
            other => other,
        };
        let earlier = self.so_far().judged.get(&problem.cases[index]).cloned();
        judge.explains = self.so_far().witnesses.wants(index);
        let (judged, symptoms) = match earlier {
            Some(judged) => (judged, None),
            None => {
                let ran =
                    judge.run(executor, &problem.load(index).await?, time_out).await.map_err(on_this_case)?;
                self.so_far().judged.insert(&problem.cases[index], ran.judged.clone());
                (ran.judged, ran.symptoms)
            }
        };
        Ok((
            judged.on_case(index, self.suite.scheme(self.settings), problem).map_err(on_this_case)?,
            symptoms,
        ))
    }

    pub fn finish(self) -> CasesRun {
        let CasesSoFar { mut outcomes, io_note, skipping, witnesses, .. } =
            self.so_far.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        outcomes.sort_by_key(|outcome| outcome.index);
        // What is skipped must not depend on how many cores there were.
        let mut skipping = skipping.afresh();
        for (outcome, case) in outcomes.iter_mut().zip(&self.suite.cases) {
            if skipping.skips(case) {
                *outcome = skipped(outcome.index);
            }
            skipping.note(case, outcome.verdict);
        }
        CasesRun { outcomes, io_note, witnesses }
    }
}
