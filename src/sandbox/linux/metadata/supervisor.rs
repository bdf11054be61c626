//! Receives the calls that the filter has suspended, and replies to them.
//!
//! The helper has one thread, so it does this whenever it waits for a process.

use std::cell::Cell;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::rc::Rc;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll, ppoll};
use nix::time::ClockId;
use nix::unistd::Pid;

use super::answers::{Answerer, CallAnswer};
use super::caller::CallingThread;
use super::view::FileView;

/// From Linux 6.6, this lets the caller and the helper take turns on one core.
const SYNC_WAKE_UP: libc::c_ulong = 1;

/// Answers the processes of one starter.
pub struct Supervisor {
    listener: OwnedFd,
    view: Rc<FileView>,
    cpu: Cell<Duration>,
}

impl Supervisor {
    pub fn new(listener: OwnedFd, view: Rc<FileView>) -> Self {
        // SAFETY: the request takes an integer. Should it fail, answers are slower.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        Self { listener, view, cpu: Cell::default() }
    }

    /// The CPU time that answers have taken since this was last asked.
    pub fn take_cpu(&self) -> Duration {
        self.cpu.take()
    }

    pub fn has_a_waiting_call(&self) -> bool {
        let mut waits = [self.wait()];
        poll(&mut waits, PollTimeout::ZERO).is_ok() && has_input(&waits[0])
    }

    fn wait(&self) -> PollFd<'_> {
        PollFd::new(self.listener.as_fd(), PollFlags::POLLIN)
    }

    fn answer_next_call(&self) -> nix::Result<()> {
        let began = ClockId::CLOCK_THREAD_CPUTIME_ID.now()?;
        let replied = self.receive_and_reply();
        let spent = ClockId::CLOCK_THREAD_CPUTIME_ID.now()? - began;
        self.cpu.set(self.cpu.get() + Duration::from(spent));
        match replied {
            // A signal has interrupted the call, or killed the caller.
            Err(Errno::ENOENT | Errno::EINTR) => Ok(()),
            replied => replied,
        }
    }

    fn receive_and_reply(&self) -> nix::Result<()> {
        // SAFETY: all zeros is a valid notification, and the kernel insists on it.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this is the request's own type.
        unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) }?;
        let caller = CallingThread(Pid::from_raw(call.pid as i32));
        let answer = Answerer { caller, view: &self.view }.answer(&call.data);
        let mut reply = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
        match answer.and_then(|answer| self.deliver(answer, caller, call.id)) {
            Ok(value) => reply.val = value as i64,
            // The helper's own shortage must not look like the program's failure.
            Err(error @ (Errno::EMFILE | Errno::ENFILE | Errno::ENOMEM)) => return Err(error),
            Err(error) => reply.error = -(error as i32),
        }
        // SAFETY: this is the request's own type.
        unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut reply) }
    }

    /// Writes the answer's output, and gives the value that the call is to return.
    fn deliver(&self, answer: CallAnswer, caller: CallingThread, mut call_id: u64) -> nix::Result<usize> {
        if let Some((address, bytes)) = answer.output {
            // If the call is over, the memory has another use, or the thread's id has another owner.
            // SAFETY: this is the request's own type.
            unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut call_id) }?;
            caller.write(address, &bytes)?;
        }
        Ok(answer.value)
    }

    /// # Safety
    /// `T` must be the type that the request reads or writes.
    unsafe fn request<T>(&self, request: libc::Ioctl, argument: &mut T) -> nix::Result<()> {
        // SAFETY: as the caller promises.
        Errno::result(unsafe { libc::ioctl(self.listener.as_raw_fd(), request, &raw mut *argument) })
            .map(drop)
    }
}

fn has_input(wait: &PollFd) -> bool {
    wait.revents().is_some_and(|events| events.contains(PollFlags::POLLIN))
}

/// Waits until one of the files is ready or the time is up, and answers calls meanwhile. Says which are ready.
pub fn wait_for_any<'a>(
    mut waits: Vec<PollFd<'a>>,
    time: Duration,
    supervisor: Option<&'a Supervisor>,
) -> nix::Result<Vec<bool>> {
    let deadline = Instant::now() + time;
    let files = waits.len();
    waits.extend(supervisor.map(Supervisor::wait));
    loop {
        let left = deadline.saturating_duration_since(Instant::now());
        let events = match ppoll(&mut waits, Some(left.into()), None) {
            Err(Errno::EINTR) => continue,
            events => events?,
        };
        match supervisor.zip(waits.get(files)) {
            Some((supervisor, wait)) if has_input(wait) => supervisor.answer_next_call()?,
            // Every process with the filter has ended.
            Some((_, wait)) if wait.any() != Some(false) => waits.truncate(files),
            _ => {}
        }
        let ready: Vec<bool> = waits[..files].iter().map(|wait| wait.any().unwrap_or(true)).collect();
        if events == 0 || left.is_zero() || ready.contains(&true) {
            return Ok(ready);
        }
    }
}
