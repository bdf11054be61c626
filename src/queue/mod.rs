//! Whose work runs next. SQLite is the record, so nothing is lost with a process.

mod jobs;
mod progress;
mod recovery;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::broadcast::{self, error::RecvError};

use self::progress::Board;
pub use self::progress::Watch;
pub use self::recovery::Membership;
use crate::grader::{Core, Grader, LoadedSuite};
use crate::model::{Error, Grading, Result, Run, RunId, Verdict};
use crate::runner::Runner;
use crate::store::{Claim, Lease, Store};
use crate::suite_cache::SuiteCache;
use crate::tasks::{Tasks, contain_panic};

/// How soon a failed write is tried again, and work that another process left is noticed.
pub const TICK: Duration = Duration::from_secs(1);

/// A grading that this many processes have died on is given up, so that it brings down no more.
pub const MOST_TRIES: i64 = 5;

/// What a process is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessKind {
    /// Also grades what other processes left in the queue.
    Daemon,
    /// Serves one command, and grades only what that asks for.
    Embedded,
}

/// What has just happened in this process. One who falls behind is told so, and must ask the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// There may be work to take.
    Queued,
    /// It has begun, been compiled, or finished a group.
    Progressed(RunId),
    Graded(RunId),
}

/// Takes runs from the store's queue, one a core, and stores their results.
pub struct Queue {
    store: Store,
    suites: SuiteCache,
    grader: Grader,
    tasks: Tasks,
    member: Membership,
    changes: broadcast::Sender<Change>,
    board: Board,
    gradings: AtomicU64,
    judge_errors: AtomicU64,
}

impl Queue {
    pub async fn start(
        store: Store,
        suites: SuiteCache,
        runner: Arc<dyn Runner>,
        tasks: Tasks,
        member: Membership,
    ) -> Arc<Self> {
        let grader = Grader::new(runner, Arc::new(suites.clone()));
        let (changes, heard) = broadcast::channel(1024);
        let (board, gradings, judge_errors) = Default::default();
        let queue =
            Arc::new(Self { store, suites, grader, tasks, member, changes, board, gradings, judge_errors });
        // The history can still be read when this fails, as it does on a full disk.
        queue.try_to_recover().await;
        queue.tasks.spawn_until_stopped(queue.clone().serve(heard));
        if queue.member.kind == ProcessKind::Daemon {
            queue.tasks.spawn_until_stopped(queue.clone().keep_recovering());
        }
        queue
    }

    pub fn announce(&self, change: Change) {
        if change == Change::Queued {
            self.board.forget_places();
        }
        _ = self.changes.send(change);
    }

    /// How many gradings this process has stored, and how many of them were judge errors.
    pub fn totals(&self) -> (u64, u64) {
        (self.gradings.load(Relaxed), self.judge_errors.load(Relaxed))
    }

    async fn serve(self: Arc<Self>, mut heard: broadcast::Receiver<Change>) {
        loop {
            hear(&mut heard, &[Change::Queued]).await;
            while let Err(error) = self.start_all().await {
                tracing::error!(%error, "cannot take from the queue");
                tokio::time::sleep(TICK).await;
            }
        }
    }

    /// Starts a run whenever a core is free, until none is queued.
    async fn start_all(self: &Arc<Self>) -> Result<()> {
        let orphans = self.member.kind == ProcessKind::Daemon;
        loop {
            let core = self.grader.free_core().await?;
            // An idle judge must not take the lock for writing.
            if self.store.read().await?.next_in_queue(&self.member.owner.id, orphans).await?.is_none() {
                return Ok(());
            }
            if let Some(claim) =
                self.store.write(move |mut tx| async move { tx.claim(orphans).await }).await?
            {
                self.tasks.spawn_until_stopped(self.clone().finish(claim, core));
            }
        }
    }

    async fn finish(self: Arc<Self>, claim: Claim, core: Core) {
        let entry = self.put_on_board(claim.lease.run);
        let graded = async {
            if claim.tries > MOST_TRIES {
                return Err(Error::Internal(format!(
                    "the judge died each of the {MOST_TRIES} times that it began this run"
                )));
            }
            let suite = self.suites.load(&claim.suite, claim.suite_version).await?;
            let grading = self
                .grade(claim.submission, &claim.suite, claim.suite_version, claim.hunt, &core, &|step| {
                    entry.note(step)
                })
                .await?;
            self.complete(claim.lease, grading, Some(suite)).await
        };
        if let Err(cause) = contain_panic(graded).await
            && !matches!(cause, Error::Superseded | Error::Stopped)
        {
            let grading = Grading::judge_error(cause);
            while let Err(error @ Error::Internal(_)) =
                self.complete(claim.lease, grading.clone(), None).await
            {
                tracing::error!(%error, "cannot write to the history; trying again");
                tokio::time::sleep(TICK).await;
            }
        }
        drop(entry);
        self.announce(Change::Graded(claim.lease.run));
    }

    /// Stores a whole result in one commit, so that a crash leaves all of it or none.
    async fn complete(&self, lease: Lease, grading: Grading, suite: Option<Arc<LoadedSuite>>) -> Result<()> {
        let write = || {
            let (grading, suite) = (grading.clone(), suite.clone());
            self.store.write(move |mut tx| async move {
                tx.complete_grading(lease, &grading, suite.as_ref().map_or(&[], |suite| &suite.cases)).await
            })
        };
        persist(write).await?;
        self.gradings.fetch_add(1, Relaxed);
        self.judge_errors.fetch_add(u64::from(grading.verdict == Verdict::JudgeError), Relaxed);
        tracing::info!(run = lease.run.0, verdict = %grading.verdict, "graded");
        Ok(())
    }

    /// The run, once it is neither queued nor running.
    pub async fn wait_for(&self, id: RunId) -> Result<Run> {
        let (mut heard, graded) = (self.changes.subscribe(), [Change::Graded(id)]);
        loop {
            let run = self.store.read().await?.run(id).await?;
            if run.is_finished() {
                return Ok(run);
            }
            tokio::select! {
                () = hear(&mut heard, &graded) => {}
                () = self.tasks.stopped() => return Err(Error::Stopped),
                // Another process may have the run, and may have died with it.
                () = tokio::time::sleep(TICK / 4) => if self.member.kind == ProcessKind::Embedded {
                    self.take_over(id).await?;
                }
            }
        }
    }
}

/// Waits until one of `wanted` has happened, or may have.
async fn hear(heard: &mut broadcast::Receiver<Change>, wanted: &[Change]) {
    loop {
        match heard.recv().await {
            Ok(change) if !wanted.contains(&change) => {}
            Ok(_) | Err(RecvError::Lagged(_)) => return,
            Err(RecvError::Closed) => std::future::pending().await,
        }
    }
}

/// Repeats a write that must not be lost, for as long as the disk is full or the database is locked.
pub async fn persist<T, F: Future<Output = Result<T>>>(write: impl Fn() -> F) -> Result<T> {
    loop {
        match write().await {
            Err(error @ (Error::DiskFull | Error::Locked)) => {
                tracing::error!(%error, "cannot write to the history; trying again")
            }
            done => return done,
        }
        tokio::time::sleep(TICK).await;
    }
}
