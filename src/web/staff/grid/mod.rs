//! A class at work on one assignment, kept up to date as they submit.

mod table;
pub mod view;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::time::Duration;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::Event;
use futures_util::stream::{self, StreamExt};
use maud::{Markup, html};

use self::view::{SELECTIONS, View};
use super::fields::hidden;
use super::paging::{Paging, STUDENTS_A_PAGE};
use super::staff_request::StaffRequest;
use super::{links, publishing};
use crate::model::text::{count, printable};
use crate::model::{Grid, Result, RunSummary, StudentId};
use crate::report;
use crate::report::with_code;
use crate::web::layout::{Page, disk_notice, stale_notice};
use crate::web::{Web, assets, links as own_links};

/// However busy the class, a page hears no more often than this.
const BETWEEN_EVENTS: Duration = Duration::from_millis(500);

const MISTAKES_SHOWN: usize = 5;

pub(in crate::web) async fn show(request: &StaffRequest) -> Result<Page> {
    let mut grid = request.staff.grid(&request.scope()?).await?;
    let view = View(&request.asked);
    if request.asked.is_on("projector") {
        return projected(request, grid).await;
    }
    view.sort(&mut grid.rows);
    let name = &grid.assignment.name;
    let here = view.address(&grid.assignment.name);
    let rows = Vec::from_iter(grid.rows.iter().filter(|row| view.shows(row)));
    let paging = Paging::new(request.asked.text("page"), STUDENTS_A_PAGE, rows.len());
    let changed = request.staff.changed_since_publishing(name).await?;
    let body = html! {
        (links::assignment_tabs(&grid.assignment, request.is_a_teacher(), "/marks"))
        (super::problem::versions::warning(request, &grid.assignment).await?)
        (super::class_sign_in::delivery_notice(request, &grid.assignment).await?)
        div.actions {
            form.find role="search" action="/marks" {
                (hidden("assignment", name))
                @for kept in ["sort", "show", "mistake"] { @if request.asked.is_on(kept) { (hidden(kept, request.asked.text(kept))) } }
                input type="search" name="find" value=(request.asked.text("find")) aria-label="A student's name or id" placeholder="Name or id";
                button { "Find" }
            }
            a.button href=(links::grid(name).with("projector", "on")) { "Projector view" }
            @if request.is_a_teacher() { (publishing::buttons(&grid.assignment)) }
        }
        (live(html! {
            (disk_notice(request.web.service.waits_for_the_disk()))
            (publishing::changed_notice(name, &changed))
            @if grid.assignment.unanswered > 0 { p.notice.warning {
                a href=(links::grid(name).on("/questions")) { (count(grid.assignment.unanswered, "question")) " waiting for an answer" }
            } }
            @if grid.assignment.open_requests > 0 { p.notice.warning {
                a href=(links::grid(name).on("/requests")) { (count(grid.assignment.open_requests, "regrade request")) " waiting for a reply" }
            } }
            (super::lateness::notice(request, name, grid.rows.iter().map(|row| &row.mark)))
            (figures(&grid, Some(&view)))
            (mistakes(&grid, Some(&view)))
            @if view.is_filtered() { p {
                "Showing " (rows.len()) " of " (count(grid.rows.len(), "student")) ". "
                a href=(links::grid(name).with("sort", request.asked.text("sort"))) { "Show all students" }
            } }
            @if grid.rows.is_empty() { p { "There are no students here yet. Add students to the class, or import their submissions in the Files tab." } }
            @if !rows.is_empty() { (table::render(&grid, &rows[paging.range()], Some(&view), &request.zone)) }
            (paging.links(&here))
        }))
    };
    request.page(name.as_str(), body).await
}

/// A script fetches it again whenever something has been stored.
fn live(content: Markup) -> Markup {
    html! {
        (stale_notice())
        div #live data-region data-live { (content) }
    }
}

