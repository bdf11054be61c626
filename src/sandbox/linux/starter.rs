//! A copy of the helper that does nothing but start one command, again and again.
//!
//! Copying a process, or installing a seccomp filter, takes about as long as a small test. So the
//! starter installs the filter once, and its children borrow its memory until they become the program,
//! as after `vfork`. The helper could not do this itself: a program's peak memory starts from that of
//! the process it borrowed, and the starter touches next to none.
//!
//! The two share their open files, and the programs are the helper's children.

use std::ffi::{CString, c_char, c_int, c_void};
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::rc::Rc;
use std::time::Duration;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::personality::{self, Persona};
use nix::sys::signal::Signal;
use nix::unistd::{Pid, getpid, getppid};

use super::child::{Child, Outputs};
use super::confinement::{Confinement, ProcessRole};
use super::context::ErrorContext;
use super::metadata::Supervisor;
use super::scheduling;
use super::starter_key::StarterKey;
use crate::sandbox::error::{SandboxError, SandboxResult};
use crate::sandbox::protocol::{Purpose, Resources};

/// In 16-byte words, which keep a stack aligned.
const STACK: usize = 16_384;

/// The helper's handle on its starter process.
pub struct Starter {
    pub command: Vec<String>,
    purpose: Purpose,
    id: Pid,
    handle: OwnedFd,
    requests: (PipeReader, PipeWriter),
    replies: (PipeReader, PipeWriter),
    supervisor: Option<Rc<Supervisor>>,
}

fn send<const N: usize>(mut pipe: &PipeWriter, numbers: [u64; N]) -> io::Result<()> {
    pipe.write_all(numbers.map(u64::to_ne_bytes).as_flattened())
}

fn receive<const N: usize>(mut pipe: &PipeReader) -> io::Result<[u64; N]> {
    let mut bytes = [[0; 8]; N];
    pipe.read_exact(bytes.as_flattened_mut())?;
    Ok(bytes.map(u64::from_ne_bytes))
}

fn c_strings(texts: &[String]) -> SandboxResult<Vec<CString>> {
    texts.iter().map(|text| CString::new(text.as_str()).doing("pass an argument")).collect()
}

/// How many words come before the program's path.
fn variables_in(command: &[String]) -> usize {
    command.iter().take_while(|word| !word.starts_with(['/', '.']) && word.contains('=')).count()
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}

impl Starter {
    pub fn new(confinement: &mut Confinement, command: &[String], role: ProcessRole) -> SandboxResult<Self> {
        let (variables, words) = command.split_at(variables_in(command));
        let strings = [c_strings(words)?, c_strings(&[variables, &confinement.environment].concat())?];
        let [arguments, environment] = strings.each_ref().map(|strings| pointers(strings));
        let requests = io::pipe()?;
        let replies = io::pipe()?;
        let helper = getpid();
        let key = confinement.key;
        let [mut own_stack, mut child_stack] = [(); 2].map(|()| Box::new_uninit_slice(STACK));
        let purpose = confinement.purpose;

        let mut serve = || -> io::Result<()> {
            nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
            scheduling::give_way();
            if confinement.has_fixed_addresses {
                // A container's own filter may refuse this, and programs then run as they would anywhere else.
                _ = personality::set(
                    personality::get().unwrap_or(Persona::empty()) | Persona::ADDR_NO_RANDOMIZE,
                );
            }
            let filtered = confinement.install_filters();
            // A supervised starter's first reply hands over its listener.
            if confinement.view.is_some() {
                let reply = match filtered {
                    Ok(listener) => [0, 0, listener.unwrap_or(-1)],
                    Err(error) => [error as i32, 0, 0],
                };
                send(&replies.1, reply.map(|number| number as u64))?;
            }
            while getppid() == helper {
                let [stdin, stdout, stderr, seconds, memory_bytes, output_bytes] = receive(&requests.0)?;
                let limits = Resources { cpu: Duration::from_secs(seconds), memory_bytes, output_bytes };
                let mut failure = None;
                let mut become_program = || {
                    let confined =
                        confinement.enter(role, limits, [stdin, stdout, stderr].map(|file| file as c_int));
                    failure = confined.err().or_else(|| {
                        // SAFETY: both lists end with a null, and their strings are live.
                        unsafe { libc::execve(arguments[0], arguments.as_ptr(), environment.as_ptr()) };
                        Some(Errno::last())
                    });
                };
                let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PARENT;
                let started = filtered.and_then(|_| clone(flags, &mut child_stack, key, &mut become_program));
                let reply = match failure.map_or(started, Err) {
                    Ok((id, handle)) => [0, id.as_raw(), handle],
                    Err(error) => [error as i32, 0, 0],
                };
                send(&replies.1, reply.map(|number| number as u64))?;
            }
            Ok(())
        };
        let (id, handle) =
            clone(libc::CLONE_FILES, &mut own_stack, key, &mut || _ = serve()).doing("fork")?;
        // SAFETY: nothing else owns the new descriptor.
        let handle = unsafe { OwnedFd::from_raw_fd(handle) };
        let mut starter =
            Self { command: command.into(), purpose, id, handle, requests, replies, supervisor: None };
        if let Some(view) = &confinement.view {
            let (_, listener) = starter.receive_reply()?;
            starter.supervisor = Some(Rc::new(Supervisor::new(listener, view.clone())));
        }
        Ok(starter)
    }

