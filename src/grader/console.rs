//! Runs a program that a person talks to. It holds a core only while it computes.

use std::convert::Infallible;
use std::mem::discriminant;
use std::time::Duration;

use bytesize::ByteSize;
use tokio::sync::{Mutex, watch};

use super::assembly::{self, Built, ProgramRole};
use super::case::Symptoms;
use super::common_errors::ErrorEvidence;
use super::console_keys::ConsoleKeys;
use super::console_memory::MemoryShare;
use super::cores::Core;
use super::job::ConsoleJob;
use super::progress::{GradingStep, Listener};
use super::suite::LoadedSuite;
use super::{Grader, ending};
use crate::local_files::disk_error;
use crate::model::{
    CONSOLE_CPU, ConsoleEnding, ConsoleEvent, LONGEST_CONSOLE, MIB, Result, Settings, Verdict,
};
use crate::runner::{Call, Conditions, Program};
use crate::sandbox::{self, Attachment, ConsoleNews, ConsoleOrder, NewsReader, OrderWriter, Outcome};
use crate::tasks::contain_panic;

/// How often a program that is computing offers its core to other work.
const STEP: Duration = Duration::from_millis(100);

/// Each switch between standard output and standard error makes a new event, which counts as this much output.
const SWITCH_BYTES: usize = 32;

const OUT_OF_MEMORY: &str = "the server is short of memory, so it stopped the largest running program, which was yours. \
                             Try again soon. If this keeps happening, ask your teacher about the limit console-memory-bytes";

impl Grader {
    pub(super) async fn run_console(
        &self,
        job: ConsoleJob,
        core: &mut Core,
        listener: Listener<'_>,
    ) -> Result<ConsoleEnding> {
        contain_panic(Box::pin(self.build_and_talk(job, core, listener))).await
    }

    async fn build_and_talk(
        &self,
        job: ConsoleJob,
        core: &mut Core,
        listener: Listener<'_>,
    ) -> Result<ConsoleEnding> {
        let suite = self.suites.suite(job.suite).await?;
        let building =
            assembly::build(&*self.runner, suite.own(), &job.files, &job.settings, ProgramRole::InAConsole);
        let Built { files, compiled, .. } = Box::pin(building).await?;
        let mut evidence = ErrorEvidence::new(&files, &compiled, &self.runner.languages(), &suite);
        let program = match compiled.program {
            Ok(program) => program,
            Err(error) => {
                let hint = evidence.hint().await?;
                return Ok(ConsoleEnding {
                    hint,
                    ..ConsoleEnding::failed(Verdict::CompileError, error.message)
                });
            }
        };
        core.do_not_count_this_step();
        let conditions = conditions_for(&job.settings);
        let (call, data_files) = call_for(&suite, &job.settings).await?;
        listener(GradingStep::Console(ConsoleEvent::Started));
        let memory = self.console_memory.open();
        let talked = tokio::select! {
            talked = talk(&*program, &conditions, call, &job, core, &memory, listener) => talked?,
            () = memory.until_it_must_go(job.shared_memory_bytes) => return Ok(ConsoleEnding::stopped(OUT_OF_MEMORY)),
        };
        core.put_down();
        let Some(outcome) = talked else {
            let how = format!("printed more than {}", ByteSize(job.output_bytes as u64));
            return Ok(ConsoleEnding::failed(Verdict::OutputLimit, how));
        };

        // The person has seen standard error already, so the message need not repeat it.
        let without_errors = Outcome { transcript: Some(Default::default()), ..outcome.clone() };
        let Some((verdict, how)) = ending::failure(&without_errors, conditions.limits)? else {
            return Ok(ConsoleEnding::default());
        };
        let errors = match outcome.stderr_head.ends_with(&outcome.stderr) {
            true => outcome.stderr_head.clone(),
            false => format!("{}\n{}", outcome.stderr_head, outcome.stderr),
        };
        // The table of common errors is about how tests are read and answered, so only the explanations apply.
        evidence.add_public(Some(Symptoms::of_a_crash(outcome, conditions, Some(data_files))));
        Ok(ConsoleEnding {
            errors,
            hint: evidence.explanation().await?,
            ..ConsoleEnding::failed(verdict, how)
        })
    }
}

/// The problem's limits, with more CPU time, since one conversation may go through many inputs.
fn conditions_for(settings: &Settings) -> Conditions {
    let mut limits = ending::limits(settings, 0);
    limits.cpu = limits.cpu.max(CONSOLE_CPU);
    Conditions { is_typed: true, has_own_data_files: true, ..Conditions::plain(limits) }
}

