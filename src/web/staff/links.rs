//! The addresses of staff's pages, and the rows of links between them.

use std::fmt;

use maud::{Markup, Render, html};

use crate::model::{Assignment, AssignmentName, ClassName, Part, RunId, StudentId, SuiteName};
use crate::report::time;

/// A path with its query, and perhaps a place on the page.
#[derive(Clone, PartialEq)]
pub struct Address {
    path: String,
    query: Vec<(&'static str, String)>,
    place: Option<&'static str>,
}

pub fn to(path: impl Into<String>) -> Address {
    Address { path: path.into(), query: Vec::new(), place: None }
}

impl Address {
    /// Sets a query parameter, replacing any earlier value. An empty value removes the parameter.
    pub fn with(self, name: &'static str, value: impl ToString) -> Self {
        self.with_all(name, [value])
    }

    pub fn with_all(mut self, name: &'static str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        self.query.retain(|(old, _)| *old != name);
        self.query.extend(
            values.into_iter().map(|value| (name, value.to_string())).filter(|(_, value)| !value.is_empty()),
        );
        self
    }

    pub fn at(self, place: &'static str) -> Self {
        Self { place: Some(place), ..self }
    }

    /// Another page, with the same query.
    pub fn on(self, path: &str) -> Self {
        Self { path: path.into(), ..self }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.query).finish();
        write!(f, "{}{}{query}", self.path, if query.is_empty() { "" } else { "?" })?;
        self.place.iter().try_for_each(|place| write!(f, "#{place}"))
    }
}

impl Render for Address {
    fn render_to(&self, buffer: &mut String) {
        self.to_string().render_to(buffer);
    }
}

pub fn grid(assignment: &AssignmentName) -> Address {
    to("/marks").with("assignment", assignment)
}

pub fn work(assignment: &AssignmentName, student: &StudentId) -> Address {
    grid(assignment).on("/work").with("student", student)
}

/// The sheet on which a student's criteria are scored.
pub fn marking(assignment: &AssignmentName, student: &StudentId) -> Address {
    work(assignment, student).on("/marking")
}

pub fn class(class: &ClassName) -> Address {
    to("/class").with("class", class)
}

pub fn students(class: &ClassName) -> Address {
    self::class(class).on("/students")
}

pub fn suite(suite: &SuiteName) -> Address {
    to("/suite").with("suite", suite)
}

/// The editor, for a stored problem or for a new exercise.
pub fn editor(problem: Option<&SuiteName>) -> Address {
    to("/exercise").with("suite", problem.map_or("", SuiteName::as_str))
}

pub fn case(run: RunId, sequence: i64) -> Address {
    to(format!("/runs/{run}/cases/{sequence}"))
}

fn tabs(label: &str, base: &Address, tabs: &[(&str, &str)], current: &str) -> Markup {
    html! { nav.tabs aria-label=(label) { @for &(path, title) in tabs {
        a href=(base.clone().on(path)) aria-current=[(path == current).then_some("page")] { (title) }
    } } }
}

/// What stands at the top of each of an assignment's pages. `current` is that page's path.
pub fn assignment_tabs(assignment: &Assignment, is_a_teacher: bool, current: &str) -> Markup {
    let Assignment { name, class, rules, published, .. } = assignment;
    let questions = match assignment.unanswered {
        0 => "Questions".into(),
        unanswered => format!("Questions ({unanswered})"),
    };
    let requests = match assignment.open_requests {
        0 => "Requests".into(),
        waiting => format!("Requests ({waiting})"),
    };
    let has_a_rubric = !assignment.rubric.is_empty();
    let may_have_groups =
        is_a_teacher && !assignment.plain && rules.duration.is_none() && rules.scoreboard.is_none();
    let all = [
        ("/marks", "Live", true),
        ("/marking", "Marking", has_a_rubric),
        (
            "/lab",
            if rules.scoreboard.is_some() { "Contest" } else { "Test" },
            rules.is_a_test() || rules.has_practice() || assignment.released.has_files(),
        ),
        ("/scoreboard", "Scoreboard", rules.scoreboard.is_some()),
        ("/questions", questions.as_str(), !assignment.plain),
        (
            "/requests",
            requests.as_str(),
            !assignment.plain && (published.is_some() || assignment.open_requests > 0),
        ),
        ("/report", "Report", true),
        ("/files", "Files", true),
        ("/similar", "Similar", is_a_teacher),
        ("/rubric", "Rubric", has_a_rubric || is_a_teacher),
        ("/groups", "Groups", assignment.has_teams || may_have_groups),
        ("/assignment", "Settings", is_a_teacher),
    ];
    let shown = Vec::from_iter(
        all.into_iter().filter_map(|(path, title, is_shown)| is_shown.then_some((path, title))),
    );
    html! {
        ul.facts {
            @if let Some(name) = class { li { "Class " a href=(self::class(name)) { (name) } } }
            @if assignment.has_no_tests() { li { "No tests" } } @else { li { "Problems: " @for (place, Part { suite: problem, .. }) in assignment.parts.iter().enumerate() {
                @if place > 0 { ", " }
                @if is_a_teacher { a href=(suite(problem)) { (problem) } } @else { (problem) }
            } } }
            @if let Some(due) = rules.deadline(None) { li { "Due " (time(due)) } }
            @for kind in rules.kinds() { li { (kind) } }
            li { @match published { Some(when) => { "Published " (time(*when)) }, None => "Not published" } }
        }
        (tabs("This assignment", &grid(name), &shown, current))
    }
}

/// An assistant has neither the Sign-in tab nor Settings.
pub fn class_tabs(name: &ClassName, is_a_teacher: bool, current: &str) -> Markup {
    let all = [
        ("/class", "Gradebook"),
        ("/progress", "Progress"),
        ("/students", "Students and cards"),
        ("/class/sign-in", "Sign-in"),
        ("/class/settings", "Settings"),
    ];
    tabs("This class", &class(name), &all[..if is_a_teacher { 5 } else { 3 }], current)
}
