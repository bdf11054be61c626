//! The first page: the steps that an empty install leads through, and then the assignments.

use maud::{Markup, html};

use super::links::{self, Address};
use super::staff_request::StaffRequest;
use crate::model::text::list;
use crate::model::{Assignment, ClassName, Result};
use crate::report::{time, wide_table};
use crate::web::layout::Page;

/// What a new teacher has yet to do, in order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Step {
    Class,
    Problem,
    Assignment,
    Cards,
}

/// The first step that is not done, with the class that it is for. `None` once the course is under way.
pub(super) async fn next_step(request: &StaffRequest) -> Result<Option<(Step, Option<ClassName>)>> {
    let assignments = request.staff.assignments(true, "", 2).await?;
    Ok(match &assignments[..] {
        _ if !request.is_a_teacher() => None,
        [] => match request.staff.classes("", 1).await?.pop() {
            Some(class) => Some((Step::Problem, Some(class.name))),
            None => Some((Step::Class, None)),
        },
        [Assignment { class: Some(class), published: None, .. }] => {
            request.staff.code_dates(class).await?.is_empty().then(|| (Step::Cards, Some(class.clone())))
        }
        _ => None,
    })
}

fn address_of(step: Step, class: Option<&ClassName>) -> Address {
    match (step, class) {
        (Step::Problem, _) => links::to("/problems"),
        (Step::Assignment, _) => links::to("/assignment"),
        (Step::Cards, Some(class)) => links::students(class),
        _ => links::to("/classes"),
    }
}

/// Shown at the top of each step's page, until the last is done.
pub(super) async fn steps(request: &StaffRequest, here: Option<Step>) -> Result<Markup> {
    let Some((next, class)) = next_step(request).await? else { return Ok(html! {}) };
    let next = if here == Some(Step::Assignment) && next == Step::Problem { Step::Assignment } else { next };
    let all = [
        (Step::Class, "Make a class"),
        (Step::Problem, "Choose a problem"),
        (Step::Assignment, "Set an assignment"),
        (Step::Cards, "Print the sign-in cards"),
    ];
    Ok(html! { nav aria-label="Getting started" { ol.steps { @for (step, words) in all {
        li aria-current=[(step == next).then_some("step")] {
            @if step < next { span.pass { "✓ " } (words) }
            @else if step == next && here != Some(step) { a href=(address_of(step, class.as_ref())) { (words) } }
            @else { (words) }
        }
    } } } })
}

pub(in crate::web) async fn show(request: &StaffRequest) -> Result<Page> {
    let with_archived = request.asked.is_on("archived");
    let (archived, mut assignments): (Vec<_>, Vec<_>) = request
        .staff
        .assignments(true, "", i64::MAX)
        .await?
        .into_iter()
        .partition(|found| found.archived && !with_archived);
    // What is due last is what is being worked on.
    assignments
        .sort_by_key(|found| std::cmp::Reverse(found.rules.deadline(None).unwrap_or(jiff::Timestamp::MAX)));
    let is_new = request.is_a_teacher() && assignments.is_empty() && archived.is_empty();
    let rows = html! { @for Assignment { name, class, rules, published, parts, .. } in &assignments { tr {
        td.text { a href=(links::grid(name)) { (name) } @if rules.exam { " " span.badge { "Exam" } } }
        td.text { @if let Some(class) = class { a href=(links::class(class)) { (class) } } }
        td.text { (list(parts.iter().map(|part| &part.suite), "and")) }
        td { @if let Some(due) = rules.deadline(None) { (time(due)) } }
        td { @if published.is_some() { "Published" } @else { span.aside { "Not published" } } }
    } } };
    let body = html! {
        @if is_new { p { "Four steps, and your students can hand in their first program." } }
        (steps(request, None).await?)
        @if request.is_a_teacher() && !is_new { p.actions { a.button.primary href="/assignment" { "Set an assignment" } } }
        @if !assignments.is_empty() { (wide_table(&["Assignment", "Class", "Parts", "Due", "Marks"], rows)) }
        @else if !is_new { p { "No assignment is set for your classes just now." } }
        @if !archived.is_empty() { p { a href="/?archived=on" { "Also show those of archived classes" } } }
    };
    request.page(if is_new { "Welcome" } else { "Assignments" }, body).await
}
