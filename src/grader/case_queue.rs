//! Shares one program's cases out among its sandboxes.
//!
//! Every sample and visible test ends before any hidden case begins. A student sees all that their program prints on a sample, and
//! a hidden case could otherwise pass its input on through anything that outlives a run, such as the counters
//! of process ids and inodes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::case::{CaseRun, InputOrder, PassDetails, RunOptions, Symptoms, prepare, run_case, run_together};
use super::common_errors::SymptomLog;
use super::cores::Lane;
use super::ending::{self, TimeOut};
use super::known_results::{KnownResult, KnownResults, MOST_KNOWN_CASES, OutcomeDetails};
use super::on_core::ProgramOnCore;
use super::progress::{Countdown, Listener};
use super::skipping::{Extent, Skipping, skipped};
use super::suite::LoadedSuite;
use super::time_outs::{Confirming, Stakes, TimeOuts};
use crate::model::{CaseData, CaseOutcome, Error, Result, Settings, Verdict};
use crate::runner::RunAudience;
use crate::sandbox::Overrun;
use crate::scoring::prompts::Readings;
use crate::tasks::locked;

/// A program whose result may vary is run repeatedly on this many of its first cases.
const REPEATED_CASES: usize = 20;

const READ_ANOTHER_WAY: &str = "the output is right only if the text before a read is treated as a prompt, but on another test that \
    text is part of the answer";

/// If no case ends for this long, the job may be waiting for a core, and must not keep sandboxes open.
const IDLE_SANDBOX: Duration = Duration::from_millis(50);

/// What stays the same in every pass over one program's cases.
#[derive(Clone, Copy)]
pub struct CasePlan<'a> {
    pub suite: &'a Arc<LoadedSuite>,
    pub settings: &'a Settings,
    pub extent: Extent,
    pub may_vary: bool,
    pub listener: Listener<'a>,
}

/// The cases that one program has yet to run, shared by all its sandboxes.
pub struct CaseQueue<'a> {
    suite: &'a Arc<LoadedSuite>,
    settings: &'a Settings,
    /// The cases' places in the suite, in the order that they are run.
    order: Vec<usize>,
    /// How many cases at the start of `order` must end before the rest may begin.
    samples: usize,
    may_vary: bool,
    known: HashMap<usize, KnownResult>,
    extent: Extent,
    is_the_first_pass: bool,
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
    details: OutcomeDetails,
    time_outs: TimeOuts,
    timed_out: HashSet<&'a CaseData>,
    symptom_log: SymptomLog,
    /// Packages repeat a case in each subtask that it fits, and it is run only once.
    judged: HashMap<&'a CaseData, KnownResult>,
    /// For each case of a teacher's own problem that has been passed, by its place.
    readings: BTreeMap<usize, Readings>,
    input_order: InputOrder,
    /// The first hidden case that failed, with more of its output than is kept of the others.
    first_hidden_failure: Option<(usize, Option<String>)>,
    varies: bool,
}

/// All that came of a [`CaseQueue`].
pub struct CasesRun {
    /// In the suite's order.
    pub outcomes: Vec<CaseOutcome>,
    pub details: OutcomeDetails,
    pub symptom_log: SymptomLog,
    /// Another pass must confirm some of the time-outs.
    pub needs_confirming: bool,
    /// Some case gave different results when it was repeated.
    pub varies: bool,
}

/// A case that one sandbox is to run.
struct NextCase {
    index: usize,
    /// The cases after it that share its JVM.
    companions: Vec<usize>,
    options: RunOptions,
    confirming: Confirming,
    is_endless: bool,
}

impl<'a> CaseQueue<'a> {
    pub fn new(plan: CasePlan<'a>, known: KnownResults) -> Self {
        let CasePlan { suite, settings, extent, may_vary, listener } = plan;
        let is_the_first_pass = known.symptom_log.is_none();
        // A briefer extent is for a package's examples, which no student sees and which must fail in the suite's order.
        let goes_first = |&index: &usize| extent == Extent::Full && settings.shows(&suite.cases[index].group);
        let (mut order, hidden): (Vec<usize>, Vec<usize>) = (0..suite.cases.len()).partition(goes_first);
        let samples = order.len();
        order.extend(hidden);
        let so_far = CasesSoFar {
            taken: 0,
            outcomes: Vec::new(),
            skipping: Skipping::new(suite.scheme(settings), extent, order.first().copied()),
            countdown: Countdown::new(suite.scheme(settings)),
            details: OutcomeDetails { io_note: known.io_note, ..OutcomeDetails::default() },
            time_outs: TimeOuts::default(),
            timed_out: HashSet::new(),
            symptom_log: known.symptom_log.unwrap_or_else(|| SymptomLog::new(&suite.cases, settings)),
            judged: HashMap::new(),
            readings: BTreeMap::new(),
            input_order: InputOrder::AtOnceFirst,
            first_hidden_failure: None,
            varies: false,
        };
        Self {
            suite,
            settings,
            order,
            samples,
            may_vary,
            known: known.results,
            extent,
            is_the_first_pass,
            all_taken: CancellationToken::new(),
            case_ended: Notify::new(),
            so_far: Mutex::new(so_far),
            listener,
        }
    }

