//! One problem or suite: its statement, its cases and its audit.

use axum::extract::Request;
use axum::response::Response;
use futures_util::StreamExt;
use maud::{Markup, html};

use super::background::TaskProgress;
use super::fields::button;
use super::form::Form;
use super::home::{Step, steps};
use super::links::{self, Paging};
use super::problems::{about, to_set};
use super::staff_request::{Question, Reply, StaffRequest, note_list, refused};
use crate::model::text::{count, list, printable, shorten};
use crate::model::{Audit, MOST_AUDITED, Notes, Python, Result, Scope, Suite, SuiteName};
use crate::report::{group_name, optional, verdict, wide_table};
use crate::service::{CaseQuery, Teacher};
use crate::web::layout::Page;
use crate::web::markdown;
use crate::web::statement_file::file_of_a_statement;

const CASES_A_PAGE: usize = 100;

fn name(request: &StaffRequest) -> Result<SuiteName> {
    SuiteName::new(request.asked.text("suite"))
}

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default(), None).await
}

/// `checked` stands in the place of the audit.
async fn page(request: &StaffRequest, form: &Form, checked: Option<Markup>) -> Result<Page> {
    let teacher = request.teacher()?;
    let suite = teacher.suite(&name(request)?, None).await?;
    let Suite { name, settings, .. } = &suite;
    let here = links::suite(&suite.name);
    let is_own = suite.problems.iter().any(|problem| crate::problems::find(problem).is_err());
    let checked = match checked {
        None if !is_own && suite.cases <= MOST_AUDITED => {
            Some(audit_section(&suite, &teacher.audit(name, false).await?))
        }
        given => given,
    };
    let statement = request.staff.statement(&Scope::Suite(name.clone())).await?;
    let body = html! {
        (steps(request, Some(Step::Problem)).await?)
        ul.facts {
            li { "Version " (suite.version) ": " (about(&suite)) }
            @if let Some(ms) = settings.time_limit_ms { li { (ms as f64 / 1000.0) " s" } }
            li { (settings.memory_mib()) " MiB" }
            @if settings.lenient { li { "Lenient" } }
            @if settings.python == Some(Python::Pypy) { li { "PyPy" } }
        }
        (form.problem())
        div.actions {
            a.button.primary href=(to_set(name)) { "Set it for a class" }
            @if is_own || checked.is_none() { (button(&here, "audit", "Audit it", html! {})) }
            @if is_own { (button(&here, "verify", "Verify its example submissions", html! {})) }
            @if !suite.built_in { (button(&here, "delete", "Delete it", html! {})) }
        }
        (users(request, &suite).await?)
        @if let Some(checked) = checked { (checked) }
        h2 { "What students read" }
        details { summary { "The statement" } div.statement.prose {
            (markdown::render(&statement, &|file| here.clone().on("/suite/file").with("file", file).to_string()))
        } }
        (cases(request, &teacher, &suite).await?)
    };
    request.page(name.as_str(), body).await
}

async fn users(request: &StaffRequest, suite: &Suite) -> Result<Markup> {
    let assignments = request.staff.assignments(false, "", i64::MAX).await?;
    Ok(html! { @for assignment in &assignments { @if let Some(part) = assignment.find_part(&suite.name) { p {
        "Set as " a href=(links::grid(&assignment.name)) { (assignment.name) }
        @if part.version < suite.version { span.late { ", which stays on version " (part.version) " until you regrade it" } } "."
    } } } })
}

async fn cases(request: &StaffRequest, teacher: &Teacher, suite: &Suite) -> Result<Markup> {
    let paging = Paging::new(request.asked.text("page"), CASES_A_PAGE, suite.cases as usize);
    let wanted = CaseQuery {
        after: paging.range().start as i64,
        most: CASES_A_PAGE as i64,
        ..CaseQuery::all(suite.run)
    };
    let groups = html! { @for group in &suite.groups { tr { td.text { (group_name(&group.name)) } td { (group.cases) } td { (optional(group.points)) } } } };
    let cases = html! { @for case in teacher.run_cases(wanted).await? { tr {
        td.text { a href=(links::case(suite.run, case.sequence)) { (printable(&case.name)) } }
        td.text { (group_name(&case.group)) }
        td.text { (printable(&shorten(case.answer.as_deref().unwrap_or("").trim_end(), 40).replace('\n', " "))) }
    } } };
    Ok(html! {
        h2 { "Subtasks" }
        (wide_table(&["Subtask", "Cases", "Points"], groups))
        h2 #cases { "Cases" }
        (wide_table(&["Case", "Subtask", "Answer"], cases))
        (paging.links(&links::suite(&suite.name).at("cases")))
    })
}

