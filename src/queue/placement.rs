//! Runs a task here or on a worker, and tries it again elsewhere if the judge fails at it.

use std::sync::Arc;
use std::time::Duration;

use super::shares::StudentTurn;
use super::workers::{OfferFailure, RequiredSpeed, TaskNeeds, Ticket, TimeUsed, WorkerReply, is_a_failure};
use super::{MOST_TRIES, Queue, TICK, TRIES_SIDE_BY_SIDE};
use crate::grader::{Core, GraderTask, Lane, Listener, LoadedSuite, Search, SuiteSource, TaskResult};
use crate::model::text::list;
use crate::model::{Error, Result, RunId};
use crate::nats::protocol::{Offer, WorkerId};

/// A task that has failed so often for the judge's own reasons is a judge error.
const MOST_FAILURES: usize = 3;

/// How long a task waits for a machine that can do it to appear, where that is not for ever.
const PATIENCE: Duration = Duration::from_secs(20);
const PATIENCE_OF_A_TRY: Duration = Duration::from_secs(5);

/// If no other worker can take a task for this long, a worker that has failed at it gets it again.
const BEFORE_THE_SAME_WORKER: Duration = Duration::from_secs(2);

/// Where a task may begin.
pub enum Placement {
    Here(Core),
    OnAWorker(Ticket),
}

/// Who a task is for.
#[derive(Clone, Copy)]
pub struct Requester<'a> {
    pub lane: Lane,
    pub run: Option<RunId>,
    pub listener: Listener<'a>,
    /// Present if the task's compile counts against a student.
    pub turn: Option<&'a StudentTurn>,
}

impl<'a> Requester<'a> {
    pub fn watched(lane: Lane, run: RunId, listener: Listener<'a>) -> Self {
        Self { lane, run: Some(run), listener, turn: None }
    }

    /// One whose progress nobody follows.
    pub fn unwatched(lane: Lane, run: Option<RunId>) -> Self {
        Self { lane, run, listener: &|_| {}, turn: None }
    }
}

/// What came of a task.
pub struct Performed {
    pub done: Result<TaskResult>,
    /// Absent if it was done here.
    pub worker: Option<String>,
    pub search: Option<Searching>,
}

/// Where the search that follows a grading is made.
pub enum Searching {
    Here(Box<Search>, Core),
    OnAWorker(Ticket),
}

impl Performed {
    fn failed(cause: Error) -> Self {
        Self { done: Err(cause), worker: None, search: None }
    }
}

/// Where a task may still go.
struct PlacementPlan {
    needs: TaskNeeds,
    /// `None` waits for ever.
    patience: Option<Duration>,
    /// What it comes to if no machine appears in that time. With none, it is run here.
    otherwise: Option<Performed>,
    failed_on: Vec<WorkerId>,
    failures: usize,
    /// How many workers have gone silent with it.
    losses: i64,
}

impl PlacementPlan {
    /// Gives what the task comes to if it is not to be tried again. A failed second opinion leaves the first standing.
    fn count_failure(&mut self, failed: Performed) -> Option<Performed> {
        self.failures += 1;
        if self.otherwise.as_ref().is_none_or(|earlier| earlier.done.is_err() || is_a_failure(&earlier.done))
        {
            self.otherwise = Some(Performed { search: None, ..failed });
        }
        self.otherwise.take_if(|_| self.failures == MOST_FAILURES)
    }

    /// Has a task run again at another speed, because the speed of its worker may have decided the `first` result.
    fn seek_second_opinion(&mut self, speed: RequiredSpeed, task: &GraderTask, first: Performed) {
        self.needs.speed = speed;
        match (speed, task) {
            // With no such worker there is no better result to be had, so the first one stands.
            (RequiredSpeed::Similar, _) => {
                self.patience = Some(Duration::ZERO);
                self.otherwise = Some(first);
            }
            (RequiredSpeed::NotMuchSlower, GraderTask::Try(_)) => {
                let cause = "the program ran out of time, but on a slow machine, and no faster machine \
                             is free; this does not count against you, so check for an endless loop or \
                             try again soon";
                self.otherwise = Some(Performed::failed(Error::conflict(cause)));
            }
            (RequiredSpeed::NotMuchSlower, _) => {
                let cause = format!(
                    "the program ran out of time on {}, which is much slower than the server, and no \
                     faster worker was available; add a faster worker or let the server grade too, and \
                     regrade",
                    first.worker.as_deref().unwrap_or("a worker")
                );
                self.patience = Some(PATIENCE);
                self.otherwise =
                    Some(Performed { worker: first.worker, ..Performed::failed(Error::Internal(cause)) });
            }
            // A core of the daemon's own always comes.
            (RequiredSpeed::DaemonOnly | RequiredSpeed::Any, _) => {}
        }
    }
}

impl Queue {
    /// Ends when a worker has room, or else `core` has its turn.
    pub(super) async fn free_placement(&self, lane: Lane, core: &mut Option<Core>) -> Placement {
        let ticket = self.workers.ticket(lane);
        tokio::select! {
            biased;
            () = ticket.admitted() => Placement::OnAWorker(ticket),
            core = turn_of(core) => Placement::Here(core),
        }
    }

