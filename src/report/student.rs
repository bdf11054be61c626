//! The page that one student is handed back.

use maud::{Markup, html};

use super::run::{ShownRun, run_section};
use super::{mark_note, optional, outcome, page, wide_table};
use crate::model::text::how_late;
use crate::model::{AssignmentName, Mark, MarkStatus, VisibleMarks};

/// One student's mark in one assignment, and the work behind it, as far as they may see those.
pub struct ShownMark {
    pub assignment: AssignmentName,
    /// Their name and id.
    pub whose: String,
    pub marks: VisibleMarks,
    pub counted: Vec<ShownRun>,
    /// Work that does not count, but has comments.
    pub commented: Vec<ShownRun>,
}

pub fn student_page(shown: &ShownMark) -> String {
    page(&format!("{}: {}", shown.assignment, shown.whose), mark_section(shown, |_| html! {}))
}

/// `offer` gives what can be done with a run's failing input.
pub fn mark_section(
    ShownMark { marks, counted, commented, .. }: &ShownMark,
    offer: impl Fn(&ShownRun) -> Markup,
) -> Markup {
    let work_section = |heading: &str, shown: &ShownRun| {
        let for_part = shown.run.suite.as_ref().map(|part| format!(" for {part}")).unwrap_or_default();
        run_section(&format!("{heading}{for_part}"), shown, outcome(&shown.run, offer(shown)), |_, _| None)
    };
    let heading = if marks.current.as_ref().is_ok_and(|mark| !mark.runs.is_empty()) {
        "Your submission"
    } else {
        "Your latest submission"
    };
    html! {
        @match (&marks.published, &marks.current, marks.changed_since_publishing()) {
            (Some(published), _, Some(current)) => {
                (summary(published, "Published mark"))
                p.aside { "Your mark has changed since it was published. The published mark stays until your teacher publishes again." }
                (summary(current, "Current mark"))
            },
            (Some(_), Ok(current), None) => (summary(current, "Published mark")),
            (None, Ok(current), _) => (summary(current, "Mark")),
            (Some(published), Err(withheld), _) => {
                (summary(published, "Published mark"))
                p.hint { "Your current mark is not shown, because " (withheld.why()) "." }
            },
            (None, Err(withheld), _) => p.hint { "There is no mark to show yet, because " (withheld.why()) "." },
        }
        @for shown in counted { (work_section(heading, shown)) }
        @for shown in commented { (work_section("Comments on another submission", shown)) }
    }
}

fn summary(mark: &Mark, label: &str) -> Markup {
    html! {
        p.lead { (label) ": " @match (mark.score, mark.status) {
            (Some(score), _) => strong { (score) "/" (mark.max_score) },
            (None, MarkStatus::Missing) => "none. You have no submission that counts.",
            (None, MarkStatus::Excused) => "none. You are excused from this assignment.",
            (None, _) => "none yet.",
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
