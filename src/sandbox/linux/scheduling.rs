//! Lets the daemon answer people at once while programs keep every core busy.
//!
//! Programs stay in the judge's session. Linux may share the cores out by session first, and a program
//! with one of its own would weigh as much as the whole daemon, whatever its priority.

use std::os::fd::AsRawFd;

/// Enough for pages to come first. Much more, and any other work on the machine could starve a program.
const NICENESS: libc::c_int = 5;

/// Lowers the priority of this process and all that it starts. Limits count CPU time, so no verdict changes.
pub fn give_way() {
    // SAFETY: all zeros is a valid `sched_param`, which the call only reads. Should either fail, pages are slower.
    unsafe {
        libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
        libc::nice(NICENESS);
    }
}

/// Gives up the session's terminal, if it has one, for this process and all that it starts.
pub fn leave_the_terminal() {
    if let Ok(terminal) = std::fs::File::open("/dev/tty") {
        // SAFETY: the request takes no argument.
        unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY) };
    }
}
