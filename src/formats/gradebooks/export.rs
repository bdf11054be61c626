//! A platform's own gradebook export, which is handed back with marks in it.

use std::path::Path;

use super::matching::{TemplateRow, match_rows};
use crate::formats::files::Entry;
use crate::formats::tables::{Edits, Row, Table, edited_in_place, key, points_in_cell, rewritten};
use crate::model::encoding::decode;
use crate::model::text::quote;
use crate::model::{Advice, Limits, Mark, MarkStatus, Notes, Points, Result};

const UTF_8_MARK: &[u8] = b"\xEF\xBB\xBF";
const UTF_16_MARK: &[u8] = b"\xFF\xFE";

/// The teacher's own export, with marks in it.
pub struct FilledTemplate {
    pub bytes: Vec<u8>,
    pub notes: Notes,
    /// No row matches a student who has work here, so the file is probably for another class.
    pub matches_nobody: bool,
}

/// The column of an export that marks go into.
#[derive(Clone, Copy)]
pub enum TargetColumn<'a> {
    /// It must be there.
    Named(&'a str),
    /// It is added if it is not there, where the platform allows that.
    ForAssignment(&'a str),
}

impl TargetColumn<'_> {
    pub fn title(&self) -> &str {
        let (Self::Named(title) | Self::ForAssignment(title)) = self;
        title
    }
}

/// An export that is being filled in.
pub struct GradebookTemplate {
    pub table: Table,
    pub notes: Notes,
    file: Entry,
    edits: Edits,
    matches_nobody: bool,
}

impl GradebookTemplate {
    pub fn new(file: Entry, table: Table) -> Self {
        Self { table, notes: Notes::new(), file, edits: Edits::new(), matches_nobody: false }
    }

    pub fn read(path: &Path, headings: &[&str], limits: Limits) -> Result<Self> {
        let file = Entry::file(path, limits);
        Table::read(&file, headings).map(|table| Self::new(file, table))
    }

    pub fn set(&mut self, row: usize, column: usize, text: String) {
        self.edits.entry(self.table.rows[row].line).or_default().insert(column, text);
    }

    pub fn add_column(&mut self, title: &str) -> usize {
        let column = self.table.header.cells.len();
        self.edits.entry(self.table.header.line).or_default().insert(column, title.into());
        for row in 0..self.table.rows.len() {
            self.set(row, column, self.table.rows[row].cell(column).into());
        }
        column
    }

    /// Finds the column with this title. If there is no exact match, letter case and spaces are ignored. `title_in`
    /// gives a heading without what the platform adds to it.
    pub fn column_titled(
        &self,
        title: &str,
        title_in: impl Fn(&str) -> Option<&str>,
    ) -> Result<Option<usize>> {
        let Table { header, .. } = &self.table;
        let titled = |is_wanted: &dyn Fn(&str) -> bool| -> Vec<usize> {
            let fits = |heading: &str| is_wanted(heading) || title_in(heading).is_some_and(is_wanted);
            (0..header.cells.len()).filter(|&column| fits(header.cell(column))).collect()
        };
        let loosely = |text: &str| text.to_lowercase().replace(' ', "");
        let mut found = titled(&|other| other == title);
        if found.is_empty() {
            found = titled(&|other| loosely(other) == loosely(title));
        }
        if found.len() > 1 {
            let cause = format!("several columns are named {}", quote(title));
            return Err(self.table.fault(header, cause).advising(Advice::NameColumn));
        }
        Ok(found.pop())
    }

    /// Refuses an `out_of` that differs from the platform's maximum, since the platform would keep its own.
    pub fn check_out_of(&self, stated: Option<Points>, out_of: Option<Points>, platform: &str) -> Result<()> {
        if let (Some(stated), Some(wanted)) = (stated, out_of)
            && stated != wanted
        {
            let cause = format!(
                "{platform} has this assignment out of {stated}, and would keep that, so marks out of {wanted} would be wrong"
            );
            return Err(self.table.fault(&self.table.header, cause).advising(Advice::DropScale));
        }
        Ok(())
    }

    pub fn note_scaling(&mut self, marks: &[Mark], out_of: Option<Points>) {
        let scales =
            marks.first().map(|mark| mark.max_score).zip(out_of).filter(|(own, theirs)| own != theirs);
        self.notes.extend(
            scales.map(|(own, theirs)| format!("marks out of {own} are scaled to be out of {theirs}")),
        );
    }

    /// The mark of each row that has one. `list` gives the rows that are students'.
    pub fn match_rows<'m>(
        &mut self,
        list: impl Fn(&Table) -> Vec<TemplateRow<'_>>,
        marks: &'m [Mark],
        platform: &str,
    ) -> Vec<(usize, &'m Mark)> {
        let pairs = match_rows(&list(&self.table), marks, platform, &mut self.notes);
        let has_work = |mark: &Mark| mark.status != MarkStatus::Missing;
        self.matches_nobody =
            pairs.is_empty() || (marks.iter().any(has_work) && !pairs.iter().any(|(_, mark)| has_work(mark)));
        pairs
    }

    /// A file that is as the platform writes it, with one of its `separators`, changes only in the cells that were
    /// set. One that a spreadsheet has saved in another form becomes the plain CSV that every platform takes.
    pub fn finish(self, separators: &[u8]) -> Result<FilledTemplate> {
        let Self { table, notes, file, edits, matches_nobody } = self;
        let old = file.bytes()?;
        let separator = table.separator.filter(|own| separators.contains(own) && table.header.line == 1);
        let bytes = match separator.map(|separator| edited_in_place(&decode(&old), separator, &edits)) {
            Some(text) if old.starts_with(UTF_8_MARK) => [UTF_8_MARK, text.as_bytes()].concat(),
            Some(text) if str::from_utf8(&old).is_ok() => text.into(),
            // Blackboard's tab-separated export is in UTF-16.
            Some(text) if old.starts_with(UTF_16_MARK) && separators.contains(&b'\t') => {
                UTF_16_MARK.iter().copied().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect()
            }
            _ => rewritten([table.header].into_iter().chain(table.rows), &edits),
        };
        Ok(FilledTemplate { bytes, notes, matches_nobody })
    }
}

/// `file` says what kind of export has that column.
pub fn required_column(table: &Table, heading: &str, file: &str) -> Result<usize> {
    let missing = || table.fault(&table.header, format!("expected {file}, with the column {heading}"));
    table.column(&[&key(heading)]).ok_or_else(missing)
}

/// What a cell says that an assignment is out of. A cell that cannot be read is no error if the teacher gave `out_of`.
pub fn stated_points(
    table: &Table,
    row: usize,
    column: Option<usize>,
    out_of: Option<Points>,
) -> Result<Option<Points>> {
    let row = &table.rows[row];
    match points_from(row.cell(column), table, row) {
        Err(_) if out_of.is_some() => Ok(None),
        stated => stated,
    }
}

/// Reads what an assignment is out of from some text of `row`. `None` if the text is empty or 0.
pub fn points_from(cell: &str, table: &Table, row: &Row) -> Result<Option<Points>> {
    if cell.is_empty() {
        return Ok(None);
    }
    let Some(points) = points_in_cell(cell) else {
        let found = quote(cell);
        let cause = format!("expected what the marks are out of, found {found}");
        return Err(table.fault(row, cause).advising(Advice::SetScale));
    };
    Ok((points > Points::ZERO).then_some(points))
}
