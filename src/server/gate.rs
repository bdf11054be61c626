//! Who may make which call. It is settled before any of a request's body is read.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::Status;
use tonic::body::Body;
use tonic::codegen::http::{Request, Response, header};
use tonic::service::Routes;
use tower::ServiceExt;

use crate::judge::Judge;
use crate::model::{Caller, Error, Limit, Result, StudentId};

const HEALTH: &str = "/grpc.health.v1.";

/// Every other call is for teachers alone. These check for themselves what is the student's.
const FOR_STUDENTS: [&str; 10] = [
    "/grpc.reflection.",
    "/snapjudge.v1.AdminService/GetCaller",
    "/snapjudge.v1.AssignmentService/GetStatement",
    "/snapjudge.v1.GradingService/Submit",
    "/snapjudge.v1.HistoryService/GetRun",
    "/snapjudge.v1.HistoryService/GetSource",
    "/snapjudge.v1.HistoryService/ListRunCases",
    "/snapjudge.v1.HistoryService/ListRuns",
    "/snapjudge.v1.HistoryService/ReadInput",
    "/snapjudge.v1.MarkService/ListMarks",
];

/// Goes with a request that was let in.
#[derive(Clone)]
pub struct Pass {
    pub caller: Caller,
    /// One of a student's calls, for as long as this lives.
    _call: Option<Arc<OwnedSemaphorePermit>>,
}

impl Pass {
    pub fn of<T>(request: &tonic::Request<T>) -> Result<Self> {
        request
            .extensions()
            .get()
            .cloned()
            .ok_or_else(|| Error::Internal("a call came in past the gate".into()))
    }
}

#[derive(Clone)]
pub struct Gate {
    judge: Arc<Judge>,
    teachers: Routes,
    /// The same services, taking smaller messages.
    students: Routes,
    calls: Arc<Mutex<HashMap<StudentId, Arc<Semaphore>>>>,
}

impl Gate {
    pub fn new(judge: Arc<Judge>, teachers: Routes, students: Routes) -> Self {
        Self { judge, teachers: teachers.prepare(), students: students.prepare(), calls: Arc::default() }
    }

    async fn admit(&self, path: &str, authorization: Option<&str>) -> Result<Pass> {
        let bearer = authorization
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let caller = self.judge.authenticate(bearer.map(|(_, secret)| secret.trim())).await?;
        let Some(student) = caller.student.clone() else {
            return Ok(Pass { caller, _call: None });
        };
        if !FOR_STUDENTS.iter().any(|open| path == *open || (open.ends_with('.') && path.starts_with(open))) {
            return Err(Error::Denied("only a teacher may do that".into()));
        }
        let mut calls = self.calls.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let call = calls
            .entry(student)
            .or_insert_with(|| Arc::new(Semaphore::new(self.judge.limits.get(Limit::Calls))))
            .clone()
            .try_acquire_owned();
        let call =
            call.map_err(|_| self.judge.limits.refusal(Limit::Calls, "the number of your open calls"))?;
        Ok(Pass { caller, _call: Some(Arc::new(call)) })
    }

    async fn serve(self, mut request: Request<Body>) -> Result<Response<Body>, Infallible> {
        let path = request.uri().path().to_owned();
        if path.starts_with(HEALTH) {
            return self.students.oneshot(request).await;
        }
        self.judge.counters.calls.fetch_add(1, Relaxed);
        let authorization = request.headers_mut().remove(header::AUTHORIZATION);
        match self.admit(&path, authorization.as_ref().and_then(|value| value.to_str().ok())).await {
            Ok(pass) => {
                request.extensions_mut().insert(pass.clone());
                if pass.caller.student.is_some() { self.students } else { self.teachers }
                    .oneshot(request)
                    .await
            }
            Err(error) => {
                self.judge.counters.refused.fetch_add(1, Relaxed);
                Ok(Status::from(error).into_http())
            }
        }
    }
}

impl tower::Service<Request<Body>> for Gate {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        Box::pin(self.clone().serve(request))
    }
}
