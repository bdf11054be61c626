//! A process that is running a task, however it was started.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::context::ErrorContext;
use super::fork_messages;
use super::metadata::Supervisor;
use crate::sandbox::error::SandboxResult;
use crate::sandbox::protocol::{Ending, Purpose};

/// The helper's hold on it.
pub struct Child<'a> {
    pub id: Pid,
    /// Becomes readable when the process ends.
    pub handle: OwnedFd,
    /// Absent if it writes to a pipe of the judge's.
    pub stdout: Option<File>,
    pub stderr: Option<File>,
    /// If a fork server is its parent, the socket on which that says how it ended.
    pub server: Option<&'a File>,
    /// The CPU time that its server spent on starting, as it would itself have had to.
    pub startup: Duration,
    /// If present, the process gets no further unless this answers its calls.
    pub supervisor: Option<Rc<Supervisor>>,
}

/// How a process ended, and what it used.
pub struct Ended {
    pub ending: Ending,
    pub cpu: Duration,
    pub memory_kib: u64,
}

impl Child<'_> {
    /// With all that it has started.
    pub fn kill(&self) {
        self.signal(Signal::SIGKILL);
    }

    pub fn signal(&self, signal: Signal) {
        if self.server.is_none() {
            _ = killpg(self.id, signal);
            return;
        }
        // Its server may have collected it already, and then its id is free for another process.
        // SAFETY: the call takes a descriptor that is open, a signal, and no details.
        unsafe {
            libc::syscall(
                libc::SYS_pidfd_send_signal,
                self.handle.as_raw_fd(),
                signal as libc::c_int,
                0usize,
                0,
            )
        };
    }

    pub fn reap(&self) -> SandboxResult<Ended> {
        let (status, usage) = match self.server {
            Some(server) => fork_messages::ending_from(server).doing("hear how the process ended")?,
            None => wait_for(self.id).doing("collect the process")?,
        };
        let ending = match (libc::WIFEXITED(status), libc::WTERMSIG(status)) {
            (true, _) => Ending::Status(libc::WEXITSTATUS(status)),
            (false, number) => Ending::Signal(
                Signal::try_from(number).map_or(format!("signal {number}"), |signal| signal.to_string()),
            ),
        };
        let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        let cpu = self.startup + duration(usage.ru_utime) + duration(usage.ru_stime);
        Ok(Ended { ending, cpu, memory_kib: usage.ru_maxrss as u64 })
    }
}

fn wait_for(id: Pid) -> nix::Result<(i32, libc::rusage)> {
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers are to live values.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        Errno::result(libc::wait4(id.as_raw(), &mut status, 0, &mut usage))?;
        Ok((status, usage))
    }
}

/// Both ends of a process's standard output and error.
pub struct Outputs {
    pub stdout: Option<File>,
    pub stderr: Option<File>,
    pub far_ends: [OwnedFd; 2],
}

impl Outputs {
    /// With `stdout_pipe`, standard output goes there and not to the helper.
    pub fn new(purpose: Purpose, stdout_pipe: Option<&File>) -> io::Result<Self> {
        let (stdout, stdout_end) = match stdout_pipe {
            Some(pipe) => (None, pipe.try_clone()?.into()),
            None => channel(purpose)?,
        };
        let (stderr, stderr_end) = channel(purpose)?;
        Ok(Self { stdout, stderr, far_ends: [stdout_end, stderr_end] })
    }
}

/// A program may open `/dev/stdout`, which needs a pipe. A compiler gets a socket, on which
/// `#include "/dev/stderr"` fails at once.
fn channel(purpose: Purpose) -> io::Result<(Option<File>, OwnedFd)> {
    let (near, far): (OwnedFd, OwnedFd) = match purpose {
        Purpose::Run => io::pipe().map(|(near, far)| (near.into(), far.into()))?,
        Purpose::Compile => UnixStream::pair().map(|(near, far)| (near.into(), far.into()))?,
    };
    Ok((Some(near.into()), far))
}
