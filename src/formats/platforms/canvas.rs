//! Canvas: the names in its downloads, and its gradebook export.

use std::path::Path;

use super::attribution::Attribution;
use crate::formats::files::Entry;
use crate::formats::gradebooks::export::{Filled, points_in, required_column};
use crate::formats::gradebooks::matching::{Listed, match_rows};
use crate::formats::tables::{Table, key};
use crate::identity::names::is_number;
use crate::model::platform::CANVAS;
use crate::model::text::quote;
use crate::model::{Limits, Mark, MarkStatus, Points, Result};

/// What Canvas takes in place of a score for a student who is excused.
const EXCUSED: &str = "EX";

/// `NAME_[LATE_]USER_ATTACHMENT_FILE`, or under anonymous grading `[LATE_]anon_ID_ATTACHMENT_FILE`.
pub(super) fn read_name(top: &str) -> Option<Attribution> {
    let parts: Vec<&str> = top.split('_').collect();
    let is_anonymous = |at: usize| parts[at - 1] == "anon" && at <= 2;
    let has_file_after_attachment = |at: usize| at + 2 < parts.len();
    let is_user =
        |at: usize| has_file_after_attachment(at) && is_number(parts[at]) && is_number(parts[at + 1]);
    let user = (1..parts.len() - 1).find(|&at| is_anonymous(at) || is_user(at))?;

    let attachment: Option<u64> = parts[user + 1].parse().ok().filter(|_| has_file_after_attachment(user));
    let file = user + 1 + usize::from(attachment.is_some());
    // Alone, `late` is somebody's name.
    let is_flag = |part: &&str| *part == "LATE" || (*part == "late" && user > 1);
    let (flags, name): (Vec<&str>, Vec<&str>) = parts[..user].iter().copied().partition(is_flag);
    Some(Attribution {
        name: (!is_anonymous(user)).then(|| name.join(" ")),
        file_name: Some(parts[file..].join("_")),
        late: Some(!flags.is_empty()),
        attachment,
        ..Attribution::on(CANVAS, parts[user])
    })
}

/// The column of an export that marks go into.
pub enum Column<'a> {
    /// It must be there.
    Named(&'a str),
    /// It is added if it is not there.
    ForAssignment(&'a str),
}

/// Scores are scaled to the column's points, unless `out_of` is given.
pub fn fill(
    export: &Path,
    marks: &[Mark],
    column: Column,
    out_of: Option<Points>,
    limits: Limits,
) -> Result<Filled> {
    let headings = ["student", "id", "sisuserid", "sisloginid", "section"];
    let mut table = Table::read(&Entry::file(export, limits), &headings)?;
    let name = required_column(&table, "Student", "Canvas's gradebook export")?;
    let id = required_column(&table, "ID", "Canvas's gradebook export")?;
    let mut notes = Vec::new();
    let target = find_or_add(&mut table, column, &mut notes)?;

    let points_row = table.rows.iter().position(|row| key(row.cell(name)) == "pointspossible");
    let stated = match points_row.map_or(Ok(None), |row| points_in(&table, row, Some(target))) {
        Err(_) if out_of.is_some() => None,
        stated => stated?,
    };
    let own = marks.first().map(|mark| mark.max_score);
    let out_of = out_of.or(stated).or(own);
    if let Some((own, theirs)) = own.zip(out_of).filter(|(own, theirs)| own != theirs) {
        notes.push(format!("marks out of {own} are scaled to be out of {theirs}"));
    }
    if let Some((row, out_of)) = points_row.zip(out_of).filter(|_| stated != out_of) {
        table.rows[row].set(target, out_of.to_string());
    }

    let school_ids = ["sisuserid", "sisloginid"].map(|heading| table.column(&[heading]));
    let students = table.rows.iter().enumerate().filter(|(_, row)| !row.cell(id).is_empty());
    let listed = students.map(|(row, cells)| Listed {
        row,
        id: cells.cell(id),
        name: cells.cell(name),
        other_ids: school_ids.map(|column| cells.cell(column)).into(),
    });
    for (row, mark) in match_rows(&listed.collect::<Vec<_>>(), marks, CANVAS, &mut notes) {
        if let Some(score) = mark.clone().out_of(out_of).score {
            table.rows[row].set(target, score.to_string());
        } else if mark.status == MarkStatus::Excused {
            table.rows[row].set(target, EXCUSED.into());
        }
    }
    Ok(Filled::new(table, notes))
}

fn find_or_add(table: &mut Table, column: Column, notes: &mut Vec<String>) -> Result<usize> {
    let (Column::Named(title) | Column::ForAssignment(title)) = column;
    let loosely = |text: &str| text.to_lowercase().replace(' ', "");
    let mut found = columns_titled(table, |other| other == title);
    if found.is_empty() {
        found = columns_titled(table, |other| loosely(other) == loosely(title));
    }
    let quoted = quote(title);
    match (&found[..], column) {
        ([only], _) => Ok(*only),
        ([], Column::ForAssignment(_)) => {
            notes.push(format!(
                "adding the column {quoted}; to fill one that is there, name it with --column"
            ));
            table.header.cells.push(title.into());
            Ok(table.header.cells.len() - 1)
        }
        ([], Column::Named(_)) => {
            Err(table.fault(&table.header, format!("there is no column named {quoted}")))
        }
        _ => Err(table.fault(
            &table.header,
            format!("several columns are named {quoted}; give one's whole heading with --column"),
        )),
    }
}

/// Canvas writes its own number after an assignment's title, as in `Week 3 (512)`.
fn columns_titled(table: &Table, is_wanted: impl Fn(&str) -> bool) -> Vec<usize> {
    let fits = |heading: &str| {
        is_wanted(heading) || heading.rsplit_once(" (").is_some_and(|(title, _)| is_wanted(title))
    };
    (0..table.header.cells.len()).filter(|&column| fits(table.header.cell(column))).collect()
}
