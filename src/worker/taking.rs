//! Takes tasks from JetStream while there is room for them, and does them.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{UnderWay, Worker};
use crate::grader::{Core, GraderTask, GradingStep, Lane, Search, SuiteSource, TaskResult};
use crate::model::{Error, Result, Verdict};
use crate::nats::protocol::{self, BEAT, FORMAT, Header, Offer, Queues, TaskId, TaskReport};
use crate::nats::{Load, Phase};
use crate::tasks::contain_panic;

/// How long one request for a task stands.
const PULL: Duration = Duration::from_secs(3);

/// How soon a program that has turned out slow makes room.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

/// One of a worker's [`Queues`].
#[derive(Clone, Copy)]
enum WhichQueue {
    Students,
    Bulk,
    Own,
}

impl WhichQueue {
    fn name(self, queues: &Queues) -> String {
        match self {
            Self::Students => queues.students.clone(),
            Self::Bulk => queues.bulk.clone(),
            Self::Own => queues.own.clone(),
        }
    }

    fn lane(self) -> Lane {
        if matches!(self, Self::Students) { Lane::Student } else { Lane::Bulk }
    }
}

impl Worker {
    pub(super) fn start_taking(self: &Arc<Self>) {
        for queue in [WhichQueue::Students, WhichQueue::Bulk, WhichQueue::Own] {
            let taking = self.stopping.clone().run_until_cancelled_owned(self.clone().keep_taking(queue));
            self.tasks.spawn_until_stopped(async { _ = taking.await });
        }
    }

    async fn keep_taking(self: Arc<Self>, queue: WhichQueue) {
        let mut queues = self.queues.subscribe();
        loop {
            let name = queues.borrow_and_update().as_ref().map(|queues| queue.name(queues));
            let take = async {
                let Some(name) = &name else { return std::future::pending::<()>().await };
                while let Err(error) = self.take_from(name, queue).await {
                    tracing::debug!(%error, "cannot take from a queue");
                    tokio::time::sleep(BEAT).await;
                }
            };
            tokio::select! {
                () = take => {}
                _ = queues.changed() => {}
            }
        }
    }

    /// It ends only in an error.
    async fn take_from(self: &Arc<Self>, name: &str, queue: WhichQueue) -> Result<(), async_nats::Error> {
        if !self.link.is_up() {
            return Err("NATS is away".into());
        }
        let consumer: PullConsumer =
            self.link.jetstream.get_consumer_from_stream(name, protocol::STREAM).await?;
        while self.link.is_up() {
            self.until(|| matches!(queue, WhichQueue::Own) || self.has_room(queue.lane())).await;
            if let Some(message) =
                consumer.batch().max_messages(1).expires(PULL).messages().await?.next().await
            {
                self.take(message?, queue.lane());
            }
        }
        Err("NATS has gone".into())
    }

    fn has_room(&self, lane: Lane) -> bool {
        let mut load = Load::default();
        self.under_way().values().for_each(|task| load.add(task.lane, task.phase));
        load.has_room(lane, self.cores())
    }

    fn take(self: &Arc<Self>, message: Message, lane: Lane) {
        let id = Header::Task.number(&message).unwrap_or_default();
        let worker = self.clone();
        let unwanted = CancellationToken::new();
        // It may come again while it is under way, if this worker was held up.
        if self.under_way().contains_key(&id) {
            return;
        }
        self.under_way().insert(id, UnderWay { lane, phase: Phase::Fresh, unwanted: unwanted.clone() });
        self.tasks.spawn_until_stopped(async move {
            tokio::select! {
                () = worker.work_on(id, &message) => {}
                () = unwanted.cancelled() => worker.acknowledge(&message, AckKind::Ack).await,
                () = worker.handing_back.cancelled() => {
                    // In this order, the daemon hears of it before any other worker begins it.
                    worker.mention(id, &TaskReport::HandedBack).await;
                    worker.acknowledge(&message, AckKind::Nak(None)).await;
                }
            }
            worker.under_way().remove(&id);
            worker.lightened.notify_waiters();
        });
    }

    /// An acknowledgement may be lost, since the daemon also withdraws or offers the task again by itself.
    async fn acknowledge(&self, message: &Message, kind: AckKind) {
        if self.link.is_up() {
            _ = message.ack_with(kind).await;
        }
    }

    pub(super) fn move_on(&self, id: TaskId, phase: Phase) {
        self.under_way().entry(id).and_modify(|task| task.phase = phase);
        self.lightened.notify_waiters();
    }

