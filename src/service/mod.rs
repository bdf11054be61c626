//! Everything that a person can do. All the front ends call these same methods.
//!
//! A front end has [`Service::authenticate`] turn a token into a [`Caller`], and from that gets an [`Administrator`], a
//! [`Teacher`], [`Staff`] or a [`Student`]. Each of those has only the methods of its role.

mod access;
mod accounts;
mod admin;
mod assignments;
mod clarifications;
mod classes;
mod contests;
mod history;
mod lab;
mod lti;
mod marks;
mod problems;
mod rubrics;
mod student;
mod submissions;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use tokio::sync::{OnceCell, Semaphore};

use self::access::callers::Calls;
pub use self::access::callers::{Administrator, Caller, Staff, Student, Teacher};
pub use self::access::signatures::signed_by;
use self::accounts::school::SchoolSignIn;
pub use self::accounts::school::{SchoolCallback, SchoolStep, Unmatched};
use self::accounts::sign_ins::WrongGuesses;
pub use self::accounts::sign_ins::{BrowserCookies, SignIn};
use self::accounts::tickets::Tickets;
pub use self::admin::upkeep::Totals;
use self::classes::rosters::RosterCache;
pub use self::classes::transfers::MoveChoice;
use self::contests::scoreboards::LiveScoreboards;
pub use self::contests::scoreboards::{OwnScoreboard, ScoreboardWatch};
pub use self::history::upload::Upload;
use self::history::upload::UploadAdmission;
pub use self::lti::launch::LaunchOutcome;
use self::lti::steps::PendingLaunch;
pub use self::lti::steps::{LaunchAction, LaunchStep};
pub use self::marks::publishing::ChangedMark;
pub use self::problems::console_session::{Console, ConsoleUpdate};
use self::problems::consoles::Consoles;
pub use self::problems::{ProblemUpload, checked_tags};
use self::rubrics::queues::MarkingQueues;
pub use self::rubrics::sheet::{MarkingSheet, MarkingTarget, MemberOnSheet};
pub use self::student::news::TaskNews;
pub use self::student::overview::{OwnAssignment, Task};
pub use self::student::view::{OwnSubmission, StudentAssignment};
pub use self::submissions::ungraded::UngradedSubmission;
pub use crate::providers::lti::LoginRequest;
use crate::providers::lti::PlatformServices;
use crate::providers::{States, ToolKey, Verifier};

use crate::cache::Cache;
use crate::data_folder::DataFolder;
use crate::file_cache::FileCache;
use crate::local_files::LocalFile;
use crate::model::{Clock, Digest, Isolation, Limit, Limits, Result, SchoolProvider, SiteUrl};
pub use crate::queue::{Machines, ProcessKind};
use crate::queue::{Membership, Queue};
use crate::runner::{LocalRunner, Runner};
use crate::sandbox::remove_scratch;
pub use crate::store::{CaseQuery, LockWait, Pending};
use crate::store::{Credential, Store};
use crate::suite_cache::SuiteCache;
use crate::tasks::{Tasks, blocking};

/// How much disk the zips of released tests may take up.
const RELEASED_ZIP_BYTES: u64 = 2 << 30;

/// What the operator chooses.
#[derive(Clone, Default)]
pub struct Options {
    /// `None` for the best that the machine has.
    pub isolation: Option<Isolation>,
    /// A call with no token is an administrator's.
    pub no_auth: bool,
    /// Where browsers find the pages. A daemon always has one.
    pub site: Option<SiteUrl>,
    pub school: Option<SchoolProvider>,
    pub limits: Limits,
    pub machines: Machines,
    /// Shows when another process holds the service up, even while it is starting.
    pub lock_wait: LockWait,
    pub clock: Clock,
    /// In place of this machine's compilers and sandbox.
    pub runner: Option<Arc<dyn Runner>>,
}

/// The parts that every role's methods work with.
pub struct Service {
    options: Options,
    folder: DataFolder,
    /// This process's own folder, for files that it needs for a while.
    scratch: std::path::PathBuf,
    store: Store,
    queue: Arc<Queue>,
    runner: Arc<dyn Runner>,
    suites: SuiteCache,
    files: Arc<FileCache>,
    rosters: RosterCache,
    uploads: UploadAdmission,
    calls: Calls,
    consoles: Consoles,
    wrong_guesses: WrongGuesses,
    /// The links that sign in once.
    passes: Tickets<Credential, 10>,
    school: Option<SchoolSignIn>,
    /// For sign-ins through the school's provider and through learning platforms alike.
    login_states: States,
    id_tokens: Verifier,
    launches: Tickets<PendingLaunch, 30>,
    platform_services: PlatformServices,
    tool_key: OnceCell<Arc<ToolKey>>,
    live_scoreboards: LiveScoreboards,
    marking: MarkingQueues,
    /// The zips of released solutions and tests, each of which a whole class may fetch at once.
    released_zips: Cache<Digest, Arc<LocalFile>>,
    /// One permit for each page that staff keep up to date, and for each of their followers of the history.
    live_pages: Arc<Semaphore>,
    /// Each drops what one front end holds between requests.
    held_by_front_ends: Mutex<Vec<Box<dyn Fn() + Send>>>,
    folder_id: String,
    tasks: Tasks,
}

