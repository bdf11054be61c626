//! The Requests tab, where staff work through students' regrade requests and reply.

use std::cmp::Reverse;

use axum::extract::Request;
use maud::{Markup, html};

use super::fields::{hidden, steady_form};
use super::form::{Form, blame};
use super::links;
use super::people::person;
use super::staff_request::{Reply, StaffRequest, refused};
use crate::model::text::{count, printable};
use crate::model::{Assignment, Clarification, ClarificationId, NewAnswer, Recipients, Result, StudentWork};
use crate::report::{self, time, typed_text};
use crate::service::signed_by;
use crate::web::layout::{Page, in_textarea, stale_notice};

/// The most requests that are shown with their marks. The rest come up as these are answered.
const MOST_WAITING: usize = 20;
const MOST_ANSWERED: usize = 200;

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

async fn page(request: &StaffRequest, sent: &Form) -> Result<Page> {
    let assignment = request.assignment().await?;
    let all = request.staff.clarifications(&Recipients::Assignment(assignment.name.clone())).await?;
    let (waiting, mut answered): (Vec<_>, Vec<_>) =
        all.iter().filter(|one| one.is_regrade).partition(|one| one.answer.is_none());
    answered.sort_by_key(|one| Reverse(one.last_changed()));
    let mut with_marks = Vec::new();
    for one in waiting.iter().take(MOST_WAITING) {
        let Some(student) = &one.student else { continue };
        with_marks.push((*one, request.staff.student_work(&request.scope()?, student).await.ok()));
    }
    let is_about_a_listed_request =
        all.iter().any(|one| one.is_regrade && sent.text("id") == one.id.to_string());
    let body = html! {
        (links::assignment_tabs(&assignment, request.is_a_teacher(), "/requests"))
        @if !is_about_a_listed_request { (sent.problem()) }
        (stale_notice())
        div #waiting.prose data-live {
            h2 { "Regrade requests that are waiting" }
            @if waiting.is_empty() { p.aside { "No request is waiting. Students ask from the page of their published mark." } }
            @let elsewhere = assignment.open_requests - waiting.len() as i64;
            @if elsewhere > 0 { p.aside { "Other sections have " (count(elsewhere, "request")) " waiting." } }
            @for (one, work) in &with_marks { (entry(one, work.as_ref(), &assignment, sent)) }
            @if waiting.len() > MOST_WAITING { p { "And " (waiting.len() - MOST_WAITING) " more, which appear as you reply to these." } }
        }
        div #answered.prose data-live {
            @if !answered.is_empty() { h2 { "Replies" } }
            @for one in answered.iter().take(MOST_ANSWERED) { (entry(one, None, &assignment, sent)) }
        }
    };
    request.page(assignment.name.as_str(), body).await
}

/// The published mark that the request is about, and what has become of it.
fn marks(StudentWork { mark, published, .. }: &StudentWork, criterion: Option<&String>) -> Markup {
    let Some(published) = published else { return html! {} };
    let asked_about = published.criteria.iter().filter(|own| criterion.is_none_or(|name| *name == own.name));
    html! {
        p { "Published mark: " strong { (published.fraction_or_status()) } }
        (report::rubric(&Vec::from_iter(asked_about.cloned())))
        @if !published.amounts_to(mark) { p.notice {
            "The mark is now " strong { (mark.fraction_or_status()) } ". The student sees the change once a teacher publishes the marks again."
        } }
    }
}

fn entry(one: &Clarification, work: Option<&StudentWork>, assignment: &Assignment, sent: &Form) -> Markup {
    let Clarification { id, student: Some(student), name, question, answer, by, created, criterion, .. } =
        one
    else {
        return html! {};
    };
    let was_refused = sent.text("id") == id.to_string();
    let typed = if was_refused { sent.text("text") } else { answer.as_deref().unwrap_or_default() };
    let reply_form = steady_form(
        &links::grid(&assignment.name).on("/requests"),
        "reply",
        html! {
            @if was_refused { (sent.problem()) }
            (hidden("id", id))
            @if answer.is_none() { (hidden("first", "on")) }
            label.field { "Your reply" span.unseen { " to request " (id) } textarea name="text" rows="2" required { (in_textarea(typed)) } }
            button.primary { "Send the reply" }
        },
    );
    html! { div.message {
        p.aside {
            (person(student, name.as_deref(), Some(links::work(&assignment.name, student))))
            " asked about " (printable(criterion.as_deref().unwrap_or("their mark"))) ", " (time(*created))
        }
        p.question { (typed_text(question.as_deref().unwrap_or_default())) }
        @if let Some(work) = work { (marks(work, criterion.as_ref())) }
        @if !assignment.rubric.is_empty() { p {
            a href=(links::marking(&assignment.name, student).with("then", "requests")) { "Look at the work and change the scores" span.unseen { " for request " (id) } }
        } }
        @match answer {
            None => (reply_form),
            Some(answer) => {
                p.answer { (typed_text(answer)) }
                p.aside { "Reply by " (printable(signed_by(None, by.as_deref().unwrap_or_default()))) ", " (time(one.last_changed())) }
                details id={ "change-" (id) } open[was_refused] { summary { "Change the reply" } (reply_form) }
            },
        }
    } }
}

pub async fn reply(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let name = request.assignment().await?.name;
    let form = Form::read(&request, incoming).await?;
    let replied = async {
        let question = form.whole_number("id")?.map(ClarificationId).ok_or_else(Form::unknown_action)?;
        let answer =
            NewAnswer { question, text: form.text("text").into(), is_public: false, by: request.signature() };
        request.staff.answer(answer, form.is_on("first")).await
    };
    match replied.await {
        Ok(_) => request.done(links::grid(&name).on("/requests"), "The student can see your reply", &[]),
        Err(error) => refused(page(&request, &form.refusing(blame("text")(error))?).await),
    }
}
