//! Solves and stores the cases that a teacher sends.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::model::text::{count, quote};
use crate::model::{
    CaseResult, Error, Group, Limit, Limits, NewCase, NewSuite, Notes, Package, Result, Run, RunId, RunState,
    SUITE_GROUPS, Settings, SuiteName, TestCase,
};
use crate::problems::{self, Bounds};
use crate::scoring::{assign_points, check_rules};
use crate::service::access::reach::Access;
use crate::service::marks::changes::MarkTracker;
use crate::service::problems::carry_over::{PreviousVersion, SettledVersion, notes_on_added_tests, settle};
use crate::service::problems::suites::check_suite_name;
use crate::service::problems::{UploadSolver, change_of_problem};
use crate::service::{Service, Teacher};
use crate::store::{Db, Lease, NewUpload, Pending, Tx, UploadEnd};

/// How long an upload waits for others to be written, before it is refused for want of room.
const WAIT_FOR_ROOM: Duration = Duration::from_secs(5);

/// What all uploads share.
pub(in crate::service) struct UploadAdmission {
    /// One permit for each that is open.
    streams: Arc<Semaphore>,
    /// One permit for each byte that has come and is not yet written.
    room: Arc<Semaphore>,
    pub cases_solved: AtomicU64,
}

impl UploadAdmission {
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

/// The suite that an upload is to be saved as.
pub(in crate::service) enum UploadTarget {
    Requested(Box<NewSuite>),
    /// This version, with tests from an audit after its own.
    Extension(Box<PreviousVersion>),
}

impl UploadTarget {
    fn name(&self) -> &SuiteName {
        match self {
            Self::Requested(new) => &new.name,
            Self::Extension(previous) => &previous.suite.name,
        }
    }
}

/// An upload that has passed every check for a suite.
struct CheckedSuite {
    settled: SettledVersion,
    groups: Vec<Group>,
    /// How many of the last cases were added by audits.
    added_tests: usize,
}

/// An upload in progress. It must be closed or interrupted.
pub struct Upload {
    service: Arc<Service>,
    access: Access,
    lease: Lease,
    target: Option<UploadTarget>,
    solver: UploadSolver,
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
        suite: Option<impl Into<NewSuite>>,
    ) -> Result<Upload> {
        let suite: Option<NewSuite> = suite.map(Into::into);
        if let Some(suite) = &suite {
            suite.given.settings.clone().over(suite.in_files.settings.clone()).check()?;
        }
        self.open_upload_to(request_id, source, suite.map(|suite| UploadTarget::Requested(suite.into())))
            .await
    }

    pub(in crate::service) async fn open_upload_to(
        &self,
        request_id: &str,
        source: Option<String>,
        target: Option<UploadTarget>,
    ) -> Result<Upload> {
        let service = self.access.to_common_things().clone();
        let limits = service.limits();
        if let Some(target) = &target {
            check_suite_name(target.name(), limits)?;
            self.access.to_save(target.name()).await?;
        }
        let stream = service.uploads.open_stream(limits)?;
        let upload = NewUpload {
            account: self.account(),
            request_id: self.request_id(request_id)?,
            source,
            suite: target.as_ref().map(|target| target.name().clone()),
        };
        let (lease, opened) =
            service.store.write(move |mut tx| async move { tx.open_upload(upload).await }).await?;
        let solver = UploadSolver::new(target.is_some().then_some(lease.run));
        Ok(Upload {
            service,
            access: self.access.clone(),
            lease,
            target,
            solver,
            highest: opened.cases,
            opened,
            room: None,
            _stream: stream,
        })
    }

