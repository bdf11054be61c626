//! The Staff page, on which an administrator adds, changes and removes accounts.

use std::collections::BTreeSet;

use axum::extract::Request;
use maud::{Markup, html};

use super::confirming::Question;
use super::fields::{button, hidden};
use super::form::Form;
use super::links::{self, Address};
use super::staff_request::{Reply, StaffRequest, note_list, refused};
use crate::model::text::printable;
use crate::model::{Account, ClassName, Error, Result, SavedAccount, StaffChange, StaffRole, sections_in};
use crate::report::{time, wide_table};
use crate::web::layout::Page;

const ROLES: [(&str, &str); 3] = [
    ("teacher", "Teacher: runs their own classes and problems"),
    ("assistant", "Assistant: only helps with classes"),
    ("administrator", "Administrator: can do everything, in every class"),
];

fn own_page(account: &Account) -> Address {
    links::to("/staff").with("account", account.id)
}

async fn account_numbered(request: &StaffRequest, number: &str) -> Result<Account> {
    let found =
        request.administrator()?.staff().await?.into_iter().find(|account| account.id.to_string() == number);
    found.ok_or_else(|| Error::not_found("that account has been removed"))
}

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default()).await
}

async fn page(request: &StaffRequest, form: &Form) -> Result<Page> {
    match request.asked.text("account") {
        "" => list_page(request, form).await,
        number => account_page(request, &account_numbered(request, number).await?, form).await,
    }
}

/// `old` is the account that is being changed. Its archived classes are offered too, so that it does not lose them.
async fn fields(request: &StaffRequest, form: &Form, old: Option<&Account>) -> Result<Markup> {
    let mut classes = BTreeSet::from_iter(request.current_classes().await?);
    let mut sections = BTreeSet::new();
    if let Some(old) = old {
        classes.extend(old.teaches.iter().chain(&old.assists).cloned());
        sections.extend(old.sections.iter().cloned());
    }
    for class in &classes {
        for cell in request.staff.members(class).await?.into_iter().filter_map(|member| member.section) {
            sections.extend(sections_in(&cell).map(String::from));
        }
    }
    let named = |names: Vec<String>| Vec::from_iter(names.into_iter().map(|name| (name.clone(), name)));
    let classes = named(classes.into_iter().map(String::from).collect());
    Ok(html! {
        (form.field("name", "Their name").help("Only staff can see it").line())
        (form.field("email", "Their email address").help("Optional. With school sign-in, they get in by this address").line())
        (form.field("role", "Role").one_of(ROLES))
        @if !classes.is_empty() {
            (form.field("teaches", "Classes that they teach").help("A teacher can also make new classes").side_by_side(classes.clone()))
            (form.field("assists", "Classes that they are an assistant in").side_by_side(classes))
        }
        @if !sections.is_empty() {
            (form.field("sections", "Sections that they mark as an assistant").help("If none is ticked, they mark everybody").side_by_side(named(sections.into_iter().collect())))
        }
    })
}

async fn list_page(request: &StaffRequest, form: &Form) -> Result<Page> {
    let accounts = request.administrator()?.staff().await?;
    let here = links::to("/staff");
    let adding = form.of("add");
    let rows = html! { @for account in &accounts { tr {
        @let name = printable(&account.title()).into_owned();
        td.text {
            @if account.is_main() { (name) } @else { a href=(own_page(account)) { (name) } }
            @if Some(account.id) == request.account() { " " span.badge { "You" } }
            @if let Some(address) = &account.email { br; span.aside { (printable(address)) } }
        }
        td.text { (printable(&account.roles_in_words())) }
        td { (time(account.created)) }
        td { @if !account.is_main() { (button(&here, "remove", html! { "Remove access" span.unseen { " for " (name) } }, hidden("account", account.id))) } }
    } } };
    let body = html! {
        @if form.action() != "add" { (form.problem()) }
        (wide_table(&["Name", "Role", "Added", "Actions"], rows))
        h2 { "Add a member of staff" }
        p.prose { "A teacher sees only their own classes, and the problems that are theirs or shared with them. An assistant can see their classes' submissions and marks, score criteria, reply to regrade requests, write comments and give extensions, but cannot see hidden tests, override marks or publish them." }
        (adding.post(&here, html! { (fields(request, &adding, None).await?) button.primary { "Make their sign-in link" } }))
    };
    request.page("Staff", body).await
}

