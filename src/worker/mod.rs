//! Grades for a daemon on another machine. It has no database, and keeps nothing when it ends.

mod checks;
mod console;
mod objects;
mod reports;
mod taking;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_nats::{Request, RequestErrorKind};
use bytes::Bytes;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use self::objects::{Objects, Suites};
use crate::data_folder::{DataFolder, Owner};
use crate::grader::{Grader, Lane};
use crate::model::{Digest, Error, Isolation, Result};
use crate::nats::protocol::{
    self, BEAT, Checked, FORMAT, Header, Heartbeat, Orders, Queues, TaskId, WorkerId,
};
use crate::nats::{NatsLink, NatsServer, Phase, Side, pieces};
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

    /// For something that comes true as tasks end or need less.
    async fn until(&self, is_true: impl Fn() -> bool) {
        loop {
            let lightened = self.lightened.notified();
            if is_true() {
                return;
            }
            lightened.await;
        }
    }

    async fn keep_in_touch(self: Arc<Self>) {
        let mut last = None;
        let mut checked = self.checked.subscribe();
        loop {
            let trouble = self.send_status().await.err().map(|error| error.to_string());
            match &trouble {
                _ if last.as_ref() == Some(&trouble) => {}
                Some(trouble) => tracing::warn!("{trouble}"),
                None => tracing::info!("the daemon answers"),
            }
            last = Some(trouble);
            _ = tokio::time::timeout(BEAT, checked.changed()).await;
        }
    }

    /// A failed fetch is tried again, because the daemon repeats its order until the worker has the settings.
    async fn keep_fetching_settings(self: Arc<Self>) {
        let mut wanted = self.wanted_settings.subscribe();
        while wanted.changed().await.is_ok() {
            let digest = *wanted.borrow_and_update();
            let Some(digest) = digest.filter(|&digest| digest != Digest::of(&self.settings.borrow())) else {
                continue;
            };
            match self.objects.settings(digest).await {
                Ok(settings) => replace_if_other(&self.settings, settings),
                Err(error) => tracing::warn!(%error, "cannot fetch the daemon's language settings"),
            }
        }
    }

    /// Also does as the daemon answers.
    async fn send_status(&self) -> Result<()> {
        self.link.check().await?;
        let status = Heartbeat {
            name: self.options.name.clone(),
            cores: self.cores(),
            checked: self.checked.borrow().clone(),
            pace: *locked(&self.pace),
            is_stopping: self.stopping.is_cancelled(),
            under_way: self.under_way().keys().copied().collect(),
        };
        let about = [(Header::Worker, self.id)];
        let mut pieces = pieces::split(&protocol::encode(&status), self.link.message_bytes(), &about);
        // Only the last piece is answered.
        let (headers, last_piece) = pieces.pop().unwrap_or_default();
        for (headers, piece) in pieces {
            _ = self.link.client.publish_with_headers(protocol::STATUS, headers, piece).await;
        }
        let request = Request::new().headers(headers).payload(last_piece).timeout(Some(2 * BEAT));
        let server = &self.link.server;
        let answer = self.link.client.send_request(protocol::STATUS, request).await.map_err(|error| {
            Error::unreachable(match error.kind() {
                RequestErrorKind::NoResponders => {
                    format!("no daemon uses the NATS server at {server} yet; waiting for one")
                }
                _ => format!(
                    "no daemon answers through {server}; if this continues, check this user's rights there"
                ),
            })
        })?;
        if !protocol::is_of_this_format(&answer) {
            self.queues.send_replace(None);
            let theirs = Header::Format.text(&answer).unwrap_or("none");
            return Err(Error::conflict(format!(
                "the server has version {theirs:?} and this worker has version {FORMAT:?}, so the worker grades nothing; install the same version on both"
            )));
        }
        let Orders { queues, settings, unwanted } = protocol::decode(&answer.payload)?;
        replace_if_other(&self.queues, queues);
        self.wanted_settings.send_replace(settings);
        let under_way = self.under_way();
        unwanted.iter().filter_map(|id| under_way.get(id)).for_each(|task| task.unwanted.cancel());
        Ok(())
    }
}

fn replace_if_other<T: PartialEq>(watched: &watch::Sender<T>, new: T) {
    watched.send_if_modified(|old| std::mem::replace(old, new) != *old);
}
