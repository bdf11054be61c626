//! A student's earlier submissions and drafts for one part, each of which can go back in the editor.

use maud::{Markup, html};

use super::form::Action;
use crate::model::text::{count, how_late, printable, some_of};
use crate::model::{RunId, Verdict};
use crate::report::{block, comment, time, verdict};
use crate::service::{OwnSubmission, Task};
use crate::web::links;

/// The newest few. The page of marks has them all.
const COMMENTS_SHOWN: usize = 5;

fn all(task: &Task) -> impl Iterator<Item = &OwnSubmission> {
    task.own.submissions().iter().filter(|own| own.part == task.part)
}

/// Finds a submission and its attempt number, which counts from 1 within this part.
pub fn find(task: &Task, run: RunId) -> Option<(usize, &OwnSubmission)> {
    (1..).zip(all(task)).find(|(_, own)| own.run == run)
}

pub fn render(task: &Task, again: &str) -> Markup {
    let total = all(task).count();
    html! {
        // For when a try has taken the place of its progress.
        @if let Some((_, run)) = task.submissions.iter().find(|(_, run)| !run.is_finished()) {
            div hidden data-watch={ (links::run(run.id)) "/events" } data-page=(again) data-regions="#standing, #history" {}
        }
        @if !task.comments.is_empty() {
            h2 { "Comments from your teacher" }
            @for written in task.comments.iter().rev().take(COMMENTS_SHOWN) {
                (comment(written))
                @if written.line.is_some() { p.more { a href=(links::run(written.run)) { "See it beside your code" } } }
            }
            @if task.comments.len() > COMMENTS_SHOWN { p.more { a href=(links::marks(&task.own.assignment().name)) { "See all the comments" } } }
        }
        @if total > 0 {
            h2 { "Your submissions" }
            ul.history { @for ((own, run), number) in task.submissions.iter().zip((1..=total).rev()) { li {
                div {
                    a href=(links::run(run.id)) { "Attempt " (number) } " "
                    @match run.verdict {
                        Some(overall) if overall.passed() && run.has_no_tests() => "Submitted",
                        Some(overall) => (verdict(overall)),
                        None => span.aside { "Being graded" },
                    }
                    " "
                    @match run.score() {
                        Some(_) if run.has_no_tests() => {},
                        Some(score) => strong { (score) },
                        None if task.own.mark().is_err() && !matches!(run.verdict, None | Some(Verdict::CompileError | Verdict::JudgeError)) => "on the samples",
                        None => {},
                    }
                    @if own.counts && total > 1 { " " span.badge { "Counts" } }
                    p.aside {
                        (time(own.handed_in))
                        @if let Some(partner) = &own.partner { ", by " (printable(partner)) }
                        @if let Some(seconds) = own.late_seconds { ", " (how_late(seconds)) }
                        @if let Some(kind) = own.kind.in_words() { ", " (kind) }
                        @if own.is_set_aside { ", voided by your teacher" }
                    }
                }
                (Action::Reopen(run.id).button(html! { "Reopen" span.unseen { " attempt " (number) } }))
            } } }
            @if task.submissions.len() < total { p.more { a href={ (again) "&all=true#history" } { "Show all " (total) } } }
        }
        @if !task.earlier_drafts.is_empty() {
            h2 { "Earlier drafts" }
            ul.history { @for draft in &task.earlier_drafts { li {
                div {
                    (count(draft.lines, "line")) @if let Some(language) = task.all_languages.of_file(&draft.file_name) { " of " (language.title) }
                    @if !draft.other_files.is_empty() { " in " (printable(&draft.file_name)) ", with " (printable(&some_of(&draft.other_files))) }
                    p.aside { (time(draft.saved)) }
                    details { summary { "Preview" span.unseen { " of the draft from " (time(draft.saved)) } } div.scroll tabindex="0" { (block(&draft.preview)) } }
                }
                (Action::Restore(draft.id).button(html! { "Reopen" span.unseen { " the draft from " (time(draft.saved)) } }))
            } } }
        }
    }
}
