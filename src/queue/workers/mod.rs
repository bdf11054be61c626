//! The daemon's end of grading on other machines. JetStream hands the tasks out, and takes them from a worker
//! that dies. Whatever it loses is offered again.

mod connection;
mod console;
mod offer;
mod registry;
mod releases;
mod session;
mod table;
mod timing;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use async_nats::Message;
use tokio::sync::{Notify, watch};

pub use self::offer::{OfferFailure, Ticket, WorkerReply, is_a_failure};
pub use self::registry::TaskNeeds;
use self::session::NatsSession;
use self::table::TaskTable;
pub use self::timing::{RequiredSpeed, TimeUsed};
use crate::cache::{Cache, period};
use crate::grader::Lane;
use crate::model::{Digest, Error, LanguageVersion, Result, RunId, WorkerStatus};
use crate::nats::protocol::{self, BEAT, encode};
use crate::nats::{NatsLink, NatsServer};
use crate::runner::Runner;
use crate::tasks::{Tasks, blocking, locked};

/// After so many beats with no task, the suites are taken out of NATS.
const IDLE_BEATS: u32 = 3600;

/// How long a suite that NATS had no room for is not sent again, since each try also clears out the other suites.
const BETWEEN_REFUSALS: Duration = Duration::from_secs(60);

/// How long a command, or a daemon that stops, waits for NATS to be cleared.
const CLEARING: Duration = Duration::from_secs(3);

/// How long a failure to prepare a worker's orders is shown, if no worker asks again.
const RECENTLY: Duration = Duration::from_secs(15);

/// The workers, and the tasks that are theirs. With no NATS server there are none, and nothing here runs.
pub struct Workers {
    server: Option<NatsServer>,
    runner: Arc<dyn Runner>,
    table: Mutex<TaskTable>,
    /// It is kept while NATS is only out of reach.
    session: watch::Sender<Option<Arc<NatsSession>>>,
    look_now: Notify,
    /// By suite and time.
    refusals: Cache<(Digest, u128), String>,
    trouble: Mutex<Option<String>>,
    /// Why NATS would not take the queues or the settings that a worker needs, and when, if the last try failed.
    orders_trouble: Mutex<Option<(String, Instant)>>,
    /// The daemon grades on its own cores too.
    grades_here: bool,
    /// NATS has been found to work since the last beat.
    nats_has_answered: AtomicBool,
}

/// What [`Workers::overview`] gives.
pub struct Overview {
    pub nats: Option<String>,
    pub trouble: Option<String>,
    pub workers: Vec<WorkerStatus>,
    /// With the name of the worker that has each.
    pub runs: Vec<(RunId, String)>,
}

impl Workers {
    pub fn start(
        server: Option<NatsServer>,
        runner: Arc<dyn Runner>,
        grades_here: bool,
        tasks: &Tasks,
    ) -> Result<Arc<Self>> {
        let table = Mutex::new(TaskTable::new(protocol::random_id()?));
        let refusals = Cache::new(100);
        let workers = Arc::new(Self {
            server: server.clone(),
            runner,
            grades_here,
            table,
            session: Default::default(),
            look_now: Default::default(),
            refusals,
            trouble: Default::default(),
            orders_trouble: Default::default(),
            nats_has_answered: Default::default(),
        });
        if let Some(server) = server {
            *locked(&workers.trouble) = Some(format!("the NATS server at {server} has not answered yet"));
            tasks.spawn_until_stopped(workers.clone().keep_connected(server));
            tasks.spawn_until_stopped(workers.clone().keep_time());
        }
        Ok(workers)
    }

