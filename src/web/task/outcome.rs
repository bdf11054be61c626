//! What stands under the editor: a try's output, a question, or a submission's result.

use maud::{Markup, html};

use super::console;
use super::form::Action;
use crate::model::text::count;
use crate::model::{
    Limits, Points, Progress, Rules, Run, SAMPLE_GROUP, Standing, TaskName, Tried, Verdict, Warning,
};
use crate::report::time;
use crate::service::Task;
use crate::web::links;
use crate::web::results::{self, watched};
use crate::web::tried::{TryReplays, of_try};

/// What is shown under the editor in place of the latest submission's result.
pub enum TaskOutcome {
    Tried { tried: Tried, own_input: Option<String>, can_trace: bool },
    Console { id: String, can_trace: bool },
    Warned(Vec<Warning>),
}

pub fn render(outcome: &TaskOutcome, task: &Task, name: &TaskName, limits: Limits) -> Markup {
    let replays = TryReplays { address: links::try_replay(name), form: "#work" };
    match outcome {
        TaskOutcome::Tried { tried, own_input, can_trace } => {
            of_try(tried, own_input.as_deref(), can_trace.then_some(&replays))
        }
        TaskOutcome::Console { id, can_trace } => {
            let step_through = html! { @if *can_trace && !task.takes_calls {
                div.actions { (replays.button(None, "Step through with the same input")) }
            } };
            let if_silent = match task.takes_calls {
                true => {
                    "Nothing was printed, because Run does not call your functions or classes. To test a function, add a line at the end that calls it and prints the result, or use the Try button."
                }
                false => {
                    "Your program did not print anything. If its code is inside a function, check that something calls that function."
                }
            };
            console::render(id, step_through, if_silent, limits)
        }
        TaskOutcome::Warned(warnings) => question(warnings, task, &links::task(name)),
    }
}

fn question(warnings: &[Warning], task: &Task, again: &str) -> Markup {
    let own = &task.own;
    let own_part = own.standing().part(&task.part);
    html! { div #question.notice.warning tabindex="-1" {
        h2 { "Not submitted yet" }
        @for warning in warnings { p { @match warning {
            Warning::Late => {
                strong { "This submission will be late." }
                @if let Some(due) = own.standing().due { " The assignment was due " (time(due)) "." }
                (cost_of_lateness(own.standing(), &own.assignment().rules))
                @if !own.standing().partners.is_empty() { " It counts as late for everybody in your group." }
            },
            Warning::LastAttempt => { strong { "This is your last attempt." } " A try does not use an attempt, so you may want to try your program first." },
            Warning::ReplacesAScore => {
                strong { "Only your last submission counts." }
                " This one will replace "
                @match own_part.and_then(|part| Some((part.score?, part.max_score))) {
                    Some((score, most)) => { "your score of " (score) "/" (most) },
                    None => "the earlier submission",
                }
                ", even if it scores less."
            },
        } } }
        div.actions { (Action::Submit(warnings.into()).button("Submit anyway")) a #not-yet.button href=(again) { "Not yet" } }
    } }
}

/// What a submission that is made now costs, if it is the one that counts.
fn cost_of_lateness(standing: &Standing, rules: &Rules) -> Markup {
    let seconds_late = standing.due.map_or(0, |due| standing.as_of.as_second() - due.as_second());
    let cost = rules.late_cost(seconds_late, standing.late_days.map_or(0, |days| days.available));
    html! {
        @if let Some(days) = standing.late_days.filter(|_| cost.late_days > 0) {
            @let left = days.left + days.spent_here - cost.late_days;
            " It will use " (count(cost.late_days, "late day")) ", and leave you " (left.max(0)) " for the rest of the term."
            @if left < 0 { " That takes " (count(-left, "day")) " from an assignment that is due later, so your mark there may go down." }
        }
        @if cost.penalty > Points::ZERO {
            " Your submission will lose " (cost.penalty) "% of its score"
            @if standing.unpublished_points > Points::ZERO { ", including the points that are marked by hand" } "."
        }
    }
}

/// `is_in_editor` says that the editor holds this very program, so its line numbers are good there.
pub fn of_submission(
    heading: Markup,
    run: &Run,
    progress: Option<&Progress>,
    is_in_editor: bool,
    replays: Markup,
    again: &str,
) -> Markup {
    let fails_a_sample = run.verdict != Some(Verdict::CompileError)
        && run.groups().iter().any(|group| group.cases > 0 && !group.verdict.passed());
    let has_samples = run.groups().iter().any(|group| group.name == SAMPLE_GROUP);
    let offer = html! {
        @if run.counterexample().is_some() { div.actions { (Action::TryFailingInput(run.id).button("Try this input")) (replays) } }
        @else if fails_a_sample { div.actions { (Action::TrySamples.button(if has_samples { "See the results on the samples" } else { "See the results on the visible tests" })) (replays) } }
    };
    let page = format!("{again}&run={}", run.id);
    html! { div data-about-editor[is_in_editor] {
        (heading)
        @match progress.filter(|_| !run.is_finished()) {
            Some(progress) => (watched(run.id, progress, &page)),
            None => {
                (results::outcome(run, offer, &page))
                p.more { a href=(links::run(run.id)) { "See this submission's code" @if !run.has_no_tests() { ", tests" } " and comments" } }
            },
        }
    } }
}
