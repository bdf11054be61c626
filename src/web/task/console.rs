//! The console under the editor, and the two requests by which `console.js` reads it and types into it.

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::text::in_minutes_or_seconds;
use crate::model::{ConsoleEnding, ConsoleEvent, ConsoleInput, Error, Limit, Limits, Result, Verdict};
use crate::report::{compiler_words, judged, line_errors, sentence, verdict, with_code};
use crate::runner::diagnostics;
use crate::service::ConsoleUpdate;
use crate::web::Web;
use crate::web::failure::{Failure, PageResult};
use crate::web::tried::usual_cause;

/// A read that has nothing to report is answered after this long, before a proxy would give it up.
const LONGEST_READ: Duration = Duration::from_secs(20);

/// `after_its_end` is shown once the program has run.
pub fn render(id: &str, after_its_end: Markup, if_silent: &str, limits: Limits) -> Markup {
    let idle_time = in_minutes_or_seconds(Duration::from_secs(limits.get(Limit::ConsoleIdleSeconds) as u64));
    html! { section #console data-address={ "/console?id=" (id) } data-about-editor aria-label="Console" {
        div.title {
            h2 { "Console" }
            span #console-buttons {
                button #end-input type="button" { "End the input" }
                button #stop type="button" { "Stop" }
            }
        }
        div #screen tabindex="0" role="group" aria-label="What your program prints" {
            span #printed role="log" {}
            span #unsent {}
            input #line form="no-form" aria-label="Type your answer, and press Enter" maxlength="4000" size="14"
                autocomplete="off" autocapitalize="off" autocorrect="off" spellcheck="false" enterkeyhint="send";
        }
        p #console-state.aside role="status" { "Starting…" }
        p #console-limits.aside { "The program is stopped if it prints a very large amount, or if you type nothing for " (idle_time) "." }
        div #console-ending {}
        template #if-silent { p.hint { (with_code(if_silent)) } }
        template #after-its-end { (after_its_end) }
    } }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ConsoleQuery {
    id: String,
    /// How many events the page has had.
    seen: usize,
}

pub async fn read(
    State(web): State<Web>,
    Query(asked): Query<ConsoleQuery>,
    headers: HeaderMap,
) -> PageResult<Json<Value>> {
    let student = web.caller(&headers).await?.student()?;
    let console = student.console(&asked.id)?;
    let reading = async { Ok(tokio::time::timeout(LONGEST_READ, console.read(asked.seen)).await.ok()) };
    let Some(ConsoleUpdate { events, seen, ending }) = web.service.tasks().unless_stopped(reading).await?
    else {
        return Ok(Json(json!({"events": [], "seen": asked.seen})));
    };
    let as_json = |event: &ConsoleEvent| json!({"kind": event.kind(), "text": event.text()});
    let is_normal = matches!(&ending, Some(Ok(ending)) if *ending == ConsoleEnding::default());
    let ending =
        ending.map(|ending| json!({"html": how_it_ended(ending).into_string(), "isNormal": is_normal}));
    Ok(Json(json!({"events": Vec::from_iter(events.iter().map(as_json)), "seen": seen, "ending": ending})))
}

fn how_it_ended(ending: Result<ConsoleEnding>) -> Markup {
    let ConsoleEnding { verdict: failure, message, errors, hint, .. } = match ending {
        Ok(ending) => ending,
        Err(error) => return html! { p.notice.bad { (Failure::from(error).message) } },
    };
    let message = message.unwrap_or_default();
    let crash = diagnostics::find(&errors);
    let advice = failure.and_then(usual_cause).or(message.contains("SIGSEGV").then_some(
        "The program used memory that does not belong to it. Look for a missing & in scanf, an index that is too large, or a function that calls itself without end.",
    ));
    html! {
        @match failure {
            None if message.is_empty() => p.ending { "Your program has finished." },
            None => p.ending { (sentence(&message)) },
            Some(Verdict::RuntimeError) => p.ending { (judged("Your program crashed", Verdict::RuntimeError)) },
            Some(other) => p.ending { (verdict(other)) },
        }
        @if let Some(text) = hint.as_ref().map(|hint| hint.text.as_str()).or(advice) { p.hint { (with_code(text)) } }
        @match failure {
            None => {},
            Some(Verdict::CompileError) => (compiler_words(&message)),
            // The hint or the advice has said it in plainer words.
            Some(Verdict::TimeLimit | Verdict::OutputLimit) => {},
            Some(_) if crash.is_empty() => p.aside { (sentence(&message)) },
            Some(_) => (line_errors(&crash)),
        }
    }
}

/// What the page sends.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    /// How many inputs it has sent before these.
    earlier: usize,
    /// A null is the end of the input.
    lines: Vec<Option<String>>,
    stop: bool,
}

pub async fn type_in(
    State(web): State<Web>,
    Query(asked): Query<ConsoleQuery>,
    headers: HeaderMap,
    body: Bytes,
) -> PageResult<StatusCode> {
    let console = web.caller(&headers).await?.student()?.console(&asked.id)?;
    let Typed { earlier, lines, stop } = serde_json::from_slice(&body)
        .map_err(|_| Error::invalid("form", "this site does not recognise the form"))?;
    if stop {
        console.stop();
    } else {
        let as_input = |line: Option<String>| line.map_or(ConsoleInput::EndOfInput, ConsoleInput::Line);
        console.type_in(earlier, lines.into_iter().map(as_input).collect())?;
    }
    Ok(StatusCode::NO_CONTENT)
}
