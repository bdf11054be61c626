//! A contest's scoreboard for staff, and for the projector.

use maud::html;

use super::lab::time_left;
use super::staff_request::StaffRequest;
use super::{links, releases};
use crate::model::{Assignment, Result};
use crate::report::time;
use crate::web::layout::{Page, stale_notice};
use crate::web::{assets, scoreboard_table};

pub(in crate::web) async fn show(request: &StaffRequest) -> Result<Page> {
    let assignment = request.assignment().await?;
    if request.asked.is_on("projector") {
        return projected(request, &assignment).await;
    }
    let Assignment { name, rules, released, .. } = &assignment;
    let board = request.staff.scoreboard(name, false).await?;
    let here = links::grid(name).on("/scoreboard");
    let body = html! {
        (scoreboard_table::style_sheet())
        (links::assignment_tabs(&assignment, request.is_a_teacher(), "/scoreboard"))
        (stale_notice())
        div #live data-live data-poll=(here) {
            div.actions {
                a.button href=(here.clone().with("projector", "on")) { "Projector view" }
                @if request.is_a_teacher() && rules.freeze.is_some() && (board.is_frozen || released.scoreboard) {
                    (releases::button(&assignment, "scoreboard", released.scoreboard, ["Reveal the final standings", "Freeze it again"]))
                }
            }
            @if board.is_frozen { p.notice.warning {
                strong { "This page shows every result, so do not project it." } " Students and the projector view see the frozen scoreboard."
            } } @else { (scoreboard_table::freeze_notice(&board)) }
            (scoreboard_table::table(&board, None))
        }
    };
    request.page(name.as_str(), body).await
}

async fn projected(request: &StaffRequest, Assignment { name, rules, .. }: &Assignment) -> Result<Page> {
    let mut board = request.staff.scoreboard(name, true).await?;
    let now = request.web.service.now();
    // Students in the room may not have seen the problems yet.
    if rules.duration.is_some() || rules.opens > Some(now) {
        (1..)
            .zip(&mut board.problems)
            .for_each(|(number, problem)| problem.title = format!("Problem {number}"));
    }
    let here = links::grid(name).on("/scoreboard");
    // The page has no reader, so that it has no staff menu. It therefore asks for the staff's script itself.
    let body = html! {
        (scoreboard_table::style_sheet())
        script type="module" src=(assets::address("staff.js")) {}
        div.projected {
            (stale_notice())
            div #live data-live data-poll=(here.clone().with("projector", "on")) {
                @if let Some(end) = rules.deadline(None) {
                    @if now > end { p.lead { "The contest has ended." } }
                    @else if rules.opens > Some(now) || rules.duration.is_some() { p.lead { "The contest ends " (time(end)) "." } }
                    @else { p.lead { strong { (time_left(end, now)) "." } " The contest ends " (time(end)) "." } }
                }
                (scoreboard_table::freeze_notice(&board))
                (scoreboard_table::table(&board, None))
            }
            // The Scoreboard tab shows the frozen results, so the way out does not lead there.
            p.aside { a href=(links::grid(name).on("/lab")) { "Leave the projector view" } }
        }
    };
    Ok(Page { is_wide: true, ..Page::new(name.as_str(), body) })
}
