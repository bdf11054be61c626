//! Blackboard, which names a file `ASSIGNMENT_USER_attempt_TIME_FILE` and puts a receipt beside it; and its
//! Grade Center's offline export.

use std::collections::BTreeSet;
use std::path::Path;

use super::attribution::{Attribution, shared_prefix};
use super::columns::{MarkColumn, mark_columns_of};
use crate::formats::files::Entry;
use crate::formats::gradebooks::export::{
    FilledTemplate, GradebookTemplate, TargetColumn, points_from, required_column,
};
use crate::formats::gradebooks::matching::TemplateRow;
use crate::model::encoding::decode;
use crate::model::platform::BLACKBOARD;
use crate::model::text::{quote, some_of};
use crate::model::{Advice, Limits, Mark, MarkStatus, Points, Result};

const HEADINGS: [&str; 4] = ["username", "lastname", "firstname", "studentid"];
const ATTEMPT: &str = "_attempt_";
const TIME_LENGTH: usize = "2026-03-02-09-15-00".len();

/// What comes before the user names. A receipt shows it; without any, it is what all the names share.
pub(super) fn prefix(entries: &[Entry], tops: &BTreeSet<&str>, folder_name: &str) -> Option<String> {
    let by_receipt = |file: &Entry| {
        let (before, after) = file.name.split_once(ATTEMPT)?;
        let receipt = after
            .get(TIME_LENGTH..)
            .filter(|end| end.eq_ignore_ascii_case(".txt"))
            .and_then(|_| file.read().ok())?;
        let receipt = decode(&receipt);
        let (_, user) = who_in_receipt(&receipt)?;
        before
            .strip_suffix(user)
            .filter(|prefix| prefix.ends_with('_') && !prefix.contains('/'))
            .map(String::from)
    };
    let before_attempt = tops.iter().filter_map(|top| Some(top.split_once(ATTEMPT)?.0)).collect();
    entries.iter().find_map(by_receipt).or_else(|| shared_prefix(&before_attempt, '_', folder_name))
}

pub(super) fn read_name(top: &str, prefix: &str) -> Option<Attribution> {
    let (user, rest) = top.strip_prefix(prefix)?.split_once(ATTEMPT)?;
    let (attempt, file) = rest.split_at_checked(TIME_LENGTH)?;
    let local_time = jiff::civil::DateTime::strptime("%Y-%m-%d-%H-%M-%S", attempt).ok()?;
    Some(Attribution {
        file_name: file.strip_prefix('_').map(String::from),
        is_receipt: file.eq_ignore_ascii_case(".txt"),
        handed_in: Some(local_time),
        attempt: Some(attempt.into()),
        ..Attribution::on(BLACKBOARD, user)
    })
}

/// A receipt begins with a line such as `Name: Student One (s101)`.
fn who_in_receipt(receipt: &str) -> Option<(&str, &str)> {
    let (_, who) = receipt.trim_start().lines().next()?.split_once(':')?;
    who.trim_end().strip_suffix(')')?.rsplit_once('(')
}

pub(in crate::formats) fn name_in_receipt(receipt: &str) -> Option<String> {
    who_in_receipt(receipt).map(|(name, _)| name.trim().into())
}

/// The HTML that a student typed into the submission's text box, if they did.
pub(in crate::formats) fn text_in_receipt(receipt: &str) -> Option<&str> {
    let (_, rest) = receipt.split_once("\nSubmission Field:")?;
    let (typed, _) = rest.rsplit_once("\nComments:")?;
    Some(typed.trim())
        .filter(|typed| !typed.is_empty() && !typed.starts_with("There is no student submission"))
}

/// A column of marks is headed as in `Week 3 [Total Pts: 20 Score] |12345`. Gives its title, and what is in the brackets.
fn split_heading(heading: &str) -> Option<(&str, &str)> {
    let (described, _id) = heading.rsplit_once('|')?;
    let described = described.trim_end();
    Some(described.strip_suffix(']').and_then(|text| text.rsplit_once(" [")).unwrap_or((described, "")))
}

/// The export's columns that can take marks.
pub fn mark_columns(path: &Path, assignment: &str, limits: Limits) -> Result<Vec<MarkColumn>> {
    let export = GradebookTemplate::read(path, &HEADINGS, limits)?;
    Ok(mark_columns_of(&export, assignment, |heading| Some(split_heading(heading)?.0)))
}

/// Scores are scaled to the column's points. The column must be there, since a new one would be text, worth nothing.
pub fn fill(
    path: &Path,
    marks: &[Mark],
    column: TargetColumn,
    out_of: Option<Points>,
    limits: Limits,
) -> Result<FilledTemplate> {
    let mut export = GradebookTemplate::read(path, &HEADINGS, limits)?;
    let table = &export.table;
    let user = required_column(table, "Username", "Blackboard's offline export of its Grade Center")?;
    let [last, first, school_id] =
        ["lastname", "firstname", "studentid"].map(|heading| table.column(&[heading]));
    let found = export.column_titled(column.title(), |heading| Some(split_heading(heading)?.0))?;
    let Some((target, (_, described))) =
        found.and_then(|found| Some((found, split_heading(table.header.cell(found))?)))
    else {
        let titles = Vec::from_iter(
            table.header.cells.iter().filter_map(|heading| Some(quote(split_heading(heading)?.0))),
        );
        let others = if titles.is_empty() {
            String::new()
        } else {
            format!(", or choose one of {}", some_of(&titles))
        };
        let cause = format!(
            "no column of marks is named {}; make it in Blackboard and export again{others}",
            quote(column.title())
        );
        return Err(table.fault(&table.header, cause).advising(Advice::NameColumn));
    };
    let points_and_kind = described.split_once(':').map_or("", |(_, rest)| rest.trim());
    let (points, kind) = points_and_kind.split_once(' ').unwrap_or((points_and_kind, "Score"));
    if kind != "Score" {
        let cause = format!(
            "that column is described as {}; set its primary display to Score, and export again",
            quote(described)
        );
        return Err(table.fault(&table.header, cause));
    }
    let stated = points_from(points, table, &table.header)?;
    export.check_out_of(stated, out_of, "Blackboard")?;
    let out_of = out_of.or(stated);
    export.note_scaling(marks, out_of);

    let pairs = export.match_rows(
        |table| {
            let students = table.rows.iter().enumerate().filter(|(_, row)| !row.cell(user).is_empty());
            let listed = students.map(|(row, cells)| TemplateRow {
                row,
                id: cells.whole(user),
                name: format!("{} {}", cells.cell(first), cells.cell(last)).trim().into(),
                other_ids: vec![cells.whole(user), cells.whole(school_id)],
                group: "",
            });
            listed.collect()
        },
        marks,
        BLACKBOARD,
    );
    for (row, mark) in pairs {
        match mark.clone().out_of(out_of).score {
            Some(score) => export.set(row, target, score.to_string()),
            None if mark.status == MarkStatus::Excused => {
                export.notes.push(format!(
                    "{} is excused here; exempt their grade in Blackboard yourself",
                    mark.student
                ));
            }
            None => {}
        }
    }
    export.finish(b",\t")
}
