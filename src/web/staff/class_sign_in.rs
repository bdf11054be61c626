//! A class's Sign-in tab: its code, its students' linked accounts, and the marks on their way to its course.

use axum::extract::Request;
use maud::{Markup, html};

use super::confirming::Question;
use super::fields::{button, hidden};
use super::form::{Form, blame};
use super::links::{self, Address};
use super::moves::{Preview, moved_marks};
use super::people::{name_and_id, person};
use super::staff_request::{Reply, StaffRequest, refused};
use crate::model::text::{count, printable};
use crate::model::{
    Assignment, AssignmentName, ClassName, ClassSignIn, CourseStatus, Enrolment, Member, Notes, Result,
    StudentId, StudentSignIn,
};
use crate::report::{sentence, time, wide_table};
use crate::web::layout::Page;

const UNSENT_SHOWN: usize = 200;

fn tab(class: &ClassName) -> Address {
    links::class(class).on("/class/sign-in")
}

/// For an assignment's own page, so that a teacher who has published need not go looking for trouble.
pub async fn delivery_notice(request: &StaffRequest, assignment: &Assignment) -> Result<Markup> {
    let (Ok(teacher), Some(class)) = (request.teacher(), &assignment.class) else { return Ok(html! {}) };
    let Some(course) = teacher.course_status(class).await? else { return Ok(html! {}) };
    let unsent = course.unsent.iter().filter(|mark| mark.assignment == assignment.name).count();
    let has_a_column =
        course.activities.iter().any(|one| one.assignment == assignment.name && one.takes_marks);
    let platform = printable(&course.platform);
    Ok(html! {
        @if unsent > 0 { p.notice { "Not yet in " (platform) ": " (count(unsent, "mark")) ". " a href=(tab(class).at("unsent")) { "See why" } } }
        @else if assignment.published.is_some() && !has_a_column {
            p.notice { "These marks are not sent to " (platform) " yet. Add a graded activity for this assignment there, and open it once." }
        }
    })
}

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

fn course_section(
    here: &Address,
    CourseStatus { platform, title, synced, activities, unsent }: &CourseStatus,
) -> Markup {
    let activity_rows = html! { @for activity in activities { tr {
        td.text { a href=(links::grid(&activity.assignment)) { (activity.assignment) } }
        @if activity.takes_marks { td { (activity.delivered) } td { (activity.unsent) } } @else { td.text colspan="2" { "The activity has no grade column" } }
        td { (button(here, "disconnect", html! { "Disconnect" span.unseen { " " (activity.assignment) } }, hidden("activity", &activity.assignment))) }
    } } };
    let unsent_rows = html! { @for mark in unsent.iter().take(UNSENT_SHOWN) { tr {
        td.text { (mark.assignment) }
        td.text { a href=(links::work(&mark.assignment, &mark.student)) { (mark.student) } }
        td { (mark.tries) }
        td.text { (sentence(&mark.reason)) }
    } } };
    html! {
        p.prose {
            "This class is the course " strong { (printable(title)) } " on " (printable(platform)) ". "
            @match synced { Some(when) => { "Its students were last fetched " (time(*when)) "." }, None => "Its students have not been fetched yet." }
        }
        div.actions {
            (button(here, "sync", "Fetch its students", html! {}))
            @if !activities.is_empty() { (button(here, "resend-all", "Send every mark again", html! {})) }
            (button(here, "disconnect", "Disconnect the course", html! {}))
        }
        @if activities.is_empty() { p.prose { "No activity opens an assignment yet. Add one in the course, and open it once, so that the server learns where its marks go." } }
        @else { (wide_table(&["Assignment", "Marks that have arrived", "Not arrived", "Actions"], activity_rows)) }
        @if !unsent.is_empty() {
            h3 #unsent { "Marks that have not arrived" }
            p.prose { "If the platform is down or refuses a mark, the server tries again at least every 15 minutes." }
            (button(here, "resend", "Try again now", html! {}))
            (wide_table(&["Assignment", "Student", "Failed tries", "Why"], unsent_rows))
            @if unsent.len() > UNSENT_SHOWN { p.aside { "Only the first " (UNSENT_SHOWN) " are shown." } }
        }
    }
}

