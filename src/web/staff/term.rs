//! A class's marks for the whole term.

use axum::response::{IntoResponse, Response};
use maud::html;

use super::links;
use super::paging::{Paging, STUDENTS_A_PAGE};
use super::people::{person, score_or_status};
use super::staff_request::{StaffRequest, note_list};
use crate::formats::gradebooks::term_csv;
use crate::model::{Class, Notes, Result, TermColumn, TermGradebook, Weight};
use crate::web::attachments::attachment;
use crate::web::layout::Page;

pub async fn show(request: StaffRequest) -> Result<Page> {
    let Class { name, archived, .. } = request.class().await?;
    let TermGradebook { columns, rows, notes, .. } = request.staff.term_gradebook(name.clone()).await?;
    let paging = Paging::new(request.asked.text("page"), STUDENTS_A_PAGE, rows.len());
    let has_changes = rows.iter().flat_map(|row| &row.marks).any(|mark| mark.changed_since_publishing);
    let body = html! {
        (links::class_tabs(&name, request.is_a_teacher(), "/class"))
        p.actions {
            @if request.is_a_teacher() && archived.is_none() { a.button href=(links::class(&name).on("/assignment")) { "Set an assignment" } }
            @if !columns.is_empty() { a.button href=(links::class(&name).on("/class/gradebook")) { "Download as CSV" } }
        }
        (note_list(&notes))
        @if has_changes { p.notice.warning { "A mark that says “changed” is different from the one that you published. The student sees the published mark until you publish that assignment again." } }
        @if columns.is_empty() { p { "Marks will be here once the class has an assignment." } }
        @else { div.wide tabindex="0" { table.term {
            thead { tr {
                th scope="col" { "Student" }
                th scope="col" { "Total" }
                @for TermColumn { assignment, max_score, weight, has_opened } in &columns { th.text scope="col" {
                    a href=(links::grid(assignment)) { (assignment.without_class(&name).unwrap_or(assignment.as_str())) }
                    br; "out of " (max_score)
                    @if *weight != Weight::default() { br; "weight " (weight) }
                    @if !has_opened { br; "not open yet" }
                } }
            } }
            tbody { @for row in &rows[paging.range()] { tr {
                th.who scope="row" { (person(&row.student, row.name.as_deref(), None)) }
                td { @match row.total { Some(total) => { strong { (total) } "/" (row.max_total) }, None => span.late { "Not final" } } }
                @for (column, mark) in columns.iter().zip(&row.marks) { td {
                    @if column.is_too_early_for(mark) { span.aside { "Not open" } }
                    @else { a href=(links::work(&column.assignment, &row.student)) { (score_or_status(mark.score, mark.status)) } }
                    @if mark.changed_since_publishing { " " span.late { "changed" } }
                } }
            } } }
        } } }
        (paging.links(&links::class(&name)))
    };
    request.page(name.as_str(), body).await
}

/// If any total is blank, a page says why before the file is sent.
pub async fn download(request: StaffRequest) -> Result<Response> {
    let book = request.staff.term_gradebook(request.class().await?.name).await?;
    let blank_totals = Notes::from_iter(book.missing_totals());
    if blank_totals.is_empty() || request.asked.is_on("anyway") {
        return Ok(attachment(&format!("{}.csv", book.class), term_csv(&book, true)));
    }
    let back = links::class(&book.class);
    let body = html! {
        div.notice.warning { p { "Some marks are not final, so these students' totals would be blank in the file." } (note_list(&blank_totals)) }
        p.actions {
            a.button.primary href=(back.clone().on("/class/gradebook").with("anyway", "on")) { "Download it anyway" }
            a.button href=(back) { "Back to the gradebook" }
        }
    };
    Ok(request.page("Some totals are blank", body).await.into_response())
}
