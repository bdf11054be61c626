//! What `/proc` says of running processes.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use nix::unistd::Pid;

pub const MOST_THREADS: u64 = 128;

/// `/proc` counts CPU time in these, on every machine that Linux runs on today.
const CLOCK_TICK: Duration = Duration::from_millis(10);

fn status_field<'a>(status: &'a str, name: &str) -> Option<&'a str> {
    status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next())
}

pub fn status_number(status: &str, name: &str) -> u64 {
    status_field(status, name).and_then(|text| text.parse().ok()).unwrap_or(0)
}

/// A process and all that it has started, none of which can leave its group.
pub fn group_of(leader: Pid) -> impl Iterator<Item = Pid> {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = processes.filter_map(|process| process.file_name().to_str()?.parse().ok()).map(Pid::from_raw);
    ids.filter(move |&id| nix::unistd::getpgid(Some(id)) == Ok(leader))
}

/// With that of the children whose ends it has waited for.
fn cpu_with_children(id: Pid) -> Duration {
    let stat = fs::read(format!("/proc/{id}/stat")).unwrap_or_default();
    let stat = String::from_utf8_lossy(&stat);
    // The fields are counted from the end of the name, which may hold anything.
    let after_name = stat.rsplit(')').next().unwrap_or("");
    let ticks = after_name.split_whitespace().skip(11).take(4).filter_map(|ticks| ticks.parse::<u32>().ok());
    ticks.map(|ticks| CLOCK_TICK * ticks).sum()
}

/// What a process is using. It is read thread by thread, since the first may have exited.
#[derive(Default)]
pub struct Threads {
    pub count: u64,
    pub any_wants_a_core: bool,
    pub memory_kib: u64,
    /// In files that are open but have no name any more.
    pub deleted_bytes: u64,
}

impl Threads {
    /// Those of a whole group, with its CPU time.
    pub fn of_group(leader: Pid) -> (Self, Duration) {
        let mut all = Self::default();
        let mut cpu = Duration::ZERO;
        for id in group_of(leader).take(MOST_THREADS as usize + 1) {
            let one = Self::of(id);
            all.count += one.count.max(1);
            all.any_wants_a_core |= one.any_wants_a_core;
            all.memory_kib += one.memory_kib;
            all.deleted_bytes += one.deleted_bytes;
            cpu += cpu_with_children(id);
        }
        (all, cpu)
    }

    pub fn of(id: Pid) -> Self {
        let mut threads = Self::default();
        for thread in fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten() {
            let status = fs::read(thread.path().join("status")).unwrap_or_default();
            let status = String::from_utf8_lossy(&status);
            let number = |name| status_number(&status, name);
            threads.count = threads.count.max(number("Threads:"));
            threads.any_wants_a_core |= matches!(status_field(&status, "State:"), Some("R" | "D"));
            if threads.memory_kib == 0 {
                threads.memory_kib = number("VmRSS:") + number("VmPTE:") + number("VmSwap:");
                let open = fs::read_dir(thread.path().join("fd")).into_iter().flatten().flatten();
                let files = open.filter_map(|file| fs::metadata(file.path()).ok());
                let here = fs::metadata(".").map_or(0, |folder| folder.dev());
                threads.deleted_bytes =
                    files.filter(|file| file.nlink() == 0 && file.dev() == here).map(|file| file.len()).sum();
            }
            if threads.count > MOST_THREADS || (threads.any_wants_a_core && threads.memory_kib > 0) {
                break;
            }
        }
        threads
    }
}
