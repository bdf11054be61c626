//! A student's home page, which lists their assignments. The home page for staff is in `staff/home.rs`.

use std::cmp::Reverse;

use axum::extract::State;
use jiff::Timestamp;
use maud::{Markup, html};

use super::failure::PageResult;
use super::layout::Page;
use super::student_or_staff::StudentOrStaff;
use super::{Web, links, messages, news, staff, standing};
use crate::model::text::how_late;
use crate::model::{Assignment, Comment};
use crate::report;
use crate::report::typed_text;
use crate::service::{Caller, OwnAssignment};

/// The rest of an assignment's comments are a click away.
const COMMENTS_SHOWN: usize = 3;

pub async fn show(State(web): State<Web>, asking: StudentOrStaff) -> PageResult {
    let student = match asking {
        StudentOrStaff::Student(student) => *student,
        StudentOrStaff::Staff(request) => return Ok(staff::home(&request).await?),
    };
    let announcements = student.class_announcements(None).await?;
    let body = html! {
        div #messages { (news::of_classes(&announcements)) (messages::list(&announcements)) }
        @if let Some(test) = student.test_that_hides_other_work().await? {
            p.notice { "Your other assignments are hidden until your time in " (test) " is up." }
        }
        (for_student(student.overview().await?))
        @if let Some(join) = links::school_sign_in(&web.service, None, false) { p { a href=(join) { "Join a class with a code" } } }
    };
    let page = Page::new("Your assignments", body);
    Ok(Page { is_home: true, ..page }.read_by(&Caller::Student(student)).await?)
}

/// Work that is overdue stays at the top for as long as some of it could still be done.
fn is_past(OwnAssignment { own, .. }: &OwnAssignment) -> bool {
    let standing = own.standing();
    let is_handed_in = standing.parts.iter().all(|part| part.attempts > 0);
    !standing.is_open || (standing::is_overdue(standing) && (is_handed_in || own.published().is_some()))
}

fn for_student(all: Vec<OwnAssignment>) -> Markup {
    let (mut past, mut open): (Vec<_>, Vec<_>) = all.into_iter().partition(is_past);
    open.sort_by_key(|listed| listed.own.standing().due.unwrap_or(Timestamp::MAX));
    past.sort_by_key(|listed| Reverse(listed.own.standing().due));
    html! {
        h2 { "Open" }
        @if open.is_empty() { p.aside { "You have no new assignments. They appear here as soon as your teacher opens them." } }
        @for listed in &open { (entry(listed, false)) }
        @if !past.is_empty() { h2 { "Past assignments" } }
        @for listed in &past { (entry(listed, true)) }
    }
}

fn entry(OwnAssignment { own, comments, messages, titles }: &OwnAssignment, is_past: bool) -> Markup {
    let Assignment { name, rules, archived, .. } = own.assignment();
    let standing = own.standing();
    let has_results = !own.submissions().is_empty() || own.published().is_some();
    let leads_to_results = *archived || (is_past && has_results && !standing.is_hidden);
    let task = links::part(name, None);
    let results = links::marks(name);
    let mark = own.published().or(own.mark().ok());
    html! { article.entry {
        div.title {
            h3 { a href=(if leads_to_results { &results } else { &task }) { (name) } (standing::badges(rules)) }
            p.standing { @match own.published() {
                Some(published) => { span.aside { "Published mark " } (standing::mark(published)) },
                None => { @if standing.score.is_some() { span.aside { "So far " } } (standing::so_far(standing)) },
            } }
        }
        ul.facts {
            (standing::dates(standing, rules))
            @if let ([only], true) = (&standing.parts[..], standing.is_open) { li { (standing::attempts(only)) } }
            @if let Some(seconds) = mark.and_then(|mark| mark.late_seconds) { li { "Submitted " (how_late(seconds)) } }
            (standing::change_since_publishing(own.marks()))
            @if own.mark().is_err() { li { "Only the samples are shown until the marks are published" } }
            @if rules.scoreboard.is_some() && !standing.is_hidden { li { a href=(links::scoreboard(name)) { "Scoreboard" span.unseen { " of " (name) } } } }
        }
        @if standing.parts.len() > 1 && !archived && !standing.is_hidden { ul.parts { @for part in &standing.parts { li {
            a href=(links::part(name, Some(&part.part))) { (titles.of(&part.part)) }
            span { (standing::part_score(part, standing)) }
            @if standing.is_open && part.attempts_left.is_some() { span.aside { (standing::attempts(part)) } }
        } } } }
        @if let Some(comment) = own.published().and_then(|mark| mark.comment.as_ref()) { div.comment { p { (typed_text(comment)) } } }
        @if let Some(newest) = messages.iter().max_by_key(|message| message.last_changed()) { (messages::one(newest)) }
        (latest(comments))
        @if has_results && !leads_to_results { p.more { a href=(results) { "Results and comments" span.unseen { " for " (name) } } } }
        @if leads_to_results && !archived { p.more { a href=(task) { @if standing.may_practise { "Practise" } @else { "Open the problem" } span.unseen { " " (name) } } } }
    } }
}

fn latest(comments: &[Comment]) -> Markup {
    let earlier = comments.len().saturating_sub(COMMENTS_SHOWN);
    html! {
        @for comment in &comments[earlier..] { (report::comment(comment)) }
        @if earlier > 0 { p.aside { "And " (earlier) " more, with your results." } }
    }
}
