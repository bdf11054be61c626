//! The page for a request that could not be done. It says what to do next.

use axum::Extension;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};

use super::advice::for_pages;
use super::layout::{Page, in_textarea};
use crate::model::Error;
use crate::report::sentence;

/// What a page's handler gives.
pub type PageResult<T = Page> = Result<T, Failure>;

/// Why a request failed, for a person.
pub struct Failure {
    pub status: StatusCode,
    pub message: Markup,
    /// A program that came with the request, and is not saved.
    typed: Option<String>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Invalid { .. } => StatusCode::BAD_REQUEST,
            Error::NotFound(_) => StatusCode::NOT_FOUND,
            Error::Unauthenticated(_) => StatusCode::UNAUTHORIZED,
            Error::Denied(_) => StatusCode::FORBIDDEN,
            Error::Conflict(_) | Error::Superseded => StatusCode::CONFLICT,
            Error::Limit(_) => StatusCode::TOO_MANY_REQUESTS,
            Error::Stopped | Error::Unreachable(_) | Error::DiskFull | Error::Locked => {
                StatusCode::SERVICE_UNAVAILABLE
            }
            Error::Internal(cause) => {
                // The cause may name the machine's folders.
                tracing::error!(%cause, "a page failed");
                let message =
                    "the judge failed, which does not count against you; try again, or tell your teacher";
                return Self::new(StatusCode::INTERNAL_SERVER_ERROR, message);
            }
        };
        Self::new(status, &for_pages(&error.note()))
    }
}

impl Failure {
    pub fn new(status: StatusCode, message: &str) -> Self {
        Self { status, message: sentence(message), typed: None }
    }

    /// Adds a sentence that says what to do next.
    pub fn advising(self, advice: &str) -> Self {
        Self { message: html! { (self.message) " " (advice) }, ..self }
    }

    /// Reports a limit error as 413, for limits that are on size rather than on rate.
    pub fn of_size(error: Error) -> Self {
        match error {
            Error::Limit(_) => Self::new(StatusCode::PAYLOAD_TOO_LARGE, &for_pages(&error.note())),
            other => other.into(),
        }
    }

    /// The address of a run that does not exist is treated like any other unknown address.
    pub fn of_a_run(error: Error) -> Self {
        if matches!(error, Error::NotFound(_)) { Self::unknown_address() } else { error.into() }
    }

    pub fn keeping(self, typed: Option<String>) -> Self {
        Self { typed: typed.filter(|typed| !typed.trim().is_empty()), ..self }
    }

    pub fn unknown_address() -> Self {
        Self::new(StatusCode::NOT_FOUND, "there is no page at this address")
            .advising("Check the address for a typing mistake, or start again.")
    }

    /// axum answers an unknown address, or a request that it cannot read, with no page.
    pub fn in_place_of_a_bare_refusal(response: Response) -> Response {
        let kind = response.headers().get(header::CONTENT_TYPE);
        let is_a_page = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
        match response.status() {
            status if is_a_page || !status.is_client_error() => response,
            StatusCode::NOT_FOUND => Self::unknown_address().into_response(),
            status @ StatusCode::PAYLOAD_TOO_LARGE => {
                Self::new(status, "what you sent is too large for this form").into_response()
            }
            status => {
                Self::new(status, "this site does not recognise the address or the form").into_response()
            }
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        Failure::from(self).into_response()
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let title = match self.status {
            StatusCode::NOT_FOUND => "Page not found",
            StatusCode::FORBIDDEN => "You do not have access to this",
            status if status.is_server_error() => "The server cannot answer at the moment",
            _ => "That did not work",
        };
        let body = html! {
            p #problem.notice.bad { (self.message) }
            @if let Some(typed) = &self.typed {
                label.field { "Your program was not saved. Copy it from here before you leave."
                    textarea.code rows="16" readonly { (in_textarea(typed)) }
                }
            }
            p { a href="/" { "Go to your assignments" } }
        };
        let page = Page { status: self.status, ..Page::new(title, body) };
        (Extension(FailurePage(page.clone())), page).into_response()
    }
}

/// Goes with the response for a failure, so that the guard can add who is signed in and the button to sign out.
#[derive(Clone)]
pub struct FailurePage(pub Page);
