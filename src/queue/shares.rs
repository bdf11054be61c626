//! Keeps one student from holding up the others.
//!
//! Cases are short, and the cores are shared out between them. But a compile, the solving of a student's own input
//! and the reading of an upload can each take many seconds without a break. A student has only one such *slow step*
//! at a time, and the time that their slow steps take sends their next work further back in the line.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::OwnedMutexGuard;

use crate::grader::Core;
use crate::model::StudentId;
use crate::tasks::locked;

/// A student's recent slow steps may take this long in all before they affect the student's place in the line.
const ALLOWANCE: Duration = Duration::from_secs(5);

/// The time that they have taken is forgotten this many times more slowly than it passes.
const FORGETTING: u32 = 10;

/// No more than this is remembered, so a student is forgiven within ten minutes.
const MOST_REMEMBERED: Duration = Duration::from_secs(60);

/// Every student's share of the machine.
#[derive(Default)]
pub struct Shares(Mutex<HashMap<StudentId, Arc<Share>>>);

#[derive(Default)]
struct Share {
    slow_step: Arc<tokio::sync::Mutex<()>>,
    used: Mutex<RecentUse>,
    /// How many of the student's turns have not been dropped. Each is kept until its whole job is done.
    jobs: AtomicUsize,
}

/// How long a student's slow steps have taken lately.
#[derive(Default)]
struct RecentUse {
    time: Duration,
    as_of: Option<Instant>,
}

impl RecentUse {
    fn at(&self, now: Instant) -> Duration {
        self.time.saturating_sub(self.as_of.map_or(Duration::ZERO, |then| now - then) / FORGETTING)
    }

    fn add(&mut self, time: Duration, now: Instant) {
        *self = Self { time: MOST_REMEMBERED.min(self.at(now) + time), as_of: Some(now) };
    }
}

impl Shares {
    fn of(&self, student: &StudentId) -> Arc<Share> {
        locked(&self.0).entry(student.clone()).or_default().clone()
    }

    /// `None` if the student has a slow step under way.
    pub fn turn_at_once(&self, student: &StudentId) -> Option<StudentTurn> {
        let share = self.of(student);
        let guard = share.slow_step.clone().try_lock_owned().ok()?;
        Some(StudentTurn::new(share, guard))
    }

    /// Waits until the student's earlier slow steps have ended.
    pub async fn turn(&self, student: &StudentId) -> StudentTurn {
        let share = self.of(student);
        let guard = share.slow_step.clone().lock_owned().await;
        StudentTurn::new(share, guard)
    }
}

/// A student's right to one slow step.
pub struct StudentTurn {
    share: Arc<Share>,
    guard: Mutex<Option<OwnedMutexGuard<()>>>,
    earlier_jobs: usize,
    is_among_the_jobs: AtomicBool,
    /// When the step got a core of this machine. Waiting for one is not counted.
    began: Mutex<Option<Instant>>,
}

impl StudentTurn {
    fn new(share: Arc<Share>, guard: OwnedMutexGuard<()>) -> Self {
        let earlier_jobs = share.jobs.fetch_add(1, Relaxed);
        Self {
            share,
            guard: Mutex::new(Some(guard)),
            earlier_jobs,
            is_among_the_jobs: true.into(),
            began: Mutex::default(),
        }
    }

    /// By how much the student's recent slow steps have gone over the allowance.
    fn debt(&self) -> Duration {
        locked(&self.share.used).at(Instant::now()).saturating_sub(ALLOWANCE)
    }

    /// Waits for the core, behind other work if the student is in debt, and then starts to count the time.
    pub async fn begin_on(&self, core: &mut Core) {
        core.start_behind(self.debt(), self.earlier_jobs);
        core.take_turn().await;
        locked(&self.began).get_or_insert_with(Instant::now);
    }

    /// Lets the student's next slow step begin. Dropping the turn does the same.
    pub fn end(&self) {
        if let Some(began) = locked(&self.began).take() {
            locked(&self.share.used).add(began.elapsed(), Instant::now());
        }
        locked(&self.guard).take();
    }

    /// Also stops counting its job among those that the student has under way.
    pub fn end_its_job(&self) {
        self.end();
        if self.is_among_the_jobs.swap(false, Relaxed) {
            self.share.jobs.fetch_sub(1, Relaxed);
        }
    }
}

impl Drop for StudentTurn {
    fn drop(&mut self) {
        self.end_its_job();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn use_adds_up_to_a_bound_and_is_then_forgotten() {
        let seconds = Duration::from_secs;
        let start = Instant::now();
        let mut used = RecentUse::default();
        used.add(seconds(30), start);
        used.add(seconds(1), start + seconds(100));
        assert_eq!(used.at(start + seconds(100)), seconds(21));
        used.add(seconds(500), start + seconds(100));
        assert_eq!(used.at(start + seconds(690)), seconds(1));
        assert_eq!(used.at(start + seconds(700)), Duration::ZERO);
    }
}
