//! Regrades submissions as a background task.

use maud::html;

use super::background::TaskProgress;
use super::confirming::changed_meanwhile;
use super::form::Form;
use super::links;
use super::moves::moves_table;
use super::staff_request::{Reply, StaffRequest, note_list};
use crate::model::text::{count, list};
use crate::model::{Assignment, Move, Regrade, RegradeProgress, Regraded, Result};

/// Runs a regrade or its dry run, and reports its progress. The result keeps only the moves that change a mark.
pub async fn run(request: &StaffRequest, wanted: Regrade, counter: &TaskProgress) -> Result<Regraded> {
    let report = |progress: RegradeProgress| {
        counter.set(progress.done, progress.total);
        std::future::ready(Ok(()))
    };
    let mut regraded = request.teacher()?.regrade(wanted, report).await?;
    regraded.moves.retain(Move::changes_the_mark);
    Ok(regraded)
}

/// Regrades the assignment if the teacher has agreed to a preview on the same versions of its problems. Otherwise it
/// shows that preview.
pub async fn preview_or_regrade(
    request: StaffRequest,
    Assignment { name, parts, .. }: Assignment,
    form: Form,
    counter: TaskProgress,
) -> Result<Reply> {
    let teacher = request.teacher()?;
    let mut versions = String::new();
    for part in parts {
        versions += &format!("{} ", teacher.suite(&part.suite, None).await?.version);
    }
    let has_said_yes = form.is_on("sure");
    let force = form.is_on("force");
    let dry_run = !has_said_yes || form.text("stakes") != versions;
    let wanted = Regrade {
        scope: request.scope()?,
        all_classes: false,
        part: None,
        student: None,
        dry_run,
        force,
        began_after: None,
    };
    let Regraded { progress, parts, moves, mut notes, .. } = run(&request, wanted, &counter).await?;
    let here = links::grid(&name);
    let graded = count(progress.total, "submission");
    let moved = count(moves.len(), "mark");
    if !dry_run {
        let is_published = request.assignment().await?.published.is_some() && !moves.is_empty();
        notes.extend(is_published.then_some("students see the published marks until you publish again"));
        return request.done(here, &format!("Graded {graded} again, and {moved} changed"), &notes);
    }

    let body = html! {
        @if has_said_yes { (changed_meanwhile()) }
        p.prose { "Using " (list(&parts, "and")) ", this grades " (graded) " again, and " (moved) " would change. Earlier results stay in the history." }
        @if progress.total == 0 { p.prose { "Every submission has already been graded with the newest tests." } }
        (note_list(&notes))
        (moves_table(&Vec::from_iter(&moves)))
        (form.with("stakes", versions).with("sure", "").again(&request.address, html! {
            button.primary name="sure" value="on" { "Regrade" }
            @if !force { button name="force" value="on" { "Preview regrading every submission" } }
            a.button href=(here) { "Cancel" }
        }))
    };
    Ok(Reply::Page(request.page(&format!("Regrade {name}?"), body).await?))
}
