//! Tables as people really save them: any separator, encoding, title rows and empty rows.

mod delimited;
mod row;
mod writing;
mod xlsx;

pub use row::points_in_cell;
pub(super) use row::{Row, without_zero_decimals};
pub(super) use writing::{Edits, edited_in_place, optional_cell, rewritten};
pub use writing::{with_mark_if_needed, write_csv, write_more_csv};

use super::files::Entry;
use crate::model::encoding::{binary_kind, decode};
use crate::model::text::{list, quote};
use crate::model::{Error, Result};

pub const TOO_WIDE: &str = "the row has more cells than the header; quote any cell that holds a separator";

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// How far down a header may be.
const TITLE_ROWS: usize = 30;

/// A spreadsheet of any kind, with its header found.
pub struct Table {
    pub label: String,
    pub header: Row,
    /// The rows below the header that are not empty.
    pub rows: Vec<Row>,
    /// `None` for a workbook.
    pub separator: Option<u8>,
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
        (_, true) => format!("has turned {} into a date", quote(cell)),
        _ => return None,
    };
    Some(format!("the spreadsheet {what}; format the column as text, and enter the value again"))
}

/// Like [`mangled_number`], for a student's id. Only rounding is reported, since a real id may look like a date.
pub fn mangled_id(id: &str) -> Option<String> {
    if id.contains('+') { mangled_number(id) } else { None }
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
            return Err(file.fault(expected));
        }
        Ok(table)
    }

    /// `headings` are in the form that [`key`] gives. The header is the row that has most of them, and of several such
    /// rows the widest. If no row has any, the header is empty.
    pub fn load(file: &Entry, headings: &[&str]) -> Result<Self> {
        let (mut rows, separator) =
            if is_workbook(file) { (xlsx::rows(file)?, None) } else { text_rows(file, headings)? };
        if rows.is_empty() {
            return Err(file.fault("the table is empty"));
        }
        let likeness = |&place: &usize| (known_headings(&rows[place], headings), rows[place].filled());
        // If two rows are equally likely, the first one wins.
        let likeliest = (0..rows.len().min(TITLE_ROWS)).rev().max_by_key(likeness);
        let header = match likeliest {
            Some(place) if known_headings(&rows[place], headings) > 0 => rows.drain(..=place).next_back(),
            _ => None,
        };
        let header = header.unwrap_or_default();
        // Tables that were joined end to end repeat their header, and one copied from a page has its fence.
        rows.retain(|row| row.cells != header.cells && !row.cell(0).starts_with("```"));
        Ok(Self { label: file.label.clone(), header, rows, separator })
    }

    /// Tries these headings in order, and gives the column of the first one that the table has.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        headings.iter().find_map(|heading| self.header.cells.iter().position(|cell| key(cell) == *heading))
    }

    /// Drops each row that is headed `Total`, unless it `is_data` all the same. Gives a note for each.
    pub fn drop_totals(&mut self, is_data: impl Fn(&Row) -> bool) -> Vec<String> {
        let is_a_total = |row: &mut Row| {
            let heading = row.cells.iter().find(|cell| !cell.trim().is_empty());
            heading.is_some_and(|cell| ["total", "totals", "grandtotal"].contains(&key(cell).as_str()))
                && !is_data(row)
        };
        let totals = self.rows.extract_if(.., is_a_total);
        totals.map(|row| format!("{}:{}: ignoring the row of totals", self.label, row.line)).collect()
    }

    pub fn fault(&self, row: &Row, cause: impl std::fmt::Display) -> Error {
        Error::invalid("path", format!("{}:{}: {cause}", self.label, row.line))
    }

    /// Whether a row's cells have slipped, as an unquoted separator makes them.
    pub fn is_too_wide(&self, row: &Row) -> bool {
        row.cells.iter().skip(self.header.cells.len()).any(|cell| !cell.trim().is_empty())
    }
}

fn known_headings(row: &Row, headings: &[&str]) -> usize {
    row.cells.iter().filter(|cell| headings.contains(&key(cell).as_str())).count()
}

/// The separator is the one that shows most headings, and then splits most rows.
fn text_rows(file: &Entry, headings: &[&str]) -> Result<(Vec<Row>, Option<u8>)> {
    let bytes = file.bytes()?;
    if let Some(kind) = binary_kind(&bytes) {
        return Err(file.fault(format!("expected a table in CSV or .xlsx, but this is {kind}")));
    }
    let text = decode(&bytes);
    let fit = |&separator: &u8| {
        let top: Vec<Row> = delimited::rows(&text, separator, file.limits).take(TITLE_ROWS).collect();
        let most_headings = top.iter().map(|row| known_headings(row, headings)).max();
        (most_headings, top.iter().filter(|row| row.cells.len() > 1).count())
    };
    let separator = SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(b',');
    delimited::check_size(&text, separator, file)?;
    let names_the_separator = |row: &Row| row.line == 1 && row.cell(0).starts_with("sep=");
    let rows = delimited::rows(&text, separator, file.limits).filter(|row| !names_the_separator(row));
    Ok((rows.collect(), Some(separator)))
}
