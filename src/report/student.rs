//! The page that one student is handed back.

use maud::{Markup, html};

use super::run::{ShownRun, run_section};
use super::{optional, page};
use crate::model::text::{how_late, printable};
use crate::model::{AssignmentName, Mark, MarkStatus};

/// `mark` is their mark, or else why they may not see it yet. `commented` is work of theirs that does not count.
pub fn student_page(
    assignment: &AssignmentName,
    whose: &str,
    mark: Result<&Mark, &str>,
    counted: &[ShownRun],
    commented: &[ShownRun],
) -> String {
    let heading = if mark.is_ok_and(|mark| !mark.runs.is_empty()) { "Your work" } else { "Your latest work" };
    let body = html! {
        @match mark {
            Ok(mark) => (mark_section(mark)),
            Err(why) => p.hint { "There is no mark to show yet, since " (why) "." },
        }
        @for shown in counted { (work_section(heading, shown)) }
        @for shown in commented { (work_section("Comments on other work", shown)) }
    };
    page(&format!("{assignment}: {whose}"), body)
}

fn work_section(heading: &str, shown: &ShownRun) -> Markup {
    html! { section {
        h2.work { (heading) @if let Some(part) = &shown.run.suite { " for " (part) } }
        (run_section(shown))
    } }
}

fn mark_section(mark: &Mark) -> Markup {
    html! {
        p.lead { @match (mark.score, mark.status) {
            (Some(score), _) => { "Mark: " strong { (score) "/" (mark.max_score) } },
            (None, MarkStatus::Missing) => "No work that counts was handed in.",
            (None, MarkStatus::Excused) => "You are excused from this.",
            (None, _) => "There is no mark yet.",
        } }
        @if let (Some(seconds), true) = (mark.late_seconds, mark.parts.is_empty()) { p.aside { (how_late(seconds)) } }
        @if let Some(note) = &mark.student_note { p.hint { (printable(note)) } }
        @if !mark.parts.is_empty() { table {
            tr { th { "Part" } th { "Score" } th { "Out of" } th {} }
            @for part in &mark.parts { tr {
                td { (part.part) }
                td { (part.score_or_status()) }
                td { (part.max_score) }
                td { (optional(part.late_seconds.map(how_late))) }
            } }
        } }
    }
}
