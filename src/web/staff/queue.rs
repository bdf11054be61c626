//! What waits, what runs, and on which worker.

use maud::{Markup, html};

use super::links;
use super::staff_request::StaffRequest;
use crate::model::text::{count, printable};
use crate::model::{QueueStatus, Result, RunState, UnfinishedRun, WorkerState, WorkerStatus};
use crate::report::wide_table;
use crate::web::layout::Page;
use crate::web::layout::disk_notice;

const RUNS_SHOWN: usize = 30;

/// By itself, for a script to fetch again and again without the machine's slow checks.
pub async fn show(request: StaffRequest) -> Result<Page> {
    request.page("The queue", live(&request).await?).await
}

pub async fn live(request: &StaffRequest) -> Result<Markup> {
    let status = request.teacher()?.queue().await?;
    let totals = request.web.service.totals().await;
    Ok(html! {
        p #stale.notice.warning role="status" hidden {}
        div #live data-region data-live data-poll="/queue" {
            (disk_notice(status.disk_full))
            dl.figures {
                div { dt { "Waiting" } dd { (status.queued) } }
                div { dt { "Being graded" } dd { (status.running) } }
                div { dt { "Graded since it started" } dd { (totals.gradings) } }
                div { dt { "Judge errors since then" } dd { (totals.judge_errors) } }
            }
            @if totals.judge_errors > 0 {
                p { a href="/history?verdict=judge_error" { "See the judge errors" } ". A regrade tries them again." }
            }
            (machines(&status))
            @if !status.runs.is_empty() { (runs(&status.runs)) }
        }
    })
}

fn machines(QueueStatus { jobs, nats, trouble, workers, .. }: &QueueStatus) -> Markup {
    let rows = html! { @for WorkerStatus { name, state, jobs, running, done, failed, languages, slowness, trouble } in workers { tr {
        td.text { (printable(name)) }
        td { @match state {
            WorkerState::Ready => span.pass { "✓ Ready" },
            WorkerState::Checking => span.neither { "○ Checking itself" },
            WorkerState::Stopping => span.neither { "○ Stopping" },
            WorkerState::Unfit => span.fail { "✗ Takes no work" },
            WorkerState::Silent => span.fail { "✗ Silent" },
        } }
        @for figure in [jobs, running, done, failed] { td { (figure) } }
        td { (format!("{slowness:.1}×")) }
        td.text { (languages.join(", ")) @if let Some(trouble) = trouble { br; span.aside { (printable(trouble)) } } }
    } } };
    html! {
        p {
            @if *jobs == 0 { "This machine grades nothing itself." } @else { "This machine grades on " (count(*jobs, "core")) "." }
            @if let Some(nats) = nats { " It has " (count(workers.len(), "worker")) ", through " code { (nats) } "." }
        }
        @if let Some(trouble) = trouble { p.notice.warning { "No work can go to workers: " (trouble) "." } }
        @if !workers.is_empty() {
            (wide_table(&["Worker", "State", "Cores", "Running", "Done", "Failed", "Time taken", "Languages"], rows))
        }
    }
}

fn runs(runs: &[UnfinishedRun]) -> Markup {
    let rows = html! { @for UnfinishedRun { run, state, student, assignment, part, worker, note } in runs.iter().take(RUNS_SHOWN) { tr {
        td { a href=(links::work(assignment, student).with("run", run)) { (run) } }
        @for name in [student.as_str(), assignment.as_str(), part.as_str()] { td.text { (printable(name)) } }
        td.text { @match (worker, note) {
            (Some(worker), _) => { "On " (printable(worker)) }
            (None, Some(note)) => { "It " (note) }
            (None, None) if *state == RunState::Running => "Being graded",
            (None, None) => "Waiting",
        } }
    } } };
    html! {
        p { "What is being graded, and what is next:" }
        (wide_table(&["Run", "Student", "Assignment", "Part", "Where"], rows))
        @if runs.len() > RUNS_SHOWN { p.aside { "Those are the first " (RUNS_SHOWN) "." } }
    }
}
