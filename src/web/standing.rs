//! A student's dates, attempts and score in an assignment, in a few words each.

use jiff::{SignedDuration, Timestamp};
use maud::{Markup, html};

use crate::model::text::{count, list, long_duration, printable};
use crate::model::{Mark, MarkStatus, PartStanding, Points, Rules, Standing, VisibleMarks};
use crate::report::time;

/// A length of time rounded down to one unit, such as `3 days`, `5 hours` or `20 minutes`.
fn roughly(seconds: i64) -> String {
    match seconds {
        ..7200 => count((seconds / 60).max(1), "minute"),
        7200..172_800 => count(seconds / 3600, "hour"),
        _ => count(seconds / 86_400, "day"),
    }
}

pub fn is_overdue(standing: &Standing) -> bool {
    standing.due.is_some_and(|due| due < standing.as_of)
}

pub fn dates(standing: &Standing, rules: &Rules) -> Markup {
    let now = standing.as_of;
    let is_waiting = standing.seconds_allowed.is_some() && standing.started.is_none();
    html! { @match (standing.due, standing.closes) {
        (_, Some(closes)) if closes < now => {
            li { @if standing.started.is_some() { "Your time ran out " } @else { "Closed " } (time(closes)) }
            @if standing.may_practise { li { strong { "Open for practice" } ", which changes no mark or rank" } }
        },
        _ if !standing.is_open => li { "This class is over" },
        (due, Some(closes)) if rules.is_a_test() && !is_waiting && due == Some(closes) && is_within_a_day(closes, now) => {
            li.with-clock { (clock(closes.duration_since(now))) }
            li { "Ends " (time(closes)) }
        },
        (Some(due), closes) if due < now => {
            li.late { "Was due " (time(due)) }
            li {
                @if rules.late_penalty > Points::ZERO { "Late submissions lose " (rules.late_penalty) "%" @if rules.late_penalty_per_day { " a day" } } @else { "Late submissions are still accepted" }
                @if let Some(closes) = closes { ", until " (time(closes)) }
            }
        },
        (Some(due), _) => li {
            @let seconds_left = due.duration_since(now).as_secs();
            @if standing.closes == Some(due) { "Closes " } @else { "Due " }
            (time(due)) ", " span data-seconds-left=(seconds_left) { "in " (roughly(seconds_left)) }
            @if standing.started.is_none() && standing.due != rules.deadline(None) { ", with your extension" }
        },
        (None, _) => li { "No due date" },
    }
    @if let Some(seconds) = standing.seconds_allowed.filter(|_| is_waiting && standing.is_open) {
        li { (long_duration(seconds)) " from when you start" }
    }
    @if let Some(days) = standing.late_days { li { (days.in_words()) } }
    @if !standing.partners.is_empty() { li { "With " (printable(&list(&standing.partners, "and"))) } } }
}

fn is_within_a_day(end: Timestamp, now: Timestamp) -> bool {
    end.duration_since(now) < SignedDuration::from_hours(24)
}

/// The time that is left in a test. `clock.js` counts it down.
fn clock(left: SignedDuration) -> Markup {
    let seconds = left.as_secs();
    let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
    html! { span.clock role="timer" data-milliseconds-left=(left.as_millis()) {
        @if hours > 0 { (hours) ":" (format!("{minutes:02}")) } @else { (minutes) } ":" (format!("{:02}", seconds % 60)) " left"
    } }
}

/// Says whether an assignment is an exam, a timed test or a contest.
pub fn badges(rules: &Rules) -> Markup {
    html! { @for kind in rules.kinds() { " " span.badge { (kind) } } }
}

pub fn attempts(part: &PartStanding) -> String {
    match part.attempts_left {
        None => "No limit on attempts".into(),
        Some(..=0) => "No attempts left".into(),
        Some(left) => format!("{} left", count(left, "attempt")),
    }
}

/// `80/100`, or else why there is no number.
pub fn score(status: Option<MarkStatus>, score: Option<Points>, max: Points) -> Markup {
    html! { @match (score, status) {
        (Some(score), _) => { strong { (score) } "/" (max) },
        (None, Some(MarkStatus::Missing)) => "Nothing submitted",
        (None, Some(MarkStatus::Pending)) if max == Points::ZERO => "Submitted",
        (None, Some(MarkStatus::Pending)) => "Being graded",
        (None, Some(MarkStatus::Excused)) => "Excused",
        (None, Some(_)) => "Waiting for your teacher",
        (None, None) => "Submitted",
    } }
}

pub fn mark(mark: &Mark) -> Markup {
    score(Some(mark.status), mark.score, mark.max_score)
}

/// An item for a list of facts, if the student's mark is no longer the one that was published.
pub fn change_since_publishing(marks: &VisibleMarks) -> Markup {
    html! { @if let Some(current) = marks.changed_since_publishing() { li {
        "Current mark, not yet published: "
        @if current.status == MarkStatus::Missing { "no submission counts" } @else { (mark(current)) }
    } } }
}

/// An exam withholds even the status, so that comes from the attempts.
pub fn part_score(part: &PartStanding, standing: &Standing) -> Markup {
    let status = if part.attempts == 0 { Some(MarkStatus::Missing) } else { standing.status };
    score(status, part.score, part.max_score)
}

pub fn so_far(standing: &Standing) -> Markup {
    let submitted = standing.parts.iter().filter(|part| part.attempts > 0).count();
    let status = standing.status.or((submitted == 0).then_some(MarkStatus::Missing));
    if submitted == 0 || submitted == standing.parts.len() {
        let on_the_tests = standing.score.is_some() && standing.unpublished_points > Points::ZERO;
        return html! { (score(status, standing.score, standing.max_score)) @if on_the_tests { " on the tests" } };
    }
    html! {
        @if status.is_some() || standing.score.is_some() { (score(status, standing.score, standing.max_score)) ", " }
        (submitted) " of " (standing.parts.len()) " parts submitted"
    }
}