    /// Judges one case as a run of its own.
    pub async fn judge_one(&self, request_id: &str, case: NewCase) -> Result<(Run, CaseResult)> {
        let service = self.access.to_common_things();
        let upload = NewUpload {
            account: self.account(),
            request_id: self.request_id(request_id)?,
            source: None,
            suite: None,
        };
        let (results, inputs) = UploadSolver::new(None).solve(&self.access, 1, vec![case.clone()]).await?;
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
        let (solved, inputs) = self.solver.solve(&self.access, self.highest + 1, fresh).await?;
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
        let previous = match &self.target {
            Some(UploadTarget::Requested(new)) => self.service.previous_version(&new.name).await?,
            _ => None,
        };
        let added_before = match (&self.target, &previous) {
            (Some(UploadTarget::Requested(new)), Some(previous)) => {
                self.service.added_tests(previous, new).await?
            }
            _ => Vec::new(),
        };
        if cases != self.highest && !self.has_only_added_tests_after(cases, &added_before).await? {
            let cause =
                format!("the closing message counts {}, but {} arrived", count(cases, "case"), self.highest);
            return Err(Error::invalid("close.cases", cause));
        }
        if self.opened.state == RunState::Complete {
            return Ok(self.opened.clone());
        }
        let Some(target) = &self.target else { return self.complete(UploadEnd::Plain).await };
        let (appended, dropped) = self.append_added_tests(added_before).await?;
        let kept = (self.highest - cases) as usize + appended;
        match self.check_suite(target, previous.as_ref(), kept).await? {
            Ok(mut checked) => {
                checked.settled.notes.extend(notes_on_added_tests(kept, dropped));
                self.save(checked).await
            }
            Err(flaw) => {
                self.complete(UploadEnd::NotSaved(format!("{} was not saved: {flaw}", target.name()))).await
            }
        }
    }

    async fn complete(&self, end: UploadEnd) -> Result<Run> {
        let lease = self.lease;
        self.service.store.write(move |mut tx| async move { tx.complete_upload(lease, end).await }).await
    }

    async fn save(&self, CheckedSuite { mut settled, groups, added_tests }: CheckedSuite) -> Result<Run> {
        let lease = self.lease;
        let access = self.access.clone();
        let save = move |mut tx: Tx| async move {
            access.check_may_save(&mut tx, &settled.plan.name).await?;
            let mut tracker = MarkTracker::default();
            tracker.watch_plain_assignment(&mut tx, &settled.plan.name).await?;
            let run = tx.complete_upload(lease, UploadEnd::Saved(settled.plan, groups)).await?;
            settled.notes.extend(tracker.finish(&mut tx).await?.note_on_new_version());
            tx.set_provenance(&run, &settled.provenance, added_tests).await?;
            for note in settled.notes {
                tx.add_to_message(run.id, &note.text).await?;
            }
            tx.run(run.id).await
        };
        self.service.store.write(save).await
    }

    /// A run that is resumed may already end with the added tests, which its sender does not count.
    async fn has_only_added_tests_after(&self, sent: i64, added: &[(TestCase, Bytes)]) -> Result<bool> {
        if !(1..=added.len() as i64).contains(&self.highest.saturating_sub(sent))
            || self.highest != self.opened.cases
        {
            return Ok(false);
        }
        let last = self.service.store.read().await?.cases_with_inputs(self.lease.run, sent).await?;
        Ok(last.iter().all(|(case, _)| added.iter().any(|(test, _)| *test.name == case.name)))
    }

    /// Appends those of the tests that audits added which still fit. Gives how many, and why each other is dropped.
    async fn append_added_tests(
        &self,
        tests: Vec<(TestCase, Bytes)>,
    ) -> Result<(usize, Vec<(Box<str>, String)>)> {
        let run = self.lease.run;
        let mut kept = Vec::new();
        let mut dropped = Vec::new();
        for (test, input) in tests {
            let is_missing =
                self.service.store.read().await?.missing_case_name(run, vec![test.name.to_string()]).await?;
            if is_missing.is_none() {
                continue;
            }
            let case = NewCase {
                name: test.name.to_string(),
                group: test.group.to_string(),
                problem: test.problem.to_string(),
                input,
                ..NewCase::default()
            };
            match self.why_it_no_longer_fits(&test, &case).await? {
                Some(reason) => dropped.push((test.name, reason)),
                None => kept.push(case),
            }
        }
        let appended = kept.len();
        if appended > 0 {
            let (results, inputs) =
                UploadSolver::new(Some(run)).solve(&self.access, self.highest + 1, kept).await?;
            self.service.store.append(self.lease, results, inputs, ()).await.await?;
        }
        Ok((appended, dropped))
    }

