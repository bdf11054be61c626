//! Canvas's gradebook export.

use std::path::Path;

use crate::formats::gradebooks::export::{
    FilledTemplate, GradebookTemplate, TargetColumn, required_column, stated_points,
};
use crate::formats::gradebooks::matching::TemplateRow;
use crate::formats::platforms::columns::{MarkColumn, mark_columns_of};
use crate::formats::tables::{Row, Table, key};
use crate::identity::names::is_number;
use crate::model::platform::CANVAS;
use crate::model::text::{quote, some_of};
use crate::model::{Advice, Limits, Mark, MarkStatus, Note, Points, Result};

/// What Canvas has in place of a score for a student who is excused.
const EXCUSED: &str = "EX";

const HEADINGS: [&str; 7] = ["student", "id", "lastname", "firstname", "sisuserid", "sisloginid", "section"];
const SCHOOL_IDS: [&str; 2] = ["sisuserid", "sisloginid"];
const EXPORT: &str = "Canvas's gradebook export";

pub fn is_points_row(row: &Row) -> bool {
    key(row.cell(0)) == "pointspossible"
}

pub fn is_export(table: &Table) -> bool {
    let has_its_signs = table.column(&SCHOOL_IDS).is_some() || table.rows.iter().take(3).any(is_points_row);
    has_its_signs && table.column(&["id"]).is_some()
}

/// Canvas writes its own number after an assignment's title, as in `Week 3 (512)`.
fn title_in(heading: &str) -> Option<&str> {
    let (title, number) = heading.strip_suffix(')')?.rsplit_once(" (")?;
    is_number(number).then_some(title)
}

/// The export's columns that belong to assignments.
pub fn mark_columns(path: &Path, assignment: &str, limits: Limits) -> Result<Vec<MarkColumn>> {
    Ok(mark_columns_of(&GradebookTemplate::read(path, &HEADINGS, limits)?, assignment, title_in))
}

/// Scores are scaled to the column's points. Only a new column can be out of anything else.
pub fn fill(
    path: &Path,
    marks: &[Mark],
    column: TargetColumn,
    out_of: Option<Points>,
    limits: Limits,
) -> Result<FilledTemplate> {
    let mut export = GradebookTemplate::read(path, &HEADINGS, limits)?;
    let first_name = export.table.column(&["firstname"]);
    let name = export
        .table
        .column(&["lastname"])
        .map_or_else(|| required_column(&export.table, "Student", EXPORT), Ok)?;
    let id = required_column(&export.table, "ID", EXPORT)?;
    let target = find_or_add(&mut export, column)?;
    let out_of = settle_points(&mut export, target, out_of, marks)?;

    let school_ids = SCHOOL_IDS.map(|heading| export.table.column(&[heading]));
    let pairs = export.match_rows(
        |table| {
            let students = table.rows.iter().enumerate().filter(|(_, row)| !row.cell(id).is_empty());
            let listed = students.map(|(row, cells)| TemplateRow {
                row,
                id: cells.whole(id),
                name: first_name.map_or(cells.cell(name).into(), |first| {
                    format!("{}, {}", cells.cell(name), cells.cell(first))
                }),
                other_ids: school_ids.map(|column| cells.whole(column)).into(),
                group: "",
            });
            listed.collect()
        },
        marks,
        CANVAS,
    );
    let mut penalised = Vec::new();
    for (row, mark) in pairs {
        let is_excused_there = export.table.rows[row].cell(target).eq_ignore_ascii_case(EXCUSED);
        match mark.clone().out_of(out_of).score {
            Some(score) if is_excused_there => {
                export.notes.push(format!(
                    "{} is excused in Canvas, so {EXCUSED} stays in place of {score}",
                    mark.student
                ));
            }
            Some(score) => {
                export.set(row, target, score.to_string());
                penalised.extend(
                    (mark.late_seconds.is_some() && mark.score < mark.raw_score).then_some(&mark.student),
                );
            }
            None if mark.status == MarkStatus::Excused => export.set(row, target, EXCUSED.into()),
            None => {}
        }
    }
    if !penalised.is_empty() {
        export.notes.push(format!(
            "the late penalty is already taken off for {}; if the course has a late policy in Canvas, Canvas will \
             take its own off too",
            some_of(&penalised)
        ));
    }
    export.finish(b",;")
}

fn find_or_add(export: &mut GradebookTemplate, column: TargetColumn) -> Result<usize> {
    let quoted = quote(column.title());
    match (export.column_titled(column.title(), title_in)?, column) {
        (Some(found), _) => Ok(found),
        (None, TargetColumn::ForAssignment(title)) => {
            export.notes.push(Note::new(format!("adding the column {quoted}")).advising(Advice::NameColumn));
            Ok(export.add_column(title))
        }
        (None, TargetColumn::Named(_)) => {
            Err(export.table.fault(&export.table.header, format!("there is no column named {quoted}")))
        }
    }
}

/// What the marks are to be out of. Canvas reads a column's points only when it makes a new assignment of it.
fn settle_points(
    export: &mut GradebookTemplate,
    column: usize,
    out_of: Option<Points>,
    marks: &[Mark],
) -> Result<Option<Points>> {
    let points_row = export.table.rows.iter().position(is_points_row);
    let stated = match points_row {
        Some(row) => stated_points(&export.table, row, Some(column), out_of)?,
        None => None,
    };
    let exists = title_in(export.table.header.cell(column)).is_some();
    if exists {
        export.check_out_of(stated, out_of, "Canvas")?;
    }
    let out_of = out_of.or(stated).or(marks.first().map(|mark| mark.max_score));
    export.note_scaling(marks, out_of);
    if stated == out_of {
        return Ok(out_of);
    }
    match points_row.zip(out_of) {
        Some((_, out_of)) if exists => {
            export
                .notes
                .push(format!("the export gives that column no points; set them to {out_of} in Canvas"));
        }
        Some((row, out_of)) => export.set(row, column, out_of.to_string()),
        None => {}
    }
    Ok(out_of)
}
