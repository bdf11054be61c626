//! Watches a process to its end, and stops it if it breaks a limit.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags};
use nix::sys::signal::Signal;
use nix::time::ClockId;
use nix::unistd::Pid;

use super::capture::{Capture, CaptureMode};
use super::child::{Child, Ended};
use super::context::ErrorContext;
use super::folder::{self, FolderUsage};
use super::keyboard::Keyboard;
use super::metadata::{Supervisor, wait_for_any};
use super::processes::{MOST_THREADS, Threads, group_of, status_number};
use super::relay::Relay;
use super::typist::Typist;
use crate::sandbox::error::{SandboxError, SandboxResult};
use crate::sandbox::protocol::{Ending, Outcome, Overrun, Purpose, Resources, SandboxSetup, SandboxTask};

pub const TICK: Duration = Duration::from_millis(10);
const FIRST_WAIT: Duration = Duration::from_millis(2);
/// How long a compiler is left alone, and then how long it may do nothing at all.
const COMPILER_PATIENCE: Duration = Duration::from_secs(4);
/// How many time limits the helper spends on answering a process's calls before that counts as waiting.
const FREE_ANSWERING: u32 = 4;

/// Where a process's standard streams lead, beside the helper's own pipes.
pub struct Plumbing<'a> {
    /// Takes a copy of standard output.
    pub output: Option<File>,
    /// It is held open until the process has ended, or has closed it and gone on.
    pub stdout_pipe: Option<File>,
    pub operator: Option<&'a mut Operator>,
}

/// Who types a process's input.
pub enum Operator {
    Typist(Typist),
    Person(Relay),
}

impl Operator {
    pub fn keyboard(&self) -> &Keyboard {
        match self {
            Self::Typist(typist) => &typist.keyboard,
            Self::Person(relay) => &relay.keyboard,
        }
    }
}

/// Standard output and standard error, each with its pipe until that closes.
type Captures = [(Option<File>, Capture); 2];

