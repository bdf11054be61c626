//! Repeats the writes that must not be lost, and knows when a full disk is what holds them up.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::model::{Error, Result};
use crate::tasks::locked;

const BETWEEN_TRIES: Duration = Duration::from_secs(1);

/// A write that is still held up will have failed again within this time.
const STILL_FULL: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub struct WriteRetries {
    /// When a write last failed for want of room.
    last_full: Mutex<Option<Instant>>,
}

impl WriteRetries {
    /// Whether a write is being held up by a full disk.
    pub fn is_waiting_for_room(&self) -> bool {
        locked(&self.last_full).is_some_and(|then| then.elapsed() < STILL_FULL)
    }

    /// Repeats a write for as long as the disk is full or the database is locked.
    pub async fn persist<T, F: Future<Output = Result<T>>>(&self, write: impl Fn() -> F) -> Result<T> {
        self.repeat(write, |error| matches!(error, Error::DiskFull | Error::Locked)).await
    }

    /// Repeats a write through any fault of the store's. It is for the write that ends a run when nothing else can.
    pub async fn insist<F: Future<Output = Result<()>>>(&self, write: impl Fn() -> F) -> Result<()> {
        self.repeat(write, |error| matches!(error, Error::DiskFull | Error::Locked | Error::Internal(_)))
            .await
    }

    async fn repeat<T, F: Future<Output = Result<T>>>(
        &self,
        write: impl Fn() -> F,
        may_pass: fn(&Error) -> bool,
    ) -> Result<T> {
        loop {
            match write().await {
                Err(error) if may_pass(&error) => self.pause_after(&error).await,
                done => return done,
            }
        }
    }

    /// Logs a failed write, and waits until it is time for the next try.
    pub async fn pause_after(&self, error: &Error) {
        tracing::error!(%error, "cannot write to the history; trying again");
        if matches!(error, Error::DiskFull) {
            *locked(&self.last_full) = Some(Instant::now());
        }
        tokio::time::sleep(BETWEEN_TRIES).await;
    }
}