    /// `None` if nothing is to be graded here.
    pub(super) fn ask_for_a_core(&self, lane: Lane) -> Option<Core> {
        self.grades_here.then(|| self.grader.ask_for_a_core(lane))
    }

    /// With no `placement`, it waits for one.
    pub(super) async fn perform(
        &self,
        task: GraderTask,
        placement: Option<Placement>,
        requester: Requester<'_>,
    ) -> Performed {
        let is_only_here = self.grades_here && !self.workers.are_used();
        match placement {
            Some(Placement::Here(core)) if is_only_here => self.perform_here(task, core, requester).await,
            None if is_only_here => {
                self.perform_here(task, self.grader.free_core(requester.lane).await, requester).await
            }
            placement => Box::pin(self.perform_anywhere(task, placement, requester))
                .await
                .unwrap_or_else(Performed::failed),
        }
    }

    async fn perform_here(&self, task: GraderTask, mut core: Core, requester: Requester<'_>) -> Performed {
        if let Some(turn) = requester.turn {
            turn.begin_on(&mut core).await;
        }
        match self.grader.perform(task, &mut core, requester.listener).await {
            Ok((done, search)) => Performed {
                done: Ok(done),
                worker: None,
                search: search.map(|search| Searching::Here(Box::new(search), core)),
            },
            Err(error) => Performed::failed(error),
        }
    }

    async fn perform_anywhere(
        &self,
        task: GraderTask,
        mut placement: Option<Placement>,
        requester: Requester<'_>,
    ) -> Result<Performed> {
        let suite = self.suites.suite(task.suite()).await?;
        let settings = self.workers.read_settings();
        let offer = Offer {
            lane: requester.lane,
            toolchains: task.toolchains(&suite, &self.runner.languages()),
            task,
        };
        // A mistake in the language settings stops only the tasks that need a toolchain, as it does on this machine.
        if !offer.toolchains.is_empty() {
            settings?;
        }
        let mut plan = self.plan(&offer).await;
        loop {
            if offer.task.cannot_be_repeated() {
                return Err(Error::conflict(
                    "the computer that was running your program has stopped, which is not your fault; run it again",
                ));
            }
            let found = match placement.take() {
                Some(Placement::Here(core)) if plan.needs.may_run_here => Some(Placement::Here(core)),
                Some(Placement::OnAWorker(ticket)) => {
                    self.find_placement(&mut plan, ticket, &offer.task, requester).await?
                }
                other => {
                    drop(other);
                    let ticket = self.workers.ticket(requester.lane);
                    self.find_placement(&mut plan, ticket, &offer.task, requester).await?
                }
            };
            let performed = match found {
                Some(Placement::Here(core)) => {
                    let has_a_worker = self.workers.have_had(&offer.toolchains);
                    plan.needs.may_run_here = false;
                    plan.needs.speed = RequiredSpeed::Any;
                    plan.patience = Some(if has_a_worker { PATIENCE } else { Duration::ZERO });
                    self.perform_here(offer.task.clone(), core, requester).await
                }
                Some(Placement::OnAWorker(ticket)) => {
                    match self.offer(&offer, &suite, ticket, &mut plan, requester).await? {
                        Some(performed) => performed,
                        None => continue,
                    }
                }
                None => match plan.otherwise.take() {
                    Some(performed) => return Ok(performed),
                    None => {
                        plan.needs.may_run_here = true;
                        continue;
                    }
                },
            };
            if !is_a_failure(&performed.done) {
                return Ok(performed);
            }
            if let Some(last_word) = plan.count_failure(performed) {
                return Ok(last_word);
            }
        }
    }

    async fn plan(&self, offer: &Offer) -> PlacementPlan {
        let here = self.workers.read_own_toolchains().await;
        let is_here = |needed: &String| here.iter().any(|language| language.name == *needed);
        let may_run_here = self.grades_here && offer.toolchains.iter().all(is_here);
        let (patience, otherwise) = match offer.task {
            _ if offer.task.is_practice() => {
                let nowhere = "no machine can run this program at the moment, which does not count against you; try \
                    again soon";
                (Some(PATIENCE_OF_A_TRY), Some(Performed::failed(Error::conflict(nowhere))))
            }
            // If no machine turns out to have its language, failing at it here says what to install.
            _ if self.grades_here && !self.workers.have_had(&offer.toolchains) => (Some(PATIENCE), None),
            _ => (None, None),
        };
        let needs = TaskNeeds { toolchains: offer.toolchains.clone(), may_run_here, ..TaskNeeds::default() };
        PlacementPlan { needs, patience, otherwise, failed_on: Vec::new(), failures: 0, losses: 0 }
    }

