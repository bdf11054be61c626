//! A process that stays alive and does one task after another, because it is slow to start. Both kinds are JVMs, and
//! `Resident.java` is their end of the socket that they have as standard input:
//!
//! 1. The process sends one byte when it is ready for a task: 0 at first, and later the last task's exit status.
//! 2. The helper begins a task by sending how many bytes of input can be read without waiting.
//! 3. Whenever the process sends `WANTS_INPUT`, it gets the length of the next piece and the piece. Length 0 is the end.
//!
//! Its outputs go through the usual pipes. It never gets a verdict. If anything is amiss it is killed, the outcome has
//! [`Overrun::Slice`], and the judge does the task again in a process of its own.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags};

use super::capture::Capture;
use super::child::Child;
use super::confinement::{Confinement, ProcessRole};
use super::context::ErrorContext;
use super::metadata::wait_for_any;
use super::processes::{MOST_THREADS, status_number};
use super::starter::Starter;
use super::typist::InputPieces;
use super::watch::{TICK, Watcher, captures};
use crate::sandbox::error::SandboxResult;
use crate::sandbox::protocol::{Ending, Outcome, Overrun, Purpose, Resources, SandboxTask};

const WANTS_INPUT: u8 = 255;
/// Sent in place of a task. The JVM then closes the files that the last one left open.
const COLLECT_GARBAGE: i32 = -1;
const TIME_TO_CLOSE_FILES: Duration = Duration::from_secs(1);

const PIECE_BYTES: u64 = 1 << 16;
/// The process is reading whenever the helper writes, so this matters only if it is broken.
const TIME_TO_TAKE_INPUT: Duration = Duration::from_secs(10);

/// One task's input and output.
pub struct ResidentTask<'a> {
    pub task: &'a SandboxTask,
    pub purpose: Purpose,
    pub most_cpu: Duration,
    pub stdin: &'a File,
    /// Takes a copy of standard output.
    pub output: Option<File>,
    /// How much of the working folder is the judge's own.
    pub given_bytes: u64,
}

/// The helper's handle on such a process.
pub struct Resident {
    command: Vec<String>,
    limits: Resources,
    process: Child<'static>,
    socket: File,
    /// Absent until it has said that it is ready.
    when_ready: Option<Readiness>,
    /// The CPU time of its last task.
    last_cpu: Duration,
}

/// What a process had used before its first task.
#[derive(Clone, Copy)]
struct Readiness {
    cpu: Duration,
    open_files: usize,
}

