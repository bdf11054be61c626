//! Keeps the sizes, times and link targets of other people's files from a program under Landlock alone.
//!
//! Landlock does not govern `stat` and its relatives, and a seccomp filter cannot read a path. So a filter
//! suspends those calls, and the helper makes them on the program's behalf. The kernel is never told to go
//! on with a call, since another thread could change the path after it was checked.

mod answers;
mod caller;
mod lookup;
mod probe;
mod supervisor;
mod view;

pub use self::answers::SUPERVISED_CALLS;
pub use self::probe::obstacle;
pub use self::supervisor::{Supervisor, wait_for_any};
pub use self::view::FileView;
use crate::model::Isolation;
use crate::sandbox::protocol::{Purpose, SandboxSetup};

/// In namespaces, other files do not exist. A compiler opens a file before it reports anything about it.
pub fn needs_hiding(setup: &SandboxSetup) -> bool {
    setup.isolation == Isolation::Landlock && (setup.purpose == Purpose::Run || setup.is_script)
}