impl Service {
    pub async fn start(folder: DataFolder, kind: ProcessKind, options: Options) -> Result<Arc<Self>> {
        let school = options.school.clone().map(SchoolSignIn::new).transpose()?;
        let joining = folder.clone();
        let join = blocking(move |_| Ok((joining.new_owner()?, joining.lock_setup()?)));
        let (owner, setup_lock) = options.lock_wait.during(join).await?;
        let store = Store::open(
            &folder.database()?,
            owner.id.clone(),
            options.lock_wait.clone(),
            options.clock.clone(),
        )
        .await?;
        admin::upgrade::finish(&store).await?;
        admin::upkeep::finish_restore(&store, &folder).await?;
        drop(setup_lock);
        let folder_id = store.read().await?.folder_id().await?;

        let scratch = folder.scratch(&owner.id);
        let local_runner = || Arc::new(LocalRunner::new(scratch.clone(), &folder, options.isolation)) as _;
        let runner: Arc<dyn Runner> = options.runner.clone().unwrap_or_else(local_runner);
        // Work is still accepted, and waits until the mistake is fixed.
        if let Err(mistake) = runner.read_settings() {
            tracing::error!("no program will be graded: {mistake}");
        }
        let files = Arc::new(FileCache::new(store.clone(), scratch.join("files")));
        let suites = SuiteCache::new(store.clone(), files.clone());
        let tasks = Tasks::default();
        let member = Membership { kind, folder: folder.clone(), owner };
        let machines = options.machines.clone();
        let queue =
            Queue::start(store.clone(), suites.clone(), runner.clone(), tasks.clone(), member, machines)
                .await?;
        let rosters = RosterCache::new();
        let uploads = UploadAdmission::new(options.limits);
        let calls = Calls::default();
        let live_pages = Arc::new(Semaphore::new(options.limits.get(Limit::Streams)));
        let consoles = Consoles::new(options.limits);
        let service = Arc::new(Self {
            options,
            folder,
            scratch,
            store,
            queue,
            runner,
            suites,
            files,
            rosters,
            uploads,
            calls,
            consoles,
            wrong_guesses: WrongGuesses::default(),
            passes: Tickets::default(),
            school,
            login_states: States::new()?,
            id_tokens: Verifier::default(),
            launches: Tickets::default(),
            platform_services: PlatformServices::default(),
            tool_key: OnceCell::new(),
            live_scoreboards: LiveScoreboards::default(),
            marking: MarkingQueues::default(),
            released_zips: LocalFile::cache(RELEASED_ZIP_BYTES),
            live_pages,
            held_by_front_ends: Mutex::default(),
            folder_id,
            tasks,
        });
        service.ensure_teacher_token().await?;
        if kind == ProcessKind::Daemon {
            service.tasks.spawn_until_stopped(service.clone().keep_teacher_token());
            service.tasks.spawn_until_stopped(service.clone().keep_submitting_drafts());
            service.tasks.spawn_until_stopped(service.clone().keep_sending_marks());
        } else {
            service.try_to_submit_due_drafts().await;
        }
        Ok(service)
    }

    /// Interrupts uploads, puts submissions back in the queue, and closes the store.
    pub async fn stop(&self) {
        self.store.stop_waiting();
        self.tasks.stop().await;
        // If this fails, the next process to start finds that this one has gone, and queues its runs again.
        _ = self.queue.hand_over().await;
        self.store.close().await;
        remove_scratch(&self.scratch).await;
    }

    pub fn now(&self) -> Timestamp {
        self.options.clock.now()
    }

    pub fn limits(&self) -> Limits {
        self.options.limits
    }

    /// Where browsers find the pages, if this is a daemon.
    pub fn site(&self) -> Option<&SiteUrl> {
        self.options.site.as_ref()
    }

    /// A random name that tells this data folder from any other. It is no secret.
    pub fn folder_id(&self) -> &str {
        &self.folder_id
    }

    /// Whether grading is paused until somebody makes room on the disk.
    pub fn waits_for_the_disk(&self) -> bool {
        self.queue.waits_for_the_disk()
    }

    /// A folder for files that are needed for a while. It may not be there yet.
    pub fn scratch(&self) -> &std::path::Path {
        &self.scratch
    }

    /// For a front end's own work that must end before the service does.
    pub fn tasks(&self) -> &Tasks {
        &self.tasks
    }

    /// Whether another process is holding up this one's writes.
    pub fn is_waiting_for_lock(&self) -> bool {
        self.options.lock_wait.is_waiting()
    }
}
