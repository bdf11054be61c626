//! Asks a member of staff to confirm an action before it is carried out.

use maud::{Markup, html};

use super::form::Form;
use super::links::Address;
use super::staff_request::{Reply, StaffRequest};
use crate::model::Result;
use crate::web::layout::Page;

/// What is asked before anything is destroyed or published.
pub struct Question<'a> {
    pub title: &'a str,
    /// Explains what the action will affect.
    pub touches: Markup,
    /// The button's words.
    pub yes: &'a str,
    pub back: Address,
}

pub fn changed_meanwhile() -> Markup {
    html! { p.notice.warning role="alert" { "This has changed since you were asked, so nothing was done." } }
}

impl StaffRequest {
    /// Gives `None` once the user has confirmed. Until then it gives the page that asks, whose button sends the same
    /// form again.
    pub(super) async fn ask_first(&self, form: &Form, question: Question<'_>) -> Result<Option<Reply>> {
        self.ask_first_about(form, String::new(), question).await
    }

    /// Like [`Self::ask_first`], but asks again if `stakes`, a summary of what will be affected, has changed since the
    /// user confirmed.
    pub(super) async fn ask_first_about(
        &self,
        form: &Form,
        stakes: String,
        question: Question<'_>,
    ) -> Result<Option<Reply>> {
        self.ask_with_field(form, "stakes", stakes, question).await
    }

    /// `field` carries the stakes through the question. A form that may be asked two questions needs a field for each.
    pub(super) async fn ask_with_field(
        &self,
        form: &Form,
        field: &str,
        stakes: String,
        question: Question<'_>,
    ) -> Result<Option<Reply>> {
        let has_said_yes = form.is_on("sure");
        if has_said_yes && form.text(field) == stakes {
            return Ok(None);
        }
        let body = html! {
            @if has_said_yes && form.is_on(field) { (changed_meanwhile()) }
            div.prose { (question.touches) }
            (form.clone().with(field, stakes).with("sure", "").again(&self.address, html! {
                button.primary name="sure" value="on" { (question.yes) }
                a.button href=(question.back) { "Cancel" }
            }))
        };
        let page = Page { is_wide: true, ..Page::new(question.title, body) };
        Ok(Some(Reply::Page(page.read_by(&self.caller).await?)))
    }
}
