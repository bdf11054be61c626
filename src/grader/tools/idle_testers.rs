//! Keeps the sandboxes of Python test files open between tests, since importing pytest takes longer than a whole exercise.
//!
//! Such a sandbox never runs a student's code, and forks a fresh process for each test, so any student's test may use it next.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::task::AbortHandle;

use crate::model::Digest;
use crate::runner::Executor;
use crate::tasks::locked;

const KEPT_FOR: Duration = Duration::from_secs(300);
/// One sandbox is kept for each core, and this many more.
const SPARE: usize = 4;

/// An open sandbox, with the digest of the test files that it holds.
pub struct Tester {
    pub files: Digest,
    pub executor: Box<dyn Executor>,
}

/// The one that has been idle for longest is first. Each has the timer that will close it.
#[derive(Default)]
pub struct IdleTesters(Arc<Mutex<VecDeque<(Tester, AbortHandle)>>>);

impl IdleTesters {
    pub fn take(&self, files: Digest) -> Option<Tester> {
        let mut idle = locked(&self.0);
        let place = idle.iter().rposition(|(tester, _)| tester.files == files)?;
        let (tester, timer) = idle.remove(place)?;
        timer.abort();
        Some(tester)
    }

    pub fn keep(&self, tester: Tester) {
        let all = Arc::downgrade(&self.0);
        let timer = tokio::spawn(async move {
            tokio::time::sleep(KEPT_FOR).await;
            all.upgrade().inspect(|idle| _ = locked(idle).pop_front());
        });
        let mut idle = locked(&self.0);
        idle.push_back((tester, timer.abort_handle()));
        if idle.len() > SPARE + std::thread::available_parallelism().map_or(1, usize::from) {
            idle.pop_front().inspect(|(_, timer)| timer.abort());
        }
    }
}
