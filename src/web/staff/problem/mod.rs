//! One problem's page: its statement and tests, where it is set, and what can be done with it.

pub mod about;
mod checks;
pub mod download;
mod sharing;
pub mod trying;
pub mod versions;

use axum::extract::Request;
use axum::response::Response;
use maud::{Markup, html};

use self::about::{about, rendered_statement, to_set};
use super::confirming::Question;
use super::fields::button;
use super::form::{Form, blame};
use super::home::{Step, steps};
use super::links;
use super::paging::Paging;
use super::staff_request::{Reply, StaffRequest, refused};
use crate::model::text::{count, printable, shorten};
use crate::model::{MOST_AUDITED, ProblemRight, Python, Result, Scope, Suite, SuiteName};
use crate::report::{group_name, optional, wide_table};
use crate::service::{CaseQuery, Teacher};
use crate::web::attachments::file_of_a_statement;
use crate::web::layout::Page;

const TESTS_A_PAGE: usize = 100;

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default(), None).await
}

/// `checked` is the result of an audit or of grading the examples, if one was asked for.
async fn page(request: &StaffRequest, form: &Form, checked: Option<Markup>) -> Result<Page> {
    let teacher = request.teacher()?;
    let suite = teacher.suite(&request.suite_name()?, None).await?;
    let Suite { name, settings, .. } = &suite;
    let here = links::suite(name);
    let package = teacher.package(&suite).await?;
    let right = teacher.right_to(name).await?;
    let may_change = right >= Some(ProblemRight::Edit);
    let checked = match checked {
        None if package.is_none() && suite.cases <= MOST_AUDITED => {
            Some(checks::audit_section(&suite, None, &teacher.audit(name, false).await?, may_change))
        }
        given => given,
    };
    // Another set of tests for a teacher's problem has that problem's package, and is changed by uploading it again.
    let is_editable = package.as_ref().is_some_and(|package| package.name == name.as_str());

    let may_delete = !suite.built_in && right == Some(ProblemRight::Own);
    let can_be_audited =
        package.as_ref().map_or(checked.is_none(), |package| package.wrong_examples().next().is_some());
    let statement = rendered_statement(request, name).await?;
    let mut tags = form.of("tag");
    if tags.fault.is_none() {
        tags.set("tags", teacher.tags(name).await?.join(", "));
    }
    let copy = form.of("copy");
    let body = html! {
        (steps(request, Some(Step::Problem)).await?)
        ul.facts {
            li { "Version " (suite.version) " of " (name) }
            li { (about(&suite)) }
            @if let Some(ms) = settings.time_limit_ms { li { (ms as f64 / 1000.0) " s for each test" } }
            li { (settings.memory_mib()) " MiB of memory" }
            @if settings.lenient { li { "A crash after a right answer is allowed" } }
            @if settings.python == Some(Python::Pypy) { li { "PyPy" } }
        }
        @if tags.fault.is_none() && copy.fault.is_none() && form.action() != "share" { (form.problem()) }
        div.actions {
            a.button.primary href=(to_set(name)) { "Set it for a class" }
            @if is_editable {
                @if may_change { a.button href=(links::editor(Some(name))) { "Edit" } }
                a.button href=(here.clone().on("/suite/download")) { "Download" }
                @if may_change { a.button href=(links::to("/problems").with("replace", name)) { "Upload a corrected version" } }
            }
            a.button href=(here.clone().on("/suite/try")) { "Try it as a student" }
        }
        (versions::section(request, &suite).await?)
        @if let Some(checked) = checked { (checked) }
        h2 { "What students read" }
        details open[is_editable] { summary { "The statement" } div.statement.prose { (statement) } }
        (tests(request, &teacher, &suite).await?)
        (sharing::section(&teacher, &suite, form).await?)
        @if may_change { h2 { "Tags" } (tags.post(&here, html! {
            (tags.field("tags", "Topics").help("Separate them with commas, such as loops, strings. The Progress page shows each student's results by topic").line())
            button { "Save the tags" }
        })) }
        @if is_editable {
            h2 { "Copy" }
            (copy.post(&here, html! {
                (copy.field("name", "Name of the copy").help("You can then edit the copy, and this problem stays as it is").line())
                button { "Make a copy" }
            }))
        }
        @if can_be_audited || may_delete {
            h2 { "More" }
            div.actions {
                @if can_be_audited { (button(&here, "audit", "Check that the tests catch mistakes", html! {})) }
                @if package.is_some_and(|package| !package.examples.is_empty()) { (button(&here, "verify", "Grade the example programs", html! {})) }
                @if may_delete { (button(&here, "delete", "Delete the problem", html! {})) }
            }
        }
    };
    request.page(&teacher.problem_title(name).await?, body).await
}

