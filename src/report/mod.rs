//! Self-contained HTML pages. maud escapes every value, so users' text stays text.

mod class;
mod pictures;
mod run;
mod student;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use self::class::class_page;
pub use self::run::{ShownRun, run_page};
pub use self::student::student_page;
use crate::model::text::printable;
use crate::model::{CaseResult, Run, Verdict};

/// A run with its cases.
pub struct RunWithCases {
    pub run: Run,
    pub cases: Vec<CaseResult>,
}

fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
                title { (printable(title)) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { h1 { (printable(title)) } (body) }
        }
    };
    page.into_string()
}

/// With a sign as well as a colour.
fn judged(text: impl maud::Render, verdict: Verdict) -> Markup {
    html! { span class=(if verdict.passed() { "pass" } else { "fail" }) { (if verdict.passed() { "✓ " } else { "✗ " }) (text) } }
}

fn verdict(verdict: Verdict) -> Markup {
    judged(verdict.to_string().replace('_', " "), verdict)
}

fn block(text: &str) -> Markup {
    html! { pre { @for line in text.lines() { (printable(&line.replace('\t', "    "))) "\n" } } }
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| printable(&value.to_string()).into()).unwrap_or_default()
}
