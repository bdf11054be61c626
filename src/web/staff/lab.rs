//! The Test tab: each student's clock, more time for everybody, and the log.

use std::collections::HashMap;

use axum::extract::Request;
use jiff::Timestamp;
use maud::{Markup, html};

use super::fields::{hidden, steady_form};
use super::form::{Form, blame};
use super::links::{self, Address};
use super::moves::{Preview, moved_marks};
use super::paging::{Paging, STUDENTS_A_PAGE};
use super::people::{name_or_id, person};
use super::releases;
use super::staff_request::{Reply, StaffRequest, refused};
use crate::model::text::{long_duration, printable};
use crate::model::{
    Assignment, AssignmentEdit, EditedAssignment, Error, LabEventKind, LabStatus, LabStudent, Result,
    StudentId,
};
use crate::report::{sentence, time, wide_table};
use crate::web::layout::{Page, stale_notice};

const EVENTS_SHOWN: usize = 300;

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

fn address(assignment: &Assignment) -> Address {
    links::grid(&assignment.name).on("/lab")
}

async fn page(request: &StaffRequest, sent: &Form) -> Result<Page> {
    let status = request.staff.lab_status(&request.assignment().await?.name).await?;
    let LabStatus { assignment, students, .. } = &status;
    let rules = &assignment.rules;
    let here = address(assignment);
    let paging = Paging::new(request.asked.text("page"), STUDENTS_A_PAGE, students.len());
    let add_time = sent.of("add-time");
    let has_an_end = rules.duration.is_some() || rules.deadline(None).is_some();
    let body = html! {
        (links::assignment_tabs(assignment, request.is_a_teacher(), "/lab"))
        @if sent.action() != "add-time" { (sent.problem()) }
        @if let Some(seconds) = rules.duration { p { "Each student has " (long_duration(seconds)) " from when they press Start." } }
        @if let Some(password) = &rules.password { details { summary { "Show the password" } p.lead { code { (printable(password)) } } } }
        @if request.is_a_teacher() && has_an_end { (add_time.post(&here, html! { div.row.with-button {
            (add_time.field("added_time", "Add minutes for everybody").line())
            button { "Add the minutes" }
        } })) }
        (stale_notice())
        div #live data-live data-poll=(here.clone().with("page", request.asked.text("page"))) {
            (clocks(&status, &students[paging.range()], &here))
            (paging.links(&here))
            @if request.is_a_teacher() { (releases::afterwards(assignment, status.is_over)) }
            (log(&status))
        }
    };
    request.page(assignment.name.as_str(), body).await
}

fn clocks(status: &LabStatus, shown: &[LabStudent], here: &Address) -> Markup {
    let is_timed = status.assignment.rules.duration.is_some();
    let headings: &[&str] = match is_timed {
        true => &["Student", "State", "Started", "Ends", "Extra time", "Browser"],
        false => &["Student", "State", "Ends", "Extra time"],
    };
    let rows = html! { @for LabStudent { student, name, times, is_locked } in shown { tr {
        th.who scope="row" { (person(student, name.as_deref(), Some(links::work(&status.assignment.name, student)))) }
        td {
            (times.state_at(status.as_of, status.assignment.rules.opens))
            @if let Some(end) = times.closes.filter(|_| times.is_running_at(status.as_of)) { ", " (time_left(end, status.as_of)) }
        }
        @if is_timed { td { @if let Some(started) = times.started { (time(started)) } } }
        td { @if let Some(closes) = times.closes { (time(closes)) } }
        td { (long_duration(times.extra_seconds)) }
        @if is_timed { td { @if *is_locked { (steady_form(here, "unlock", html! {
            (hidden("student", student))
            button { "Let them change browser" span.unseen { " " (printable(name_or_id(student, name.as_deref()))) } }
        })) } } }
    } } };
    html! {
        h2 { "Students" }
        @if shown.is_empty() { p { "Students appear here when they start." } }
        @else {
            (wide_table(headings, rows))
            p.aside { "To give one student more time" @if is_timed { ", or another day to sit the test" } ", choose their name." }
        }
    }
}

/// As in `12 minutes left`, rounded up to a whole minute.
pub(super) fn time_left(end: Timestamp, now: Timestamp) -> String {
    format!("{} left", long_duration((end.duration_since(now).as_secs() / 60 + 1) * 60))
}

fn log(LabStatus { students, log, .. }: &LabStatus) -> Markup {
    let names: HashMap<&StudentId, Option<&str>> =
        students.iter().map(|one| (&one.student, one.name.as_deref())).collect();
    let rows = html! { @for event in log.iter().rev().take(EVENTS_SHOWN) { tr {
        th.who scope="row" { (person(&event.student, names.get(&event.student).copied().flatten(), None)) }
        @let needs_attention = matches!(event.kind, LabEventKind::BrowserRefused | LabEventKind::DraftNotSubmitted);
        td.text.late[needs_attention] { (sentence(&event.in_words())) }
        td { (time(event.created)) }
    } } };
    html! {
        h2 { "Log" }
        @if log.is_empty() { p { "Sign-ins and starts appear here while the test is open." } }
        @else { (wide_table(&["Student", "What happened", "When"], rows)) }
        @if log.len() > EVENTS_SHOWN { p.aside { "These are the newest " (EVENTS_SHOWN) " entries." } }
    }
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let assignment = request.assignment().await?;
    let form = Form::read(&request, incoming).await?;
    let done = match form.action() {
        "add-time" => add_time(&request, &assignment, &form).await.map_err(blame("added_time")),
        "unlock" => unlock(&request, &assignment, &form).await,
        _ => Err(Form::unknown_action()),
    };
    match done {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(&request, &form.refusing(error)?).await),
    }
}

async fn unlock(request: &StaffRequest, assignment: &Assignment, form: &Form) -> Result<Reply> {
    let student = form.required("student", StudentId::new)?;
    request.staff.unlock(assignment.name.clone(), student.clone(), &request.signature(), "").await?;
    let students = request.staff.lab_status(&assignment.name).await?.students;
    let name = students.iter().find(|one| one.student == student).and_then(|one| one.name.as_deref());
    let done = format!("You have let {} continue in another browser", name_or_id(&student, name));
    request.done(address(assignment), &done, &[])
}

async fn add_time(request: &StaffRequest, assignment: &Assignment, form: &Form) -> Result<Reply> {
    let teacher = request.teacher()?;
    let seconds = form
        .minutes("added_time")?
        .ok_or(Error::invalid("added_time", "enter the number of minutes to add"))?;
    let edit = AssignmentEdit { added_seconds: Some(seconds), dry_run: true, ..AssignmentEdit::default() };
    let EditedAssignment { moves, warnings, notes, .. } =
        teacher.edit_assignment(assignment.name.clone(), edit.clone()).await?;
    let preview = Preview { moves: &moves, warnings: &warnings, notes: &notes };
    if let Some(asking) =
        request.ask_before_moving(form, preview, "Add the time?", "Add it", address(assignment)).await?
    {
        return Ok(asking);
    }
    let edit = AssignmentEdit { dry_run: false, request_id: form.request_id(), ..edit };
    let mut edited = teacher.edit_assignment(assignment.name.clone(), edit).await?;
    edited.notes.extend(moved_marks(&edited.moves));
    request.done(
        address(assignment),
        &format!("Everybody has {} more", long_duration(seconds)),
        &edited.notes,
    )
}
