//! The buttons that reveal a frozen scoreboard, and that release the solution and the tests.

use axum::extract::Request;
use maud::{Markup, html};

use super::confirming::Question;
use super::fields::{hidden, steady_form};
use super::form::Form;
use super::links;
use super::moves::warning_list;
use super::staff_request::{Reply, StaffRequest, note_list};
use crate::model::text::list;
use crate::model::{Assignment, NewRelease, ReleaseOutcome, Released, Result};

/// `what` names a field of [`Released`].
pub fn button(assignment: &Assignment, what: &str, is_released: bool, [release, undo]: [&str; 2]) -> Markup {
    steady_form(
        &links::grid(&assignment.name).on("/release"),
        what,
        html! { @if is_released { (hidden("undo", "on")) button { (undo) } } @else { button { (release) } } },
    )
}

pub fn afterwards(assignment: &Assignment, is_over: bool) -> Markup {
    let Assignment { rules, released, .. } = assignment;
    html! {
        h2 { "Afterwards" }
        p.prose {
            @if rules.closes.is_none() { "This has no closing time, so it is never over. Give it one in the Settings tab when everybody has finished. " }
            @if rules.has_practice() {
                "When it is over for every class that it was set for" @if rules.exam { ", and the marks are published" }
                ", students can go on submitting for practice, with hints. That changes no mark or rank. "
            }
            @if !is_over { "You can release the solution and the tests when nobody can submit for a mark." }
        }
        div.actions {
            @if is_over || released.solution { (button(assignment, "solution", released.solution, ["Release the solution", "Hide the solution again"])) }
            @if is_over || released.tests { (button(assignment, "tests", released.tests, ["Release the tests", "Hide the tests again"])) }
        }
    }
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let teacher = request.teacher()?;
    let name = request.assignment().await?.name;
    let form = Form::read(&request, incoming).await?;
    let is = |what| form.action() == what;
    let what = Released { scoreboard: is("scoreboard"), solution: is("solution"), tests: is("tests") };
    let back = links::grid(&name).on(if what.scoreboard { "/scoreboard" } else { "/lab" });
    let things = list(what.in_words(), "and");
    let undo = form.is_on("undo");
    let new = NewRelease { assignment: name.clone(), what, undo, dry_run: true };
    let ReleaseOutcome { warnings, notes, .. } = teacher.release(new.clone()).await?;
    let question = Question {
        title: &format!("Show students {things}?"),
        touches: html! { (warning_list(&warnings)) p { "Every student of " (name) " will see " (things) " at once." } (note_list(&notes)) },
        yes: "Show them",
        back: back.clone(),
    };
    if !undo
        && let Some(asking) = request.ask_first_about(&form, warnings.len().to_string(), question).await?
    {
        return Ok(asking);
    }
    teacher.release(NewRelease { dry_run: false, ..new }).await?;
    request.done(
        back,
        &format!("Students {} see {things}", if undo { "can no longer" } else { "can now" }),
        &notes,
    )
}
