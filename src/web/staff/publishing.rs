//! Publishes an assignment's marks, takes them back, and regrades it.

use axum::extract::Request;
use maud::{Markup, html};

use super::background::TaskProgress;
use super::fields::button;
use super::form::Form;
use super::links;
use super::moves::{moves_table, warning_list};
use super::staff_request::{Question, Reply, StaffRequest, changed_meanwhile, note_list};
use crate::model::text::{count, list, some_of};
use crate::model::{
    Assignment, GradebookQuery, MarkStatus, Move, NewPublication, Publication, Regrade, RegradeProgress,
    Regraded, Result,
};
use crate::scoring::Disclosure;

pub fn buttons(assignment: &Assignment) -> Markup {
    let here = links::grid(&assignment.name);
    let is_published = assignment.published.is_some();
    html! {
        (button(&here, "publish", if is_published { "Publish again" } else { "Publish the marks" }, html! {}))
        @if is_published { (button(&here, "unpublish", "Unpublish", html! {})) }
        (button(&here, "regrade", "Regrade", html! {}))
    }
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    request.teacher()?;
    let assignment = request.assignment().await?;
    let form = Form::read(&request, incoming).await?;
    Ok(match form.action() {
        "publish" => publish(&request, assignment, &form).await?,
        "unpublish" => unpublish(&request, assignment, &form).await?,
        "regrade" => {
            let title =
                if form.is_on("sure") { "Regrading" } else { "Trying a regrade, which changes nothing yet" };
            request
                .run_in_background(title, |request, counter| regrade(request, assignment, form, counter))?
        }
        _ => return Err(Form::unknown_action()),
    })
}

async fn publish(
    request: &StaffRequest,
    Assignment { name, published, .. }: Assignment,
    form: &Form,
) -> Result<Reply> {
    let marks = request.staff.gradebook(GradebookQuery::all(request.scope()?)).await?.marks;
    let with = |wanted: fn(MarkStatus) -> bool| {
        Vec::from_iter(marks.iter().filter(|mark| wanted(mark.status)).map(|mark| &mark.student))
    };
    let missing = with(|status| status == MarkStatus::Missing);
    let unsettled = with(|status| !status.is_settled());
    let new = NewPublication { assignment: name.clone(), force: !unsettled.is_empty(), dry_run: true };
    let Publication { warnings, notes, .. } = request.teacher()?.publish(new.clone(), "").await?;
    let touches = html! {
        (warning_list(&warnings))
        p {
            (count(marks.len(), "student")) " will see their marks as they stand now, with your comments"
            @if published.is_some() { ", in place of those that you published before" } ". Reasons stay private."
        }
        (note_list(&notes))
        @if !missing.is_empty() { p { "Nothing that counts has come from " (count(missing.len(), "student")) ": " (some_of(&missing)) "." } }
        @if !unsettled.is_empty() { p.notice.warning {
            "There is no mark yet for " (some_of(&unsettled)) ", whose work is pending or ungraded. They will be told so. It is better to deal with that first."
        } }
    };
    let yes = if unsettled.is_empty() && warnings.is_empty() { "Publish" } else { "Publish all the same" };
    let question =
        Question { title: &format!("Publish the marks of {name}?"), touches, yes, back: links::grid(&name) };
    if let Some(asking) = request
        .ask_first_about(form, format!("{published:?} {} {}", unsettled.len(), warnings.len()), question)
        .await?
    {
        return Ok(asking);
    }
    let given =
        request.teacher()?.publish(NewPublication { dry_run: false, ..new }, &form.request_id()).await?;
    request.done(links::grid(&name), &format!("Published {}", count(given.marks, "mark")), &given.warnings)
}

async fn unpublish(
    request: &StaffRequest,
    Assignment { name, rules, rostered, published, .. }: Assignment,
    form: &Form,
) -> Result<Reply> {
    let touches = html! { p {
        "Its " (count(rostered, "student")) " will no longer see their published marks, or any mark that you set by hand. "
        @if Disclosure::notice(&rules).is_some() { "They go back to seeing only the samples." } @else { "They still see the judge's scores." }
    } };
    let question = Question {
        title: &format!("Unpublish the marks of {name}?"),
        touches,
        yes: "Unpublish",
        back: links::grid(&name),
    };
    if let Some(asking) = request.ask_first_about(form, format!("{published:?}"), question).await? {
        return Ok(asking);
    }
    request.teacher()?.unpublish(name.clone(), &form.request_id()).await?;
    request.done(links::grid(&name), "The marks are no longer published", &[])
}

/// A dry run that ends in the question, unless they have said yes to one on the same versions.
async fn regrade(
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
    let report = |progress: RegradeProgress| {
        counter.set(progress.done, progress.total);
        std::future::ready(Ok(()))
    };
    let Regraded { progress, parts, mut moves, mut notes, .. } = teacher.regrade(wanted, report).await?;
    moves.retain(Move::changes_the_mark);
    let here = links::grid(&name);
    let graded = count(progress.total, "submission");
    let moved = count(moves.len(), "mark");
    if !dry_run {
        let is_published = request.assignment().await?.published.is_some() && !moves.is_empty();
        notes.extend(is_published.then_some("students see the published marks until you publish again"));
        return request.done(here, &format!("Graded {graded} again, and {moved} moved"), &notes);
    }

    let body = html! {
        @if has_said_yes { (changed_meanwhile()) }
        p.prose { "On " (list(&parts, "and")) ", this grades " (graded) " again, and " (moved) " would move. Earlier results stay in the history." }
        @if progress.total == 0 { p.prose { "All the work has a result on those versions already." } }
        (note_list(&notes))
        (moves_table(&Vec::from_iter(&moves)))
        (form.with("stakes", versions).with("sure", "").again(&request.address, html! {
            button.primary name="sure" value="on" { "Regrade" }
            @if !force { button name="force" value="on" { "Preview with every submission" } }
            a.button href=(here) { "Cancel" }
        }))
    };
    Ok(Reply::Page(request.page(&format!("Regrade {name}?"), body).await?))
}
