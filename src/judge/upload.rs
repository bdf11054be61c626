//! An upload in progress.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use tokio::sync::OwnedSemaphorePermit;

use bytes::Bytes;
use futures_util::TryStreamExt;

use super::{Judge, blocking, persist};
use crate::model::text::{count, quote};
use crate::model::{
    CaseResult, Error, Limit, Limits, NewCase, RequestId, Result, Run, RunId, RunState, SUITE_GROUPS,
    SuitePlan,
};
use crate::scoring::{assign_points, judge_case};
use crate::store::{Ending, Lease, NewUpload, Pending};

pub struct Upload {
    judge: Arc<Judge>,
    lease: Lease,
    plan: Option<SuitePlan>,
    /// The run as it was opened.
    pub opened: Run,
    /// The highest sequence number that is stored or on its way.
    highest: i64,
    /// For what has been received and not yet passed to `judge`.
    room: Option<OwnedSemaphorePermit>,
    _stream: OwnedSemaphorePermit,
}

/// How long an upload waits for others to be written, before it is refused for want of room.
const WAIT_FOR_ROOM: Duration = Duration::from_secs(5);

impl Judge {
    pub async fn open_upload(
        self: &Arc<Self>,
        request_id: Option<RequestId>,
        source: Option<String>,
        plan: Option<SuitePlan>,
    ) -> Result<Upload> {
        let suite = plan.as_ref().map(|plan| plan.name.clone());
        suite.as_ref().map(super::suites::refuse_reserved).transpose()?;
        let stream = self
            .streams
            .clone()
            .try_acquire_owned()
            .map_err(|_| self.limits.refusal(Limit::Streams, "the number of open uploads"))?;
        let (lease, opened) = self.store.open_upload(NewUpload { request_id, source, suite }).await?;
        Ok(Upload {
            judge: self.clone(),
            lease,
            plan,
            highest: opened.cases,
            opened,
            room: None,
            _stream: stream,
        })
    }

    /// Judges one case as a run of its own.
    pub async fn judge_one(&self, request_id: Option<RequestId>, case: NewCase) -> Result<(Run, CaseResult)> {
        let (results, inputs) = solve(1, vec![case.clone()], self.limits).await?;
        let result = results[0].clone();
        self.counters.cases.fetch_add(1, Relaxed);
        let upload = NewUpload { request_id, source: None, suite: None };
        match self.store.upload_whole(upload, results, inputs, Ending::Plain).await? {
            (run, true) => Ok((run, result)),
            (run, false) => {
                let stored = self.replay(run.id, 1, &[case]).await?.remove(0);
                Ok((run, stored))
            }
        }
    }

    /// The stored results of cases that were sent again, which must be the same cases.
    async fn replay(&self, run: RunId, first: i64, cases: &[NewCase]) -> Result<Vec<CaseResult>> {
        let mut results = Vec::new();
        let mut stored = pin!(self.store.cases_with_inputs(run, first - 1));
        for case in cases {
            let (result, input) = stored.try_next().await?.ok_or(Error::Superseded)?;
            if input != case.input {
                return Err(Error::Conflict(format!(
                    "that request id belongs to run {run}, whose case {} has another input",
                    result.sequence
                )));
            }
            results.push(result);
        }
        Ok(results)
    }
}

pub(super) async fn solve(
    first: i64,
    cases: Vec<NewCase>,
    limits: Limits,
) -> Result<(Vec<CaseResult>, Vec<Bytes>)> {
    blocking(move |cancel| {
        let judged = (first..)
            .zip(cases)
            .map(|(sequence, case)| Some((judge_case(sequence, &case, limits, cancel)?, case.input)));
        judged.collect::<Option<_>>().ok_or(Error::Stopped)
    })
    .await
}

