//! The page for one run.

use maud::{Markup, html};

use super::{block, optional, page, pictures, verdict};
use crate::model::encoding::decode;
use crate::model::text::printable;
use crate::model::{CaseResult, Comment, Run, SourceFile};

/// A longer list shows only the cases that failed, and only this many.
const MOST_CASES: usize = 2000;

/// All that is shown of one run.
pub struct ShownRun {
    pub run: Run,
    pub cases: Vec<CaseResult>,
    pub source: Option<SourceFile>,
    pub comments: Vec<Comment>,
}

pub fn run_page(shown: &ShownRun) -> String {
    let run = &shown.run;
    let title = run
        .work()
        .map_or(format!("Run {}", run.id), |work| format!("{} on {}", work.student, work.assignment));
    page(&title, run_section(shown))
}

pub(super) fn run_section(ShownRun { run, cases, source, comments }: &ShownRun) -> Markup {
    html! {
        p.lead { @if let Some(score) = run.score() { strong { (score) } " " } @if let Some(outcome) = run.verdict { (verdict(outcome)) } }
        p.aside {
            "Run " (run.id) ", " (run.state) ", " (run.created.strftime("%Y-%m-%d %H:%M UTC"))
            @if let (Some(suite), Some(version)) = (&run.suite, run.suite_version) { ", on version " (version) " of the suite " (suite) }
        }
        @if let Some(message) = &run.message { (block(message)) }
        @for general in comments.iter().filter(|comment| comment.line.is_none()) { (comment(general)) }
        @if let Some(hint) = run.hint() { h2 { "Hint" } p.hint { (hint.text) } }
        @if let Some(example) = run.counterexample() {
            h2 { "A small input that the program gets wrong" }
            (block(&example.input))
            p {
                "The answer is " strong { (example.answer) } ". "
                @if let Some(given) = &example.given { "The program wrote " strong { (printable(given)) } "." }
            }
            @if let (None, Some(message)) = (&example.given, &example.message) { (block(message)) }
            (pictures::of(&example.input))
        }
        @if !run.groups().is_empty() {
            h2 { "Score by subtask" }
            div.wide { table {
                tr { th { "Group" } th { "Score" } th { "Passed" } th { "Verdict" } }
                @for group in run.groups() { tr {
                    td { (printable(&group.name)) }
                    td { (optional(group.score)) }
                    td { @if group.cases > 0 { (group.passed) " of " (group.cases) } }
                    td { (verdict(group.verdict)) }
                } }
            } }
        }
        @if let Some(file) = source { h2 { (printable(&file.file_name)) } (commented_source(file, comments)) }
        @if !cases.is_empty() { (case_table(run, cases)) }
    }
}

fn comment(comment: &Comment) -> Markup {
    html! { div.comment {
        p.aside { @if let Some(line) = comment.line { "Line " (line) ", " } (printable(&comment.by)) }
        p { @for line in comment.text.lines() { (printable(line)) br; } }
    } }
}

/// Each comment stands under its line.
fn commented_source(file: &SourceFile, comments: &[Comment]) -> Markup {
    let text = decode(&file.source);
    let lines: Vec<(&str, i64)> = text.lines().zip(1..).collect();
    let on_line = |number: i64| comments.iter().filter(move |comment| comment.line == Some(number));
    html! { @for stretch in lines.split_inclusive(|(_, number)| on_line(*number).next().is_some()) {
        (block(&Vec::from_iter(stretch.iter().map(|(line, _)| *line)).join("\n")))
        @for own in stretch.last().into_iter().flat_map(|(_, number)| on_line(*number)) { (comment(own)) }
    } }
}

fn case_table(run: &Run, cases: &[CaseResult]) -> Markup {
    let shown: Vec<_> = cases
        .iter()
        .filter(|case| cases.len() <= MOST_CASES || !case.verdict.passed())
        .take(MOST_CASES)
        .collect();
    html! {
        h2 { @if run.hides_cases() { "Samples" } @else { "Cases" } }
        @if shown.len() < cases.len() { p.aside { "Of " (cases.len()) " cases, these are the first that did not pass." } }
        div.wide { table {
            tr { th { "Case" } th { "Verdict" } th { "Answer" } th { "Given" } th { "CPU ms" } th { "KiB" } th { "Note" } }
            @for case in shown { tr {
                td { (printable(&case.name)) }
                td { (verdict(case.verdict)) }
                td { (optional(case.answer)) }
                td.text { (optional(case.given.as_ref())) }
                td { (optional(case.cpu_ms)) }
                td { (optional(case.memory_kib)) }
                td.text { @for line in case.message.iter().flat_map(|message| message.lines()) { (printable(line)) br; } }
            } }
        } }
    }
}
