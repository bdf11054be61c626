//! The page for one run.

use maud::html;

use super::{RunWithCases, block, optional, page, pictures, verdict};
use crate::model::SourceFile;
use crate::model::encoding::decode;
use crate::model::text::printable;

/// A longer list shows only the cases that failed, and only this many.
const MOST_CASES: usize = 2000;

pub fn run_page(RunWithCases { run, cases }: &RunWithCases, source: Option<&SourceFile>) -> String {
    let title = run
        .work()
        .map_or(format!("Run {}", run.id), |work| format!("{} on {}", work.student, work.assignment));
    let shown: Vec<_> = cases
        .iter()
        .filter(|case| cases.len() <= MOST_CASES || !case.verdict.passed())
        .take(MOST_CASES)
        .collect();
    let body = html! {
        p.lead { @if let Some(score) = run.score() { strong { (score) } " " } @if let Some(outcome) = run.verdict { (verdict(outcome)) } }
        p.aside {
            "Run " (run.id) ", " (run.state) ", " (run.created.strftime("%Y-%m-%d %H:%M UTC"))
            @if let (Some(suite), Some(version)) = (&run.suite, run.suite_version) { ", on version " (version) " of the suite " (suite) }
        }
        @if let Some(message) = &run.message { (block(message)) }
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
        @if let Some(file) = source { h2 { (printable(&file.file_name)) } (block(&decode(&file.source))) }
        h2 { "Cases" }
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
    };
    page(&title, body)
}
