//! What a change to the students did, and how marks moved.

use serde_json::json;

use super::{Cell, Output, TextTable, json, note};
use crate::cli::Exit;
use crate::model::text::count;
use crate::model::{Move, Rematched, StudentChanges, StudentId};

pub fn note_rematched(rematched: &[Rematched]) {
    for Rematched { from, to } in rematched {
        note(format_args!("work that was under {from} is now under {to}"));
    }
}

/// A column that would say the same in every row of a regrade is left out.
pub fn moves_table(moves: &[&Move], with_assignment: bool) -> TextTable {
    let row = |Move { assignment, from, before, after }: &&Move| {
        let assignment =
            from.as_ref().map_or(assignment.to_string(), |from| format!("{from} → {assignment}"));
        vec![
            Cell::optional(with_assignment.then_some(assignment)),
            Cell::new(&before.student),
            Cell::new(before.score_or_status()),
            Cell::new(after.score_or_status()),
            Cell::optional(after.note.as_ref()),
        ]
    };
    TextTable::new(["ASSIGNMENT", "STUDENT", "BEFORE", "AFTER", "NOTE"], moves.iter().map(row))
}

/// There is something to fix if it leaves a mark unsettled.
pub fn print(out: &mut Output, changes: &StudentChanges, summary: &str) -> Exit {
    let StudentChanges { added, corrected, removed, rematched, moves, notes } = changes;
    note_rematched(rematched);
    super::notes(notes);
    let changed = moves.iter().filter(|change| change.changes_the_mark()).count();
    if out.json {
        moves.iter().for_each(|change| out.json_line(&json::mark_move(change)));
        let ids = |ids: &[StudentId]| Vec::from_iter(ids.iter().map(ToString::to_string));
        let rematched: Vec<_> = rematched
            .iter()
            .map(|work| json!({"from": work.from.as_str(), "to": work.to.as_str()}))
            .collect();
        out.json_line(&json!({
            "type": "students",
            "added": ids(added),
            "corrected": ids(corrected),
            "removed": ids(removed),
            "rematched": rematched,
            "moved": changed,
        }));
    } else if moves.is_empty() {
        out.line(summary);
    } else {
        out.table(&moves_table(&Vec::from_iter(moves), true));
        out.line(format_args!("{summary} {} changed.", count(changed, "mark")));
    }
    Exit::fine_if(moves.iter().all(|change| change.after.status.is_settled() || !change.changes_the_mark()))
}