    fn so_far(&self) -> MutexGuard<'_, CasesSoFar<'a>> {
        locked(&self.so_far)
    }

    /// Whether students may see the case at `index`.
    fn is_shown(&self, index: usize) -> bool {
        self.settings.shows(&self.suite.cases[index].group)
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

    /// Runs very quick cases in a second sandbox, for as long as the job holds more than `number` cores.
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

    /// Whether hundreds of cases are left, and the last few took next to no time.
    fn many_quick_ones_are_left(&self) -> bool {
        let so_far = self.so_far();
        let was_quick = |outcome: &CaseOutcome| outcome.usage.is_some_and(|usage| usage.cpu_ms < 2);
        so_far.taken + 200 < self.suite.cases.len()
            && so_far.outcomes.last_chunk::<20>().is_some_and(|recent| recent.iter().all(was_quick))
    }

    fn next_may_begin(&self) -> bool {
        self.may_begin(&self.so_far())
    }

    fn may_begin(&self, so_far: &CasesSoFar) -> bool {
        let Some(&next) = self.order.get(so_far.taken) else { return true };
        let waits_for_samples = so_far.taken == self.samples && so_far.outcomes.len() < self.samples;
        !waits_for_samples && !so_far.skipping.is_worth_holding(&self.suite.cases[next])
    }

    /// Takes the next case to run, and records the skipped cases before it.
    fn take_next(&self, so_far: &mut CasesSoFar) -> Option<NextCase> {
        let mut taken = None;
        while taken.is_none()
            && let Some(&index) = self.order.get(so_far.taken)
            && self.may_begin(so_far)
        {
            let case = &self.suite.cases[index];
            so_far.taken += 1;
            if so_far.skipping.skips(case) {
                self.note(so_far, skipped(index), None);
                continue;
            }
            let confirming = self.confirming(index, so_far);
            let is_the_second_run = self.known.get(&index).is_some_and(|known| known.is_unconfirmed);
            let runs_twice = confirming == Confirming::ByASecondRun && !is_the_second_run;
            let options = RunOptions {
                time_out: if runs_twice { TimeOut::Confirm } else { TimeOut::Believe },
                audience: self.audience_of(index),
                transcribe: false,
                explain: so_far.symptom_log.wants(index),
                input_order: so_far.input_order,
                repeats: self.may_vary && so_far.taken <= REPEATED_CASES,
            };
            let folder_at =
                |index: usize| self.suite.case_files(index).and_then(|files| files.kind.junit_folder());
            let goes_with = |&other: &usize| {
                folder_at(index).is_some()
                    && folder_at(other) == folder_at(index)
                    && !self.known.contains_key(&index)
                    && !self.known.contains_key(&other)
                    && self.suite.cases[other].group == case.group
            };
            let companions = Vec::from_iter(self.order[so_far.taken..].iter().copied().take_while(goes_with));
            so_far.taken += companions.len();
            taken = Some(NextCase {
                index,
                companions,
                options,
                confirming,
                is_endless: so_far.skipping.is_endless_at(case),
            });
            so_far.skipping.note_begun(case);
        }
        if so_far.taken == self.order.len() {
            self.all_taken.cancel();
        }
        taken
    }

    fn confirming(&self, index: usize, so_far: &CasesSoFar) -> Confirming {
        let stakes = self.stakes(index, so_far);
        let is_settled =
            !self.is_the_first_pass && stakes != Stakes::Hidden && self.known.contains_key(&index);
        if self.extent != Extent::Full || is_settled {
            return Confirming::NotNeeded;
        }
        so_far
            .time_outs
            .confirming(stakes, self.is_the_first_pass && self.suite.cases.len() <= MOST_KNOWN_CASES)
    }

    fn stakes(&self, index: usize, so_far: &CasesSoFar) -> Stakes {
        let case = &self.suite.cases[index];
        match self.settings.shows(&case.group) {
            true if so_far.skipping.is_only_a_sample(case) => Stakes::Sample,
            true => Stakes::Shown,
            false => Stakes::Hidden,
        }
    }

    fn audience_of(&self, index: usize) -> RunAudience {
        if self.is_shown(index) { RunAudience::Student } else { RunAudience::Staff }
    }

    async fn run_next(&self, program: &mut ProgramOnCore<'_>) -> Result<()> {
        let Some(next) = self.take_next(&mut self.so_far()) else { return Ok(()) };
        let name = &self.suite.cases[next.index].name;
        self.run_and_record(program, next).await.map_err(|error| match error {
            Error::Internal(cause) => Error::Internal(format!("test {name}: {cause}")),
            other => other,
        })
    }

    async fn run_and_record(&self, program: &mut ProgramOnCore<'_>, next: NextCase) -> Result<()> {
        let NextCase { index, companions, options, mut confirming, is_endless } = next;
        let of_a_twin =
            self.suite.case_files(index).and_then(|files| self.so_far().judged.get(files).cloned());
        let will_do = |known: &KnownResult| {
            !known.is_unconfirmed || [Confirming::Later, Confirming::NotNeeded].contains(&confirming)
        };
        if let Some(known) = of_a_twin.or_else(|| self.known.get(&index).cloned()).filter(will_do) {
            return self.record(index, known, confirming, None);
        }
        self.so_far().symptom_log.forget(index);
        if is_endless {
            program.core.move_to(Lane::Endless);
        }
        let test = prepare::case(self.suite, index).await?;
        if test.as_junit().is_none() {
            let mut run = run_case(program, &test, self.settings, options).await?;
            if confirming == Confirming::ByTheNextSample
                && run.outcome.overrun == Some(Overrun::Cpu)
                && !Box::pin(self.another_sample_times_out(program)).await?
            {
                run = Box::pin(run_case(program, &test, self.settings, options)).await?;
                confirming = Confirming::ByASecondRun;
            }
            return self.record_run(index, run, confirming);
        }
        let mut tests = vec![test];
        for &companion in &companions {
            tests.push(prepare::case(self.suite, companion).await?);
        }
        let runs = Box::pin(run_together(program, &Vec::from_iter(&tests), self.settings, options)).await?;
        // JUnit's tests are timed inside their JVM, and get no second run.
        let mut runs = [index].into_iter().chain(companions).zip(runs);
        runs.try_for_each(|(index, run)| self.record_run(index, run, Confirming::ByASecondRun))
    }

    /// Runs the next sample, if there is one left and none has timed out yet.
    async fn another_sample_times_out(&self, program: &mut ProgramOnCore<'_>) -> Result<bool> {
        let next = {
            let mut so_far = self.so_far();
            let is_a_sample = |&index: &usize| self.stakes(index, &so_far) == Stakes::Sample;
            let is_wanted =
                !so_far.time_outs.any_on_a_sample() && self.order.get(so_far.taken).is_some_and(is_a_sample);
            if is_wanted { self.take_next(&mut so_far) } else { None }
        };
        if let Some(next) = next {
            self.run_and_record(program, NextCase { confirming: Confirming::NotNeeded, ..next }).await?;
        }
        Ok(self.so_far().time_outs.any_on_a_sample())
    }

    fn record_run(&self, index: usize, run: CaseRun, confirming: Confirming) -> Result<()> {
        let is_unconfirmed =
            run.outcome.overrun == Some(Overrun::Cpu) && confirming != Confirming::ByASecondRun;
        let result =
            KnownResult { judgement: run.judgement, usage: ending::usage(&run.outcome), is_unconfirmed };
        if let Some(files) = self.suite.case_files(index) {
            let mut so_far = self.so_far();
            let mut kept = result.clone();
            kept.judgement.longer_output = None;
            let needed_typing =
                kept.judgement.passed() && !kept.judgement.readings.overlaps(Readings::UNTYPED);
            so_far.judged.insert(files, kept);
            so_far.varies |= run.varies;
            so_far.input_order = if needed_typing { InputOrder::TypedFirst } else { InputOrder::AtOnceFirst };
        }
        self.record(index, result, confirming, run.symptoms)
    }

    /// Records the result of one case. Nothing here assumes that the case had a run to itself.
    fn record(
        &self,
        index: usize,
        KnownResult { mut judgement, usage, is_unconfirmed }: KnownResult,
        confirming: Confirming,
        symptoms: Option<Symptoms>,
    ) -> Result<()> {
        let io_note = judgement.io_note.take();
        let longer_output = judgement.longer_output.take();
        let details = judgement.details();
        let outcome = judgement.on_case(index, usage, self.suite, self.settings)?;
        let mut so_far = self.so_far();
        let is_hidden = !self.is_shown(index);
        if let Some(files) = self.suite.case_files(index).filter(|_| outcome.verdict.passed()) {
            so_far.readings.extend(files.kind.is_output().then_some((index, details.readings)));
            so_far.details.passes.extend((details != PassDetails::USUAL).then_some((index, details)));
            // A pass with typed input shows the best order for the rest, even if it is an earlier grading's.
            if !details.readings.overlaps(Readings::UNTYPED) {
                so_far.input_order = InputOrder::TypedFirst;
            }
        } else if is_hidden && so_far.first_hidden_failure.as_ref().is_none_or(|(first, _)| index < *first) {
            so_far.first_hidden_failure = Some((index, longer_output));
        }
        so_far.details.unconfirmed.extend(is_unconfirmed.then_some(index));
        let has_a_twin = |files| outcome.verdict == Verdict::TimeLimit && !so_far.timed_out.insert(files);
        let runs = match self.suite.case_files(index).is_some_and(has_a_twin) {
            true => 0,
            false => 2 - usize::from(is_unconfirmed),
        };
        let stakes = self.stakes(index, &so_far);
        so_far.time_outs.note(outcome.verdict, runs, stakes, confirming);
        self.note(&mut so_far, outcome, symptoms);
        so_far.details.io_note = so_far.details.io_note.take().or(io_note);
        self.case_ended.notify_waiters();
        Ok(())
    }

    fn note(&self, so_far: &mut CasesSoFar, outcome: CaseOutcome, symptoms: Option<Symptoms>) {
        let case = &self.suite.cases[outcome.index];
        so_far.skipping.note(case, &outcome);
        so_far.countdown.note(&case.group, &outcome).into_iter().for_each(self.listener);
        so_far.symptom_log.note(outcome.index, symptoms, self.settings.shows(&case.group));
        so_far.outcomes.push(outcome);
    }

    /// If no one reading of the program's prompts passes all the cases that it has passed, this finds every reading
    /// of each, so that `finish` can tell which of them count.
    pub async fn complete_the_readings(&self, mut program: ProgramOnCore<'_>) -> Result<()> {
        let passed = self.so_far().readings.clone();
        if Readings::agree(passed.values().copied()) {
            return Ok(());
        }
        let options =
            RunOptions { time_out: TimeOut::Confirm, input_order: InputOrder::Both, ..RunOptions::SEARCH };
        for (index, known) in passed {
            let options = RunOptions { audience: self.audience_of(index), ..options };
            let test = prepare::case(self.suite, index).await?;
            let judgement = run_case(&mut program, &test, self.settings, options).await?.judgement;
            if judgement.passed() {
                self.so_far().readings.insert(index, known.with(judgement.readings));
            }
        }
        Ok(())
    }

    pub fn finish(self) -> CasesRun {
        let CasesSoFar {
            mut outcomes,
            mut details,
            time_outs,
            skipping,
            symptom_log,
            readings,
            first_hidden_failure,
            varies,
            ..
        } = self.so_far.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        outcomes.sort_by_key(|outcome| outcome.index);
        // A student sees the verdicts of the shown cases, so those must tell nothing of the hidden ones.
        let is_shown = |index: usize| self.settings.shows(&self.suite.cases[index].group);
        let on_shown =
            Readings::allowed(readings.iter().filter(|(index, _)| is_shown(**index)).map(|(_, one)| *one));
        let on_hidden = Readings::allowed(readings.values().copied());
        let allowed = |index| if is_shown(index) { on_shown } else { on_hidden };
        for (index, _) in readings.into_iter().filter(|(index, readings)| !readings.overlaps(allowed(*index)))
        {
            details.overruled.insert(index);
            outcomes[index].verdict = Verdict::WrongAnswer;
            outcomes[index].message = Some(READ_ANOTHER_WAY.into());
        }
        if let Some((index, Some(output))) = first_hidden_failure {
            outcomes[index].given = Some(output.into());
        }
        // What is skipped must not depend on how many cores there were.
        let mut skipping = skipping.afresh();
        for &index in &self.order {
            let case = &self.suite.cases[index];
            if skipping.skips(case) {
                outcomes[index] = skipped(index);
            }
            skipping.note(case, &outcomes[index]);
        }
        CasesRun { outcomes, details, symptom_log, needs_confirming: time_outs.need_another_pass(), varies }
    }
}
