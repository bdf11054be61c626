//! The page that shows what an import will do, and lets the teacher say whose each doubtful hand-in is.

use std::collections::HashSet;

use maud::{Markup, html};

use super::{INCLUDED, ImportRow, LEFT_OUT, WHOSE};
use crate::formats::hand_ins::UnattributedFiles;
use crate::model::encoding::decode;
use crate::model::text::{count, how_late, printable};
use crate::model::{Assignment, HandInOutcome, HandInReceipt, Note, Result, StudentId, text};
use crate::report::{block, sentence, wide_table};
use crate::web::advice::note_sentence;
use crate::web::staff::fields::hidden;
use crate::web::staff::files::{import_address, part_field};
use crate::web::staff::form::Form;
use crate::web::staff::people::{name_and_id, name_or_id, person};
use crate::web::staff::staff_request::{Reply, StaffRequest, note_list};
use crate::web::staff::{links, same_person};

/// The most of each file that the preview shows.
const SOURCE_SHOWN: usize = 8 << 10;

pub(super) async fn page(
    request: &StaffRequest,
    assignment: &Assignment,
    form: &Form,
    mut rows: Vec<ImportRow>,
    unattributed: &[UnattributedFiles],
    notes: &[Note],
) -> Result<Reply> {
    let is_chosen = |row: &ImportRow| form.is_on(&format!("{WHOSE}{}", row.author.id));
    let is_reconsidered = |row: &ImportRow| form.text("reconsider") == row.author.id.as_str();
    let needs_a_choice = |row: &ImportRow| row.is_in_doubt() || is_chosen(row) || is_reconsidered(row);
    rows.sort_by_key(|row| !needs_a_choice(row));
    let mut students = request.gradebook().await?.marks;
    let with_work: HashSet<&StudentId> =
        rows.iter().flat_map(|row| &row.receipt).map(|receipt| &receipt.student).collect();
    let has_work = |student: &StudentId| with_work.contains(student);
    let absent = students.iter().filter(|mark| !has_work(&mark.student));
    let absent =
        Vec::from_iter(absent.map(|mark| name_or_id(&mark.student, mark.name.as_deref()).to_owned()));
    // Those who have nothing in the download are the likeliest owners.
    students.sort_by_cached_key(|mark| has_work(&mark.student));
    let options = |row: &ImportRow| {
        // Work under a student's own id can be nobody else's.
        let is_fixed = row
            .receipt
            .as_ref()
            .is_some_and(|receipt| !receipt.off_roster && row.author == receipt.student.clone().into());
        let roster = students
            .iter()
            .map(|mark| (mark.student.to_string(), name_and_id(&mark.student, mark.name.as_deref())));
        let usual = if row.was_left_out {
            [("", "Nobody: leave it out again"), (INCLUDED, "Include it, and match it automatically")]
        } else {
            [("", "Match it automatically"), (LEFT_OUT, "Nobody: leave it out")]
        };
        usual
            .into_iter()
            .map(|(value, words)| (value.to_owned(), words.to_owned()))
            .chain(roster.filter(move |_| !is_fixed))
    };
    let table = html! {
        @for UnattributedFiles { label, cause, .. } in unattributed { tr { td.text { (printable(label)) } td {} td.text { span.fail { "✗ " } (sentence(cause)) } td {} } }
        @for (place, row) in rows.iter().enumerate() { tr {
            td.text { (printable(&row.sent.work_label)) @if let Some(part) = &row.sent.part { " " span.badge { (part) } } }
            td.text { @if let Some(receipt) = &row.receipt { (person(&receipt.student, receipt.name.as_deref(), None)) } }
            td.text {
                @match &row.receipt {
                    Some(receipt) => (outcome(receipt)),
                    None => { span.neither { "○ Left out" } @if row.was_left_out { div.aside { "You left it out of an earlier import." } } },
                }
                @for file in &row.ungraded_files {
                    details { summary { "Show " (printable(&file.file_name)) } (block(&text::shorten(&decode(&file.source), SOURCE_SHOWN))) }
                }
            }
            td { @if needs_a_choice(row) && rows[..place].iter().all(|earlier| earlier.author.id != row.author.id) {
                @let field = format!("{WHOSE}{}", row.author.id);
                @let label = format!("Whose is {}?", name_or_id(&row.author.id, row.author.name.as_deref()));
                (form.field(&field, &label).one_of(options(row)))
            } @else if row.receipt.as_ref().is_some_and(|receipt| receipt.student != row.author.id) {
                button name="reconsider" value=(row.author.id) { "Change" span.unseen { " the student for " (row.author.id) } }
            } }
        } }
    };
    let doubts = unattributed.len()
        + rows
            .iter()
            .filter(|row| row.receipt.as_ref().is_some_and(|receipt| !receipt.is_in_order()))
            .count();
    let body = html! {
        p.lead { (count(rows.len() + unattributed.len(), "submission")) ". " @if doubts > 0 { span.late { (doubts) @if doubts == 1 { " needs attention" } @else { " need attention" } } } @else { "None needs attention" } }
        p.aside { "Nothing has been saved yet. Your choices are remembered for later imports into this assignment." }
        @if rows.iter().any(|row| !row.ungraded_files.is_empty()) {
            p.prose { "If a student sent several programs, import anyway. You can then choose which one to grade on that student's page." }
        }
        (note_list(notes))
        @if !absent.is_empty() && !form.is_on("student") { p.prose { "These files have no submission from " (printable(&text::some_of(&absent))) "." } }
        div.matching { (form.post(&import_address(&assignment.name), html! {
            @for name in ["student", "handed_in", same_person::ANSWERED] { (hidden(name, form.text(name))) }
            (form.zone_note(&request.zone))
            div.prose { (part_field(assignment, form)) }
            (wide_table(&["File", "Student", "What will happen", "Your choice"], table))
            div.actions {
                button.primary name="sure" value="on" { "Import and grade" }
                @if rows.iter().any(needs_a_choice) { button { "Update the preview" } }
                a.button href=(links::grid(&assignment.name).on("/files")) { "Cancel" }
            }
        })) }
    };
    request.page(&format!("Preview the import into {}", assignment.name), body).await.map(Reply::Page)
}

fn outcome(HandInReceipt { off_roster, late_seconds, notes, outcome, .. }: &HandInReceipt) -> Markup {
    html! {
        @match outcome {
            HandInOutcome::Unreadable { cause, .. } => { span.fail { "✗ Cannot be graded" } " " (note_sentence(cause)) },
            HandInOutcome::Taken { .. } if *off_roster => span.late { "Not on the class list" },
            HandInOutcome::Taken { unchanged: true, .. } => span.neither { "○ Already imported" },
            HandInOutcome::Taken { .. } => span.pass { "✓ Will be graded" },
        }
        @if let Some(seconds) = late_seconds { " " span.late { (how_late(*seconds)) } }
        @for note in notes { div.aside { (note_sentence(note)) } }
    }
}
