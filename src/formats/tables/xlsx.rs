//! The first sheet of an Excel workbook that is visible and has anything on it, as rows of text.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::row::{CellCount, Row};
use crate::formats::files::Entry;
use crate::formats::files::archive::{self, Unpacked};
use crate::model::{Error, Result};

/// Excel keeps 15 digits, so a larger whole number may have been rounded.
const EXACT_BELOW: f64 = 1e15;

pub fn rows(file: &Entry) -> Result<Vec<Row>> {
    // A workbook is a zip archive, and is held to the same limits.
    archive::unpack(file, &mut Unpacked::default(), 1)?;
    let bytes = file.bytes()?;
    let label = file.label.as_str();
    let limits = file.limits;
    // The reader is not ours, and has been known to panic on a damaged file.
    std::panic::catch_unwind(|| read(bytes, label, CellCount::new(label, limits)))
        .unwrap_or_else(|_| Err(unreadable(label, "the file is damaged")))
}

fn unreadable(label: &str, cause: impl std::fmt::Display) -> Error {
    Error::invalid("path", format!("{label}: cannot read it as an Excel workbook: {cause}"))
}

fn read(bytes: Vec<u8>, label: &str, mut count: CellCount) -> Result<Vec<Row>> {
    let failed = |error| unreadable(label, error);
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(failed)?;
    let mut rows: Vec<Row> = Vec::new();
    let visible = book
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    for sheet in Vec::from_iter(visible.map(|sheet| sheet.name.clone())) {
        let mut cells = book.worksheet_cells_reader(&sheet).map_err(failed)?;
        while let Some(cell) = cells.next_cell().map_err(failed)? {
            let (line, column) = cell.get_position();
            let text = text(cell.get_value());
            if text.trim().is_empty() {
                continue;
            }
            let line = u64::from(line) + 1;
            let column = column as usize;
            if rows.last().is_none_or(|row| row.line != line) {
                rows.push(Row { line, cells: Vec::new() });
            }
            let Some(row) = rows.last_mut() else { continue };
            // Many cells may share one long text, so that counts as the cells whose memory it takes.
            let added = (column + 1).saturating_sub(row.cells.len()) + text.len() / size_of::<String>();
            count.add(line, column + 1, added)?;
            row.set(column, text);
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
