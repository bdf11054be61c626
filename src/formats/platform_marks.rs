//! Marks in the files that learning platforms import.

use std::path::Path;

use serde_json::{Value, json};

use super::gradebook::{csv, lateness, optional};
use super::table::{Row, Table, key};
use super::tree::Entry;
use crate::grading::same_name;
use crate::model::text::quote;
use crate::model::{Error, GroupResult, Mark, Points, Result, Run, SAMPLE_GROUP};

/// The teacher's own export, with marks in it.
pub struct Filled {
    pub bytes: Vec<u8>,
    pub notes: Vec<String>,
}

/// A student's row of an export.
struct Listed<'a> {
    row: usize,
    id: &'a str,
    name: &'a str,
    other_ids: Vec<&'a str>,
}

/// Pairs each row with at most one mark and each mark with at most one row, by the surest sign first.
fn match_up<'m>(
    listed: &[Listed],
    marks: &'m [Mark],
    platform: &str,
    notes: &mut Vec<String>,
) -> Vec<(usize, &'m Mark)> {
    let is_named =
        |row: &Listed, mark: &Mark| mark.name.as_deref().is_some_and(|name| same_name(name, row.name));
    let has_alias = |mark: &Mark| mark.aliases.iter().any(|alias| alias.platform == platform);
    type Sign<'a> = &'a dyn Fn(&Listed, &Mark) -> bool;
    let signs: [Sign; 5] = [
        &|row, mark| {
            mark.aliases.iter().any(|alias| {
                alias.platform == platform && alias.id.trim_start_matches("Participant ") == row.id
            })
        },
        &|row, mark| mark.student.as_str() == row.id && !has_alias(mark) && is_named(row, mark),
        &|row, mark| {
            // A platform's number for one student may be the school's number for another.
            let is_doubtful = mark.name.is_some()
                && !is_named(row, mark)
                && listed.iter().any(|other| other.id == mark.student.as_str());
            let ids = || mark.aliases.iter().map(|alias| alias.id.as_str()).chain([mark.student.as_str()]);
            !is_doubtful && row.other_ids.iter().any(|other| ids().any(|id| id.eq_ignore_ascii_case(other)))
        },
        // Moodle's numbers are small, and may be anybody's id at the school.
        &|row, mark| {
            mark.student.as_str() == row.id
                && !has_alias(mark)
                && (platform != "moodle" || mark.name.is_none() || row.name.is_empty() || is_named(row, mark))
        },
        &|row, mark| {
            !has_alias(mark)
                && is_named(row, mark)
                && listed.iter().filter(|other| same_name(other.name, row.name)).count() == 1
        },
    ];
    let (mut rows, mut left, mut pairs) =
        (listed.iter().collect::<Vec<_>>(), marks.iter().collect::<Vec<_>>(), Vec::new());
    for sign in signs {
        rows.retain(|row| {
            match (0..left.len()).filter(|&place| sign(row, left[place])).collect::<Vec<_>>()[..] {
                [only] => {
                    pairs.push((row.row, left.remove(only)));
                    false
                }
                _ => true,
            }
        });
    }
    notes.extend(
        rows.iter().map(|row| format!("{} ({}) is in the export, but has no work here", row.name, row.id)),
    );
    notes.extend(left.iter().map(|mark| {
        format!(
            "{}{} has a place here, but is not in the export",
            mark.student,
            optional(mark.name.as_ref().map(|name| format!(" ({name})")))
        )
    }));
    pairs
}

fn set(row: &mut Row, column: usize, text: String) {
    row.cells.resize(row.cells.len().max(column + 1), String::new());
    row.cells[column] = text;
}

fn points_in(cell: &str) -> Option<Points> {
    Points::new("points", cell.replace(',', ".").parse().ok()?).ok().filter(|points| *points > Points::ZERO)
}

fn written(table: Table, notes: Vec<String>) -> Filled {
    let width = table.header.cells.len();
    let padded = |mut row: Row| {
        row.cells.resize(row.cells.len().max(width), String::new());
        row.cells
    };
    Filled { bytes: csv([table.header].into_iter().chain(table.rows).map(padded)), notes }
}

