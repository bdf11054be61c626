//! A task's page: the statement, the editor, and what comes of trying and submitting.

mod actions;
pub mod console;
pub mod drafts;
mod form;
mod history;
mod languages;
mod outcome;
mod receiving;
pub mod released;
pub mod start;
mod statement;
mod uploading;
mod view;
mod workspace;

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use jiff::Timestamp;
use maud::html;
use serde_json::Value;

use self::actions::{Done, Request};
pub use self::form::Action;
use self::form::TaskForm;
use self::receiving::{Received, own_student, receive, receive_program};
use self::view::{Extras, Notice};
use super::attachments::file_of_a_statement;
use super::failure::{Failure, PageResult};
use super::layout::{Page, in_textarea};
use super::links::{self, Asked};
use super::replay::for_the_stepper;
use super::visitor::Visitor;
use super::{Web, sign_in};
use crate::model::{DraftFile, Error, NewTry, Scope, TaskName, text};
use crate::service::{BrowserCookies, Student};

pub async fn show(
    State(web): State<Web>,
    Visitor(caller): Visitor,
    Query(asked): Query<Asked>,
) -> PageResult {
    let student = caller.student()?;
    let mut extras = Extras::default();
    if asked.again {
        extras
            .notices
            .push(Notice::plain("This is the same as what you submitted before, so no attempt was used."));
    }
    extras.notices.extend(asked.kept.then(Notice::kept_other));
    match view::page(&student, &asked, extras, web.service.limits()).await {
        Ok(page) => Ok(page),
        // The task is refused while it is a timed test that they have not started in this browser.
        Err(refusal) => start::page(&student, &asked.task()?, None).await?.ok_or(refusal),
    }
}

pub async fn statement_file(Visitor(caller): Visitor, Query(asked): Query<Asked>) -> PageResult<Response> {
    let TaskName { assignment, part } = asked.task()?;
    let bytes =
        caller.student()?.statement_file(&Scope::Assignment(assignment), part.as_ref(), &asked.file).await?;
    Ok(file_of_a_statement(&asked.file, bytes))
}

pub async fn act(
    State(web): State<Web>,
    Query(asked): Query<Asked>,
    headers: HeaderMap,
    body: Body,
) -> PageResult<Response> {
    let Received { form, student, arrived } = receive(&web, &headers, body).await?;
    let typed = form.typed_source();
    let answer = match student {
        Some(student) => carry_out(&web, student, &asked, form, arrived, Extras::default()).await,
        None => sign_in_again(&web, &asked, form, &headers).await,
    };
    answer.map_err(|failure| failure.keeping(typed))
}

async fn carry_out(
    web: &Web,
    student: Student,
    asked: &Asked,
    form: TaskForm,
    arrived: Timestamp,
    extras: Extras,
) -> PageResult<Response> {
    let name = asked.task()?;
    let limits = web.service.limits();
    let mut request = Request { student, name, limits, languages: web.service.languages(), extras };
    let status = match request.carry_out(form, arrived).await {
        Ok(Done::Submitted { run, is_repeat }) => {
            let again = if is_repeat { "&again=true" } else { "" };
            let kept = if request.extras.has_kept_other { "&kept=true" } else { "" };
            let address = format!("{}&run={run}{again}{kept}#outcome", links::task(&request.name));
            return Ok(Redirect::to(&address).into_response());
        }
        Ok(Done::Shown) => StatusCode::OK,
        Err(Failure { status, message, .. }) => {
            request.extras.notices.push(Notice::bad(message));
            status
        }
    };
    request.extras.notices.extend(request.extras.has_kept_other.then(Notice::kept_other));
    Ok(Page { status, ..view::page(&request.student, asked, request.extras, limits).await? }.into_response())
}

/// The program travels with the sign-in form, so that it is not lost even without scripts.
async fn sign_in_again(
    web: &Web,
    asked: &Asked,
    form: TaskForm,
    headers: &HeaderMap,
) -> PageResult<Response> {
    let cookies = web.site.cookies_in(headers);
    let signed_in = match &form.code {
        Some(code) => web.service.sign_in(code, false, &cookies).await.map(Some),
        None => Ok(None),
    };
    match signed_in {
        Ok(Some(sign_in)) => {
            let cookies = BrowserCookies { secret: Some(sign_in.secret.clone()), ..cookies };
            if let Ok(Some(student)) = own_student(web.service.signed_in(&cookies).await, &form) {
                web.sign_out(headers).await?;
                let notice = Notice::plain(
                    "You are signed in again, and your draft is saved. It has not been submitted.",
                );
                let extras = Extras { notices: vec![notice], ..Extras::default() };
                let form = TaskForm { action: Action::Save, ..form };
                let page = carry_out(web, student, asked, form, web.service.now(), extras).await?;
                return Ok((web.site.set_cookie(Some(&sign_in)), page).into_response());
            }
            web.service.sign_out(sign_in.secret).await?;
        }
        Ok(None) | Err(Error::Unauthenticated(_)) => {}
        Err(other) => return Err(other.into()),
    }
    Ok(sign_in_page(&asked.task()?, &form).into_response())
}

fn sign_in_page(name: &TaskName, form: &TaskForm) -> Page {
    let body = html! { form #sign-in method="post" action=(links::task(name)) enctype="multipart/form-data" {
        p.notice {
            "Your sign-in has ended, so nothing was saved or submitted. Sign in again"
            @if let Some(student) = &form.student { " as " (text::printable(student)) } " to go on."
        }
        (sign_in::code_field(form.code.as_deref()))
        button.primary { "Sign in" }
        @if let Some(student) = &form.student { input type="hidden" name="student" value=(student); }
        @if let Some(typed @ DraftFile { file_name, source, .. }) = &form.typed {
            input type="hidden" name="base" value=[form.edit.base];
            input type="hidden" name="file_name" value=(file_name);
            label.field { "Your program, which will be saved" textarea.code name="source" rows="12" { (in_textarea(source)) } }
            @for (name, text) in typed.texts().skip(1) {
                input type="hidden" name="other_name" value=(name);
                label.field { (text::printable(name)) textarea.code name="other_source" rows="6" { (in_textarea(&text)) } }
            }
        }
    } };
    Page { status: StatusCode::UNAUTHORIZED, ..Page::new("Sign in again", body) }
}

/// Traces what is in the editor, on the test that the address names or else on the student's own input.
pub async fn replay(
    State(web): State<Web>,
    Query(asked): Query<Asked>,
    headers: HeaderMap,
    body: Body,
) -> PageResult<Json<Value>> {
    let (student, typed, form) = receive_program(&web, &headers, body).await?;
    let own_input = asked.test.is_none().then_some(form.input.as_str());
    let new = actions::new_try(&student, &asked.task()?, typed.into(), own_input).await?;
    for_the_stepper(
        student.try_program(NewTry { test: asked.test.clone(), trace: true, ..new }).await?,
        own_input,
    )
}
