//! A student's marks as the student sees them. Staff can look at the same view.

use maud::{Markup, html};

use super::links;
use super::task::Action;
use crate::model::Run;
use crate::report::{self, ShownMark};

/// All that a student's page of marks holds. Its buttons go through `wrap`.
pub fn own_marks(shown: &ShownMark, wrap: fn(Markup) -> Markup) -> Markup {
    report::mark_section(shown, |run| wrap(offer_in_own_form(run)))
}

/// Leads from a page that has no editor to the one that has.
pub fn offer_in_own_form(run: &Run) -> Markup {
    let Some(work) = run.work() else { return html! {} };
    let task = links::part(&work.assignment, run.suite.as_ref());
    html! { form.actions method="post" action={ (task) "#outcome" } enctype="multipart/form-data" {
        input type="hidden" name="student" value=(work.student);
        @if run.counterexample().is_some() { (Action::TryFailingInput(run.id).button("Try this input")) }
        (Action::Reopen(run.id).button("Open in the editor"))
    } }
}
