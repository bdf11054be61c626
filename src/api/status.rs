//! Errors as gRPC statuses with details (AIP-193), and back.

use std::collections::HashMap;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::for_command_line;
use crate::model::Error;

const DOMAIN: &str = "snapjudge";

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let (code, reason) = match &error {
            Error::Invalid { .. } => (Code::InvalidArgument, "INVALID"),
            Error::NotFound(_) => (Code::NotFound, "NOT_FOUND"),
            Error::Unauthenticated(_) => (Code::Unauthenticated, "UNAUTHENTICATED"),
            Error::Denied(_) => (Code::PermissionDenied, "DENIED"),
            Error::Conflict(_) => (Code::FailedPrecondition, "CONFLICT"),
            Error::Limit(_) => (Code::ResourceExhausted, "LIMIT"),
            Error::Superseded => (Code::Aborted, "SUPERSEDED"),
            Error::Stopped | Error::Unreachable(_) => (Code::Unavailable, "STOPPED"),
            Error::DiskFull => (Code::ResourceExhausted, "DISK_FULL"),
            Error::Locked | Error::Internal(_) => (Code::Internal, "INTERNAL"),
        };
        if matches!(error, Error::Internal(_) | Error::DiskFull) {
            tracing::error!(%error, "a call failed");
        }
        let mut details = ErrorDetails::with_error_info(reason, DOMAIN, HashMap::new());
        if let Error::Invalid { field, cause } = &error {
            details.add_bad_request_violation(*field, for_command_line(cause));
        }
        Self::with_error_details(code, for_command_line(&error.note()), details)
    }
}

/// What a failed call means to a client.
pub fn error_from(status: Status) -> Error {
    let message = status.message().to_owned();
    let info = status.get_details_error_info().filter(|info| info.domain == DOMAIN);
    match (info.as_ref().map(|info| info.reason.as_str()), status.code()) {
        (Some("INVALID"), _) => Error::invalid("request", message),
        (Some("NOT_FOUND"), _) => Error::not_found(message),
        (Some("UNAUTHENTICATED"), _) => Error::unauthenticated(message),
        (Some("DENIED"), _) => Error::denied(message),
        (Some("CONFLICT"), _) => Error::conflict(message),
        (Some("LIMIT"), _) | (None, Code::OutOfRange) => Error::limit(message),
        (Some("SUPERSEDED"), _) => Error::Superseded,
        (Some("STOPPED"), _) => Error::Stopped,
        (Some("DISK_FULL"), _) => Error::DiskFull,
        (Some(_), _) => Error::Internal(message),
        (None, Code::Unimplemented) => {
            Error::Internal("the server does not know this call; either it is not a snapjudge server, or it is older than this client and needs upgrading".into())
        }
        (None, _) => Error::unreachable(format!("the connection to the daemon failed: {message}")),
    }
}
