//! Signing in and out.

use axum::Form;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;

use super::failure::PageResult;
use super::layout::Page;
use super::{Web, links};
use crate::model::Error;

const WRONG_CODE: &str =
    "That code is not right. Check it against your card, or ask your teacher for a new one.";

/// A card's code is well within this, even with stray spaces. A token is not.
const LONGEST_CODE: usize = 24;

/// The sign-in form, or the part of it that its address gives.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SignInForm {
    code: String,
    /// Where to go afterwards.
    next: String,
    remember: Option<String>,
    /// They have just signed out.
    out: bool,
}

/// What is typed here must not be offered to the next person at the computer. A `wrong` code is shown again so that
/// it can be corrected, unless it is a member of staff's token, which may be on a projector.
pub fn code_field(wrong: Option<&str>) -> Markup {
    let is_wrong = wrong.is_some();
    let shown = wrong.filter(|code| code.len() <= LONGEST_CODE && !code.trim().starts_with("sj_"));
    html! {
        @if is_wrong { p #problem.notice.bad role="alert" { (WRONG_CODE) } }
        label.field { "The code on your card"
            input #code.code name="code" value=[shown] required placeholder="XXXX-XXXX-XXXX" autocomplete="off"
                autocapitalize="characters" autocorrect="off" spellcheck="false"
                aria-invalid=[is_wrong.then_some("true")] aria-describedby=[is_wrong.then_some("problem")];
        }
    }
}

fn page(web: &Web, form: &SignInForm, notice: Option<&str>, is_wrong: bool) -> Page {
    let next = links::within_the_site(&form.next);
    let school = links::school_sign_in(&web.service, Some(next), form.out);
    let body = html! { form #sign-in method="post" action="/login" {
        @if let Some(notice) = notice { p.notice { (notice) } }
        @if let Some(school) = &school {
            p { a #school.button.primary href=(school) { "Sign in with your school account" } }
            @if form.out { p.aside { "If other people use this computer, sign out of your school account too." } }
            h2 { "Or use a card" }
        }
        (code_field(is_wrong.then_some(&form.code)))
        noscript { p.aside { "If you followed a link, your code is the part of the link after the #." } }
        input type="hidden" name="next" value=(next);
        label.choice { input type="checkbox" name="remember" checked[form.remember.is_some()]; " This is my own computer, so keep me signed in" }
        button.primary[school.is_none()] { "Sign in" }
        p.aside { "If you have no card or have lost it, your teacher can print a new one. Staff sign in with their token." }
    } };
    Page {
        status: if is_wrong { StatusCode::UNAUTHORIZED } else { StatusCode::OK },
        ..Page::new("Sign in", body)
    }
}

/// Shows the sign-in form. A GET never signs anybody in, even if its address has a code.
pub async fn show(State(web): State<Web>, Query(asked): Query<SignInForm>, headers: HeaderMap) -> PageResult {
    let has_cookie = web.site.secret_in(&headers).is_some();
    let notice = match web.caller(&headers).await {
        Ok(caller) if has_cookie => {
            let notice = "Somebody is signed in on this browser. If you sign in, they will be signed out.";
            return Ok(page(&web, &asked, Some(notice), false).read_by(&caller).await?);
        }
        Err(Error::Unauthenticated(_)) if has_cookie => Some(
            "Your sign-in has ended. Sign in again to go on; your drafts and submissions are still there.",
        ),
        _ => asked.out.then_some("You are signed out. Your drafts and submissions are saved."),
    };
    Ok(page(&web, &asked, notice, false))
}

pub async fn sign_in(
    State(web): State<Web>,
    headers: HeaderMap,
    Form(form): Form<SignInForm>,
) -> PageResult<Response> {
    let sign_in = match web
        .service
        .sign_in(&form.code, form.remember.is_some(), &web.site.cookies_in(&headers))
        .await
    {
        Err(Error::Unauthenticated(_)) => return Ok(page(&web, &form, None, true).into_response()),
        other => other?,
    };
    Ok(web.enter(&headers, &sign_in, &form.next).await?)
}

pub async fn sign_out(State(web): State<Web>, headers: HeaderMap) -> Response {
    if let Err(error) = web.sign_out(&headers).await {
        // The browser forgets it all the same, so the next person cannot use it.
        tracing::error!(%error, "a sign-in could not be removed, and stays until it expires");
    }
    (web.site.set_cookie(None), Redirect::to("/login?out=true")).into_response()
}
