//! The page that one student is handed back.

use maud::{Markup, html};

use super::run::{ShownRun, run_section};
use super::{mark_note, optional, outcome, page, wide_table};
use crate::model::text::how_late;
use crate::model::{AssignmentName, Mark, MarkStatus, Run};
use crate::scoring::Withheld;

/// One student's mark in one assignment, and the work behind it, as far as they may see those.
pub struct ShownMark {
    pub assignment: AssignmentName,
    /// Their name and id.
    pub whose: String,
    pub mark: Result<Mark, Withheld>,
    pub counted: Vec<ShownRun>,
    /// Work that does not count, but has comments.
    pub commented: Vec<ShownRun>,
}

pub fn student_page(shown: &ShownMark) -> String {
    page(&format!("{}: {}", shown.assignment, shown.whose), mark_section(shown, |_| html! {}))
}

/// `offer` gives what can be done with a run's failing input.
pub fn mark_section(
    ShownMark { mark, counted, commented, .. }: &ShownMark,
    offer: impl Fn(&Run) -> Markup,
) -> Markup {
    let work_section = |heading: &str, shown: &ShownRun| {
        let for_part = shown.run.suite.as_ref().map(|part| format!(" for {part}")).unwrap_or_default();
        run_section(&format!("{heading}{for_part}"), shown, outcome(&shown.run, offer(&shown.run)), |_, _| {
            None
        })
    };
    let heading =
        if mark.as_ref().is_ok_and(|mark| !mark.runs.is_empty()) { "Your work" } else { "Your latest work" };
    html! {
        @match mark {
            Ok(mark) => (summary(mark)),
            Err(withheld) => p.hint { "There is no mark to show yet, since " (withheld.why()) "." },
        }
        @for shown in counted { (work_section(heading, shown)) }
        @for shown in commented { (work_section("Comments on other work", shown)) }
    }
}

fn summary(mark: &Mark) -> Markup {
    html! {
        p.lead { @match (mark.score, mark.status) {
            (Some(score), _) => { "Mark: " strong { (score) "/" (mark.max_score) } },
            (None, MarkStatus::Missing) => "No work that counts was handed in.",
            (None, MarkStatus::Excused) => "You are excused from this.",
            (None, _) => "There is no mark yet.",
        } }
        @if let (Some(seconds), true) = (mark.late_seconds, mark.parts.is_empty()) { p.aside { (how_late(seconds)) } }
        @if let Some(note) = &mark.student_note { p.hint { (mark_note(note)) } }
        @if !mark.parts.is_empty() { (wide_table(&["Part", "Score", "Out of", "Late"], html! {
            @for part in &mark.parts { tr {
                td { (part.part) }
                td { (part.score_or_status()) }
                td { (part.max_score) }
                td { (optional(part.late_seconds.map(how_late))) }
            } }
        })) }
    }
}
