//! `GradingService`.

use tonic::{Request, Response};

use super::gate::{Pass, from_caller, from_teacher};
use super::paging::messages;
use super::streams::{Outgoing, next_message};
use super::{Api, Reply};
use crate::api::transport::Incoming;
use crate::api::v1::import_class_request::Step;
use crate::api::{FromWire, LARGE_MESSAGE_BYTES, ToWire, required, v1};
use crate::model::{Error, HandIn, Import, Imported, Limit, Limits, Receipt, Regraded, Result, Run};
use crate::service::Caller;

impl Api {
    pub(super) async fn submit(&self, request: Request<v1::SubmitRequest>) -> Reply<v1::SubmitResponse> {
        let pass = Pass::of(&request)?;
        let arrived = pass.arrived();
        let submission = request.into_inner().to_model()?;
        let receipt = match pass.caller {
            Caller::Student(student) => {
                let Receipt { run, unchanged, off_roster, notes } =
                    student.submit(submission, arrived).await?;
                Receipt { run: Run::from(run), unchanged, off_roster, notes }
            }
            staff => staff.teacher()?.submit(submission, arrived).await?,
        };
        Ok(Response::new(receipt.to_wire()))
    }

    pub(super) async fn try_program(
        &self,
        request: Request<v1::TryProgramRequest>,
    ) -> Reply<v1::TryProgramResponse> {
        let (caller, request) = from_caller(request)?;
        let tried = match caller {
            Caller::Student(student) => student.try_program(request.to_model()?).await?,
            staff => staff.staff()?.try_program(request.to_model()?).await?,
        };
        Ok(Response::new(tried.to_wire()))
    }

    pub(super) async fn replay_run(
        &self,
        request: Request<v1::ReplayRunRequest>,
    ) -> Reply<v1::ReplayRunResponse> {
        let (caller, v1::ReplayRunRequest { run, test }) = from_caller(request)?;
        let tried = caller.replay(run.to_model()?, test).await?;
        Ok(Response::new(v1::ReplayRunResponse { tried: Some(tried.to_wire()) }))
    }

    pub(super) async fn import_class(
        &self,
        request: Request<Incoming<v1::ImportClassRequest>>,
    ) -> Reply<Outgoing<v1::ImportClassResponse>> {
        let arrived = Pass::of(&request)?.arrived();
        let (teacher, inbound) = from_teacher(request)?;
        self.stream(|outbox| async move {
            let (import, hand_ins) = receive_class(inbound, outbox.limits).await?;
            let Imported { receipts, mut notes } = teacher.import(import, hand_ins, arrived).await?;
            for receipts in messages(receipts.to_wire()) {
                outbox
                    .send(v1::ImportClassResponse { receipts, notes: std::mem::take(&mut notes).to_wire() })
                    .await?;
            }
            Ok(())
        })
    }

    pub(super) async fn report_unreadable(
        &self,
        request: Request<v1::ReportUnreadableRequest>,
    ) -> Reply<v1::ReportUnreadableResponse> {
        let (teacher, request) = from_teacher(request)?;
        let scope = required("scope", request.scope)?;
        let author = required("author", request.author)?;
        let resolved =
            teacher.report_unreadable(&scope, author, &request.cause, request.only_if_first).await?;
        Ok(Response::new(v1::ReportUnreadableResponse { resolved }))
    }

    pub(super) async fn regrade(
        &self,
        request: Request<v1::RegradeRequest>,
    ) -> Reply<Outgoing<v1::RegradeResponse>> {
        let (teacher, request) = from_teacher(request)?;
        let regrade = request.to_model()?;
        self.stream(|outbox| async move {
            let Regraded { progress, parts, student, moves, notes } =
                teacher.regrade(regrade, |progress| outbox.send(progress.to_wire())).await?;
            let last = v1::RegradeResponse {
                parts: parts.to_wire(),
                student: student.to_wire(),
                notes: notes.to_wire(),
                ..progress.to_wire()
            };
            for moves in messages(moves.to_wire()) {
                outbox.send(v1::RegradeResponse { moves, ..last.clone() }).await?;
            }
            Ok(())
        })
    }
}

async fn receive_class(
    mut inbound: Incoming<v1::ImportClassRequest>,
    limits: Limits,
) -> Result<(Import, Vec<HandIn>)> {
    let too_large = || format!("a submission is over the limit of {LARGE_MESSAGE_BYTES} bytes");
    let mut next_step = async || {
        let message = next_message(&mut inbound, limits, too_large).await?;
        Ok::<_, Error>(message.and_then(|message| message.step))
    };
    let out_of_order =
        || Error::invalid("step", "expected `open`, then submissions, then `close`; nothing was stored");

    let Some(Step::Open(open)) = next_step().await? else { return Err(out_of_order()) };
    let import = open.to_model()?;
    let mut hand_ins = Vec::new();
    let mut bytes = 0;
    loop {
        match next_step().await? {
            Some(Step::HandIn(hand_in)) => {
                bytes += prost::Message::encoded_len(&hand_in);
                limits.check(Limit::InFlightBytes, bytes, "the total size of one import")?;
                hand_ins.push(hand_in.to_model()?);
            }
            Some(Step::Close(_)) => return Ok((import, hand_ins)),
            Some(Step::Open(_)) | None => return Err(out_of_order()),
        }
    }
}
