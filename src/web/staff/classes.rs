//! The list of classes, and making one.

use axum::extract::Request;
use maud::{Markup, html};

use super::form::{Form, blame};
use super::home::{Step, next_step, steps};
use super::same_person::{self, Confirmed};
use super::staff_request::{Reply, StaffRequest, refused};
use super::{links, uploads};
use crate::model::text::count;
use crate::model::{Class, ClassName, Error, Member, Result};
use crate::report::wide_table;
use crate::web::layout::Page;

pub fn roster_fields(request: &StaffRequest, form: &Form) -> Markup {
    html! {
        (form.field("files", "Class list").help("A spreadsheet or CSV of your students, or an export from Google Classroom, Canvas or Moodle").file())
        (form.field("pasted", "Or paste the list").help("One student on each line: a name, or a name and an email address. A table with the headings id and name works too").lines(5))
        (form.zone_note(&request.zone))
    }
}

async fn list_page(request: &StaffRequest, form: &Form) -> Result<Page> {
    let mut classes = request.staff.classes("", i64::MAX).await?;
    classes.sort_by_key(|class| class.archived.is_some());
    let rows = html! { @for Class { name, students, assignments, archived, .. } in &classes { tr {
        td.text { a href=(links::class(name)) { (name) } @if archived.is_some() { " " span.badge { "Archived" } } }
        td { a href=(links::students(name)) { (count(*students, "student")) } }
        td { (assignments) }
    } } };
    let body = html! {
        (steps(request, Some(Step::Class)).await?)
        @if !classes.is_empty() { (wide_table(&["Class", "Students", "Assignments"], rows)) }
        @if request.is_a_teacher() {
            h2 { "Make a class" }
            (form.post(&links::to("/classes"), html! {
                (form.field("name", "Name of the class").help("Such as 10A").line())
                (roster_fields(request, form))
                button.primary { "Make the class" }
            }))
        }
    };
    request.page("Classes", body).await
}

pub async fn list(request: StaffRequest) -> Result<Page> {
    list_page(&request, &Form::default()).await
}

pub async fn create(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let teacher = request.teacher()?;
    let form = Form::read(&request, incoming).await?;
    let created = async {
        let name = form.whole()?.required("name", ClassName::new)?;
        let (members, mut notes) =
            uploads::roster(&request, &form.uploads, form.text("pasted"), form.zone(&request.zone)).await?;
        let at_fault = |error| match error {
            Error::Invalid { .. } => blame(if form.is_on("pasted") { "pasted" } else { "files" })(error),
            _ => blame("name")(error),
        };
        let request_id = form.request_id();
        let create = |same_person| {
            teacher.create_class(name.clone(), Member::confirmed(members.clone(), same_person), &request_id)
        };
        let created = same_person::ask_if_needed(&request, &form, links::to("/classes"), create).await;
        let (class, more_notes) = match created.map_err(at_fault)? {
            Confirmed::Done(created) => created,
            Confirmed::Asking(question) => return Ok(question),
        };
        notes.extend(more_notes);
        form.release(&request);
        let is_starting = class.students > 0
            && matches!(next_step(&request).await?, Some((Step::Class | Step::Problem, _)));
        let then = if is_starting { links::to("/library") } else { links::students(&class.name) };
        request.done(
            then,
            &format!("Made the class {}, with {}", class.name, count(class.students, "student")),
            &notes,
        )
    };
    match created.await {
        Ok(reply) => Ok(reply),
        Err(error) => refused(list_page(&request, &form.refusing(error)?).await),
    }
}
