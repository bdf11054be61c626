//! Takes cases and submissions through solving, scoring and storing. Every queue here is bounded.

mod accounts;
mod doctor;
mod feedback;
mod hunt;
mod marks;
mod outcome;
mod program;
mod queue;
mod regrade;
mod students;
mod submit;
mod suites;
mod upload;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use tokio::sync::{Mutex, Notify, Semaphore};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::regrade::Regrade;
use self::suites::LoadedSuite;
pub use self::upload::Upload;
use crate::data_folder::{DataFolder, Owner};
use crate::model::{Error, Isolation, Limit, Limits, Result};
use crate::problems::Cancel;
use crate::runner::LocalRunner;
use crate::sandbox;
use crate::store::Store;

/// How soon a failed write is tried again, and work that another process left is noticed.
const TICK: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Also grades what dead processes left in the queue.
    Daemon,
    /// Serves one command, and grades only what that asks for.
    Embedded,
}

/// What the operator chooses.
#[derive(Clone, Default)]
pub struct Options {
    /// `None` for the best that the machine has.
    pub isolation: Option<Isolation>,
    /// A call with no token is a teacher's.
    pub no_auth: bool,
    pub limits: Limits,
}

/// Totals since the judge started.
#[derive(Default)]
pub struct Counters {
    pub calls: AtomicU64,
    pub refused: AtomicU64,
    pub cases: AtomicU64,
    pub gradings: AtomicU64,
    pub judge_errors: AtomicU64,
}

pub struct Judge {
    pub store: Store,
    pub limits: Limits,
    /// Work that must end before the store closes.
    pub tasks: TaskTracker,
    pub stopping: CancellationToken,
    pub counters: Counters,
    /// One permit for each open upload.
    streams: Arc<Semaphore>,
    /// One permit for each byte of uploads that has come and is not yet written.
    room: Arc<Semaphore>,
    /// Students' submissions are let in one at a time, so that limits on them are exact.
    admitting: Mutex<()>,
    options: Options,
    role: Role,
    folder: DataFolder,
    owner: Owner,
    runner: LocalRunner,
    /// One permit for each program that may be compiling or running.
    cores: Arc<Semaphore>,
    /// The most recently used first.
    suites: Mutex<Vec<Arc<LoadedSuite>>>,
    queued: Notify,
    finished: Notify,
}

impl Judge {
    pub async fn start(folder: DataFolder, role: Role, options: Options) -> Result<Arc<Self>> {
        let (owner, setup_lock) = {
            let folder = folder.clone();
            blocking(move |_| Ok((folder.new_owner()?, folder.lock_setup()?))).await?
        };
        let store = Store::open(&folder.database()?, owner.id.clone()).await?;
        drop(setup_lock);
        let judge = Arc::new(Self {
            store,
            limits: options.limits,
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
            role,
            runner: LocalRunner::new(
                folder.scratch(&owner.id),
                folder.cache(),
                folder.path(),
                options.isolation,
            ),
            cores: Arc::new(Semaphore::new(core_count())),
            suites: Mutex::default(),
            counters: Counters::default(),
            streams: Arc::new(Semaphore::new(options.limits.get(Limit::Streams))),
            room: Arc::new(Semaphore::new(options.limits.get(Limit::InFlightBytes))),
            admitting: Mutex::default(),
            options,
            folder,
            owner,
            queued: Notify::new(),
            finished: Notify::new(),
        });
        judge.ensure_teacher_token().await?;
        // The history can still be read when this fails, as it does on a full disk.
        judge
            .recover()
            .await
            .unwrap_or_else(|error| tracing::warn!(%error, "cannot recover unfinished runs"));
        judge.spawn_until_stopped(judge.clone().serve_queue());
        if role == Role::Daemon {
            judge.spawn_until_stopped(judge.clone().keep_recovering());
            judge.spawn_until_stopped(judge.clone().warm_up());
        }
        Ok(judge)
    }

    /// Interrupts uploads, puts submissions back in the queue, and closes the store.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
        if self.store.busy_owners().await.is_ok_and(|owners| owners.contains(&self.owner.id)) {
            // Should this fail, the next process finds the lock free and does the same.
            _ = self.store.release(self.owner.id.clone()).await;
        }
        self.store.close().await;
        // A compiler that was cut short may take a moment to die.
        let scratch = self.folder.scratch(&self.owner.id);
        for _ in 0..50 {
            if !scratch.exists() || sandbox::remove_folder(&scratch).is_ok() {
                break;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    pub fn spawn_until_stopped(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }

    /// Takes back the unfinished runs of processes that have died.
    async fn recover(&self) -> Result<()> {
        // In this order, an owner that starts in between is not taken for dead.
        let busy = self.store.busy_owners().await?;
        let folder = self.folder.clone();
        let alive =
            blocking(move |_| folder.sweep_owners(|scratch| _ = sandbox::remove_folder(scratch))).await?;
        for owner in busy.into_iter().filter(|owner| *owner != self.owner.id && !alive.contains(owner)) {
            tracing::info!(%owner, "recovering the runs of a process that died");
            self.store.release(owner).await?;
            self.queued.notify_one();
        }
        Ok(())
    }

    async fn keep_recovering(self: Arc<Self>) {
        loop {
            tokio::time::sleep(TICK).await;
            if let Err(error) = self.recover().await {
                tracing::warn!(%error, "cannot recover unfinished runs");
            }
            if self.folder.teacher_token().is_none() {
                _ = self.ensure_teacher_token().await;
            }
            // A command that stops cleanly leaves its queued runs to nobody.
            self.queued.notify_one();
        }
    }
}

fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, std::num::NonZero::get)
}

/// Runs slow work off the async threads. Dropping the future sets the work's `Cancel`.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
) -> Result<T> {
    struct CancelOnDrop(Cancel);
    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.set();
        }
    }
    let cancel = Cancel::default();
    let _guard = CancelOnDrop(cancel.clone());
    let outcome = tokio::task::spawn_blocking(move || work(&cancel)).await;
    outcome.map_err(|error| Error::Internal(format!("the judge failed: {error}")))?
}

/// Repeats a write that must not be lost, as when the disk is full, until it is done or pointless.
async fn persist<F: Future<Output = Result<()>>>(write: impl Fn() -> F) {
    while let Err(error @ (Error::DiskFull | Error::Internal(_))) = write().await {
        tracing::error!(%error, "cannot write to the history; trying again");
        tokio::time::sleep(TICK).await;
    }
}
