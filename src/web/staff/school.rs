//! The Sign-in page, on which an administrator sees the school's provider and registers learning platforms.

use axum::extract::Request;
use maud::{Markup, html};

use super::confirming::Question;
use super::fields::{button, hidden};
use super::form::Form;
use super::links;
use super::staff_request::{Reply, StaffRequest, note_list, refused};
use crate::model::text::{list, printable};
use crate::model::{LearningPlatform, PlatformChange, Registration, Result, SavedPlatform, ToolDetails};
use crate::report::wide_table;
use crate::web::layout::Page;

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

fn platform_table(platforms: &[LearningPlatform]) -> Markup {
    let rows = html! { @for platform in platforms { tr {
        td.text { (printable(&platform.name)) }
        td.text { @match &platform.registration {
            Some(own) => { (printable(&own.issuer)) br; span.aside { "Client id " (printable(&own.client_id)) } }
            None => span.late { "Has not registered yet" },
        } }
        td.text { @if let Some(own) = &platform.registration { (printable(&own.deployments.join(", "))) } }
        td.text { @for origin in platform.origins() { (origin) br; } }
        td { (button(&links::to("/school"), "remove", html! { "Remove" span.unseen { " " (printable(&platform.name)) } }, hidden("name", &platform.name))) }
    } } };
    wide_table(&["Name", "Issuer", "Deployments", "Addresses", "Actions"], rows)
}

fn tool_details(ToolDetails { login_url, launch_url, keys_url, public_key }: &ToolDetails) -> Markup {
    html! {
        p.prose { "First add an LTI 1.3 tool on the platform with these addresses. Switch on Deep Linking, grades and rosters, and let the tool see names and email addresses." }
        ul {
            li { "Login URL: " code { (login_url) } }
            li { "Launch, redirect and Deep Linking URL: " code { (launch_url) } }
            li { "Public keyset URL: " code { (keys_url) } }
        }
        p.prose { "If the platform cannot reach the keyset, give it this key instead." }
        div.scroll tabindex="0" { pre { (public_key) } }
        p.prose { "Then copy what the platform shows you into this form." }
    }
}

async fn page(request: &StaffRequest, form: &Form) -> Result<Page> {
    let administrator = request.administrator()?;
    let platforms = administrator.platforms().await?;
    let (tool, notes) = administrator.tool_details().await?;
    let here = links::to("/school");
    let [invite, by_hand, extend] = ["invite", "by-hand", "extend"].map(|action| form.of(action));
    let named = |form: &Form| {
        html! {
            (form.field("name", "Name").help("For example, Moodle").line())
            (form.field("addresses", "Its addresses").help("One on each line, such as https://moodle.school.example. The server calls no other address").lines(2))
        }
    };
    let body = html! {
        @if !["invite", "by-hand", "extend"].contains(&form.action()) { (form.problem()) }
        @if !notes.is_empty() { div.notice.warning { (note_list(&notes)) } }
        h2 { "School accounts" }
        div.prose {
            @match request.web.service.school_issuer() {
                Some(issuer) => p { "People can sign in with their accounts at " code { (issuer) } ". Students are found by the email address on their class's roster, and staff by the address on the Staff page." },
                None => p { "Signing in with Google, Microsoft or another provider is switched off. Whoever runs the server can switch it on, as the manual explains under school sign-in." },
            }
            p { "The redirect URI to register with the provider is " code { (request.web.service.school_redirect_uri()?) } "." }
        }
        h2 { "Learning platforms" }
        p.prose { "Once a platform is registered, any of its teachers can connect a course. Their students then open assignments from the platform, and published marks go back to its gradebook." }
        @if !platforms.is_empty() { (platform_table(&platforms)) }
        h3 { "Add a platform" }
        (invite.post(&here, html! { (named(&invite)) button.primary { "Make a registration link" } }))
        details open[by_hand.fault.is_some()] {
            summary { "Register a platform by hand" }
            (tool_details(&tool))
            (by_hand.post(&here, html! {
                (named(&by_hand))
                (by_hand.field("issuer", "Issuer").help("Moodle calls it the platform ID").line())
                (by_hand.field("client_id", "Client id").line())
                (by_hand.field("deployments", "Deployment id").line())
                (by_hand.field("auth_url", "Authentication request URL").line())
                (by_hand.field("token_url", "Access token URL").line())
                (by_hand.field("keys_url", "Public keyset URL").line())
                (by_hand.field("token_audience", "Token audience").help("Only Brightspace needs it").line())
                button.primary { "Add the platform" }
            }))
        }
        @if !platforms.is_empty() { details open[extend.fault.is_some()] {
            summary { "Add an address or a deployment to a platform" }
            (extend.post(&here, html! {
                (extend.field("name", "Platform").one_of(platforms.iter().map(|platform| (&platform.name, &platform.name))))
                (extend.field("addresses", "Another address").line())
                (extend.field("deployments", "Another deployment id").line())
                button { "Add it" }
            }))
        } }
    };
    request.page("Sign-in and platforms", body).await
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    request.administrator()?;
    let form = Form::read(&request, incoming).await?;
    let done = match form.action() {
        "invite" | "by-hand" | "extend" => add(&request, &form).await,
        "remove" => remove(&request, &form).await,
        _ => Err(Form::unknown_action()),
    };
    match done {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(&request, &form.refusing(error)?).await),
    }
}

async fn add(request: &StaffRequest, form: &Form) -> Result<Reply> {
    let each = |field| Vec::from_iter(form.text(field).split_whitespace().map(String::from));
    let registration = Registration {
        issuer: form.text("issuer").into(),
        client_id: form.text("client_id").into(),
        deployments: each("deployments"),
        auth_url: form.text("auth_url").into(),
        token_url: form.text("token_url").into(),
        keys_url: form.text("keys_url").into(),
        token_audience: form.words("token_audience"),
    };
    let change = PlatformChange {
        name: form.text("name").into(),
        addresses: each("addresses"),
        registration: Some(registration),
    };
    let SavedPlatform { platform, invitation, notes } =
        request.administrator()?.save_platform(change).await?;
    let Some(link) = invitation else {
        return request.done(links::to("/school"), &format!("Saved {}", platform.name), &notes);
    };
    let body = html! {
        p.prose { "Paste this link where the platform asks for a tool's dynamic registration URL. It works once, within 24 hours, and cannot be shown again." }
        pre #link { (link) }
        (note_list(&notes))
        p { a href="/school" { "Back to the platforms" } }
    };
    request.keep(request.page(&format!("A registration link for {}", platform.name), body).await?)
}

async fn remove(request: &StaffRequest, form: &Form) -> Result<Reply> {
    let administrator = request.administrator()?;
    let name = form.text("name");
    let classes = administrator.remove_platform(name.into(), true).await?;
    let here = links::to("/school");
    let touches = html! {
        p { "Nobody will be able to sign in from it, and no more marks will be sent to it." }
        @if !classes.is_empty() { p { "This disconnects " (list(&classes, "and")) ". Every class keeps its students and its marks." } }
    };
    let question = Question {
        title: &format!("Remove {name}?"),
        touches,
        yes: "Remove the platform",
        back: here.clone(),
    };
    if let Some(asking) = request.ask_first(form, question).await? {
        return Ok(asking);
    }
    administrator.remove_platform(name.into(), false).await?;
    request.done(here, &format!("Removed {name}"), &[])
}
