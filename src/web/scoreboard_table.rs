//! A scoreboard in HTML, for students, staff and the projector.

use maud::{Markup, html};

use super::assets;
use crate::model::text::{count, printable};
use crate::model::{Points, Scoreboard, ScoreboardCell, ScoreboardKind, ScoreboardProblem, ScoreboardRow};
use crate::report::time;

pub fn style_sheet() -> Markup {
    html! { link rel="stylesheet" href=(assets::address("scoreboard.css")); }
}

/// For the scoreboard that students see.
pub fn freeze_notice(board: &Scoreboard) -> Markup {
    html! { @match board.freezes {
        _ if board.is_frozen => p.notice.warning {
            strong { "The scoreboard is frozen." } " The results of "
            @match board.freezes { Some(freezes) => { "submissions since " (time(freezes)) }, None => "the last submissions" }
            " are hidden until the teacher reveals them."
        },
        Some(freezes) => p.aside { "The scoreboard freezes " (time(freezes)) "." },
        None => {},
    } }
}

/// `own_key` is the key of the reader's own row, which is highlighted.
pub fn table(board: &Scoreboard, own_key: Option<&str>) -> Markup {
    let is_icpc = board.kind == ScoreboardKind::Icpc;
    html! {
        @if board.rows.is_empty() { p { "Nobody is on the scoreboard yet." } }
        div #rows.wide tabindex="0" hidden[board.rows.is_empty()] { table.scoreboard {
            thead { tr {
                th scope="col" { "Rank" } th scope="col" { "Student" }
                @if is_icpc { th scope="col" { "Solved" } th scope="col" { "Penalty" } } @else { th scope="col" { "Score" } }
                @for problem in &board.problems { th.problem scope="col" { (printable(&problem.title)) } }
            } }
            tbody { @for row in &board.rows { (self::row(board, row, own_key)) } }
        } }
        p.aside {
            @if is_icpc { "✓ shows the minute at which a problem was solved. The penalty adds up those minutes, plus 20 for each wrong try at a problem that was then solved. " }
            @else { "A score is the sum of the best score on each subtask. " }
            "★ marks the first to solve a problem, and ? counts the submissions whose results are not shown yet."
        }
    }
}

pub fn row(board: &Scoreboard, row: &ScoreboardRow, own_key: Option<&str>) -> Markup {
    let is_own = own_key == Some(row.key());
    html! { tr.own[is_own] data-key=(row.key()) {
        td.rank { (row.rank) }
        th scope="row" {
            (printable(row.name.as_deref().unwrap_or(row.key())))
            @if let Some(alias) = row.alias.as_ref().filter(|_| row.student.is_some()) { " " span.aside { (alias) } }
            @if is_own { " " span.badge { "You" } }
        }
        @match board.kind {
            ScoreboardKind::Icpc => { td.total { (row.solved) } td { (row.penalty) } },
            ScoreboardKind::Ioi => td.total { (row.score) },
        }
        @for (problem, result) in board.problems.iter().zip(&row.cells) { (cell(board.kind, problem, result)) }
    } }
}

fn cell(kind: ScoreboardKind, problem: &ScoreboardProblem, cell: &ScoreboardCell) -> Markup {
    let ScoreboardCell { solved_minute, rejections, pending, score, is_first } = *cell;
    let is_icpc = kind == ScoreboardKind::Icpc;
    let class = match score {
        _ if solved_minute.is_some() || (!is_icpc && score == Some(problem.max_score)) => Some("solved"),
        _ if pending > 0 => Some("pending"),
        Some(score) if !is_icpc && score > Points::ZERO => Some("partial"),
        _ => (rejections > 0).then_some("failed"),
    };
    let wrong_tries =
        if rejections == 1 { "1 wrong try".into() } else { format!("{rejections} wrong tries") };
    html! { td class=[class] {
        @if is_first { span role="img" aria-label="First to solve it:" { "★" } " " }
        @match solved_minute {
            _ if !is_icpc => @if let Some(score) = score { (score) },
            Some(minute) => {
                @if !is_first { span aria-hidden="true" { "✓ " } }
                span.unseen { "Solved in minute " } (minute)
                @if rejections > 0 { small { (wrong_tries) } }
            },
            None => @if rejections > 0 { span aria-hidden="true" { "✗" } small { (wrong_tries) } },
        }
        @if pending > 0 { small.waiting { span aria-hidden="true" { "? " (pending) } span.unseen { (count(pending, "result")) " not shown yet" } } }
    } }
}
