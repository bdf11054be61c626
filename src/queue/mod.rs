//! Decides whose work runs next. The queue is kept in SQLite, so nothing is lost if a process dies.

pub mod early_publication;
mod jobs;
mod overview;
mod placement;
mod practice;
mod progress;
mod recovery;
mod retries;
mod reuse;
mod searches;
mod shares;
mod student_work;
mod workers;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::sync::broadcast::{self, error::RecvError};

use self::placement::{Performed, Placement, Requester};
use self::progress::ProgressBoard;
pub use self::progress::Watch;
pub use self::recovery::Membership;
use self::retries::WriteRetries;
use self::shares::Shares;
use self::workers::Workers;
use crate::grader::{Core, Grader, GraderTask, GradingStep, Lane, LoadedSuite};
use crate::model::{Error, Grading, Result, Run, RunId, Stage, Verdict, WAITS_FOR_THE_DISK};
use crate::nats::NatsServer;
use crate::runner::Runner;
use crate::store::{Claim, Lease, Line, Store};
use crate::suite_cache::SuiteCache;
use crate::tasks::{Tasks, contain_panic};

/// How soon work that another process left is noticed.
pub const TICK: Duration = Duration::from_secs(1);

/// A grading that this many processes have died on is given up, so that it brings down no more.
pub const MOST_TRIES: i64 = 5;

/// A grading that has been begun more often than this never gives way to others. If it is what crashes the judge,
/// few other gradings are then under way to be lost with it.
const TRIES_SIDE_BY_SIDE: i64 = 2;

/// How many runs of each line may be under way here. Each keeps its compiled program on the disk.
const MOST_BEGUN: usize = 500;

/// What a process is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessKind {
    /// Also grades what other processes left in the queue.
    Daemon,
    /// Serves one command, and grades only what that asks for.
    Embedded,
}

/// What has just happened in this process. A listener that falls behind is told so, and must ask the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// There may be work to take.
    Queued,
    /// It has begun, been compiled, or finished a group.
    Progressed(RunId),
    /// Its score is stored, or its search for a counterexample has ended.
    Graded(RunId),
}

/// Where grading is done.
#[derive(Clone, Default)]
pub struct Machines {
    /// How many of this machine's cores to use, if not all. With 0, only a teacher's work on a problem is done here.
    pub cores: Option<usize>,
    /// Where the workers are.
    pub nats: Option<NatsServer>,
    /// Leave each toolchain alone until a program needs it.
    pub no_warm_up: bool,
}