async fn account_page(request: &StaffRequest, account: &Account, sent: &Form) -> Result<Page> {
    let here = own_page(account);
    let mut form = sent.of("save");
    if form.fault.is_none() {
        form.set("name", account.name.as_deref().unwrap_or(""));
        form.set("email", account.email.as_deref().unwrap_or(""));
        form.set("role", account.role);
        form.values.extend(account.teaches.iter().map(|class| ("teaches".into(), class.to_string())));
        form.values.extend(account.assists.iter().map(|class| ("assists".into(), class.to_string())));
        form.values.extend(account.sections.iter().map(|section| ("sections".into(), section.clone())));
    }
    let body = html! {
        @if sent.action() != "save" { (sent.problem()) }
        (form.post(&here, html! {
            (fields(request, &form, Some(account)).await?)
            div.actions { button.primary { "Save" } a.button href="/staff" { "Cancel" } }
        }))
        h2 { "If they have lost their link" }
        p.prose { "Their old link stops working, and any browser that used it is signed out." }
        (button(&here, "new-link", "Make a new sign-in link", html! {}))
    };
    request.page(&account.title(), body).await
}

pub async fn act(request: StaffRequest, incoming: Request) -> Result<Reply> {
    let administrator = request.administrator()?;
    let form = Form::read(&request, incoming).await?;
    let who = request.asked.text("account").to_owned();
    let done = async {
        let change = match form.action() {
            "add" => {
                let unnamed =
                    || Error::invalid("name", "enter their name, so that you can tell who has access");
                StaffChange {
                    who: form.words("name").ok_or_else(unnamed)?,
                    must_be_new: true,
                    ..change_in(&form)?
                }
            }
            "save" => StaffChange { who, new_name: form.words("name"), replaces: true, ..change_in(&form)? },
            "new-link" => StaffChange { who, new_token: true, ..StaffChange::default() },
            "remove" => return remove(&request, &form).await,
            _ => return Err(Form::unknown_action()),
        };
        saved(&request, administrator.save_staff(change).await?).await
    };
    match done.await {
        Ok(reply) => Ok(reply),
        Err(error) => refused(page(&request, &form.refusing(error)?).await),
    }
}

fn change_in(form: &Form) -> Result<StaffChange> {
    let classes = |field| form.all(field).map(ClassName::new).collect::<Result<Vec<_>>>();
    Ok(StaffChange {
        email: Some(form.text("email").into()),
        role: form.optional("role", str::parse::<StaffRole>)?,
        teaches: classes("teaches")?,
        assists: classes("assists")?,
        sections: form.all("sections").map(String::from).collect(),
        ..StaffChange::default()
    })
}

async fn saved(
    request: &StaffRequest,
    SavedAccount { account, link, notes, .. }: SavedAccount,
) -> Result<Reply> {
    let name = account.title();
    let is_their_own = Some(account.id) == request.account();
    let Some(link) = link else {
        let next = if is_their_own && account.role != StaffRole::Administrator { "/" } else { "/staff" };
        return request.done(links::to(next), &format!("Saved the account of {name}"), &notes);
    };
    let body = html! {
        p.prose { "Give them this link, and do not share it with anyone else. It works until you remove their access. Copy it now, because it cannot be shown again later." }
        pre #link { (link) }
        (note_list(&notes))
        @if let (Some(address), Some(_)) = (&account.email, request.web.service.school_issuer()) {
            p.prose { "They can also sign in with their school account, " (printable(address)) ", and then need no link." }
        }
        p { a href="/staff" { "Back to the staff list" } }
    };
    let page = request.page(&format!("A sign-in link for {name}"), body).await?;
    // Replacing their own link has signed them out, so they could not fetch a page that was kept for them.
    if is_their_own { Ok(Reply::Page(page)) } else { request.keep(page) }
}

async fn remove(request: &StaffRequest, form: &Form) -> Result<Reply> {
    let account = account_numbered(request, form.text("account")).await?;
    let here = links::to("/staff");
    let touches = html! {
        p { (printable(&account.title())) " (" (printable(&account.roles_in_words())) ") will be signed out everywhere, and their sign-in link will stop working. Their classes, problems, comments and overrides are kept." }
        @if Some(account.id) == request.account() { p.notice.warning { "This is your own account. To get back in, you will need a new link from another administrator, or from the computer that runs the server." } }
    };
    let question =
        Question { title: "Remove their access?", touches, yes: "Remove access", back: here.clone() };
    if let Some(asking) = request.ask_first(form, question).await? {
        return Ok(asking);
    }
    let removed = request.administrator()?.remove_staff(account.id.to_string(), Vec::new()).await?;
    request.done(here, "Their access has been removed", &removed.notes)
}
