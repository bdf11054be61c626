//! Follows one task from its place in line to a worker's answer.

use std::collections::HashMap;
use std::sync::Arc;

use async_nats::Message;
use tokio::sync::{Notify, mpsc};
use tokio::time::Instant;

use super::console::RemoteConsole;
use super::session::{NatsSession, Published};
use super::table::{TaskEntry, TaskRoute, TicketState};
use super::timing::Slowness;
use super::{TaskNeeds, Workers, reply};
use crate::grader::{GraderTask, GradingStep, Lane, Listener, LoadedSuite, Searched, TaskResult};
use crate::model::{Digest, Error, Result, RunId};
use crate::nats::Phase;
use crate::nats::pieces::{Assembled, PieceAssembler};
use crate::nats::protocol::{
    self, ACK_WAIT, BEAT, Header, Offer, PieceReceipt, TaskId, TaskReport, WorkerId,
};

/// JetStream has had time to give a silent worker's task to another by then.
const LOST_BEATS: u64 = ACK_WAIT.as_secs() / BEAT.as_secs() + 4;

/// A task that nobody has begun by then may have been dropped by NATS.
const UNTAKEN_BEATS: u64 = 20;

/// One task's place among the workers'. Dropping it takes the task out of NATS, and off any worker.
pub struct Ticket {
    workers: Arc<Workers>,
    id: TaskId,
    moved_on: Arc<Notify>,
    reports: mpsc::UnboundedReceiver<Message>,
    /// Present once it has been offered.
    sent: Option<Box<OfferedTask>>,
}

/// What is known of a task that has been offered.
struct OfferedTask {
    route: TaskRoute,
    suite: (Digest, Arc<LoadedSuite>),
    /// The session that its suite has been sent to.
    session: Arc<NatsSession>,
    /// Absent once that session is not the one that it was published in.
    published: Option<Published>,
    /// The worker that began it last.
    worker: Option<WorkerId>,
    /// The name of each worker that has begun it.
    names: HashMap<WorkerId, String>,
    /// Each worker's unfinished report.
    pieces: PieceAssembler,
    next_beat: Instant,
    silent_beats: u64,
    nats_was_away: bool,
}

/// What a worker made of a task.
pub struct WorkerReply {
    pub done: Result<TaskResult>,
    pub worker: WorkerId,
    pub name: String,
    pub slowness: Slowness,
}

/// Why an offer came to nothing.
pub enum OfferFailure {
    /// For no reason that has to do with the task.
    Withdrawn,
    /// The worker that had it went silent.
    Lost,
    /// The daemon could not read its suite.
    Failed(Error),
}

impl Ticket {
    pub(super) fn new(workers: Arc<Workers>, lane: Lane) -> Self {
        let moved_on = Arc::new(Notify::new());
        let (sender, reports) = mpsc::unbounded_channel();
        let id = workers.table().add(TaskEntry::new(lane, moved_on.clone(), sender));
        Self { workers, id, moved_on, reports, sent: None }
    }

    async fn until<T>(&self, reached: impl Fn(&TicketState) -> Option<T>) -> T {
        loop {
            if let Some(found) = self.workers.table().entry(self.id).and_then(|entry| reached(&entry.state)) {
                return found;
            }
            self.moved_on.notified().await;
        }
    }

    /// Ends when some worker has room for a task of its lane.
    pub async fn admitted(&self) {
        self.until(|state| matches!(state, TicketState::Admitted).then_some(())).await
    }

    /// Says what the task is. It has no effect once that has been routed.
    pub fn ask(&self, needs: TaskNeeds, run: Option<RunId>) {
        self.workers.table().change(self.id, |entry| {
            if !matches!(entry.state, TicketState::Routed(_)) {
                entry.state = TicketState::Waiting(needs);
                entry.run = run;
            }
        });
    }

    /// Ends when a worker that meets its needs has room.
    pub async fn routed(&self) {
        self.route().await;
    }

    async fn route(&self) -> TaskRoute {
        self.until(|state| if let TicketState::Routed(route) = state { Some(*route) } else { None }).await
    }

    /// For a ticket that is routed. The last argument is asked whenever JetStream has given the task to another worker.
    pub async fn offer(
        &mut self,
        offer: &Offer,
        suite: &Arc<LoadedSuite>,
        listener: Listener<'_>,
        may_go_on_after_a_loss: impl FnMut() -> bool,
    ) -> Result<WorkerReply, OfferFailure> {
        self.send(offer, suite).await?;
        let console = RemoteConsole::new(self.id, self.sent()?.session.link.clone());
        tokio::select! {
            reply = self.follow(offer, suite, listener, &console, may_go_on_after_a_loss) => reply,
            never = console.forward_input(&offer.task) => match never {},
        }
    }

