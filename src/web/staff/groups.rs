//! The Groups tab, which lists the students who submit together and takes a new table of them.

use axum::extract::Request;
use maud::html;

use super::fields::button;
use super::form::{Form, blame};
use super::people::person;
use super::staff_request::{Reply, StaffRequest, refused};
use super::{assignment_edits, links, uploads};
use crate::formats::marking::read_groups;
use crate::formats::tables::write_more_csv;
use crate::model::text::{count, printable};
use crate::model::{AssignmentEdit, AssignmentName, Error, Gradebook, Mark, Member, Notes, Result};
use crate::report::wide_table;
use crate::web::layout::Page;

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

/// Every student who is still in the class, with their present group, for the teacher to edit.
fn as_table(book: &Gradebook, members: Option<&[Member]>) -> String {
    let row = |Mark { student, name, group, .. }: &Mark| {
        vec![student.to_string(), name.clone().unwrap_or_default(), group.clone().unwrap_or_default()]
    };
    let header = ["id", "name", "group"].map(String::from).into();
    let is_listed =
        |mark: &&Mark| members.is_none_or(|all| all.iter().any(|member| member.id == mark.student));
    let rows = book.marks.iter().filter(is_listed).map(row);
    String::from_utf8_lossy(&write_more_csv([header].into_iter().chain(rows))).into()
}

async fn page(request: &StaffRequest, sent: &Form) -> Result<Page> {
    let book = request.gradebook().await?;
    let name = &book.assignment.name;
    let here = links::grid(name).on("/groups");
    let groups = book.groups();
    let alone = book.marks.iter().filter(|mark| mark.group.is_none()).count();
    let rows = html! { @for (group, marks) in &groups { tr {
        td.text { (printable(group)) }
        td.text { @for (place, mark) in marks.iter().enumerate() {
            @if place > 0 { ", " }
            (person(&mark.student, mark.name.as_deref(), Some(links::work(name, &mark.student))))
        } }
    } } };
    let members = match &book.assignment.class {
        Some(class) => Some(request.staff.members(class).await?),
        None => None,
    };
    let upload = sent.of("upload");
    let typed = if sent.action() == "type" {
        sent.clone()
    } else {
        sent.of("type").with("pasted", as_table(&book, members.as_deref()))
    };
    let body = html! {
        (links::assignment_tabs(&book.assignment, request.is_a_teacher(), "/groups"))
        @if !["upload", "type"].contains(&sent.action()) { (sent.problem()) }
        p.prose { "Any member of a group may submit, and all of them get the mark. They share their attempts and any extension. You can still override one member's mark on that student's page." }
        @if groups.is_empty() { p { "There are no groups, so every student works alone." } }
        @else {
            (wide_table(&["Group", "Students"], rows))
            @if alone > 0 { p { "Working alone: " (count(alone, "student")) "." } }
        }
        @if request.is_a_teacher() {
            h2 { "Type the groups" }
            (typed.post(&here, html! {
                (typed.field("pasted", "Students and groups").help("Put a group's name at the end of each line. A student with no group works alone").code(10))
                button.primary { "Save the groups" }
            }))
            h2 { "Or upload a table" }
            (upload.post(&here, html! {
                (upload.field("files", "Table of groups").help("A spreadsheet with the columns id and group, a group set's CSV from Canvas or Blackboard, or Moodle's grading worksheet").file())
                button { "Upload the groups" }
            }))
            @if !groups.is_empty() { h2 { "Remove" } (button(&here, "remove", "Remove all the groups", html! {})) }
        }
    };
    request.page(name.as_str(), body).await
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    request.teacher()?;
    let name = request.assignment().await?.name;
    let form = Form::read(&request, incoming).await?;
    match save(&request, &name, &form).await {
        Ok(reply) => Ok(reply),
        Err(error) => {
            let field = if form.action() == "type" { "pasted" } else { "files" };
            refused(page(&request, &form.refusing(blame(field)(error))?).await)
        }
    }
}

async fn save(request: &StaffRequest, name: &AssignmentName, form: &Form) -> Result<Reply> {
    let (rows, notes) = match form.whole()?.action() {
        "remove" => (Vec::new(), Notes::new()),
        "type" | "upload" => {
            uploads::table(request, &form.uploads, ("pasted", form.text("pasted")), read_groups)
                .await?
                .ok_or_else(|| Error::invalid("files", "give a table of groups first"))?
        }
        _ => return Err(Form::unknown_action()),
    };
    let edit = AssignmentEdit { teams: Some(rows), ..AssignmentEdit::default() };
    assignment_edits::save(request, form, name, edit, "the groups", notes, links::grid(name).on("/groups"))
        .await
}
