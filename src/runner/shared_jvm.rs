//! Lets a Java program's tests share a JVM, where no test can tell. `harness/java/SharingCheck.java` decides which
//! programs may, and `SharedJvm.java` runs them.
//!
//! A shared JVM gets half of one test's limits for its whole life. A test that passes in it would therefore have
//! been well within the limits in a new JVM, however much the earlier tests have warmed it up.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::interface::RunAudience;
use crate::sandbox::{Outcome, SandboxTask};

/// Sharing saves little on a test that takes longer, and other students' work must get its turn.
const MOST_CPU_A_TEST: Duration = Duration::from_millis(400);

/// Once this many shared JVMs have had to be stopped, the program's other tests each get a new one.
const MOST_STOPS: usize = 2;

/// No shared JVM lives long enough to gain from the optimising compiler.
pub const FLAG: &str = "-XX:TieredStopAtLevel=1";

/// How sharing has gone for one program, in all its sandboxes.
#[derive(Default)]
pub struct SharingRecord {
    stops: AtomicUsize,
}

impl SharingRecord {
    pub fn is_worth_trying(&self) -> bool {
        self.stops.load(Relaxed) < MOST_STOPS
    }

    pub fn note(&self, outcome: &Outcome) {
        self.stops.fetch_add(usize::from(outcome.overrun.is_some()), Relaxed);
    }
}

/// Changes a task that would start the driver for one test into one that keeps it running.
pub fn share(task: &mut SandboxTask, audience: RunAudience) {
    // A process is kept only for an equal command, so hidden and visible tests never meet in one.
    task.command.push(format!("{audience:?}"));
    task.limits.cpu /= 2;
    task.limits.memory_bytes /= 2;
    task.resident_cpu = Some(MOST_CPU_A_TEST);
}
