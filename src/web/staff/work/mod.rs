//! One student's work in one assignment.

mod attempt;
mod comments;
mod rulings;
mod source;
mod stranger;
mod ungraded;

use axum::extract::Request;
use maud::{Markup, html};

pub use self::source::HighlightedFile;
use super::form::Form;
use super::grid::view::View;
use super::links::{self, Address};
use super::people::{name_and_id, score_or_status};
use super::staff_request::{Reply, StaffRequest, refused};
use crate::model::text::{how_late, long_duration, printable};
use crate::model::{
    AssignmentName, DraftFile, GridRow, Mark, Recipients, Result, RunId, SourceFile, StudentId, StudentWork,
    TaskName, VisibleMarks,
};
use crate::report::{self, optional, sentence, time, verdict};
use crate::web::layout::{Page, stale_notice};
use crate::web::own_marks::Offers;

fn student(request: &StaffRequest) -> Result<StudentId> {
    StudentId::new(request.asked.text("student"))
}

/// This student's page, at the attempt that was asked for.
fn address(request: &StaffRequest) -> Result<Address> {
    let grid = View(&request.asked).address(&AssignmentName::new(request.asked.text("assignment"))?);
    Ok(grid.on("/work").with("student", student(request)?).with("run", request.asked.text("run")))
}

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

async fn page(request: &StaffRequest, sent: &Form) -> Result<Page> {
    let work = request.staff.student_work(&request.scope()?, &student(request)?).await?;
    let name = &work.assignment.name;
    let attempts = &work.attempts;
    let asked = request.asked.text("run").parse().ok().map(RunId);
    let place_of = |run: RunId| attempts.iter().position(|attempt| attempt.all_runs.contains(&run));
    let shown = asked.and_then(place_of).or(attempts.len().checked_sub(1));
    let is_final = shown.is_some_and(|at| attempts[at].verdict.is_some());
    let ungraded = request.staff.ungraded_submissions(name, &work.mark.student).await?;
    let here = address(request)?.with("run", optional(shown.map(|at| attempts[at].run)));
    let earlier = |at: usize| {
        attempts[..at].iter().rfind(|earlier| earlier.part == attempts[at].part).map(|earlier| earlier.run)
    };
    let body = html! {
        nav.actions aria-label="The class" {
            a href=(View(&request.asked).address(name)) { "‹ " (name) }
            (neighbours(request, &work.mark.student).await?)
            a.button href=(links::work(name, &work.mark.student).on("/work/seen")) { "See it as the student does" }
        }
        @if sent.action() != "comment" && !rulings::ACTIONS.contains(&sent.action()) { (sent.problem()) }
        (stale_notice())
        p #unsaved.notice.warning role="alert" hidden { "You have typed something that is not saved. Save it or clear it before you go to another student." }
        // The script refreshes the page from this address, so the attempt on show stays the same.
        div.marking data-refresh=(here) {
            section aria-label="Mark and attempts" {
                div #mark data-live { (standing(&work)) (attempt_list(&work, shown, &here)) }
                h2 { "Change the mark" }
                div #overrides data-live[shown.is_none()] { (rulings::forms(request, &work, shown.map(|at| &attempts[at]), &here, sent)) }
                @if request.is_a_teacher() {
                    p { a href=(links::work(name, &work.mark.student).on("/files")) { "Submit a file for this student" } }
                    (stranger::offer(request, &work, &here).await?)
                }
                div #log data-live { (rulings::log(&work)) }
            }
            section aria-label="The attempt" {
                (ungraded::render(request, &work, &ungraded, &here).await?)
                div #attempt data-live[!is_final] { @match shown {
                    Some(at) => {
                        h2 { "Attempt " (at + 1) " of " (attempts.len()) @if work.assignment.parts.len() > 1 { ", for " (attempts[at].part) } }
                        @if !attempts[at].counts && attempts.iter().any(|other| other.counts) {
                            p.aside { "The mark does not come from this attempt. Look for “Counts” in the list of attempts." }
                        }
                        (attempt::render(request, attempts[at].run, earlier(at), &here, sent).await?)
                    },
                    None => { @if ungraded.is_empty() { p { "This student has not submitted anything yet." } } (drafts(request, &work).await?) },
                } }
            }
        }
    };
    let Mark { student, name, .. } = &work.mark;
    request.page(&name_and_id(student, name.as_deref()), body).await
}

/// Links to the previous and next students, in the order and with the filters of the Live page. They work even if this
/// student no longer matches the filters.
async fn neighbours(request: &StaffRequest, student: &StudentId) -> Result<Markup> {
    let mut grid = request.staff.grid(&request.scope()?).await?;
    let view = View(&request.asked);
    view.sort(&mut grid.rows);
    let at = grid.rows.iter().position(|row| row.mark.student == *student).unwrap_or(0);
    let previous = grid.rows[..at].iter().rfind(|row| view.shows(row));
    let next = grid.rows.iter().skip(at + 1).find(|row| view.shows(row));
    let address =
        |row: &GridRow| view.address(&grid.assignment.name).on("/work").with("student", &row.mark.student);
    Ok(
        html! { @for (row, relation, title, key) in [(previous, "prev", "Previous student", "p"), (next, "next", "Next student", "n")] {
            @if let Some(row) = row { a.button rel=(relation) href=(address(row)) data-key=(key) { (title) " " kbd { (key) } } }
        } },
    )
}