/// Takes runs from the store's queue as cores come free, and stores their results.
pub struct Queue {
    store: Store,
    suites: SuiteCache,
    runner: Arc<dyn Runner>,
    grader: Grader,
    grades_here: bool,
    workers: Arc<Workers>,
    tasks: Tasks,
    member: Membership,
    changes: broadcast::Sender<Change>,
    board: ProgressBoard,
    shares: Shares,
    pub retries: WriteRetries,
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
        machines: Machines,
    ) -> Result<Arc<Self>> {
        let grades_here = machines.cores != Some(0);
        let workers = Workers::start(machines.nats, runner.clone(), grades_here, &tasks)?;
        let grader = Grader::new(
            runner.clone(),
            Arc::new(suites.clone()),
            if grades_here { machines.cores } else { None },
        );
        let changes = broadcast::Sender::new(1024);
        let queue = Arc::new(Self {
            store,
            suites,
            runner,
            grader,
            grades_here,
            workers,
            tasks,
            member,
            changes,
            board: Default::default(),
            shares: Default::default(),
            retries: Default::default(),
            gradings: Default::default(),
            judge_errors: Default::default(),
        });
        // The history can still be read when this fails, as it does on a full disk.
        queue.try_to_recover().await;
        for line in [Line::Single, Line::SlowToCompile, Line::Bulk] {
            queue.tasks.spawn_until_stopped(queue.clone().serve(line, queue.changes.subscribe()));
        }
        if queue.member.kind == ProcessKind::Daemon {
            queue.tasks.spawn_until_stopped(queue.clone().keep_recovering());
            queue.tasks.spawn_until_stopped(queue.clone().keep_resuming_searches());
        }
        if queue.member.kind == ProcessKind::Daemon && grades_here && !machines.no_warm_up {
            let warming = queue.clone();
            queue.tasks.spawn_until_stopped(async move { warming.grader.warm_up().await });
        }
        Ok(queue)
    }

    pub fn kind(&self) -> ProcessKind {
        self.member.kind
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

    async fn serve(self: Arc<Self>, line: Line, mut heard: broadcast::Receiver<Change>) {
        let room = Arc::new(Semaphore::new(MOST_BEGUN));
        loop {
            hear(&mut heard, &[Change::Queued]).await;
            while let Err(error) = self.start_all(line, &room).await {
                self.retries.pause_after(&error).await;
            }
        }
    }

    /// Starts a run whenever a new one would get a core, here or on a worker, until none is queued.
    async fn start_all(self: &Arc<Self>, line: Line, room: &Arc<Semaphore>) -> Result<()> {
        let orphans = self.member.kind == ProcessKind::Daemon;
        let lane = if line == Line::Bulk { Lane::Bulk } else { Lane::Student };
        let ask = || match line {
            Line::SlowToCompile => self.ask_for_a_core(lane).map(Core::behind_the_quickest),
            Line::Single | Line::Bulk => self.ask_for_a_core(lane),
        };
        let mut asked = None;
        // An idle judge must not take the lock for writing.
        while self.store.read().await?.next_in_queue(&self.member.owner.id, orphans, line).await?.is_some() {
            if room.available_permits() == 0 {
                asked = None;
            }
            let place = room.clone().acquire_owned().await.map_err(|_| Error::Stopped)?;
            if self.grades_here && self.workers.has_a_backlog(lane) {
                asked = None;
                self.workers.until_no_backlog(lane).await;
            }
            asked = asked.or_else(ask);
            let mut placement = self.free_placement(lane, &mut asked).await;
            if let Placement::Here(core) = &mut placement {
                core.place = Some(place);
            }
            // At once, or a slow program could take a core that comes free while this run is claimed.
            asked = asked.or_else(ask);
            let is_here = matches!(placement, Placement::Here(_));
            let claim = self.store.write(move |mut tx| async move { tx.claim(orphans, line, is_here).await });
            if let Some(claim) = claim.await? {
                self.tasks.spawn_until_stopped(self.clone().finish(claim, lane, placement));
            }
        }
        Ok(())
    }

    async fn finish(self: Arc<Self>, claim: Claim, lane: Lane, placement: Placement) {
        let run = claim.lease.run;
        let entry = self.put_on_board(run);
        if let Placement::Here(core) = &placement
            && claim.tries > TRIES_SIDE_BY_SIDE
        {
            core.never_sink();
        }
        let graded = async {
            if claim.tries > MOST_TRIES {
                return Err(Error::Internal(format!(
                    "the judge crashed each of the {MOST_TRIES} times that it began to grade this submission"
                )));
            }
            let suite = self.suites.load(&claim.suite, claim.suite_version).await?;
            let (job, note) = self.claimed_job(&claim, claim.extent()).await?;
            let listener = |step: GradingStep| entry.note(step);
            let requester = Requester::watched(lane, run, &listener);
            let task = GraderTask::Grade(job);
            let Performed { done, worker, search } = match lane {
                Lane::Student => self.perform_for(&claim.student, task, Some(placement), requester).await,
                _ => self.perform(task, Some(placement), requester).await,
            };
            let (grading, kind) = jobs::grading_of(done, note);
            self.complete(claim.lease, grading, Some(suite), kind.is_some(), worker).await?;
            Ok(search.zip(kind))
        };
        let search = match contain_panic(graded).await {
            Ok(search) => search,
            Err(Error::Superseded | Error::Stopped) => None,
            Err(cause) => {
                let grading = Grading::judge_error(cause);
                _ = self
                    .retries
                    .insist(|| self.complete(claim.lease, grading.clone(), None, false, None))
                    .await;
                None
            }
        };
        drop(entry);
        self.announce(Change::Graded(run));
        if let Some((search, kind)) = search {
            self.follow_search(&claim, search, kind.lane_after(lane)).await;
        }
    }

    /// Stores a whole score in one commit, so that a crash leaves all of it or none.
    async fn complete(
        &self,
        lease: Lease,
        grading: Grading,
        suite: Option<Arc<LoadedSuite>>,
        is_searching: bool,
        worker: Option<String>,
    ) -> Result<()> {
        let write = || {
            let grading = grading.clone();
            let suite = suite.clone();
            let worker = worker.clone();
            self.store.write(move |mut tx| async move {
                let cases = suite.as_ref().map_or(&[][..], |suite| &suite.cases);
                tx.complete_grading(lease, &grading, cases, is_searching, worker.as_deref()).await?;
                early_publication::include(&mut tx, lease.run).await
            })
        };
        self.retries.persist(write).await?;
        self.gradings.fetch_add(1, Relaxed);
        self.judge_errors.fetch_add(u64::from(grading.verdict == Verdict::JudgeError), Relaxed);
        tracing::info!(run = lease.run.0, verdict = %grading.verdict, worker, "graded");
        Ok(())
    }

    /// Whether results cannot be stored until somebody makes room on the disk.
    pub fn waits_for_the_disk(&self) -> bool {
        self.retries.is_waiting_for_room()
    }

    /// Fails if the disk is full, since the wait would otherwise have no end.
    pub async fn wait_for(self: &Arc<Self>, id: RunId, stage: Stage) -> Result<Run> {
        let mut heard = self.changes.subscribe();
        let graded = [Change::Graded(id)];
        loop {
            let run = self.store.read().await?.run(id).await?;
            if run.has_reached(stage) {
                return Ok(run);
            }
            if self.waits_for_the_disk() {
                return Err(Error::limit(WAITS_FOR_THE_DISK));
            }
            tokio::select! {
                () = hear(&mut heard, &graded) => {}
                () = self.tasks.stopped() => return Err(Error::Stopped),
                // Another process may have the run, and may have died with it.
                () = tokio::time::sleep(TICK / 4) => if self.member.kind == ProcessKind::Embedded {
                    self.take_over(&run).await?;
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
