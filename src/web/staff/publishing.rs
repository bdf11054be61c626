//! Publishes an assignment's marks and takes them back. The Regrade button beside those two also posts here.

use axum::extract::Request;
use maud::{Markup, html};

use super::confirming::Question;
use super::fields::button;
use super::form::Form;
use super::links;
use super::moves::warning_list;
use super::people::{name_or_id, person};
use super::regrading::preview_or_regrade;
use super::staff_request::{Reply, StaffRequest};
use crate::model::text::{count, printable, some_of};
use crate::model::{
    Assignment, AssignmentName, Digester, Mark, MarkStatus, NewPublication, Publication, Result,
};
use crate::report::wide_table;
use crate::service::ChangedMark;

const MOST_CHANGES_SHOWN: usize = 300;

pub fn buttons(assignment: &Assignment) -> Markup {
    let here = links::grid(&assignment.name);
    let is_published = assignment.published.is_some();
    html! {
        (button(&here, "publish", if is_published { "Publish again" } else { "Publish the marks" }, html! {}))
        @if is_published { (button(&here, "unpublish", "Unpublish", html! {})) }
        (button(&here, "regrade", "Regrade", html! {}))
    }
}

/// For the Live page.
pub fn changed_notice(assignment: &AssignmentName, changed: &[ChangedMark]) -> Markup {
    html! { @if !changed.is_empty() { details #changed.notice.warning {
        summary { (count(changed.len(), "mark")) " changed since you published" }
        p { "The published marks stay as they were until you publish again." }
        (changes_table(assignment, changed))
    } } }
}

fn changes_table(assignment: &AssignmentName, changed: &[ChangedMark]) -> Markup {
    let rows = html! { @for ChangedMark { published, current } in changed.iter().take(MOST_CHANGES_SHOWN) { tr {
        th.who scope="row" { (person(&current.student, current.name.as_deref(), Some(links::work(assignment, &current.student)))) }
        td { (published.as_ref().map_or("none".into(), Mark::fraction_or_status)) }
        td { strong { (current.fraction_or_status()) } }
    } } };
    html! {
        (wide_table(&["Student", "Published", "Now"], rows))
        @if changed.len() > MOST_CHANGES_SHOWN { p { "And " (changed.len() - MOST_CHANGES_SHOWN) " more." } }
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
            let title = if form.is_on("sure") { "Regrading" } else { "Previewing the regrade" };
            request.run_in_background(title, |request, counter| {
                preview_or_regrade(request, assignment, form, counter)
            })?
        }
        _ => return Err(Form::unknown_action()),
    })
}

async fn publish(
    request: &StaffRequest,
    Assignment { name, published, .. }: Assignment,
    form: &Form,
) -> Result<Reply> {
    let marks = request.gradebook().await?.marks;
    let with = |wanted: fn(MarkStatus) -> bool| {
        Vec::from_iter(
            marks
                .iter()
                .filter(|mark| wanted(mark.status))
                .map(|mark| printable(name_or_id(&mark.student, mark.name.as_deref()))),
        )
    };
    let missing = with(|status| status == MarkStatus::Missing);
    let unsettled = with(|status| !status.is_settled());
    let new = NewPublication { assignment: name.clone(), force: !unsettled.is_empty(), dry_run: true };
    let Publication { warnings, .. } = request.teacher()?.publish(new.clone(), "").await?;
    let changed = request.staff.changed_since_publishing(&name).await?;
    let touches = html! {
        (warning_list(&warnings))
        p {
            (count(marks.len(), "student")) " will see their marks, any rubric and your comments. They will not see the reasons that you gave for overrides."
        }
        @if !changed.is_empty() {
            p { (count(changed.len(), "mark")) " changed since you published:" }
            (changes_table(&name, &changed))
        } @else if published.is_some() { p { "No mark has changed since you published." } }
        @if !missing.is_empty() { p { "There is no submission that counts from " (count(missing.len(), "student")) ": " (some_of(&missing)) "." } }
        @if !unsettled.is_empty() { p.notice.warning {
            "There is no mark yet for " (some_of(&unsettled)) ", because their work is still being graded or marked, or could not be graded. "
            "If you publish now, they will see that they have no mark yet."
        } }
    };
    let yes = if unsettled.is_empty() && warnings.is_empty() { "Publish" } else { "Publish anyway" };
    let question =
        Question { title: &format!("Publish the marks of {name}?"), touches, yes, back: links::grid(&name) };
    let mut shown = Digester::default();
    for ChangedMark { current, .. } in &changed {
        shown.add(current.student.as_str()).add(current.fraction_or_status());
    }
    let stakes =
        format!("{published:?} {} {} {}", unsettled.len(), warnings.len(), hex::encode(shown.finish().0));
    if let Some(asking) = request.ask_first_about(form, stakes, question).await? {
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
        "Its " (count(rostered, "student")) " will no longer see their published marks or your overrides. "
        @if rules.exam { "They will see only their results on the samples." } @else { "They will still see their automatic scores." }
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
