//! The page for one run.

use maud::{Markup, html};

use super::{linked, optional, outcome, page, shown_line, time, typed_text, verdict, wide_table};
use crate::model::encoding::decode;
use crate::model::text::printable;
use crate::model::{CaseResult, Comment, Run, RunId, SourceFile, Sources, Verdict};

/// Lines past this are not numbered, since each number makes the page larger.
const MOST_NUMBERED_LINES: i64 = 5000;

/// A longer list shows only the cases that failed, and only this many.
const MOST_CASES: usize = 2000;

/// Gives the address of a case's own page, if it has one.
type CaseLink = fn(RunId, &CaseResult) -> Option<String>;

/// All that is shown of one run.
pub struct ShownRun {
    pub run: Run,
    pub cases: Vec<CaseResult>,
    pub source: Option<Sources>,
    pub comments: Vec<Comment>,
}

impl ShownRun {
    pub fn title(&self) -> String {
        let run = &self.run;
        run.work()
            .map_or(format!("Run {}", run.id), |work| format!("{} on {}", work.student, work.assignment))
    }
}

pub fn run_page(shown: &ShownRun) -> String {
    page(&shown.title(), run_section("Result", shown, outcome(&shown.run, html! {}), |_, _| None))
}

/// `outcome` stands between the heading and the source.
pub fn run_section(
    heading: &str,
    ShownRun { run, cases, source, comments }: &ShownRun,
    outcome: Markup,
    link: CaseLink,
) -> Markup {
    html! { section.run {
        h2 { (heading) }
        p.aside {
            @if run.work().is_none() { "Run " (run.id) ", " }
                (time(run.work().and_then(|work| work.handed_in).unwrap_or(run.created)))
            @if let (Some(suite), Some(version), false) = (&run.suite, run.suite_version, run.has_no_tests()) { ", on version " (version) " of the problem " (suite) }
        }
        @for general in comments.iter().filter(|comment| comment.line.is_none()) { (comment(general)) }
        (outcome)
        @for file in source.iter().flat_map(Sources::files) { h3 { (printable(&file.file_name)) } (commented_source(file, comments)) }
        @if !cases.is_empty() && run.verdict != Some(Verdict::CompileError) { (case_table(run, cases, link)) }
    } }
}

pub fn comment(comment: &Comment) -> Markup {
    html! { div.comment {
        p.aside { (printable(&comment.by)) @if let Some(line) = comment.line { ", on line " (line) } }
        p { (typed_text(&comment.text)) }
    } }
}

/// Each comment stands under its line.
fn commented_source(file: &SourceFile, comments: &[Comment]) -> Markup {
    let text = decode(&file.source);
    let lines: Vec<(&str, i64)> = text.lines().zip(1..).collect();
    let on_file = || comments.iter().filter(|comment| comment.file.as_ref() == Some(&file.file_name));
    let on_line = |number: i64| on_file().filter(move |comment| comment.line == Some(number));
    html! { @for stretch in lines.split_inclusive(|(_, number)| on_line(*number).next().is_some()) {
        pre.source { @for &(line, number) in stretch {
            @if number <= MOST_NUMBERED_LINES { span data-number=(number) {} }
            (shown_line(line)) "\n"
        } }
        @for own in stretch.last().into_iter().flat_map(|(_, number)| on_line(*number)) { (comment(own)) }
    } }
}

pub fn case_table(run: &Run, cases: &[CaseResult], link: CaseLink) -> Markup {
    let shown: Vec<_> = cases
        .iter()
        .filter(|case| cases.len() <= MOST_CASES || !case.verdict.passed())
        .take(MOST_CASES)
        .collect();
    html! {
        h3 { @let (first, rest) = run.what_its_cases_are().split_at(1); (first.to_uppercase()) (rest) "s" }
        @if shown.len() < cases.len() { p.aside { "Of " (cases.len()) " tests, these are the first that did not pass." } }
        (wide_table(&["Test", "Result", "Expected", "Output", "CPU ms", "KiB", "Note"], html! {
            @for case in shown { tr {
                td { (linked(link(run.id, case), &printable(&case.name))) }
                td { (verdict(case.verdict)) }
                td.text { (beginning(case.answer.as_deref())) }
                td.text { (beginning(case.given.as_deref())) }
                td { (optional(case.cpu_ms)) }
                td { (optional(case.memory_kib)) }
                td.text { @for line in case.message.iter().chain(&case.judge_message).flat_map(|message| message.lines()) { (printable(line)) br; } }
            } }
        }))
    }
}

/// The first few lines of an output.
fn beginning(output: Option<&str>) -> Markup {
    const LINES: usize = 4;
    let lines: Vec<&str> = output.unwrap_or("").lines().take(LINES + 1).collect();
    html! { @for (place, line) in lines.iter().enumerate() {
        @if place > 0 { br; }
        @if place == LINES { "…" } @else { (printable(line)) }
    } }
}
