//! The list of the students whom a marker has, with those who are left at the top.

use std::collections::BTreeSet;

use maud::html;

use super::route::MarkingRoute;
use crate::model::text::printable;
use crate::model::{MarkingState, Result, is_in_section, sections_in};
use crate::report::wide_table;
use crate::web::layout::Page;
use crate::web::staff::fields::hidden;
use crate::web::staff::links;
use crate::web::staff::paging::{Paging, STUDENTS_A_PAGE};
use crate::web::staff::staff_request::StaffRequest;

pub async fn page(request: &StaffRequest, route: &MarkingRoute) -> Result<Page> {
    let assignment = request.assignment().await?;
    let name = &assignment.name;
    let tabs = links::assignment_tabs(&assignment, request.is_a_teacher(), "/marking");
    if assignment.rubric.is_empty() {
        let body =
            html! { (tabs) p { "This assignment has no rubric, so there is nothing to mark by hand." } };
        return request.page(name.as_str(), body).await;
    }
    let mut entries = request.staff.marking_queue(name).await?;
    let cells = entries.iter().flat_map(|entry| &entry.sections);
    let sections = BTreeSet::from_iter(cells.flat_map(|cell| sections_in(cell)).map(String::from));
    if let Some(section) = &route.target.section {
        entries.retain(|entry| entry.sections.iter().any(|cell| is_in_section(cell, section)));
    }
    let hides_names = route.target.hides_names;
    entries.sort_by_cached_key(|entry| (entry.state, hides_names.then(|| entry.code.clone())));
    let in_state = |state| entries.iter().filter(|entry| entry.state == state).count();
    let has_any_left = entries.iter().any(|entry| entry.state.is_left());
    let has_sections = !sections.is_empty() && !hides_names;
    let paging = Paging::new(request.asked.text("page"), STUDENTS_A_PAGE, entries.len());

    let rows = html! { @for entry in &entries[paging.range()] { tr {
        th.who scope="row" { a href=(route.to(entry)) { (printable(&route.title(entry))) } }
        td { span.late[entry.state == MarkingState::NewerWork] { (entry.state.in_words()) } }
        @if has_sections { td.text { (printable(&entry.sections.join(", "))) } }
    } } };
    let choices = [(String::new(), "All sections".to_owned())]
        .into_iter()
        .chain(sections.iter().map(|own| (own.clone(), own.clone())));
    let body = html! {
        (tabs)
        ul.tiles { @for state in [MarkingState::ToMark, MarkingState::NewerWork, MarkingState::Done, MarkingState::Missing] {
            @let students = in_state(state);
            @if students > 0 || state != MarkingState::NewerWork { li.urgent[state == MarkingState::NewerWork] { div { strong { (students) } " " (state.in_words()) } } }
        } }
        form.marking-choices action="/marking" {
            (hidden("assignment", name))
            @if sections.len() > 1 { (request.asked.field("section", "Section").one_of(choices)) }
            (request.asked.field("anonymous", "Hide names").tick())
            @if has_any_left { button.primary name="next" value="on" { "Start marking" } }
            button { "Update the list" }
        }
        @if entries.is_empty() { p { "You have no students to mark here." } }
        @else { (wide_table(&["Student", "State", "Section"][..if has_sections { 3 } else { 2 }], rows)) }
        (paging.links(&route.overview()))
    };
    request.page(name.as_str(), body).await
}
