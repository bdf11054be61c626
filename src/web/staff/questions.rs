//! The Questions tab, where staff answer students and make announcements.

use std::cmp::Reverse;

use axum::extract::Request;
use maud::{Markup, html};

use super::confirming::Question;
use super::fields::{hidden, steady_form};
use super::form::{Form, blame};
use super::links::{self, Address};
use super::people::person;
use super::staff_request::{Reply, StaffRequest, refused};
use crate::model::text::printable;
use crate::model::{
    Assignment, Clarification, ClarificationId, NewAnnouncement, NewAnswer, Recipients, Result,
};
use crate::report::{time, typed_text};
use crate::service::signed_by;
use crate::web::layout::{Page, in_textarea, stale_notice};

/// The most that are shown of the questions that are waiting, and of everything else.
const MOST_SHOWN: usize = 200;

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

fn address(assignment: &Assignment) -> Address {
    links::grid(&assignment.name).on("/questions")
}

async fn page(request: &StaffRequest, sent: &Form) -> Result<Page> {
    let assignment = request.assignment().await?;
    let here = address(&assignment);
    let mut all = request.staff.clarifications(&Recipients::Assignment(assignment.name.clone())).await?;
    all.retain(|one| !one.is_regrade);
    let (waiting, mut answered): (Vec<_>, Vec<_>) = all.iter().partition(|one| one.answer.is_none());
    answered.sort_by_key(|one| Reverse(one.last_changed()));
    let announcement = sent.of("announce");
    let is_about_a_listed_question = all.iter().any(|one| is_refused_answer(sent, one));
    let body = html! {
        (links::assignment_tabs(&assignment, request.is_a_teacher(), "/questions"))
        @if sent.action() != "announce" && !is_about_a_listed_question { (sent.problem()) }
        (stale_notice())
        div #waiting.prose data-live {
            h2 { "Waiting for an answer" }
            @if waiting.is_empty() { p.aside { "No question is waiting. Students ask from the page of a problem, and their questions appear here." } }
            @for one in waiting.iter().take(MOST_SHOWN) { (entry(one, &assignment, sent)) }
        }
        h2 { "Make an announcement" }
        (announcement.post(&here, html! {
            (announcement.field("text", "Message").help("Students see it within a few seconds, without reloading").lines(3))
            div.actions {
                button.primary { "Announce in this assignment" }
                @if let Some(class) = &assignment.class { button name="to_class" value="on" { "Announce on every page of " (class) } }
            }
            @if assignment.class.is_some() && assignment.rules.duration.is_some() {
                p.aside { "An announcement on every page also reaches the students who have not started this test." }
            }
        }))
        div #answered.prose data-live {
            @if !answered.is_empty() { h2 { "Answers and announcements" } }
            @for one in answered.iter().take(MOST_SHOWN) { (entry(one, &assignment, sent)) }
        }
    };
    request.page(assignment.name.as_str(), body).await
}

fn is_refused_answer(sent: &Form, one: &Clarification) -> bool {
    sent.action() == "answer" && sent.text("id") == one.id.to_string()
}

fn entry(one: &Clarification, assignment: &Assignment, sent: &Form) -> Markup {
    let Clarification { id, class, part, student, name, question, answer, is_public, by, created, .. } = one;
    let here = address(assignment);
    let was_refused = is_refused_answer(sent, one);
    let typed = if was_refused { sent.text("text") } else { answer.as_deref().unwrap_or_default() };
    let answer_form = steady_form(
        &here,
        "answer",
        html! {
            @if was_refused { (sent.problem()) }
            (hidden("id", id))
            @if answer.is_none() { (hidden("first", "on")) }
            label.field { "Your answer" span.unseen { " to question " (id) } textarea name="text" rows="2" required { (in_textarea(typed)) } }
            div.actions { @if !is_public { button.primary { "Answer this student" } } button name="public" value="on" { "Answer everybody" } }
        },
    );
    html! { div.message {
        @if let Some((student, question)) = student.as_ref().zip(question.as_ref()) {
            p.aside {
                (person(student, name.as_deref(), Some(links::work(&assignment.name, student))))
                " asked" @if let Some(part) = part { " about " (part) } ", " (time(*created))
            }
            p.question { (typed_text(question)) }
        }
        @if let Some(answer) = answer {
            p.answer { (typed_text(answer)) }
            p.aside {
                @match (question, class) {
                    (None, Some(class)) => { "Announced to all of " (class) },
                    (None, None) => "Announced",
                    _ if *is_public => "Answered to everybody",
                    _ => "Answered to this student only",
                }
                " by " (printable(signed_by(None, by.as_deref().unwrap_or_default()))) ", " (time(one.last_changed()))
            }
        }
        @if answer.is_none() { (answer_form) }
        @else if question.is_some() { details id={ "change-" (id) } open[was_refused] { summary { "Change the answer" } (answer_form) } }
        (steady_form(&here, "remove", html! { (hidden("id", id)) button.quiet { "Delete" span.unseen { " message " (id) } } }))
    } }
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let assignment = request.assignment().await?;
    let form = Form::read(&request, incoming).await?;
    match carry_out(&request, &assignment, &form).await {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(&request, &form.refusing(blame("text")(error))?).await),
    }
}

async fn carry_out(request: &StaffRequest, assignment: &Assignment, form: &Form) -> Result<Reply> {
    let here = address(assignment);
    let text = form.text("text").to_owned();
    let id = || form.whole_number("id")?.map(ClarificationId).ok_or_else(Form::unknown_action);
    let done = match form.whole()?.action() {
        "announce" => {
            let class = assignment.class.clone().filter(|_| form.is_on("to_class"));
            let to = class.map_or(Recipients::Assignment(assignment.name.clone()), Recipients::Class);
            request
                .staff
                .announce(NewAnnouncement { to, text, by: request.signature() }, &form.request_id())
                .await?;
            "The announcement is sent"
        }
        "answer" => {
            let is_public = form.is_on("public");
            let answer = NewAnswer { question: id()?, text, is_public, by: request.signature() };
            request.staff.answer(answer, form.is_on("first")).await?;
            if is_public { "Every student can see your answer" } else { "The student can see your answer" }
        }
        "remove" => {
            let touches = html! { p { "Students will no longer see it. This cannot be undone." } };
            let question =
                Question { title: "Delete this message?", touches, yes: "Delete it", back: here.clone() };
            if let Some(asking) = request.ask_first(form, question).await? {
                return Ok(asking);
            }
            request.staff.remove_clarification(id()?, "").await?;
            "The message is deleted"
        }
        _ => return Err(Form::unknown_action()),
    };
    request.done(here, done, &[])
}
