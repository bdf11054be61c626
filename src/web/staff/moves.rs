//! Shows a teacher which marks a change would move, and asks before it is made.

use maud::{Markup, html};

use super::confirming::Question;
use super::form::Form;
use super::links::{self, Address};
use super::people::person;
use super::staff_request::{Reply, StaffRequest, note_list};
use crate::model::text::count;
use crate::model::{Deleted, Digester, Move, Note, Result};
use crate::report::wide_table;
use crate::web::advice::note_sentence;

const MOST_ROWS: usize = 300;

/// What a dry run found.
pub struct Preview<'a> {
    pub moves: &'a [Move],
    pub warnings: &'a [Note],
    /// These are shown with the question, but are no reason to ask.
    pub notes: &'a [Note],
}

impl Preview<'_> {
    fn changed(&self) -> Vec<&Move> {
        self.moves.iter().filter(|change| change.changes_the_mark()).collect()
    }

    /// Two previews have the same fingerprint only if they show the same marks and warnings.
    fn fingerprint(&self) -> String {
        let mut digester = Digester::default();
        for Move { assignment, before, after, .. } in self.changed() {
            digester.add(assignment.as_str()).add(after.student.as_str());
            digester.add(before.fraction_or_status()).add(after.fraction_or_status());
        }
        for warning in self.warnings {
            digester.add(&warning.text);
        }
        hex::encode(digester.finish().0)
    }
}

impl StaffRequest {
    /// Gives `None` if the change may go ahead, because it moves no mark or the teacher has agreed to just these moves.
    /// Otherwise it gives the page that asks, whose button says `yes`.
    pub(super) async fn ask_before_moving(
        &self,
        form: &Form,
        preview: Preview<'_>,
        title: &str,
        yes: &str,
        back: Address,
    ) -> Result<Option<Reply>> {
        let changed = preview.changed();
        if changed.is_empty() && preview.warnings.is_empty() {
            return Ok(None);
        }
        let touches = html! {
            (warning_list(preview.warnings))
            p {
                "Nothing has been saved yet. "
                @if changed.is_empty() { "No mark would change." } @else { (count(changed.len(), "mark")) " would change." }
            }
            (moves_table(&changed))
            (note_list(preview.notes))
        };
        self.ask_with_field(form, "moves", preview.fingerprint(), Question { title, touches, yes, back })
            .await
    }
}

pub fn warning_list(warnings: &[Note]) -> Markup {
    html! { @for warning in warnings { p.notice.warning { (note_sentence(warning)) } } }
}

pub fn moves_table(moves: &[&Move]) -> Markup {
    let names_assignments =
        moves.iter().any(|change| change.from.is_some() || change.assignment != moves[0].assignment);
    let rows = html! { @for change in moves.iter().take(MOST_ROWS) { tr {
        @let Move { assignment, from, before, after } = change;
        @let [old_mark, new_mark] = change.in_words();
        @if names_assignments { td.text { @if let Some(from) = from { (from) " → " } (assignment) } }
        @let their_work = links::work(from.as_ref().unwrap_or(assignment), &before.student);
        td.text { (person(&after.student, after.name.as_deref(), Some(their_work))) }
        td { (old_mark) }
        td { strong { (new_mark) } }
    } } };
    let headings = &["Assignment", "Student", "Now", "After"][usize::from(!names_assignments)..];
    html! {
        @if !moves.is_empty() { (wide_table(headings, rows)) }
        @if moves.len() > MOST_ROWS { p { "And " (moves.len() - MOST_ROWS) " more." } }
    }
}

/// One sentence for each mark that a change has moved.
pub fn moved_marks(moves: &[Move]) -> impl Iterator<Item = String> {
    moves.iter().filter(|change| change.changes_the_mark()).map(|change| change.sentence(false))
}

/// For the question before an assignment or a class is deleted.
pub fn what_is_lost(Deleted { students, submissions }: &Deleted) -> Markup {
    html! { p {
        @if *students == 0 { "No student has a submission, a draft or a mark in it." }
        @else { "This erases " (count(*submissions, "submission")) ", with the drafts, comments and marks of " (count(*students, "student")) ". It cannot be undone." }
    } }
}
