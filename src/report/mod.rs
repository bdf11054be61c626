//! The HTML for runs, marks and classes: as self-contained pages, and in parts for the web pages.
//! maud escapes every value, so users' text stays text.

mod cards;
mod class;
mod outcome;
pub mod pictures;
mod run;
mod similar;
mod student;
mod texts;

use jiff::Timestamp;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use self::cards::{cards_page, cards_section};
pub use self::class::{ShownClass, class_page, class_section, obstacle};
pub use self::outcome::{DOES_NOT_COMPILE, compiler_words, group_name, line_errors, outcome};
pub use self::run::{ShownRun, case_table, comment, run_page, run_section};
pub use self::similar::{similar_page, similar_section};
pub use self::student::{ShownMark, mark_section, rubric, student_page};
pub use self::texts::{MarkedText, block, marked_side_by_side, output_and_answer, shown_line, side_by_side};
use crate::model::text::printable;
use crate::model::{CaseResult, Run, RunId, Verdict, zone};

pub const STYLE_SHEET: &str = include_str!("page.css");
pub const SLIDER_SCRIPT: &str = include_str!("slider.js");

/// Gives the address of a run's own page, if it has one.
type RunLink = fn(RunId) -> Option<String>;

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
                style { (PreEscaped(STYLE_SHEET)) }
            }
            body {
                main { h1 { (printable(title)) } (body) }
                script { (PreEscaped(SLIDER_SCRIPT)) }
            }
        }
    };
    page.into_string()
}

/// Shows the text as a link if there is an address, and otherwise as plain text.
fn linked(address: Option<String>, text: &str) -> Markup {
    match address {
        Some(address) => html! { a href=(address) { (text) } },
        None => html! { (text) },
    }
}

/// Shows the text in the verdict's colour, after a symbol for readers who cannot see the colour.
pub fn judged(text: impl maud::Render, verdict: Verdict) -> Markup {
    let (class, shape) = match verdict {
        _ if verdict.passed() => ("pass", "✓ "),
        Verdict::Skipped | Verdict::JudgeError => ("neither", "○ "),
        _ => ("fail", "✗ "),
    };
    html! { span class=(class) { (shape) (text) } }
}

pub fn verdict(verdict: Verdict) -> Markup {
    judged(verdict.title(), verdict)
}

/// Text that a person typed, with its line breaks and indentation.
pub fn typed_text(text: &str) -> Markup {
    html! { span.typed { (Vec::from_iter(text.lines().map(shown_line)).join("\n")) } }
}

/// A mark's note, which may end with a teacher's comment or reason of several lines.
pub fn mark_note(note: &str) -> Markup {
    if note.contains(['\n', '\t']) { typed_text(note) } else { sentence(note) }
}

/// In this machine's zone. The web pages' script puts it in the reader's.
pub fn time(time: Timestamp) -> Markup {
    let local = time.to_zoned_datetime(zone::local());
    html! { time datetime=(format!("{time:.0}")) { (local.strftime("%a %-d %b %Y, %H:%M %Z")) } }
}

/// A table that scrolls sideways on a phone, by keyboard too.
pub fn wide_table(headings: &[&str], rows: Markup) -> Markup {
    html! { div.wide tabindex="0" { table {
        thead { tr { @for heading in headings { th scope="col" { (printable(heading)) } } } }
        tbody { (rows) }
    } } }
}

pub fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| printable(&value.to_string()).into()).unwrap_or_default()
}

/// A hint, with the names that it has in backticks shown as code.
pub fn with_code(text: &str) -> Markup {
    if text.matches('`').count() % 2 == 1 {
        return html! { (text) };
    }
    html! { @for (place, part) in text.split('`').enumerate() { @if place % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// One of the service's messages, as a sentence. Its times are shown as all others are.
pub fn sentence(message: &str) -> Markup {
    let mut text = printable(message).into_owned();
    // The message of a failed call begins with that call, in backticks.
    if let Some((call, rest)) = text.strip_prefix('`').and_then(|rest| rest.split_once("` ")) {
        return html! { code { (call) } " " (rest) };
    }
    // A message may begin with an id or a file's name, which must stay as it is.
    if text.split(' ').next().is_some_and(|first| first.bytes().all(|byte| byte.is_ascii_lowercase())) {
        text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    }
    html! {
        @for word in text.split_inclusive([' ', ',', ';']) {
            @let bare = word.trim_end_matches([' ', ',', ';']);
            @if let Ok(when) = bare.parse() { (time(when)) (word[bare.len()..]) } @else { (word) }
        }
        @if !text.ends_with(['.', '?', '!']) { "." }
    }
}
