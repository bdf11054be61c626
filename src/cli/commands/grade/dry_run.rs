//! Shows who is matched to which file.

use serde_json::json;

use crate::api::for_command_line;
use crate::cli::view::{self, Cell, TextTable, json};
use crate::cli::{Exit, Output};
use crate::formats::hand_ins::{ParsedWork, UnattributedFiles};
use crate::model::{HandIn, HandInOutcome, HandInReceipt, Notes};

/// Makes the receipts for a student's own files. There is nobody to match them to, so the judge is not asked.
pub fn own_receipts(parsed: &ParsedWork) -> Vec<HandInReceipt> {
    let receipt = |hand_in: &HandIn| {
        let outcome = match &hand_in.work {
            Ok(_) => HandInOutcome::Taken { run: None, unchanged: false },
            Err(cause) => HandInOutcome::Unreadable { cause: cause.as_str().into(), resolved: false },
        };
        HandInReceipt {
            student: hand_in.author.id.clone(),
            name: None,
            off_roster: false,
            late: None,
            late_seconds: None,
            notes: Notes::new(),
            outcome,
            teammates: Vec::new(),
        }
    };
    parsed.hand_ins.iter().map(receipt).collect()
}

pub fn show(parsed: &ParsedWork, receipts: &[HandInReceipt], out: &mut Output) -> Exit {
    let mut lines = Vec::new();
    let mut rows = Vec::new();
    for (sent, HandInReceipt { student, name, late, outcome, .. }) in parsed.sent.iter().zip(receipts) {
        let student = student.as_str();
        let part = json::text(sent.part.as_ref());
        let mut row = vec![Cell::new(student), Cell::optional(name.as_ref()), Cell::optional(part.as_ref())];
        if let HandInOutcome::Unreadable { cause, .. } = outcome {
            let cause = for_command_line(cause);
            lines.push(
                json!({"type": "ungraded", "student": student, "name": name, "part": part, "message": cause}),
            );
            row.extend([Cell::default(), Cell::new(&sent.label), Cell::new(cause)]);
        } else {
            let time = sent.handed_in.map(json::time);
            lines.push(json!({"type": "match", "student": student, "name": name, "part": part, "file": sent.work_label, "handed_in": time, "late": late}));
            let when = sent.handed_in.map(view::local_time).or((*late == Some(true)).then(|| "late".into()));
            row.extend([Cell::optional(when), Cell::new(&sent.work_label), Cell::default()]);
        }
        rows.push(row);
    }
    for UnattributedFiles { student, label, cause } in &parsed.unattributed {
        lines.push(json!({"type": "ungraded", "student": student, "message": cause}));
        rows.push([student, "", "", "", label, cause].map(Cell::new).into());
    }
    if out.json {
        lines.into_iter().for_each(|line| out.json_line(&json::object(line)));
    } else {
        out.table(&TextTable::new(["STUDENT", "NAME", "PART", "HANDED IN", "FILE", "FAULT"], rows));
    }
    Exit::fine_if(parsed.unattributed.is_empty() && receipts.iter().all(HandInReceipt::is_in_order))
}
