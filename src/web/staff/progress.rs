//! Who is falling behind, in one class or in all of them.

use maud::{Markup, html};

use super::links;
use super::paging::{Paging, STUDENTS_A_PAGE};
use super::people::person;
use super::staff_request::StaffRequest;
use crate::model::text::count;
use crate::model::{ClassName, Result, StudentProgress, TermProgress};
use crate::web::layout::Page;

/// A trend of fewer percentage points than this is called steady.
const STEADY: f64 = 10.0;
/// A percentage below this is highlighted.
const LOW: f64 = 50.0;

pub async fn show(request: StaffRequest) -> Result<Page> {
    let class = request.asked.optional("class", ClassName::new)?;
    let TermProgress { topics, mut students } =
        request.staff.term_progress(Vec::from_iter(class.clone())).await?;
    students.sort_by_key(|student| !student.is_behind);
    let behind = students.iter().filter(|student| student.is_behind).count();
    let paging = Paging::new(request.asked.text("page"), STUDENTS_A_PAGE, students.len());
    let here = links::to("/progress").with("class", request.asked.text("class"));
    let body = html! {
        @if let Some(class) = &class { (links::class_tabs(class, request.is_a_teacher(), "/progress")) }
        @if students.iter().all(|student| student.percent.is_none() && student.unfinished == 0) {
            p.prose { "Nothing has been due yet. Once an assignment's due time has passed, this page shows each student's results and who is falling behind." }
        } @else {
            p.lead { @if behind == 0 { "Nobody is falling behind" } @else { (count(behind, "student")) " may be falling behind" } }
            p.prose.aside {
                "Each percentage is of the assignments that have been due. An assignment with no submission counts as 0, and excused or unfinished marks are left out. "
                "A student is listed as behind if they have under 50%, or if their latest results are 20 percentage points below their earlier ones."
                @if topics.is_empty() { " Tag your problems to see the results by topic too." }
            }
            div.wide tabindex="0" { table.progress {
                thead { tr {
                    th scope="col" { "Student" }
                    @if class.is_none() { th scope="col" { "Class" } }
                    th scope="col" { "Overall" } th scope="col" { "Trend" } th scope="col" { "Missing" }
                    @for topic in &topics { th.topic scope="col" { (topic) } }
                } }
                tbody { @for student in &students[paging.range()] { (row(student, &topics, class.is_none())) } }
                tfoot { tr {
                    th.who scope="row" { "Average" }
                    @if class.is_none() { td {} }
                    (cell(mean(students.iter().filter_map(|student| student.percent)))) td {} td {}
                    @for topic in &topics { (cell(mean(students.iter().filter_map(|student| in_topic(student, topic))))) }
                } }
            } }
            (paging.links(&here))
        }
    };
    request.page(class.as_ref().map_or("Progress", ClassName::as_str), body).await
}

fn in_topic(student: &StudentProgress, topic: &str) -> Option<f64> {
    student.topics.iter().find(|own| own.topic == topic).map(|own| own.percent)
}

fn mean(percentages: impl Iterator<Item = f64>) -> Option<f64> {
    let all = Vec::from_iter(percentages);
    (!all.is_empty()).then(|| all.iter().sum::<f64>() / all.len() as f64)
}

/// It is rounded down, so that 49.6 is not shown as 50%, nor 99.6 as 100%.
fn cell(percent: Option<f64>) -> Markup {
    html! { td.low[percent.is_some_and(|percent| percent < LOW)] { @if let Some(percent) = percent { (percent.floor()) "%" } } }
}

fn row(student: &StudentProgress, topics: &[String], names_the_class: bool) -> Markup {
    html! { tr {
        th.who scope="row" {
            (person(&student.student, student.name.as_deref(), None))
            @if student.is_behind { " " span.badge.late { "Behind" } }
        }
        @if names_the_class { td.text { a href=(links::class(&student.class)) { (student.class) } } }
        (cell(student.percent))
        td { (chart(&student.history)) " " @match student.trend {
            Some(trend) if trend <= -STEADY => span.fail { "▼ Down " (-trend.round()) },
            Some(trend) if trend >= STEADY => span.pass { "▲ Up " (trend.round()) },
            Some(_) => "Steady",
            None => "",
        } }
        td { (student.missing) @if student.unfinished > 0 { " " span.aside { "(" (student.unfinished) " not graded yet)" } } }
        @for topic in topics { (cell(in_topic(student, topic))) }
    } }
}

/// A small line through the percentage on each assignment.
fn chart(history: &[f64]) -> Markup {
    if history.len() < 2 {
        return html! {};
    }
    let step = 76.0 / (history.len() - 1) as f64;
    let point = |(place, percent): (usize, &f64)| {
        format!("{:.1},{:.1}", 2.0 + place as f64 * step, 22.0 - percent.min(100.0) / 5.0)
    };
    let points = Vec::from_iter(history.iter().enumerate().map(point)).join(" ");
    let in_words = Vec::from_iter(history.iter().map(|percent| format!("{}%", percent.floor()))).join(", ");
    html! { svg.trend viewBox="0 0 80 24" width="80" height="24" role="img" { title { (in_words) } polyline points=(points) {} } }
}
