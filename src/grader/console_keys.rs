//! What a person has typed into a console, on its way to their program.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio::sync::watch;

use crate::model::ConsoleInput;

/// Every input so far, in order. Its clones share them.
#[derive(Clone, Default)]
pub struct ConsoleKeys {
    inputs: watch::Sender<Vec<ConsoleInput>>,
    has_started: Arc<AtomicBool>,
}

impl ConsoleKeys {
    pub fn count(&self) -> usize {
        self.inputs.borrow().len()
    }

    /// Adds inputs that follow so many `earlier` ones. Any that are here already are passed over, so sending them
    /// again does no harm. All are dropped if an earlier one is missing.
    pub fn add(&self, earlier: usize, inputs: Vec<ConsoleInput>) {
        self.inputs.send_modify(|all| {
            if let Some(known) = all.len().checked_sub(earlier) {
                all.extend(inputs.into_iter().skip(known));
            }
        });
    }

    /// Waits until there are more than `earlier` inputs, and gives up to `most` of the further ones.
    pub async fn after(&self, earlier: usize, most: usize) -> Vec<ConsoleInput> {
        _ = self.inputs.subscribe().wait_for(|all| all.len() > earlier).await;
        self.inputs.borrow().iter().skip(earlier).take(most).cloned().collect()
    }

    /// Whether the program that reads them has been started.
    pub fn has_started(&self) -> bool {
        self.has_started.load(Relaxed)
    }

    pub fn note_start(&self) {
        self.has_started.store(true, Relaxed);
    }
}
