//! The results of a try, for a student's editor and for a teacher who tries a problem.

use std::borrow::Cow;

use maud::{Markup, html};

use super::links;
use crate::model::text::{count, printable, shorten};
use crate::model::{Tried, TriedCase, TriedKind, VISIBLE_GROUP, Verdict, short_test_name};
use crate::report::{
    DOES_NOT_COMPILE, MarkedText, block, compiler_words, judged, line_errors, marked_side_by_side,
    output_and_answer, sentence, verdict, with_code,
};
use crate::runner::diagnostics;
use crate::scoring::{LONGEST_SAMPLE, Sample};

/// A longer call is cut short where it stands as a title.
const TITLE_BYTES: usize = 80;

/// An endless printer's whole output would freeze the page.
const SHOWN_LINES: usize = 200;

/// Where a page gets the replay of a program that has only been tried.
pub struct TryReplays {
    /// The address of the replay, which already has a query string.
    pub address: String,
    /// Selects the form that holds the program and the student's own input.
    pub form: &'static str,
}

impl TryReplays {
    /// Without a `test`, the replay is on the form's own input.
    pub fn button(&self, test: Option<&str>, label: &str) -> Markup {
        html! { button.needs-site-script type="button" data-replay=(links::with_test(&self.address, test)) data-form=(self.form) { (label) } }
    }
}

/// `replays` is present if the program can be stepped through.
pub fn of_try(tried: &Tried, own_input: Option<&str>, replays: Option<&TryReplays>) -> Markup {
    let passed = tried.passed();
    let has_failed = |case: &TriedCase| !case.verdict.is_some_and(Verdict::passed);
    let first_failure = tried.cases.iter().position(has_failed);
    let crash = first_failure.map(|place| diagnostics::find(&tried.cases[place].errors)).unwrap_or_default();
    let step_through = |test: Option<&str>| {
        html! { @if let Some(replays) = replays { div.actions { (replays.button(test, "Step through")) } } }
    };
    let cause = tried.hint.as_ref().map(|hint| hint.text.as_str()).or(tried.verdict().and_then(usual_cause));
    html! { div data-about-editor {
        h2 { @if own_input.is_some() { "A try on your input" } @else if tried.cases.first().is_some_and(is_a_visible_test) { "A try on the visible tests" } @else { "A try on the samples" } }
        p.lead { @match (tried.verdict(), own_input) {
            (Some(overall @ Verdict::CompileError), _) | (Some(overall), Some(_)) => (verdict(overall)),
            (Some(overall), None) => (judged(format!("Passed {passed} of {}", count(tried.cases.len(), if tried.cases.iter().any(is_a_visible_test) { "test" } else { "sample" })), overall)),
            (None, _) if tried.compile_error.is_some() => (verdict(Verdict::CompileError)),
            (None, _) if !crash.is_empty() => (judged("Your program crashed", Verdict::RuntimeError)),
            (None, _) => "Your program ran. There is no expected output to compare it with",
        } }
        @if let Some(cause) = cause { p.hint { (with_code(cause)) } }
        @if let Some(words) = &tried.compile_error { (compiler_words(words)) }
        @else {
            (line_errors(&crash))
            @for (place, case) in tried.cases.iter().enumerate() { @match own_input {
                Some(input) => { (case_view(case, input)) (step_through(None)) (usage(case)) },
                None => details.case open[place == first_failure.unwrap_or(0)] {
                    summary { (title_of(tried, place)) " " @if let Some(own) = case.verdict { (verdict(own)) } }
                    (case_view(case, case.input.as_deref().unwrap_or("(too long to show)")))
                    (step_through(Some(&case.name)))
                    (usage(case))
                },
            } }
        }
        p.aside { "A try does not use an attempt or earn points. Your program counts only when you submit it." }
    } }
}

/// For a failure that matches no known mistake.
pub fn usual_cause(verdict: Verdict) -> Option<&'static str> {
    Some(match verdict {
        Verdict::CompileError => DOES_NOT_COMPILE,
        Verdict::OutputLimit => {
            "The program kept on printing until it was stopped. Look for a print inside a loop that never ends."
        }
        Verdict::TimeLimit => {
            "The program was still running when its time was up. Look for a loop that never ends."
        }
        Verdict::MemoryLimit => {
            "The program used too much memory. Look for a list or a text that keeps growing."
        }
        _ => return None,
    })
}

