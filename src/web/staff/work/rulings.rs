//! The forms that change one student's mark, and the log of what they have done.

use maud::{Markup, html};

use super::{address, student};
use crate::model::text::printable;
use crate::model::{
    Advice, AssignmentName, AttemptSummary, Decision, Error, NewRuling, Notes, Points, Result, RulingEffect,
    RulingOutcome, RunId, StudentId, StudentWork,
};
use crate::report::{sentence, time, typed_text};
use crate::scoring::Rulings;
use crate::service::signed_by;
use crate::web::staff::fields::hidden;
use crate::web::staff::form::{Form, blame, clock_text};
use crate::web::staff::lateness;
use crate::web::staff::links::Address;
use crate::web::staff::moves::{Preview, moved_marks};
use crate::web::staff::staff_request::{Reply, StaffRequest};

pub const ACTIONS: [&str; 9] =
    ["late", "time", "set", "clear", "excuse", "void", "restore", "extend", "attempts"];

/// `attempt` is the one that is being looked at.
pub fn forms(
    request: &StaffRequest,
    work: &StudentWork,
    attempt: Option<&AttemptSummary>,
    here: &Address,
    sent: &Form,
) -> Markup {
    let rules = &work.assignment.rules;
    let is_a_teacher = request.is_a_teacher();
    let has_override = Rulings(work.rulings.clone()).standing_override().is_some();
    let section = |action: &str, title: &str, fields: &dyn Fn(&Form) -> Markup| {
        let mut form = sent.of(action);
        // The new ruling's comment takes the place of the old one's.
        if let Some(comment) = work.mark.comment.as_ref().filter(|_| form.fault.is_none()) {
            form.set("comment", comment);
        }
        html! { details.ruling id={ "change-" (action) } open[form.fault.is_some()] {
            summary { (title) }
            (form.post(here, html! {
                (hidden("seen", work.rulings.len()))
                (fields(&form))
                @let reason = if ["set", "excuse", "void"].contains(&action) { "Reason (required)" } else { "Reason (optional)" };
                div.private { (form.field("reason", reason).help("Only staff can see it").lines(2)) }
                @if ["set", "excuse"].contains(&action) {
                    div.comment { (form.field("comment", "Comment for the student (optional)").help("They see it once you publish the marks").lines(2)) }
                }
                button.primary { (title) }
            }))
        } }
    };
    let nothing_more = |_: &Form| html! {};
    let out_of = format!("out of {}", work.mark.max_score);
    let new_due = |form: &Form| {
        let form = if form.fault.is_some() {
            form.clone()
        } else {
            form.clone().with("due", clock_text(work.times.due, &request.zone))
        };
        html! { (form.field("due", "New due time for this student").time()) (form.zone_note(&request.zone)) }
    };
    html! {
        @if is_a_teacher {
            (section("set", "Override the mark", &|form| form.field("score", "Mark").help(&out_of).line()))
            @if has_override || sent.action() == "clear" { (section("clear", "Remove the override", &nothing_more)) }
            @if let Some(attempt) = attempt {
                @let run = |_: &Form| html! { (hidden("run", attempt.run)) };
                @if (attempt.may_be_retimed && work.times.due.is_some()) || sent.action() == "late" {
                    (section("late", "Say how late this attempt was", &|form| html! { (run(form)) (form.field("days", "Days late").help("A part of a day counts as a day. Enter 0 if it was on time").line()) }))
                }
                @if !attempt.is_void || sent.action() == "void" { (section("void", "Void this attempt", &run)) }
                @if attempt.is_void || sent.action() == "restore" { (section("restore", "Restore this attempt", &run)) }
            }
        }
        @if (rules.is_a_test() && work.times.due.or(work.times.closes).is_some()) || rules.duration.is_some() || sent.action() == "time" {
            (section("time", "Give extra minutes", &|form| form.field("seconds", "Minutes").help("A negative number takes extra minutes back").line()))
        }
        @if work.times.due.is_some() || sent.action() == "extend" { (section("extend", "Give an extension", &new_due)) }
        @if is_a_teacher {
            @if rules.attempts.is_some() || sent.action() == "attempts" { (section("attempts", "Give more attempts", &|form| form.field("attempts", "Extra attempts").help("For each problem in the assignment").line())) }
            (section("excuse", "Excuse this student", &nothing_more))
        }
    }
}

