//! Shares one program's cases out among its sandboxes.
//!
//! Every sample ends before any hidden case begins. A student sees all that their program prints on a sample, and
//! a hidden case could otherwise pass its input on through anything that outlives a run, such as the counters
//! of process ids and inodes.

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
use crate::model::{CaseData, CaseOutcome, Error, Result, SAMPLE_GROUP, Settings, Usage};
use crate::tasks::locked;

/// If no case ends for this long, the job may be waiting for a core, and must not keep sandboxes open.
const IDLE_SANDBOX: Duration = Duration::from_millis(50);

/// The cases that one program has yet to run, shared by all its sandboxes.
pub struct CaseQueue<'a> {
    suite: &'a Arc<LoadedSuite>,
    settings: &'a Settings,
    /// The cases' places in the suite, in the order that they are run.
    order: Vec<usize>,
    /// How many cases at the start of `order` must end before the rest may begin.
    samples: usize,
    all_taken: CancellationToken,
    case_ended: Notify,
    so_far: Mutex<CasesSoFar<'a>>,
    listener: Listener<'a>,
}

/// How far a [`CaseQueue`] has come.
struct CasesSoFar<'a> {
    /// How many cases of the queue's `order` have been taken.
    taken: usize,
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
        // A briefer extent is for a package's examples, which no student sees and which must fail in the suite's order.
        let goes_first =
            |&index: &usize| extent == Extent::Full && &*suite.cases[index].group == SAMPLE_GROUP;
        let (mut order, hidden): (Vec<usize>, Vec<usize>) = (0..suite.cases.len()).partition(goes_first);
        let samples = order.len();
        order.extend(hidden);
        let so_far = CasesSoFar {
            taken: 0,
            outcomes: Vec::new(),
            skipping: Skipping::new(suite.scheme(settings), extent, order.first().copied()),
            countdown: Countdown::new(suite.scheme(settings)),
            io_note: None,
            symptom_log: SymptomLog::new(&suite.cases),
            judged: HashMap::new(),
        };
        Self {
            suite,
            settings,
            order,
            samples,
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
                    if tokio::time::timeout(IDLE_SANDBOX, self.until_next_may_begin()).await.is_err() {
                        program.close_sandboxes();
                        self.until_next_may_begin().await;
                    }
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
            } else if tokio::time::timeout(IDLE_SANDBOX, case_ended).await.is_err() {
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
        so_far.taken + 200 < self.suite.cases.len()
            && so_far.outcomes.last_chunk::<20>().is_some_and(|recent| recent.iter().all(was_quick))
    }

    fn next_may_begin(&self) -> bool {
        !self.next_must_wait(&self.so_far())
    }

    fn next_must_wait(&self, so_far: &CasesSoFar) -> bool {
        let Some(&next) = self.order.get(so_far.taken) else { return false };
        let waits_for_samples = so_far.taken == self.samples && so_far.outcomes.len() < self.samples;
        waits_for_samples || so_far.skipping.is_worth_holding(&self.suite.cases[next])
    }

    /// Passes over those that are skipped.
    fn take_next(&self) -> Option<NextCase> {
        let mut so_far = self.so_far();
        let mut taken = None;
        while taken.is_none()
            && let Some(&index) = self.order.get(so_far.taken)
            && !self.next_must_wait(&so_far)
        {
            let case = &self.suite.cases[index];
            so_far.taken += 1;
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
        if so_far.taken == self.order.len() {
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
        for &index in &self.order {
            let case = &self.suite.cases[index];
            if skipping.skips(case) {
                outcomes[index] = skipped(index);
            }
            skipping.note(case, &outcomes[index]);
        }
        CasesRun { outcomes, io_note, symptom_log }
    }
}