    /// `None` if the plan's patience runs out.
    async fn find_placement(
        &self,
        plan: &mut PlacementPlan,
        ticket: Ticket,
        task: &GraderTask,
        requester: Requester<'_>,
    ) -> Result<Option<Placement>> {
        plan.needs.is_refused = self.workers.refusal(task.suite()).is_some();
        ticket.ask(plan.needs.clone(), requester.run);
        let mut core = if plan.needs.may_run_here { self.ask_for_a_core(requester.lane) } else { None };
        let placement = tokio::select! {
            biased;
            () = ticket.routed() => Some(Placement::OnAWorker(ticket)),
            core = turn_of(&mut core) => {
                drop(ticket);
                Some(Placement::Here(core))
            }
            () = self.wait_for_a_worker(plan, &ticket, task, requester), if !plan.needs.may_run_here => None,
        };
        self.board.note_wait(requester.run, None);
        // From here on, it could be what kills the daemon.
        if let (Some(Placement::Here(core)), Some(run), GraderTask::Grade(_)) =
            (&placement, requester.run, task)
        {
            let count = || self.store.write(move |mut tx| async move { tx.count_try(run).await });
            if self.retries.persist(count).await? > TRIES_SIDE_BY_SIDE {
                core.never_sink();
            }
        }
        Ok(placement)
    }

    /// Ends when there has been no worker that could take it for as long as the plan's patience.
    async fn wait_for_a_worker(
        &self,
        plan: &mut PlacementPlan,
        ticket: &Ticket,
        task: &GraderTask,
        Requester { run, turn, .. }: Requester<'_>,
    ) {
        let mut waited = Duration::ZERO;
        loop {
            let refusal = self.workers.refusal(task.suite());
            let before = plan.needs.clone();
            plan.needs.is_refused = refusal.is_some();
            if waited >= BEFORE_THE_SAME_WORKER {
                plan.needs.avoid.clear();
            }
            if plan.needs != before {
                ticket.ask(plan.needs.clone(), run);
            }
            let is_stuck = !self.workers.can_take(&plan.needs);
            if is_stuck && plan.patience.is_some_and(|patience| waited >= patience) {
                return;
            }
            // Work that no machine can take must not hold up its student's other work.
            if is_stuck && let Some(turn) = turn {
                turn.end();
            }

            let trouble = self.workers.trouble();
            // The quicker worker that it waits for may be there as soon as NATS is back.
            let is_excused =
                trouble.is_some() && plan.needs.speed == RequiredSpeed::NotMuchSlower && !task.is_practice();
            self.board.note_wait(run, is_stuck.then(|| what_it_waits_for(&plan.needs, trouble.or(refusal))));
            tokio::time::sleep(TICK).await;
            waited = if is_stuck && !is_excused { waited + TICK } else { Duration::ZERO };
        }
    }

    /// `None` if it is to be placed again, and has not failed.
    async fn offer(
        &self,
        offer: &Offer,
        suite: &Arc<LoadedSuite>,
        mut ticket: Ticket,
        plan: &mut PlacementPlan,
        requester: Requester<'_>,
    ) -> Result<Option<Performed>> {
        let count_a_loss = || {
            plan.losses += 1;
            plan.losses < MOST_TRIES
        };
        let WorkerReply { done, worker, name, slowness } = match ticket
            .offer(offer, suite, requester.listener, count_a_loss)
            .await
        {
            Ok(answer) => answer,
            Err(OfferFailure::Failed(error)) => return Ok(Some(Performed::failed(error))),
            Err(miss) => {
                plan.losses += i64::from(matches!(miss, OfferFailure::Lost));
                let cause = format!(
                    "each of the {MOST_TRIES} workers that began to grade this submission stopped responding"
                );
                return if plan.losses < MOST_TRIES { Ok(None) } else { Err(Error::Internal(cause)) };
            }
        };
        let time_used = done.as_ref().ok().and_then(|done| TimeUsed::of(&offer.task, done, suite));
        let search =
            matches!(done, Ok(TaskResult::Graded(_, Some(_)))).then_some(Searching::OnAWorker(ticket));
        let performed = Performed { done, worker: Some(name), search };
        if let Some(speed) = time_used.and_then(|used| slowness.second_opinion(used, plan.needs.may_run_here))
        {
            plan.seek_second_opinion(speed, &offer.task, performed);
            return Ok(None);
        }
        if is_a_failure(&performed.done) {
            tracing::warn!(
                worker = performed.worker,
                run = requester.run.map(|run| run.0),
                "a worker failed at a task"
            );
            plan.failed_on.push(worker);
            plan.needs.avoid.clone_from(&plan.failed_on);
        }
        Ok(Some(performed))
    }
}

/// With no core, it never ends. If it is dropped before it ends, the core keeps its place.
async fn turn_of(core: &mut Option<Core>) -> Core {
    if let Some(waiting) = core {
        waiting.take_turn().await;
    }
    match core.take() {
        Some(core) => core,
        None => std::future::pending().await,
    }
}

fn what_it_waits_for(needs: &TaskNeeds, nats_fault: Option<String>) -> String {
    if let Some(fault) = nats_fault {
        return format!("waiting, because {fault}");
    }
    let speed = if needs.speed == RequiredSpeed::Any { "" } else { " as fast as the server" };
    match list(&needs.toolchains, "and") {
        toolchains if toolchains.is_empty() => "waiting for a worker".into(),
        toolchains => format!("waiting for a worker{speed} that has {toolchains}"),
    }
}
