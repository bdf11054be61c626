//! The list of problems, and adding one from files.

use axum::extract::Request;
use maud::{Markup, html};
use strum::IntoEnumIterator;

use super::fields::hidden;
use super::form::Form;
use super::home::{Step, steps};
use super::problem::about::{about, to_set};
use super::problem::versions::after_saving;
use super::problem_uploads::{add_fresh, add_problem, add_suite, chosen_name};
use super::staff_request::{Reply, StaffRequest, refused};
use super::{links, problem_settings};
use crate::model::text::printable;
use crate::model::{KeptSetting, Result, SuiteName};
use crate::problems::built_in::built_in_suites;
use crate::report::wide_table;
use crate::web::layout::Page;

/// With `replace` in the address, this is the form for a corrected version of that problem.
pub async fn list(request: StaffRequest) -> Result<Page> {
    let replaced = request.asked.text("replace");
    page(&request, &Form::default().with("do", "problem").with("name", replaced).with("replace", replaced))
        .await
}

async fn table(request: &StaffRequest) -> Result<Markup> {
    let teacher = request.teacher()?;
    let wanted = request.asked.text("tag");
    let mut problems = Vec::new();
    for suite in teacher.suites("", i64::MAX).await? {
        let tags = teacher.tags(&suite.name).await?;
        if wanted.is_empty() || tags.iter().any(|tag| tag == wanted) {
            problems.push((teacher.problem_title(&suite.name).await?, suite, tags));
        }
    }
    problems.sort_by_key(|(title, suite, _)| (suite.built_in, title.to_lowercase()));
    let rows = html! { @for (title, suite, tags) in &problems { tr {
        td.text {
            a href=(links::suite(&suite.name)) { (printable(title)) }
            @if title != suite.name.as_str() { " " span.aside { (suite.name) } }
        }
        td.text { @for tag in tags { a.badge href=(links::to("/problems").with("tag", tag)) { (tag) } " " } }
        td.text { (about(suite)) }
        td { (crate::scoring::max_score(&suite.groups)) }
        td { a.button href=(to_set(&suite.name)) { "Set it" span.unseen { ": " (printable(title)) } } }
    } } };
    Ok(html! {
        @if !wanted.is_empty() { p { "These are the problems with the tag " strong { (printable(wanted)) } ". " a href="/problems" { "Show all problems" } } }
        (wide_table(&["Problem", "Tags", "Tests", "Points", "For a class"], rows))
    })
}

fn upload_fields(form: &Form) -> Markup {
    let unchosen = [
        "The default: line by line, unless the files or an earlier version say otherwise",
        "The default: as in the earlier version, or else ignored (checked in contest packages and exact comparisons)",
    ];
    html! {
        (form.field("files", "The problem's files").help("A zip with a statement.md and the tests: inputs with their answers, a calls.txt, or unittest, pytest or JUnit files. Exercism exercises and Kattis, CMS, Polygon and DMOJ packages work too").files_or_folder())
        (form.field("solution", "A solution").help("Optional. It makes any answers that are missing, and finds small failing inputs for students").file())
        (form.field("generator", "A generator").help("Optional. It makes failing inputs where the tests have no simple shape").file())
        (problem_settings::checking(form, unchosen))
        (plan_fields(form, "Optional. A total such as 10, which the tests share, or one number for each subtask, such as 25, 25, 50"))
    }
}

