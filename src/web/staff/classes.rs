//! The list of classes, making one, and a class's marks for the whole term.

use axum::extract::Request;
use axum::response::Response;
use maud::{Markup, html};

use super::desk::{Desk, Reply, attachment, note_list, refused};
use super::form::{Form, blame};
use super::home::{Step, next_step, steps};
use super::links::{self, Paging};
use super::same_person::{self, Confirmed};
use super::uploads;
use crate::formats::gradebooks::term_csv;
use crate::model::text::count;
use crate::model::*;
use crate::report::{optional, wide_table};
use crate::web::layout::Page;

/// How many students a page lists.
pub const STUDENTS_A_PAGE: usize = 300;

pub fn roster_fields(desk: &Desk, form: &Form) -> Markup {
    html! {
        (form.field("files", "A roster").help("A spreadsheet or CSV with the columns id and name, or an export from Canvas or Moodle").file())
        (form.field("pasted", "Or paste it").help("With its headings, such as id and name, in the first line").lines(5))
        (form.zone_note(&desk.zone))
    }
}

async fn list_page(desk: &Desk, form: &Form) -> Result<Page> {
    let mut classes = desk.staff.classes("", i64::MAX).await?;
    classes.sort_by_key(|class| class.archived.is_some());
    let rows = html! { @for Class { name, students, assignments, archived, .. } in &classes { tr {
        td.text { a href=(links::class(name)) { (name) } @if archived.is_some() { " " span.badge { "Archived" } } }
        td { a href=(links::students(name)) { (count(*students, "student")) } }
        td { (assignments) }
    } } };
    let body = html! {
        (steps(desk, Some(Step::Class)).await?)
        @if !classes.is_empty() { (wide_table(&["Class", "Students", "Assignments"], rows)) }
        @if desk.is_a_teacher() {
            h2 { "Make a class" }
            (form.post(&links::to("/classes"), html! {
                (form.field("name", "Its name").help("Such as 10A").line())
                (roster_fields(desk, form))
                button.primary { "Make the class" }
            }))
        }
    };
    desk.page("Classes", body).await
}

pub async fn list(desk: Desk) -> Result<Page> {
    list_page(&desk, &Form::default()).await
}

pub async fn create(desk: Desk, request: Request) -> Result<Reply> {
    let teacher = desk.teacher()?;
    let form = Form::read(&desk, request).await?;
    let created = async {
        let name = form.whole()?.required("name", ClassName::new)?;
        let (members, mut notes) =
            uploads::roster(&desk, &form.uploads, form.text("pasted"), form.zone(&desk.zone)).await?;
        let at_fault = |error| match error {
            Error::Invalid { .. } => blame(if form.is_on("pasted") { "pasted" } else { "files" })(error),
            _ => blame("name")(error),
        };
        let request_id = form.request_id();
        let create = |same_person| {
            teacher.create_class(name.clone(), Member::confirmed(members.clone(), same_person), &request_id)
        };
        let created = same_person::ask_if_needed(&desk, &form, links::to("/classes"), create).await;
        let (class, more_notes) = match created.map_err(at_fault)? {
            Confirmed::Done(created) => created,
            Confirmed::Asking(question) => return Ok(question),
        };
        notes.extend(more_notes);
        form.release(&desk);
        let is_starting = class.students > 0 && matches!(next_step(&desk).await?, Some((Step::Problem, _)));
        let then = if is_starting { links::to("/problems") } else { links::students(&class.name) };
        desk.done(
            then,
            &format!("Made the class {}, with {}", class.name, count(class.students, "student")),
            &notes,
        )
    };
    match created.await {
        Ok(reply) => Ok(reply),
        Err(error) => refused(list_page(&desk, &form.refusing(error)?).await),
    }
}

/// A status where there is no score.
pub fn score_or_status(score: Option<Points>, status: MarkStatus) -> Markup {
    html! { @match (score, status) {
        (Some(score), _) => (score),
        (None, MarkStatus::Missing) => span.aside { "Missing" },
        (None, MarkStatus::Excused) => span.aside { "Excused" },
        (None, MarkStatus::Pending) => span.late { "Pending" },
        (None, _) => span.late { "Ungraded" },
    } }
}

pub async fn term(desk: Desk) -> Result<Page> {
    let Class { name, archived, .. } = desk.class().await?;
    let TermGradebook { columns, rows, notes, .. } = desk.staff.term_gradebook(name.clone()).await?;
    let paging = Paging::new(desk.asked.text("page"), STUDENTS_A_PAGE, rows.len());
    let body = html! {
        (links::class_tabs(&name, "/class"))
        p.actions {
            @if desk.is_a_teacher() && archived.is_none() { a.button href=(links::class(&name).on("/assignment")) { "Set an assignment" } }
            @if !columns.is_empty() { a.button href=(links::class(&name).on("/class/gradebook")) { "Download as CSV" } }
        }
        (note_list(&notes))
        @if columns.is_empty() { p { "Marks will be here once the class has an assignment." } }
        @else { div.wide tabindex="0" { table {
            thead { tr {
                th scope="col" { "Student" }
                @for TermColumn { assignment, max_score, .. } in &columns {
                    th.text scope="col" { a href=(links::grid(assignment)) { (assignment) } br; "out of " (max_score) }
                }
                th scope="col" { "Total" }
            } }
            tbody { @for row in &rows[paging.range()] { tr {
                th.who scope="row" { (row.student) " " span.aside { (optional(row.name.as_ref())) } }
                @for (column, mark) in columns.iter().zip(&row.marks) {
                    td { a href=(links::work(&column.assignment, &row.student)) { (score_or_status(mark.score, mark.status)) } }
                }
                td { @if let Some(total) = row.total { strong { (total) } "/" (row.max_total) } }
            } } }
        } } }
        (paging.links(&links::class(&name)))
    };
    desk.page(name.as_str(), body).await
}

pub async fn term_file(desk: Desk) -> Result<Response> {
    let book = desk.staff.term_gradebook(desk.class().await?.name).await?;
    Ok(attachment(&format!("{}.csv", book.class), term_csv(&book)))
}
