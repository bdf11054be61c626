//! Lets the daemon answer people at once while programs keep every core busy.
//!
//! Programs stay in the judge's session. Linux may share the cores out by session first, and a program
//! with one of its own would weigh as much as the whole daemon, whatever its priority.

use std::os::fd::AsRawFd;

/// Enough for pages to come first. Much more, and any other work on the machine could starve a program.
const NICENESS: i32 = 7;

/// Longer than Linux's default. From 6.12, a thread that wakes with a shorter slice need not wait for this one to end.
const SLICE_NANOSECONDS: u64 = 4_000_000;

/// Lowers the priority of this process and all that it starts. Limits count CPU time, so no verdict changes.
pub fn give_way() {
    // SAFETY: all zeros is a valid `sched_attr`, which the call only reads. Should it fail, pages are slower.
    unsafe {
        let wanted = libc::sched_attr {
            size: size_of::<libc::sched_attr>() as u32,
            sched_policy: libc::SCHED_BATCH as u32,
            sched_nice: libc::getpriority(libc::PRIO_PROCESS, 0) + NICENESS,
            sched_runtime: SLICE_NANOSECONDS,
            ..std::mem::zeroed()
        };
        libc::syscall(libc::SYS_sched_setattr, 0, &raw const wanted, 0);
    }
}

/// Gives up the session's terminal, if it has one, for this process and all that it starts.
pub fn leave_the_terminal() {
    if let Ok(terminal) = std::fs::File::open("/dev/tty") {
        // SAFETY: the request takes no argument.
        unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY) };
    }
}