fn needed(table: &Table, heading: &str, file: &str) -> Result<usize> {
    table
        .column(&[&key(heading)])
        .ok_or_else(|| table.fault(&table.header, format!("expected {file}, with the column {heading}")))
}

/// Fills the column named `column`, or adds it. Scores are scaled to its points, unless `out_of` is given.
pub fn fill_canvas(
    export: &Path,
    marks: &[Mark],
    column: &str,
    must_exist: bool,
    out_of: Option<Points>,
) -> Result<Filled> {
    let mut table =
        Table::read(&Entry::file(export), &["student", "id", "sisuserid", "sisloginid", "section"])?;
    let [name, id] = ["Student", "ID"].map(|heading| needed(&table, heading, "Canvas's gradebook export"));
    let (name, id, mut notes) = (name?, id?, Vec::new());
    // Canvas writes its own number after an assignment's name.
    let titled = |same: &dyn Fn(&str) -> bool| {
        let is_wanted =
            |heading: &str| same(heading) || heading.rsplit_once(" (").is_some_and(|(title, _)| same(title));
        (0..table.header.cells.len()).filter(|&place| is_wanted(table.header.cell(place))).collect::<Vec<_>>()
    };
    let exact = titled(&|title| title == column);
    let found = if exact.is_empty() {
        titled(&|title| title.to_lowercase().replace(' ', "") == column.to_lowercase().replace(' ', ""))
    } else {
        exact
    };
    if found.len() > 1 {
        return Err(table.fault(
            &table.header,
            format!("several columns are named {}; give one's whole heading with --column", quote(column)),
        ));
    }
    let place = match found.first() {
        Some(&place) => place,
        None if must_exist => {
            return Err(table.fault(&table.header, format!("there is no column named {}", quote(column))));
        }
        None => {
            notes.push(format!(
                "adding the column {}; to fill one that is there, name it with --column",
                quote(column)
            ));
            table.header.cells.push(column.into());
            table.header.cells.len() - 1
        }
    };
    let possible = table.rows.iter().position(|row| key(row.cell(name)) == "pointspossible");
    let out_of = out_of
        .or(possible.and_then(|row| points_in(table.rows[row].cell(place))))
        .or(marks.first().map(|mark| mark.max_score));
    if let Some((own, theirs)) =
        marks.first().map(|mark| mark.max_score).zip(out_of).filter(|(own, theirs)| own != theirs)
    {
        notes.push(format!("marks out of {own} are scaled to be out of {theirs}"));
    }
    let others = ["sisuserid", "sisloginid"].map(|heading| table.column(&[heading]));
    let students = table.rows.iter().enumerate().filter(|(_, row)| !row.cell(id).is_empty());
    let listed = students.map(|(row, cells)| Listed {
        row,
        id: cells.cell(id),
        name: cells.cell(name),
        other_ids: others.map(|other| cells.cell(other)).into(),
    });
    for (row, mark) in match_up(&listed.collect::<Vec<_>>(), marks, "canvas", &mut notes) {
        if let Some(score) = mark.clone().out_of(out_of).score {
            set(&mut table.rows[row], place, score.to_string());
        }
    }
    if let Some(row) = possible.filter(|&row| points_in(table.rows[row].cell(place)) != out_of) {
        set(&mut table.rows[row], place, optional(out_of));
    }
    Ok(written(table, notes))
}

