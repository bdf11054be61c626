//! Which of a class's students are shown, and in what order.

use std::cmp::Reverse;

use crate::identity::names::{NameSearch, without_accents};
use crate::model::{AssignmentName, GridRow};
use crate::web::staff::form::Form;
use crate::web::staff::links::{self, Address};

/// Some of the class, by how far they have come.
pub struct Selection {
    pub id: &'static str,
    pub title: &'static str,
    pub holds: fn(&GridRow) -> bool,
}

pub const SELECTIONS: [Selection; 6] = [
    Selection { id: "not-started", title: "Not started", holds: GridRow::has_not_started },
    Selection { id: "writing", title: "Writing", holds: GridRow::is_writing },
    Selection { id: "stuck", title: "Stuck", holds: GridRow::is_stuck },
    Selection { id: "handed-in", title: "Submitted", holds: |row| row.last_handed_in.is_some() },
    Selection { id: "full", title: "Full marks", holds: |row| row.mark.score == Some(row.mark.max_score) },
    Selection { id: "unsettled", title: "Need attention", holds: needs_a_teacher },
];

/// It has no mark and waiting will not bring one, or its mark may be out of date. The Marking tab has those who only
/// lack scores.
fn needs_a_teacher(row: &GridRow) -> bool {
    let awaits_only_scores = row.mark.awaits_scores()
        && row.parts.iter().all(|part| part.mark.status.is_settled() || row.mark.parts.is_empty());
    (!row.mark.status.is_settled() && !row.is_being_graded() && !awaits_only_scores)
        || row.mark.has_newer_work
}

/// The filters and the order that the address asks for.
pub struct View<'a>(pub &'a Form);

impl View<'_> {
    /// The grid of an assignment, in this view. Its query also serves a student's page, which steps through the same rows.
    pub fn address(&self, assignment: &AssignmentName) -> Address {
        let keep = |address: Address, name| address.with(name, self.0.text(name));
        ["sort", "show", "mistake", "find"].into_iter().fold(links::grid(assignment), keep)
    }

    pub fn is_filtered(&self) -> bool {
        ["show", "mistake", "find"].iter().any(|name| self.0.is_on(name))
    }

    pub fn shows(&self, row: &GridRow) -> bool {
        let mistake = self.0.text("mistake");
        let wanted = self.0.text("find");
        let selection = SELECTIONS.iter().find(|selection| selection.id == self.0.text("show"));

        selection.is_none_or(|selection| (selection.holds)(row))
            && (mistake.is_empty() || row.obstacles().any(|(_, obstacle)| obstacle.kind() == mistake))
            && (wanted.is_empty()
                || NameSearch::new(wanted).finds(row.mark.student.as_str(), row.mark.name.as_deref()))
    }

    /// Rows that are level stay in the order of their ids.
    pub fn sort(&self, rows: &mut [GridRow]) {
        match self.0.text("sort") {
            "name" => rows.sort_by_cached_key(|row| {
                (row.mark.name.is_none(), row.mark.name.as_deref().map(without_accents))
            }),
            "lowest" => rows.sort_by_key(|row| row.mark.score),
            "highest" => rows.sort_by_key(|row| Reverse(row.mark.score)),
            "attempts" => rows.sort_by_key(|row| Reverse(row.mark.attempts)),
            "latest" => rows.sort_by_key(|row| Reverse(row.last_handed_in)),
            _ => {}
        }
    }
}
