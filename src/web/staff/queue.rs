//! What waits, what runs, and on which worker.

use maud::{Markup, html};

use super::links;
use super::people::{StudentNames, person};
use super::staff_request::StaffRequest;
use crate::model::text::{count, printable};
use crate::model::{QueueStatus, Result, RunState, UnfinishedRun, WorkerState, WorkerStatus};
use crate::report::{sentence, wide_table};
use crate::web::layout::{Page, disk_notice, stale_notice};

const RUNS_SHOWN: usize = 30;

/// The queue on a page of its own, so that a script can poll it without running the Server page's slow checks.
pub async fn show(request: StaffRequest) -> Result<Page> {
    request.page("Grading queue", live(&request).await?).await
}

pub async fn live(request: &StaffRequest) -> Result<Markup> {
    let status = request.teacher()?.queue().await?;
    let students = status.runs.iter().take(RUNS_SHOWN).map(|run| run.student.clone());
    let names = StudentNames::of(request, students.collect()).await?;
    let totals = request.web.service.totals().await;
    Ok(html! {
        (stale_notice())
        div #live data-region data-live data-poll="/queue" {
            (disk_notice(status.disk_full))
            dl.figures {
                div { dt { "Waiting" } dd { (status.queued) } }
                div { dt { "Being graded" } dd { (status.running) } }
                div { dt { "Graded since the server started" } dd { (totals.gradings) } }
                div { dt { "Grading errors in that time" } dd { (totals.judge_errors) } }
            }
            @if totals.judge_errors > 0 {
                p { a href="/history?verdict=judge_error" { "See the submissions that had a grading error" } ". Regrade their assignments to try them again." }
            }
            (machines(&status))
            @if !status.runs.is_empty() { (runs(&status.runs, &names)) }
        }
    })
}

fn machines(QueueStatus { jobs, nats, trouble, workers, .. }: &QueueStatus) -> Markup {
    let rows = html! { @for WorkerStatus { name, state, jobs, running, done, failed, languages, slowness, trouble } in workers { tr {
        td.text { (printable(name)) }
        td { @match state {
            WorkerState::Ready => span.pass { "✓ Ready" },
            WorkerState::Checking => span.neither { "○ Starting" },
            WorkerState::Stopping => span.neither { "○ Stopping" },
            WorkerState::Unfit => span.fail { "✗ Cannot grade" },
            WorkerState::Silent => span.fail { "✗ Not responding" },
        } }
        @for figure in [jobs, running, done, failed] { td { (figure) } }
        td { (format!("{slowness:.1}×")) }
        td.text { (languages.join(", ")) @if let Some(trouble) = trouble { br; span.aside { (printable(trouble)) } } }
    } } };
    html! {
        p {
            @if *jobs == 0 { "This server does not grade submissions itself." } @else { "This server grades on " (count(*jobs, "processor core")) "." }
            @if let Some(nats) = nats { " Other computers can help it as workers. It has " (count(workers.len(), "worker")) ", connected through " code { (nats) } "." }
        }
        @if let Some(trouble) = trouble { p.notice.warning { "Submissions cannot be sent to the workers: " (trouble) "." } }
        @if !workers.is_empty() {
            (wide_table(&["Worker", "Status", "Cores", "Running", "Done", "Failed", "Time taken", "Languages"], rows))
        }
    }
}

/// `note` says what a submission is waiting for.
fn status(state: RunState, worker: Option<&str>, note: Option<&str>) -> Markup {
    html! { @match (worker, note) {
        (Some(worker), _) => { "Being graded on " (printable(worker)) }
        (None, Some(note)) => (sentence(note)),
        (None, None) if state == RunState::Running => "Being graded",
        (None, None) => "Waiting",
    } }
}

fn runs(runs: &[UnfinishedRun], names: &StudentNames) -> Markup {
    let rows = html! { @for UnfinishedRun { run, state, student, assignment, part, worker, note } in runs.iter().take(RUNS_SHOWN) { tr {
        th.who scope="row" { (person(student, names.get(student), Some(links::work(assignment, student).with("run", run)))) }
        @for name in [assignment.as_str(), part.as_str()] { td.text { (printable(name)) } }
        td.text { (status(*state, worker.as_deref(), note.as_deref())) }
    } } };
    html! {
        p { "These submissions are being graded or are waiting:" }
        (wide_table(&["Student", "Assignment", "Problem", "Status"], rows))
        @if runs.len() > RUNS_SHOWN { p.aside { "Only the first " (RUNS_SHOWN) " are shown." } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_submission_waits_for_is_shown_as_a_sentence() {
        let shown = status(RunState::Queued, None, Some("waiting for a worker that has java"));
        assert_eq!(shown.into_string(), "Waiting for a worker that has java.");
    }
}
