//! Solves and stores the cases that a teacher sends.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::model::text::{count, quote};
use crate::model::*;
use crate::queue::persist;
use crate::scoring::{assign_points, check_rules, judge_case};
use crate::service::problems::suites::check_suite_name;
use crate::service::problems::{OwnProblems, change_of_problem};
use crate::service::{Service, Teacher};
use crate::store::{Lease, NewUpload, Pending, UploadEnd};
use crate::tasks::blocking;

/// How long an upload waits for others to be written, before it is refused for want of room.
const WAIT_FOR_ROOM: Duration = Duration::from_secs(5);

/// What all uploads share.
pub(in crate::service) struct Uploads {
    /// One permit for each that is open.
    streams: Arc<Semaphore>,
    /// One permit for each byte that has come and is not yet written.
    room: Arc<Semaphore>,
    pub cases_solved: AtomicU64,
}

impl Uploads {
    pub fn new(limits: Limits) -> Self {
        let [streams, room] =
            [Limit::Streams, Limit::InFlightBytes].map(|limit| Arc::new(Semaphore::new(limits.get(limit))));
        Self { streams, room, cases_solved: AtomicU64::new(0) }
    }

    pub fn open_stream(&self, limits: Limits) -> Result<OwnedSemaphorePermit> {
        let too_many = |_| limits.refusal(Limit::Streams, "the number of open uploads");
        self.streams.clone().try_acquire_owned().map_err(too_many)
    }
}

/// An upload in progress. It must be closed or interrupted.
pub struct Upload {
    service: Arc<Service>,
    lease: Lease,
    plan: Option<SuitePlan>,
    own_problems: OwnProblems,
    /// The run as it was opened.
    pub opened: Run,
    /// The highest sequence number that is stored or on its way.
    highest: i64,
    /// For what has been received and not yet passed to `judge`.
    room: Option<OwnedSemaphorePermit>,
    _stream: OwnedSemaphorePermit,
}

impl Teacher {
    /// With a `request_id` that was sent before, it resumes that run.
    pub async fn open_upload(
        &self,
        request_id: &str,
        source: Option<String>,
        plan: Option<SuitePlan>,
    ) -> Result<Upload> {
        let service = self.service.clone();
        let limits = self.service.limits();
        if let Some(plan) = &plan {
            check_suite_name(&plan.name, limits)?;
            plan.settings.check()?;
        }
        let stream = service.uploads.open_stream(limits)?;
        let upload = NewUpload {
            request_id: self.request_id(request_id)?,
            source,
            suite: plan.as_ref().map(|plan| plan.name.clone()),
        };
        let (lease, opened) =
            service.store.write(move |mut tx| async move { tx.open_upload(upload).await }).await?;
        let own_problems = OwnProblems::new(plan.as_ref().map(|_| lease.run));
        Ok(Upload {
            service,
            lease,
            plan,
            own_problems,
            highest: opened.cases,
            opened,
            room: None,
            _stream: stream,
        })
    }

    /// Judges one case as a run of its own.
    pub async fn judge_one(&self, request_id: &str, case: NewCase) -> Result<(Run, CaseResult)> {
        let service = &self.service;
        let upload = NewUpload { request_id: self.request_id(request_id)?, source: None, suite: None };
        let (results, inputs) = OwnProblems::new(None).solve(service, 1, vec![case.clone()]).await?;
        let result = results[0].clone();
        service.uploads.cases_solved.fetch_add(1, Relaxed);
        let store = service.store.write(move |mut tx| async move {
            tx.upload_whole(upload, &results, &inputs, UploadEnd::Plain).await
        });
        match store.await? {
            (run, true) => Ok((run, result)),
            (run, false) => {
                let stored = service.replay(run.id, 1, &[case]).await?.remove(0);
                Ok((run, stored))
            }
        }
    }
}

impl Service {
    /// The stored results of cases that were sent again, which must be the same cases.
    async fn replay(&self, run: RunId, first: i64, cases: &[NewCase]) -> Result<Vec<CaseResult>> {
        let mut results = Vec::new();
        while results.len() < cases.len() {
            let stored =
                self.store.read().await?.cases_with_inputs(run, first - 1 + results.len() as i64).await?;
            if stored.is_empty() {
                return Err(Error::Superseded);
            }
            for ((result, input), case) in stored.into_iter().zip(&cases[results.len()..]) {
                if input != case.input {
                    let sequence = result.sequence;
                    return Err(Error::conflict(format!(
                        "that request id belongs to run {run}, whose case {sequence} has another input"
                    )));
                }
                results.push(result);
            }
        }
        Ok(results)
    }
}

