//! Has a task done here or on a worker, and elsewhere again when the judge has failed at it.

use std::sync::Arc;
use std::time::Duration;

use super::workers::{Answer, Miss, Needs, Ticket};
use super::{MOST_TRIES, Queue, TICK, persist};
use crate::grader::{Core, Done, GraderTask, Lane, Listener, LoadedSuite, Search, SuiteSource};
use crate::model::text::list;
use crate::model::{Error, Result, RunId};
use crate::nats::protocol::Offer;

/// A task that has failed so often for the judge's own reasons is a judge error.
const MOST_FAILURES: usize = 3;

/// How long a task waits for a machine that can do it to appear, where that is not for ever.
const PATIENCE: Duration = Duration::from_secs(20);
const PATIENCE_OF_A_TRY: Duration = Duration::from_secs(5);

/// Where a task may begin.
pub enum Seat {
    Here(Core),
    OnAWorker(Ticket),
}

/// Who a task is for.
#[derive(Clone, Copy)]
pub struct Requester<'a> {
    pub lane: Lane,
    pub run: Option<RunId>,
    pub listener: Listener<'a>,
}

impl Requester<'_> {
    /// One whose progress nobody follows.
    pub fn unwatched(lane: Lane, run: Option<RunId>) -> Self {
        Self { lane, run, listener: &|_| {} }
    }
}

/// What came of a task.
pub struct Performed {
    pub done: Result<Done>,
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

    /// Another machine might do better.
    fn has_failed(&self) -> bool {
        match &self.done {
            Ok(done) => done.judge_error().is_some(),
            Err(error) => matches!(error, Error::Internal(_) | Error::DiskFull | Error::Unreachable(_)),
        }
    }
}

/// Where a task may still go.
struct Plan {
    needs: Needs,
    may_run_here: bool,
    /// `None` waits for ever.
    patience: Option<Duration>,
    /// What it comes to if no machine appears in that time.
    otherwise: Performed,
    failures: usize,
    /// How many workers have gone silent with it.
    losses: i64,
}

impl Queue {
    /// Ends when a worker has room, or else `core` has its turn.
    pub(super) async fn free_seat(&self, lane: Lane, core: &mut Option<Core>) -> Seat {
        let ticket = self.workers.ticket(lane);
        tokio::select! {
            biased;
            () = ticket.admitted() => Seat::OnAWorker(ticket),
            core = turn_of(core) => Seat::Here(core),
        }
    }

    /// `None` if nothing is to be graded here.
    pub(super) fn ask_for_a_core(&self, lane: Lane) -> Option<Core> {
        self.grades_here.then(|| self.grader.ask_for_a_core(lane))
    }

    /// With no `seat`, it waits for one.
    pub(super) async fn perform(
        &self,
        task: GraderTask,
        seat: Option<Seat>,
        requester: Requester<'_>,
    ) -> Performed {
        let seat = match seat {
            None if self.grades_here && !self.workers.are_used() => {
                Some(Seat::Here(self.grader.free_core(requester.lane).await))
            }
            seat => seat,
        };
        match seat {
            Some(Seat::Here(core)) if !self.workers.are_used() => {
                self.perform_here(task, core, requester).await
            }
            seat => {
                Box::pin(self.perform_anywhere(task, seat, requester)).await.unwrap_or_else(Performed::failed)
            }
        }
    }

    async fn perform_here(&self, task: GraderTask, mut core: Core, requester: Requester<'_>) -> Performed {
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
        mut seat: Option<Seat>,
        requester: Requester<'_>,
    ) -> Result<Performed> {
        let suite = self.suites.suite(task.suite()).await?;
        let has_a_program = !task.toolchains(&suite).is_empty();
        // A mistake in them stops only programs, as it does here.
        self.workers
            .read_settings()
            .map(drop)
            .or_else(|mistake| if has_a_program { Err(mistake) } else { Ok(()) })?;
        let offer = Offer { lane: requester.lane, toolchains: task.toolchains(&suite), task };
        let mut plan = self.plan(&offer);
        loop {
            let seat = match seat.take() {
                Some(Seat::Here(core)) => Seat::Here(core),
                admitted => match self.find_seat(&mut plan, admitted, &offer.task, requester).await? {
                    Some(seat) => seat,
                    None => return Ok(plan.otherwise),
                },
            };
            let performed = match seat {
                Seat::Here(core) => {
                    plan.may_run_here = false;
                    plan.patience =
                        Some(if self.workers.could_take(&plan.needs) { PATIENCE } else { Duration::ZERO });
                    self.perform_here(offer.task.clone(), core, requester).await
                }
                Seat::OnAWorker(ticket) => {
                    match self.offer(&offer, &suite, ticket, &mut plan, requester).await? {
                        Some(performed) => performed,
                        None => continue,
                    }
                }
            };
            plan.failures += 1;
            if !performed.has_failed() || plan.failures == MOST_FAILURES {
                return Ok(performed);
            }
            plan.otherwise = Performed { search: None, ..performed };
        }
    }

