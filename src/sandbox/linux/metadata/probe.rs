//! Finds out whether this machine lets the helper answer its children's calls.
//!
//! A filter cannot be taken off again, so it is first tried on a child that does nothing else.

use nix::errno::Errno;
use nix::sys::prctl;
use nix::sys::signal::{Signal, kill, raise};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{ForkResult, fork};

use super::caller::CallingThread;
use super::lookup::FoundFile;
use crate::sandbox::error::SandboxResult;
use crate::sandbox::linux::context::ErrorContext;
use crate::sandbox::linux::starter_key::StarterKey;
use crate::sandbox::linux::syscalls::CallFilter;

/// Says what prevents it, if anything does.
pub fn obstacle(filter: &mut CallFilter, key: StarterKey) -> SandboxResult<Option<String>> {
    // The child has its copy of this at the same address.
    let mut path = *b".\0";
    let address = (&raw mut path).expose_provenance() as u64;
    // SAFETY: the helper has one thread, so its child may do anything.
    let ForkResult::Parent { child } = unsafe { fork() }.doing("fork")? else {
        let stopped = stop_behind(filter, key);
        // SAFETY: the call takes an integer, and does not return.
        unsafe { libc::_exit(stopped.err().map_or(0, |error| error as i32)) }
    };
    match waitpid(child, Some(WaitPidFlag::WUNTRACED)).doing("wait for a trial process")? {
        WaitStatus::Stopped(..) => {
            let reached = reach(CallingThread(child), address);
            _ = kill(child, Signal::SIGKILL);
            _ = waitpid(child, None);
            Ok(reached.err().map(|error| format!("a process may not look into its own child ({error})")))
        }
        WaitStatus::Exited(_, error @ 1..) => {
            Ok(Some(format!("seccomp's notifications are not available ({})", Errno::from_raw(error))))
        }
        status => Err(format!("{status:?}")).doing("run a trial process"),
    }
}

fn stop_behind(filter: &mut CallFilter, key: StarterKey) -> nix::Result<()> {
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    // A program becomes dumpable when it is executed.
    prctl::set_dumpable(true)?;
    filter.install_with_listener(key)?;
    raise(Signal::SIGSTOP)
}

/// Takes each step that an answer needs.
fn reach(caller: CallingThread, address: u64) -> nix::Result<()> {
    let path = caller.read_path(address)?;
    FoundFile::by_path(caller, libc::AT_FDCWD, &path, true)?.real_name()?;
    caller.write(address, b".")
}
