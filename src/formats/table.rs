//! Tables as people really save them: any separator, encoding, title rows and empty rows.

use std::path::Path;

use super::file_error;
use super::tree::Entry;
use crate::model::text::{binary_kind, decode, decode_lossy, list};
use crate::model::{Error, Result};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// How far down a header may be.
const TITLE_ROWS: usize = 30;

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    /// Trimmed, and empty if there is no such cell.
    pub fn cell(&self, column: impl Into<Option<usize>>) -> &str {
        column.into().and_then(|column| self.cells.get(column)).map_or("", |cell| cell.trim())
    }
}

pub struct Table {
    pub label: String,
    pub header: Row,
    /// The rows below the header that are not empty.
    pub rows: Vec<Row>,
}

/// A heading in lower case, with only its letters and digits.
pub fn key(heading: &str) -> String {
    heading.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

impl Table {
    /// The header is the first row that has most of the `headings`, which are keys.
    pub fn read(entry: &Entry, headings: &[&str]) -> Result<Self> {
        let bytes = entry.read().map_err(|error| file_error(Path::new(&entry.label()), error))?;
        Self::parse(entry.label(), &bytes, headings)
    }

    pub fn parse(label: String, bytes: &[u8], headings: &[&str]) -> Result<Self> {
        let refuse = |cause: String| Error::invalid("path", format!("{label}: {cause}"));
        if let Some(kind) = binary_kind(&decode(bytes)) {
            return Err(refuse(format!("expected a table in CSV, but this is {kind}")));
        }
        let text = decode_lossy(bytes);
        let known =
            |row: &Row| row.cells.iter().filter(|cell| headings.contains(&key(cell).as_str())).count();
        let best_header = |separator: u8| {
            let top = split(&text, separator).take(TITLE_ROWS).enumerate();
            top.map(|(place, row)| (known(&row), row.cells.len(), std::cmp::Reverse(place)))
                .max_by_key(|&(known, _, place)| (known, place))
        };
        let best =
            SEPARATORS.into_iter().rev().filter_map(|separator| Some((best_header(separator)?, separator)));
        match best.max_by_key(|&((known, width, _), _)| (known, width)) {
            None => Err(refuse("the table is empty".into())),
            Some(((0, ..), _)) => Err(refuse(format!(
                "expected a header row with a column such as {}",
                list(headings.iter().take(2), "or")
            ))),
            Some(((_, _, place), separator)) => {
                let mut rows = split(&text, separator).skip(place.0);
                let header = rows.next().unwrap_or_default();
                // Tables that were joined end to end repeat their header.
                let rows = rows.filter(|row| row.cells != header.cells).collect();
                Ok(Self { label, header, rows })
            }
        }
    }

    /// The column with the first of these headings that there is.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        headings.iter().find_map(|heading| self.header.cells.iter().position(|cell| key(cell) == *heading))
    }

    pub fn fault(&self, row: &Row, cause: impl std::fmt::Display) -> Error {
        Error::invalid("path", format!("{}:{}: {cause}", self.label, row.line))
    }

    /// Refuses a row whose cells have slipped, as an unquoted separator makes them.
    pub fn check_width(&self, row: &Row) -> Result<()> {
        let used = row.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1);
        if used > self.header.cells.len() {
            let cause = format!(
                "the row has {used} cells, but the header has {}; quote any cell that holds a separator",
                self.header.cells.len()
            );
            return Err(self.fault(row, cause));
        }
        Ok(())
    }
}

fn split(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    let records = reader
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
        .into_records();
    let (mut line, mut counted) = (1, 0);
    let rows = records.flatten().map(move |record| {
        // The reader's own count goes wrong on CR, and on blank lines.
        let bytes = text.as_bytes();
        let start = record.position().map_or(counted, |position| position.byte() as usize);
        let start = start + bytes[start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        line += (counted..start)
            .filter(|&at| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')))
            .count() as u64;
        counted = start;
        Row { line, cells: record.iter().map(String::from).collect() }
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.trim().is_empty()))
}