pub(in crate::service) async fn solve(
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
        let refusal =
            || self.service.limits().refusal(Limit::InFlightBytes, "the data on its way to the disk");
        if bytes + self.room.as_ref().map_or(0, OwnedSemaphorePermit::num_permits)
            > self.service.limits().get(Limit::InFlightBytes)
        {
            return Err(refusal());
        }
        let more = tokio::time::timeout(
            WAIT_FOR_ROOM,
            self.service.uploads.room.clone().acquire_many_owned(bytes as u32),
        )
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
            self.service.replay(self.lease.run, first, &cases).await?
        };
        if fresh.is_empty() {
            return Ok(Box::pin(async { Ok(results) }));
        }
        if self.opened.state == RunState::Complete {
            let run = self.lease.run;
            let cases = count(self.highest, "case");
            return Err(Error::conflict(format!(
                "that request id belongs to run {run}, which is complete with {cases}"
            )));
        }
        let (solved, inputs) = self.own_problems.solve(&self.service, self.highest + 1, fresh).await?;
        self.highest += solved.len() as i64;
        self.service.uploads.cases_solved.fetch_add(solved.len() as u64, Relaxed);
        let stored = self.service.store.append(self.lease, solved, inputs, room).await;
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
        let (lease, end) = match &self.plan {
            Some(plan) => (self.lease, self.check_suite(plan).await?),
            None => (self.lease, UploadEnd::Plain),
        };
        self.service.store.write(move |mut tx| async move { tx.complete_upload(lease, end).await }).await
    }

    /// No student is ever graded on a bad suite.
    async fn check_suite(&self, plan: &SuitePlan) -> Result<UploadEnd> {
        let mut db = self.service.store.read().await?;
        let run = db.run(self.lease.run).await?;
        let mut groups = db.uploaded_groups(run.id).await?;
        let package = db.package(run.id).await?;
        let shared_cases = plan.settings.scoring.iter().flat_map(|rule| rule.shared_cases.clone()).collect();
        let flaw = if run.cases == 0 {
            "it has no cases".into()
        } else if run.passed < run.cases {
            format!("{} did not pass", count(run.cases - run.passed, "case"))
        } else if groups.len() > SUITE_GROUPS {
            format!("its groups are over the limit of {SUITE_GROUPS}")
        } else if let Some(name) = db.repeated_case_name(run.id).await? {
            format!("more than one case is named {}", quote(&name))
        } else if package.is_some() && db.problems_in(run.id).await? > 1 {
            "a problem of your own cannot share a suite with another".into()
        } else if package.as_ref().is_some_and(|package| package.name == plan.name.as_str()) {
            "these cases would replace all of the problem's; choose another name for the suite, or add the problem again".into()
        } else if let Some(clash) = change_of_problem(&mut db, &plan.name, package.as_ref()).await? {
            clash
        } else if let Err(mismatch) = assign_points(&mut groups, &plan.points) {
            mismatch
        } else if let Err(fault) = check_rules(&groups, &plan.settings.scoring) {
            fault
        } else if let Some(name) = db.missing_case_name(run.id, shared_cases).await? {
            format!("a scoring rule names the case {}, which is not there", quote(&name))
        } else {
            let mut plan = plan.clone();
            if let Some(package) = package {
                let problems_own = db.suite(&SuiteName::new(package.name)?, None).await?.settings;
                plan.settings = plan.settings.over(Settings { scoring: Vec::new(), ..problems_own });
            }
            return Ok(UploadEnd::Saved(plan, groups));
        };
        Ok(UploadEnd::NotSaved(format!("the suite {} was not saved: {flaw}", plan.name)))
    }

    pub async fn interrupt(self) {
        let store = self.service.store.clone();
        let lease = self.lease;
        if store.interrupt_upload(lease).await.is_err() {
            self.service
                .tasks
                .spawn_until_stopped(async move { _ = persist(|| store.interrupt_upload(lease)).await });
        }
    }
}
