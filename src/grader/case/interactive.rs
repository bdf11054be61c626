//! Lets a program talk to an interactor, each in its own sandbox.
//!
//! Neither side sees the other go until that has been noted, so it is known which ended first, and neither
//! dies of writing to a side that has gone. An interactor may close its output to end the program's input.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::task::{JoinHandle, spawn_blocking};

use super::checker::{self, KATTIS_REJECTS};
use super::judgement::Judgement;
use crate::grader::ending::{self, TimeOut};
use crate::grader::own_problem::{LoadedCase, OwnProblem};
use crate::grader::tools::ToolRunner;
use crate::local_files::disk_error;
use crate::model::{Checker, Result, TRY_BYTES, Verdict};
use crate::runner::{Call, Conditions, Executor};
use crate::sandbox::{self, Attachment, Ending, Outcome, Overrun, Resources};
use crate::tasks::locked;

/// An interactor that works or lingers for longer than this may be why a program was kept waiting.
const NOTICEABLE: Duration = Duration::from_millis(500);

pub struct InteractiveTest<'a> {
    pub problem: &'a OwnProblem,
    pub interactor: &'a Checker,
    pub case: LoadedCase,
}

/// The interactor's side of one run.
pub(super) struct Interaction {
    interactor: Outcome,
    /// An error if the interactor broke.
    pub judgement: Result<Judgement>,
}

impl Interaction {
    fn interactor_ended_first(&self, program: &Outcome) -> bool {
        self.interactor.ended_at < program.ended_at
    }

    /// Once a program has been rejected, what it does next is no longer the cause.
    fn was_cut_short_by_a_rejection(&self, program: &Outcome) -> bool {
        self.interactor_ended_first(program) && self.interactor.ending == Ending::Status(KATTIS_REJECTS)
    }

    fn interactor_kept_it_waiting(&self, program: &Outcome) -> bool {
        let Outcome { wall, idle, .. } = self.interactor;
        let was_slow = wall.saturating_sub(idle) > NOTICEABLE || wall > program.wall + NOTICEABLE;
        program.overrun == Some(Overrun::Idle) && was_slow && !self.interactor_ended_first(program)
    }

    pub fn deserves_retry(&self, program: &Outcome, time_out: TimeOut) -> bool {
        let was_unlucky =
            self.interactor_kept_it_waiting(program) || ending::may_not_be_its_fault(program, time_out);
        was_unlucky && !self.was_cut_short_by_a_rejection(program)
    }

    pub fn failure(&self, program: &Outcome, limits: Resources) -> Result<Option<(Verdict, String)>> {
        let Some((verdict, mut how)) = ending::failure(program, limits)? else { return Ok(None) };
        if self.was_cut_short_by_a_rejection(program) {
            return Ok(None);
        }
        if program.overrun == Some(Overrun::Idle) {
            how += "; does the program flush its output after each line?";
        }
        Ok(Some((verdict, how)))
    }
}

impl InteractiveTest<'_> {
    /// On a retry, the program may wait for as long as the interactor may work.
    pub(super) async fn run(
        &self,
        program: &mut dyn Executor,
        tools: &mut ToolRunner<'_>,
        conditions: &Conditions,
        is_retry: bool,
    ) -> Result<(Outcome, Interaction)> {
        let case = &self.case;
        let tool_limits = self.problem.tool_limits();
        let patience = if is_retry { tool_limits.cpu } else { Duration::ZERO };
        let dialogue = conditions.transcribe.then(Dialogue::default);
        let (from_program, to_interactor, first_relay) =
            channel(dialogue.clone(), "> ").map_err(disk_error)?;
        let (from_interactor, to_program, second_relay) =
            channel(dialogue.clone(), "< ").map_err(disk_error)?;
        let programs_call = Call { arguments: case.arguments.program.clone(), patience, ..Call::default() };
        let interactors_call = Call {
            patience: patience + 2 * conditions.limits.cpu,
            ..checker::call(self.interactor, case, None)?
        };
        let interactors_conditions = Conditions::plain(tool_limits);
        let interactor = tools.executor(self.problem, &self.interactor.tool).await?;

        // A program that closes its output and then crashes or hangs has still done that first.
        let held_open = from_program.try_clone().map_err(disk_error)?;
        let programs_part = async {
            let _held_open = held_open;
            take_part(program, conditions, programs_call, to_program, from_program).await
        };
        let (program, interactor) = tokio::join!(
            programs_part,
            take_part(interactor, &interactors_conditions, interactors_call, to_interactor, from_interactor),
        );
        let mut program = program?;
        let interactor = interactor?;
        for relay in [first_relay, second_relay].into_iter().flatten() {
            _ = relay.await;
        }
        if let (Some(transcript), Some(dialogue)) = (&mut program.transcript, dialogue) {
            transcript.stdout = dialogue.text();
        }
        tools.cost += interactor.cost();
        let judgement = checker::judgement(self.interactor, &interactor, tool_limits);
        Ok((program, Interaction { interactor, judgement }))
    }
}

/// Runs one side. Once that side has ended, its input is read and discarded, so that the other side can go on writing.
pub(super) async fn take_part(
    side: &mut dyn Executor,
    conditions: &Conditions,
    mut call: Call,
    reads: File,
    writes: File,
) -> Result<Outcome> {
    call.files.push((Attachment::StdinPipe, reads.try_clone().map_err(disk_error)?));
    call.files.push((Attachment::StdoutPipe, writes));
    let outcome = side.call(conditions, call).await?;
    spawn_blocking(move || sandbox::drain(reads));
    Ok(outcome)
}

/// Returns the writing end and the reading end of a pipe. With a `dialogue`, a relay between the ends records what passes.
fn channel(
    dialogue: Option<Dialogue>,
    mark: &'static str,
) -> io::Result<(File, File, Option<JoinHandle<()>>)> {
    let (mut reader, writer) = sandbox::pipe()?;
    let Some(dialogue) = dialogue else { return Ok((writer, reader, None)) };
    let (far_reader, mut far_writer) = sandbox::pipe()?;
    let relay = spawn_blocking(move || {
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            dialogue.note(mark, &buffer[..length]);
            _ = far_writer.write_all(&buffer[..length]);
        }
    });
    Ok((writer, far_reader, Some(relay)))
}

/// What both sides have said, with a mark before each line, and whose line is unfinished.
#[derive(Clone, Default)]
struct Dialogue(Arc<Mutex<(Vec<u8>, Option<&'static str>)>>);

impl Dialogue {
    fn note(&self, mark: &'static str, said: &[u8]) {
        let (text, unfinished) = &mut *locked(&self.0);
        for line in said.split_inclusive(|&byte| byte == b'\n') {
            if text.len() > TRY_BYTES {
                return;
            }
            if *unfinished != Some(mark) {
                text.extend(unfinished.map(|_| b'\n').into_iter().chain(mark.bytes()));
            }
            text.extend_from_slice(line);
            *unfinished = (!line.ends_with(b"\n")).then_some(mark);
        }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&locked(&self.0).0).into()
    }
}