/// `input_bytes` of the working folder are the judge's own. Also gives what a program has left in that folder.
pub fn until_end(
    mut child: Child,
    task: &SandboxTask,
    setup: &SandboxSetup,
    input_bytes: u64,
    Plumbing { output, mut stdout_pipe, mut operator }: Plumbing,
) -> SandboxResult<(Outcome, Option<FolderUsage>)> {
    let limits = task.limits;
    let &SandboxSetup { purpose, is_script, .. } = setup;
    let id = child.id;
    let stdout = child.stdout.take();
    let stderr = child.stderr.take();
    let handle = &child.handle;
    let supervisor = child.supervisor.as_deref();
    let [of_stdout, of_stderr] = captures(task, purpose, output);
    let mut outputs = [(stdout, of_stdout), (stderr, of_stderr)];
    if let Some(Operator::Person(_)) = operator {
        outputs.iter_mut().for_each(|(_, capture)| capture.keep_for_relaying());
    }
    let mut watcher = Watcher::new(&child, task, is_script, input_bytes, supervisor);
    let mut overrun = None;
    let mut was_closed = false;

    let wait = |waits: Vec<PollFd>, time| {
        wait_for_any(waits, time, supervisor).inspect_err(|_| child.kill()).doing("wait for the process")
    };

    // Most tests end at once, and need not wake the helper for each thing that they print.
    let mut ended =
        operator.is_none() && wait(vec![PollFd::new(handle.as_fd(), PollFlags::POLLIN)], FIRST_WAIT)?[0];
    while !ended && overrun.is_none() {
        let judge = io::stdin();
        let mut waits = vec![
            PollFd::new(handle.as_fd(), PollFlags::POLLIN),
            PollFd::new(judge.as_fd(), PollFlags::empty()),
        ];
        waits.extend(
            outputs
                .iter()
                .flat_map(|(pipe, _)| pipe)
                .map(|pipe| PollFd::new(pipe.as_fd(), PollFlags::POLLIN)),
        );
        if let Some(Operator::Person(relay)) = &operator {
            waits.push(PollFd::new(relay.link(), PollFlags::POLLIN));
        }
        let ready =
            wait(waits, operator.as_ref().map_or(TICK, |operator| operator.keyboard().until_next_look))?;
        if ready[1] {
            child.kill();
            return Err(SandboxError("the judge has gone".into()));
        }
        ended = ready[0];
        for ((pipe, capture), _) in outputs
            .iter_mut()
            .filter(|(pipe, _)| pipe.is_some())
            .zip(&ready[2..])
            .filter(|(_, ready)| **ready)
        {
            take_some(pipe, capture).doing("keep the output")?;
        }
        match &mut operator {
            _ if ended => {}
            Some(Operator::Typist(typist)) => {
                let is_awaited = typist.is_awaited_by(id).doing("type the input")?;
                if is_awaited {
                    let (pipe, capture) = &mut outputs[0];
                    take_rest(pipe, capture, limits).doing("keep the output")?;
                    typist.respond(capture.total).doing("type the input")?;
                }
            }
            Some(Operator::Person(relay)) => {
                let has_orders = ready.last() == Some(&true);
                let is_at_rest = serve_person(relay, has_orders, &child, &mut outputs, limits);
                if is_at_rest.inspect_err(|_| child.kill()).doing("relay the console")? {
                    continue;
                }
            }
            None => {}
        }
        if !ended && watcher.is_due() {
            // The pipe is let go only if two looks in a row find it closed, since one may catch the process exiting.
            let is_closed =
                stdout_pipe.is_some() && fs::symlink_metadata(format!("/proc/{id}/fd/1")).is_err();
            if std::mem::replace(&mut was_closed, is_closed) && is_closed {
                stdout_pipe = None;
            }
            overrun = watcher.look(purpose, outputs[0].1.total);
            if let Some(Operator::Person(relay)) = &mut operator {
                relay.note_memory(watcher.memory_kib);
                relay.note_whether_working(watcher.is_working);
            }
        }
    }

    child.kill();
    let Ended { ending, cpu, memory_kib } = child.reap()?;
    // In a sandbox, a script's orphans are the helper's to collect.
    while is_script && nix::sys::wait::waitpid(Pid::from_raw(-id.as_raw()), None).is_ok() {}
    let wall = watcher.began.elapsed();
    let ended_at = ClockId::CLOCK_MONOTONIC.now().doing("read the clock")?.into();
    drop(stdout_pipe);
    for (pipe, capture) in &mut outputs {
        take_rest(pipe, capture, limits).doing("keep the output")?;
    }
    if let Some(Operator::Person(relay)) = operator {
        relay.pass_on(unrelayed(&mut outputs));
    }
    let signalled = |signal: Signal| ending == Ending::Signal(signal.as_str().into());
    let left = (purpose == Purpose::Run).then(working_folder).flatten();
    let at_the_end = [
        (purpose == Purpose::Run && peaked_over(memory_kib, limits), Overrun::Memory),
        (
            signalled(Signal::SIGXFSZ)
                || (purpose == Purpose::Run && watcher.wrote_too_much(left, outputs[0].1.total)),
            Overrun::Output,
        ),
        (cpu > limits.cpu, Overrun::Cpu),
    ];
    let written = outputs[0].1.transcript().zip(outputs[1].1.transcript());
    let outcome = Outcome {
        overrun: overrun.or(first_broken(at_the_end)),
        ending,
        cpu,
        startup: child.startup,
        wall,
        ended_at,
        idle: watcher.idle,
        memory_kib,
        stdout: outputs[0].1.text(),
        stderr: outputs[1].1.text(),
        stderr_head: outputs[1].1.head(),
        showed_a_sign: outputs[1].1.has_a_sign,
        output_file: None,
        other_files: Vec::new(),
        read_stdin: false,
        pauses: Vec::new(),
        read_back: Vec::new(),
        transcript: written.map(|(stdout, stderr)| crate::sandbox::Transcript {
            stdout,
            stderr,
            ..Default::default()
        }),
    };
    Ok((outcome, left))
}