    async fn work_on(&self, id: TaskId, message: &Message) {
        let hold_it = async {
            loop {
                tokio::time::sleep(BEAT).await;
                self.acknowledge(message, AckKind::Progress).await;
            }
        };
        let search = tokio::select! {
            search = self.answer(id, message) => search,
            never = hold_it => never,
        };
        self.acknowledge(message, AckKind::Ack).await;
        if let Some((search, mut core)) = search {
            let searched = self.grader.finish_search(&search, &mut core).await;
            drop((search, core));
            self.report(id, &TaskReport::Done(TaskResult::Searched(searched))).await;
        }
    }

    /// Gives any search that the daemon still waits for.
    async fn answer(&self, id: TaskId, message: &Message) -> Option<(Search, Core)> {
        if !protocol::is_of_this_format(message) {
            let format = protocol::format_of(message);
            let refusal =
                format!("a task of format {format:?} is refused, since this worker knows only {FORMAT:?}");
            tracing::warn!("{refusal}");
            self.mention(id, &TaskReport::Failed(refusal)).await;
            return None;
        }
        if !self.report(id, &TaskReport::Begun).await {
            return None;
        }
        let (report, search) = match contain_panic(Box::pin(self.perform(id, message))).await {
            Ok((done, search)) => (TaskReport::Done(done), search),
            Err(error) if error.is_about_the_request() => (TaskReport::BadInput(error.to_string()), None),
            Err(error) => (TaskReport::Failed(error.to_string()), None),
        };
        match &report {
            TaskReport::Done(TaskResult::Graded(grading, _)) => {
                tracing::info!(verdict = %grading.verdict, "graded")
            }
            TaskReport::Failed(cause) => tracing::warn!(%cause, "a task failed"),
            _ => {}
        }
        self.move_on(id, Phase::Searching);
        let is_wanted = self.report(id, &report).await;
        if is_wanted { search } else { None }
    }

    /// Reads the offer and fetches its suite, which may take a while and needs no core.
    async fn fetch(&self, id: TaskId, message: &Message) -> Result<Offer> {
        let offer: Offer = match message.payload.is_empty() {
            true => protocol::decode(&self.objects.large_task(id).await?)?,
            false => protocol::decode(&message.payload)?,
        };
        self.suites.suite(offer.task.suite()).await.map(|_| offer)
    }

    async fn perform(&self, id: TaskId, message: &Message) -> Result<(TaskResult, Option<(Search, Core)>)> {
        let Offer { lane, toolchains, task } = match self.fetch(id, message).await {
            Ok(offer) => offer,
            Err(error) => return Err(Box::pin(self.check_again(&[])).await.map_or(error, Error::Internal)),
        };
        let mut core = self.grader.free_core(lane).await;
        if let GraderTask::Console(job) = task {
            return Ok((Box::pin(self.run_console(id, job, &mut core)).await?, None));
        }
        let (steps, to_pass_on) = mpsc::unbounded_channel();
        let listener = move |step: GradingStep| {
            _ = steps.send(match step {
                GradingStep::Compiled(_) => TaskReport::Compiled,
                GradingStep::GroupDone(place, group) => TaskReport::GroupDone(place, group),
                GradingStep::Console(_) => return,
            })
        };
        let passing_on = self.pass_on(id, to_pass_on, core.another());
        let performed = tokio::select! {
            performed = self.grader.perform(task, &mut core, &listener) => performed,
            never = passing_on => match never {},
        };
        if performed.as_ref().map_or(true, |(done, _)| may_be_the_machines_fault(done))
            && let Some(fault) = Box::pin(self.check_again(&toolchains)).await
        {
            return Err(Error::Internal(fault));
        }
        core.put_down();
        let (done, search) = performed?;
        if let Some(search) = &search {
            core.begin_a_search(search.kind().lane_after(lane));
        }
        Ok((done, search.map(|search| (search, core))))
    }

    /// Reports the task's progress, and when it turns out slow. `core` is used only to see that, and runs nothing.
    async fn pass_on(
        &self,
        id: TaskId,
        mut steps: mpsc::UnboundedReceiver<TaskReport>,
        core: Core,
    ) -> Infallible {
        let mut was_urgent = core.is_urgent();
        loop {
            if let Ok(Some(step)) = tokio::time::timeout(BETWEEN_LOOKS, steps.recv()).await {
                self.mention(id, &step).await;
            }
            if was_urgent && !core.is_urgent() {
                was_urgent = false;
                self.move_on(id, Phase::Sunk);
                self.mention(id, &TaskReport::Sunk).await;
            }
        }
    }
}

/// A broken runtime fails every case. A broken compiler is found out by the runner.
fn may_be_the_machines_fault(done: &TaskResult) -> bool {
    let TaskResult::Graded(grading, _) = done else { return false };
    grading.verdict != Verdict::CompileError
        && !grading.outcomes.iter().any(|outcome| outcome.verdict.passed())
}