impl Resident {
    pub fn start(
        confinement: &mut Confinement,
        command: Vec<String>,
        limits: Resources,
    ) -> SandboxResult<Self> {
        let (socket, far_end) = UnixStream::pair().doing("make a socket")?;
        socket.set_write_timeout(Some(TIME_TO_TAKE_INPUT))?;
        let [socket, far_end] = [socket, far_end].map(|end| File::from(OwnedFd::from(end)));
        let process =
            Starter::new(confinement, &command, ProcessRole::Program)?.start(limits, &far_end, None)?;
        let resident = Self { command, limits, process, socket, when_ready: None, last_cpu: Duration::ZERO };
        for pipe in resident.pipes() {
            fcntl(pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK)).doing("prepare the outputs")?;
        }
        Ok(resident)
    }

    /// Whether it was started in this way, and is likely to get through another task within its limits.
    pub fn can_take(&self, command: &[String], limits: Resources) -> bool {
        self.command == command
            && self.limits == limits
            && self.cpu().is_ok_and(|cpu| cpu + 2 * self.last_cpu < limits.cpu)
            && status_number(&self.status(), "Threads:") < MOST_THREADS / 2
    }

    /// If the outcome has an overrun, the process is of no more use.
    pub fn run(&mut self, request: ResidentTask) -> SandboxResult<Outcome> {
        let ResidentTask { task, purpose, most_cpu, stdin, output, given_bytes } = request;
        let began = Instant::now();
        let cpu_before = self.cpu().unwrap_or_default();
        let mut outputs = captures(task, purpose, output);
        let mut typed = task.typing.map(|typing| InputPieces::new(stdin, typing)).transpose()?;
        let supervisor = self.process.supervisor.clone();
        let mut watcher = Watcher::new(&self.process, task, false, given_bytes, supervisor.as_deref());
        watcher.stop_after(cpu_before, most_cpu);
        let status = self.converse(stdin, typed.as_mut(), &mut outputs, &mut watcher).ok().flatten();

        let startup = self.when_ready.map_or(Duration::ZERO, |ready| ready.cpu);
        self.last_cpu = self.cpu().unwrap_or_default().saturating_sub(cpu_before.max(startup));
        let memory_kib = status_number(&self.status(), "VmHWM:");
        let is_sound =
            status.is_some() && memory_kib * 1024 <= self.limits.memory_bytes && self.close_its_files();
        Ok(Outcome {
            ending: Ending::Status(status.map_or(-1, i32::from)),
            overrun: (!is_sound).then_some(Overrun::Slice),
            cpu: startup + self.last_cpu,
            startup,
            wall: began.elapsed(),
            memory_kib,
            stdout: outputs[0].text(),
            stderr: outputs[1].text(),
            pauses: typed.map(|typed| typed.pauses).unwrap_or_default(),
            ..Outcome::default()
        })
    }

    /// Gives the task's exit status, or `None` if the process has broken a limit.
    fn converse(
        &mut self,
        stdin: &File,
        mut typed: Option<&mut InputPieces>,
        outputs: &mut [Capture; 2],
        watcher: &mut Watcher,
    ) -> io::Result<Option<u8>> {
        if self.when_ready.is_none() {
            if self.next_message(outputs, watcher)?.is_none() {
                return Ok(None);
            }
            self.when_ready = Some(Readiness { cpu: self.cpu()?, open_files: self.open_files() });
        }
        let ready_bytes = if typed.is_some() { 0 } else { stdin.metadata()?.len() };
        self.send(i32::try_from(ready_bytes).map_err(io::Error::other)?, &[])?;
        loop {
            match self.next_message(outputs, watcher)? {
                Some(WANTS_INPUT) => {}
                status => {
                    return Ok(status.filter(|_| watcher.look(Purpose::Run, outputs[0].total).is_none()));
                }
            }
            let mut piece = Vec::new();
            match &mut typed {
                Some(typed) => piece = typed.next_piece(outputs[0].total)?,
                None => _ = stdin.take(PIECE_BYTES).read_to_end(&mut piece)?,
            }
            self.send(piece.len() as i32, &piece)?;
        }
    }

    /// Keeps all that the process printed before the message. Gives `None` if it breaks a limit first.
    fn next_message(&self, outputs: &mut [Capture; 2], watcher: &mut Watcher) -> io::Result<Option<u8>> {
        loop {
            if watcher.is_due() && watcher.look(Purpose::Run, outputs[0].total).is_some() {
                return Ok(None);
            }
            let judge = io::stdin();
            let mut waits = vec![PollFd::new(judge.as_fd(), PollFlags::empty())];
            let files = [&self.socket].into_iter().chain(self.pipes());
            waits.extend(files.map(|file| PollFd::new(file.as_fd(), PollFlags::POLLIN)));
            let ready = wait_for_any(waits, TICK, self.process.supervisor.as_deref())?;
            if ready[0] {
                return Err(io::Error::other("the judge has gone"));
            }
            for (pipe, capture) in self.pipes().zip(&mut *outputs) {
                // A pipe holds less than this, so only a process that is still printing can leave any behind.
                match io::copy(&mut pipe.take(16 * PIECE_BYTES), capture) {
                    Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
                    _ => {}
                }
            }
            if ready[1] {
                let mut message = [0];
                (&self.socket).read_exact(&mut message)?;
                return Ok(Some(message[0]));
            }
        }
    }

    fn send(&self, number: i32, bytes: &[u8]) -> io::Result<()> {
        (&self.socket).write_all(&[&number.to_be_bytes(), bytes].concat())
    }

    /// Many programs never close their files. Says whether the next task will find none of them open.
    fn close_its_files(&self) -> bool {
        let are_closed = || self.when_ready.is_some_and(|ready| self.open_files() <= ready.open_files);
        if are_closed() {
            return true;
        }
        let began = Instant::now();
        let mut may_close_them = self.send(COLLECT_GARBAGE, &[]).is_ok();
        while may_close_them && !are_closed() {
            let waited =
                wait_for_any(Vec::new(), Duration::from_millis(1), self.process.supervisor.as_deref());
            may_close_them = waited.is_ok() && began.elapsed() < TIME_TO_CLOSE_FILES;
        }
        may_close_them
    }

    /// Sockets do not count. A program cannot make one, and Java's library keeps one for itself.
    fn open_files(&self) -> usize {
        let open = fs::read_dir(format!("/proc/{}/fd", self.process.id)).into_iter().flatten().flatten();
        let targets = open.filter_map(|file| fs::read_link(file.path()).ok());
        targets.filter(|target| !target.to_string_lossy().starts_with("socket:")).count()
    }

    fn pipes(&self) -> impl Iterator<Item = &File> {
        self.process.stdout.iter().chain(&self.process.stderr)
    }

    fn cpu(&self) -> nix::Result<Duration> {
        Ok(nix::time::clock_getcpuclockid(self.process.id)?.now()?.into())
    }

    fn status(&self) -> String {
        fs::read_to_string(format!("/proc/{}/status", self.process.id)).unwrap_or_default()
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        self.process.kill();
        _ = self.process.reap();
    }
}