    async fn follow(
        &mut self,
        offer: &Offer,
        suite: &Arc<LoadedSuite>,
        listener: Listener<'_>,
        console: &RemoteConsole,
        mut may_go_on_after_a_loss: impl FnMut() -> bool,
    ) -> Result<WorkerReply, OfferFailure> {
        loop {
            let (worker, report) = self.next_report().await?;
            let present = self.sent()?.worker;
            match report {
                TaskReport::Begun if offer.task.cannot_be_repeated() && present == Some(worker) => {}
                TaskReport::Begun | TaskReport::HandedBack if offer.task.cannot_be_repeated() => {
                    return Err(OfferFailure::Withdrawn);
                }
                TaskReport::Begun
                    if present.is_some_and(|other| other != worker) && !may_go_on_after_a_loss() =>
                {
                    return Err(OfferFailure::Withdrawn);
                }
                TaskReport::Begun => self.give_to(Some(worker), Phase::Fresh),
                TaskReport::Done(done) => return self.answer(worker, check(&offer.task, done, suite)),
                TaskReport::BadInput(cause) => {
                    return self.answer(worker, Err(Error::invalid("input", cause)));
                }
                TaskReport::Failed(cause) => return self.answer(worker, Err(Error::Internal(cause))),
                // Progress counts only from the worker that has the task now.
                _ if present != Some(worker) => {}
                TaskReport::Console(earlier, events) => {
                    if earlier == 0 {
                        self.give_to(present, Phase::Talking);
                    }
                    console.pass_on(earlier, events, listener);
                }
                TaskReport::InputTaken(count) => console.note_taken(count),
                TaskReport::Sunk => self.give_to(present, Phase::Sunk),
                TaskReport::Compiled => listener(GradingStep::Compiled(&suite.groups)),
                TaskReport::GroupDone(place, group) => listener(GradingStep::GroupDone(place, group)),
                TaskReport::HandedBack => self.give_to(None, Phase::Fresh),
            }
        }
    }

    /// After an answer that has a search to follow. `None` if its worker does not finish that.
    pub async fn searched(mut self) -> Option<Searched> {
        loop {
            let (worker, report) = self.next_report().await.ok()?;
            match report {
                _ if self.sent().ok()?.worker != Some(worker) => {}
                TaskReport::Done(TaskResult::Searched(searched)) => return Some(searched),
                TaskReport::HandedBack | TaskReport::Failed(_) => return None,
                _ => {}
            }
        }
    }

    fn sent(&mut self) -> Result<&mut OfferedTask, OfferFailure> {
        self.sent.as_deref_mut().ok_or(OfferFailure::Withdrawn)
    }

    async fn send(&mut self, offer: &Offer, suite: &Arc<LoadedSuite>) -> Result<(), OfferFailure> {
        let route = self.route().await;
        let digest = offer.task.suite();
        let session = self.workers.session().ok_or(OfferFailure::Withdrawn)?;
        let publish = async {
            session.send_suite(digest, suite).await?;
            session.publish(self.id, route, offer.lane, protocol::encode(offer)).await
        };
        let published = match publish.await {
            Ok(published) => published,
            Err(error @ Error::Unreachable(_)) => {
                if session.is_sound().await.unwrap_or(false) {
                    self.workers.note_refusal(digest, error);
                }
                // It may hold half of a file, or be full.
                session.spoil();
                self.workers.table().set_open(false);
                return Err(OfferFailure::Withdrawn);
            }
            Err(error) => return Err(OfferFailure::Failed(error)),
        };
        let sent = OfferedTask {
            route,
            suite: (digest, suite.clone()),
            session,
            published: Some(published),
            worker: None,
            names: HashMap::new(),
            pieces: PieceAssembler::default(),
            next_beat: Instant::now() + BEAT,
            silent_beats: 0,
            nats_was_away: false,
        };
        self.sent = Some(Box::new(sent));
        Ok(())
    }

    fn give_to(&mut self, worker: Option<WorkerId>, phase: Phase) {
        let Some(sent) = &mut self.sent else { return };
        let mut table = self.workers.table();
        table.change(self.id, |entry| (entry.worker, entry.phase) = (worker, phase));
        sent.names.extend(worker.and_then(|id| Some((id, table.registry.name(id)?.to_owned()))));
        sent.worker = worker;
    }

    /// The first answer counts, even from a worker that had been given up.
    fn answer(&mut self, worker: WorkerId, done: Result<TaskResult>) -> Result<WorkerReply, OfferFailure> {
        self.give_to(Some(worker), Phase::Searching);
        self.withdraw();
        let unknown = Slowness(f64::INFINITY);
        let slowness = self.workers.table().registry.get_mut(worker).map_or(unknown, |member| {
            if is_a_failure(&done) {
                member.failed += 1;
            } else {
                member.done += 1;
            }
            member.slowness
        });
        let name = self.sent()?.names.remove(&worker).ok_or(OfferFailure::Withdrawn)?;
        Ok(WorkerReply { done, worker, name, slowness })
    }

