//! Shows one stored case to staff, and the links that a run's own page has for them.

use axum::body::Body;
use axum::extract::Path;
use axum::response::Response;
use futures_util::stream;
use maud::{Markup, html};

use super::links;
use super::staff_request::StaffRequest;
use crate::model::text::printable;
use crate::model::{CaseResult, Error, GradedWork, Result, Run, RunId, encoding};
use crate::report::{self, MarkedText, marked_side_by_side, optional, output_and_answer, verdict};
use crate::service::CaseQuery;
use crate::web::attachments::attachment;
use crate::web::layout::Page;
use crate::web::links as own_links;

/// The most of an input that a page shows.
const INPUT_SHOWN: usize = 8 << 10;

pub(in crate::web) fn case_link(run: RunId, case: &CaseResult) -> Option<String> {
    Some(links::case(run, case.sequence).to_string())
}

/// Leads from a run's own page to where it can be marked.
pub(in crate::web) fn to_its_student(run: &Run) -> Markup {
    html! { @if let Some(GradedWork { student, assignment, .. }) = run.work() {
        p { a href=(links::work(assignment, student).with("run", run.id)) { "Comment, or change the mark" } }
        (graded_by(run))
    } }
}

pub fn graded_by(run: &Run) -> Markup {
    html! { @if let Some(worker) = run.work().and_then(|work| work.worker.as_ref()) {
        p.aside { "Graded by the worker " (printable(worker)) "." }
    } }
}

/// A case's input, the program's output, and the expected output.
pub async fn case_in_full(request: &StaffRequest, run: RunId, case: &CaseResult) -> Result<Markup> {
    let input = request.staff.input_piece(run, case.sequence, 0).await?.unwrap_or_default();
    let shown = encoding::decode(&input[..input.len().min(INPUT_SHOWN)]);
    let mut texts = vec![MarkedText::plain("Input", &shown)];
    texts.extend(output_and_answer(
        "Output",
        case.given.as_deref(),
        case.answer.as_deref(),
        Some(case.verdict),
        case.message.as_deref(),
    ));
    Ok(html! {
        (marked_side_by_side(texts))
        @for words in case.message.iter().chain(&case.judge_message) { (report::block(words)) }
        p.aside {
            @if input.len() > INPUT_SHOWN { "Only the start of the input is shown. " }
            a href={ (links::case(run, case.sequence)) "/input" } { "Download the input" }
            @if let Some(cpu_ms) = case.cpu_ms { " · " (cpu_ms) " ms of CPU time, " (optional(case.memory_kib)) " KiB" }
        }
    })
}

pub async fn case(request: StaffRequest, Path((run, sequence)): Path<(i64, i64)>) -> Result<Page> {
    let run = RunId(run);
    let wanted = CaseQuery { after: sequence.saturating_sub(1), most: 1, ..CaseQuery::all(run) };
    // This also refuses a case that is hidden from them.
    request.staff.input_piece(run, sequence, 0).await?;
    let found = request.staff.run_cases(wanted).await?.pop();
    let case = found.ok_or_else(|| Error::not_found(format!("there is no test number {sequence} here")))?;
    let body = html! {
        p.lead { (verdict(case.verdict)) " " a.aside href=(own_links::run(run)) { "See all the results" } }
        (case_in_full(&request, run, &case).await?)
    };
    request.page(&format!("Test {}", case.name), body).await
}

pub async fn input(request: StaffRequest, Path((run, sequence)): Path<(i64, i64)>) -> Result<Response> {
    request.staff.input_piece(RunId(run), sequence, 0).await?;
    let pieces = stream::try_unfold((request, 0), move |(request, position)| async move {
        let piece = request.staff.input_piece(RunId(run), sequence, position).await?;
        Result::<_>::Ok(piece.map(|piece| (piece, (request, position + 1))))
    });
    Ok(attachment(&format!("run-{run}-case-{sequence}.in"), Body::from_stream(pieces)))
}
