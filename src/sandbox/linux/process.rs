//! Starts one process behind the walls.

use std::convert::Infallible;
use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;

use nix::errno::Errno;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigHandler, SigSet, Signal, signal};
use nix::unistd::{self, ForkResult, Pid};

use super::syscalls::Filter;
use super::{Doing, Result, files};
use crate::model::Isolation;
use crate::sandbox::{Limits, Plan, Purpose, SandboxError, Task};

const OPEN_FILES: u64 = 64;

pub struct Walls {
    purpose: Purpose,
    environment: Vec<CString>,
    files: Option<OwnedFd>,
    syscalls: Option<Filter>,
}

pub struct Child {
    pub id: Pid,
    /// Becomes readable when the process ends.
    pub handle: OwnedFd,
    pub stdout: File,
    pub stderr: File,
}

fn c_strings(texts: impl Iterator<Item = String>) -> Result<Vec<CString>> {
    texts.map(|text| CString::new(text).doing("pass an argument")).collect()
}

impl Walls {
    pub fn new(plan: &Plan, program: &Path, work: &Path) -> Result<Self> {
        let environment = c_strings(plan.environment.iter().map(|(name, value)| format!("{name}={value}")))?;
        let mut walls = Self { purpose: plan.purpose, environment, files: None, syscalls: None };
        if plan.isolation == Isolation::None {
            return Ok(walls);
        }
        walls.files = files::ruleset(plan, program, work)?;
        if walls.files.is_none() && plan.isolation == Isolation::Landlock {
            return Err(SandboxError("this kernel has no Landlock, which came with Linux 5.13".into()));
        }
        walls.syscalls = Some(Filter::new(plan.purpose)?);
        nix::sys::prctl::set_no_new_privs().doing("give up privileges")?;
        drop_capabilities().doing("give up capabilities")?;
        close_inherited_files_on_exec().doing("close inherited files")?;
        Ok(walls)
    }

    pub fn spawn(&self, task: &Task, stdin: &File) -> Result<Child> {
        let command = c_strings(task.command.iter().cloned())?;
        let (stdout, stdout_end) = self.output_channel()?;
        let (stderr, stderr_end) = self.output_channel()?;
        let (mut failure, mut failure_end) = io::pipe()?;
        // SAFETY: the helper has one thread, so its child may do anything.
        let ForkResult::Parent { child: id } = unsafe { unistd::fork() }.doing("fork")? else {
            let Err(error) = self.become_program(&command, task.limits, stdin, &stdout_end, &stderr_end);
            _ = failure_end.write_all(error.0.as_bytes());
            // SAFETY: ends the child without running the helper's clean-up a second time.
            unsafe { libc::_exit(127) }
        };
        drop((stdout_end, stderr_end, failure_end));
        let mut cause = String::new();
        failure.read_to_string(&mut cause)?;
        if !cause.is_empty() {
            return Err(SandboxError(cause));
        }
        // SAFETY: the call takes two integers, and gives a new descriptor that nothing else owns.
        let handle = unsafe {
            let handle = Errno::result(libc::syscall(libc::SYS_pidfd_open, id.as_raw(), 0))
                .doing("watch the process")?;
            OwnedFd::from_raw_fd(handle as i32)
        };
        Ok(Child { id, handle, stdout, stderr })
    }

    /// A program may open `/dev/stdout`, which needs a pipe. A compiler gets a socket, on which
    /// `#include "/dev/stderr"` fails at once.
    fn output_channel(&self) -> io::Result<(File, OwnedFd)> {
        let (near, far): (OwnedFd, OwnedFd) = match self.purpose {
            Purpose::Run => io::pipe().map(|(near, far)| (near.into(), far.into()))?,
            Purpose::Compile => UnixStream::pair().map(|(near, far)| (near.into(), far.into()))?,
        };
        Ok((near.into(), far))
    }

    fn become_program(
        &self,
        command: &[CString],
        limits: Limits,
        stdin: &File,
        stdout: &OwnedFd,
        stderr: &OwnedFd,
    ) -> Result<Infallible> {
        let prepare = || -> nix::Result<()> {
            unistd::setsid()?;
            nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
            // SAFETY: this restores the default, which Rust's start-up code had changed.
            unsafe { signal(Signal::SIGPIPE, SigHandler::SigDfl) }?;
            SigSet::empty().thread_set_mask()?;
            unistd::dup2_stdin(stdin)?;
            unistd::dup2_stdout(stdout)?;
            unistd::dup2_stderr(stderr)?;
            self.set_limits(limits)
        };
        prepare().doing("prepare the process")?;
        if let Some(rules) = &self.files {
            // SAFETY: the call takes a descriptor that stays open, and an integer.
            let applied = unsafe { libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0) };
            Errno::result(applied).doing("apply the Landlock rules")?;
        }
        if let Some(filter) = &self.syscalls {
            filter.apply()?;
        }
        let program = command.first().ok_or_else(|| SandboxError("there is no command to run".into()))?;
        unistd::execve(program, command, &self.environment).doing(format_args!("start {program:?}"))
    }

    /// Mostly backstops: the watcher enforces the true limits.
    fn set_limits(&self, limits: Limits) -> nix::Result<()> {
        let set = |resource, soft: u64, hard: u64| {
            let (_, most) = getrlimit(resource)?;
            setrlimit(resource, soft.min(most), hard.min(most))
        };
        let seconds = limits.cpu.as_secs() + 2;
        set(Resource::RLIMIT_CPU, seconds, seconds + 1)?;
        set(Resource::RLIMIT_FSIZE, limits.output_bytes + 1, limits.output_bytes + 1)?;
        set(Resource::RLIMIT_CORE, 0, 0)?;
        match self.purpose {
            Purpose::Compile => set(Resource::RLIMIT_DATA, limits.memory_bytes, limits.memory_bytes),
            Purpose::Run => {
                set(Resource::RLIMIT_NOFILE, OPEN_FILES, OPEN_FILES)?;
                // Some programs raise this themselves, and crash if they cannot.
                set(Resource::RLIMIT_STACK, limits.memory_bytes, libc::RLIM_INFINITY)
            }
        }
    }
}

/// With no new privileges, even root's programs never get these back.
fn drop_capabilities() -> nix::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let (header, empty_sets) = ([VERSION_3, 0], [0u32; 6]);
    // SAFETY: the arrays have the layout of a version 3 header and its two data blocks.
    Errno::result(unsafe { libc::syscall(libc::SYS_capset, header.as_ptr(), empty_sets.as_ptr()) }).map(drop)
}

/// Whatever started the judge may have left it open files or sockets.
fn close_inherited_files_on_exec() -> io::Result<()> {
    for entry in std::fs::read_dir("/proc/self/fd")? {
        if let Ok(descriptor @ 3..) = entry?.file_name().to_string_lossy().parse::<i32>() {
            // SAFETY: this only sets a flag, and fails harmlessly on a descriptor that is closed.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    Ok(())
}