    pub fn start(
        &self,
        limits: Resources,
        stdin: &File,
        stdout_pipe: Option<&File>,
    ) -> SandboxResult<Child<'static>> {
        let Outputs { stdout, stderr, far_ends } = Outputs::new(self.purpose, stdout_pipe)?;
        let [a, b, c] =
            [stdin.as_fd(), far_ends[0].as_fd(), far_ends[1].as_fd()].map(|file| file.as_raw_fd() as u64);
        send(&self.requests.1, [a, b, c, limits.cpu.as_secs(), limits.memory_bytes, limits.output_bytes])?;
        let (id, handle) = self.receive_reply()?;
        let supervisor = self.supervisor.clone();
        Ok(Child { id, handle, stdout, stderr, server: None, startup: Duration::ZERO, supervisor })
    }

    /// Gives a process id, and a descriptor that the starter has made.
    fn receive_reply(&self) -> SandboxResult<(Pid, OwnedFd)> {
        // Shared files stay open when the starter dies, so the pipe alone would not tell.
        let mut waits =
            [self.replies.0.as_fd(), self.handle.as_fd()].map(|file| PollFd::new(file, PollFlags::POLLIN));
        while poll(&mut waits, PollTimeout::NONE) == Err(Errno::EINTR) {}
        if waits[0].any() != Some(true) {
            return Err(SandboxError("the process that starts programs has died".into()));
        }
        match receive(&self.replies.0)?.map(|number| number as i32) {
            [0, id, handle] => {
                // SAFETY: the starter hands this descriptor over, and never uses it.
                let handle = unsafe { OwnedFd::from_raw_fd(handle) };
                Ok((Pid::from_raw(id), handle))
            }
            [error, ..] => {
                let program = self.command.get(variables_in(&self.command)).map_or("", String::as_str);
                Err(Errno::from_raw(error)).doing(format_args!("start {program:?} in the sandbox"))
            }
        }
    }
}

impl Drop for Starter {
    fn drop(&mut self) {
        _ = nix::sys::signal::kill(self.id, Signal::SIGKILL);
        _ = nix::sys::wait::waitpid(self.id, None);
    }
}

/// Runs `body` in a new process, which then exits. Gives its id, and a descriptor that shows its end.
fn clone(
    flags: c_int,
    stack: &mut [MaybeUninit<u128>],
    key: StarterKey,
    mut body: &mut dyn FnMut(),
) -> nix::Result<(Pid, c_int)> {
    extern "C" fn run(body: *mut c_void) -> c_int {
        // SAFETY: this is the pointer made below, in memory that is a copy or whose owner is asleep.
        unsafe { (*body.cast::<&mut dyn FnMut()>())() };
        127
    }
    let top = stack.as_mut_ptr_range().end.cast();
    let flags = flags | libc::CLONE_PIDFD | libc::SIGCHLD;
    let mut handle: c_int = -1;
    // SAFETY: the caller has one thread, and shares memory only while it sleeps. The child has a stack
    // of its own. The kernel ignores the last two arguments, whose order depends on the CPU.
    let id = unsafe { libc::clone(run, top, flags, (&raw mut body).cast(), &raw mut handle, key.0, key.0) };
    Ok((Pid::from_raw(Errno::result(id)?), handle))
}
