//! Marks as a CSV file.

use crate::formats::tables::write_csv;
use crate::model::Mark;
use crate::model::text::{duration, printable};

/// One row a student.
pub fn plain_csv(marks: &[Mark]) -> Vec<u8> {
    let header =
        ["student", "name", "status", "score", "max_score", "raw_score", "late", "attempts", "run", "note"];
    let row = |mark: &Mark| {
        vec![
            mark.student.to_string(),
            optional(mark.name.as_ref()),
            mark.status.to_string(),
            optional(mark.score),
            mark.max_score.to_string(),
            optional(mark.raw_score),
            optional(mark.late_seconds.map(lateness)),
            mark.attempts.to_string(),
            optional(mark.run),
            optional(mark.note.as_ref()),
        ]
    };
    let rows = marks.iter().map(row).map(|row| row.iter().map(|cell| printable(cell).into()).collect());
    write_csv([header.map(String::from).into()].into_iter().chain(rows))
}

fn lateness(seconds: i64) -> String {
    if seconds == 0 { "late".into() } else { duration(seconds) }
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
