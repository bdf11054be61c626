//! The History page, which searches past runs and cases, and lists, counts or exports what it finds.

mod chart;
mod export;
mod rows;
mod search;

use axum::http::StatusCode;
use maud::{Markup, html};

pub use self::export::csv;
use self::search::{AskedSearch, PageSearch};
use super::links::Address;
use super::people::person;
use super::staff_request::StaffRequest;
use crate::model::{CountKey, Member, Result};
use crate::report::optional;
use crate::web::advice::note_sentence;
use crate::web::layout::{Page, stale_notice};

/// The most students that are offered when a name fits several.
const STUDENTS_OFFERED: usize = 50;

pub async fn page(request: StaffRequest) -> Result<Page> {
    let (form, found) = match results(&request).await {
        Ok(found) => (request.asked.clone(), found),
        Err(error) => (request.asked.refusing(error)?, html! {}),
    };
    let page = request.page("History", html! { (search::form(&request, &form)) (found) }).await?;
    Ok(if form.fault.is_some() { Page { status: StatusCode::BAD_REQUEST, ..page } } else { page })
}

async fn results(request: &StaffRequest) -> Result<Markup> {
    let search = match PageSearch::asked_in(request).await? {
        AskedSearch::For(search) => search,
        AskedSearch::Among(students) => {
            return Ok(choice_of_students(&students, &search::address_of(&request.asked)));
        }
    };
    let found = match search.key {
        Some(key) => chart::render(request, &search, key).await?,
        None => rows::render(request, &search).await?,
    };
    let found = match found {
        Some(found) => found,
        None => {
            let why = request.staff.why_nothing_matches(&search.filter).await?;
            html! { p { (note_sentence(&why.unwrap_or("nothing matches this search".into()))) } }
        }
    };
    let is_live = request.asked.is_on("live");
    Ok(html! {
        (views(request, &search))
        @if is_live { (stale_notice()) }
        div #live data-region data-live[is_live] { (found) }
        p.actions {
            a.button href=(search.address.clone().on("/history.csv")) { "Download as CSV" }
            a.button href=(search.address.clone().with("live", if is_live { "" } else { "on" })) {
                @if is_live { "Stop updating" } @else { "Keep up to date" }
            }
        }
    })
}

fn views(request: &StaffRequest, search: &PageSearch) -> Markup {
    let views = [
        (None, "List"),
        (Some(CountKey::Student), "By student"),
        (Some(CountKey::Case), "By test"),
        (Some(CountKey::Verdict), "By result"),
        (Some(CountKey::Problem), "By problem"),
        (Some(CountKey::Day), "By day"),
    ];
    html! { nav.tabs aria-label="How to show the results" {
        @for (key, title) in views { @if key != Some(CountKey::Case) || request.is_a_teacher() {
            button form=(search::FORM) name="by" value=(optional(key)) aria-current=[(key == search.key).then_some("page")] { (title) }
        } }
    } }
}

fn choice_of_students(students: &[Member], search: &Address) -> Markup {
    html! {
        p { "Several students match. Choose one:" }
        ul { @for Member { id, name, .. } in students.iter().take(STUDENTS_OFFERED) {
            li { (person(id, name.as_deref(), Some(search.clone().with("student", id)))) }
        } }
        @if students.len() > STUDENTS_OFFERED { p { "There are more. Type more of the name to find them." } }
    }
}