/// Names an attempt by its number on the student's page.
fn in_words(effect: &RulingEffect, work: &StudentWork) -> String {
    let attempt = |run| {
        let place = work.attempts.iter().position(|attempt| attempt.all_runs.contains(run));
        place.map_or("an attempt".into(), |place| format!("attempt {}", place + 1))
    };
    match effect {
        RulingEffect::Void { run, .. } => format!("voided {}", attempt(run)),
        RulingEffect::Restore { run, .. } => format!("restored {}", attempt(run)),
        RulingEffect::HandInTime { run, time, .. } => {
            format!("set the time of {} to {time:.0}", attempt(run))
        }
        other => other.in_words(|due| format!("{due:.0}")),
    }
}

pub fn log(work: &StudentWork) -> Markup {
    html! { @if !work.rulings.is_empty() {
        h2 { "Changes made by staff" }
        @for ruling in work.rulings.iter().rev() { div.logged {
            p { (sentence(&in_words(&ruling.effect, work))) }
            p.aside { (printable(signed_by(ruling.label.as_deref(), &ruling.by))) ", " (time(ruling.created)) }
            @if !ruling.reason.is_empty() { p.private { span.aside { "Reason, for staff: " } (typed_text(&ruling.reason)) } }
            @if let Some(comment) = &ruling.comment { p.comment { span.aside { "For the student: " } (typed_text(comment)) } }
        } }
    } }
}

pub async fn save(request: &StaffRequest, form: &Form, assignment: AssignmentName) -> Result<Reply> {
    let new = read(request, form, assignment, student(request)?)?;
    let about_the_time = |error: Error| {
        if error.note().advice == Some(Advice::ChooseLaterTime) { blame("due")(error) } else { error }
    };
    // A teacher who types a mark, or excuses a student, has already said what the mark is to be.
    if !matches!(new.decision, Decision::Score(.., Some(_)) | Decision::Excuse(..)) {
        let dry_run = NewRuling { dry_run: true, ..new.clone() };
        let RulingOutcome { moves, warnings, .. } =
            request.staff.rule(dry_run, &form.request_id()).await.map_err(about_the_time)?;
        let preview = Preview { moves: &moves, warnings: &warnings, notes: &[] };
        let title = match new.decision {
            Decision::Void(_) => "Void this attempt?",
            Decision::Restore(_) => "Count this attempt again?",
            Decision::Extend(..) => "Give this extension?",
            Decision::Lateness(..) => "Change how late this attempt was?",
            _ => "Change this mark?",
        };
        if let Some(asking) =
            request.ask_before_moving(form, preview, title, "Yes, change it", address(request)?).await?
        {
            return Ok(asking);
        }
    }
    let RulingOutcome { ruling, moves, .. } =
        request.staff.rule(new, &form.request_id()).await.map_err(about_the_time)?;
    let work = request.staff.student_work(&request.scope()?, &ruling.student).await?;
    let what = format!("You {}", in_words(&ruling.effect, &work));
    request.done(address(request)?, &what, &Notes::from_iter(moved_marks(&moves)))
}

fn read(
    request: &StaffRequest,
    form: &Form,
    assignment: AssignmentName,
    student: StudentId,
) -> Result<NewRuling> {
    let missing = |field| Error::invalid(field, "this must be filled in");
    let run = || form.whole_number("run")?.map(RunId).ok_or_else(Form::unknown_action);
    let decision = match form.action() {
        "set" => Decision::Score(assignment, student, Some(form.required("score", Points::parse)?)),
        "clear" => Decision::Score(assignment, student, None),
        "excuse" => Decision::Excuse(assignment, student),
        "void" => Decision::Void(run()?),
        "restore" => Decision::Restore(run()?),
        "late" => Decision::Lateness(run()?, form.required("days", lateness::days)?),
        "extend" => {
            Decision::Extend(assignment, student, form.time("due", request)?.ok_or(missing("due"))?.last)
        }
        "time" => Decision::Time(assignment, student, form.minutes("seconds")?.ok_or(missing("seconds"))?),
        "attempts" => Decision::Attempts(
            assignment,
            student,
            form.whole_number("attempts")?.ok_or(missing("attempts"))?,
            None,
        ),
        _ => return Err(Form::unknown_action()),
    };
    let reason = form.words("reason").unwrap_or_default();
    let comment = form.paragraphs("comment");
    Ok(NewRuling {
        decision,
        reason,
        comment,
        by: request.signature(),
        seen: form.text("seen").parse().ok(),
        dry_run: false,
    })
}
