//! Streams cases to the judge, and resumes the run if the connection breaks.

use std::collections::VecDeque;

use bytes::Bytes;
use futures_util::StreamExt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::{Client, Outage, new_request_id};
use crate::api::transport::{Incoming, Method, encoded};
use crate::api::v1::judge_stream_request::Step;
use crate::api::v1::judge_stream_response::Event;
use crate::api::{Batcher, FromWire, StreamPart, ToWire, error_from, v1};
use crate::model::{CaseResult, Error, NewCase, NewSuite, Result, Run, RunId};

/// Where an upload comes from, and what it is to be saved as.
pub struct UploadRequest {
    pub source: String,
    pub suite: Option<NewSuite>,
}

/// What a command hears while it uploads.
pub enum UploadEvent {
    /// On disk for good. Each case is reported once, in order.
    Judged(RunId, Vec<CaseResult>),
    Reconnecting,
}

/// One message of an upload. It is encoded once, by the thread that made its cases.
struct EncodedStep {
    bytes: Bytes,
    /// Present if it is a batch.
    last_case: Option<i64>,
    is_the_close: bool,
}

impl From<Step> for EncodedStep {
    fn from(step: Step) -> Self {
        let last_case =
            if let Step::Batch(batch) = &step { batch.cases.last().map(|case| case.sequence) } else { None };
        let is_the_close = matches!(step, Step::Close(_));
        Self { bytes: encoded(v1::JudgeStreamRequest { step: Some(step) }), last_case, is_the_close }
    }
}

/// Feeds an upload from a thread that reads files.
pub struct CaseSender {
    batcher: Batcher,
    steps: mpsc::Sender<Result<EncodedStep>>,
    count: i64,
}

/// The other end of a [`CaseSender`].
pub struct CaseReceiver(mpsc::Receiver<Result<EncodedStep>>);

pub fn case_channel() -> (CaseSender, CaseReceiver) {
    let (steps, receiver) = mpsc::channel(2);
    (CaseSender { batcher: Batcher::default(), steps, count: 0 }, CaseReceiver(receiver))
}

impl CaseSender {
    /// Blocks while the upload is behind. Fails if it has ended.
    pub fn send(&mut self, case: NewCase) -> Result<()> {
        self.count += 1;
        self.batcher.push(case).into_iter().try_for_each(|part| self.send_part(part))
    }

    /// Sends what is gathered, for when no more may come for a while.
    pub fn flush(&mut self) -> Result<()> {
        self.batcher.flush().map_or(Ok(()), |part| self.send_part(part))
    }

    /// Completes the run, or with an error leaves it interrupted.
    pub fn finish(mut self, outcome: Result<()>) {
        _ = self.flush();
        _ = self
            .steps
            .blocking_send(outcome.map(|()| Step::Close(v1::CloseRun { cases: self.count }).into()));
    }

    fn send_part(&self, part: StreamPart) -> Result<()> {
        let step = match part {
            StreamPart::Batch(batch) => Step::Batch(batch),
            StreamPart::Piece(piece) => Step::Piece(piece),
        };
        self.steps.blocking_send(Ok(step.into())).map_err(|_| Error::Stopped)
    }
}

/// What outlives one connection.
struct UploadState {
    source: CaseReceiver,
    /// Kept until their verdicts come, to be sent again after a break. Flow control bounds them.
    unconfirmed: VecDeque<EncodedStep>,
    /// How the source ended, once it has.
    ending: Option<Result<()>>,
    reported: i64,
    outage: Outage,
}

impl UploadState {
    fn take(&mut self, step: Option<Result<EncodedStep>>) {
        match step.unwrap_or(Err(Error::Internal("the cases could not be read to their end".into()))) {
            Ok(step) => {
                self.ending = step.is_the_close.then_some(Ok(()));
                self.unconfirmed.push_back(step);
            }
            Err(error) => self.ending = Some(Err(error)),
        }
    }

    /// Drops the steps whose cases are all reported, and says how many.
    fn drop_confirmed(&mut self) -> usize {
        let confirmed = |step: &EncodedStep| step.last_case.is_some_and(|last| last <= self.reported);
        let count = self.unconfirmed.iter().rposition(confirmed).map_or(0, |last| last + 1);
        self.unconfirmed.drain(..count).len()
    }
}

impl Client {
    pub async fn upload(
        &self,
        request: UploadRequest,
        source: CaseReceiver,
        mut report: impl FnMut(UploadEvent),
    ) -> Result<Run> {
        let mut open =
            v1::OpenRun { request_id: new_request_id()?, source: request.source, ..Default::default() };
        if let Some(NewSuite { name, given, in_files, reset }) = request.suite {
            open.suite = Some(name.to_string());
            open.points = given.points.to_wire();
            open.settings = Some(given.settings.to_wire());
            open.points_in_files = in_files.points.to_wire();
            open.settings_in_files = Some(in_files.settings.to_wire());
            open.reset = reset.iter().map(ToString::to_string).collect();
        }
        let mut state = UploadState {
            source,
            unconfirmed: VecDeque::new(),
            ending: None,
            reported: 0,
            outage: Outage::default(),
        };
        // A source that fails at once leaves no run behind.
        let first = state.source.0.recv().await;
        state.take(first);
        if let Some(Err(error)) = state.ending {
            return Err(error);
        }
        loop {
            let error = match self.stream(open.clone(), &mut state, &mut report).await {
                Ok(run) => return Ok(run),
                Err(error) => error,
            };
            if let Some(Err(error)) = state.ending {
                return Err(error);
            }
            let is_new = state.outage.0.is_none();
            self.wait_out(&mut state.outage, error).await?;
            if is_new {
                report(UploadEvent::Reconnecting);
            }
        }
    }

    async fn stream(
        &self,
        open: v1::OpenRun,
        state: &mut UploadState,
        report: &mut impl FnMut(UploadEvent),
    ) -> Result<Run> {
        let (outbound, requests) = mpsc::channel(1);
        _ = outbound.try_send(EncodedStep::from(Step::Open(open)).bytes);
        let replies = self.open(v1::JudgeStreamRequest::PATH, ReceiverStream::new(requests).boxed()).await;
        let mut inbound = Incoming::<v1::JudgeStreamResponse>::new(replies.map_err(error_from)?);
        let mut outbound = Some(outbound);
        let mut sent = 0;
        let mut run = RunId(0);
        loop {
            let all_sent = sent == state.unconfirmed.len();
            if all_sent && state.ending.is_some() {
                outbound = None;
            }
            tokio::select! {
                reply = inbound.message() => match reply.map_err(error_from)?.ok_or(Error::Stopped)?.event {
                    Some(Event::Opened(opened)) => (run, state.outage) = (RunId(opened.id), Outage::default()),
                    Some(Event::Results(mut results)) => {
                        results.cases.retain(|case| case.sequence > state.reported);
                        state.reported = results.cases.last().map_or(state.reported, |case| case.sequence);
                        sent = sent.saturating_sub(state.drop_confirmed());
                        report(UploadEvent::Judged(run, results.cases.to_model()?));
                    }
                    Some(Event::Closed(closed)) => return closed.to_model(),
                    None => {}
                },
                Some(room) = async { outbound.as_ref()?.reserve().await.ok() }, if !all_sent => {
                    room.send(state.unconfirmed[sent].bytes.clone());
                    sent += 1;
                }
                step = state.source.0.recv(), if all_sent && state.ending.is_none() => state.take(step),
            }
        }
    }
}