impl Upload {
    /// Counts bytes that have come against the limit on all that are in flight.
    pub async fn make_room(&mut self, bytes: usize) -> Result<()> {
        let refusal = || self.judge.limits.refusal(Limit::InFlightBytes, "the data on its way to the disk");
        if bytes + self.room.as_ref().map_or(0, OwnedSemaphorePermit::num_permits)
            > self.judge.limits.get(Limit::InFlightBytes)
        {
            return Err(refusal());
        }
        let more =
            tokio::time::timeout(WAIT_FOR_ROOM, self.judge.room.clone().acquire_many_owned(bytes as u32))
                .await;
        let mut more = more.ok().and_then(Result::ok).ok_or_else(refusal)?;
        self.room.take().into_iter().for_each(|held| more.merge(held));
        self.room = Some(more);
        Ok(())
    }

    /// Solves cases numbered from `first`, and queues them for the disk.
    pub async fn judge(&mut self, first: i64, mut cases: Vec<NewCase>) -> Result<Pending<Vec<CaseResult>>> {
        let room = self.room.take();
        if first > self.highest + 1 {
            return Err(Error::invalid(
                "sequence",
                format!("expected case {} next, found {first}", self.highest + 1),
            ));
        }
        let repeated = (self.opened.cases + 1 - first).clamp(0, cases.len() as i64) as usize;
        let fresh = cases.split_off(repeated);
        let mut results = if cases.is_empty() {
            Vec::new()
        } else {
            self.judge.replay(self.lease.run, first, &cases).await?
        };
        if fresh.is_empty() {
            return Ok(Box::pin(async { Ok(results) }));
        }
        if self.opened.state == RunState::Complete {
            let (run, cases) = (self.lease.run, count(self.highest, "case"));
            return Err(Error::Conflict(format!(
                "that request id belongs to run {run}, which is complete with {cases}"
            )));
        }
        let (solved, inputs) = solve(self.highest + 1, fresh, self.judge.limits).await?;
        self.highest += solved.len() as i64;
        self.judge.counters.cases.fetch_add(solved.len() as u64, Relaxed);
        let stored = self.judge.store.append(self.lease, solved, inputs, room).await;
        Ok(Box::pin(async {
            results.extend(stored.await?);
            Ok(results)
        }))
    }

    /// Call this once every pending result has come.
    pub async fn close(&self, cases: i64) -> Result<Run> {
        if cases != self.highest {
            let cause =
                format!("the closing message counts {}, but {} arrived", count(cases, "case"), self.highest);
            return Err(Error::invalid("close.cases", cause));
        }
        if self.opened.state == RunState::Complete {
            return Ok(self.opened.clone());
        }
        let ending = match &self.plan {
            Some(plan) => self.vet(plan).await?,
            None => Ending::Plain,
        };
        self.judge.store.complete_upload(self.lease, ending).await
    }

    /// No student is ever graded on a bad suite.
    async fn vet(&self, plan: &SuitePlan) -> Result<Ending> {
        let store = &self.judge.store;
        let run = store.run(self.lease.run).await?;
        let mut groups = store.uploaded_groups(run.id).await?;
        let flaw = if run.cases == 0 {
            "it has no cases".into()
        } else if run.passed < run.cases {
            format!("{} did not pass", count(run.cases - run.passed, "case"))
        } else if groups.len() > SUITE_GROUPS {
            format!("its groups are over the limit of {SUITE_GROUPS}")
        } else if let Some(name) = store.repeated_case_name(run.id).await? {
            format!("more than one case is named {}", quote(&name))
        } else if let Err(mismatch) = assign_points(&mut groups, &plan.points) {
            mismatch
        } else {
            return Ok(Ending::Saved(plan.clone(), groups));
        };
        Ok(Ending::NotSaved(format!("the suite {} was not saved: {flaw}", plan.name)))
    }

    pub async fn interrupt(self) {
        let Self { judge, lease, .. } = self;
        if judge.store.interrupt_upload(lease).await.is_err() {
            let store = judge.store.clone();
            judge.spawn_until_stopped(async move { persist(|| store.interrupt_upload(lease)).await });
        }
    }
}
