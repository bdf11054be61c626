//! Marks as a CSV file.

use crate::formats::tables::{optional_cell, write_csv};
use crate::model::text::{duration, printable};
use crate::model::{Mark, MarkStatus, Points, TermColumn, TermGradebook, TermMark, TermRow};

/// One row a student. Any parts and criteria have a column each at the end, as do groups and late days if there are any.
pub fn plain_csv(marks: &[Mark]) -> Vec<u8> {
    let header =
        ["student", "name", "status", "score", "max_score", "raw_score", "late", "attempts", "run", "note"];
    let parts = marks.first().map_or(&[][..], |mark| &mark.parts);
    let header =
        header.map(String::from).into_iter().chain(parts.iter().map(|part| format!("part {}", part.part)));
    let criteria = marks.first().map_or(&[][..], |mark| &mark.criteria);
    let has_groups = marks.iter().any(|mark| mark.group.is_some());
    let has_late_days = marks.iter().any(|mark| mark.late_days > 0);
    let header = header
        .chain(criteria.iter().map(|criterion| format!("criterion {}", criterion.name)))
        .chain(has_groups.then(|| "group".into()))
        .chain(has_late_days.then(|| "late_days".into()));
    let row = |mark: &Mark| {
        let mut cells = vec![
            mark.student.to_string(),
            optional_cell(mark.name.as_ref()),
            mark.status.to_string(),
            optional_cell(mark.score),
            mark.max_score.to_string(),
            optional_cell(mark.raw_score),
            optional_cell(mark.late_seconds.map(lateness)),
            mark.attempts.to_string(),
            optional_cell(mark.run),
            optional_cell(mark.note.as_ref()),
        ];
        cells.extend(mark.parts.iter().map(|part| optional_cell(part.score)));
        cells.extend(mark.criteria.iter().map(|criterion| optional_cell(criterion.score)));
        cells.extend(has_groups.then(|| optional_cell(mark.group.as_ref())));
        cells.extend(has_late_days.then(|| mark.late_days.to_string()));
        cells
    };
    table(header.collect(), marks.iter().map(row))
}

/// One row a student, and one column an assignment.
///
/// Without `with_maximums`, the column `out_of` is there only if some student's total leaves an assignment out.
pub fn term_csv(book: &TermGradebook, with_maximums: bool) -> Vec<u8> {
    let of_all: Points = book.columns.iter().map(|column| column.max_score).sum();
    let has_out_of = with_maximums || book.rows.iter().any(|row| row.max_total != of_all);
    let heading = |column: &TermColumn| match column.assignment.as_str() {
        name if with_maximums => format!("{name} (out of {})", column.max_score),
        name @ ("student" | "name" | "total" | "out_of") => format!("assignment {name}"),
        name => name.into(),
    };
    let mut header = vec!["student".into(), "name".into()];
    header.extend(book.columns.iter().map(heading));
    header.push("total".into());
    header.extend(has_out_of.then(|| "out_of".into()));

    let cell = |mark: &TermMark| match mark.status {
        MarkStatus::Excused => mark.status.to_string(),
        _ => optional_cell(mark.score),
    };
    let row = |row: &TermRow| {
        let mut cells = vec![row.student.to_string(), optional_cell(row.name.as_ref())];
        cells.extend(row.marks.iter().map(cell));
        cells.push(optional_cell(row.total));
        cells.extend(has_out_of.then(|| row.max_total.to_string()));
        cells
    };
    table(header, book.rows.iter().map(row))
}

fn table(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    // A quoted cell may have line breaks, as a note does that holds a teacher's text.
    let cell = |text: &String| Vec::from_iter(text.lines().map(printable)).join("\n");
    let rows = rows.map(|row| row.iter().map(cell).collect());
    write_csv([header].into_iter().chain(rows))
}

fn lateness(seconds: i64) -> String {
    if seconds == 0 { "late".into() } else { duration(seconds) }
}
