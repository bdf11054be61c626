//! Lets a teacher try a problem as a student would. Nothing is stored.

use axum::Json;
use axum::extract::Request;
use maud::{Markup, html};
use serde_json::Value;

use super::about::{is_own, rendered_statement, to_set};
use super::versions;
use crate::model::text::printable;
use crate::model::{Grading, NewTry, Result, Scope, SourceFile, Suite};
use crate::report::{compiler_words, optional, sentence, verdict, wide_table};
use crate::web::failure::PageResult;
use crate::web::layout::Page;
use crate::web::replay::for_the_stepper;
use crate::web::staff::form::{Form, blame};
use crate::web::staff::links;
use crate::web::staff::staff_request::{Reply, StaffRequest, refused};
use crate::web::tried::{TryReplays, of_try};

/// How many failed tests are listed.
const FAILURES_LISTED: usize = 20;

async fn suite(request: &StaffRequest) -> Result<Suite> {
    request.teacher()?.suite(&request.suite_name()?, None).await
}

/// The program's box opens with the starter code, as a student's editor does.
pub async fn show(request: StaffRequest) -> Result<Page> {
    let suite = suite(&request).await?;
    let starter = request.staff.starter(&Scope::Suite(suite.name.clone()), None).await?;
    let first = starter.files.first().filter(|file| request.languages.of_file(&file.file_name).is_some());
    let file_name = first.map(|file| &file.file_name).or(starter.expected_files.first());
    let extension = file_name.and_then(|name| name.rsplit('.').next()).unwrap_or("py");
    let source = first.map(|file| String::from_utf8_lossy(&file.source)).unwrap_or_default();
    page(&request, &suite, &Form::default().with("language", extension).with("program", source), html! {})
        .await
}

async fn page(request: &StaffRequest, suite: &Suite, form: &Form, outcome: Markup) -> Result<Page> {
    let here = links::suite(&suite.name);
    let statement = rendered_statement(request, &suite.name).await?;
    let languages =
        request.languages.all().filter_map(|language| Some((language.extensions.first()?, &language.title)));
    let fields = html! {
        (form.field("language", "Language").one_of(languages))
        (form.field("program", "Program").help("Try a right answer, and a mistake that your students might make").code(12))
        (form.field("input", "Your own input").help("Optional. If it is empty, the visible tests are run").code(2))
        div.actions {
            button.primary name="do" value="try" { "Run it" }
            @if is_own(suite) { button name="do" value="grade" { "Grade it on every test" } }
        }
    };
    let body = html! {
        p.actions {
            a.button href=(to_set(&suite.name)) { "Set it for a class" }
            @if is_own(suite) { a.button href=(links::editor(Some(&suite.name))) { "Edit it" } }
            a.button href=(here) { "Back to the problem" }
        }
        (versions::offer_to_move(request, suite).await?)
        div.halves {
            div.statement.prose { (statement) }
            div { (form.post(&here.clone().on("/suite/try").at("outcome"), fields)) div #outcome { (outcome) } }
        }
    };
    request.page(&format!("Try {}", request.staff.problem_title(&suite.name).await?), body).await
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let suite = suite(&request).await?;
    let form = Form::read(&request, incoming).await?;
    request.run_in_background("Running the program", |request, _| async move {
        match Box::pin(run(&request, &suite, &form)).await {
            Ok(outcome) => page(&request, &suite, &form, outcome).await.map(Reply::Page),
            Err(error) => refused(page(&request, &suite, &form.refusing(error)?, html! {}).await),
        }
    })
}

async fn run(request: &StaffRequest, suite: &Suite, form: &Form) -> Result<Markup> {
    let teacher = request.teacher()?;
    let new = new_try(suite, form)?;
    if form.action() == "grade" {
        return graded(
            request,
            suite,
            &teacher.grade_on_trial(&suite.name, new.program.entry).await.map_err(blame("program"))?,
        )
        .await;
    }
    let address = links::suite(&suite.name).on("/suite/replay").to_string();
    let replays = request
        .languages
        .can_trace(&new.program.entry.file_name)
        .then_some(TryReplays { address, form: ".halves form" });
    Ok(of_try(&teacher.try_program(new).await?, own_input(form), replays.as_ref()))
}

fn own_input(form: &Form) -> Option<&str> {
    form.words("input").map(|_| form.text("input"))
}

fn new_try(suite: &Suite, form: &Form) -> Result<NewTry> {
    form.required("program", |_| Result::<()>::Ok(()))?;
    let file = |file_name: String, text: &str| SourceFile { file_name, source: text.to_owned().into() };
    let program = file(format!("main.{}", form.text("language")), form.text("program"));
    let input = own_input(form).map(|text| file("input".into(), text));
    Ok(NewTry { input, ..NewTry::new(Scope::Suite(suite.name.clone()), None, program.into()) })
}

pub async fn replay(request: StaffRequest, incoming: Request) -> PageResult<Json<Value>> {
    let suite = suite(&request).await?;
    let form = Form::read(&request, incoming).await?;
    let mut new = NewTry { test: request.asked.words("test"), trace: true, ..new_try(&suite, &form)? };
    new.input.take_if(|_| new.test.is_some());
    let own_input = own_input(&form).filter(|_| new.input.is_some());
    for_the_stepper(request.staff.try_program(new).await?, own_input)
}

async fn graded(request: &StaffRequest, suite: &Suite, grading: &Grading) -> Result<Markup> {
    let own = request.teacher()?.own_suite(&suite.name).await?;
    let failures = Vec::from_iter(
        grading.outcomes.iter().filter(|outcome| !outcome.verdict.passed()).take(FAILURES_LISTED),
    );
    let rows = html! { @for outcome in &failures { tr {
        td.text { (printable(&own.cases()[outcome.index].name)) }
        td { (verdict(outcome.verdict)) }
        td.text { @if let Some(message) = &outcome.message { (sentence(message)) } }
    } } };
    Ok(html! {
        h2 { "The score that a student would get" }
        p.lead { (verdict(grading.verdict)) " " (optional(grading.score)) }
        @if let (Some(words), true) = (&grading.message, failures.is_empty()) { (compiler_words(words)) }
        @if !failures.is_empty() {
            p.aside { "Only teachers see these details of the hidden tests." }
            (wide_table(&["Failed test", "Result", "Why"], rows))
        }
    })
}