async fn projected(request: &StaffRequest, mut grid: Grid) -> Result<Page> {
    // The order of the roster would tell whose each row is.
    grid.rows.sort_by_cached_key(|row| {
        let passes = row.parts.iter().flat_map(|part| &part.groups).map(|group| group.verdict.passed());
        Reverse((row.mark.score, Vec::from_iter(passes)))
    });
    let name = &grid.assignment.name;
    let rows =
        Vec::from_iter(grid.rows.iter().filter(|row| row.last_handed_in.is_some()).take(STUDENTS_A_PAGE));
    // The page has no reader, so that it has no staff menu. It therefore asks for the staff's styles and script itself.
    let body = html! { link rel="stylesheet" href=(assets::address("staff.css")); script type="module" src=(assets::address("staff.js")) {} div.projector {
        (live(html! {
            (figures(&grid, None))
            @if !grid.may_be_projected { p {
                @if grid.assignment.rules.exam { "This is an exam, so no results are shown until it has closed and its marks are published." }
                @else if grid.assignment.rules.scoreboard.is_some() { "This is a contest, so only its scoreboard shows results until it is over and any freeze has ended." }
                @else { "This is a timed test, so no results are shown until it has closed." }
            } }
            @else {
                (mistakes(&grid, None))
                @if !rows.is_empty() { (table::render(&grid, &rows, None, &request.zone)) }
            }
        }))
        p.aside { a href=(links::grid(name)) { "Leave the projector view" } }
    } };
    Ok(Page { is_wide: true, ..Page::new(name.as_str(), body) })
}

/// With a `view`, each leads to its students.
fn figures(grid: &Grid, view: Option<&View>) -> Markup {
    let name = &grid.assignment.name;
    let is_public = |id: &str| {
        ["not-started", "writing", "handed-in"].contains(&id) || (id == "full" && grid.may_be_projected)
    };
    let being_graded = grid.rows.iter().filter(|row| row.is_being_graded()).count();
    let handed_in = grid.rows.iter().filter(|row| row.last_handed_in.is_some()).count();
    html! {
        ul.tiles { @for selection in SELECTIONS.iter().filter(|selection| view.is_some() || is_public(selection.id)) {
            @let students = grid.rows.iter().filter(|row| (selection.holds)(row)).count();
            @let words = html! { strong { (students) } " " (selection.title) };
            @let is_urgent = students > 0 && ["stuck", "unsettled"].contains(&selection.id);
            @if is_urgent || selection.id != "unsettled" { li.urgent[is_urgent] { @match view {
                Some(view) => a href=(links::grid(name).with("sort", view.0.text("sort")).with("show", selection.id))
                    aria-current=[(view.0.text("show") == selection.id).then_some("true")] { (words) },
                None => div { (words) },
            } } }
        } }
        @if being_graded > 0 { p {
            progress aria-label="Graded" value=(handed_in - being_graded) max=(handed_in) {}
            " Grading submissions from " (count(being_graded, "student"))
        } }
    }
}

/// Without a `view`, a hint's own words are left out, since they may quote a student's program.
fn mistakes(grid: &Grid, view: Option<&View>) -> Markup {
    let mut by_kind: BTreeMap<&str, (&RunSummary, BTreeSet<&StudentId>)> = BTreeMap::new();
    for row in &grid.rows {
        for (_, obstacle) in row.obstacles() {
            by_kind
                .entry(obstacle.kind())
                .or_insert((&obstacle.cause, BTreeSet::new()))
                .1
                .insert(&row.mark.student);
        }
    }
    let mut commonest = Vec::from_iter(by_kind);
    commonest.sort_by_key(|(_, (_, students))| Reverse(students.len()));
    html! { @if !commonest.is_empty() {
        h2 { "Most common mistakes" }
        ul.mistakes { @for (kind, (cause, students)) in commonest.iter().take(MISTAKES_SHOWN) { li {
            @let students = count(students.len(), "student");
            @if let Some(view) = view { a href=(links::grid(&grid.assignment.name).with("sort", view.0.text("sort")).with("mistake", kind)) { (students) } } @else { span { (students) } }
            span {
                strong { (cause.title()) }
                @if let Some(hint) = cause.hint.as_ref().filter(|_| view.is_some()) { " " span.aside { (with_code(&printable(&hint.text))) } }
            }
        } } }
    } }
}

/// An event says only that something was stored. The page then asks for itself again, as whoever is signed in.
pub async fn changes(State(web): State<Web>, headers: HeaderMap) -> Result<impl IntoResponse> {
    let commits = web.caller(&headers).await?.staff()?.commits()?;
    let events = stream::unfold(commits, async |mut commits| {
        tokio::time::sleep(BETWEEN_EVENTS).await;
        commits.next().await.ok()?;
        Some((Ok::<_, Infallible>(Event::default().data("stored")), commits))
    });
    Ok(crate::web::events::event_stream(events.take_until(web.service.tasks().stopped())))
}

pub async fn report(request: StaffRequest) -> Result<Page> {
    let assignment = request.assignment().await?;
    let shown = request.staff.shown_class(&request.scope()?, None).await?;
    let body = html! {
        (links::assignment_tabs(&assignment, request.is_a_teacher(), "/report"))
        (report::class_section(&shown, |run| Some(own_links::run(run))))
    };
    request.page(assignment.name.as_str(), body).await
}
