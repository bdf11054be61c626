//! An assignment's Files tab, with the forms that `import` and `downloads` act on.

use maud::{Markup, html};

use super::fields::button;
use super::form::Form;
use super::links::{self, Address};
use super::staff_request::StaffRequest;
use crate::model::{Assignment, AssignmentName, Result};
use crate::web::layout::Page;

pub async fn show(request: StaffRequest) -> Result<Page> {
    page(&request, &Form::default().with("do", "import").with("student", request.asked.text("student"))).await
}

pub async fn page(request: &StaffRequest, form: &Form) -> Result<Page> {
    let assignment = request.assignment().await?;
    let out = links::grid(&assignment.name).on("/files/out");
    let filling = form.of("fill");
    let body = html! {
        (links::assignment_tabs(&assignment, request.is_a_teacher(), "/files"))
        @if !["import", "fill"].contains(&form.action()) { (form.problem()) }
        @if request.is_a_teacher() { h2 { "Import submissions" } (import_form(request, &assignment, &form.of("import"))) }
        h2 { "Download" }
        div.actions {
            (button(&out, "csv", "Marks, as a spreadsheet (CSV)", html! {}))
            (button(&out, "reports", "A report for each student", html! {}))
            (button(&out, "report", "A report on the whole class", html! {}))
            (button(&out, "sources", "The submissions that count", html! {}))
        }
        h2 { "Send marks to Canvas, Moodle or Blackboard" }
        p.prose { "Export the gradebook from your platform and choose that file here. You get it back with the marks filled in, ready to import there." }
        (filling.post(&out, html! {
            (filling.field("export", "The exported file").help("The gradebook from Canvas or Blackboard, or the offline grading worksheet from Moodle").file())
            div.row {
                (filling.field("format", "Platform").one_of([("canvas", "Canvas"), ("moodle", "Moodle"), ("blackboard", "Blackboard")]))
                (filling.field("out_of", "Out of").help("Leave empty to use the total in the file").line())
            }
            (filling.zone_note(&request.zone))
            button { "Fill in the marks" }
        }))
    };
    request.page(assignment.name.as_str(), body).await
}

pub fn import_address(assignment: &AssignmentName) -> Address {
    links::grid(assignment).on("/files/in")
}

fn import_form(request: &StaffRequest, assignment: &Assignment, form: &Form) -> Markup {
    form.post(&import_address(&assignment.name), html! {
        (form.field("files", "Files to import").help("A zip from Canvas, Moodle, Blackboard or GitHub Classroom, or one file named after each student").files_or_folder())
        div.row {
            (form.field("student", "Student").help("Name or id, only if all the files are from one student").line())
            (form.field("handed_in", "Submitted at").help("Optional. It replaces the platform's times").time())
            (part_field(assignment, form))
        }
        (form.zone_note(&request.zone))
        button.primary { "Preview the import" }
    })
}

pub fn part_field(assignment: &Assignment, form: &Form) -> Markup {
    let parts = assignment.parts.iter().map(|part| (part.suite.as_str(), part.suite.as_str()));
    let choices = [("", "Decide from the file names")].into_iter().chain(parts);
    html! { @if assignment.parts.len() > 1 { (form.field("part", "Problem").one_of(choices)) } }
}
