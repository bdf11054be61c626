//! Lets a program talk to an interactor, each in its own sandbox.
//!
//! Neither side sees the other go until that has been noted, so it is known which ended first, and neither
//! dies of writing to a side that has gone. An interactor may close its output to end the program's input.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::task::{JoinHandle, spawn_blocking};

use super::checking::{Judged, KATTIS_REJECTS, checker_call, judgement};
use super::running::Ran;
use super::{LoadedCase, OwnJudge};
use crate::grader::ending::{self, TimeOut};
use crate::grader::on_core::ProgramOnCore;
use crate::local_files::disk_error;
use crate::model::{Checker, Result, TRY_BYTES, Verdict};
use crate::runner::{Call, Conditions, Executor};
use crate::sandbox::{self, Attachment, Ending, Outcome, Overrun};
use crate::tasks::locked;

/// An interactor that works or lingers for longer than this may be why a program was kept waiting.
const NOTICEABLE: Duration = Duration::from_millis(500);

/// How each side ended.
struct Talk {
    program: Outcome,
    interactor: Outcome,
}

impl Talk {
    fn interactor_ended_first(&self) -> bool {
        self.interactor.ended_at < self.program.ended_at
    }

    fn was_cut_short_by_a_rejection(&self) -> bool {
        self.interactor_ended_first() && self.interactor.ending == Ending::Status(KATTIS_REJECTS)
    }

    fn interactor_kept_it_waiting(&self) -> bool {
        let Outcome { wall, idle, .. } = self.interactor;
        let was_slow = wall.saturating_sub(idle) > NOTICEABLE || wall > self.program.wall + NOTICEABLE;
        self.program.overrun == Some(Overrun::Idle) && was_slow && !self.interactor_ended_first()
    }
}

impl OwnJudge<'_> {
    pub(super) async fn interact(
        &mut self,
        conditions: &Conditions,
        program: &mut ProgramOnCore<'_>,
        interactor: &Checker,
        case: &LoadedCase,
        time_out: TimeOut,
    ) -> Result<Ran> {
        let tool_limits = self.problem.tool_limits();
        let mut talk = self.talk_in_turn(conditions, program, interactor, case, Duration::ZERO).await?;
        let mut judged = judgement(interactor, &talk.interactor, tool_limits)?;
        let is_owed_another =
            talk.interactor_kept_it_waiting() || ending::may_not_be_its_fault(&talk.program, time_out);
        if is_owed_another && !talk.was_cut_short_by_a_rejection() {
            talk = self.talk_in_turn(conditions, program, interactor, case, tool_limits.cpu).await?;
            judged = judgement(interactor, &talk.interactor, tool_limits)?;
        }
        let was_accepted = judged.comparison.verdict.passed();
        // Once it has been rejected, what a program does next is no longer the cause.
        if let Some((verdict, mut how)) = ending::failure(&talk.program, conditions.limits)?
            .filter(|_| !talk.was_cut_short_by_a_rejection())
        {
            if verdict == Verdict::TimeLimit && talk.program.overrun == Some(Overrun::Idle) {
                how += "; does it flush its output after each line?";
            }
            judged = match was_accepted && self.settings.lenient && ending::is_forgivable(&talk.program) {
                true => judged.ending_badly(&how),
                false => Judged::unanswered(verdict, how),
            };
        }
        Ok(Ran::new(judged, talk.program, was_accepted, conditions))
    }

    async fn talk_in_turn(
        &mut self,
        conditions: &Conditions,
        program: &mut ProgramOnCore<'_>,
        checker: &Checker,
        case: &LoadedCase,
        patience: Duration,
    ) -> Result<Talk> {
        loop {
            program.take_turn(|| self.close_sandboxes()).await;
            let conditions = program.sliced(conditions);
            let talk = self.talk(&conditions, program.executor().await?, checker, case, patience).await?;
            self.tools_cost += talk.interactor.cost();
            if program.ran_to_its_end(&talk.program) {
                return Ok(talk);
            }
        }
    }

    /// `patience` is how much longer than usual the program may wait.
    async fn talk(
        &mut self,
        conditions: &Conditions,
        program: &mut dyn Executor,
        checker: &Checker,
        case: &LoadedCase,
        patience: Duration,
    ) -> Result<Talk> {
        let dialogue = conditions.transcribe.then(Dialogue::default);
        let (from_program, to_interactor, first_relay) =
            channel(dialogue.clone(), "> ").map_err(disk_error)?;
        let (from_interactor, to_program, second_relay) =
            channel(dialogue.clone(), "< ").map_err(disk_error)?;
        let programs_call = Call { arguments: case.arguments.program.clone(), patience, ..Call::default() };
        let interactors_call =
            Call { patience: patience + 2 * conditions.limits.cpu, ..checker_call(checker, case, None)? };
        let interactors_conditions = Conditions::plain(self.problem.tool_limits());
        let interactor = self.executor(&checker.tool).await?;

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
        Ok(Talk { program, interactor })
    }
}

/// Runs one side, and from then on reads what is sent to it.
async fn take_part(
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

/// Its writing end and its reading end. With a dialogue, all passes through a relay that notes it down.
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
