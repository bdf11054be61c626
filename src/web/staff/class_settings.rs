//! Sets a class's late days, copies its term, renames the class, or deletes it.

use axum::extract::Request;
use jiff::Span;
use maud::html;

use super::confirming::Question;
use super::fields::button;
use super::form::{Form, blame};
use super::links;
use super::moves::{Preview, moved_marks, what_is_lost};
use super::staff_request::{Reply, StaffRequest, refused};
use crate::model::text::{count, list};
use crate::model::{Class, ClassCopy, ClassName, Deletion, Error, Notes, Result};
use crate::web::layout::Page;

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

async fn page(request: &StaffRequest, form: &Form) -> Result<Page> {
    request.teacher()?;
    let Class { name, late_days, .. } = request.class().await?;
    let here = links::class(&name).on("/class/settings");
    let or_usual = |action: &str, field: &str, usual: &str| {
        let own = form.of(action);
        if own.fault.is_some() { own } else { own.with(field, usual) }
    };
    let copy = or_usual("copy", "weeks", "52");
    let days = or_usual("late-days", "late_days", &late_days.to_string());
    let rename = or_usual("rename", "name", name.as_str());
    let body = html! {
        (links::class_tabs(&name, true, "/class/settings"))
        h2 { "Late days" }
        p.prose { "Each student may submit this many days late in the whole term without a penalty. The days are spent automatically, in the order in which assignments are due. Exams, timed tests and contests do not take them." }
        (days.post(&here, html! {
            (days.field("late_days", "Free late days for each student").line())
            button { "Save the late days" }
        }))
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
        "late-days" => set_late_days(&request, class, &form).await,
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

async fn set_late_days(request: &StaffRequest, class: Class, form: &Form) -> Result<Reply> {
    let teacher = request.teacher()?;
    let days = form.whole_number("late_days")?.unwrap_or(0);
    let here = links::class(&class.name).on("/class/settings");
    let tried = teacher.set_late_days(class.name.clone(), days, true).await?;
    let preview = Preview { moves: &tried.moves, warnings: &tried.warnings, notes: &[] };
    if let Some(asking) =
        request.ask_before_moving(form, preview, "Change the late days?", "Save them", here.clone()).await?
    {
        return Ok(asking);
    }
    let moves = teacher.set_late_days(class.name, days, false).await?.moves;
    request.done(
        here,
        &format!("Each student has {}", count(days, "late day")),
        &Notes::from_iter(moved_marks(&moves)),
    )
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
