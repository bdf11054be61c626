//! Tells whether a process is waiting for input, from the system calls that its threads are blocked in.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use libc::c_long;
use nix::unistd::Pid;

use super::processes::{MOST_THREADS, Threads};

#[cfg(target_arch = "x86_64")]
const OLDER_CALLS: [c_long; 3] = [libc::SYS_poll, libc::SYS_select, libc::SYS_epoll_wait];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_CALLS: [c_long; 3] = [libc::SYS_ppoll, libc::SYS_pselect6, libc::SYS_epoll_pwait];

/// An event loop that will wake sooner than this is taken to wait for one of the program's timers.
const LONG_WAIT_MS: i32 = 2000;

/// What one thread is doing.
#[derive(PartialEq, Eq)]
enum Activity {
    ReadsInput,
    /// It waits for any of several files, as an event loop does.
    Polls,
    Sleeps,
    Works,
}

/// `input` is the process's standard input.
pub fn waits_to_read(process: Pid, input: &File) -> bool {
    // One thread may wake another while they are being looked at, so an idle process is looked at twice.
    (0..2).all(|_| match activities(process, input) {
        Ok(threads) if threads.contains(&Activity::ReadsInput) => true,
        Ok(threads) => threads.first() == Some(&Activity::Polls) && !threads.contains(&Activity::Works),
        // Some systems hide the calls even from a parent. A process that only sleeps then gets its line early.
        Err(_) => !Threads::of(process).any_wants_a_core,
    })
}

/// The main thread comes first.
fn activities(process: Pid, input: &File) -> io::Result<Vec<Activity>> {
    let mut activities = Vec::new();
    for thread in fs::read_dir(format!("/proc/{process}/task"))?.take(MOST_THREADS as usize) {
        let folder = thread?.path();
        match fs::read_to_string(folder.join("syscall")) {
            Ok(call) => activities.push(activity(&call, &folder, input)),
            Err(error) if activities.is_empty() => return Err(error),
            // The thread has just ended.
            Err(_) => activities.push(Activity::Works),
        }
    }
    Ok(activities)
}

/// `call` is `running`, or else the call's number and then its arguments in hexadecimal.
fn activity(call: &str, thread_folder: &Path, input: &File) -> Activity {
    let mut words = call.split_whitespace();
    let Some(Ok(number)) = words.next().map(str::parse::<c_long>) else { return Activity::Works };
    let arguments: Vec<i32> = words
        .map(|word| u64::from_str_radix(word.trim_start_matches("0x"), 16).unwrap_or(0) as i32)
        .collect();
    let &[first, second, _, fourth, ..] = &arguments[..] else { return Activity::Works };
    let is_the_input = |descriptor: i32| {
        let identity = |file: fs::Metadata| (file.dev(), file.ino());
        let opened = || fs::metadata(thread_folder.join(format!("fd/{descriptor}"))).map(identity);
        descriptor == 0 || opened().is_ok_and(|opened| input.metadata().map(identity).ok() == Some(opened))
    };
    let polls_if = |has_files: bool| if has_files { Activity::Polls } else { Activity::Sleeps };
    let [poll, select, epoll_wait] = OLDER_CALLS;
    match number {
        libc::SYS_read | libc::SYS_readv if is_the_input(first) => Activity::ReadsInput,
        _ if [libc::SYS_ppoll, poll].contains(&number) => polls_if(second > 0),
        _ if [libc::SYS_pselect6, select].contains(&number) => polls_if(first > 0),
        _ if [libc::SYS_epoll_pwait, epoll_wait].contains(&number) => {
            polls_if(!(0..LONG_WAIT_MS).contains(&fourth))
        }
        libc::SYS_read | libc::SYS_futex | libc::SYS_nanosleep | libc::SYS_clock_nanosleep => {
            Activity::Sleeps
        }
        _ => Activity::Works,
    }
}
