//! Fills in Moodle's offline grading worksheet.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use jiff::tz::TimeZone;

use super::times::WorksheetClock;
use crate::formats::files::Entry;
use crate::formats::gradebooks::export::{FilledTemplate, GradebookTemplate, stated_points};
use crate::formats::gradebooks::feedback::feedback;
use crate::formats::gradebooks::matching::TemplateRow;
use crate::formats::tables::{Row, Table, without_zero_decimals};
use crate::model::platform::MOODLE;
use crate::model::text::some_of;
use crate::model::{Advice, Error, Gradebook, Limits, Note, Points, Result, RunFeedback, RunId};

/// Moodle shows a comment as HTML, which would lose line breaks and indentation.
fn as_html(text: &str) -> String {
    let line = |line: &str| {
        let line = line.replace('\t', "    ");
        let words = line.trim_start_matches(' ');
        "&nbsp;".repeat(line.len() - words.len()) + &maud::html!((words)).into_string()
    };
    Vec::from_iter(text.lines().map(line)).join("<br>")
}

/// Gives the worksheet, with its columns for the participant and the grade.
fn open(path: &Path, limits: Limits) -> Result<(GradebookTemplate, usize, usize)> {
    let file = Entry::file(path, limits);
    let table = Table::load(&file, &["identifier", "grade", "fullname", "feedbackcomments"])?;
    let Some((id, grade)) = table.column(&["identifier"]).zip(table.column(&["grade"])) else {
        let cause = format!(
            "{}: expected Moodle's offline grading worksheet, with the columns Identifier and Grade; if it is in \
             another language, switch Moodle to English for both the download and the upload",
            table.label
        );
        return Err(Error::invalid("path", cause));
    };
    if table.column(&["scale"]).is_some() {
        let cause = "this assignment is graded on a scale, and Moodle drops any grade that is not one of the scale's \
                     words; set its grade type to Point, and download the worksheet again";
        return Err(table.fault(&table.header, cause));
    }
    Ok((GradebookTemplate::new(file, table), id, grade))
}

/// Scores are scaled to the worksheet's maximum grade, or if it has none to `out_of`.
pub fn fill(
    worksheet: &Path,
    book: &Gradebook,
    runs: &HashMap<RunId, RunFeedback>,
    out_of: Option<Points>,
    zone: &TimeZone,
    limits: Limits,
) -> Result<FilledTemplate> {
    let marks = &book.marks;
    let rules = &book.assignment.rules;
    let (mut export, id, grade) = open(worksheet, limits)?;
    let [name, group, maximum, comments] = ["fullname", "group", "maximumgrade", "feedbackcomments"]
        .map(|heading| export.table.column(&[heading]));
    let school_ids = ["emailaddress", "idnumber", "username"].map(|heading| export.table.column(&[heading]));
    let pairs = export.match_rows(
        |table| {
            let is_student =
                |cells: &Row| cells.cell(id).contains(char::is_numeric) || !cells.cell(name).is_empty();
            let students = table.rows.iter().enumerate().filter(|(_, cells)| is_student(cells));
            let listed = students.map(|(row, cells)| TemplateRow {
                row,
                id: without_zero_decimals(cells.cell(id).trim_start_matches(|c: char| !c.is_ascii_digit())),
                name: cells.cell(name).into(),
                other_ids: school_ids.map(|column| cells.whole(column)).into(),
                group: cells.cell(group),
            });
            listed.collect()
        },
        marks,
        MOODLE,
    );
    let mut unscaled = None;
    let mut late_there = BTreeSet::new();
    let mut extended_there = BTreeSet::new();
    let clock = WorksheetClock::new(&export.table, zone);
    for (row, mark) in pairs {
        let stated = stated_points(&export.table, row, maximum, out_of)?;
        export.check_out_of(stated, out_of, "Moodle")?;
        let Some(score) = mark.clone().out_of(stated.or(out_of)).score else { continue };
        if stated.or(out_of).is_none() {
            unscaled = Some(mark.max_score);
        }
        let times = clock.times_in(&export.table, &export.table.rows[row])?;
        let is_late_there =
            times.handed_in.zip(rules.deadline(times.extension)).map(|(time, deadline)| time > deadline);
        if rules.late_penalty > Points::ZERO {
            match (is_late_there, mark.late_seconds) {
                (Some(true), None) => _ = late_there.insert(&mark.student),
                (Some(false), Some(_)) if times.extension.is_some() => {
                    _ = extended_there.insert(&mark.student)
                }
                _ => {}
            }
        }
        export.set(row, grade, score.to_string());
        if let Some(comments) = comments {
            export.set(row, comments, as_html(&feedback(mark, runs)));
        }
    }
    if let Some(own) = unscaled {
        export.notes.push(
            Note::new(format!("where the worksheet has no maximum grade, marks are out of {own}"))
                .advising(Advice::SetScale),
        );
    }
    if !late_there.is_empty() {
        export.notes.push(
            Note::new(format!(
                "the worksheet has {} submitting after the due time, but no penalty is taken",
                some_of(&Vec::from_iter(late_there))
            ))
            .advising(Advice::UseWorksheetTimes),
        );
    }
    if !extended_there.is_empty() {
        let students = some_of(&Vec::from_iter(extended_there));
        let text = format!(
            "the worksheet has {students} submitting during an extension, but the late penalty is taken"
        );
        export.notes.push(Note::new(text).advising(Advice::UseWorksheetTimes));
    }
    export.finish(b",")
}
