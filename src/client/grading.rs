//! Calls to `GradingService`.

use std::sync::Arc;

use futures_util::{TryStreamExt, stream};
use prost::Message;

use super::{Client, answer, replies};
use crate::api::v1::grading_service_client::GradingServiceClient as Stub;
use crate::api::v1::import_class_request::Step;
use crate::api::{FromWire, LARGE_MESSAGE_BYTES, ToWire, v1};
use crate::model::{
    Author, Error, HandIn, Import, Imported, MIB, NewSubmission, NewTry, Receipt, Regrade, RegradeProgress,
    Regraded, Result, Scope, Tried,
};

impl Client {
    pub async fn submit(&self, submission: NewSubmission) -> Result<Receipt> {
        let request: v1::SubmitRequest = submission.to_wire();
        self.call(request, async |to, request| Stub::new(to).submit(request).await).await?.to_model()
    }

    pub async fn try_program(&self, new: NewTry) -> Result<Tried> {
        let request: v1::TryProgramRequest = new.to_wire();
        self.call(request, async |to, request| Stub::new(to).try_program(request).await).await?.to_model()
    }

    pub async fn import(&self, import: Import, hand_ins: Vec<HandIn>) -> Result<Imported> {
        let count = hand_ins.len();
        let mut steps = vec![Step::Open(import.to_wire())];
        steps.extend(hand_ins.into_iter().map(|hand_in| Step::HandIn(within_a_message(hand_in.to_wire()))));
        steps.push(Step::Close(v1::CloseImport {}));
        let send = async |to, steps: Arc<Vec<Step>>| {
            let requests = (0..steps.len())
                .map(move |place| v1::ImportClassRequest { step: Some(steps[place].clone()) });
            Stub::new(to).import_class(stream::iter(requests)).await
        };
        let mut imported = Imported::default();
        for part in self.call_for_all(Arc::new(steps), send).await? {
            imported.receipts.append(&mut part.receipts.to_model()?);
            imported.notes.extend(part.notes);
        }
        if imported.receipts.len() != count {
            return Err(Error::Internal("the judge did not answer for every hand-in".into()));
        }
        Ok(imported)
    }

    /// Leaves a student who has no other work `ungraded`, with the cause.
    pub async fn report_unreadable(&self, scope: Scope, author: Author, cause: String) -> Result<()> {
        let (scope, author) = (Some(scope.to_wire()), Some(author.to_wire()));
        let request = v1::ReportUnreadableRequest { scope, author, cause, only_if_first: true };
        self.call(request, async |to, request| Stub::new(to).report_unreadable(request).await).await.map(drop)
    }

    /// If the daemon restarts, it carries on with the same regrade.
    pub async fn regrade(&self, mut regrade: Regrade, report: impl Fn(RegradeProgress)) -> Result<Regraded> {
        let attempt = async || {
            let request: v1::RegradeRequest = regrade.clone().to_wire();
            let mut parts = replies(answer(Stub::new(self.channel.clone()).regrade(request)).await?);
            let (mut moves, mut last) = (Vec::new(), None);
            while let Some(mut part) = parts.try_next().await? {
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
                notes: last.notes,
            })
        };
        self.retrying(attempt).await
    }
}

/// One student's work that is too large to send must not stop the others'.
fn within_a_message(mut hand_in: v1::HandIn) -> v1::HandIn {
    if hand_in.encoded_len() + 16 > LARGE_MESSAGE_BYTES {
        let cause = format!("the work is over the limit of {}MiB for one hand-in", LARGE_MESSAGE_BYTES / MIB);
        hand_in.work = Some(v1::hand_in::Work::Unreadable(cause));
    }
    hand_in
}
