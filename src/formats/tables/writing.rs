//! Writes CSV: a new table, or somebody's own with a few cells changed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use super::delimited::records;
use super::row::Row;

/// New cells, by their row's line and then by their column.
pub type Edits = BTreeMap<u64, BTreeMap<usize, String>>;

/// The value as text, or an empty cell if there is none.
pub fn optional_cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Writes a whole CSV file that is safe to open in a spreadsheet.
pub fn write_csv(rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    with_mark_if_needed(write_more_csv(rows))
}

/// The same without a byte-order mark, for a file that is written in pieces.
pub fn write_more_csv(rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    write_as_they_are(rows.map(|row| row.iter().map(|cell| inert(cell).into_owned()).collect()))
}

fn write_as_they_are(rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        // Writing to memory cannot fail.
        _ = writer.write_record(row);
    }
    writer.into_inner().unwrap_or_default()
}

/// Excel needs a byte-order mark to read UTF-8. Scripts are spared it when nothing depends on it.
pub fn with_mark_if_needed(text: Vec<u8>) -> Vec<u8> {
    if text.is_ascii() { text } else { ["\u{FEFF}".as_bytes(), &text].concat() }
}

/// With commas and in UTF-8, and each row as wide as the first. Only the new cells are made safe for a spreadsheet.
pub fn rewritten(rows: impl Iterator<Item = Row>, edits: &Edits) -> Vec<u8> {
    let mut width = None;
    with_mark_if_needed(write_as_they_are(rows.map(|mut row| {
        for (&column, cell) in edits.get(&row.line).into_iter().flatten() {
            row.set(column, inert(cell).into());
        }
        let width = *width.get_or_insert(row.cells.len());
        row.cells.resize(row.cells.len().max(width), String::new());
        row.cells
    })))
}

/// Changes only the edited cells, and leaves every other byte of the text as it was.
pub fn edited_in_place(text: &str, separator: u8, edits: &Edits) -> String {
    let mut edited = String::new();
    let mut copied = 0;
    for (line, start, _) in records(text, separator) {
        let Some(new_cells) = edits.get(&line) else { continue };
        let old_cells = cells_from(text.as_bytes(), start, separator);
        let mut width = old_cells.len();
        let end = old_cells.last().map_or(start, |last| last.end);
        // Blackboard quotes every cell, and expects the same.
        let quotes_all = old_cells.iter().all(|cell| cell.is_empty() || text[cell.clone()].starts_with('"'));
        for (&column, cell) in new_cells {
            let old = old_cells.get(column).cloned().unwrap_or(end..end);
            edited += &text[copied..old.start];
            edited.extend((width..=column).map(|_| char::from(separator)));
            let cell = inert(cell);
            let needs_quotes = quotes_all || cell.contains(['"', '\r', '\n', char::from(separator)]);
            edited += &if needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")).into() } else { cell };
            (copied, width) = (old.end, width.max(column + 1));
        }
    }
    edited + &text[copied..]
}

/// Where the cells are, with their quotes, of the record that begins at `start`.
fn cells_from(bytes: &[u8], start: usize, separator: u8) -> Vec<Range<usize>> {
    let mut cells = Vec::new();
    let mut cell_start = start;
    let mut in_quotes = false;
    let mut closed_at = None;
    for (at, &byte) in bytes.iter().enumerate().skip(start) {
        match byte {
            b'"' if in_quotes => (in_quotes, closed_at) = (false, Some(at)),
            // A quote that is doubled closes and opens again.
            b'"' if at == cell_start || closed_at == Some(at - 1) => in_quotes = true,
            _ if in_quotes => {}
            b'\r' | b'\n' => {
                cells.push(cell_start..at);
                return cells;
            }
            _ if byte == separator => {
                cells.push(cell_start..at);
                cell_start = at + 1;
            }
            _ => {}
        }
    }
    cells.push(cell_start..bytes.len());
    cells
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn an_edit_changes_its_own_cell_and_no_other(text in "x\n[aé,\"\r\n ]{0,30}x", column in 0..4usize, row in 0..4usize) {
            let cells = |text: &str| Vec::from_iter(records(text, b',').map(|(line, _, record)| Row { line, cells: record.iter().map(String::from).collect() }));
            let mut rows = cells(&text);
            // The last row may have a quote that is never closed.
            let row = row % (rows.len() - 1);
            let edits = Edits::from([(rows[row].line, BTreeMap::from([(column, "7,\"5".to_owned())]))]);
            rows[row].set(column, "7,\"5".into());
            let edited = cells(&edited_in_place(&text, b',', &edits));
            prop_assert_eq!(Vec::from_iter(edited.iter().map(|row| &row.cells)), Vec::from_iter(rows.iter().map(|row| &row.cells)));
        }
    }
}
