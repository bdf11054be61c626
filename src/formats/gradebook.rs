//! Marks as a CSV file.

use std::borrow::Cow;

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
    csv([header.map(String::from).into()].into_iter().chain(rows))
}

pub fn lateness(seconds: i64) -> String {
    if seconds == 0 { "late".into() } else { duration(seconds) }
}

pub(super) fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Safe to open in a spreadsheet.
pub fn csv(rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        // Writing to memory cannot fail.
        _ = writer.write_record(row.iter().map(|cell| inert(cell).into_owned()));
    }
    let text = writer.into_inner().unwrap_or_default();
    // Excel needs the mark to read UTF-8. Scripts are spared it when nothing depends on it.
    if text.is_ascii() { text } else { ["\u{FEFF}".as_bytes(), &text].concat() }
}

/// A spreadsheet would run a cell that starts like a formula.
fn inert(cell: &str) -> Cow<'_, str> {
    let is_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    let is_harmless = cell == "-"
        || cell
            .strip_prefix('-')
            .is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'));
    if is_formula && !is_harmless { format!("'{cell}").into() } else { cell.into() }
}
