//! Runs a console for the daemon: input comes by a subject of its own, and output goes back in reports.

use std::convert::Infallible;

use async_nats::Subscriber;
use futures_util::StreamExt;
use tokio::sync::mpsc;

use super::Worker;
use crate::grader::{ConsoleJob, ConsoleKeys, Core, GraderTask, GradingStep, TaskResult};
use crate::model::{ConsoleEvent, Error, Result};
use crate::nats::Phase;
use crate::nats::pieces::{Assembled, PieceAssembler};
use crate::nats::protocol::{self, TaskId, TaskReport, TypedInput};

impl Worker {
    pub(super) async fn run_console(
        &self,
        id: TaskId,
        job: ConsoleJob,
        core: &mut Core,
    ) -> Result<TaskResult> {
        let subscribed = self.link.client.subscribe(protocol::console_subject(id)).await;
        let messages = subscribed.map_err(|error| self.link.failure(error))?;
        let keys = job.keys.clone();
        // The job's limit on output bounds this channel.
        let (sender, events) = mpsc::unbounded_channel();
        let running = async move {
            let listener = move |step: GradingStep| {
                if let GradingStep::Console(event) = step {
                    _ = sender.send(event);
                }
            };
            self.grader.perform(GraderTask::Console(job), core, &listener).await
        };
        tokio::select! {
            ended = async { tokio::try_join!(running, self.report_events(id, events)) } => ended.map(|((done, _), ())| done),
            never = self.take_input(id, messages, &keys) => match never {},
        }
    }

    /// It ends once the last event has reached the daemon, so that the result cannot overtake any output.
    async fn report_events(
        &self,
        id: TaskId,
        mut events: mpsc::UnboundedReceiver<ConsoleEvent>,
    ) -> Result<()> {
        let mut earlier = 0;
        loop {
            let mut batch = Vec::new();
            let count = events.recv_many(&mut batch, usize::MAX).await;
            if count == 0 {
                return Ok(());
            }
            if earlier == 0 {
                self.move_on(id, Phase::Talking);
            }
            if !self.report(id, &TaskReport::Console(earlier, batch)).await {
                return Err(Error::conflict("the console has been closed"));
            }
            earlier += count;
        }
    }

    async fn take_input(&self, id: TaskId, mut messages: Subscriber, keys: &ConsoleKeys) -> Infallible {
        let mut pieces = PieceAssembler::default();
        while let Some(message) = messages.next().await {
            if let Assembled::Whole(body) = pieces.add(self.id, &message)
                && let Ok(TypedInput { earlier, inputs }) = protocol::decode(&body)
            {
                keys.add(earlier, inputs);
                self.mention(id, &TaskReport::InputTaken(keys.count())).await;
            }
        }
        std::future::pending().await
    }
}
