//! The buttons that open the stepper, and the data that `stepper.js` shows.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use maud::{Markup, html};
use serde_json::{Value, json};

use super::failure::{Failure, PageResult};
use super::links::{self, Asked};
use super::{Web, tried};
use crate::model::text::printable;
use crate::model::{CaseResult, RunId, SAMPLE_GROUP, Tried, VISIBLE_GROUP, Verdict, short_test_name};
use crate::report::ShownRun;
use crate::runner::diagnostics::first_error;
use crate::runner::languages::Languages;

/// The buttons for a submission in Python: one for its failing input, and one for each visible test that it fails.
pub fn buttons_for(ShownRun { run, cases, source, .. }: &ShownRun, languages: &Languages) -> Markup {
    let can_trace = source.as_ref().is_some_and(|source| languages.can_trace(&source.entry.file_name));
    if !can_trace || run.verdict == Some(Verdict::CompileError) {
        return html! {};
    }
    let address = format!("{}/replay?", links::run(run.id));
    let is_a_visible_failure =
        |case: &&CaseResult| [SAMPLE_GROUP, VISIBLE_GROUP].contains(&&*case.group) && case.verdict.failed();
    let mut failures = cases.iter().filter(is_a_visible_failure);
    let button = |test: Option<&str>, label: Markup| {
        html! { button.needs-site-script type="button" data-replay=(links::with_test(&address, test)) { (label) } }
    };
    let first = match run.counterexample() {
        Some(_) => Some(button(None, html! { "Step through this input" })),
        None => failures
            .next()
            .map(|case| button(Some(&case.name), html! { "Step through the first failed test" })),
    };
    let others = Vec::from_iter(failures);
    html! {
        @if let Some(first) = first { (first) }
        @if !others.is_empty() { details.more-replays.needs-site-script {
            summary { "Step through another failed test" }
            div.actions { @for case in others { (button(Some(&case.name), html! { (printable(title_of(&case.name))) })) } }
        } }
    }
}

/// A unit test has a name of its own, and any other is known by its path.
fn title_of(name: &str) -> &str {
    if name.contains(".py") { short_test_name(name) } else { name }
}

pub async fn of_a_run(
    State(web): State<Web>,
    Path(id): Path<i64>,
    Query(asked): Query<Asked>,
    headers: HeaderMap,
) -> PageResult<Json<Value>> {
    let tried = web.caller(&headers).await?.replay(RunId(id), asked.test).await.map_err(Failure::of_a_run)?;
    for_the_stepper(tried, None)
}

/// `own_input` is what the program was run on, if that was not a test.
pub fn for_the_stepper(mut tried: Tried, own_input: Option<&str>) -> PageResult<Json<Value>> {
    let refusal = |why: &str| Failure::new(StatusCode::CONFLICT, why);
    if let Some(words) = &tried.compile_error {
        let error = words
            .lines()
            .rfind(|line| line.contains("Error"))
            .map_or_else(|| first_error(words), String::from);
        return Err(refusal(&format!(
            "the program cannot start, so it has no steps. Fix this first: {error}"
        )));
    }
    let mut case = tried.cases.pop().unwrap_or_default();
    let no_steps = || refusal("none of the program's lines were run, so there is nothing to step through");
    let trace = case.trace.take().filter(|trace| !trace.steps.is_empty()).ok_or_else(no_steps)?;
    Ok(Json(json!({
        "about": tried::summary_of(&case, own_input).into_string(),
        "finding": trace.finding.in_words(),
        "trace": trace,
    })))
}
