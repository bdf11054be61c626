//! The columns of a table that say who each row's student is.

use crate::formats::roster::{EMAIL, FIRST_NAME, FULL_NAME, ID, LAST_NAME, NAME, NO_STUDENT_COLUMN};
use crate::formats::tables::{Row, TOO_WIDE, Table, mangled_id};
use crate::model::platform::bare_id;
use crate::model::{Result, StudentCells};

/// Canvas's list of a group set has the school's id and the login name under these headings.
const OTHER_IDS: [&str; 4] = ["userid", "sisuserid", "loginid", "sisloginid"];
const CANVAS_ID: &str = "canvasuserid";

/// The keys of all the headings that can name a student.
pub fn student_headings() -> Vec<&'static str> {
    [&ID[..], &OTHER_IDS, &EMAIL, &NAME, &FIRST_NAME, &LAST_NAME, &[CANVAS_ID]].concat()
}

pub struct StudentColumns {
    ids: Vec<usize>,
    canvas_id: Option<usize>,
    name: Option<usize>,
    first_name: Option<usize>,
    last_name: Option<usize>,
}

impl StudentColumns {
    pub fn find(table: &Table) -> Result<Self> {
        let ids = ID.iter().chain(&OTHER_IDS).chain(&EMAIL).filter_map(|heading| table.column(&[heading]));
        let columns = Self {
            ids: ids.collect(),
            canvas_id: table.column(&[CANVAS_ID]),
            name: table.column(&FULL_NAME),
            first_name: table.column(&FIRST_NAME),
            last_name: table.column(&LAST_NAME),
        };
        if columns.ids.is_empty() && columns.canvas_id.or(columns.name).or(columns.last_name).is_none() {
            return Err(table.fault(&table.header, NO_STUDENT_COLUMN));
        }
        Ok(columns)
    }

    pub fn read(&self, table: &Table, row: &Row) -> Result<StudentCells> {
        if table.is_too_wide(row) {
            return Err(table.fault(row, TOO_WIDE));
        }
        let filled = |cell: &str| Some(cell.to_owned()).filter(|cell| !cell.is_empty());
        let whole_name = format!("{} {}", row.cell(self.first_name), row.cell(self.last_name));
        // The place goes to the server, which has no use for the folder.
        let file_name = table.label.rsplit(std::path::is_separator).next().unwrap_or_default();
        let cells = StudentCells {
            ids: self.ids.iter().filter_map(|column| filled(bare_id(row.whole(*column)))).collect(),
            canvas_id: filled(row.whole(self.canvas_id)),
            name: filled(row.cell(self.name)).or(filled(whole_name.trim())),
            place: format!("{file_name}:{}", row.line),
        };
        if cells.label().is_empty() {
            return Err(table.fault(row, "the row does not say who the student is"));
        }
        match mangled_id(cells.label()) {
            Some(cause) => Err(table.fault(row, cause)),
            None => Ok(cells),
        }
    }
}
