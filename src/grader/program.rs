//! Grades a program: compiles it once, and spreads its cases over the idle cores.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio_util::sync::CancellationToken;

use super::case_runner::{CaseRunner, TimeOut};
use super::progress::{Countdown, Listener, Step};
use super::skipping::{Skipping, skipped};
use super::{Core, Grader, Job, JobWork, LoadedSuite, feedback};
use crate::model::encoding::decode;
use crate::model::{
    CaseOutcome, Counterexample, Error, Grading, ProblemId, Result, Settings, SourceFile, Verdict,
};
use crate::problems;
use crate::runner::{Executor, Program};
use crate::scoring::{self, Comparison};
use crate::tasks::contain_panic;

/// How often a submission looks for another idle core.
const LOOK_FOR_A_CORE: Duration = Duration::from_millis(5);

impl Grader {
    pub(super) async fn grade_program(
        &self,
        files: &[SourceFile],
        suite: &Arc<LoadedSuite>,
        settings: &Settings,
        hunt: bool,
        listener: Listener<'_>,
    ) -> Result<Grading> {
        // Any fault in reading the inputs shows again when they are needed.
        let (compiled, _) = tokio::join!(self.runner.compile(files), suite.first_inputs());
        let compiled = compiled?;
        let scored = |outcomes, message| Grading {
            message,
            isolation: Some(compiled.isolation),
            ..scoring::grading(suite.scheme(settings), outcomes)
        };
        let program = match &compiled.program {
            Ok(program) => &**program,
            Err(words) => {
                let refused = |index| Comparison::unanswered(Verdict::CompileError, None).on_case(index);
                return Ok(scored((0..suite.cases.len()).map(refused).collect(), Some(words.clone())));
            }
        };
        listener(Step::Compiled(&suite.groups));
        let (outcomes, io_note) = self.run_cases(program, suite, settings, listener).await?;
        let mut grading = scored(outcomes, io_note);
        let source: String = files.iter().map(|file| decode(&file.source)).collect();
        let model = feedback::add_hint(&mut grading, suite, Some(&source)).await;
        feedback::add_counterexample(&mut grading, program, suite, settings, model, hunt).await;
        Ok(grading)
    }

    /// Looks for an input that fails a program which has passed. It runs no case, so it gives no score.
    pub async fn hunt(&self, job: Job, _own_core: &Core) -> Result<Option<Counterexample>> {
        let JobWork::Program(files) = &job.work else { return Ok(None) };
        contain_panic(async {
            let suite = self.suites.suite(job.suite).await?;
            let no_longer_builds =
                |words| Error::Internal(format!("the program no longer compiles: {words}"));
            let program = self.runner.compile(files).await?.program.map_err(no_longer_builds)?;
            feedback::hunt(&*program, &suite, &job.settings).await
        })
        .await
    }

    /// Also gives a note, if the program does not read and write as the statement says.
    async fn run_cases(
        &self,
        program: &dyn Program,
        suite: &Arc<LoadedSuite>,
        settings: &Settings,
        listener: Listener<'_>,
    ) -> Result<(Vec<CaseOutcome>, Option<String>)> {
        let cases = CaseQueue::new(suite, settings, listener)?;
        let on_own_core = async {
            let mut executor = program.executor().await?;
            while cases.run_next(&mut *executor).await? {}
            Ok(())
        };
        // A spare core is taken for one case at a time, so that other students never wait for it.
        let on_spare_core = |_| cases.help(program, || self.cores.try_acquire().ok());
        // Between quick cases a core waits on the judge, so one more sandbox than cores fills those gaps.
        let in_the_gaps = cases.help(program, || cases.many_quick_ones_are_left().then_some(()));
        tokio::try_join!(on_own_core, try_join_all((1..self.core_count).map(on_spare_core)), in_the_gaps)?;
        Ok(cases.finish())
    }
}

/// The cases that one program has yet to run, shared by all its sandboxes.
struct CaseQueue<'a> {
    suite: &'a Arc<LoadedSuite>,
    /// A problem that is not built in would bring its own way of checking output here.
    runners: HashMap<ProblemId, CaseRunner>,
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
}

impl<'a> CaseQueue<'a> {
    fn new(suite: &'a Arc<LoadedSuite>, settings: &'a Settings, listener: Listener<'a>) -> Result<Self> {
        let runner = |id: &ProblemId| Ok((*id, CaseRunner::new(problems::find(id.0)?, settings)));
        let so_far = CasesSoFar {
            next_index: 0,
            outcomes: Vec::new(),
            skipping: Skipping::new(suite.scheme(settings)),
            countdown: Countdown::new(suite.scheme(settings)),
            io_note: None,
        };
        Ok(Self {
            suite,
            runners: suite.problems.iter().map(runner).collect::<Result<_>>()?,
            all_taken: CancellationToken::new(),
            so_far: Mutex::new(so_far),
            listener,
        })
    }

    fn so_far(&self) -> MutexGuard<'_, CasesSoFar<'a>> {
        self.so_far.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Whether hundreds are left, and the last few took next to no time.
    fn many_quick_ones_are_left(&self) -> bool {
        let so_far = self.so_far();
        let was_quick = |outcome: &CaseOutcome| outcome.usage.is_some_and(|usage| usage.cpu_ms < 2);
        so_far.next_index + 200 < self.suite.cases.len()
            && so_far.outcomes.last_chunk::<20>().is_some_and(|recent| recent.iter().all(was_quick))
    }

    /// Runs a case in one more sandbox whenever it gets `leave`, which it holds for that case.
    async fn help<T>(&self, program: &dyn Program, leave: impl Fn() -> Option<T>) -> Result<()> {
        let mut executor = None;
        while !self.all_taken.is_cancelled() {
            let Some(_leave) = leave() else {
                _ = tokio::time::timeout(LOOK_FOR_A_CORE, self.all_taken.cancelled()).await;
                continue;
            };
            let executor = match &mut executor {
                Some(executor) => executor,
                None => executor.insert(program.executor().await?),
            };
            self.run_next(&mut **executor).await?;
        }
        Ok(())
    }

    /// False once there is none left.
    async fn run_next(&self, executor: &mut dyn Executor) -> Result<bool> {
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
        let (outcome, io_note) = if skips {
            (skipped(index), None)
        } else {
            let unknown = || Error::Internal(format!("the case {} is of no problem of its suite", case.name));
            let runner = self.runners.get(&case.problem).ok_or_else(unknown)?;
            let time_out = if is_slow { TimeOut::Believe } else { TimeOut::Confirm };
            let ran =
                runner.run(executor, &self.suite.clean_input(index).await?, case.answer, time_out).await?;
            (CaseOutcome { usage: Some(ran.usage), ..ran.comparison.on_case(index) }, ran.io_note)
        };
        let mut so_far = self.so_far();
        so_far.skipping.note(case, outcome.verdict);
        so_far.countdown.note(&case.group, &outcome).into_iter().for_each(self.listener);
        so_far.outcomes.push(outcome);
        so_far.io_note = so_far.io_note.take().or(io_note);
        Ok(true)
    }

    fn finish(self) -> (Vec<CaseOutcome>, Option<String>) {
        let CasesSoFar { mut outcomes, io_note, skipping, .. } =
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
        (outcomes, io_note)
    }
}
