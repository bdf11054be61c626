//! A student's submissions that could not be graded, and the teacher's choice among their files.

use maud::{Markup, html};

use super::source::HighlightedFile;
use crate::model::text::printable;
use crate::model::{AssignmentName, Digest, Result, StudentId, StudentWork, SuiteName};
use crate::report::sentence;
use crate::service::UngradedSubmission;
use crate::web::staff::fields::hidden;
use crate::web::staff::form::Form;
use crate::web::staff::links::{self, Address};
use crate::web::staff::staff_request::{Reply, StaffRequest};

pub async fn render(
    request: &StaffRequest,
    work: &StudentWork,
    submissions: &[UngradedSubmission],
    here: &Address,
) -> Result<Markup> {
    let form = Form::default().of("grade-file");
    let parts = || work.assignment.parts.iter().map(|part| (part.suite.as_str(), part.suite.as_str()));
    Ok(html! { @for UngradedSubmission { fingerprint, part, cause, files } in submissions {
        h2 { "A submission that could not be graded" }
        p.notice.warning { (sentence(cause)) }
        @if request.is_a_teacher() { p.prose {
            @if files.is_empty() { "No code was kept from this submission. If the student sent any, import the same files in the Files tab to see it here. You can also submit a file for this student." }
            @else { "Choose the file to grade. It keeps the time of this submission. For a program with several files, use “Submit a file for this student” and select them all." }
        } }
        @for file in files {
            @let name = printable(&file.file_name);
            h3 { (name) }
            (HighlightedFile::of(file, &request.languages).await?.plain_listing())
            @if let Some(fingerprint) = fingerprint.filter(|_| request.is_a_teacher()) { (form.post(here, html! {
                (hidden("submission", hex::encode(fingerprint.0)))
                (hidden("file", &file.file_name))
                @if part.is_none() && parts().count() > 1 { (form.field("part", "The problem that this file is for").one_of(parts())) }
                button { "Grade " (name) }
            })) }
        }
    } })
}

pub async fn grade(
    request: &StaffRequest,
    form: &Form,
    assignment: &AssignmentName,
    student: &StudentId,
) -> Result<Reply> {
    let teacher = request.teacher()?;
    let fingerprint =
        hex::FromHex::from_hex(form.text("submission")).map(Digest).map_err(|_| Form::unknown_action())?;
    let part = form.optional("part", SuiteName::new)?;
    let file = form.text("file");
    let notes = teacher.grade_kept_file(assignment, student, fingerprint, file, part).await?;
    request.done(links::work(assignment, student), &format!("You chose to grade {file}"), &notes)
}
