//! Adds context to the errors of system calls.

use crate::sandbox::error::{SandboxError, SandboxResult};

/// Says what was being done when a call failed.
pub trait ErrorContext<T> {
    fn doing(self, what: impl std::fmt::Display) -> SandboxResult<T>;
}

impl<T, E: std::fmt::Display> ErrorContext<T> for std::result::Result<T, E> {
    fn doing(self, what: impl std::fmt::Display) -> SandboxResult<T> {
        self.map_err(|error| SandboxError(format!("cannot {what}: {error}")))
    }
}
