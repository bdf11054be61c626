//! The frame of every page: its head, its header and its menu.

use axum::Extension;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use super::assets::address;
use crate::model::text::printable;
use crate::model::{Result, StaffRole, StudentId, WAITS_FOR_THE_DISK, random_hex};
use crate::report::sentence;
use crate::service::Caller;

/// An entry in the staff menu: its title and its address.
type Section = (&'static str, &'static str);

fn sections_for(role: Option<StaffRole>) -> Vec<Section> {
    let for_staff =
        [("Assignments", "/"), ("Classes", "/classes"), ("Progress", "/progress"), ("History", "/history")];
    let for_teachers = [("Problems", "/problems"), ("Library", "/library")];
    let for_administrators = [("Staff", "/staff"), ("Sign-in", "/school"), ("Server", "/machine")];
    match role {
        None => Vec::new(),
        Some(StaffRole::Assistant) => for_staff.into(),
        Some(StaffRole::Teacher) => [&for_staff[..], &for_teachers, &[("Queue", "/queue")]].concat(),
        Some(StaffRole::Administrator) => [&for_staff[..], &for_teachers, &for_administrators].concat(),
    }
}

/// Who is signed in, so that the next person at the computer sees that at once.
#[derive(Clone)]
pub struct Reader {
    shown_as: String,
    student: Option<StudentId>,
    can_sign_out: bool,
    /// The menu, which is empty for a student.
    sections: Vec<Section>,
}

impl Reader {
    pub async fn of(caller: &Caller) -> Result<Self> {
        let holder = caller.holder();
        let shown_as = match caller {
            Caller::Teacher(teacher) => printable(teacher.name().unwrap_or("Teacher")).into(),
            Caller::Assistant(assistant) => printable(assistant.name().unwrap_or("Assistant")).into(),
            Caller::Student(student) => match student.name().await? {
                Some(name) => format!("{} ({})", printable(&name), student.id()),
                None => student.id().to_string(),
            },
        };
        Ok(Self {
            sections: sections_for(holder.role),
            shown_as,
            can_sign_out: holder.student.is_some() || holder.account.is_some(),
            student: holder.student,
        })
    }
}

/// A whole page.
#[derive(Clone)]
pub struct Page {
    pub status: StatusCode,
    pub title: String,
    pub reader: Option<Reader>,
    /// It takes the window's whole width, and loads the editor.
    pub has_editor: bool,
    pub is_home: bool,
    /// It has room for a table.
    pub is_wide: bool,
    /// It has no header, since a learning platform may show it in a frame, where no other page can be shown.
    pub is_bare: bool,
    pub main: Markup,
}

impl Page {
    /// The title is its heading too.
    pub fn new(title: &str, body: Markup) -> Self {
        let title = printable(title).into_owned();
        Self {
            status: StatusCode::OK,
            main: html! { h1 { (title) } (body) },
            title,
            reader: None,
            has_editor: false,
            is_home: false,
            is_wide: false,
            is_bare: false,
        }
    }

    pub async fn read_by(self, caller: &Caller) -> Result<Self> {
        Ok(Self { reader: Some(Reader::of(caller).await?), ..self })
    }

    fn render(&self, nonce: Option<&str>) -> Markup {
        let reader = self.reader.as_ref();
        let sections = reader.map_or(&[][..], |reader| &reader.sections);
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · snapjudge" }
                    link rel="icon" href=(address("icon.svg"));
                    link rel="stylesheet" href=(address("page.css"));
                    link rel="stylesheet" href=(address("site.css"));
                    script src=(address("slider.js")) {}
                    script type="module" src=(address("site.js")) {}
                    @if !sections.is_empty() {
                        link rel="stylesheet" href=(address("staff.css"));
                        link rel="stylesheet" href=(address("course.css"));
                        script type="module" src=(address("staff.js")) {}
                    }
                    @if self.has_editor {
                        link rel="stylesheet" href=(address("workspace.css"));
                        link rel="modulepreload" href=(address("vendor/codemirror.js"));
                        script #task-script type="module" src=(address("task.js")) nonce=[nonce] {}
                    }
                }
                body.with-editor[self.has_editor].wide-page[self.is_wide] data-signed-in[reader.is_some()]
                    data-student=[reader.and_then(|reader| reader.student.as_ref())] {
                    @if !self.is_bare { header {
                        @if self.has_editor { a.skip href="#work" { "Skip to your program" } }
                        a.brand href="/" { @if reader.is_some() && !self.is_home && sections.is_empty() { "‹ Assignments" } @else { "snapjudge" } }
                        @if !sections.is_empty() { nav.sections aria-label="Sections" { @for (title, to) in sections { a href=(to) { (title) } } } }
                        @if let Some(reader) = reader {
                            span.reader { (reader.shown_as) }
                            @if reader.can_sign_out { form #sign-out method="post" action="/logout" { button { "Sign out" } } }
                        }
                    } }
                    main { (self.main) p #announcer.unseen role="status" {} }
                }
            }
        }
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        let nonce = self.has_editor.then(|| random_hex(16).ok()).flatten();
        let page = Html(self.render(nonce.as_deref()).into_string());
        (self.status, nonce.map(|nonce| Extension(StyleNonce(nonce))), page).into_response()
    }
}

/// The content of a `textarea`. Browsers drop a newline that directly follows the tag, so this adds one to protect the
/// text's own.
pub fn in_textarea(text: &str) -> Markup {
    html! { "\n" (text) }
}

/// The editor writes its own style sheet, which the nonce lets in.
#[derive(Clone)]
pub struct StyleNonce(pub String);

/// For every page on which somebody waits for results.
pub fn disk_notice(is_full: bool) -> Markup {
    html! { @if is_full { p.notice.bad role="alert" { (sentence(WAITS_FOR_THE_DISK)) } } }
}

/// An empty notice for a page that updates itself. A script fills it in when the updates stop.
pub fn stale_notice() -> Markup {
    html! { p #stale.notice.warning role="status" hidden {} }
}