fn audit_section(suite: &Suite, audit: &Audit) -> Markup {
    let rows = |caught: bool| {
        html! { @for mistake in audit.mistakes.iter().filter(|mistake| mistake.caught == caught) { tr {
            td.text { (printable(&mistake.id)) }
            td { @if caught { span.pass { "✓ Caught" } } @else { span.fail { "✗ Hole" } } }
            td.text { (printable(&mistake.text)) }
        } } }
    };
    let headings = ["Mistake", "Result", "What it is"];
    html! {
        h2 { "Audit" }
        p.prose { "There " (if audit.holes() == 1 { "is " } else { "are " }) (audit.summary()) ". A hole is a mistake that would get full marks." }
        (note_list(&audit.findings))
        @if audit.holes() > 0 {
            (wide_table(&headings, rows(false)))
            @if !suite.built_in { div.actions { (button(&links::suite(&suite.name), "mend", "Mend the holes", html! {})) } }
        }
        @if audit.holes() < audit.mistakes.len() { details { summary { "Those that it catches" } (wide_table(&headings, rows(true))) } }
    }
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let teacher = request.teacher()?;
    let suite = teacher.suite(&name(&request)?, None).await?;
    let form = Form::read(&request, incoming).await?;
    let title = match form.action() {
        "audit" | "mend" => "Auditing",
        "verify" => "Grading the example submissions",
        "delete" => {
            return match delete(&request, &teacher, &suite.name, &form).await {
                Ok(reply) => Ok(reply),
                Err(error) => refused(page(&request, &form.refusing(error)?, None).await),
            };
        }
        _ => return Err(Form::unknown_action()),
    };
    request.run_in_background(title, |request, counter| async move {
        let checked = async {
            match form.action() {
                "mend" => mend(&request, &teacher, &suite.name).await,
                "audit" => page(
                    &request,
                    &form,
                    Some(audit_section(&suite, &teacher.audit(&suite.name, false).await?)),
                )
                .await
                .map(Reply::Page),
                _ => page(&request, &form, Some(verify(&teacher, &suite.name, &counter).await?))
                    .await
                    .map(Reply::Page),
            }
        };
        match checked.await {
            Ok(reply) => Ok(reply),
            Err(error) => refused(page(&request, &form.refusing(error)?, None).await),
        }
    })
}

/// It destroys nothing: the cases go into a new version.
async fn mend(request: &StaffRequest, teacher: &Teacher, name: &SuiteName) -> Result<Reply> {
    let audit = teacher.audit(name, true).await?;
    let what = match audit.added {
        0 => "No case could be added".into(),
        added => format!("Added {}, as version {}", count(added, "case"), audit.suite_version),
    };
    let left = audit.mistakes.iter().filter(|mistake| !mistake.caught).map(|mistake| &mistake.id);
    let note = (audit.holes() > 0)
        .then(|| format!("no case within the suite's bounds was found for {}", list(left, "or")));
    request.done(links::suite(name), &what, &Notes::from_iter(note))
}

async fn verify(teacher: &Teacher, name: &SuiteName, counter: &TaskProgress) -> Result<Markup> {
    let own = teacher.own_suite(name).await?;
    let mut examples = Vec::new();
    let total = own.problem()?.package.examples.len();
    let mut graded = teacher.verify(&own).await?.boxed();
    while let Some(example) = graded.next().await {
        examples.push(example);
        counter.set(examples.len() as i64, total as i64);
    }
    let rows = html! { @for example in &examples { tr {
        td.text { (printable(&example.file)) }
        td { (verdict(example.verdict)) " " (optional(example.score)) }
        td { @if let Some(ms) = example.cpu_ms { (ms) " of " (example.time_limit_ms) " ms" } }
        td.text { @if example.ok { span.pass { "✓ Yes" } } @else { span.fail { "✗ No" } " " (optional(example.message.as_ref())) } }
    } } };
    Ok(
        html! { h2 { "Example submissions" } (wide_table(&["Example", "Result", "Slowest case", "As its folder says"], rows)) },
    )
}

async fn delete(request: &StaffRequest, teacher: &Teacher, name: &SuiteName, form: &Form) -> Result<Reply> {
    let versions = teacher.delete_suite(name.clone(), true, "").await?;
    let touches = html! { p { "This erases its " (count(versions, "version")) ", with all their cases. No assignment uses it. It cannot be undone." } };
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
        request.staff.statement_file(&Scope::Suite(name(&request)?), None, file).await?,
    ))
}
