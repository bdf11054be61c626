//! Checks each call's token before any of its body is read. What a caller may do is the service's to say.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use tonic::Status;
use tonic::body::Body;
use tonic::codegen::http::{Request, Response, header};
use tonic::service::Routes;
use tower::ServiceExt;

use super::dispatch::Dispatch;
use crate::api::transport::is_too_large;
use crate::api::{REVISION, REVISION_HEADER};
use crate::model::{Error, Result};
use crate::service::{Administrator, Caller, Service, Staff, Teacher};

const OWN: &str = "/snapjudge.";
const HEALTH: &str = "/grpc.health.v1.";

/// Says who made a request. The gate attaches it to each request whose token it has accepted.
#[derive(Clone)]
pub struct Pass {
    pub caller: Caller,
    /// It came over the data folder's socket, or from this same process.
    pub is_local: bool,
    /// How long the token took to check.
    held_for: Duration,
    service: Arc<Service>,
}

impl Pass {
    pub fn of<T>(request: &tonic::Request<T>) -> Result<Self> {
        request
            .extensions()
            .get()
            .cloned()
            .ok_or_else(|| Error::Internal("a call came in past the gate".into()))
    }

    /// When the request would have been whole, had the judge not kept it waiting. The time of its
    /// headers would let a student open a call before the due time and send the work after it.
    pub fn arrived(&self) -> Timestamp {
        self.service.now() - self.held_for
    }
}

/// A request with whoever made it.
pub fn from_caller<T>(request: tonic::Request<T>) -> Result<(Caller, T)> {
    Ok((Pass::of(&request)?.caller, request.into_inner()))
}

/// Refuses a request that is not an administrator's.
pub fn from_administrator<T>(request: tonic::Request<T>) -> Result<(Administrator, T)> {
    Ok((Pass::of(&request)?.caller.administrator()?, request.into_inner()))
}

/// Refuses a request that is not a teacher's or an administrator's.
pub fn from_teacher<T>(request: tonic::Request<T>) -> Result<(Teacher, T)> {
    Ok((Pass::of(&request)?.caller.teacher()?, request.into_inner()))
}

/// Refuses a student's request.
pub fn from_staff<T>(request: tonic::Request<T>) -> Result<(Staff, T)> {
    Ok((Pass::of(&request)?.caller.staff()?, request.into_inner()))
}

/// Stands in front of all the routes of one listener.
#[derive(Clone)]
pub struct Gate {
    service: Arc<Service>,
    teachers: Dispatch,
    /// The same services, taking smaller messages.
    students: Dispatch,
    /// Health and reflection.
    standard: Routes,
    is_local: bool,
}

impl Gate {
    pub fn new(service: Arc<Service>, teachers: Dispatch, students: Dispatch, standard: Routes) -> Self {
        Self { service, teachers, students, standard: standard.prepare(), is_local: false }
    }

    /// For a listener that only the data folder's owner can reach.
    pub fn local(self) -> Self {
        Self { is_local: true, ..self }
    }

    pub async fn serve(self, mut request: Request<Body>) -> Result<Response<Body>, Infallible> {
        if request.uri().path().starts_with(HEALTH) {
            let mut response = self.standard.oneshot(request).await?;
            response.headers_mut().insert(REVISION_HEADER, REVISION.into());
            return Ok(response);
        }
        let began = Instant::now();
        let authorization = request.headers_mut().remove(header::AUTHORIZATION);
        let words = authorization.as_ref().and_then(|value| value.to_str().ok()?.split_once(' '));
        let secret = words
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, secret)| secret.trim());
        let caller = match self.service.authenticate(secret).await {
            Ok(caller) => caller,
            Err(error) => return Ok(Status::from(error).into_http()),
        };
        if !request.uri().path().starts_with(OWN) {
            return self.standard.oneshot(request).await;
        }
        let (routes, largest) = match caller {
            Caller::Teacher(_) => (self.teachers, "32MiB with a submission or a roster, and 4MiB otherwise"),
            Caller::Assistant(_) | Caller::Student(_) => {
                (self.students, "1MiB more than source-bytes, which --max sets")
            }
        };
        // A student's call counts as open until its answer is ready.
        let _open_call = caller.clone();
        request.extensions_mut().insert(Pass {
            caller,
            is_local: self.is_local,
            held_for: began.elapsed(),
            service: self.service,
        });
        let response = routes.oneshot(request).await?;
        // tonic refuses a large message in its own words, which name no limit of ours.
        Ok(match Status::from_header_map(response.headers()) {
            Some(status) if is_too_large(&status) => Status::out_of_range(format!(
                "the request is over the limit on one message, which is {largest}"
            ))
            .into_http(),
            _ => response,
        })
    }
}
