//! The request that every staff page's handler takes, and the replies that it can give.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use jiff::tz::TimeZone;
use maud::{Markup, html};
use tokio::sync::watch;

use super::expiring_store::ExpiringStore;
use super::form::Form;
use super::links::Address;
use super::uploaded_files::Uploads;
use crate::model::{
    AccountId, Assignment, AssignmentName, Class, ClassName, Error, Gradebook, GradebookQuery, Limits, Note,
    Result, Scope, StaffRole, SuiteName, zone,
};
use crate::report::sentence;
use crate::runner::languages::Languages;
use crate::service::{Administrator, Caller, Staff, Teacher};
use crate::web::Web;
use crate::web::advice::note_sentence;
use crate::web::failure::Failure;
use crate::web::layout::Page;
use crate::web::visitor::{Visitor, cookie};

/// How far a background task has come.
#[derive(Clone, Default)]
pub struct TaskState {
    /// How many of how many.
    pub count: Option<(i64, i64)>,
    pub outcome: Option<Result<Reply>>,
}

/// Work that goes on by itself.
#[derive(Clone)]
pub struct BackgroundTask {
    pub title: String,
    pub state: watch::Receiver<TaskState>,
}

/// State that is kept in memory between requests.
#[derive(Default)]
pub struct HeldState {
    notices: ExpiringStore<Markup, 256>,
    pub(super) uploads: ExpiringStore<Arc<Uploads>, 16>,
    pub(super) background: ExpiringStore<BackgroundTask, 64>,
}

impl HeldState {
    /// Any upload or result may hold the work of a student who is being erased.
    pub fn clear(&self) {
        self.notices.clear();
        self.uploads.clear();
        self.background.clear();
    }

    /// Students' files and new codes must not linger just because nobody has come back.
    pub async fn keep_swept(self: Arc<Self>) {
        loop {
            tokio::time::sleep(std::time::Duration::from_secs(60)).await;
            self.uploads.sweep();
            self.background.sweep();
        }
    }
}

/// A request from a teacher or an assistant. Anybody else is refused.
#[derive(Clone)]
pub struct StaffRequest {
    pub(super) web: Web,
    pub(super) caller: Caller,
    pub(super) staff: Staff,
    /// The request's path and query.
    pub(super) address: String,
    /// The query's parameters.
    pub(super) asked: Form,
    /// A random name that the exercise editor's script gives their browser. It is empty without the script.
    pub(super) browser: String,
    /// The browser's time zone, or else the daemon's.
    pub(super) zone: TimeZone,
    /// The table of languages, for forms' menus and for reading uploads.
    pub(super) languages: Languages,
}

/// The response to a posted form: a page, or a redirect.
#[derive(Clone)]
pub enum Reply {
    Page(Page),
    GoTo(String),
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        match self {
            Self::Page(page) => page.into_response(),
            Self::GoTo(address) => Redirect::to(&address).into_response(),
        }
    }
}

impl FromRequestParts<Web> for StaffRequest {
    type Rejection = Response;

    async fn from_request_parts(incoming: &mut Parts, web: &Web) -> Result<Self, Response> {
        let caller = match incoming.method {
            Method::GET => Visitor::from_request_parts(incoming, web).await?.0,
            // A redirect to the sign-in page would lose the posted form.
            _ => web.caller(&incoming.headers).await.map_err(|error| signed_out(error).into_response())?,
        };
        Self::new(web, caller, incoming).await.map_err(|error| Failure::from(error).into_response())
    }
}

/// A teacher may be an assistant in the class that a page is about, and is then offered only what an assistant can do.
async fn in_their_role_here(caller: Caller, asked: &Form) -> Result<Caller> {
    let staff = caller.clone().staff()?;
    if staff.role() != StaffRole::Teacher {
        return Ok(caller);
    }
    let class = match (AssignmentName::new(asked.text("assignment")), ClassName::new(asked.text("class"))) {
        (Ok(name), _) => staff.assignment(&Scope::Assignment(name)).await?.class,
        (_, Ok(name)) => Some(staff.class(&name).await?.name),
        _ => return Ok(caller),
    };
    Ok(if staff.teaches(class.as_ref()) { caller } else { Caller::Assistant(staff) })
}

fn signed_out(error: Error) -> Failure {
    match error {
        Error::Unauthenticated(_) => Failure::from(error)
            .advising("Sign in from another tab, and then reload this one to send the form again."),
        other => other.into(),
    }
}

