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
        @if request.is_a_teacher() { h2 { "Bring work in" } (import_form(request, &assignment, &form.of("import"))) }
        h2 { "Download" }
        div.actions {
            (button(&out, "csv", "The gradebook, as CSV", html! {}))
            (button(&out, "reports", "A report for each student", html! {}))
            (button(&out, "report", "The class's report", html! {}))
            (button(&out, "sources", "The work that counts", html! {}))
        }
        h2 { "Fill in a platform's gradebook" }
        (filling.post(&out, html! {
            (filling.field("export", "Its export").help("Canvas's or Blackboard's gradebook, or Moodle's offline grading worksheet").file())
            div.row {
                (filling.field("format", "Platform").one_of([("canvas", "Canvas"), ("moodle", "Moodle"), ("blackboard", "Blackboard")]))
                (filling.field("column", "Column").help("If empty, the assignment's").line())
                (filling.field("out_of", "Out of").help("If empty, as it says").line())
            }
            (filling.zone_note(&request.zone))
            button { "Fill it in" }
        }))
    };
    request.page(assignment.name.as_str(), body).await
}

pub fn import_address(assignment: &AssignmentName) -> Address {
    links::grid(assignment).on("/files/in")
}

fn import_form(request: &StaffRequest, assignment: &Assignment, form: &Form) -> Markup {
    form.post(&import_address(&assignment.name), html! {
        (form.field("files", "Drop a download here").help("A zip from Canvas, Moodle, Blackboard or GitHub Classroom, or a file for each student").files_or_folder())
        div.row {
            (form.field("student", "All of it is from").help("One student's id, if so").line())
            (form.field("handed_in", "Handed in at").help("If the platform does not say").time())
            (part_field(assignment, form))
        }
        (form.zone_note(&request.zone))
        button.primary { "Check the matching" }
    })
}

pub fn part_field(assignment: &Assignment, form: &Form) -> Markup {
    let parts = assignment.parts.iter().map(|part| (part.suite.as_str(), part.suite.as_str()));
    let choices = [("", "As the files are named")].into_iter().chain(parts);
    html! { @if assignment.parts.len() > 1 { (form.field("part", "Part").one_of(choices)) } }
}
