//! The list of a class's students, and adding to it.

use axum::extract::Request;
use maud::{Markup, html};

use super::class_moves::{self, consequences};
use super::classes::roster_fields;
use super::confirming::Question;
use super::fields::{button, hidden};
use super::form::{Form, blame};
use super::home::{Step, steps};
use super::moves::Preview;
use super::paging::{Paging, STUDENTS_A_PAGE};
use super::people::{name_or_id, person};
use super::same_person::{self, Confirmed};
use super::staff_request::{Reply, StaffRequest, refused};
use super::{cards, extra_time, links, uploads};
use crate::identity::class_list::placeholder_id;
use crate::model::text::{count, printable};
use crate::model::{
    Class, ClassName, Digester, Enrolment, Error, Member, Notes, Renaming, Result, StudentChanges, StudentId,
};
use crate::report::{time, wide_table};
use crate::service::Teacher;
use crate::web::layout::Page;

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

async fn page(request: &StaffRequest, form: &Form) -> Result<Page> {
    let class = request.class().await?;
    let name = &class.name;
    let here = links::students(&class.name);
    let members = request.staff.members(name).await?;
    let code_dates = request.staff.code_dates(name).await?;
    let paging = Paging::new(request.asked.text("page"), STUDENTS_A_PAGE, members.len());
    let may_change = request.is_a_teacher() && class.archived.is_none();
    let rows = html! { @for Member { id, name, extra_time, section, .. } in &members[paging.range()] { tr {
        th.who scope="row" { (person(id, name.as_deref(), Some(links::to("/history").with("student", id))))
            @if let Some(section) = section { " " span.badge { (printable(section)) } }
            @if let Some(percent) = extra_time { " " span.badge { (percent) "% extra time" } }
        }
        td { @match code_dates.get(id) { Some(made) => (time(*made)), None => span.aside { "None yet" } } }
        @if may_change { td { div.actions {
            @let whose = html! { span.unseen { " " (printable(name_or_id(id, name.as_deref()))) } };
            (button(&here, "cards", html! { "New card" (whose) }, hidden("student", id)))
            (button(&here, "leave", html! { "Move or remove" (whose) }, hidden("student", id)))
        } } }
    } } };
    let has_own_place = ["add", "add-many", "extra-time"].contains(&form.action());
    let body = html! {
        (steps(request, Some(Step::Cards)).await?)
        (links::class_tabs(name, request.is_a_teacher(), "/students"))
        @if !has_own_place { (form.problem()) }
        @if members.is_empty() { p { "This class has no students yet." } }
        @else {
            @if may_change {
                (cards::buttons(&here, members.len(), code_dates.len()))
                (class_moves::left_behind(request, name, &members).await?)
            }
            (wide_table(&["Student", "Sign-in card made", "Actions"][..if may_change { 3 } else { 2 }], rows))
            (paging.links(&here))
        }
        @if may_change { (adding(request, &here, form)) }
        @if may_change && !members.is_empty() { (extra_time::form(&here, &members, form)) }
        @if request.is_a_teacher() {
            h2 { "End of term" }
            @match class.archived {
                None => (button(&here, "archive", "Archive the class", html! {})),
                Some(_) => (button(&here, "unarchive", "Restore the class", html! {})),
            }
        }
    };
    request.page(name.as_str(), body).await
}

fn adding(request: &StaffRequest, here: &links::Address, form: &Form) -> Markup {
    let one = form.of("add");
    let many = form.of("add-many");
    html! {
        h2 { "Add a student, or correct a name" }
        p.prose { "To correct a name or a section, enter the student's id from the list above and the new value." }
        (one.post(here, html! {
            div.row {
                (one.field("name", "Name").line())
                (one.field("student", "Id or email address").help("Optional for a new student").line())
                (one.field("section", "Section").help("Optional").line())
            }
            button { "Add the student" }
        }))
        h2 { "Add a list of students" }
        p.prose { "You can give the whole class list again. Students who are already here are not added twice, and nobody is removed." }
        (many.post(here, html! { (roster_fields(request, &many)) button { "Add the students" } }))
    }
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let teacher = request.teacher()?;
    let class = request.class().await?;
    let form = Form::read(&request, incoming).await?;
    let done = async {
        match form.whole()?.action() {
            "add" | "add-many" => add(&request, &teacher, &class.name, &form).await,
            "extra-time" => extra_time::set(&request, &teacher, &class.name, &form).await,
            "leave" => class_moves::leave(&request, &class.name, &form).await,
            "bring" => class_moves::bring(&request, &class.name, &form).await,
            "archive" | "unarchive" => archive(&request, &teacher, &class, &form).await,
            "cards" => cards::replace(&request, &class.name, &form).await,
            "missing-cards" => cards::make_missing(&request, &class.name).await,
            _ => Err(Form::unknown_action()),
        }
    };
    match done.await {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(&request, &form.refusing(error)?).await),
    }
}