    fn withdraw(&mut self) {
        let Some(OfferedTask { session, published, .. }) = self.sent.as_deref_mut() else { return };
        let is_current = self.workers.session().is_some_and(|current| Arc::ptr_eq(&current, session));
        if let Some(published) = published.take()
            && is_current
        {
            let session = session.clone();
            tokio::spawn(async move { session.withdraw(published).await });
        }
    }

    async fn next_report(&mut self) -> Result<(WorkerId, TaskReport), OfferFailure> {
        loop {
            let next_beat = self.sent()?.next_beat;
            match tokio::time::timeout_at(next_beat, self.reports.recv()).await {
                Ok(piece) => {
                    if let Some(report) = self.sent()?.take_piece(piece.ok_or(OfferFailure::Withdrawn)?).await
                    {
                        return Ok(report);
                    }
                }
                Err(_) => self.beat().await?,
            }
        }
    }

    /// Gives the task up if nobody seems to have it.
    async fn beat(&mut self) -> Result<(), OfferFailure> {
        let Some(sent) = self.sent.as_deref_mut() else { return Err(OfferFailure::Withdrawn) };
        let (was_heard_of, is_served) = {
            let mut table = self.workers.table();
            sent.nats_was_away |= !table.registry.is_open;
            let was_heard_of =
                table.entry(self.id).is_some_and(|entry| std::mem::take(&mut entry.was_heard_of));
            (was_heard_of, table.is_served(sent.route))
        };
        sent.silent_beats = if was_heard_of { 0 } else { sent.silent_beats + 1 };
        if let Some(session) = self.workers.session().filter(|session| !Arc::ptr_eq(session, &sent.session)) {
            sent.published = None;
            sent.nats_was_away = true;
            // Its worker may yet need a file.
            if sent.worker.is_some() && session.send_suite(sent.suite.0, &sent.suite.1).await.is_err() {
                return Err(OfferFailure::Withdrawn);
            }
            sent.session = session;
        }
        sent.next_beat = Instant::now() + BEAT;
        match sent.worker {
            None if sent.published.is_none() || !is_served || sent.silent_beats > UNTAKEN_BEATS => {
                Err(OfferFailure::Withdrawn)
            }
            Some(_) if sent.silent_beats > LOST_BEATS && sent.nats_was_away => Err(OfferFailure::Withdrawn),
            Some(_) if sent.silent_beats > LOST_BEATS => Err(OfferFailure::Lost),
            _ => Ok(()),
        }
    }
}

impl OfferedTask {
    /// Gives the report if this was its last piece.
    async fn take_piece(&mut self, piece: Message) -> Option<(WorkerId, TaskReport)> {
        let worker = Header::Worker.number(&piece)?;
        let assembled = self.pieces.add(worker, &piece);
        let receipt = match assembled {
            Assembled::OutOfOrder => PieceReceipt::StartAgain,
            Assembled::Incomplete | Assembled::Whole(_) => PieceReceipt::Taken,
        };
        reply(&self.session.link, &piece, &receipt).await;
        self.silent_beats = 0;
        let Assembled::Whole(report) = assembled else { return None };
        Some((
            worker,
            protocol::decode(&report).unwrap_or_else(|error| TaskReport::Failed(error.to_string())),
        ))
    }
}

/// Whether the judge itself failed, so that another machine might do better.
pub fn is_a_failure(done: &Result<TaskResult>) -> bool {
    match done {
        Ok(done) => done.judge_error().is_some(),
        Err(error) => matches!(error, Error::Internal(_) | Error::DiskFull | Error::Unreachable(_)),
    }
}

/// Refuses an answer that does not fit its task.
fn check(task: &GraderTask, done: TaskResult, suite: &LoadedSuite) -> Result<TaskResult> {
    let fits = match (task, &done) {
        (GraderTask::Grade(_), TaskResult::Graded(grading, _)) => {
            let places = || grading.outcomes.iter().map(|outcome| outcome.index);
            places().is_sorted_by(|a, b| a < b) && places().all(|place| place < suite.cases.len())
        }
        (GraderTask::SearchAgain(_) | GraderTask::Hunt(_), TaskResult::Searched(_))
        | (GraderTask::Try(_), TaskResult::Tried(_))
        | (GraderTask::Console(_), TaskResult::ConsoleEnded(_)) => true,
        _ => done.judge_error().is_some(),
    };
    if fits { Ok(done) } else { Err(Error::Internal("a worker's answer does not fit its task".into())) }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.withdraw();
        self.workers.table().remove(self.id);
    }
}
