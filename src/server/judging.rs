//! `JudgeService`.

use tokio::sync::{Semaphore, SemaphorePermit, mpsc};
use tonic::{Request, Response};

use super::dispatch::USUAL_MESSAGE_BYTES;
use super::gate::from_teacher;
use super::paging::messages;
use super::streams::{Outbox, Outgoing, next_message};
use super::{Api, Reply};
use crate::api::transport::Incoming;
use crate::api::v1::judge_stream_request::Step;
use crate::api::v1::judge_stream_response::Event;
use crate::api::v1::{self, JudgeStreamRequest, JudgeStreamResponse};
use crate::api::{Assembler, FromWire, ToWire};
use crate::model::text::shorten;
use crate::model::{CaseResult, Choices, Error, KeptSetting, Limits, NAME_BYTES, NewSuite, Result, Run};
use crate::service::{Pending, Teacher, Upload};

/// How many of one stream's batches, and how many of its cases, may wait for the disk. Each is enough for two
/// commits, so that the next is solved while the last is flushed.
const BATCHES_IN_FLIGHT: usize = 32;
const CASES_IN_FLIGHT: usize = 10 * CASES_A_BATCH;

/// However a client packs its cases, at most this many are solved and written at a time. Every statement waits for
/// the writer's thread to get a core and hand it back, so smaller batches leave the cores idle.
const CASES_A_BATCH: usize = 4096;

/// A batch that is on its way to the disk, with its share of [`CASES_IN_FLIGHT`].
type InFlight<'a> = (Pending<Vec<CaseResult>>, SemaphorePermit<'a>);

impl Api {
    pub(super) async fn judge_stream(
        &self,
        request: Request<Incoming<JudgeStreamRequest>>,
    ) -> Reply<Outgoing<JudgeStreamResponse>> {
        let (teacher, inbound) = from_teacher(request)?;
        self.stream_to_its_end(|outbox| serve_stream(teacher, inbound, outbox))
    }

    pub(super) async fn judge_case(
        &self,
        request: Request<v1::JudgeCaseRequest>,
    ) -> Reply<v1::JudgeCaseResponse> {
        let (teacher, request) = from_teacher(request)?;
        let case = request.case.ok_or_else(|| Error::invalid("case", "the field case is missing"))?;
        let (_, case) = Assembler::within(self.0.limits()).case(case)?;
        let (run, result) = teacher.judge_one(&request.request_id, case).await?;
        Ok(Response::new(v1::JudgeCaseResponse { run: Some(run.to_wire()), result: Some(result.to_wire()) }))
    }
}

async fn serve_stream(
    teacher: Teacher,
    mut inbound: Incoming<JudgeStreamRequest>,
    outbox: Outbox<JudgeStreamResponse>,
) -> Result<()> {
    let Some(Step::Open(open)) = outbox.while_wanted(next_step(&mut inbound, outbox.limits)).await? else {
        return Err(Error::invalid("open", "the first message must be `open`"));
    };
    let choices = |points: Vec<f64>, settings: Option<v1::Settings>| {
        let settings = settings.unwrap_or_default().to_model()?;
        Result::<_>::Ok(Choices { points: points.to_model()?, settings, ..Choices::default() })
    };
    let given = choices(open.points, open.settings)?;
    let in_files = choices(open.points_in_files, open.settings_in_files)?;
    let reset = KeptSetting::parse_all(&open.reset)?;
    let suite = open.suite.to_model()?.map(|name| NewSuite { name, given, in_files, reset });
    let source = (!open.source.is_empty()).then(|| shorten(&open.source, NAME_BYTES).into());
    let mut upload = teacher.open_upload(&open.request_id, source, suite).await?;

    match outbox.while_wanted(exchange(&mut upload, &mut inbound, &outbox)).await {
        Ok(run) => {
            tracing::info!(run = run.id.0, cases = run.cases, passed = run.passed, "upload complete");
            outbox.while_wanted(send(&outbox, Event::Closed(run.to_wire()))).await
        }
        Err(error) => {
            tracing::info!(run = upload.opened.id.0, %error, "upload interrupted");
            upload.interrupt().await;
            Err(error)
        }
    }
}

