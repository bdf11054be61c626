//! Asks a teacher how late the submissions were that a download calls only "late".

use axum::extract::Request;
use maud::{Markup, html};

use super::form::{Form, blame};
use super::links;
use super::moves::moved_marks;
use super::people::{name_and_id, name_or_id};
use super::staff_request::{Reply, StaffRequest, refused};
use crate::model::text::{count, quote};
use crate::model::{AssignmentName, DAY_SECONDS, Decision, Error, Mark, NewRuling, Notes, Result, RunId};
use crate::web::layout::Page;

/// Each submission once, with the first of the marks that wait for it.
fn waiting<'a>(marks: impl Iterator<Item = &'a Mark>) -> Vec<(RunId, &'a Mark)> {
    let mut seen = std::collections::HashSet::new();
    marks.filter_map(|mark| Some((mark.unknown_lateness.filter(|run| seen.insert(*run))?, mark))).collect()
}

/// For the Live page.
pub fn notice<'a>(
    request: &StaffRequest,
    name: &AssignmentName,
    marks: impl Iterator<Item = &'a Mark>,
) -> Markup {
    let submissions = waiting(marks).len();
    html! { @if submissions > 0 { p.notice.warning {
        "The download does not say how late " (count(submissions, "submission")) @if submissions == 1 { " was. " } @else { " were. " }
        @if request.is_a_teacher() { a href=(links::grid(name).on("/lateness")) { "Say how late" } }
    } } }
}

/// Reads a whole number of days, and gives it in seconds.
pub fn days(typed: &str) -> Result<i64> {
    let days = typed.parse::<u16>().map_err(|_| {
        Error::invalid("days", format!("expected a whole number of days, found {}", quote(typed)))
    });
    Ok(i64::from(days?) * DAY_SECONDS)
}

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

async fn page(request: &StaffRequest, sent: &Form) -> Result<Page> {
    request.teacher()?;
    let book = request.gradebook().await?;
    let name = &book.assignment.name;
    let waiting = waiting(book.marks.iter());
    let form = sent.of("save");
    let body = html! {
        p { a href=(links::grid(name)) { "‹ " (name) } }
        @if sent.action() != "save" { (sent.problem()) }
        @if waiting.is_empty() { p { "There are no late submissions to ask you about." } }
        @else {
            p.prose { "The download says only that these submissions were late, and their marks depend on how late. Your platform shows when each one arrived. Count a part of a day as a whole day, and enter 0 if it was on time. You can leave some for later." }
            (form.post(&links::grid(name).on("/lateness"), html! {
                div.row { @for (run, mark) in &waiting {
                    (form.field(&format!("days:{run}"), &name_and_id(&mark.student, mark.name.as_deref())).help("Days late").line())
                } }
                button.primary { "Save the days" }
            }))
        }
    };
    request.page("How late was each submission?", body).await
}

pub async fn save(request: StaffRequest, incoming: Request) -> Result<Reply> {
    request.teacher()?;
    let form = Form::read(&request, incoming).await?;
    match carry_out(&request, &form).await {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(&request, &form.refusing(blame("")(error))?).await),
    }
}

/// Every answer is tried before any is stored.
async fn carry_out(request: &StaffRequest, form: &Form) -> Result<Reply> {
    if form.action() != "save" {
        return Err(Form::unknown_action());
    }
    let book = request.gradebook().await?;
    let mut rulings = Vec::new();
    for (run, mark) in waiting(book.marks.iter()) {
        let Some(typed) = form.words(&format!("days:{run}")) else { continue };
        let about_them = |error: Error| error.about(name_or_id(&mark.student, mark.name.as_deref()));
        let decision = Decision::Lateness(run, days(&typed).map_err(about_them)?);
        let ruling = NewRuling {
            decision,
            reason: String::new(),
            comment: None,
            by: request.signature(),
            seen: None,
            dry_run: true,
        };
        request.staff.rule(ruling.clone(), "").await.map_err(about_them)?;
        rulings.push(NewRuling { dry_run: false, ..ruling });
    }
    let what = format!("Saved how late {} came", count(rulings.len(), "submission"));
    let mut notes = Notes::new();
    for ruling in rulings {
        notes.extend(moved_marks(&request.staff.rule(ruling, "").await?.moves));
    }
    request.done(links::grid(&book.assignment.name), &what, &notes)
}
