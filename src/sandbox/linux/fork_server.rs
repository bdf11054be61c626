//! A Python that has started once, inside the sandbox, and gives a copy of itself for each run.
//!
//! Its code is `fork_server.py`. For each run, these messages pass over one socket:
//!
//! 1. A new copy sends its process id, and the CPU time that the server took to start.
//! 2. The helper sends it its three standard files, and the filter that takes the server's rights away.
//! 3. The copy says that the filter is on, closes the socket, and only then runs the program.
//! 4. The server sends what `wait4` told it.

use std::fs::File;
use std::io::{self, IoSlice};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::time::Duration;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::socket::{
    AddressFamily, ControlMessage, MsgFlags, Shutdown, SockFlag, SockType, sendmsg, shutdown, socketpair,
};
use nix::unistd::Pid;

use super::child::{Child, Outputs};
use super::confinement::{self, Confinement, ProcessRole};
use super::context::ErrorContext;
use super::fork_messages::message_from;
use super::metadata::wait_for_any;
use super::starter::Starter;
use crate::sandbox::error::{SandboxError, SandboxResult};
use crate::sandbox::protocol::{Purpose, Resources};

const SOURCE: &str = include_str!("fork_server.py");

/// How long a server may keep the helper waiting, even on a machine that is very busy.
const PATIENCE: Duration = Duration::from_secs(30);
const TIME_TO_LEAVE_MS: u16 = 100;

/// All that an interpreter settles as it starts, and so must be the same in each of a server's runs.
#[derive(PartialEq, Eq)]
pub struct Launch {
    /// As it would start a new interpreter.
    pub command: Vec<String>,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    pub reads_a_pipe: bool,
}

/// The helper's handle on its server.
pub struct ForkServer {
    pub launch: Launch,
    process: Child<'static>,
    socket: File,
}

impl ForkServer {
    pub fn start(confinement: &mut Confinement, launch: Launch, modules: &[String]) -> SandboxResult<Self> {
        let (socket, far_end) =
            socketpair(AddressFamily::Unix, SockType::SeqPacket, None, SockFlag::SOCK_CLOEXEC)
                .doing("make a socket")?;
        fcntl(&far_end, FcntlArg::F_SETFD(FdFlag::empty())).doing("pass the socket on")?;
        // The server is started with the program's own interpreter and flags.
        let flags = launch.command.iter().skip(1).take_while(|word| word.starts_with('-')).count();
        let own_words =
            ["-c", SOURCE, &far_end.as_raw_fd().to_string(), &modules.join(" ")].map(String::from);
        let command = [&launch.command[..=flags], &own_words, &launch.command].concat();
        // Python looks only once at what kind of file it reads.
        let stdin = File::from(match launch.reads_a_pipe {
            true => OwnedFd::from(io::pipe()?.0),
            false => memfd_create("input", MFdFlags::MFD_CLOEXEC).doing("make an input")?,
        });
        let Launch { memory_bytes, output_bytes, .. } = launch;
        let limits = Resources { cpu: Duration::ZERO, memory_bytes, output_bytes };
        let process =
            Starter::new(confinement, &command, ProcessRole::ForkServer)?.start(limits, &stdin, None)?;
        drop(far_end);
        let server = Self { launch, process, socket: socket.into() };

        // A warning, as of `is` beside a number, belongs in the output of every run.
        let has_spoken = |pipe: &Option<File>| pipe.as_ref().is_some_and(|pipe| is_readable(pipe.as_fd(), 0));
        let Child { stdout, stderr, .. } = &server.process;
        if !server.wait_for_a_message() || has_spoken(stdout) || has_spoken(stderr) {
            return Err(SandboxError("the interpreter printed unexpected output as it started".into()));
        }
        Ok(server)
    }

    /// If this fails, the program has not run, and the server is of no more use.
    pub fn fork(
        &self,
        confinement: &mut Confinement,
        limits: Resources,
        stdin: &File,
        stdout_pipe: Option<&File>,
    ) -> SandboxResult<Child<'static>> {
        let greeting = u128::from_le_bytes(self.receive()?);
        let id = Pid::from_raw((greeting >> 64) as i32);
        let startup = Duration::from_nanos(greeting as u64);
        // SAFETY: the call takes only integers, and nothing else owns the new descriptor.
        let handle = unsafe {
            let opened = Errno::result(libc::syscall(libc::SYS_pidfd_open, id.as_raw(), 0));
            OwnedFd::from_raw_fd(opened.doing("watch the copy")? as i32)
        };
        confinement::limit_cpu_of(id, limits).doing("limit the copy's time")?;

        let Outputs { stdout, stderr, far_ends } = Outputs::new(Purpose::Run, stdout_pipe)?;
        let files = [stdin.as_raw_fd(), far_ends[0].as_raw_fd(), far_ends[1].as_raw_fd()];
        let filter = confinement.narrowing_for(id);
        let rights = [ControlMessage::ScmRights(&files)];
        sendmsg::<()>(
            self.socket.as_raw_fd(),
            &[IoSlice::new(&filter)],
            &rights,
            MsgFlags::MSG_NOSIGNAL,
            None,
        )
        .doing("give the copy its files")?;
        self.receive::<1>()?;
        let supervisor = self.process.supervisor.clone();
        Ok(Child { id, handle, stdout, stderr, server: None, startup, supervisor })
    }

    pub fn socket(&self) -> &File {
        &self.socket
    }

    /// Says whether one came in time.
    fn wait_for_a_message(&self) -> bool {
        let waits = vec![PollFd::new(self.socket.as_fd(), PollFlags::POLLIN)];
        wait_for_any(waits, PATIENCE, self.process.supervisor.as_deref()).is_ok_and(|ready| ready[0])
    }

    fn receive<const N: usize>(&self) -> io::Result<[u8; N]> {
        if !self.wait_for_a_message() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        message_from(&self.socket)
    }
}

impl Drop for ForkServer {
    fn drop(&mut self) {
        // Given the chance, it collects the copy that is waiting.
        _ = shutdown(self.socket.as_raw_fd(), Shutdown::Both);
        is_readable(self.process.handle.as_fd(), TIME_TO_LEAVE_MS);
        self.process.kill();
        _ = self.process.reap();
    }
}

fn is_readable(file: BorrowedFd, wait_ms: u16) -> bool {
    poll(&mut [PollFd::new(file, PollFlags::POLLIN)], wait_ms) == Ok(1)
}
