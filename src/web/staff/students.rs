//! Who is in a class, and their sign-in cards.

use axum::extract::Request;
use maud::{Markup, html};

use super::classes::{STUDENTS_A_PAGE, roster_fields};
use super::fields::{button, hidden};
use super::form::{Form, blame};
use super::home::{Step, steps};
use super::links::{self, Paging};
use super::moves::{Preview, moved_marks};
use super::same_person::{self, Confirmed};
use super::staff_request::{Question, Reply, StaffRequest, note_list, refused};
use super::uploads;
use crate::model::text::{count, printable, some_of};
use crate::model::{
    Class, ClassName, CodeRequest, Digester, Enrolment, Error, Member, Notes, Rematched, Renaming, Result,
    StudentChanges, StudentId, Transfer,
};
use crate::report::{cards_section, optional, time, wide_table};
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
    let rows = html! { @for Member { id, name, .. } in &members[paging.range()] { tr {
        td.text { a href=(links::to("/history").with("student", id)) { (id) } }
        td.text { (optional(name.as_ref())) }
        td { @match code_dates.get(id) { Some(made) => (time(*made)), None => span.aside { "None yet" } } }
        @if may_change { td { div.actions {
            @let whose = html! { span.unseen { " " (id) } };
            (button(&here, "cards", html! { "New card" (whose) }, hidden("student", id)))
            (button(&here, "leave", html! { "Move or remove" (whose) }, hidden("student", id)))
        } } }
    } } };
    let has_own_place = ["add", "add-many"].contains(&form.action());
    let body = html! {
        (steps(request, Some(Step::Cards)).await?)
        (links::class_tabs(name, request.is_a_teacher(), "/students"))
        @if !has_own_place { (form.problem()) }
        @if members.is_empty() { p { "The class has no students yet." } }
        @else {
            @if may_change { div.actions {
                (Form::default().of("cards").post(&here, html! { button.primary[code_dates.is_empty()] { "Make cards for the whole class" } }))
                span.aside { "A card is all that a student needs. Work that comes through Canvas or Moodle needs none." }
            } }
            (wide_table(&["Id", "Name", "Card made", "Change"][..if may_change { 4 } else { 3 }], rows))
            (paging.links(&here))
        }
        @if may_change { (adding(request, &here, form)) }
        @if request.is_a_teacher() {
            h2 { "End of term" }
            @match class.archived {
                None => (button(&here, "archive", "Archive the class", html! {})),
                Some(_) => (button(&here, "unarchive", "Bring the class back", html! {})),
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
        (one.post(here, html! {
            div.row { (one.field("student", "Id").line()) (one.field("name", "Name").line()) }
            button { "Add the student" }
        }))
        h2 { "Add many" }
        (many.post(here, html! { (roster_fields(request, &many)) button { "Add them all" } }))
    }
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let teacher = request.teacher()?;
    let class = request.class().await?;
    let form = Form::read(&request, incoming).await?;
    let done = async {
        match form.whole()?.action() {
            "add" | "add-many" => add(&request, &teacher, &class.name, &form).await,
            "leave" => leave(&request, &teacher, &class.name, &form).await,
            "archive" | "unarchive" => archive(&request, &teacher, &class, &form).await,
            "cards" => cards(&request, &teacher, &class.name, &form).await,
            _ => Err(Form::unknown_action()),
        }
    };
    match done.await {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(&request, &form.refusing(error)?).await),
    }
}

/// The notes, with each mark that moved.
fn consequences(StudentChanges { rematched, moves, mut notes, .. }: StudentChanges) -> Notes {
    notes.extend(
        rematched.iter().map(|Rematched { from, to }| format!("the work of {from} is now under {to}")),
    );
    notes.extend(moved_marks(&moves));
    notes
}

async fn add(request: &StaffRequest, teacher: &Teacher, class: &ClassName, form: &Form) -> Result<Reply> {
    let is_one = form.action() == "add";
    let (members, mut notes) = match is_one {
        true => {
            (vec![Member::new(form.required("student", StudentId::new)?, form.words("name"))], Notes::new())
        }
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
        title: "Rename a student who is already here?",
        touches,
        yes: "Rename",
        back: links::students(class),
    };
    let stakes = hex::encode(Digester::default().add_json(&changes).finish().0);
    request.ask_first_about(form, stakes, question).await
}

