//! Shares one program's cases out among its sandboxes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::case::{Judgement, RunOptions, prepare, run_case};
use super::common_errors::{SymptomLog, Symptoms};
use super::cores::Lane;
use super::ending::{self, TimeOut};
use super::on_core::ProgramOnCore;
use super::progress::{Countdown, Listener};
use super::skipping::{Extent, Skipping, skipped};
use super::suite::LoadedSuite;
use crate::model::{CaseData, CaseOutcome, Error, Result, Settings, Usage};
use crate::tasks::locked;

/// If no case ends for this long, the job may be waiting for a core, and must not keep sandboxes open.
const IDLE_IN_THE_GAPS: Duration = Duration::from_millis(50);

/// The cases that one program has yet to run, shared by all its sandboxes.
pub struct CaseQueue<'a> {
    suite: &'a Arc<LoadedSuite>,
    settings: &'a Settings,
    all_taken: CancellationToken,
    case_ended: Notify,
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
    symptom_log: SymptomLog,
    /// Packages repeat a case in each subtask that it fits, and it is run only once.
    judged: HashMap<&'a CaseData, (Judgement, Usage)>,
}

/// All that came of a [`CaseQueue`].
pub struct CasesRun {
    /// In the suite's order.
    pub outcomes: Vec<CaseOutcome>,
    pub io_note: Option<String>,
    pub symptom_log: SymptomLog,
}

/// A case that one sandbox is to run.
struct NextCase {
    index: usize,
    options: RunOptions,
    is_endless: bool,
}

impl<'a> CaseQueue<'a> {
    pub fn new(
        suite: &'a Arc<LoadedSuite>,
        settings: &'a Settings,
        extent: Extent,
        listener: Listener<'a>,
    ) -> Self {
        let so_far = CasesSoFar {
            next_index: 0,
            outcomes: Vec::new(),
            skipping: Skipping::new(suite.scheme(settings), extent),
            countdown: Countdown::new(suite.scheme(settings)),
            io_note: None,
            symptom_log: SymptomLog::new(&suite.cases),
            judged: HashMap::new(),
        };
        Self {
            suite,
            settings,
            all_taken: CancellationToken::new(),
            case_ended: Notify::new(),
            so_far: Mutex::new(so_far),
            listener,
        }
    }

    fn so_far(&self) -> MutexGuard<'_, CasesSoFar<'a>> {
        locked(&self.so_far)
    }

    /// Runs cases on one core until none is left.
    pub async fn work(&self, mut program: ProgramOnCore<'_>, is_spare: bool) -> Result<()> {
        loop {
            program.core.is_spare = is_spare;
            let next_turn = async {
                if !self.next_may_begin() {
                    program.core.put_down();
                    program.close_sandboxes();
                    self.until_next_may_begin().await;
                }
                program.take_turn().await;
            };
            if self.all_taken.run_until_cancelled(next_turn).await.is_none() {
                program.core.put_down();
                return Ok(());
            }
            // Once it has a case, the job cannot do without it.
            program.core.is_spare = false;
            self.run_next(&mut program).await?;
        }
    }

    /// Runs cases beside the job's core of that `number`, while it has one and they are very quick.
    pub async fn fill_the_gaps(&self, mut program: ProgramOnCore<'_>, number: usize) -> Result<()> {
        let mut has_sandboxes = false;
        while !self.all_taken.is_cancelled() {
            program.core.use_the_gaps();
            let case_ended = self.all_taken.run_until_cancelled(self.case_ended.notified());
            if self.many_quick_ones_are_left()
                && self.next_may_begin()
                && program.core.held_by_its_job() > number
            {
                self.run_next(&mut program).await?;
                has_sandboxes = true;
            } else if !has_sandboxes {
                case_ended.await;
            } else if tokio::time::timeout(IDLE_IN_THE_GAPS, case_ended).await.is_err() {
                program.close_sandboxes();
                has_sandboxes = false;
            }
        }
        program.core.put_down();
        Ok(())
    }

    async fn until_next_may_begin(&self) {
        loop {
            let case_ended = self.case_ended.notified();
            if self.next_may_begin() {
                return;
            }
            case_ended.await;
        }
    }