fn standing(StudentWork { mark, published, visible, times, assignment, .. }: &StudentWork) -> Markup {
    html! {
        p.lead { @if published.is_some() { "Current mark: " } @else { "Mark: " } strong { (score_or_status(mark.score, mark.status)) } @if mark.score.is_some() { "/" (mark.max_score) } }
        @if let Some(seconds) = mark.late_seconds { p.late { (how_late(seconds)) } }
        @if let Some(note) = &mark.note { p.aside { (report::mark_note(note)) } }
        @if let Some(group) = &mark.group { p.aside { "In the group " a href=(links::grid(&assignment.name).on("/groups")) { (printable(group)) } } }
        (report::rubric(&mark.criteria))
        @if !mark.criteria.is_empty() { p { a href=(links::marking(&assignment.name, &mark.student)) { "Score the criteria" } } }
        @if let Some((started, closes)) = times.started.zip(times.closes) { p.aside { "Their clock runs from " (time(started)) " to " (time(closes)) } }
        @else if let Some(due) = times.due.filter(|_| times.due != assignment.rules.deadline(None)) { p.aside { "Extended to " (time(due)) } }
        @if times.extra_seconds > 0 { p.aside { "They have " (long_duration(times.extra_seconds)) " of extra time" } }
        @if let Some(given) = published {
            @if given.amounts_to(mark) && given.comment == mark.comment && given.has_same_rubric(mark) { p.aside { "This mark is published." } }
            @else { p.notice.warning { "Published mark: " (given.fraction_or_status()) ". " (what_the_student_sees(mark, visible)) } }
        }
    }
}

/// For a mark that is no longer the one that was published.
fn what_the_student_sees(mark: &Mark, visible: &VisibleMarks) -> String {
    match visible.changed_since_publishing() {
        _ if visible.current.is_err() => "The student sees no mark until the exam is over.".into(),
        Some(current) if current.amounts_to(mark) => {
            "The student sees both the published mark and the current one. Publish again to replace the published mark.".into()
        }
        Some(current) => format!(
            "Beside it, the student sees a current mark of {}. They see overrides and scores once you publish again.",
            current.fraction_or_status()
        ),
        None => "The student sees only the published mark. They will see the change once you publish again.".into(),
    }
}

fn attempt_list(work: &StudentWork, shown: Option<usize>, here: &Address) -> Markup {
    html! { @if !work.attempts.is_empty() {
        h2 { "Attempts" }
        ol.attempts { @for (at, attempt) in work.attempts.iter().enumerate() { li {
            a href=(here.clone().with("run", attempt.run)) aria-current=[(Some(at) == shown).then_some("true")] {
                (at + 1) ". "
                @match attempt.verdict { Some(result) => (verdict(result)), None => "Being graded" }
                " " (optional(attempt.score))
                @if attempt.counts { " " span.badge { "Counts" } }
                @if attempt.is_void { " " span.badge { "Void" } }
                @if let Some(kind) = attempt.kind.in_words() { " " span.badge { (kind) } }
                br;
                span.aside { @if work.assignment.parts.len() > 1 { (attempt.part) ", " } (time(attempt.handed_in)) @if let Some(partner) = &attempt.partner { ", by " (partner) } }
                @if let Some(seconds) = attempt.late_seconds { " " span.late { (how_late(seconds)) } }
            }
        } } }
    } }
}

/// What is in their editor, which only a teacher may read.
async fn drafts(request: &StaffRequest, work: &StudentWork) -> Result<Markup> {
    let mut found = Vec::new();
    for part in work.assignment.parts.iter().filter(|_| request.is_a_teacher()) {
        let task = TaskName { assignment: work.assignment.name.clone(), part: Some(part.suite.clone()) };
        let draft = request.teacher()?.draft(&task, Some(work.mark.student.clone())).await?;
        found.extend(draft.filter(|draft| draft.file.has_any_text()).map(|draft| (&part.suite, draft.file)));
    }
    Ok(html! { @for (part, DraftFile { file_name, source, others }) in found {
        h2 { "Draft for " (part) " " span.aside { "Not submitted, so it has no mark" } }
        (HighlightedFile::of(&SourceFile { file_name, source: source.into() }, &request.languages).await?.plain_listing())
        @for file in &others { h3 { (printable(&file.file_name)) } (HighlightedFile::of(file, &request.languages).await?.plain_listing()) }
    } })
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let assignment = request.assignment().await?;
    let form = Form::read(&request, incoming).await?;
    let done = match form.action() {
        "comment" => comments::add(&request, &form).await,
        "remove-comment" => comments::remove(&request, &form).await,
        "grade-file" => ungraded::grade(&request, &form, &assignment.name, &student(&request)?).await,
        "remove-stranger" => stranger::remove(&request, &form, &student(&request)?).await,
        _ => rulings::save(&request, &form, assignment.name).await,
    };
    match done {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(&request, &form.refusing(error)?).await),
    }
}

pub async fn as_seen(request: StaffRequest) -> Result<Page> {
    let name = request.assignment().await?.name;
    let student = student(&request)?;
    let (shown, note) = request.staff.shown_mark(&request.scope()?, &student).await?;
    let messages = request.staff.clarifications(&Recipients::Assignment(name.clone())).await?;
    let offers =
        Offers { languages: request.languages.clone(), has_an_editor: true, student: student.clone() };
    let body = html! {
        div.notice {
            p { "This is what " (printable(&shown.whose)) " sees now. " a href=(links::work(&name, &student)) { "Back to marking" } }
            @if let Some(note) = note { p { (sentence(&note)) } }
        }
        div #seen { (offers.own_marks(&shown, messages, |offer| html! { fieldset disabled { (offer) } })) }
    };
    Ok(Page { is_wide: false, ..request.page(name.as_str(), body).await? })
}
