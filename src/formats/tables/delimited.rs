//! Rows of CSV, and of text with other separators.

use csv::StringRecord;

use super::row::{CellCount, Row};
use crate::formats::files::Entry;
use crate::model::{Limit, Limits, Result};

/// The records that are not blank, each with its line and the place where it begins.
pub(super) fn records(text: &str, separator: u8) -> impl Iterator<Item = (u64, usize, StringRecord)> {
    let bytes = text.as_bytes();
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(bytes);
    let ends_a_line = move |at: &usize| match bytes[*at] {
        b'\r' => bytes.get(at + 1) != Some(&b'\n'),
        byte => byte == b'\n',
    };
    // The reader's own count of lines goes wrong on CR, and on blank lines.
    let mut line = 1;
    let mut counted = 0;
    let with_line = move |record: StringRecord| {
        let after_last = record.position().map_or(counted, |position| position.byte() as usize);
        let breaks = bytes[after_last..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        line += (counted..after_last + breaks).filter(ends_a_line).count() as u64;
        counted = after_last + breaks;
        (line, counted, record)
    };
    reader.into_records().flatten().map(with_line).filter(|(.., record)| !record.as_slice().trim().is_empty())
}

/// Refuses a table that is too large, before any of it is held.
pub fn check_size(text: &str, separator: u8, file: &Entry) -> Result<()> {
    let mut count = CellCount::new(&file.label, file.limits);
    records(text, separator).try_for_each(|(line, _, record)| count.add(line, record.len(), record.len()))
}

/// A row is cut at the limit on columns, which [`check_size`] reports.
pub fn rows(text: &str, separator: u8, limits: Limits) -> impl Iterator<Item = Row> {
    let widest = limits.get(Limit::Columns);
    records(text, separator).map(move |(line, _, record)| Row {
        line,
        cells: record.iter().take(widest).map(String::from).collect(),
    })
}
