//! Marks as a CSV file.

use crate::formats::tables::write_csv;
use crate::model::Mark;
use crate::model::text::{duration, printable};

/// One row a student. Where there are several parts, each has a column at the end.
pub fn plain_csv(marks: &[Mark]) -> Vec<u8> {
    let header =
        ["student", "name", "status", "score", "max_score", "raw_score", "late", "attempts", "run", "note"];
    let parts = marks.first().map_or(&[][..], |mark| &mark.parts);
    let header =
        header.map(String::from).into_iter().chain(parts.iter().map(|part| format!("part {}", part.part)));
    let row = |mark: &Mark| {
        let mut cells = vec![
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
        ];
        cells.extend(mark.parts.iter().map(|part| optional(part.score)));
        cells
    };
    let rows = marks.iter().map(row).map(|row| row.iter().map(|cell| printable(cell).into()).collect());
    write_csv([header.collect()].into_iter().chain(rows))
}

fn lateness(seconds: i64) -> String {
    if seconds == 0 { "late".into() } else { duration(seconds) }
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