async fn page(request: &StaffRequest, form: &Form) -> Result<Page> {
    let teacher = request.teacher()?;
    let name = request.class().await?.name;
    let here = tab(&name);
    let ClassSignIn { join_code, students } = teacher.class_sign_in(&name).await?;
    let course = teacher.course_status(&name).await?;
    let has_school = request.web.service.school_issuer().is_some();
    let linked = |is_linked: bool| html! { @if is_linked { "Linked" } @else { span.aside { "Not yet" } } };
    let rows = html! { @for one in &students { tr {
        th.who scope="row" { (person(&one.student, one.name.as_deref(), None)) }
        td.text { @match &one.address { Some(address) => (printable(address)), None => span.aside { "None on the roster" } } }
        @if has_school { td.text { (linked(one.has_school_account)) } }
        @if course.is_some() { td.text { (linked(one.has_platform_account)) } }
        td { @if one.has_school_account || one.has_platform_account {
            (button(&here, "unlink", html! { "Unlink" span.unseen { " " (one.student) } }, hidden("student", &one.student)))
        } }
    } } };
    let accounts = [has_school.then_some("School account"), course.as_ref().map(|_| "Platform account")];
    let headings = Vec::from_iter(
        ["Student", "Email address"].into_iter().chain(accounts.into_iter().flatten()).chain(["Actions"]),
    );
    let addressing = form.of("address");
    let option =
        |one: &StudentSignIn| (one.student.to_string(), name_and_id(&one.student, one.name.as_deref()));
    let body = html! {
        (links::class_tabs(&name, true, "/class/sign-in"))
        @if form.action() != "address" { (form.problem()) }
        h2 { "School accounts" }
        @if has_school {
            p.prose { "A student whose email address is on the roster can sign in with their school account. With a class code, anybody at the school can add themselves to the class." }
            @if let Some(code) = &join_code { p.lead { "The class code is " strong #join-code { (code) } } }
            div.actions {
                (button(&here, "new-code", if join_code.is_some() { "Replace the code" } else { "Make a class code" }, html! {}))
                @if join_code.is_some() { (button(&here, "no-code", "Let nobody else join", html! {})) }
            }
        } @else { p.prose { "This server has no school sign-in, so students use their cards. An administrator can set it up." } }
        h2 { "Learning platform" }
        @match &course {
            Some(course) => (course_section(&here, course)),
            None => p.prose { "This class is not connected to a course. Once an administrator has registered your platform, add snapjudge as an activity in your course and open it." },
        }
        p.prose { "The first time that you open snapjudge from a platform, it asks for a sign-in link, so that it knows which account is yours." }
        (button(&here, "link", "Get a sign-in link", html! {}))
        @if (has_school || course.is_some()) && !students.is_empty() {
            h2 { "Students" }
            p.prose { "Each student is matched to an account once. If a match is wrong, or a student has a new account, unlink it." }
            (wide_table(&headings, rows))
            h3 { "Add or correct an email address" }
            (addressing.post(&here, html! {
                (addressing.field("student", "Student").one_of([(String::new(), "Choose a student".to_owned())].into_iter().chain(students.iter().map(option))))
                (addressing.field("email", "Their email address").help("For many students, add a roster with an email column under Students and cards").line())
                button { "Save the address" }
            }))
        }
    };
    request.page(name.as_str(), body).await
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    request.teacher()?;
    let class = request.class().await?.name;
    let form = Form::read(&request, incoming).await?;
    match carry_out(&request, class, &form).await {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(&request, &form.refusing(error)?).await),
    }
}

async fn carry_out(request: &StaffRequest, class: ClassName, form: &Form) -> Result<Reply> {
    let teacher = request.teacher()?;
    let here = tab(&class);
    let done = match form.action() {
        action @ ("new-code" | "no-code") => match teacher.set_join_code(class, action == "no-code").await? {
            Some(code) => format!("Students can now join with the code {code}"),
            None => "Nobody else can join with a code".into(),
        },
        "address" => {
            let student = form.required("student", StudentId::new)?;
            let members = vec![Member::new(student.clone(), None).with_address(form.text("email"))?];
            let enrolment = Enrolment { class, members, must_change: false, dry_run: false };
            let changes = teacher.add_students(enrolment, "").await.map_err(blame("email"))?;
            return request.done(
                here,
                &format!("Saved the address of {student}"),
                &Notes::from_iter(moved_marks(&changes.moves)),
            );
        }
        "unlink" => {
            let student = form.required("student", StudentId::new)?;
            teacher.unlink_student(class, student.clone()).await?;
            format!("{student} will be matched again at their next sign-in")
        }
        "resend" => format!("Trying {} again", count(teacher.resend_marks(class, false).await?, "mark")),
        "resend-all" => {
            let touches = html! { p { "Every published mark is sent again. It replaces any mark that was changed on the platform." } };
            let question =
                Question { title: "Send every mark again?", touches, yes: "Send them", back: here.clone() };
            if let Some(asking) = request.ask_first(form, question).await? {
                return Ok(asking);
            }
            format!("Sending {} again", count(teacher.resend_marks(class, true).await?, "mark"))
        }
        "disconnect" => {
            let assignment = form.optional("activity", AssignmentName::new)?;
            let what = assignment.as_ref().map_or(class.to_string(), AssignmentName::to_string);
            let touches = html! { p { "No more of its marks are sent until it is connected again, by opening it on the platform. The platform keeps the marks that it has." } };
            let question = Question {
                title: &format!("Disconnect {what}?"),
                touches,
                yes: "Disconnect",
                back: here.clone(),
            };
            if let Some(asking) = request.ask_first(form, question).await? {
                return Ok(asking);
            }
            teacher.disconnect_course(class, assignment).await?;
            format!("Disconnected {what}")
        }
        "sync" => return sync(request, &class, form).await,
        "link" => {
            let body = html! {
                p.prose { "Paste this link into the page that your platform shows. It works once, for ten minutes. Give it to nobody else, because it signs in as you." }
                pre #link { (request.staff.create_sign_in_link()?) }
                p { a href=(here) { "Back to the class" } }
            };
            return request.keep(request.page("Your sign-in link", body).await?);
        }
        _ => return Err(Form::unknown_action()),
    };
    request.done(here, &done, &[])
}

async fn sync(request: &StaffRequest, class: &ClassName, form: &Form) -> Result<Reply> {
    let teacher = request.teacher()?;
    let tried = teacher.sync_course(class, true).await?;
    let preview = Preview { moves: &tried.moves, warnings: &tried.warnings, notes: &tried.notes };
    if let Some(asking) =
        request.ask_before_moving(form, preview, "Add the course's students?", "Add them", tab(class)).await?
    {
        return Ok(asking);
    }
    let mut changes = teacher.sync_course(class, false).await?;
    changes.notes.extend(moved_marks(&changes.moves));
    request.done(
        tab(class),
        &format!("Added {} from the course", count(changes.added.len(), "student")),
        &changes.notes,
    )
}
