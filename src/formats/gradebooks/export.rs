//! A platform's own gradebook export, which is handed back with marks in it.

use crate::formats::tables::{Row, Table, key, write_csv};
use crate::model::text::{narrow, quote};
use crate::model::{Points, Result};

/// The teacher's own export, with marks in it.
pub struct Filled {
    pub bytes: Vec<u8>,
    pub notes: Vec<String>,
}

impl Filled {
    pub(in crate::formats) fn new(table: Table, notes: Vec<String>) -> Self {
        let width = table.header.cells.len();
        let padded = |mut row: Row| {
            row.cells.resize(row.cells.len().max(width), String::new());
            row.cells
        };
        Self { bytes: write_csv([table.header].into_iter().chain(table.rows).map(padded)), notes }
    }
}

/// `file` says what kind of export has that column.
pub fn required_column(table: &Table, heading: &str, file: &str) -> Result<usize> {
    let missing = || table.fault(&table.header, format!("expected {file}, with the column {heading}"));
    table.column(&[&key(heading)]).ok_or_else(missing)
}

/// What a cell says that an assignment is out of, unless it is empty or 0.
pub fn points_in(table: &Table, row: usize, column: Option<usize>) -> Result<Option<Points>> {
    let (row, cell) = (&table.rows[row], table.rows[row].cell(column));
    if cell.is_empty() {
        return Ok(None);
    }
    let typed = narrow(cell);
    // `1,000` may be one point or a thousand.
    let is_ambiguous = typed.split_once(',').is_some_and(|(_, decimals)| decimals.len() == 3);
    let number = typed.replace(',', ".").parse().ok().filter(|_| !is_ambiguous);
    let Some(points) = number.and_then(|number| Points::new("points", number).ok()) else {
        let found = quote(cell);
        let cause =
            format!("expected what the marks are out of, found {found}; correct it, or give --out-of");
        return Err(table.fault(row, cause));
    };
    Ok((points > Points::ZERO).then_some(points))
}
