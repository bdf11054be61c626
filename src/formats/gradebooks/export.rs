//! A platform's own gradebook export, which is handed back with marks in it.

use crate::formats::tables::{Row, Table, key, write_csv};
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

/// What a cell says that an assignment is out of.
pub fn points_in(cell: &str) -> Option<Points> {
    Points::new("points", cell.replace(',', ".").parse().ok()?).ok().filter(|points| *points > Points::ZERO)
}
