//! Keeps things that are slow to start, such as a warm compiler, for a while after their last use.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::task::AbortHandle;

use crate::tasks::locked;

const KEPT_FOR: Duration = Duration::from_secs(300);
/// One is kept for each core, and this many more.
const SPARE: usize = 4;

/// The one that has been idle for longest is first. Each has the timer that will drop it.
pub struct IdlePool<T>(Arc<Mutex<VecDeque<(T, AbortHandle)>>>);

impl<T> Default for IdlePool<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Send + 'static> IdlePool<T> {
    /// Of those that fit, the one that was used last.
    pub fn take(&self, fits: impl Fn(&T) -> bool) -> Option<T> {
        let mut idle = locked(&self.0);
        let place = idle.iter().rposition(|(item, _)| fits(item))?;
        let (item, timer) = idle.remove(place)?;
        timer.abort();
        Some(item)
    }

    pub fn keep(&self, item: T) {
        let all = Arc::downgrade(&self.0);
        let timer = tokio::spawn(async move {
            tokio::time::sleep(KEPT_FOR).await;
            all.upgrade().inspect(|idle| _ = locked(idle).pop_front());
        });
        let mut idle = locked(&self.0);
        idle.push_back((item, timer.abort_handle()));
        if idle.len() > SPARE + std::thread::available_parallelism().map_or(1, usize::from) {
            idle.pop_front().inspect(|(_, timer)| timer.abort());
        }
    }
}
