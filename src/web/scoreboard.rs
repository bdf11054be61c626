//! A contest's scoreboard as a student sees it, and the events that keep it up to date.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::Event;
use futures_util::stream::{self, StreamExt};
use maud::{Markup, html};
use serde_json::json;

use super::events::event_stream;
use super::failure::PageResult;
use super::layout::{Page, stale_notice};
use super::links::{self, Asked};
use super::student_or_staff::StudentOrStaff;
use super::{Web, messages, news, scoreboard_table, staff, standing};
use crate::model::{AssignmentName, Scoreboard, ScoreboardRow, TaskName};
use crate::service::{Caller, OwnScoreboard, ScoreboardWatch};

/// A stream checks this often that its student is still signed in and may still see the scoreboard.
const BETWEEN_CHECKS: Duration = Duration::from_secs(10);

pub async fn show(asking: StudentOrStaff, Query(asked): Query<Asked>) -> PageResult {
    let student = match asking {
        StudentOrStaff::Student(student) => *student,
        StudentOrStaff::Staff(request) => return Ok(staff::scoreboard(&request).await?),
    };
    let name = asked.task()?.assignment;
    let news = student.news(&name).await?;
    let board = student.scoreboard(&name).await?;
    let own = student.standing(&name).await?;
    let whole = TaskName { assignment: name.clone(), part: None };
    let body = html! {
        (scoreboard_table::style_sheet())
        div #standing-by {
            (news::of_assignment(&name, &news, &links::scoreboard(&name), "#standing-by, #messages"))
            ul.facts {
                (standing::dates(own.standing(), &own.assignment().rules))
                @if !own.assignment().archived { li { a href=(links::task(&whole)) { "Back to the problems" } } }
            }
        }
        div #messages { (messages::list(&news.clarifications)) }
        (stale_notice())
        div #scoreboard data-events=(links::about_task("/scoreboard/events", &whole)) { (whole_board(&board)) }
    };
    let page = Page { is_wide: true, ..Page::new(&format!("Scoreboard of {name}"), body) };
    Ok(page.read_by(&Caller::Student(student)).await?)
}

fn whole_board(own: &OwnScoreboard) -> Markup {
    html! { (scoreboard_table::freeze_notice(own.board())) (scoreboard_table::table(own.board(), Some(own.own_key()))) }
}

/// One student's stream of changes.
struct BoardStream {
    web: Web,
    headers: HeaderMap,
    name: AssignmentName,
    watch: ScoreboardWatch,
    sent: Option<OwnScoreboard>,
    checked: Instant,
}

impl BoardStream {
    /// On any failure the stream just ends. The browser then opens another, and that is refused with the cause.
    async fn next(&mut self) -> Option<Event> {
        let newer = self.watch.next().await?;
        if self.checked.elapsed() > BETWEEN_CHECKS {
            let student = self.web.caller(&self.headers).await.ok()?.student().ok()?;
            student.check_may_see_scoreboard(&self.name).await.ok()?;
            self.checked = Instant::now();
        }
        let event = match self.sent.as_ref().filter(|sent| has_same_frame(sent.board(), newer.board())) {
            Some(sent) => Event::default().event("rows").data(changed_rows(sent.board(), &newer)),
            None => Event::default().event("board").data(whole_board(&newer).into_string()),
        };
        self.sent = Some(newer);
        Some(event)
    }
}

/// Everything but the rows' contents is the same.
fn has_same_frame(old: &Scoreboard, new: &Scoreboard) -> bool {
    let frame = |board: &Scoreboard| (board.kind, board.is_frozen, board.freezes, board.rows.len());
    frame(old) == frame(new) && old.problems == new.problems
}

/// The key and rank of every row in the new order, and the HTML of each row whose contents have changed.
fn changed_rows(old: &Scoreboard, newer: &OwnScoreboard) -> String {
    let board = newer.board();
    let old_rows: HashMap<&str, &ScoreboardRow> = old.rows.iter().map(|row| (row.key(), row)).collect();
    let has_changed = |row: &&ScoreboardRow| {
        old_rows.get(row.key()).is_none_or(|old| old.cells != row.cells || old.name != row.name)
    };
    let changed = html! { @for row in board.rows.iter().filter(has_changed) { (scoreboard_table::row(board, row, Some(newer.own_key()))) } };
    let order = Vec::from_iter(board.rows.iter().map(|row| (row.key(), row.rank)));
    json!({"order": order, "changed": changed.into_string()}).to_string()
}

/// A `board` event holds the whole scoreboard's HTML, and a `rows` event only what has changed since the last event.
pub async fn events(
    State(web): State<Web>,
    Query(asked): Query<Asked>,
    headers: HeaderMap,
) -> PageResult<impl IntoResponse> {
    let name = asked.task()?.assignment;
    let watch = web.caller(&headers).await?.student()?.watch_scoreboard(&name).await?;
    let stopped = web.service.tasks().stopped();
    let changes = BoardStream { web, headers, name, watch, sent: None, checked: Instant::now() };
    let events = stream::unfold(changes, async |mut changes| Some((Ok(changes.next().await?), changes)));
    Ok(event_stream(events.take_until(stopped)))
}