    fn table(&self) -> MutexGuard<'_, TaskTable> {
        locked(&self.table)
    }

    fn session(&self) -> Option<Arc<NatsSession>> {
        self.session.borrow().clone()
    }

    pub fn are_used(&self) -> bool {
        self.server.is_some()
    }

    /// Puts a new task in line.
    pub fn ticket(self: &Arc<Self>, lane: Lane) -> Ticket {
        Ticket::new(self.clone(), lane)
    }

    /// From now on, only workers that have the teacher's present language settings get work.
    pub fn read_settings(&self) -> Result<bytes::Bytes> {
        let settings = self.runner.read_settings()?;
        self.table().registry.settings = Digest::of(&settings);
        Ok(settings)
    }

    /// The daemon's own toolchains, which decide the releases that workers must have.
    pub async fn read_own_toolchains(&self) -> Vec<LanguageVersion> {
        let own = self.runner.installed_languages().await;
        self.table().registry.note_daemons_toolchains(&own, self.grades_here);
        own
    }

    pub fn can_take(&self, needs: &TaskNeeds) -> bool {
        self.table().registry.can_take(needs)
    }

    /// Whether workers have been seen with each of these, since the daemon started.
    pub fn have_had(&self, toolchains: &[String]) -> bool {
        let had = self.table().registry.toolchains();
        !had.is_empty() && toolchains.iter().all(|name| had.contains_key(name))
    }

    pub fn has_a_backlog(&self, lane: Lane) -> bool {
        self.table().has_a_backlog(lane)
    }

    /// The daemon waits for this before it claims another run. Otherwise its own cores would keep claiming runs that
    /// only workers can do, and those would lose their order in the queue.
    pub async fn until_no_backlog(&self, lane: Lane) {
        while self.has_a_backlog(lane) {
            tokio::time::sleep(BEAT / 20).await;
        }
    }

    /// Why NATS would not take a suite, if that was lately.
    pub fn refusal(&self, suite: Digest) -> Option<String> {
        self.refusals.get((suite, period(BETWEEN_REFUSALS)))
    }

    fn note_refusal(&self, suite: Digest, cause: Error) {
        tracing::warn!("{cause}");
        self.refusals.insert((suite, period(BETWEEN_REFUSALS)), cause.to_string());
    }

    /// The cores of all the workers that are ready.
    pub fn cores(&self) -> usize {
        self.table().registry.cores()
    }

    /// Each one that a worker has had since the daemon started, with its version.
    pub fn toolchains(&self) -> Vec<(String, String)> {
        self.table().registry.toolchains().into_iter().collect()
    }

    pub fn overview(&self) -> Overview {
        let (workers, runs) = self.table().overview();
        let nats = self.server.as_ref().map(ToString::to_string);
        Overview { nats, trouble: self.trouble(), workers, runs }
    }

    /// What is wrong with NATS, if work cannot go through it.
    pub fn trouble(&self) -> Option<String> {
        let trouble = locked(&self.trouble).clone();
        let with_orders = locked(&self.orders_trouble).clone().filter(|(_, when)| when.elapsed() < RECENTLY);
        trouble.or(with_orders.map(|(cause, _)| cause))
    }

    /// Takes every suite out of NATS. Those that are still needed are sent again. If NATS is away, it is done on its return.
    pub async fn remove_suites(&self) {
        let mut sessions = self.session.subscribe();
        let Some(old) = self.session().filter(|session| session.holds_suites()) else { return };
        old.spoil();
        self.look_now.notify_one();
        let is_new =
            |session: &Option<Arc<NatsSession>>| session.as_ref().is_some_and(|new| !Arc::ptr_eq(new, &old));
        _ = tokio::time::timeout(CLEARING, sessions.wait_for(is_new)).await;
    }

    /// For a daemon whose tasks have ended.
    pub async fn close(&self) {
        if let Some(session) = self.session.send_replace(None).filter(|session| session.link.is_up()) {
            _ = tokio::time::timeout(CLEARING, session::clear(&session.link)).await;
        }
    }

    /// Time is counted in beats, so a daemon that was suspended takes nobody for dead.
    async fn keep_time(self: Arc<Self>) {
        let mut idle_beats = 0;
        for beat in 0u64.. {
            if beat < 5 || beat % 20 == 0 {
                self.read_own_toolchains().await;
                let runner = self.runner.clone();
                if let Ok(pace) = blocking(move |_| Ok(runner.pace())).await {
                    self.table().registry.note_daemon_pace(pace);
                }
            }
            tokio::time::sleep(BEAT).await;
            let nats_has_answered = self.nats_has_answered.swap(false, Relaxed);
            idle_beats = if self.table().beat(nats_has_answered) { 0 } else { idle_beats + 1 };
            if idle_beats == IDLE_BEATS {
                self.remove_suites().await;
            }
        }
    }
}

/// If it is lost, the worker asks again.
async fn reply(link: &NatsLink, request: &Message, answer: &(impl serde::Serialize + Sync)) {
    if let Some(inbox) = request.reply.clone()
        && link.is_up()
    {
        _ = link.client.publish_with_headers(inbox, protocol::headers(&[]), encode(answer)).await;
    }
}