/// Gives the program the data files that it would have on the first visible test. Also gives their names.
async fn call_for(suite: &LoadedSuite, settings: &Settings) -> Result<(Call, Vec<String>)> {
    let mut call = Call { patience: 2 * LONGEST_CONSOLE, ..Call::default() };
    let mut names = Vec::new();
    if let Some(problem) = suite.own() {
        for (name, file) in problem.data_files(suite.visible_data_files(settings)).await? {
            call.files.push((Attachment::Copy(name.clone()), file.open()?));
            names.push(name);
        }
    }
    Ok((call, names))
}

/// Gives `None` if the program was stopped for printing too much.
async fn talk(
    program: &dyn Program,
    conditions: &Conditions,
    mut call: Call,
    job: &ConsoleJob,
    core: &mut Core,
    memory: &MemoryShare<'_>,
    listener: Listener<'_>,
) -> Result<Option<Outcome>> {
    let (news, orders, helpers_end) = sandbox::console_link().map_err(disk_error)?;
    call.files.push((Attachment::Console, helpers_end));
    let orders = Mutex::new(orders);
    let is_working = watch::Sender::new(true);
    let mut executor = program.executor().await?;
    // The first to give `Err` ends both, and dropping the executor ends the program.
    let running = async { executor.call(conditions, call).await.map_err(Some) };
    let hearing = async { hear(news, job.output_bytes, &is_working, memory, listener).await.ok_or(None) };
    let ended = tokio::select! {
        ended = async { tokio::try_join!(running, hearing) } => ended,
        never = type_keys(&job.keys, &orders) => match never {},
        never = share_the_cores(core, is_working.subscribe(), &orders) => match never {},
    };
    match ended {
        Ok((outcome, ())) => Ok(Some(outcome)),
        Err(None) => Ok(None),
        Err(Some(error)) => Err(error.into()),
    }
}

/// Passes on what the program does until it ends. Gives `None` as soon as it has printed more than there is `room` for.
async fn hear(
    mut news: NewsReader,
    mut room: usize,
    is_working: &watch::Sender<bool>,
    memory: &MemoryShare<'_>,
    listener: Listener<'_>,
) -> Option<()> {
    let mut last_kind = None;
    while let Some(item) = news.next().await {
        let mut event = match item {
            ConsoleNews::Event(event) => event,
            ConsoleNews::Working(now) => {
                is_working.send_replace(now);
                continue;
            }
            ConsoleNews::MemoryMib(mib) => {
                memory.set(mib as usize * MIB);
                continue;
            }
        };
        let has_switched = last_kind.replace(discriminant(&event)) != Some(discriminant(&event));
        let mut is_cut = false;
        if let ConsoleEvent::Output(text) | ConsoleEvent::Errors(text) = &mut event {
            room = room.saturating_sub(SWITCH_BYTES * usize::from(has_switched));
            is_cut = text.len() > room;
            text.truncate(text.floor_char_boundary(room));
            room -= text.len();
        }
        listener(GradingStep::Console(event));
        if is_cut {
            return None;
        }
    }
    Some(())
}

async fn type_keys(keys: &ConsoleKeys, orders: &Mutex<OrderWriter>) -> Infallible {
    let mut typed = 0;
    loop {
        for input in keys.after(typed, usize::MAX).await {
            orders.lock().await.send(&ConsoleOrder::Type(input)).await;
            typed += 1;
        }
    }
}

/// Holds a core while the program computes, and pauses the program when no core is free. A short reply to a typed line
/// is over before the sandbox notices it, so it never has to wait for a core.
async fn share_the_cores(
    core: &mut Core,
    mut is_working: watch::Receiver<bool>,
    orders: &Mutex<OrderWriter>,
) -> Infallible {
    loop {
        if !*is_working.borrow_and_update() {
            core.put_down();
            _ = is_working.changed().await;
            continue;
        }
        if !core.keep() {
            orders.lock().await.send(&ConsoleOrder::Pause(true)).await;
            tokio::select! {
                () = core.take_turn() => {}
                // It had begun to wait before the order arrived.
                _ = is_working.changed() => is_working.mark_changed(),
            }
            orders.lock().await.send(&ConsoleOrder::Pause(false)).await;
        }
        _ = tokio::time::timeout(STEP, is_working.changed()).await;
    }
}
