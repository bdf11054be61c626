//! Copies a class's term, renames the class, or deletes it.

use axum::extract::Request;
use jiff::Span;
use maud::html;

use super::fields::button;
use super::form::{Form, blame};
use super::links;
use super::moves::what_is_lost;
use super::staff_request::{Question, Reply, StaffRequest, refused};
use crate::model::text::{count, list};
use crate::model::{Class, ClassCopy, ClassName, Deletion, Error, Result};
use crate::web::layout::Page;

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

async fn page(request: &StaffRequest, form: &Form) -> Result<Page> {
    request.teacher()?;
    let Class { name, .. } = request.class().await?;
    let here = links::class(&name).on("/class/settings");
    let or_usual = |action: &str, field: &str, usual: &str| {
        let own = form.of(action);
        if own.fault.is_some() { own } else { own.with(field, usual) }
    };
    let copy = or_usual("copy", "weeks", "52");
    let rename = or_usual("rename", "name", name.as_str());
    let body = html! {
        (links::class_tabs(&name, true, "/class/settings"))
        h2 { "Copy the term" }
        p.prose { "A copy is a new class with the same assignments, and no students or marks. Use it for next year, or for another class this year." }
        (copy.post(&here, html! {
            (copy.field("names", "Name of the new class").help("For several classes, put each name on a line of its own").lines(2))
            (copy.field("weeks", "Move the dates by this many weeks").help("52 is the same weekdays next year, and 0 keeps the dates").line())
            (copy.zone_note(&request.zone))
            button.primary { "Copy the term" }
        }))
        h2 { "Rename" }
        (rename.post(&here, html! {
            (rename.field("name", "New name").help("Assignments that are named after the class are renamed too").line())
            button { "Rename the class" }
        }))
        h2 { "Delete" }
        p.prose { "Deleting a class erases its assignments and marks. To keep them, archive the class instead, under Students and cards." }
        (button(&here, "delete", "Delete the class", html! {}))
    };
    request.page(name.as_str(), body).await
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    request.teacher()?;
    let class = request.class().await?;
    let form = Form::read(&request, incoming).await?;
    let done = match form.action() {
        "copy" => copy(&request, class, &form).await,
        "rename" => rename(&request, class, &form).await.map_err(blame("name")),
        "delete" => return delete(&request, class, &form).await,
        _ => return Err(Form::unknown_action()),
    };
    match done {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(&request, &form.refusing(error)?).await),
    }
}

async fn copy(request: &StaffRequest, class: Class, form: &Form) -> Result<Reply> {
    let names = |typed: &str| {
        typed.lines().map(str::trim).filter(|name| !name.is_empty()).map(ClassName::new).collect()
    };
    let to: Vec<ClassName> = form.required::<_, Error>("names", names)?;
    let weeks = form.whole_number("weeks")?.unwrap_or(0);
    let shift = Span::new()
        .try_weeks(weeks)
        .map_err(|_| Error::invalid("weeks", "the dates cannot be moved that far"))?;
    let copy = ClassCopy { from: class.name, to: to.clone(), shift, zone: form.zone(&request.zone) };
    request.teacher()?.copy_class(copy, &form.request_id()).await.map_err(blame("names"))?;
    let what = format!(
        "Made {}, with {}. Now add the students",
        list(&to, "and"),
        count(class.assignments, "assignment")
    );
    request.done(links::students(&to[0]), &what, &[])
}

async fn rename(request: &StaffRequest, class: Class, form: &Form) -> Result<Reply> {
    let new_name = form.required("name", ClassName::new)?;
    let renamed =
        request.teacher()?.rename_class(class.name.clone(), new_name, &form.request_id()).await?.name;
    request.done(links::class(&renamed), &format!("{} is now called {renamed}", class.name), &[])
}

async fn delete(
    request: &StaffRequest,
    Class { name, students, assignments, .. }: Class,
    form: &Form,
) -> Result<Reply> {
    let teacher = request.teacher()?;
    let lost = teacher.delete_class(name.clone(), Deletion::DryRun, "").await?;
    let touches = html! {
        p { "The class has " (count(students, "student")) " and " (count(assignments, "assignment")) "." }
        (what_is_lost(&lost))
        p { "Students who are also in another class keep their cards and their marks there." }
    };
    let question = Question {
        title: &format!("Delete the class {name}?"),
        touches,
        yes: "Delete the class",
        back: links::class(&name),
    };
    if let Some(asking) =
        request.ask_first_about(form, format!("{} {}", lost.students, lost.submissions), question).await?
    {
        return Ok(asking);
    }
    teacher.delete_class(name.clone(), Deletion::WithItsWork, "").await?;
    request.done(links::to("/classes"), &format!("Deleted the class {name}"), &[])
}