impl StaffRequest {
    pub(in crate::web) async fn new(web: &Web, caller: Caller, incoming: &Parts) -> Result<Self> {
        let asked = Form::of_query(incoming.uri.query().unwrap_or(""));
        let caller = in_their_role_here(caller, &asked).await?;
        let zone = cookie(&incoming.headers, "snapjudge-zone").map(|name| zone::named(&name));
        Ok(Self {
            web: web.clone(),
            staff: caller.clone().staff()?,
            caller,
            address: incoming.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
            asked,
            browser: cookie(&incoming.headers, "snapjudge-browser")
                .filter(|name| name.len() <= 64)
                .unwrap_or_default(),
            zone: zone.unwrap_or_else(zone::local),
            languages: web.service.reload_languages(),
        })
    }

    pub(super) fn administrator(&self) -> Result<Administrator> {
        self.caller.clone().administrator()
    }

    pub(super) fn teacher(&self) -> Result<Teacher> {
        self.caller.clone().teacher()
    }

    pub(super) fn is_a_teacher(&self) -> bool {
        matches!(self.caller, Caller::Teacher(_))
    }

    /// How their rulings and comments are signed. Staff see their account's name too.
    pub(super) fn signature(&self) -> String {
        if self.is_a_teacher() { "Teacher" } else { "Assistant" }.into()
    }

    pub(super) fn account(&self) -> Option<AccountId> {
        self.staff.account()
    }

    pub(super) fn limits(&self) -> Limits {
        self.web.service.limits()
    }

    /// The assignment that the address names.
    pub(super) async fn assignment(&self) -> Result<Assignment> {
        self.staff.assignment(&self.scope()?).await
    }

    pub(super) fn scope(&self) -> Result<Scope> {
        AssignmentName::new(self.asked.text("assignment")).map(Scope::Assignment)
    }

    /// Every student's mark in the assignment that the address names.
    pub(super) async fn gradebook(&self) -> Result<Gradebook> {
        self.staff.gradebook(GradebookQuery::all(self.scope()?)).await
    }

    /// The problem that the address names.
    pub(super) fn suite_name(&self) -> Result<SuiteName> {
        SuiteName::new(self.asked.text("suite"))
    }

    pub(super) async fn class(&self) -> Result<Class> {
        let name = ClassName::new(self.asked.text("class"))?;
        self.staff.class(&name).await
    }

    /// The classes that the user teaches, except archived ones.
    pub(super) async fn taught_classes(&self) -> Result<Vec<ClassName>> {
        let mut classes = self.current_classes().await?;
        classes.retain(|class| self.staff.teaches(Some(class)));
        Ok(classes)
    }

    /// The classes that the user can see, except archived ones.
    pub(super) async fn current_classes(&self) -> Result<Vec<ClassName>> {
        let classes = self.staff.classes("", i64::MAX).await?.into_iter();
        Ok(classes.filter(|class| class.archived.is_none()).map(|class| class.name).collect())
    }

    /// Builds a staff page, with any notice from [`Self::done`] at the top.
    pub(super) async fn page(&self, title: &str, body: Markup) -> Result<Page> {
        let notice = self.web.held.notices.get(self.account(), self.asked.text("done"));
        let body =
            html! { @if let Some(notice) = notice { div #done.notice role="status" { (notice) } } (body) };
        Page { is_wide: true, ..Page::new(title, body) }.read_by(&self.caller).await
    }

    /// Redirects to a page that says what was done, so that reloading does not repeat the action.
    pub(super) fn done(&self, then: Address, what: &str, notes: &[Note]) -> Result<Reply> {
        let notice = html! { p { (sentence(what)) } (note_list(notes)) };
        Ok(Reply::GoTo(then.with("done", self.web.held.notices.put(self.account(), notice)?).to_string()))
    }
}

/// The page of a form that was refused.
pub fn refused(page: Result<Page>) -> Result<Reply> {
    Ok(Reply::Page(Page { status: StatusCode::BAD_REQUEST, ..page? }))
}

pub fn note_list(notes: &[Note]) -> Markup {
    const MOST: usize = 50;
    html! { @if !notes.is_empty() { ul {
        @for note in notes.iter().take(MOST) { li { (note_sentence(note)) } }
        @if notes.len() > MOST { li { "And " (notes.len() - MOST) " more." } }
    } } }
}
