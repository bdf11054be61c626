//! The students by part and subtask.

use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::view::View;
use crate::model::text::count;
use crate::model::{Grid, GridRow, GroupResult, MarkStatus};
use crate::report::{group_name, judged, mark_note, obstacle, optional};
use crate::web::staff::people::{person, score_or_status};

/// A part with more groups than this is shown by its score alone.
const MOST_GROUPS: usize = 12;

fn shown_groups(groups: &[String]) -> &[String] {
    if groups.len() > MOST_GROUPS { &[] } else { groups }
}

/// With no `view`, it is for the projector, and has nothing that tells whose a row is.
pub fn render(grid: &Grid, rows: &[&GridRow], view: Option<&View>, zone: &TimeZone) -> Markup {
    let name = &grid.assignment.name;
    let has_parts = grid.groups.len() > 1;
    let here = view.map(|view| view.address(name));
    let sorting = |title: &str, order: &str| {
        let is_current = view.is_some_and(|view| view.0.text("sort") == order);
        html! { @match &here {
            Some(here) => a href=(here.clone().with("sort", order)) aria-current=[is_current.then_some("true")] { (title) },
            None => (title),
        } }
    };
    let by_mark = if view.is_some_and(|view| view.0.text("sort") == "lowest") { "highest" } else { "lowest" };
    html! { div #rows.wide tabindex="0" { table.grid {
        thead {
            @if has_parts { tr {
                td {} @if here.is_some() { td {} }
                @for (part, groups) in grid.assignment.parts.iter().zip(&grid.groups) {
                    th.part scope="colgroup" colspan=(shown_groups(groups).len() + 1) { (part.suite) }
                }
            } }
            tr {
                @if here.is_some() { th scope="col" { (sorting("Name", "name")) " · " (sorting("Id", "")) } }
                th scope="col" { (sorting("Mark", by_mark)) " /" (grid.max_score) }
                @for groups in &grid.groups {
                    @if has_parts { th.part scope="col" { "Score" } }
                    @for group in shown_groups(groups) { th.cell scope="col" { (short_name(group)) } }
                }
                @if here.is_some() {
                    th scope="col" { (sorting("Attempts", "attempts")) }
                    th scope="col" { (sorting("Last submitted", "latest")) }
                    th scope="col" { "Progress" }
                }
            }
        }
        tbody { @for row in rows { tr.stuck[row.is_stuck() && here.is_some()] {
            @if let Some(here) = &here { th.who scope="row" {
                (person(&row.mark.student, row.mark.name.as_deref(), Some(here.clone().on("/work").with("student", &row.mark.student))))
            } }
            td { (mark(row)) }
            @for (part, groups) in row.parts.iter().zip(&grid.groups) {
                @if has_parts { td.part { (optional(part.mark.score)) } }
                @for name in shown_groups(groups) { (cell(part.groups.iter().find(|group| group.name == *name))) }
            }
            @if here.is_some() {
                td { @if row.mark.attempts > 0 { (row.mark.attempts) } }
                td.aside { (optional(row.last_handed_in.map(|when| when.to_zoned_datetime(zone.clone()).strftime("%-d %b %H:%M")))) }
                td.whereabouts { (whereabouts(grid, row)) }
            }
        } } }
    } } }
}

/// A numbered subtask is seen by its number alone, to leave room for more.
fn short_name(group: &str) -> Markup {
    let name = group_name(group);
    html! { @match name.strip_prefix("Subtask ") { Some(number) => { span.unseen { "Subtask " } (number) }, None => (name) } }
}

fn mark(row: &GridRow) -> Markup {
    html! {
        @if row.is_being_graded() { span.busy { "Grading" } }
        @else if row.mark.status == MarkStatus::Missing { span.aside { "–" } }
        @else if let (true, [only]) = (row.mark.awaits_scores(), &row.mark.parts[..]) { span.aside { (optional(only.score)) " + ?" } }
        @else { strong { (score_or_status(row.mark.score, row.mark.status)) } }
        @if row.mark.late_seconds.is_some() { " " span.late { "late" } }
    }
}

fn cell(result: Option<&GroupResult>) -> Markup {
    html! { @match result {
        Some(GroupResult { verdict, score, .. }) => td.cell title=(verdict.title()) {
            (judged(html! { (optional(score.map(|score| score.earned))) span.unseen { " " (verdict.title()) } }, *verdict))
        },
        None => td.cell {},
    } }
}

fn whereabouts(grid: &Grid, row: &GridRow) -> Markup {
    html! {
        @if row.has_not_started() { span.aside { "Not started" } }
        @else if row.is_writing() { span.aside { "Writing" } }
        @for (part, found) in row.obstacles() { div {
            @if found.has_stopped_them() { strong.late { "Stuck for " (count(found.fruitless, "attempt")) ". " } }
            (obstacle(grid, part, found))
        } }
        @if let Some(note) = row.mark.note.as_ref().filter(|_| !row.is_being_graded()) { div.aside { (mark_note(note)) } }
    }
}
