//! The pages of a launch from a learning platform. They are the only ones that may be shown in a frame.

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Form, Json};
use maud::{Markup, html};
use serde::Deserialize;

use super::advice::note_sentence;
use super::assets::address;
use super::failure::{Failure, PageResult};
use super::guard::Framing;
use super::layout::Page;
use super::{Web, links, staff};
use crate::model::text::{printable, shorten};
use crate::model::{AssignmentName, ClassName, Error, Note, Result, origin_of};
use crate::service::{LaunchAction, LaunchOutcome, LaunchStep, LoginRequest};

/// What a platform posts: a signed launch, or why there is none.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LaunchForm {
    id_token: String,
    state: String,
    error: Option<String>,
}

/// The answer to one of a launch's pages.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LaunchAnswer {
    ticket: String,
    r#do: String,
    link: String,
    class: String,
    assignment: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RegistrationRequest {
    openid_configuration: String,
    registration_token: Option<String>,
}

fn framed(page: Page, ancestors: Vec<String>, form_targets: Vec<String>) -> Response {
    (Extension(Framing { ancestors, form_targets }), Page { is_bare: true, ..page }).into_response()
}

/// For a page with nothing to press and nothing private on it.
fn framed_anywhere(page: Page) -> Response {
    framed(page, vec!["*".into()], Vec::new())
}

fn refusal(error: Error) -> Response {
    let Failure { status, message, .. } = error.into();
    let body = html! { p #problem.notice.bad role="alert" { (message) } };
    framed_anywhere(Page { status, ..Page::new("snapjudge could not be opened", body) })
}

/// Begins a launch. A platform may send the same fields by GET or by POST.
pub async fn login(
    State(web): State<Web>,
    headers: HeaderMap,
    Form(request): Form<LoginRequest>,
) -> Response {
    let begun = async {
        let (key, cookie) = web.site.login_key(&headers)?;
        Ok((cookie, Redirect::to(&web.service.begin_launch(&request, &key).await?)).into_response())
    };
    begun.await.unwrap_or_else(refusal)
}

pub async fn launch(State(web): State<Web>, headers: HeaderMap, Form(form): Form<LaunchForm>) -> Response {
    if let Some(error) = form.error {
        let error = shorten(&error, 40);
        return refusal(Error::denied(format!(
            "the platform did not sign you in ({error}); sign in to it, and open the activity again"
        )));
    }
    let is_framed = headers.get("sec-fetch-dest").is_some_and(|place| place == "iframe" || place == "frame");
    let outcome =
        web.service.take_launch(&form.id_token, &form.state, is_framed, &web.site.cookies_in(&headers)).await;
    respond(&web, &headers, outcome, None).await.unwrap_or_else(refusal)
}

fn action_in(form: &LaunchAnswer) -> Result<LaunchAction> {
    let class = || match form.class.trim() {
        "" => Err(Error::invalid("class", "give the class a name")),
        typed => ClassName::new(typed),
    };
    Ok(match form.r#do.as_str() {
        "new-account" => LaunchAction::NewAccount,
        "use-account" => LaunchAction::UseAccount(form.link.clone()),
        "connect" => LaunchAction::Connect(class()?),
        "create" => LaunchAction::CreateClass(class()?),
        "choose" if form.assignment.is_empty() => LaunchAction::Choose(None),
        "choose" => LaunchAction::Choose(Some(AssignmentName::new(&form.assignment)?)),
        "open" => LaunchAction::Open,
        _ => LaunchAction::Look,
    })
}

pub async fn answer(State(web): State<Web>, headers: HeaderMap, Form(form): Form<LaunchAnswer>) -> Response {
    let cookies = web.site.cookies_in(&headers);
    let go_on = async |action| web.service.continue_launch(form.ticket.clone(), action, &cookies).await;
    let responded = match async { go_on(action_in(&form)?).await }.await {
        Err(
            Error::Invalid { cause, .. }
            | Error::Conflict(cause)
            | Error::NotFound(cause)
            | Error::Limit(cause),
        ) => respond(&web, &headers, go_on(LaunchAction::Look).await, Some(cause)).await,
        outcome => respond(&web, &headers, outcome, None).await,
    };
    responded.unwrap_or_else(refusal)
}