async fn send(outbox: &Outbox<JudgeStreamResponse>, event: Event) -> Result<()> {
    outbox.send(JudgeStreamResponse { event: Some(event) }).await
}

async fn next_step(inbound: &mut Incoming<JudgeStreamRequest>, limits: Limits) -> Result<Option<Step>> {
    let too_large = || {
        format!(
            "a message is over the limit of {USUAL_MESSAGE_BYTES} bytes; send smaller batches, and use pieces for any \
             one case that is over the limit by itself"
        )
    };
    match next_message(inbound, limits, too_large).await? {
        Some(JudgeStreamRequest { step: None }) => Err(Error::invalid("step", "a message is empty")),
        message => Ok(message.and_then(|message| message.step)),
    }
}

/// Solves the next batches while the last are being committed and reported.
async fn exchange(
    upload: &mut Upload,
    inbound: &mut Incoming<JudgeStreamRequest>,
    outbox: &Outbox<JudgeStreamResponse>,
) -> Result<Run> {
    send(outbox, Event::Opened(upload.opened.clone().to_wire())).await?;
    let cases_in_flight = Semaphore::new(CASES_IN_FLIGHT);
    let (pending, committed) = mpsc::channel(BATCHES_IN_FLIGHT);
    // What came before a bad message is still reported.
    let receiving = async { Ok(receive(upload, inbound, pending, &cases_in_flight, outbox.limits).await) };
    let (count, ()) = tokio::try_join!(receiving, report(committed, outbox))?;
    upload.close(count?).await
}

/// Gives the count in the closing message.
async fn receive<'a>(
    upload: &mut Upload,
    inbound: &mut Incoming<JudgeStreamRequest>,
    pending: mpsc::Sender<InFlight<'a>>,
    cases_in_flight: &'a Semaphore,
    limits: Limits,
) -> Result<i64> {
    let mut assembler = Assembler::within(limits);
    loop {
        match next_step(inbound, limits).await? {
            Some(Step::Batch(batch)) => {
                upload.make_room(prost::Message::encoded_len(&batch)).await?;
                let mut cases = batch.cases.into_iter().peekable();
                while cases.peek().is_some() {
                    let numbered = cases.by_ref().take(CASES_A_BATCH).map(|case| assembler.case(case));
                    let (sequences, cases): (Vec<i64>, Vec<_>) = numbered.collect::<Result<_>>()?;
                    let room = pending.reserve().await.map_err(|_| Error::Stopped)?;
                    let share =
                        cases_in_flight.acquire_many(cases.len() as u32).await.map_err(|_| Error::Stopped)?;
                    room.send((upload.judge(sequences[0], cases).await?, share));
                }
            }
            Some(Step::Piece(piece)) => {
                upload.make_room(piece.data.len()).await?;
                assembler.piece(piece)?;
            }
            Some(Step::Close(_)) if assembler.is_midway() => {
                return Err(Error::invalid("close", "the last pieces were not followed by their case"));
            }
            Some(Step::Close(close)) => return Ok(close.cases),
            Some(Step::Open(_)) => {
                return Err(Error::invalid("open", "only the first message may be `open`"));
            }
            // tonic shows a client's cancel as this too, so it cannot mean success.
            None => {
                let cause =
                    format!("the stream ended without `close`, so run {} is interrupted", upload.opened.id);
                return Err(Error::invalid("close", cause));
            }
        }
    }
}

async fn report(
    mut committed: mpsc::Receiver<InFlight<'_>>,
    outbox: &Outbox<JudgeStreamResponse>,
) -> Result<()> {
    while let Some((pending, _share)) = committed.recv().await {
        for cases in messages(pending.await?.to_wire()) {
            send(outbox, Event::Results(v1::CaseResults { cases })).await?;
        }
    }
    Ok(())
}