    fn plan(&self, offer: &Offer) -> Plan {
        let nowhere = "no machine can run that program just now, which costs you nothing; try again soon";
        Plan {
            needs: Needs { toolchains: offer.toolchains.clone(), ..Needs::default() },
            may_run_here: self.grades_here,
            patience: matches!(offer.task, GraderTask::Try(_)).then_some(PATIENCE_OF_A_TRY),
            otherwise: Performed::failed(Error::Conflict(nowhere.into())),
            failures: 0,
            losses: 0,
        }
    }

    /// `None` if the plan's patience runs out.
    async fn find_seat(
        &self,
        plan: &mut Plan,
        admitted: Option<Seat>,
        task: &GraderTask,
        requester: Requester<'_>,
    ) -> Result<Option<Seat>> {
        let ticket = match admitted {
            Some(Seat::OnAWorker(ticket)) => ticket,
            _ => self.workers.ticket(requester.lane),
        };
        ticket.ask(plan.needs.clone(), requester.run);
        let mut core = self.ask_for_a_core(requester.lane).filter(|_| plan.may_run_here);
        let found = tokio::select! {
            biased;
            () = ticket.routed() => Some(None),
            core = turn_of(&mut core) => Some(Some(core)),
            () = self.wait_for_a_worker(plan, &ticket, requester.run), if !plan.may_run_here => None,
        };
        self.board.note_wait(requester.run, None);
        Ok(match found {
            Some(None) => Some(Seat::OnAWorker(ticket)),
            Some(Some(core)) => {
                drop(ticket);
                // From here on, it could be what kills the daemon.
                if let Some(run) = requester.run.filter(|_| matches!(task, GraderTask::Grade(_))) {
                    persist(|| self.store.write(move |mut tx| async move { tx.count_try(run).await }))
                        .await?;
                }
                Some(Seat::Here(core))
            }
            None => None,
        })
    }

    /// Ends when there has been no worker that could take it for as long as the plan's patience.
    async fn wait_for_a_worker(&self, plan: &mut Plan, ticket: &Ticket, run: Option<RunId>) {
        let mut waited = Duration::ZERO;
        loop {
            // With no other, one that it has failed on gets it again.
            if !self.workers.can_take(&plan.needs) && !std::mem::take(&mut plan.needs.avoid).is_empty() {
                ticket.ask(plan.needs.clone(), run);
            }
            let is_stuck = !self.workers.can_take(&plan.needs);
            if is_stuck && plan.patience.is_some_and(|patience| waited >= patience) {
                return;
            }
            self.board.note_wait(run, is_stuck.then(|| what_it_waits_for(&plan.needs)));
            tokio::time::sleep(TICK).await;
            waited = if is_stuck { waited + TICK } else { Duration::ZERO };
        }
    }

    /// `None` if it is to be placed again, and has not failed.
    async fn offer(
        &self,
        offer: &Offer,
        suite: &Arc<LoadedSuite>,
        mut ticket: Ticket,
        plan: &mut Plan,
        requester: Requester<'_>,
    ) -> Result<Option<Performed>> {
        let count_a_loss = || {
            plan.losses += 1;
            plan.losses < MOST_TRIES
        };
        let Answer { done, worker, name, is_slow } =
            match ticket.offer(offer, suite, requester.listener, count_a_loss).await {
                Ok(answer) => answer,
                Err(Miss::Refused(error)) => {
                    plan.needs.is_for_no_worker = plan.may_run_here;
                    return Ok(Some(Performed::failed(error)));
                }
                Err(miss) => {
                    plan.losses += i64::from(matches!(miss, Miss::Lost));
                    let cause = format!("each of the {MOST_TRIES} workers that began this run went silent");
                    return if plan.losses < MOST_TRIES { Ok(None) } else { Err(Error::Internal(cause)) };
                }
            };
        if is_slow && done.as_ref().is_ok_and(Done::has_a_time_out) {
            let cause = format!(
                "it ran out of time on {name}, which is much slower than the daemon's machine, and no quicker one \
                 could take it; add a quicker worker or drop --jobs 0, and regrade"
            );
            (plan.needs.full_speed, plan.patience) = (true, Some(PATIENCE));
            plan.otherwise = Performed { worker: Some(name), ..Performed::failed(Error::Internal(cause)) };
            return Ok(None);
        }
        let search = matches!(done, Ok(Done::Graded(_, Some(_)))).then_some(Searching::OnAWorker(ticket));
        let performed = Performed { done, worker: Some(name), search };
        if performed.has_failed() {
            tracing::warn!(
                worker = performed.worker,
                run = requester.run.map(|run| run.0),
                "a worker failed at a task"
            );
            plan.needs.avoid.push(worker);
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

fn what_it_waits_for(needs: &Needs) -> String {
    let speed = if needs.full_speed { " as quick as the daemon's machine" } else { "" };
    match list(&needs.toolchains, "and") {
        toolchains if toolchains.is_empty() => "waits for a worker".into(),
        toolchains => format!("waits for a worker{speed} that has {toolchains}"),
    }
}