/// What is to be kept of standard output and of standard error. `output` takes a copy of the first.
pub fn captures(task: &SandboxTask, purpose: Purpose, output: Option<File>) -> [Capture; 2] {
    let [keep_out, keep_err] = if purpose == Purpose::Run {
        [CaptureMode::Words, CaptureMode::Tail]
    } else {
        [CaptureMode::Head; 2]
    };
    [
        Capture::new(keep_out, task.transcribe).copying_to(output, task.limits.output_bytes),
        Capture::new(keep_err, task.transcribe).looking_for(&task.signs),
    ]
}

fn unrelayed(outputs: &mut Captures) -> [Vec<u8>; 2] {
    outputs.each_mut().map(|(_, capture)| capture.take_unrelayed())
}

/// Does one round of a console's work. Gives true if the process is at rest, and need not be examined.
fn serve_person(
    relay: &mut Relay,
    has_orders: bool,
    child: &Child,
    outputs: &mut Captures,
    limits: Resources,
) -> io::Result<bool> {
    if has_orders {
        relay.take_orders(child)?;
    }
    relay.pass_on(unrelayed(outputs));
    if relay.is_at_rest(child.id) {
        return Ok(true);
    }
    let is_awaited = relay.is_awaited_by(child.id)?;
    if is_awaited {
        // The prompt must be shown before the line that answers it.
        outputs.iter_mut().try_for_each(|(pipe, capture)| take_rest(pipe, capture, limits))?;
        relay.pass_on(unrelayed(outputs));
    }
    relay.respond(is_awaited).map(|()| false)
}

fn working_folder() -> Option<FolderUsage> {
    folder::contents(Path::new("."))
}

/// A program's peak starts at the starter's, which is below the helper's and must not count against it.
fn peaked_over(memory_kib: u64, limits: Resources) -> bool {
    let own_kib = || status_number(&fs::read_to_string("/proc/self/status").unwrap_or_default(), "VmHWM:");
    memory_kib * 1024 > limits.memory_bytes && memory_kib > own_kib()
}

fn first_broken<const N: usize>(checks: [(bool, Overrun); N]) -> Option<Overrun> {
    checks.into_iter().find_map(|(broken, overrun)| broken.then_some(overrun))
}

fn take_some(pipe: &mut Option<File>, capture: &mut Capture) -> io::Result<()> {
    let mut buffer = [0; 16384];
    match pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut buffer)) {
        Ok(0) => *pipe = None,
        Ok(read) => capture.write_all(&buffer[..read])?,
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
        Err(error) => return Err(error),
    }
    Ok(())
}

/// Takes all that has been written so far. It does not wait, since the writer may still have the pipe open.
fn take_rest(pipe: &mut Option<File>, capture: &mut Capture, limits: Resources) -> io::Result<()> {
    let Some(pipe) = pipe else { return Ok(()) };
    nix::fcntl::fcntl(&*pipe, nix::fcntl::FcntlArg::F_SETFL(nix::fcntl::OFlag::O_NONBLOCK))?;
    match io::copy(&mut pipe.take(limits.output_bytes), capture) {
        Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error),
        _ => Ok(()),
    }
}

/// What one process has used so far, beside what it may.
pub struct Watcher<'a> {
    id: Pid,
    limits: Resources,
    patience: Duration,
    time_slice: Option<Duration>,
    startup: Duration,
    is_script: bool,
    input_bytes: u64,
    began: Instant,
    last_look: Instant,
    cpu: Duration,
    /// Time in which it did not want a core. A busy machine adds nothing to this.
    idle: Duration,
    supervisor: Option<&'a Supervisor>,
    /// The helper's CPU time on this process's calls.
    answering: Duration,
    /// It wanted a core at the last look.
    is_working: bool,
    /// What it held at the last look.
    memory_kib: u64,
}

