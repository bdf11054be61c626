//! The results of a try, for a student's editor and for a teacher who tries a problem.

use maud::{Markup, html};

use crate::model::text::{count, printable, shorten};
use crate::model::{Tried, TriedCase, TriedKind, VISIBLE_GROUP, Verdict, short_test_name};
use crate::report::{block, compiler_words, judged, line_errors, sentence, side_by_side, verdict, with_code};
use crate::runner::diagnostics;
use crate::scoring::Sample;

/// A longer call is cut short where it stands as a title.
const TITLE_BYTES: usize = 80;

pub fn of_try(tried: &Tried, own_input: Option<&str>) -> Markup {
    let passed = tried.passed();
    let first_failure = tried.cases.iter().position(|case| !case.verdict.is_some_and(Verdict::passed));
    let crash = first_failure.map(|place| diagnostics::find(&tried.cases[place].errors)).unwrap_or_default();
    html! { div data-about-editor {
        h2 { @if own_input.is_some() { "A try on your input" } @else if tried.cases.first().is_some_and(is_a_visible_test) { "A try on the visible tests" } @else { "A try on the samples" } }
        p.lead { @match (tried.verdict(), own_input) {
            (Some(overall @ Verdict::CompileError), _) | (Some(overall), Some(_)) => (verdict(overall)),
            (Some(overall), None) => (judged(format!("Passed {passed} of {}", count(tried.cases.len(), if tried.cases.iter().any(is_a_visible_test) { "test" } else { "sample" })), overall)),
            (None, _) => "Your program ran. There is no expected output to compare it with",
        } }
        @if let Some(hint) = &tried.hint { p.hint { (with_code(&hint.text)) } }
        @if let Some(words) = &tried.compile_error { (compiler_words(words)) }
        @else {
            @if own_input.is_none() { (line_errors(&crash)) }
            @for (place, case) in tried.cases.iter().enumerate() { @match own_input {
                Some(input) => (case_view(case, input, line_errors(&crash))),
                None => details.case open[place == first_failure.unwrap_or(0)] {
                    summary { (title_of(tried, place)) " " @if let Some(own) = case.verdict { (verdict(own)) } }
                    (case_view(case, case.input.as_deref().unwrap_or("(too long to show)"), html! {}))
                },
            } }
        }
        p.aside { "A try does not use an attempt or earn points. Your program counts only when you submit it." }
    } }
}

fn is_a_visible_test(case: &TriedCase) -> bool {
    case.name.to_lowercase().starts_with(VISIBLE_GROUP)
}

/// As the statement calls it.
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

fn case_view(case: &TriedCase, input: &str, errors: Markup) -> Markup {
    let is_a_whole_run = case.kind == TriedKind::Output;
    let shows_no_output = is_a_whole_run && case.file_output.is_none();
    let texts = [
        (if is_a_whole_run { "Input" } else { "Call" }, Some(input).filter(|_| case.kind != TriedKind::Unit)),
        ("Result", case.given.as_deref().filter(|_| case.kind == TriedKind::Call)),
        (
            if is_a_whole_run { "Output" } else { "Printed" },
            Some(&*case.output).filter(|output| !output.is_empty() || shows_no_output),
        ),
        ("Output file", case.file_output.as_deref()),
        ("Expected", case.answer.as_deref()),
        ("Errors", Some(&*case.errors).filter(|errors| !errors.is_empty())),
    ];
    html! {
        @if let Some(message) = &case.message {
            @if case.kind == TriedKind::Unit { (block(message)) } @else { p { (sentence(message)) } }
        }
        (errors)
        (side_by_side(texts.into_iter().filter_map(|(heading, text)| Some((heading, text?)))))
        p.aside {
            (case.cpu_ms.unwrap_or(0)) " ms, " (format!("{:.1}", case.memory_kib.unwrap_or(0) as f64 / 1024.0)) " MiB"
            @if case.is_cut { ". The program wrote more than can be shown." }
        }
    }
}
