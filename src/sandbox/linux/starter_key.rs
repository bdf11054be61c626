//! The calls that the starter may make and its programs may not.
//!
//! Both have the same seccomp filter. It lets these calls through if their fifth argument, which none
//! of them reads, is a random number. A child loses that number when it becomes the program, and can
//! read neither a filter nor another process's memory.

use libc::c_long;
use nix::errno::Errno;

/// That random number.
#[derive(Clone, Copy)]
pub struct StarterKey(pub u64);

impl StarterKey {
    pub const CALLS: [c_long; 6] = [
        libc::SYS_clone,
        libc::SYS_setpgid,
        libc::SYS_prctl,
        libc::SYS_landlock_add_rule,
        libc::SYS_landlock_restrict_self,
        libc::SYS_seccomp,
    ];

    /// Counted from 0.
    pub const ARGUMENT: u8 = 4;

    /// # Safety
    /// The arguments must be sound for the call.
    pub unsafe fn call(self, call: c_long, [a, b, c]: [usize; 3]) -> nix::Result<c_long> {
        // SAFETY: as the caller promises.
        Errno::result(unsafe { libc::syscall(call, a, b, c, 0usize, self.0) })
    }
}
