//! Work that may take longer than a browser or a proxy will wait, and results that must not be made twice.

use std::time::Duration;

use axum::response::{IntoResponse, Response};
use maud::html;
use tokio::sync::watch;

use super::links::{self, Address};
use super::staff_request::{BackgroundTask, Reply, StaffRequest, TaskState};
use crate::model::{Error, Result};
use crate::tasks::contain_panic;
use crate::web::layout::Page;

/// How long a request waits for the result, before it gets a page that shows the progress.
const PATIENCE: Duration = Duration::from_secs(1);

/// Lets a background task report its progress.
#[derive(Clone)]
pub struct TaskProgress(watch::Sender<TaskState>);

impl TaskProgress {
    pub fn set(&self, done: i64, total: i64) {
        self.0.send_modify(|state| state.count = Some((done, total)));
    }
}

fn address(key: &str) -> Address {
    links::to("/errand").with("key", key)
}

impl StaffRequest {
    /// Begins `work`, and leads to the page that will have its result.
    pub(super) fn run_in_background<F>(
        &self,
        title: &str,
        work: impl FnOnce(StaffRequest, TaskProgress) -> F,
    ) -> Result<Reply>
    where
        F: Future<Output = Result<Reply>> + Send + 'static,
    {
        let (sender, state) = watch::channel(TaskState::default());
        let key =
            self.web.held.background.put(self.account(), BackgroundTask { title: title.into(), state })?;
        let work = Box::pin(work(self.clone(), TaskProgress(sender.clone())));
        self.web.service.tasks().spawn_until_stopped(async move {
            let outcome = contain_panic(work).await;
            sender.send_modify(|state| state.outcome = Some(outcome));
        });
        Ok(Reply::GoTo(address(&key).to_string()))
    }

    /// Leads to a page of new secrets, which reloading must not make again.
    pub(super) fn keep(&self, page: Page) -> Result<Reply> {
        self.run_in_background("Working", |_, _| async { Ok(Reply::Page(page)) })
    }
}

pub async fn show(request: StaffRequest) -> Result<Response> {
    let key = request.asked.text("key");
    let gone = || {
        Error::not_found(
            "this result is no longer here, because results are kept for an hour or until the server restarts; \
             go back to the class or assignment to see what was done, or to make the cards again",
        )
    };
    let BackgroundTask { title, mut state } =
        request.web.held.background.get(request.account(), key).ok_or_else(gone)?;
    let ended = async { state.wait_for(|state| state.outcome.is_some()).await.is_ok() };
    if tokio::time::timeout(PATIENCE, ended).await == Ok(false) {
        return Err(Error::Stopped);
    }
    let TaskState { count, outcome } = state.borrow().clone();
    if let Some(outcome) = outcome {
        return Ok(outcome.into_response());
    }
    let body = html! { div #errand data-region {
        p.lead.busy { @match count { Some((done, total @ 1..)) => { (done) " of " (total) }, _ => "Working" } }
        @if let Some((done, total @ 1..)) = count { progress aria-label="Progress" value=(done) max=(total) {} }
        p.aside { "It goes on if you leave this page." }
        p.staff-stand-in { a href=(address(key)) { "See if it is done" } }
    } };
    Ok(request.page(&title, body).await?.into_response())
}
