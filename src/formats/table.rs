//! Tables as people really save them: any separator, encoding, title rows and empty rows.

use super::tree::Entry;
use crate::model::encoding::{binary_kind, decode};
use crate::model::text::{list, quote};
use crate::model::{Error, Result};

pub const TOO_WIDE: &str = "the row has more cells than the header; quote any cell that holds a separator";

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

pub fn is_table(file: &Entry) -> bool {
    is_workbook(file) || matches!(file.extension().as_str(), "csv" | "tsv")
}

pub fn is_workbook(file: &Entry) -> bool {
    file.extension() == "xlsx"
}

/// Why a cell that should be a whole number has been spoiled by a spreadsheet, if it has.
pub fn mangled_number(cell: &str) -> Option<String> {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let lower = cell.to_lowercase();
    let is_rounded = lower.split_once("e+").is_some_and(|(digits, power)| {
        digits.replace(',', ".").parse::<f64>().is_ok() && power.parse::<u32>().is_ok()
    });
    let parts: Vec<&str> = lower.split(['-', '/', '.']).collect();
    let numbers = parts.iter().filter(|part| part.len() <= 4 && part.parse::<u16>().is_ok()).count();
    let is_date = (2..=3).contains(&parts.len())
        && (numbers == 3 || (numbers + 1 == parts.len() && parts.iter().any(|part| MONTHS.contains(part))));
    let what = match (is_rounded, is_date) {
        (true, _) => format!("has rounded {}", quote(cell)),
        (_, true) => format!("has made a date of {}", quote(cell)),
        _ => return None,
    };
    Some(format!("the spreadsheet {what}; format the column as text, and enter it again"))
}

impl Table {
    /// Like [`Self::load`], for a table that must have a header.
    pub fn read(file: &Entry, headings: &[&str]) -> Result<Self> {
        let table = Self::load(file, headings)?;
        if table.header.cells.is_empty() {
            let expected = format!(
                "expected a header row with a column such as {}",
                list(headings.iter().take(2), "or")
            );
            return Err(Error::invalid("path", format!("{}: {expected}", table.label)));
        }
        Ok(table)
    }

    /// The header is the row with most of the `headings`, which are keys, and then the widest. With none, it is empty.
    pub fn load(file: &Entry, headings: &[&str]) -> Result<Self> {
        let refuse = |cause: String| Err(Error::invalid("path", format!("{}: {cause}", file.label)));
        let known =
            |row: &Row| row.cells.iter().filter(|cell| headings.contains(&key(cell).as_str())).count();
        let mut rows = if is_workbook(file) {
            super::xlsx::rows(file)?
        } else {
            let bytes = file.bytes()?;
            if let Some(kind) = binary_kind(&bytes) {
                return refuse(format!("expected a table in CSV or .xlsx, but this is {kind}"));
            }
            let text = decode(&bytes);
            let fit = |&separator: &u8| {
                let top: Vec<Row> = split(&text, separator).take(TITLE_ROWS).collect();
                (top.iter().map(known).max(), top.iter().filter(|row| row.cells.len() > 1).count())
            };
            let separator = SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(b',');
            split(&text, separator)
                .filter(|row| !(row.line == 1 && row.cell(0).starts_with("sep=")))
                .collect()
        };
        if rows.is_empty() {
            return refuse("the table is empty".into());
        }
        let place = (0..rows.len().min(TITLE_ROWS))
            .rev()
            .max_by_key(|&place| {
                (known(&rows[place]), rows[place].cells.iter().filter(|cell| !cell.trim().is_empty()).count())
            })
            .filter(|&place| known(&rows[place]) > 0);
        let header = place.and_then(|place| rows.drain(..=place).next_back()).unwrap_or_default();
        // Tables that were joined end to end repeat their header, and one copied from a page has its fence.
        rows.retain(|row| row.cells != header.cells && !row.cell(0).starts_with("```"));
        Ok(Self { label: file.label.clone(), header, rows })
    }

    /// The column with the first of these headings that there is.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        headings.iter().find_map(|heading| self.header.cells.iter().position(|cell| key(cell) == *heading))
    }

    pub fn fault(&self, row: &Row, cause: impl std::fmt::Display) -> Error {
        Error::invalid("path", format!("{}:{}: {cause}", self.label, row.line))
    }

    /// Whether a row's cells have slipped, as an unquoted separator makes them.
    pub fn is_too_wide(&self, row: &Row) -> bool {
        row.cells.iter().skip(self.header.cells.len()).any(|cell| !cell.trim().is_empty())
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
