//! What came of a run, with the most useful first: the cause, the input that shows it, and the score.

use maud::{Markup, html};

use super::texts::marked_texts;
use super::{MarkedText, block, marked_side_by_side, optional, pictures, sentence, verdict, wide_table};
use crate::model::paths::stem_of;
use crate::model::text::{count, printable};
use crate::model::{Counterexample, Run, SAMPLE_GROUP, VISIBLE_GROUP, Verdict};
use crate::runner::diagnostics;

/// `offer` stands under the failing input, or under the cause if there is none.
pub fn outcome(run: &Run, offer: Markup) -> Markup {
    let Some(overall) = run.verdict else {
        return html! { p.lead { @if run.is_finished() { "Grading was interrupted." } @else { "This submission is being graded." } } };
    };
    if overall.passed() && run.has_no_tests() {
        return html! { p.lead { "Submitted. There are no tests, so it will be marked by hand." } (offer) };
    }
    let score = run.score().filter(|_| !run.has_no_tests());
    // This is how a student sees a run in an exam, until the marks are published.
    let has_only_samples = run.work().is_some() && run.score().is_none() && overall != Verdict::JudgeError;
    html! {
        p.lead {
            (verdict(overall))
            @if has_only_samples && overall != Verdict::CompileError && !run.hides_cases() {
                " on the samples"
            }
            @if let Some(score) = score { " " span.aside { (score) } }
        }
        @if let Some(hint) = run.hint() { p.hint { (super::with_code(&hint.text)) } }
        @else if let Some(cause) = usual_cause(run, overall) { p.hint { (cause) } }
        @match (&run.message, overall) {
            (Some(words), Verdict::CompileError) => (compiler_words(words)),
            (Some(message), _) => @for line in message.lines() { p { (sentence(line)) } },
            (None, _) => {},
        }
        @match run.counterexample() {
            Some(example) => (failing_input("A small input that the program gets wrong", example, offer)),
            None if run.is_searching() => { p.aside.busy {
                @if overall.passed() { "Checking the program further." } @else { "Looking for a small input that the program gets wrong." }
                " The score will not change."
            } (offer) },
            None => (offer),
        }
        @if let Some(test) = run.failed_test() { (failing_input("The first hidden test that the program fails", &test.failure, html! {})) }
        @if let Some(score) = score { h3.score { "Score: " strong { (score) } } }
        @if !run.groups().is_empty() && overall != Verdict::CompileError { (subtasks(run)) }
    }
}

pub const DOES_NOT_COMPILE: &str =
    "The program could not start, because there is a mistake in its code. Fix the first error first.";

/// For a run that matches no known mistake.
fn usual_cause(run: &Run, verdict: Verdict) -> Option<&'static str> {
    run.work()?;
    Some(match verdict {
        Verdict::WrongAnswer => "At least one input got a wrong answer.",
        Verdict::NoAnswer => {
            "At least one input got no answer. A program must write its answer before it ends."
        }
        Verdict::CompileError => DOES_NOT_COMPILE,
        Verdict::RuntimeError => "The program crashed, or ended with an error code, on at least one input.",
        Verdict::TimeLimit => {
            "The program ran out of time on at least one input. Look for a loop that never ends, or a method that is too slow for the largest inputs."
        }
        Verdict::MemoryLimit => "The program needed more memory than is allowed, on at least one input.",
        Verdict::OutputLimit => {
            "The program wrote more output than is allowed. Look for output inside a loop that never ends."
        }
        _ => return None,
    })
}

/// The errors that name a line, and then all that the compiler said.
pub fn compiler_words(words: &str) -> Markup {
    let errors = diagnostics::find(words);
    html! {
        (line_errors(&errors))
        @if errors.is_empty() { (block(words)) }
        @else { details { summary { "The full error message" } (block(words)) } }
    }
}

/// Lists the compiler's errors. On a page with an editor, a script makes each error a link to its line.
pub fn line_errors(errors: &[diagnostics::Diagnostic]) -> Markup {
    html! { @if !errors.is_empty() { ul.errors { @for error in errors {
        li data-line=(error.line) data-file=(error.file) {
            strong { "Line " (error.line) @if !stem_of(&error.file).eq_ignore_ascii_case("main") { " of " (printable(&error.file)) } }
            " " span { (printable(&error.text)) }
        }
    } } } }
}

fn failing_input(
    title: &str,
    Counterexample { input, answer, given, message }: &Counterexample,
    offer: Markup,
) -> Markup {
    let mut texts = vec![MarkedText::plain("Input", input)];
    texts.extend(match (given, message) {
        (None, Some(message)) => {
            [MarkedText::plain("What happened", message), MarkedText::plain("Expected", answer)]
        }
        _ => marked_texts("Output", given.as_deref().unwrap_or(""), answer, message.as_deref()),
    });
    // A built-in problem's answer is one word, but a longer output needs the message that says where it differs.
    let is_own_problem = crate::problems::find_word(answer).is_none();
    html! {
        h3 { (title) }
        (marked_side_by_side(texts))
        @if let (Some(_), Some(message)) = (given, message.as_ref().filter(|_| is_own_problem)) { p { (sentence(message)) } }
        (offer)
        (pictures::of(input, answer))
    }
}

pub fn group_name(name: &str) -> String {
    match name {
        SAMPLE_GROUP => "Samples".into(),
        VISIBLE_GROUP => "Visible tests".into(),
        "" | "secret" | "hidden" => "Hidden tests".into(),
        _ if name.bytes().all(|byte| byte.is_ascii_digit()) => format!("Subtask {name}"),
        _ => printable(name).into(),
    }
}

fn subtasks(run: &Run) -> Markup {
    let rows = html! { @for group in run.groups() { tr {
        td { (group_name(&group.name)) }
        td.text {
            (verdict(group.verdict))
            @if group.cases > 0 { " " span.aside { "Passed " (group.passed) " of " (count(group.cases, "test")) } }
        }
        td { (optional(group.score)) }
    } } };
    wide_table(&["Subtask", "Result", "Points"], rows)
}