    async fn why_it_no_longer_fits(&self, test: &TestCase, case: &NewCase) -> Result<Option<String>> {
        if !self.service.store.read().await?.has_case_in(self.lease.run, &test.group, &test.problem).await? {
            return Ok(Some(format!("its subtask has no more tests of {}", test.problem)));
        }
        if let Some(UploadTarget::Requested(new)) = &self.target
            && let Ok(instance) = problems::parse_stored(&case.input, &test.problem, &test.name)
        {
            let bounds = new.given.settings.clone().over(new.in_files.settings.clone()).bounds;
            return Ok(Bounds::of_group(&bounds, &test.group).breach(&instance));
        }
        let (mut results, _) = UploadSolver::new(None).solve(&self.access, 1, vec![case.clone()]).await?;
        let failure = results.pop().filter(|result| !result.verdict.passed());
        Ok(failure.map(|result| result.message.unwrap_or_default()))
    }

    /// No student is ever graded on a bad suite. The inner error says what is wrong with this one.
    async fn check_suite(
        &self,
        target: &UploadTarget,
        previous: Option<&PreviousVersion>,
        kept_tests: usize,
    ) -> Result<Result<CheckedSuite, String>> {
        let mut db = self.service.store.read().await?;
        let run = db.run(self.lease.run).await?;
        let mut groups = db.uploaded_groups(run.id).await?;
        let package = db.package(run.id).await?;
        if let Some(flaw) = flaw_in_cases(&mut db, &run, &groups, package.as_ref(), target.name()).await? {
            return Ok(Err(flaw));
        }
        let (mut settled, added_tests) = match target {
            UploadTarget::Requested(new) => match settle(previous, new, &groups) {
                Ok(settled) => (settled, kept_tests),
                Err(flaw) => return Ok(Err(flaw.text)),
            },
            UploadTarget::Extension(extended) => {
                let PreviousVersion { suite, provenance, added_tests, .. } = &**extended;
                let settled = SettledVersion {
                    plan: suite.plan(),
                    provenance: provenance.clone(),
                    notes: Notes::new(),
                };
                (settled, added_tests + (run.cases - suite.cases) as usize)
            }
        };
        let plan = &mut settled.plan;
        let rules = &plan.settings.scoring;
        if let Err(flaw) = assign_points(&mut groups, &plan.points).and_then(|()| check_rules(&groups, rules))
        {
            return Ok(Err(flaw));
        }
        let shared_cases = rules.iter().flat_map(|rule| rule.shared_cases.clone()).collect();
        if let Some(name) = db.missing_case_name(run.id, shared_cases).await? {
            return Ok(Err(format!("a scoring rule names the test {}, which is not there", quote(&name))));
        }
        if let Some(package) = package {
            let of_the_problem = db.suite(&SuiteName::new(package.name)?, None).await?.settings;
            plan.settings = plan.settings.clone().over(Settings { scoring: Vec::new(), ..of_the_problem });
        }
        Ok(Ok(CheckedSuite { settled, groups, added_tests }))
    }

    pub async fn interrupt(self) {
        let store = self.service.store.clone();
        let lease = self.lease;
        if store.interrupt_upload(lease).await.is_err() {
            let queue = self.service.queue.clone();
            self.service.tasks.spawn_until_stopped(async move {
                _ = queue.retries.persist(|| store.interrupt_upload(lease)).await
            });
        }
    }
}

/// Why an upload's cases cannot be the suite `name`, whatever its settings.
async fn flaw_in_cases(
    db: &mut Db,
    run: &Run,
    groups: &[Group],
    package: Option<&Package>,
    name: &SuiteName,
) -> Result<Option<String>> {
    Ok(Some(if run.cases == 0 {
        "it has no tests".into()
    } else if run.passed < run.cases {
        format!("{} did not pass", count(run.cases - run.passed, "case"))
    } else if groups.len() > SUITE_GROUPS {
        format!("its subtasks are over the limit of {SUITE_GROUPS}")
    } else if let Some(name) = db.repeated_case_name(run.id).await? {
        format!("more than one test is named {}", quote(&name))
    } else if package.is_some() && db.problems_in(run.id).await? > 1 {
        "a problem of your own cannot share a suite with another problem".into()
    } else if package.is_some_and(|package| package.name == name.as_str()) {
        "these tests would replace all of the problem's tests; choose another name for the suite, or add the problem again".into()
    } else {
        return change_of_problem(db, name, package).await;
    }))
}
