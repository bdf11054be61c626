//! Why a request failed. A bad case or a wrong answer is a verdict, never one of these.

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each kind has a gRPC status of its own. The text is a whole sentence for a person.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{cause}")]
    Invalid { field: &'static str, cause: String },
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Unauthenticated(String),
    #[error("{0}")]
    Denied(String),
    /// The request is well formed, but does not fit what is stored.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Limit(String),
    #[error("another stream has taken over this run")]
    Superseded,
    #[error("the judge stopped before the work was done")]
    Stopped,
    /// No daemon answers, or the connection to it broke.
    #[error("{0}")]
    Unreachable(String),
    #[error("the disk that holds the data folder is full; all that was stored before is safe")]
    DiskFull,
    #[error("another program keeps the database locked; close it and try again")]
    Locked,
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub fn invalid(field: &'static str, cause: impl Into<String>) -> Self {
        Self::Invalid { field, cause: cause.into() }
    }

    /// It is about what was sent, so sending something else may work.
    pub fn is_about_the_request(&self) -> bool {
        matches!(self, Self::Invalid { .. } | Self::Limit(_))
    }

    pub fn no_such_run(run: super::RunId) -> Self {
        Self::NotFound(format!("there is no run {run}; `snapjudge history` lists them"))
    }
}

/// The innermost error, which is the one that says what happened.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