async fn leave(request: &StaffRequest, teacher: &Teacher, class: &ClassName, form: &Form) -> Result<Reply> {
    let student = StudentId::new(form.text("student"))?;
    let here = links::students(class);
    if !form.is_on("sure") {
        let others = request.current_classes().await?.into_iter().filter(|other| other != class);
        let options = [(String::new(), "No other class".into())]
            .into_iter()
            .chain(others.map(|other| (other.to_string(), other.to_string())));
        let body = form.post(&here, html! {
            (hidden("student", &student))
            (form.field("to", "The class that they join").one_of(options))
            p { "If they join another class, their work and marks go to its assignments on the same suites, and count under its dates." }
            p { "Otherwise they can hand in no more to " (class) ", and leave its gradebook. Their work is kept, and is back if you add them again." }
            div.actions { button.primary name="sure" value="on" { "Take them out of " (class) } a.button href=(here) { "Cancel" } }
        });
        return request.page(&format!("Take {student} out of {class}?"), body).await.map(Reply::Page);
    }
    let (what, changes) = match Some(form.text("to"))
        .filter(|to| !to.is_empty())
        .map(ClassName::new)
        .transpose()?
    {
        Some(to) => {
            let transfer = Transfer {
                student: student.clone(),
                from: class.clone(),
                to: to.clone(),
                pairs: Vec::new(),
                dry_run: true,
            };
            let StudentChanges { moves, mut warnings, notes, .. } =
                teacher.move_student(transfer.clone(), &form.request_id()).await?;
            // The notes say which work stays behind, and that is a reason to ask.
            warnings.extend(notes);
            let preview = Preview { moves: &moves, warnings: &warnings, notes: &[] };
            let title = format!("Move {student} to {to}?");
            if let Some(asking) =
                request.ask_before_moving(form, preview, &title, "Move them", here.clone()).await?
            {
                return Ok(asking);
            }
            let transfer = Transfer { dry_run: false, ..transfer };
            (format!("Moved {student} to {to}"), teacher.move_student(transfer, &form.request_id()).await?)
        }
        None => {
            let request_id = form.request_id();
            let remove =
                |dry_run| teacher.remove_student(class.clone(), student.clone(), dry_run, &request_id);
            let StudentChanges { moves, warnings, notes, .. } = remove(true).await?;
            let preview = Preview { moves: &moves, warnings: &warnings, notes: &notes };
            let title = format!("Take {student} out of {class}?");
            if let Some(asking) =
                request.ask_before_moving(form, preview, &title, "Take them out", here.clone()).await?
            {
                return Ok(asking);
            }
            (format!("Removed {student}"), remove(false).await?)
        }
    };
    request.done(here, &what, &consequences(changes))
}

async fn archive(request: &StaffRequest, teacher: &Teacher, class: &Class, form: &Form) -> Result<Reply> {
    let is_to_archive = form.action() == "archive";
    let here = links::students(&class.name);
    let touches = html! { p {
        "Its " (count(class.students, "student")) " can then hand in no more to its " (count(class.assignments, "assignment"))
        ", which leave the lists. All marks stay, and you can bring it back."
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
    request.done(here, if is_to_archive { "The class is archived" } else { "The class is back" }, &[])
}

async fn cards(request: &StaffRequest, teacher: &Teacher, class: &ClassName, form: &Form) -> Result<Reply> {
    let student = Some(form.text("student")).filter(|id| !id.is_empty()).map(StudentId::new).transpose()?;
    let mut holders = Vec::from_iter(request.staff.code_dates(class).await?.into_keys());
    holders.retain(|holder| student.as_ref().is_none_or(|only| only == holder));
    holders.sort();
    let touches = html! { p {
        "This replaces " (count(holders.len(), "card")) ", of " (some_of(&holders)) ". An old code stops working, and whoever "
        "is signed in with it is signed out. A code is not stored, so an old card cannot be printed again."
    } };
    let question = Question {
        title: "Replace the cards?",
        touches,
        yes: "Make new cards",
        back: links::students(class),
    };
    if !holders.is_empty()
        && let Some(asking) = request.ask_first(form, question).await?
    {
        return Ok(asking);
    }
    let made = teacher
        .create_codes(CodeRequest { class: class.clone(), student, site: None, dry_run: false })
        .await?;
    let body = html! {
        div.unprinted {
            @if made.site.is_loopback() { div.notice.warning { p {
                "These cards lead to " (made.site) ", which only this computer can reach. The manual's page on running a course shows how to let a classroom in. "
                "After that, make the cards again or tell the class the new address: the codes go on working."
            } } } @else { (note_list(&made.notes)) }
            p.actions { button.primary data-print { "Print" } a.button href="/" { "Go to the assignments" } }
        }
        (cards_section(&made))
    };
    request.keep(request.page(&format!("Sign-in cards for {class}"), body).await?)
}