async fn page(request: &StaffRequest, form: &Form) -> Result<Page> {
    let teacher = request.teacher()?;
    let own = form.of("problem");
    if let Ok(name) = SuiteName::new(own.text("replace")) {
        let body = html! {
            p.prose { "The files become the next version of this problem. It keeps every setting that you leave empty. Assignments stay on their version until you move them." }
            (own.post(&links::to("/problems"), html! {
                (hidden("replace", &name))
                (upload_fields(&own))
                div.actions { button.primary { "Upload the corrected version" } a.button href=(links::suite(&name)) { "Cancel" } }
            }))
        };
        return request.page(&format!("Correct {}", teacher.problem_title(&name).await?), body).await;
    }
    let cases = form.of("suite");
    let fresh = form.of("fresh");
    let section = |form: &Form, title: &str, fields: Markup| {
        html! {
            details.adding open[form.fault.is_some()] { summary { (title) } (form.post(&links::to("/problems"), fields)) }
        }
    };
    let body = html! {
        (steps(request, Some(Step::Problem)).await?)
        p.actions {
            a.button.primary href=(links::editor(None)) { "Write an exercise" }
            a.button href="/library" { "Choose from the library" }
        }
        (table(request).await?)
        h2 { "Add from files" }
        (section(&own, "A problem of your own", html! { (upload_fields(&own)) button.primary { "Add the problem" } }))
        (section(&cases, "Your own tests for snap or clash", html! {
            (cases.field("files", "The tests").help("A zip of inputs, or a spreadsheet or JSON list of them").files_or_folder())
            (plan_fields(&cases, "Optional. One number for each subtask, such as 25, 25, 50. A subtask's points need all of its tests to pass"))
            button.primary { "Add the tests" }
        }))
        (section(&fresh, "A built-in problem with new hidden tests", html! {
            p.prose { "Anybody can read the built-in problems' tests, so make new ones for an assignment that counts." }
            (fresh.field("from", "Based on").one_of(built_in_suites().map(|(_, suite)| (suite.name, suite.name))))
            (fresh.field("name", "Name").line())
            button.primary { "Make the tests" }
        }))
    };
    request.page("Problems", body).await
}

fn plan_fields(form: &Form, points: &str) -> Markup {
    let each_setting =
        KeptSetting::iter().map(|setting| (setting.to_string(), format!("Reset {}", setting.title())));
    let resets = [(String::new(), "None".to_owned())].into_iter().chain(each_setting);
    html! {
        @if form.is_on("replace") { (hidden("name", form.text("replace"))) }
        @else { (form.field("name", "Name").help("If you leave it empty, the file's name is used").line()) }
        (problem_settings::limits(form, points))
        (form.field("reset", "Settings to reset").help("For a new version: what not to keep from the previous one").one_of(resets))
    }
}

/// Files with a name that is in use may be a correction, or may have nothing to do with that problem.
async fn ask_before_replacing(request: &StaffRequest, form: &Form) -> Result<Option<Reply>> {
    let teacher = request.teacher()?;
    let Ok(name) = chosen_name(form) else { return Ok(None) };
    if form.text("replace") == name.as_str() || teacher.problem_source(&name).await?.is_none() {
        return Ok(None);
    }
    let suite = teacher.suite(&name, None).await?;
    if suite.built_in {
        return Ok(None);
    }
    let body = html! {
        p.prose {
            "You already have a problem named " (name) ": "
            a href=(links::suite(&name)) { (printable(&teacher.problem_title(&name).await?)) } ", with " (about(&suite))
            ". If these files correct it, save them as its next version. If they are a different problem, give it another name."
        }
        (form.clone().with("replace", &name).again("/problems", html! { button.primary name="sure" value="on" { "Save as version " (suite.version + 1) } }))
        (form.again("/problems", html! {
            (Form::default().field("name", "Another name").line())
            button { "Add it as a new problem" }
        }))
    };
    Ok(Some(Reply::Page(request.page(&format!("Is this a new version of {name}?"), body).await?)))
}

pub async fn add(request: StaffRequest, incoming: Request) -> Result<Reply> {
    request.teacher()?;
    let form = Form::read(&request, incoming).await?;
    if !["problem", "suite", "fresh"].contains(&form.action()) {
        return Err(Form::unknown_action());
    }
    if let Some(question) = ask_before_replacing(&request, &form).await? {
        return Ok(question);
    }
    request.run_in_background("Checking and saving the problem", |request, counter| async move {
        let added = match form.action() {
            "problem" => add_problem(&request, &form).await,
            "suite" => add_suite(&request, &form, &counter).await,
            _ => add_fresh(&request, &form).await,
        };
        match added {
            Ok((name, what, notes)) => {
                let notes = form.uploads.unprefixed_notes(&notes);
                form.release(&request);
                after_saving(&request, &name, &what, &notes, &counter).await
            }
            Err(error) => refused(page(&request, &form.refusing(error)?).await),
        }
    })
}