/// Scores are scaled to the worksheet's maximum grade, unless `out_of` is given.
pub fn fill_moodle(export: &Path, marks: &[Mark], runs: &[Run], out_of: Option<Points>) -> Result<Filled> {
    let mut table =
        Table::read(&Entry::file(export), &["identifier", "grade", "fullname", "feedbackcomments"])?;
    let [id, grade] =
        ["Identifier", "Grade"].map(|heading| needed(&table, heading, "Moodle's offline grading worksheet"));
    let (id, grade, mut notes) = (id?, grade?, Vec::new());
    let [name, most, comments] =
        ["fullname", "maximumgrade", "feedbackcomments"].map(|heading| table.column(&[heading]));
    let others = ["emailaddress", "idnumber", "username"].map(|heading| table.column(&[heading]));
    let listed = table.rows.iter().enumerate().map(|(row, cells)| Listed {
        row,
        id: cells.cell(id).trim_start_matches(|c: char| !c.is_ascii_digit()),
        name: cells.cell(name),
        other_ids: others.map(|other| cells.cell(other)).into(),
    });
    for (row, mark) in match_up(&listed.collect::<Vec<_>>(), marks, "moodle", &mut notes) {
        let row = &mut table.rows[row];
        let Some(score) = mark.clone().out_of(out_of.or(points_in(row.cell(most)))).score else { continue };
        set(row, grade, score.to_string());
        if let Some(comments) = comments {
            // Moodle shows a comment as HTML.
            set(
                row,
                comments,
                feedback(mark, runs).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
            );
        }
    }
    Ok(written(table, notes))
}

fn run_of<'a>(mark: &Mark, runs: &'a [Run]) -> Option<&'a Run> {
    runs.iter().find(|run| Some(run.id) == mark.run)
}

fn group_title(group: &GroupResult) -> String {
    match group.name.as_str() {
        "" => "Cases".into(),
        SAMPLE_GROUP => "Samples".into(),
        name => format!("Group {name}"),
    }
}

/// It holds only what a student may see.
fn feedback(mark: &Mark, runs: &[Run]) -> String {
    let run = run_of(mark, runs);
    let describe = |group: &GroupResult| {
        format!(
            "{}: {}{}",
            group_title(group),
            group.verdict,
            optional(group.score.map(|score| format!(" ({score})")))
        )
    };
    let groups = run.into_iter().flat_map(|run| &run.groups).map(describe);
    let late = mark
        .late_seconds
        .map(|seconds| format!("Handed in: {}{}", lateness(seconds), if seconds > 0 { " late" } else { "" }));
    groups
        .chain(late)
        .chain(mark.note.clone())
        .chain(run.and_then(|run| Some(format!("Hint: {}", run.hint.as_ref()?.text))))
        .collect::<Vec<_>>()
        .join(". ")
}

/// Gradescope's `results.json`.
pub fn gradescope_results(mark: &Mark, runs: &[Run], out_of: Option<Points>) -> Result<Value> {
    let scaled = mark.clone().out_of(out_of);
    let score = scaled
        .score
        .ok_or_else(|| Error::Conflict(format!("{} has no mark yet: it is {}", mark.student, mark.status)))?;
    let run = run_of(mark, runs);
    let hidden_cases: i64 = run
        .iter()
        .flat_map(|run| &run.groups)
        .filter(|group| group.name != SAMPLE_GROUP)
        .map(|group| group.cases)
        .sum();
    let test = |group: &GroupResult| {
        let [earned, most] = match group.score {
            _ if group.name == SAMPLE_GROUP => [Points::ZERO; 2],
            Some(score) => [score.earned, score.max].map(|points| {
                scaled.max_score.share(points.hundredths().into(), mark.max_score.hundredths().into())
            }),
            None => [group.passed, group.cases]
                .map(|cases| scaled.max_score.share(cases.into(), hidden_cases.into())),
        };
        json!({
            "name": group_title(group),
            "score": earned.as_f64(),
            "max_score": most.as_f64(),
            "status": if group.verdict.passed() { "passed" } else { "failed" },
            "output": group.verdict.to_string(),
            "visibility": "visible",
        })
    };
    let compiler = run
        .filter(|run| run.verdict == Some(crate::model::Verdict::CompileError))
        .and_then(|run| run.message.as_deref());
    let output = format!("{}\n{}", feedback(mark, runs), compiler.unwrap_or(""));
    let tests: Value = run.iter().flat_map(|run| &run.groups).map(test).collect();
    Ok(json!({"score": score.as_f64(), "output": output.trim_end(), "output_format": "text", "tests": tests}))
}