fn one_student(form: &Form) -> Result<Member> {
    let name = form.words("name");
    let id = match form.optional("student", StudentId::new)? {
        Some(id) => id,
        None if name.is_some() => placeholder_id(0)?,
        None => return Err(Error::invalid("name", "enter the student's name")),
    };
    Ok(Member { section: form.words("section"), ..Member::new(id, name) })
}

async fn add(request: &StaffRequest, teacher: &Teacher, class: &ClassName, form: &Form) -> Result<Reply> {
    let is_one = form.action() == "add";
    let (members, mut notes) = match is_one {
        true => (vec![one_student(form)?], Notes::new()),
        false => {
            uploads::roster(request, &form.uploads, form.text("pasted"), form.zone(&request.zone)).await?
        }
    };
    if members.is_empty() {
        return Err(Error::invalid("files", "choose a file, or paste a list"));
    }
    if let Some(question) =
        ask_before_renaming(request, class, form, &teacher.renamings(class, &members).await?).await?
    {
        return Ok(question);
    }

    let field = if is_one { "student" } else { "files" };
    let request_id = form.request_id();
    let try_out = async |same_person| {
        let members = Member::confirmed(members.clone(), same_person);
        let enrolment = Enrolment { class: class.clone(), members, must_change: is_one, dry_run: true };
        Ok((teacher.add_students(enrolment.clone(), &request_id).await?, enrolment))
    };
    let tried = same_person::ask_if_needed(request, form, links::students(class), try_out).await;
    let (StudentChanges { moves, warnings, .. }, enrolment) = match tried.map_err(blame(field))? {
        Confirmed::Done(tried) => tried,
        Confirmed::Asking(question) => return Ok(question),
    };
    let preview = Preview { moves: &moves, warnings: &warnings, notes: &[] };
    let title = format!("Change the students of {class}?");
    if let Some(question) =
        request.ask_before_moving(form, preview, &title, "Save the changes", links::students(class)).await?
    {
        return Ok(question);
    }
    let changes = teacher
        .add_students(Enrolment { dry_run: false, ..enrolment }, &request_id)
        .await
        .map_err(blame(field))?;
    form.release(request);
    let what = format!("Added {}", count(changes.added.len(), "student"));

    notes.extend(consequences(changes));
    request.done(links::students(class), &what, &notes)
}

/// A teacher who types an id that is taken may mean a new student, and not a correction.
async fn ask_before_renaming(
    request: &StaffRequest,
    class: &ClassName,
    form: &Form,
    renamings: &[Renaming],
) -> Result<Option<Reply>> {
    if renamings.is_empty() {
        return Ok(None);
    }
    let in_words = |Renaming { student, from, to }: &Renaming| match from {
        Some(from) => format!("{student} is already in {class} as {from}, and would be renamed {to}."),
        None => format!("{student} is already in {class} with no name, and would be named {to}."),
    };
    let changes = Vec::from_iter(renamings.iter().map(in_words));
    let touches = html! {
        ul { @for change in &changes { li { (printable(change)) } } }
        p { "A renamed student keeps their submissions, marks and card. To add a different student, go back and give them an id of their own." }
    };
    let question = Question {
        title: "Rename a student who is already in this class?",
        touches,
        yes: "Rename",
        back: links::students(class),
    };
    let stakes = hex::encode(Digester::default().add_json(&changes).finish().0);
    request.ask_first_about(form, stakes, question).await
}

async fn archive(request: &StaffRequest, teacher: &Teacher, class: &Class, form: &Form) -> Result<Reply> {
    let is_to_archive = form.action() == "archive";
    let here = links::students(&class.name);
    let touches = html! { p {
        "Its " (count(class.students, "student")) " will no longer be able to submit, and its " (count(class.assignments, "assignment"))
        " will be hidden from the lists. All marks are kept, and you can restore the class at any time."
    } };
    let question = Question {
        title: &format!("Archive {}?", class.name),
        touches,
        yes: "Archive it",
        back: here.clone(),
    };
    if is_to_archive && let Some(asking) = request.ask_first(form, question).await? {
        return Ok(asking);
    }
    teacher.archive_class(class.name.clone(), is_to_archive).await?;
    request.done(here, if is_to_archive { "The class is archived" } else { "The class is restored" }, &[])
}
