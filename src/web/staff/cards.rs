//! Makes a class's sign-in cards.

use maud::{Markup, html};

use super::confirming::Question;
use super::form::Form;
use super::links::{self, Address};
use super::people::name_or_id;
use super::staff_request::{Reply, StaffRequest, note_list};
use crate::model::text::{count, printable, some_of};
use crate::model::{Cards, ClassName, CodeRequest, Result, StudentId};
use crate::report::cards_section;

pub fn buttons(here: &Address, students: usize, with_cards: usize) -> Markup {
    let without = students.saturating_sub(with_cards);
    let post = |action, button| Form::default().of(action).post(here, button);
    html! {
        div.actions {
            @if with_cards == 0 { (post("cards", html! { button.primary { "Make cards for the whole class" } })) }
            @else {
                @if without > 0 {
                    (post("missing-cards", html! { button.primary { "Make cards for the " (count(without, "student")) " without one" } }))
                }
                (post("cards", html! { button { "Replace all the cards" } }))
            }
        }
        p.aside.prose { "Students sign in with the code on their card. They need no card if they only submit through Canvas, Moodle or Blackboard." }
    }
}

pub async fn make_missing(request: &StaffRequest, class: &ClassName) -> Result<Reply> {
    let wanted =
        CodeRequest { class: class.clone(), student: None, site: None, only_missing: true, dry_run: false };
    show(request, class, &request.teacher()?.create_codes(wanted).await?).await
}

/// For one student or the whole class. It asks first if that would replace any card.
pub async fn replace(request: &StaffRequest, class: &ClassName, form: &Form) -> Result<Reply> {
    let student = form.optional("student", StudentId::new)?;
    let code_dates = request.staff.code_dates(class).await?;
    let mut holders = request.staff.members(class).await?;
    holders.retain(|member| {
        code_dates.contains_key(&member.id) && student.as_ref().is_none_or(|only| *only == member.id)
    });
    let names = Vec::from_iter(holders.iter().map(|member| name_or_id(&member.id, member.name.as_deref())));
    let touches = html! {
        p { "This replaces " (count(holders.len(), "card")) ", for " (printable(&some_of(&names))) "." }
        p { "The old codes will stop working, and anyone who signed in with one will be signed out. Old cards cannot be printed again, because their codes are not stored." }
    };
    let question = Question {
        title: "Replace the cards?",
        touches,
        yes: "Make new cards",
        back: links::students(class),
    };
    if !holders.is_empty()
        && let Some(asking) = request.ask_first(form, question).await?
    {
        return Ok(asking);
    }
    let wanted =
        CodeRequest { class: class.clone(), student, site: None, only_missing: false, dry_run: false };
    show(request, class, &request.teacher()?.create_codes(wanted).await?).await
}

async fn show(request: &StaffRequest, class: &ClassName, made: &Cards) -> Result<Reply> {
    let body = html! {
        div.unprinted {
            @if made.site.is_loopback() { div.notice.warning { p {
                "These cards point to " (made.site) ", which works only on this computer. The manual's page “Running a course” explains how to let a classroom in. "
                "The codes will still work after that, so you can just tell the class the new address."
            } } } @else { (note_list(&made.notes)) }
            p.actions { button.primary data-print { "Print" } a.button href="/" { "Go to the assignments" } }
        }
        (cards_section(made))
    };
    request.keep(request.page(&format!("Sign-in cards for {class}"), body).await?)
}
