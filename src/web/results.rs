//! Marks and runs, and a run's progress as it happens.

use std::time::Duration;

use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::Event;
use futures_util::stream::{self, StreamExt};
use maud::{Markup, html};

use super::events::event_stream;
use super::failure::{Failure, PageResult};
use super::layout::{Page, disk_notice};
use super::links::{self, Asked};
use super::own_marks::Offers;
use super::student_or_staff::StudentOrStaff;
use super::visitor::Visitor;
use super::{Web, replay, staff};
use crate::model::text::count;
use crate::model::{
    AssignmentName, CaseResult, Progress, Recipients, Result, Run, RunId, RunState, Scope, Stage, TaskName,
};
use crate::report::{self, group_name, optional, verdict, wide_table};
use crate::service::{Caller, Student};

/// How long a browser without scripts is kept waiting for a result, before it gets a page that has none yet.
const PATIENCE: Duration = Duration::from_secs(10);

pub async fn marks(State(web): State<Web>, asking: StudentOrStaff, Query(asked): Query<Asked>) -> PageResult {
    let student = match asking {
        StudentOrStaff::Student(student) => *student,
        StudentOrStaff::Staff(request) => return Ok(staff::grid(&request).await?),
    };
    let name = asked.task()?.assignment;
    let shown = student.shown_mark(&Scope::Assignment(name.clone())).await?;
    let offers = offers(&web, &student, &name).await;
    let messages = student.clarifications(&Recipients::Assignment(name.clone())).await?;
    let body = offers.own_marks(&shown, messages, |offer| offer);
    Ok(Page::new(name.as_str(), body).read_by(&Caller::Student(student)).await?)
}

async fn offers(web: &Web, student: &Student, assignment: &AssignmentName) -> Offers {
    let has_an_editor = student.part(&TaskName { assignment: assignment.clone(), part: None }).await.is_ok();
    Offers { languages: web.service.languages(), has_an_editor, student: student.id().clone() }
}

pub async fn run(
    State(web): State<Web>,
    Visitor(caller): Visitor,
    Path(id): Path<i64>,
    Query(asked): Query<Asked>,
) -> PageResult {
    let id = RunId(id);
    let progress = progress_of(&caller, id, asked.wait).await.map_err(Failure::of_a_run)?;
    let shown = match &caller {
        Caller::Student(student) => student.shown_run(id).await?,
        _ => caller.clone().staff()?.shown_run(id).await?,
    };
    let own_work = shown.run.work().filter(|_| matches!(caller, Caller::Student(_)));
    let page = format!("{}?", links::run(id));
    let offer = match (&caller, own_work) {
        (Caller::Student(student), Some(work)) => {
            offers(&web, student, &work.assignment).await.in_own_form(&shown)
        }
        _ => {
            html! { div.actions { (replay::buttons_for(&shown, &web.service.languages())) } (staff::to_its_student(&shown.run)) }
        }
    };
    let outcome = match shown.run.is_finished() {
        true => outcome(&shown.run, offer, &page),
        false => watched(id, &progress, &page),
    };
    let link = if own_work.is_some() { |_, _: &CaseResult| None } else { staff::case_link };
    let body = html! { div #outcome data-region tabindex="-1" { (report::run_section("Result", &shown, outcome, link)) } };
    let title = own_work.map_or(shown.title(), |work| format!("Your submission for {}", work.assignment));
    Ok(Page::new(&title, body).read_by(&caller).await?)
}

/// A run's progress. With `wait`, it first waits up to [`PATIENCE`] for the next result.
pub async fn progress_of(caller: &Caller, run: RunId, wait: bool) -> Result<Progress> {
    let mut watch = caller.watch(run).await?;
    let mut latest = watch.next().await?;
    // If the run already has its score, the wait is for the search for a counterexample.
    let is_scored =
        |progress: &Option<Progress>| progress.as_ref().is_some_and(|now| now.has_reached(Stage::Scored));
    let had_its_score = is_scored(&latest);
    let to_the_end = async {
        while wait
            && (had_its_score || !is_scored(&latest))
            && let Ok(Some(progress)) = watch.next().await
        {
            latest = Some(progress);
        }
    };
    _ = tokio::time::timeout(PATIENCE, to_the_end).await;
    Ok(latest.unwrap_or(Progress::bare(RunState::Complete)))
}

/// The progress of an unfinished run, which a script keeps up to date. `page` is the address, with its query, of the
/// page that will have the result.
pub fn watched(run: RunId, progress: &Progress, page: &str) -> Markup {
    html! {
        div data-watch={ (links::run(run)) "/events" } data-page=(page) { (progress_view(progress)) }
        p.aside { "Your submission has been received. You can leave this page, or go on working." }
        p.site-stand-in { a href={ (page) "&wait=true#outcome" } { "Check for the result" } }
    }
}

/// The result of a finished run. If a counterexample may follow, a script brings that too.
pub fn outcome(run: &Run, offer: Markup, page: &str) -> Markup {
    html! {
        (report::outcome(run, offer))
        @if run.is_searching() {
            div hidden data-watch={ (links::run(run.id)) "/events?wait=true" } data-page=(page) data-regions="#outcome" {}
            p.site-stand-in { a href={ (page) "&wait=true#outcome" } { "Check for a failing input" } }
        }
    }
}

fn progress_view(Progress { state, place, groups, disk_full, .. }: &Progress) -> Markup {
    let rows = html! { @for group in groups { tr {
        td { (group_name(&group.name)) }
        td { @match group.verdict { Some(done) => (verdict(done)), None => span.aside { "Waiting" } } }
        td { (optional(group.score)) }
    } } };
    html! {
        p.lead.busy { @match (state, place) {
            (RunState::Queued, Some(ahead @ 2..)) => { "In the queue, behind " (count(ahead - 1, "other")) },
            (RunState::Queued, _) => "Next in the queue",
            (RunState::Running, _) if groups.is_empty() => "Starting",
            _ => "Testing",
        } }
        (disk_notice(*disk_full))
        @if !groups.is_empty() { (wide_table(&["Subtask", "Result", "Points"], rows)) }
    }
}

/// `progress` events hold HTML. After `done`, the browser asks for the page again.
/// That comes with the score, or with `wait` once any search for a counterexample has ended too.
pub async fn events(
    State(web): State<Web>,
    Path(id): Path<i64>,
    Query(asked): Query<Asked>,
    headers: HeaderMap,
) -> PageResult<impl IntoResponse> {
    let watch = web.caller(&headers).await?.watch(RunId(id)).await.map_err(Failure::of_a_run)?;
    let stage = if asked.wait { Stage::Explained } else { Stage::Scored };
    // On any failure the stream just ends. The browser then opens another, and that is refused with the cause.
    let events = stream::unfold((watch, web, headers, stage), async |(mut watch, web, headers, stage)| {
        let progress = watch.next().await.ok()??;
        if !progress.groups.is_empty() {
            web.caller(&headers).await.ok()?;
        }
        let event = match progress.has_reached(stage) {
            true => Event::default().event("done").data("done"),
            false => Event::default().event("progress").data(progress_view(&progress).into_string()),
        };
        Some((event, (watch, web, headers, stage)))
    });
    Ok(event_stream(events.map(Ok)))
}
