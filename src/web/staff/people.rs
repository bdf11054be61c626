//! Shows a student's name, id and score, in the same way on every page.

use std::collections::HashMap;

use maud::{Markup, html};

use super::links::Address;
use super::staff_request::StaffRequest;
use crate::model::text::printable;
use crate::model::{MarkStatus, Points, Result, StudentId};

/// For a table's cell. With an address, the name is a link.
pub fn person(id: &StudentId, name: Option<&str>, link: Option<Address>) -> Markup {
    let shown = printable(name_or_id(id, name));
    html! {
        @match link { Some(link) => a href=(link) { (shown) }, None => (shown) }
        @if name.is_some() { " " span.aside.id { (id) } }
    }
}

/// For a sentence.
pub fn name_or_id<'a>(id: &'a StudentId, name: Option<&'a str>) -> &'a str {
    name.unwrap_or(id.as_str())
}

/// For a title or a menu, where two students with one name must be told apart.
pub fn name_and_id(id: &StudentId, name: Option<&str>) -> String {
    name.map_or(id.to_string(), |name| format!("{name} ({id})"))
}

/// A student's score, or their mark's status if they have no score.
pub fn score_or_status(score: Option<Points>, status: MarkStatus) -> Markup {
    html! { @match (score, status) {
        (Some(score), _) => (score),
        (None, MarkStatus::Missing) => span.aside { "Missing" },
        (None, MarkStatus::Excused) => span.aside { "Excused" },
        (None, MarkStatus::Pending) => span.late { "Pending" },
        (None, _) => span.late { "Ungraded" },
    } }
}

/// The names of the students on a page whose data has only their ids.
pub struct StudentNames(HashMap<StudentId, String>);

impl StudentNames {
    pub async fn of(request: &StaffRequest, students: Vec<StudentId>) -> Result<Self> {
        request.staff.names_of(&students).await.map(Self)
    }

    pub fn get(&self, id: &StudentId) -> Option<&str> {
        self.0.get(id).map(String::as_str)
    }
}