/// `fault` is why their last answer was refused.
async fn respond(
    web: &Web,
    headers: &HeaderMap,
    outcome: Result<LaunchOutcome>,
    fault: Option<Note>,
) -> Result<Response> {
    let LaunchOutcome { step, ticket, course_title, origins, notes } = outcome?;
    let course = printable(&course_title);
    let mut form_targets = Vec::new();
    let (title, body) = match step {
        LaunchStep::Enter { sign_in, class, assignment, is_a_student } => {
            let next = match (&assignment, is_a_student) {
                (Some(assignment), true) => links::part(assignment, None),
                (Some(assignment), false) => links::marks(assignment),
                (None, true) => "/".into(),
                (None, false) => staff::class_link(&class),
            };
            return web.enter(headers, &sign_in, &next).await;
        }
        LaunchStep::Identify { name, was_removed } => {
            ("Welcome to snapjudge", identify_step(&ticket, name.as_deref(), was_removed))
        }
        LaunchStep::Connect { classes } => {
            ("Which class is this course?", connect_step(&ticket, &course, &classes))
        }
        LaunchStep::Choose { class, assignments, is_for_a_new_activity } => (
            "Which assignment should this open?",
            choose_step(&ticket, &class, &assignments, is_for_a_new_activity),
        ),
        LaunchStep::Open { name } => (&*course, open_step(&ticket, name.as_deref())),
        LaunchStep::Return { url, token } => {
            form_targets = origins.iter().cloned().chain(origin_of(&url)).collect();
            (
                "Adding the activity",
                html! {
                    form #return method="post" action=(url) { input type="hidden" name="JWT" value=(token); button.primary { "Go back to the course" } }
                    script type="module" src=(address("lti.js")) {}
                },
            )
        }
    };
    let status = if fault.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    let body = html! {
        @if let Some(fault) = fault { p #problem.notice.bad role="alert" { (note_sentence(&fault)) } }
        @for note in notes.iter() { p.notice { (note_sentence(note)) } }
        (body)
    };
    Ok(framed(Page { status, ..Page::new(title, body) }, origins, form_targets))
}

/// A form that answers one step of a launch.
fn step_form(ticket: &str, action: &str, fields: Markup) -> Markup {
    html! { form.sheet method="post" action="/lti/continue" target=[(action == "open").then_some("_blank")] {
        input type="hidden" name="ticket" value=(ticket);
        input type="hidden" name="do" value=(action);
        (fields)
    } }
}

/// The form that links the platform's user to an account that they already have.
fn account_form(ticket: &str, heading: &str) -> Markup {
    let fields = html! {
        h2 { (heading) }
        label.field { "Your sign-in link " span.aside { "To get one, sign in to snapjudge in another tab, and open the Sign-in tab of one of your classes" }
            input type="password" name="link" required autocomplete="off";
        }
        button { "Link my account" }
    };
    step_form(ticket, "use-account", fields)
}

fn identify_step(ticket: &str, name: Option<&str>, was_removed: bool) -> Markup {
    html! {
        @if was_removed { p.notice.warning { "An administrator has removed your account on this server. If they have made you a new one, link it below." } }
        @else { (step_form(ticket, "new-account", html! {
            h2 { "If you are new to this server" }
            button.primary { "Make my account" @if let Some(name) = name { ", as " (printable(name)) } }
        })) }
        (account_form(ticket, "If you already have an account here"))
    }
}

fn connect_step(ticket: &str, course: &str, classes: &[ClassName]) -> Markup {
    html! {
        p { "The students of " strong { (course) } " will be added to the class, and their published marks will be sent back." }
        @if !classes.is_empty() { (step_form(ticket, "connect", html! {
            label.field { "A class that you teach" select name="class" required {
                option value="" { "Choose a class" }
                @for class in classes { option value=(class) { (class) } }
            } }
            button.primary { "Connect this class" }
        })) }
        (step_form(ticket, "create", html! {
            label.field { "The name of a new class" input type="text" name="class" value=(course) required; }
            button.primary[classes.is_empty()] { "Make the class" }
        }))
        (account_form(ticket, "If your class is under another account"))
    }
}

fn choose_step(
    ticket: &str,
    class: &ClassName,
    assignments: &[AssignmentName],
    is_for_a_new_activity: bool,
) -> Markup {
    html! {
        @if assignments.is_empty() {
            p.notice { (class) " has no assignments yet. Go on without one, open the activity, and set an assignment in snapjudge. Then add an activity for it." }
        } @else { (step_form(ticket, "choose", html! {
            label.field { "An assignment of " (class) " " span.aside { "Its marks are sent to this activity when you publish them" }
                select name="assignment" required {
                    option value="" { "Choose an assignment" }
                    @for name in assignments { option value=(name) { (name) } }
                }
            }
            button.primary { "Use this assignment" }
        })) }
        (step_form(ticket, "choose", html! { button { @if is_for_a_new_activity { "Link to the list of all assignments" } @else { "Decide later" } } }))
    }
}

fn open_step(ticket: &str, name: Option<&str>) -> Markup {
    let fields = html! {
        button.primary { "Open snapjudge in a new tab" }
        @if let Some(name) = name { p.aside { "You will be signed in as " (printable(name)) "." } }
    };
    step_form(ticket, "open", fields)
}

pub async fn keys(State(web): State<Web>) -> PageResult<Response> {
    Ok(Json(web.service.lti_key_set().await?).into_response())
}

pub async fn register(
    State(web): State<Web>,
    Path(invitation): Path<String>,
    Query(asked): Query<RegistrationRequest>,
) -> Response {
    let token = asked.registration_token.as_deref();
    let platform = match web.service.register_platform(invitation, &asked.openid_configuration, token).await {
        Ok(platform) => platform,
        Err(error) => return refusal(error),
    };
    let body = html! {
        p { (printable(&platform.name)) " and snapjudge now know each other. The platform may still ask you to switch the tool on." }
        button #finish.primary type="button" { "Finish" }
        script type="module" src=(address("lti.js")) {}
    };
    framed_anywhere(Page::new("The tool is registered", body))
}
