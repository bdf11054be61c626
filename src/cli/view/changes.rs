//! What a change to the students did, and how marks moved.

use serde_json::json;

use super::{Cell, Output, TextTable, json, note};
use crate::cli::Exit;
use crate::model::text::count;
use crate::model::{Move, Note, Rematched, StudentChanges, StudentId};

pub fn note_rematched(rematched: &[Rematched], dry_run: bool) {
    let verb = if dry_run { "would be" } else { "are now" };
    for Rematched { from, to } in rematched {
        note(format_args!("the submissions filed under {from} {verb} under {to}"));
    }
}

/// A column that would say the same in every row of a regrade is left out.
pub fn moves_table(moves: &[&Move], with_assignment: bool) -> TextTable {
    let row = |change: &&Move| {
        let Move { assignment, from, before, after } = change;
        let [old_mark, new_mark] = change.in_words();
        let assignment =
            from.as_ref().map_or(assignment.to_string(), |from| format!("{from} → {assignment}"));
        vec![
            Cell::optional(with_assignment.then_some(assignment)),
            Cell::new(&before.student),
            Cell::new(old_mark),
            Cell::new(new_mark),
            Cell::optional(after.note.as_ref()),
        ]
    };
    TextTable::new(["ASSIGNMENT", "STUDENT", "BEFORE", "AFTER", "NOTE"], moves.iter().map(row))
}

/// Prints the marks that a change to one assignment moved, or in a dry run would move.
pub fn print_moves(out: &mut Output, moves: &[Move], warnings: &[Note], dry_run: bool) {
    super::warnings(warnings);
    if out.json {
        return moves
            .iter()
            .for_each(|change| out.json_line(&json::with_dry_run(json::mark_move(change), dry_run)));
    }
    if !moves.is_empty() {
        out.table(&moves_table(&Vec::from_iter(moves), false));
    }
    if dry_run || !moves.is_empty() {
        out.line(tally(moves.len(), dry_run));
    }
}

/// Says how many marks changed, or in a dry run would change.
pub fn tally(marks: usize, dry_run: bool) -> String {
    let verb = if dry_run { "would change. Nothing was stored" } else { "changed" };
    format!("{} {verb}.", count(marks, "mark"))
}

/// Prints what a change to a class's students did. A dry run leaves out the `summary`. The exit status is 1 if the
/// change leaves a mark unsettled.
pub fn print(out: &mut Output, changes: &StudentChanges, summary: &str, dry_run: bool) -> Exit {
    let StudentChanges { added, corrected, removed, rematched, moves, warnings, notes } = changes;
    note_rematched(rematched, dry_run);
    super::notes(notes);
    super::warnings(warnings);
    let changed = moves.iter().filter(|change| change.changes_the_mark()).count();
    if out.json {
        print_moves(out, moves, &[], dry_run);
        let ids = |ids: &[StudentId]| Vec::from_iter(ids.iter().map(ToString::to_string));
        let rematched: Vec<_> = rematched
            .iter()
            .map(|work| json!({"from": work.from.as_str(), "to": work.to.as_str()}))
            .collect();
        let line = json!({
            "type": "students",
            "added": ids(added),
            "corrected": ids(corrected),
            "removed": ids(removed),
            "rematched": rematched,
            "moved": changed,
        });
        out.json_line(&json::with_dry_run(line, dry_run));
    } else {
        if !moves.is_empty() {
            out.table(&moves_table(&Vec::from_iter(moves), true));
        }
        match (dry_run, moves.is_empty()) {
            (true, _) => out.line(tally(changed, true)),
            (false, true) => out.line(summary),
            (false, false) => out.line(format_args!("{summary} {}", tally(changed, false))),
        }
    }
    Exit::fine_if(moves.iter().all(|change| change.after.status.is_settled() || !change.changes_the_mark()))
}
