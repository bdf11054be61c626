//! Shares the cores out by the time that each job has used, so that slow programs sink and quick ones pass.
//!
//! A job works in steps, such as a compile or a case, and between two it gives way to any job that ranks before it.

mod rank;
mod table;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{Notify, OwnedSemaphorePermit};

pub use self::rank::Lane;
use self::rank::{FIRST_LEVEL, Rank, SLOW_LEVEL, TIMED_OUT_LEVEL, level_after};
use self::table::{CoreTable, CoreTicket};
use crate::tasks::locked;

/// A program's first run that lasts longer is stopped, and begun again behind the quick programs.
const TIME_SLICE: Duration = Duration::from_millis(150);

/// Most searches for a counterexample end within this time, so a quick program's search stays in its lane this long.
const HEAD_START: Duration = Duration::from_millis(100);

/// How often a waiting job checks the table again, since some rules give it a core merely because time has passed.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// This machine's cores.
pub struct Cores {
    pub count: usize,
    table: Arc<Mutex<CoreTable>>,
    jobs: AtomicU64,
}

impl Cores {
    pub fn new(count: usize) -> Self {
        Self {
            count,
            table: Arc::new(Mutex::new(CoreTable::new(count, Instant::now()))),
            jobs: AtomicU64::new(0),
        }
    }

    /// For a new job, which is in line from now on.
    pub fn ask(&self, lane: Lane) -> Core {
        let job = self.jobs.fetch_add(1, Relaxed);
        let account = Account {
            lane,
            job,
            earlier_jobs: 0,
            used: Duration::ZERO,
            least_level: 0,
            sinks: true,
            next_lane: None,
        };
        let mut core = Core::new(self.table.clone(), Arc::new(Mutex::new(account)));
        core.join_the_line();
        core
    }
}

/// What one job has had of the cores.
struct Account {
    lane: Lane,
    job: u64,
    earlier_jobs: usize,
    used: Duration,
    least_level: u32,
    sinks: bool,
    /// Where the job is to go once it has used so much.
    next_lane: Option<(Lane, Duration)>,
}

impl Account {
    fn move_to(&mut self, lane: Lane) {
        if self.lane != lane {
            *self = Self { lane, used: Duration::ZERO, least_level: 0, next_lane: None, ..*self };
        }
    }
}

/// A job's claim on one core, which it holds, waits for, or has put down.
pub struct Core {
    table: Arc<Mutex<CoreTable>>,
    account: Arc<Mutex<Account>>,
    /// With the rank that it was last known by.
    ticket: Option<(CoreTicket, Rank)>,
    served: Arc<Notify>,
    /// Present while its time is being counted.
    step_began: Option<Instant>,
    /// Its job can do without it, so it ranks behind other jobs' first cores.
    pub is_spare: bool,
    /// It stands for no core, and never waits.
    is_free: bool,
    /// Its job's place among those that have been begun, which is kept for as long as this is.
    pub place: Option<OwnedSemaphorePermit>,
}

impl Core {
    fn new(table: Arc<Mutex<CoreTable>>, account: Arc<Mutex<Account>>) -> Self {
        Self {
            table,
            account,
            ticket: None,
            served: Arc::default(),
            step_began: None,
            is_spare: false,
            is_free: false,
            place: None,
        }
    }

    /// For a job that will use up the first level before it has run a case.
    pub fn behind_the_quickest(mut self) -> Self {
        locked(&self.account).used = FIRST_LEVEL;
        self.join_the_line();
        self
    }

    /// Puts the job as far back as if it had already used `debt`, and behind those whose students have fewer `earlier_jobs`.
    pub fn start_behind(&self, debt: Duration, earlier_jobs: usize) {
        locked(&self.account).earlier_jobs = earlier_jobs;
        self.sink_to(level_after(debt));
    }

    /// A further claim for the same job.
    pub fn another(&self) -> Self {
        Self::new(self.table.clone(), self.account.clone())
    }

    /// For runs that only fill the gaps on the job's other cores. One that turns out slow waits for a core like any other.
    pub fn use_the_gaps(&mut self) {
        self.put_down();
        self.is_free = true;
    }

    pub fn held_by_its_job(&self) -> usize {
        let job = self.rank().job;
        locked(&self.table).held_by(job)
    }

    /// Somebody is waiting for its job, which has not turned out slow.
    pub fn is_urgent(&self) -> bool {
        self.rank().is_urgent()
    }

    fn rank(&self) -> Rank {
        let Account { lane, job, earlier_jobs, used, least_level, sinks, .. } = *locked(&self.account);
        let level = if sinks { level_after(used).max(least_level) } else { 0 };
        Rank { lane, level, is_spare: self.is_spare, earlier_jobs, job }
    }