/// The verdict, input and output that the stepper shows under a replay.
pub fn summary_of(case: &TriedCase, own_input: Option<&str>) -> Markup {
    html! {
        @if let Some(own) = case.verdict { p { (verdict(own)) } }
        (case_view(case, own_input.or(case.input.as_deref()).unwrap_or("(too long to show)")))
    }
}

fn is_a_visible_test(case: &TriedCase) -> bool {
    case.name.to_lowercase().starts_with(VISIBLE_GROUP)
}

/// A test's title, which matches its title in the statement.
fn title_of(tried: &Tried, place: usize) -> String {
    let case = &tried.cases[place];
    match (case.kind, case.input.as_deref().and_then(|input| input.lines().next_back())) {
        (TriedKind::Call, Some(call)) => return printable(&shorten(call, TITLE_BYTES)).into(),
        (TriedKind::Unit, _) => return printable(short_test_name(&case.name)).into(),
        _ => {}
    }
    let scores = is_a_visible_test(&tried.cases[place]);
    let number = tried.cases[..=place].iter().filter(|case| is_a_visible_test(case) == scores).count();
    Sample::title(scores, number)
}

fn beginning_of(text: &str) -> Cow<'_, str> {
    match text.match_indices('\n').nth(SHOWN_LINES - 1) {
        Some((end, _)) if end + 1 < text.len() && end < LONGEST_SAMPLE => {
            format!("{}\n…", &text[..end]).into()
        }
        _ => shorten(text, LONGEST_SAMPLE),
    }
}

/// The cause of a crash may be at either end of what the program wrote to standard error.
fn both_ends_of(text: &str) -> Cow<'_, str> {
    if text.len() <= LONGEST_SAMPLE {
        return text.into();
    }
    let beginning = &text[..text.floor_char_boundary(LONGEST_SAMPLE / 2)];
    format!("{beginning}\n…\n{}", &text[text.ceil_char_boundary(text.len() - LONGEST_SAMPLE / 2)..]).into()
}

fn case_view(case: &TriedCase, input: &str) -> Markup {
    let is_a_whole_run = case.kind == TriedKind::Output;
    let input = shorten(input, LONGEST_SAMPLE);
    let printed = beginning_of(&case.output);
    let file_output = case.file_output.as_deref().map(beginning_of);
    let errors = both_ends_of(&case.errors);
    // The text that stands beside the expected one.
    let (heading, result) = match (case.kind, &file_output) {
        (TriedKind::Unit, _) => ("", None),
        (TriedKind::Call, _) => ("Result", case.given.as_deref()),
        (TriedKind::Output, Some(written)) => ("Output file", Some(&**written)),
        (TriedKind::Output, None) => ("Output", Some(case.compared.as_deref().unwrap_or(&printed))),
    };
    let has_prompts = case.compared.as_ref().is_some_and(|compared| {
        file_output.is_none()
            && !case.output.trim_start().starts_with(compared.trim_start().trim_end_matches('…'))
    });
    let mut texts = Vec::new();
    if case.kind != TriedKind::Unit {
        texts.push(MarkedText::plain(if is_a_whole_run { "Input" } else { "Call" }, &input));
    }
    texts.extend(output_and_answer(
        heading,
        result,
        case.answer.as_deref(),
        case.verdict,
        case.message.as_deref(),
    ));
    if !printed.is_empty() && (!is_a_whole_run || file_output.is_some()) {
        texts.push(MarkedText::plain("Printed", &printed));
    }
    if !errors.is_empty() {
        texts.push(MarkedText::plain("Errors", &errors));
    }
    // The status of a crash says nothing that its error does not.
    let is_explained = case.verdict == Some(Verdict::RuntimeError)
        && is_a_whole_run
        && !diagnostics::find(&case.errors).is_empty();
    html! {
        @if let Some(message) = case.message.as_ref().filter(|_| !is_explained) {
            @if case.kind == TriedKind::Unit { (block(message)) } @else { p { (sentence(message)) } }
        }
        (marked_side_by_side(texts))
        @if has_prompts { details { summary { "Your prompts are left out above. Show all that was printed" } (block(&printed)) } }
    }
}

fn usage(case: &TriedCase) -> Markup {
    html! { p.aside {
        (case.cpu_ms.unwrap_or(0)) " ms, " (format!("{:.1}", case.memory_kib.unwrap_or(0) as f64 / 1024.0)) " MiB"
        @if case.is_cut || beginning_of(&case.output) != case.output { ". Only the beginning of the output is shown." }
    } }
}
