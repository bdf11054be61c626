//! Moodle: the names in its downloads, and its offline grading worksheet.

use std::collections::HashMap;
use std::path::Path;

use super::attribution::Attribution;
use crate::formats::files::Entry;
use crate::formats::gradebooks::export::{Filled, points_in, required_column};
use crate::formats::gradebooks::feedback::feedback;
use crate::formats::gradebooks::matching::{Listed, match_rows};
use crate::formats::tables::{Row, Table};
use crate::identity::names::is_number;
use crate::model::platform::MOODLE;
use crate::model::{Limits, Mark, Points, Result, Run, RunId};

/// What stands for every name under anonymous marking.
const ANONYMOUS: &str = "Participant";

/// `NAME_PARTICIPANT_assignsubmission_KIND`, and for a file that is in no folder `_FILE`.
pub(super) fn read_name(top: &str) -> Option<Attribution> {
    let (who, kind) = top.split_once("_assignsubmission_")?;
    let (name, participant) = who.rsplit_once('_').filter(|(_, number)| is_number(number))?;
    let file_name = kind.split_once('_').map(|(_, file)| file.to_owned()).filter(|file| !file.is_empty());
    let name = (name != ANONYMOUS).then(|| name.to_owned());
    Some(Attribution { name, file_name, ..Attribution::on(MOODLE, participant) })
}

/// Scores are scaled to the worksheet's maximum grade, unless `out_of` is given.
pub fn fill(
    worksheet: &Path,
    marks: &[Mark],
    runs: &HashMap<RunId, Run>,
    out_of: Option<Points>,
    limits: Limits,
) -> Result<Filled> {
    let headings = ["identifier", "grade", "fullname", "feedbackcomments"];
    let mut table = Table::read(&Entry::file(worksheet, limits), &headings)?;
    let id = required_column(&table, "Identifier", "Moodle's offline grading worksheet")?;
    let grade = required_column(&table, "Grade", "Moodle's offline grading worksheet")?;
    let [name, maximum, comments] =
        ["fullname", "maximumgrade", "feedbackcomments"].map(|heading| table.column(&[heading]));
    let school_ids = ["emailaddress", "idnumber", "username"].map(|heading| table.column(&[heading]));
    let is_student = |cells: &Row| cells.cell(id).contains(char::is_numeric) || !cells.cell(name).is_empty();
    let students = table.rows.iter().enumerate().filter(|(_, cells)| is_student(cells));
    let listed = students.map(|(row, cells)| Listed {
        row,
        id: cells.cell(id).trim_start_matches(|c: char| !c.is_ascii_digit()),
        name: cells.cell(name),
        other_ids: school_ids.map(|column| cells.cell(column)).into(),
    });
    let (mut notes, mut unscaled) = (Vec::new(), None);
    for (row, mark) in match_rows(&listed.collect::<Vec<_>>(), marks, MOODLE, &mut notes) {
        let scale = if out_of.is_some() { out_of } else { points_in(&table, row, maximum)? };
        let Some(score) = mark.clone().out_of(scale).score else { continue };
        if scale.is_none() {
            unscaled = Some(mark.max_score);
        }
        let row = &mut table.rows[row];
        row.set(grade, score.to_string());
        if let Some(comments) = comments {
            // Moodle shows a comment as HTML.
            let words = feedback(mark, runs);
            row.set(comments, maud::html!((words)).into_string());
        }
    }
    if let Some(own) = unscaled {
        notes.push(format!("where the worksheet has no maximum grade, marks are out of {own}; see --out-of"));
    }
    Ok(Filled::new(table, notes))
}
