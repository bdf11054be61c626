//! What stands under the editor: a try's output, a question, or a submission's result.

use maud::{Markup, html};

use super::form::Action;
use crate::model::{Points, Policy, Progress, Rules, Run, SAMPLE_GROUP, Tried, Verdict, Warning};
use crate::report::time;
use crate::service::StudentAssignment;
use crate::web::links;
use crate::web::results::{self, watched};
use crate::web::tried::of_try;

/// One thing to show.
pub enum TaskOutcome {
    Tried { tried: Tried, own_input: Option<String> },
    Warned(Vec<Warning>),
}

pub fn render(outcome: &TaskOutcome, own: &StudentAssignment, again: &str) -> Markup {
    match outcome {
        TaskOutcome::Tried { tried, own_input } => of_try(tried, own_input.as_deref()),
        TaskOutcome::Warned(warnings) => question(warnings, own, again),
    }
}

fn question(warnings: &[Warning], own: &StudentAssignment, again: &str) -> Markup {
    let Rules { late_penalty, policy, .. } = own.assignment().rules;
    html! { div #question.notice.warning tabindex="-1" {
        h2 { "Not submitted yet" }
        @for warning in warnings { p { @match warning {
            Warning::Late => {
                strong { "This submission will be late." }
                @if let Some(due) = own.standing().due { " The assignment was due " (time(due)) "." }
                @if late_penalty > Points::ZERO { " Your submission will lose " (late_penalty) "% of its score." }
            },
            Warning::LastAttempt => { strong { "This is your last attempt." } " A try does not use an attempt, so you may want to try your program first." },
        } } }
        @if policy == Policy::Last && !own.submissions().is_empty() { p { "This submission will count instead of your earlier submissions, even if it scores less." } }
        div.actions { (Action::Submit(warnings.into()).button("Submit anyway")) a #not-yet.button href=(again) { "Not yet" } }
    } }
}

/// `is_in_editor` says that the editor holds this very program, so its line numbers are good there.
pub fn of_submission(
    heading: Markup,
    run: &Run,
    progress: Option<&Progress>,
    is_in_editor: bool,
    again: &str,
) -> Markup {
    let fails_a_sample = run.verdict != Some(Verdict::CompileError)
        && run.groups().iter().any(|group| group.cases > 0 && !group.verdict.passed());
    let has_samples = run.groups().iter().any(|group| group.name == SAMPLE_GROUP);
    let offer = html! {
        @if run.counterexample().is_some() { div.actions { (Action::TryFailingInput(run.id).button("Try this input")) } }
        @else if fails_a_sample { div.actions { (Action::TrySamples.button(if has_samples { "See the results on the samples" } else { "See the results on the visible tests" })) } }
    };
    let page = format!("{again}&run={}", run.id);
    html! { div data-about-editor[is_in_editor] {
        (heading)
        @match progress.filter(|_| !run.is_finished()) {
            Some(progress) => (watched(run.id, progress, &page)),
            None => {
                (results::outcome(run, offer, &page))
                p.more { a href=(links::run(run.id)) { "See this submission's code, tests and comments" } }
            },
        }
    } }
}