impl<'a> Watcher<'a> {
    pub fn new(
        child: &Child,
        task: &SandboxTask,
        is_script: bool,
        input_bytes: u64,
        supervisor: Option<&'a Supervisor>,
    ) -> Self {
        // What the supervisor has spent so far was for other tasks.
        _ = supervisor.map(Supervisor::take_cpu);
        Self {
            id: child.id,
            limits: task.limits,
            patience: task.patience,
            time_slice: task.time_slice,
            startup: child.startup,
            is_script,
            input_bytes,
            began: Instant::now(),
            last_look: Instant::now(),
            cpu: child.startup,
            idle: Duration::ZERO,
            supervisor,
            answering: Duration::ZERO,
            is_working: true,
            memory_kib: 0,
        }
    }

    /// Gives a time slice to a process that has already `used` some CPU time.
    pub fn stop_after(&mut self, used: Duration, slice: Duration) {
        self.cpu = used;
        self.time_slice = Some(used + slice);
    }

    pub fn is_due(&self) -> bool {
        self.last_look.elapsed() >= TICK
    }

    pub fn look(&mut self, purpose: Purpose, stdout_bytes: u64) -> Option<Overrun> {
        let since_last = std::mem::replace(&mut self.last_look, Instant::now()).elapsed();
        let starved = self.began.elapsed() > 10 * self.limits.cpu + self.patience + Duration::from_secs(30);
        if purpose == Purpose::Compile && !self.is_script {
            // A compiler is several processes, each held by its own resource limits.
            if self.began.elapsed() > COMPILER_PATIENCE {
                self.idle = if group_of(self.id).any(|id| Threads::of(id).any_wants_a_core) {
                    Duration::ZERO
                } else {
                    self.idle + since_last.min(2 * TICK)
                };
            }
            return first_broken([
                (self.idle > COMPILER_PATIENCE, Overrun::Idle),
                (starved, Overrun::Starved),
            ]);
        }
        let (threads, cpu) = if self.is_script {
            Threads::of_group(self.id)
        } else {
            let cpu = nix::time::clock_getcpuclockid(self.id).and_then(|clock| clock.now());
            (Threads::of(self.id), cpu.map_or(self.cpu, |own| self.startup + Duration::from(own)))
        };
        self.memory_kib = threads.memory_kib;
        let worked = cpu.saturating_sub(std::mem::replace(&mut self.cpu, cpu));
        // A thread that waits for the helper's answer looks asleep, and stays so until this look is over.
        self.is_working =
            threads.any_wants_a_core || self.supervisor.is_some_and(Supervisor::has_a_waiting_call);
        if !self.is_working {
            self.idle += since_last.min(2 * TICK).saturating_sub(worked);
        }
        self.answering += self.supervisor.map_or(Duration::ZERO, Supervisor::take_cpu);
        let waited = self.idle + self.answering.saturating_sub(FREE_ANSWERING * self.limits.cpu);
        let held_the_core = cpu + self.idle + self.answering;
        first_broken([
            (threads.memory_kib * 1024 > self.limits.memory_bytes, Overrun::Memory),
            (threads.count > MOST_THREADS, Overrun::Threads),
            (self.wrote_too_much(working_folder(), stdout_bytes + threads.deleted_bytes), Overrun::Output),
            (cpu > self.limits.cpu, Overrun::Cpu),
            (waited > self.limits.cpu + self.patience + Duration::from_secs(1), Overrun::Idle),
            (starved, Overrun::Starved),
            (self.time_slice.is_some_and(|slice| held_the_core > self.startup + slice), Overrun::Slice),
        ])
    }

    fn wrote_too_much(&self, folder: Option<FolderUsage>, elsewhere: u64) -> bool {
        let written = |in_folder: u64| in_folder.saturating_sub(self.input_bytes) + elsewhere;
        folder.is_none_or(|folder| written(folder.bytes) > self.limits.output_bytes)
    }
}