    /// Whether hundreds are left, and the last few took next to no time.
    fn many_quick_ones_are_left(&self) -> bool {
        let so_far = self.so_far();
        let was_quick = |outcome: &CaseOutcome| outcome.usage.is_some_and(|usage| usage.cpu_ms < 2);
        so_far.next_index + 200 < self.suite.cases.len()
            && so_far.outcomes.last_chunk::<20>().is_some_and(|recent| recent.iter().all(was_quick))
    }

    fn next_may_begin(&self) -> bool {
        let so_far = self.so_far();
        !self.suite.cases.get(so_far.next_index).is_some_and(|next| so_far.skipping.is_worth_holding(next))
    }

    /// Passes over those that are skipped.
    fn take_next(&self) -> Option<NextCase> {
        let mut so_far = self.so_far();
        let mut taken = None;
        while taken.is_none()
            && let Some(case) = self.suite.cases.get(so_far.next_index)
            && !so_far.skipping.is_worth_holding(case)
        {
            let index = so_far.next_index;
            so_far.next_index += 1;
            if so_far.skipping.skips(case) {
                self.note(&mut so_far, skipped(index), None);
                continue;
            }
            let time_out = if so_far.skipping.is_slow() { TimeOut::Believe } else { TimeOut::Confirm };
            let options =
                RunOptions { time_out, transcribe: false, explain: so_far.symptom_log.wants(index) };
            taken = Some(NextCase { index, options, is_endless: so_far.skipping.is_endless_at(case) });
            so_far.skipping.note_begun(case);
        }
        if so_far.next_index == self.suite.cases.len() {
            self.all_taken.cancel();
        }
        taken
    }

    async fn run_next(&self, program: &mut ProgramOnCore<'_>) -> Result<()> {
        let Some(NextCase { index, options, is_endless }) = self.take_next() else { return Ok(()) };
        if is_endless {
            program.core.move_to(Lane::Endless);
        }
        self.run_and_record(program, index, options).await.map_err(|error| match error {
            Error::Internal(cause) => {
                Error::Internal(format!("case {}: {cause}", self.suite.cases[index].name))
            }
            other => other,
        })
    }

    async fn run_and_record(
        &self,
        program: &mut ProgramOnCore<'_>,
        index: usize,
        options: RunOptions,
    ) -> Result<()> {
        let files = self.suite.case_files(index);
        if let Some((judgement, usage)) = files.and_then(|files| self.so_far().judged.get(files).cloned()) {
            return self.record(index, judgement, usage, None);
        }
        let test = prepare::case(self.suite, index).await?;
        let run = run_case(program, &test, self.settings, options).await?;
        let usage = ending::usage(&run.outcome);
        if let Some(files) = files {
            self.so_far().judged.insert(files, (run.judgement.clone(), usage));
        }
        self.record(index, run.judgement, usage, run.symptoms)
    }

    /// Records the judgement of one case. Nothing here assumes that the case had a run to itself.
    fn record(
        &self,
        index: usize,
        mut judgement: Judgement,
        usage: Usage,
        symptoms: Option<Symptoms>,
    ) -> Result<()> {
        let io_note = judgement.io_note.take();
        let outcome = judgement.on_case(index, usage, self.suite, self.settings)?;
        let mut so_far = self.so_far();
        self.note(&mut so_far, outcome, symptoms);
        so_far.io_note = so_far.io_note.take().or(io_note);
        self.case_ended.notify_waiters();
        Ok(())
    }

    fn note(&self, so_far: &mut CasesSoFar, outcome: CaseOutcome, symptoms: Option<Symptoms>) {
        let case = &self.suite.cases[outcome.index];
        so_far.skipping.note(case, &outcome);
        so_far.countdown.note(&case.group, &outcome).into_iter().for_each(self.listener);
        so_far.symptom_log.note(outcome.index, symptoms);
        so_far.outcomes.push(outcome);
    }

    pub fn finish(self) -> CasesRun {
        let CasesSoFar { mut outcomes, io_note, skipping, symptom_log, .. } =
            self.so_far.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        outcomes.sort_by_key(|outcome| outcome.index);
        // What is skipped must not depend on how many cores there were.
        let mut skipping = skipping.afresh();
        for (outcome, case) in outcomes.iter_mut().zip(&self.suite.cases) {
            if skipping.skips(case) {
                *outcome = skipped(outcome.index);
            }
            skipping.note(case, outcome);
        }
        CasesRun { outcomes, io_note, symptom_log }
    }
}
