//! Limits the memory of all the consoles on this machine together. The number of cores does not bound it, since a
//! program that waits for input holds no core.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tokio::sync::watch;

#[derive(Default)]
pub struct ConsoleMemory {
    /// How many bytes each console's program holds, by the console's number.
    held: watch::Sender<BTreeMap<u64, usize>>,
    opened: AtomicU64,
}

impl ConsoleMemory {
    pub fn open(&self) -> MemoryShare<'_> {
        MemoryShare { all: self, number: self.opened.fetch_add(1, Relaxed) }
    }
}

/// One console's part of the total, until it is dropped.
pub struct MemoryShare<'a> {
    all: &'a ConsoleMemory,
    number: u64,
}

impl MemoryShare<'_> {
    pub fn set(&self, bytes: usize) {
        self.all.held.send_modify(|held| _ = held.insert(self.number, bytes));
    }

    /// Ends when the total is over `most_bytes` and this console is the largest, or the newest of the largest.
    pub async fn until_it_must_go(&self, most_bytes: usize) {
        let must_go = |held: &BTreeMap<u64, usize>| {
            held.values().sum::<usize>() > most_bytes
                && held
                    .iter()
                    .max_by_key(|(_, bytes)| **bytes)
                    .is_some_and(|(number, _)| *number == self.number)
        };
        _ = self.all.held.subscribe().wait_for(must_go).await;
    }
}

impl Drop for MemoryShare<'_> {
    fn drop(&mut self) {
        self.all.held.send_modify(|held| _ = held.remove(&self.number));
    }
}
