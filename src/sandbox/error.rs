//! The error for a sandbox that does not work.

pub type SandboxResult<T> = Result<T, SandboxError>;

/// The judge could not run something. It is never a program's fault.
#[derive(Clone, Debug, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[error("{0}")]
pub struct SandboxError(pub String);

impl From<std::io::Error> for SandboxError {
    fn from(error: std::io::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<SandboxError> for crate::model::Error {
    fn from(error: SandboxError) -> Self {
        Self::Internal(error.0)
    }
}
