//! The first sheet of an Excel workbook that has anything on it, as rows of text.

use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx};

use super::archive::{self, Budget};
use super::table::Row;
use super::tree::Entry;
use crate::model::{Error, Result};

/// Excel keeps 15 digits, so a larger whole number may have been rounded.
const EXACT_BELOW: f64 = 1e15;

/// Empty cells take memory too, so one far to the right must not count for nothing.
const MOST_CELLS: usize = 20_000_000;

pub fn rows(file: &Entry) -> Result<Vec<Row>> {
    // A workbook is a zip archive, and is held to the same limits.
    archive::unpack(file, &mut Budget::default(), 1)?;
    let bytes = file.bytes()?;
    // The reader is not ours, and has been known to panic on a damaged file.
    let read = std::panic::catch_unwind(|| read(bytes).map_err(|error| error.to_string()))
        .unwrap_or(Err("it is damaged".into()));
    read.map_err(|cause| {
        Error::invalid("path", format!("{}: cannot read it as an Excel workbook: {cause}", file.label))
    })
}

fn read(bytes: Vec<u8>) -> Result<Vec<Row>, Box<dyn std::error::Error>> {
    let mut book = Xlsx::new(Cursor::new(bytes))?;
    let (mut rows, mut size) = (Vec::<Row>::new(), 0);
    for sheet in book.sheet_names() {
        let mut cells = book.worksheet_cells_reader(&sheet)?;
        while let Some(cell) = cells.next_cell()? {
            let ((line, column), text) = (cell.get_position(), text(cell.get_value()));
            if text.trim().is_empty() {
                continue;
            }
            let (line, column) = (u64::from(line) + 1, column as usize);
            if rows.last().is_none_or(|row| row.line != line) {
                rows.push(Row { line, cells: Vec::new() });
            }
            let Some(row) = rows.last_mut() else { continue };
            size += (column + 1).saturating_sub(row.cells.len()) + text.len() / 24;
            if size > MOST_CELLS {
                return Err(format!("it is over the limit of {MOST_CELLS} cells").into());
            }
            row.cells.resize(row.cells.len().max(column + 1), String::new());
            row.cells[column] = text;
        }
        if !rows.is_empty() {
            break;
        }
    }
    Ok(rows)
}

/// What Excel has spoiled is written as it would be in CSV, so that one check finds both.
fn text(cell: &DataRef) -> String {
    match cell {
        DataRef::Int(number) => text(&DataRef::Float(*number as f64)),
        DataRef::Float(number) if number.abs() >= EXACT_BELOW => format!("{number:E}").replace('E', "E+"),
        DataRef::Float(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::DateTime(time) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}")
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