    /// Begins the next step if the core may be kept for it. If not, [`Self::take_turn`] waits for another.
    pub fn keep(&mut self) -> bool {
        if self.is_free {
            return true;
        }
        self.count_the_step();
        let rank = self.rank();
        let now = Instant::now();
        let Some((ticket, known_by)) = &mut self.ticket else {
            self.join_the_line();
            return self.has_been_served();
        };
        let mut table = locked(&self.table);
        if !table.holds(*ticket) {
            return false;
        }
        let may_keep = table.begin_step(*ticket, rank, now);
        if std::mem::replace(known_by, rank) != rank {
            table.serve(now);
        }
        drop(table);
        if !may_keep {
            self.join_the_line();
        }
        self.has_been_served()
    }

    /// Ends when the next step may begin.
    pub async fn take_turn(&mut self) {
        // While it waited, its job may have sunk on another core.
        while !self.keep() {
            if tokio::time::timeout(LOOK_AGAIN, self.served.notified()).await.is_err() {
                locked(&self.table).serve(Instant::now());
            }
        }
    }

    fn has_been_served(&mut self) -> bool {
        let holds = self.ticket.is_some_and(|(ticket, _)| locked(&self.table).holds(ticket));
        self.step_began = holds.then(Instant::now);
        holds
    }

    /// Gives up any core and asks again under one lock, so that no job of a later rank gets the core in between.
    fn join_the_line(&mut self) {
        let rank = self.rank();
        let now = Instant::now();
        let mut table = locked(&self.table);
        self.ticket.take().into_iter().for_each(|(ticket, _)| table.leave(ticket, now));
        self.ticket = Some((table.join(rank, self.served.clone(), now), rank));
        table.serve(now);
    }

    pub fn put_down(&mut self) {
        self.count_the_step();
        if let Some((ticket, _)) = self.ticket.take() {
            let mut table = locked(&self.table);
            table.leave(ticket, Instant::now());
            table.serve(Instant::now());
        }
    }

    fn count_the_step(&mut self) {
        if let Some(began) = self.step_began.take() {
            let mut account = locked(&self.account);
            account.used += began.elapsed();
            if let Some((lane, _)) = account.next_lane.filter(|(_, due)| account.used >= *due) {
                account.move_to(lane);
            }
        }
    }

    /// For a compile, which says nothing of how long the cases will take.
    pub fn do_not_count_this_step(&mut self) {
        self.step_began = None;
    }

    /// Moves the job to another lane, where its time is counted from zero.
    pub fn move_to(&self, lane: Lane) {
        locked(&self.account).move_to(lane);
    }

    /// The same for the search that follows a grading. A student who is waiting for it first gets a head start.
    pub fn begin_a_search(&mut self, lane: Lane) {
        self.count_the_step();
        if lane == Lane::StudentSearch && self.is_urgent() {
            let mut account = locked(&self.account);
            account.next_lane = Some((lane, account.used + HEAD_START));
        } else {
            self.move_to(lane);
        }
    }

    /// The job keeps its place in its lane, however long it takes.
    pub fn never_sink(&self) {
        locked(&self.account).sinks = false;
    }

    /// How long the next run may last, unless the job is known to be slow.
    pub fn time_slice(&self) -> Option<Duration> {
        let sinks = locked(&self.account).sinks;
        (self.is_free || (sinks && self.rank().level < SLOW_LEVEL)).then_some(TIME_SLICE)
    }

    pub fn note_a_slow_run(&mut self) {
        self.is_free = false;
        self.sink_to(SLOW_LEVEL);
    }

    pub fn note_a_time_out(&self) {
        self.sink_to(TIMED_OUT_LEVEL);
    }

    fn sink_to(&self, level: u32) {
        let mut account = locked(&self.account);
        account.least_level = account.least_level.max(level);
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        self.put_down();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_students_first_job_goes_before_the_second_job_of_another() {
        let cores = Cores::new(1);
        let running = cores.ask(Lane::Bulk);
        let mut waiting = [1, 0].map(|earlier_jobs| {
            let mut core = cores.ask(Lane::Bulk);
            core.start_behind(Duration::ZERO, earlier_jobs);
            core.put_down();
            assert!(!core.keep());
            core
        });
        drop(running);
        assert_eq!(waiting.each_mut().map(Core::keep), [false, true]);
    }

    #[test]
    fn a_quick_search_keeps_its_place_only_for_a_head_start() {
        let cores = Cores::new(1);
        let mut searching = cores.ask(Lane::Student);
        let mut next = cores.ask(Lane::Student);
        searching.begin_a_search(Lane::StudentSearch);
        assert!(searching.keep() && !next.keep());
        locked(&searching.account).used += HEAD_START;
        assert!(!searching.keep() && next.keep());

        next.note_a_slow_run();
        next.begin_a_search(Lane::StudentSearch);
        assert_eq!(next.rank().lane, Lane::StudentSearch);
    }

    #[test]
    fn a_run_in_the_gaps_needs_a_core_once_it_is_slow() {
        let cores = Cores::new(1);
        let mut core = cores.ask(Lane::Bulk);
        core.never_sink();
        let mut gap = core.another();
        gap.use_the_gaps();
        assert!(core.keep() && gap.keep() && gap.time_slice().is_some());
        gap.note_a_slow_run();
        assert!(!gap.keep());
        drop(core);
        assert!(gap.keep() && gap.time_slice().is_none());
    }
}
