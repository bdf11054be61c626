//! Grades for a daemon on another machine. It has no database, and keeps nothing when it ends.

mod checks;
mod console;
mod objects;
mod reports;
mod status;
mod taking;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use self::objects::{Objects, Suites};
use crate::data_folder::{DataFolder, Owner};
use crate::grader::{Grader, Lane};
use crate::model::{Digest, Isolation, Result};
use crate::nats::protocol::{self, Checked, Queues, TaskId, WorkerId};
use crate::nats::{NatsLink, NatsServer, Phase, Side};
use crate::runner::{LocalRunner, Runner};
use crate::sandbox::{remove_folder, remove_scratch};
use crate::tasks::{Tasks, blocking, locked};

/// How long a worker that is told to stop goes on with what it has. Service managers often allow 10 seconds.
const TO_FINISH: Duration = Duration::from_secs(6);

/// How long it then waits for NATS to take the rest back.
const TO_HAND_BACK: Duration = Duration::from_secs(2);

/// What the operator chooses.
pub struct WorkerOptions {
    pub nats: NatsServer,
    pub name: String,
    /// `None` for all.
    pub cores: Option<usize>,
    /// The toolchains that it offers, by name. Empty for all that work.
    pub languages: Vec<String>,
    /// How much of the disk may hold suites' files.
    pub cache_bytes: u64,
    /// `None` for the best that the machine has.
    pub isolation: Option<Isolation>,
    /// In place of this machine's compilers and sandbox.
    pub runner: Option<Arc<dyn Runner>>,
}

/// One worker process.
pub struct Worker {
    id: WorkerId,
    options: WorkerOptions,
    link: NatsLink,
    runner: Arc<dyn Runner>,
    grader: Grader,
    objects: Arc<Objects>,
    suites: Arc<Suites>,
    scratch: PathBuf,
    _owner: Owner,
    /// The daemon's language settings.
    settings: watch::Sender<Bytes>,
    /// The digest of the settings that the daemon last told it to fetch.
    wanted_settings: watch::Sender<Option<Digest>>,
    checked: watch::Sender<Option<Checked>>,
    /// It is held while every toolchain is tried.
    checking: tokio::sync::Mutex<()>,
    /// The best that it has measured lately.
    pace: Mutex<Duration>,
    queues: watch::Sender<Option<Queues>>,
    under_way: Mutex<HashMap<TaskId, UnderWay>>,
    /// Told whenever a task ends or needs less.
    lightened: Notify,
    stopping: CancellationToken,
    handing_back: CancellationToken,
    tasks: Tasks,
}

/// One task that a worker has.
struct UnderWay {
    lane: Lane,
    phase: Phase,
    unwanted: CancellationToken,
}

impl Worker {
    /// It then waits for a daemon, and for NATS whenever that goes away.
    pub async fn start(folder: DataFolder, options: WorkerOptions) -> Result<Arc<Self>> {
        let joining = folder.clone();
        let owner = blocking(move |_| {
            // A worker that was killed may have left programs there.
            joining.sweep_owners(|scratch| _ = remove_folder(scratch))?;
            joining.new_owner()
        });
        let owner = owner.await?;
        let scratch = folder.scratch(&owner.id);
        let prepare = async {
            let runner = match options.runner.clone() {
                Some(runner) => runner,
                None => {
                    Arc::new(LocalRunner::for_a_worker(scratch.clone(), &folder, options.isolation).await?)
                }
            };
            Result::<_>::Ok((runner, options.nats.connect(Side::Worker).await?))
        };
        let (runner, link) = prepare.await.inspect_err(|_| _ = remove_folder(&scratch))?;
        let objects = Arc::new(Objects::new(link.clone(), scratch.join("files"), options.cache_bytes));
        let suites = Arc::new(Suites::new(objects.clone()));
        let worker = Arc::new(Self {
            id: protocol::random_id()?,
            grader: Grader::new(runner.clone(), suites.clone(), options.cores),
            pace: Mutex::new(runner.pace()),
            options,
            link,
            runner,
            objects,
            suites,
            scratch,
            _owner: owner,
            settings: watch::Sender::default(),
            wanted_settings: watch::Sender::default(),
            checked: watch::Sender::default(),
            checking: Default::default(),
            queues: watch::Sender::default(),
            under_way: Mutex::default(),
            lightened: Notify::new(),
            stopping: CancellationToken::new(),
            handing_back: CancellationToken::new(),
            tasks: Tasks::default(),
        });
        worker.tasks.spawn_until_stopped(worker.clone().keep_in_touch());
        worker.tasks.spawn_until_stopped(worker.clone().keep_fetching_settings());
        worker.tasks.spawn_until_stopped(worker.clone().keep_checking());
        worker.tasks.spawn_until_stopped(worker.clone().keep_measuring());
        worker.start_taking();
        Ok(worker)
    }

    pub fn cores(&self) -> usize {
        self.grader.core_count()
    }

    /// Ends when it has tried its toolchains, and gives the names of those that work.
    pub async fn toolchains(&self) -> Vec<String> {
        _ = self.checked.subscribe().wait_for(Option::is_some).await;
        self.checked
            .borrow()
            .iter()
            .flat_map(|checked| &checked.toolchains)
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// Takes no more work, and hands back what it has not finished soon, or when `hurry` ends.
    pub async fn stop(&self, hurry: impl Future<Output = ()>) {
        self.stopping.cancel();
        let all_have_ended = || self.until(|| self.under_way().is_empty());
        let finish = futures_util::future::join(self.send_status(), all_have_ended());
        tokio::select! {
            _ = tokio::time::timeout(TO_FINISH, finish) => {}
            () = hurry => {}
        }
        self.handing_back.cancel();
        let leave = async {
            all_have_ended().await;
            self.send_status().await
        };
        _ = tokio::time::timeout(TO_HAND_BACK, leave).await;
        self.tasks.stop().await;
        remove_scratch(&self.scratch).await;
    }

    fn under_way(&self) -> MutexGuard<'_, HashMap<TaskId, UnderWay>> {
        locked(&self.under_way)
    }

    /// Waits for a condition, which is checked again whenever a task ends or moves to another phase.
    async fn until(&self, is_true: impl Fn() -> bool) {
        loop {
            let lightened = self.lightened.notified();
            if is_true() {
                return;
            }
            lightened.await;
        }
    }
}

fn replace_if_other<T: PartialEq>(watched: &watch::Sender<T>, new: T) {
    watched.send_if_modified(|old| std::mem::replace(old, new) != *old);
}