async fn tests(request: &StaffRequest, teacher: &Teacher, suite: &Suite) -> Result<Markup> {
    let paging = Paging::new(request.asked.text("page"), TESTS_A_PAGE, suite.cases as usize);
    let wanted = CaseQuery {
        after: paging.range().start as i64,
        most: TESTS_A_PAGE as i64,
        ..CaseQuery::all(suite.run)
    };
    let groups = html! { @for group in &suite.groups { tr {
        td.text { (group_name(&group.name)) } td { (group.cases) } td { (optional(group.points)) }
    } } };
    let tests = html! { @for case in teacher.run_cases(wanted).await? { tr {
        td.text { a href=(links::case(suite.run, case.sequence)) { (printable(&case.name)) } }
        td.text { (group_name(&case.group)) }
        td.text { (printable(&shorten(case.answer.as_deref().unwrap_or("").trim_end(), 40).replace('\n', " "))) }
    } } };
    Ok(html! {
        @if suite.groups.iter().any(|group| group.points.is_some()) {
            h2 { "Subtasks" }
            (wide_table(&["Subtask", "Tests", "Points"], groups))
        }
        h2 #cases { "Tests" }
        (wide_table(&["Test", "Subtask", "Expected result"], tests))
        (paging.links(&links::suite(&suite.name).at("cases")))
    })
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let teacher = request.teacher()?;
    let suite = teacher.suite(&request.suite_name()?, None).await?;
    let form = Form::read(&request, incoming).await?;
    let title = match form.action() {
        "audit" | "mend" => "Checking the tests",
        "verify" => "Grading the example programs",
        "move" => "Regrading",
        action => {
            let done = match action {
                "tag" => tag(&request, &teacher, &suite.name, &form).await,
                "share" | "unshare" => sharing::change(&request, &teacher, &suite.name, &form).await,
                "copy" => copy(&request, &teacher, &suite.name, &form).await,
                "delete" => delete(&request, &teacher, &suite.name, &form).await,
                _ => return Err(Form::unknown_action()),
            };
            return or_the_form_again(&request, &form, done).await;
        }
    };
    request.run_in_background(title, |request, counter| async move {
        let done = async {
            let checked = match form.action() {
                "move" => return versions::move_assignments(&request, &suite, &form, &counter).await,
                "mend" => return checks::add_missing_tests(&request, &teacher, &suite.name).await,
                "audit" => {
                    let audit = teacher.audit(&suite.name, false).await?;
                    let may_change = teacher.right_to(&suite.name).await? >= Some(ProblemRight::Edit);
                    checks::audit_section(&suite, teacher.package(&suite).await?.as_ref(), &audit, may_change)
                }
                _ => checks::verify(&teacher, &suite.name, &counter).await?,
            };
            page(&request, &form, Some(checked)).await.map(Reply::Page)
        };
        or_the_form_again(&request, &form, done.await).await
    })
}

async fn or_the_form_again(request: &StaffRequest, form: &Form, done: Result<Reply>) -> Result<Reply> {
    match done {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(request, &form.refusing(error)?, None).await),
    }
}

async fn tag(request: &StaffRequest, teacher: &Teacher, name: &SuiteName, form: &Form) -> Result<Reply> {
    let tags = teacher.set_tags(name, &[form.text("tags").into()]).await?;
    request.done(links::suite(name), &format!("The problem now has {}", count(tags.len(), "tag")), &[])
}

async fn copy(request: &StaffRequest, teacher: &Teacher, name: &SuiteName, form: &Form) -> Result<Reply> {
    let copy =
        teacher.copy_problem(name, form.required("name", SuiteName::new)?).await.map_err(blame("name"))?;
    request.done(links::suite(&copy.suite.name), &format!("This is your copy of {name}"), &[])
}

async fn delete(request: &StaffRequest, teacher: &Teacher, name: &SuiteName, form: &Form) -> Result<Reply> {
    let versions = teacher.delete_suite(name.clone(), true, "").await?;
    let touches = html! { p { "This erases its " (count(versions, "version")) ", with all their tests. No assignment uses it. It cannot be undone." } };
    let question =
        Question { title: &format!("Delete {name}?"), touches, yes: "Delete it", back: links::suite(name) };
    if let Some(asking) = request.ask_first_about(form, versions.to_string(), question).await? {
        return Ok(asking);
    }
    teacher.delete_suite(name.clone(), false, "").await?;
    request.done(links::to("/problems"), &format!("Deleted {name}"), &[])
}

pub async fn statement_file(request: StaffRequest) -> Result<Response> {
    let file = request.asked.text("file");
    Ok(file_of_a_statement(
        file,
        request.staff.statement_file(&Scope::Suite(request.suite_name()?), None, file).await?,
    ))
}
