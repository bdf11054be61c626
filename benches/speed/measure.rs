//! Timing, peak memory, and the word on each target.

use std::process::Command;
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};

use crate::harness::{Daemon, Desk, Ran, eventually};

const METER_FLAG: &str = "--meter";

/// Whether the command line names this part, or names none.
pub fn is_wanted(part: &str) -> bool {
    let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    named.is_empty() || named.iter().any(|word| word == part)
}

/// In seconds.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

pub fn percentile(samples: &[f64], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() * percent / 100]
}

/// The median of each figure. A round takes all of them, so that a slow spell slows each alike.
pub fn medians<const N: usize>(rounds: usize, mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let taken: Vec<[f64; N]> = (0..rounds).map(|_| round()).collect();
    std::array::from_fn(|i| percentile(&taken.iter().map(|figures| figures[i]).collect::<Vec<_>>(), 50))
}

pub fn target(goal: &str, figure: String, is_met: bool) {
    println!("{}  {goal}: {figure}", if is_met { "met   " } else { "MISSED" });
}

pub fn not_measured(goal: &str, why: &str) {
    println!("NOT MEASURED  {goal}: {why}");
}

/// Runs `work(thread)` on that many threads at once.
pub fn at_once(threads: usize, work: impl Fn(usize) + Sync) {
    let work = &work;
    std::thread::scope(|scope| (0..threads).for_each(|thread| _ = scope.spawn(move || work(thread))));
}

pub struct Metered {
    pub ran: Ran,
    pub seconds: f64,
    pub peak_mb: u64,
}

/// For a command that must succeed.
pub fn metered(command: &Command) -> Metered {
    let metered = metered_however_it_ends(command);
    Metered { ran: metered.ran.status(0), ..metered }
}

/// A child inherits its parent's peak memory, so a fresh copy of this program starts it.
pub fn metered_however_it_ends(command: &Command) -> Metered {
    let mut meter = Command::new(std::env::current_exe().unwrap());
    meter.arg(METER_FLAG).arg(command.get_program()).args(command.get_args());
    meter.current_dir(command.get_current_dir().unwrap());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => meter.env(name, value),
            None => meter.env_remove(name),
        };
    }
    let ran = Ran::of(&mut meter);
    let (seconds, peak_kib) = ran.stderr.lines().last().unwrap().split_once(' ').unwrap();
    Metered { seconds: seconds.parse().unwrap(), peak_mb: megabytes(peak_kib), ran }
}

/// Runs a command for [`metered`] and exits, if this process was started to.
pub fn act_as_meter() {
    let words: Vec<_> = std::env::args_os().collect();
    if words.get(1).is_some_and(|word| word == METER_FLAG) {
        let (status, seconds) = timed(|| Command::new(&words[2]).args(&words[3..]).status().unwrap());
        eprintln!("{seconds} {}", getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss());
        std::process::exit(status.code().unwrap_or(2));
    }
}

fn megabytes(kib: &str) -> u64 {
    kib.parse::<u64>().unwrap() * 1024 / 1_000_000
}

/// A daemon that has precompiled its header, and then tried its compilers.
pub fn idle_daemon(desk: &Desk) -> Daemon {
    once_idle(desk, desk.serve())
}

pub fn once_idle(desk: &Desk, daemon: Daemon) -> Daemon {
    eventually(|| {
        std::fs::read_dir(desk.path("data/cache")).is_ok_and(|mut headers| headers.next().is_some())
    });
    std::thread::sleep(std::time::Duration::from_secs(10));
    daemon
}

impl Daemon {
    pub fn peak_mb(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.0.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        megabytes(line.trim().trim_end_matches(" kB"))
    }
}
