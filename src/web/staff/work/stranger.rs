//! Removes somebody who came in with an import, and is not on the class list.

use maud::{Markup, html};

use crate::model::text::{count, printable};
use crate::model::{Result, StudentId, StudentWork};
use crate::web::staff::confirming::Question;
use crate::web::staff::fields::button;
use crate::web::staff::form::Form;
use crate::web::staff::links::{self, Address};
use crate::web::staff::people::name_and_id;
use crate::web::staff::staff_request::{Reply, StaffRequest};

pub async fn offer(request: &StaffRequest, work: &StudentWork, here: &Address) -> Result<Markup> {
    let is_a_stranger = request.teacher()?.is_off_roster(&work.assignment.name, &work.mark.student).await?;
    Ok(html! { @if is_a_stranger { div.notice {
        p { "This person is not on the class list. If the files belong to one of your students, import them again and choose that student." }
        (button(here, "remove-stranger", "Remove from this assignment", html! {}))
    } } })
}

pub async fn remove(request: &StaffRequest, form: &Form, student: &StudentId) -> Result<Reply> {
    let teacher = request.teacher()?;
    let StudentWork { assignment, mark, attempts, .. } =
        teacher.student_work(&request.scope()?, student).await?;
    let name = assignment.name;
    let submissions = attempts.len() + teacher.ungraded_submissions(&name, &mark.student).await?.len();
    let who = name_and_id(&mark.student, mark.name.as_deref());
    let touches = html! {
        p { "This erases " (count(submissions, "submission")) " from " (printable(&who)) " in " (name) ", with any marks and comments. It cannot be undone." }
        p { "If the same files are in a later import, they will be left out." }
    };
    let title = format!("Remove {who} from {name}?");
    let question =
        Question { title: &title, touches, yes: "Remove", back: links::work(&name, &mark.student) };
    if let Some(asking) = request.ask_first_about(form, submissions.to_string(), question).await? {
        return Ok(asking);
    }
    teacher.remove_stranger(name.clone(), mark.student).await?;
    request.done(links::grid(&name), &format!("Removed {who}"), &[])
}
