//! Calls to `GradingService`.

use futures_util::{Stream, StreamExt, stream};
use prost::Message;

use super::Client;
use crate::api::v1::import_class_request::Step;
use crate::api::v1::run_console_request::Step as ConsoleStep;
use crate::api::{ConsoleReply, FromWire, LARGE_MESSAGE_BYTES, ToWire, error_from, required, v1};
use crate::model::{
    ConsoleEnding, ConsoleEvent, Error, HandIn, Import, Imported, MIB, NewConsole, NewSubmission, NewTry,
    Receipt, Regrade, RegradeProgress, Regraded, Result, RunId, Tried,
};

impl Client {
    pub async fn submit(&self, submission: NewSubmission) -> Result<Receipt> {
        let request: v1::SubmitRequest = submission.to_wire();
        self.call(request).await?.to_model()
    }

    pub async fn try_program(&self, new: NewTry) -> Result<Tried> {
        let request: v1::TryProgramRequest = new.to_wire();
        self.call(request).await?.to_model()
    }

    pub async fn replay(&self, run: RunId, test: Option<String>) -> Result<Tried> {
        required("tried", self.call(v1::ReplayRunRequest { run: run.0, test }).await?.tried)
    }

    /// The program's input ends when `lines` does. A lost connection ends the program, so it is not tried again.
    pub async fn run_console(
        &self,
        new: NewConsole,
        lines: impl Stream<Item = String> + Send + 'static,
        mut hear: impl FnMut(ConsoleEvent),
    ) -> Result<ConsoleEnding> {
        let steps = stream::iter([ConsoleStep::Open(new.to_wire())]).chain(lines.map(ConsoleStep::Line));
        let mut replies = self.exchange(steps.map(|step| v1::RunConsoleRequest { step: Some(step) })).await?;
        loop {
            match replies.message().await.map_err(error_from)?.ok_or(Error::Stopped)?.to_model()? {
                ConsoleReply::Event(event) => hear(event),
                ConsoleReply::Ending(ending) => return Ok(ending),
                ConsoleReply::Unknown => {}
            }
        }
    }

    pub async fn import(&self, import: Import, hand_ins: Vec<HandIn>) -> Result<Imported> {
        let count = hand_ins.len();
        let mut steps = vec![Step::Open(import.to_wire())];
        steps.extend(hand_ins.into_iter().map(|hand_in| Step::HandIn(within_a_message(hand_in.to_wire()))));
        steps.push(Step::Close(v1::CloseImport {}));
        let mut imported = Imported::default();
        let requests = steps.into_iter().map(|step| v1::ImportClassRequest { step: Some(step) });
        for part in self.call_for_all(requests).await? {
            imported.receipts.append(&mut part.receipts.to_model()?);
            imported.notes.extend(part.notes);
        }
        if imported.receipts.len() != count {
            return Err(Error::Internal("the judge did not answer for every submission".into()));
        }
        Ok(imported)
    }

    /// If the daemon restarts, it carries on with the same regrade.
    pub async fn regrade(&self, mut regrade: Regrade, report: impl Fn(RegradeProgress)) -> Result<Regraded> {
        let attempt = async || {
            let request: v1::RegradeRequest = regrade.clone().to_wire();
            let mut parts = self.exchange(stream::iter([request])).await?;
            let mut moves = Vec::new();
            let mut last = None;
            while let Some(mut part) = parts.message().await.map_err(error_from)? {
                moves.append(&mut part.moves);
                let progress: RegradeProgress = part.clone().to_model()?;
                regrade.began_after = Some(progress.began_after);
                report(progress);
                last = Some((progress, part));
            }
            let (progress, last) = last.ok_or(Error::Stopped)?;
            Ok(Regraded {
                progress,
                parts: last.parts.to_model()?,
                student: last.student.to_model()?,
                moves: moves.to_model()?,
                notes: last.notes.to_model()?,
            })
        };
        self.retrying(attempt).await
    }
}

/// One student's work that is too large to send must not stop the others'.
fn within_a_message(mut hand_in: v1::HandIn) -> v1::HandIn {
    if hand_in.encoded_len() + 16 > LARGE_MESSAGE_BYTES {
        let cause =
            format!("the files are over the limit of {}MiB for one submission", LARGE_MESSAGE_BYTES / MIB);
        hand_in.work = Some(v1::hand_in::Work::Unreadable(cause));
    }
    hand_in
}
