//! Moodle: the names in its downloads, and its offline grading worksheet.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::attribution::Attribution;
use crate::formats::files::Entry;
use crate::formats::gradebooks::export::{Export, Filled, points_in};
use crate::formats::gradebooks::feedback::{RunReport, feedback};
use crate::formats::gradebooks::matching::Listed;
use crate::formats::tables::{Row, Table, without_zero_decimals};
use crate::identity::names::is_number;
use crate::model::platform::{ANONYMOUS_ON_MOODLE, MOODLE};
use crate::model::text::some_of;
use crate::model::{Advice, Digester, Error, Limits, Mark, Note, Points, Result, Rules, RunId};

const PLUGIN: &str = "_assignsubmission_";

/// The key of the worksheet's column for when work was handed in.
pub(in crate::formats) const HANDED_IN: &str = "lastmodifiedsubmission";

/// What a whole download shows about how to read its names.
pub(in crate::formats) struct Names {
    /// Before version 4.1, each member of a group has their own copy, as `GROUP-NAME`. These are all the names, if so.
    with_groups: BTreeSet<String>,
}

/// The name and the number in `NAME_NUMBER_assignsubmission_KIND`. The default group has no number.
fn who_in(top: &str) -> Option<(&str, &str)> {
    let (who, _) = top.split_once(PLUGIN)?;
    match who.rsplit_once('_') {
        Some((name, number)) => is_number(number).then_some((name, number)),
        None => Some((who, who)),
    }
}

impl Names {
    pub fn new(entries: &[Entry]) -> Self {
        let mut people: BTreeMap<(&str, &str), Vec<&Entry>> = BTreeMap::new();
        for file in entries.iter().filter(|entry| !entry.is_folder()) {
            if let Some(who) = file.name.split('/').next().and_then(who_in) {
                people.entry(who).or_default().push(file);
            }
        }
        // Anne-Marie and Anne-Sophie begin alike too, but have not handed in the same files.
        let has_teammates = || {
            let digest = |file: &&Entry| Digester::default().add(file.bytes().unwrap_or_default()).finish().0;
            let work = people.iter().map(|((name, _), files)| {
                (name.split('-').next(), BTreeSet::from_iter(files.iter().map(digest)))
            });
            BTreeSet::from_iter(work).len() < people.len()
        };
        // Groups named Team-1 and Team-2 have a dash too, but no whole name after it.
        let ends_in_a_name = |name: &str| {
            name.split_once('-')
                .is_some_and(|(_, rest)| rest.trim().contains(' ') || rest.ends_with(ANONYMOUS_ON_MOODLE))
        };
        let are_members = people.keys().all(|(name, _)| ends_in_a_name(name)) && has_teammates();
        Self { with_groups: people.keys().filter(|_| are_members).map(|(name, _)| (*name).into()).collect() }
    }

    /// A group's name may have dashes too, and so may a student's. Its end is the last that a teammate shares.
    fn without_group<'n>(&self, name: &'n str) -> &'n str {
        let is_shared = |at: &usize| {
            self.with_groups.iter().any(|other| other != name && other.starts_with(&name[..=*at]))
        };
        let mut dashes = name.match_indices('-').map(|(at, _)| at).filter(|_| !self.with_groups.is_empty());
        let end = match name.strip_suffix(ANONYMOUS_ON_MOODLE) {
            Some(_) => dashes.next_back(),
            None => dashes.clone().rfind(is_shared).or(dashes.next()),
        };
        end.map_or(name, |at| &name[at + 1..])
    }

    /// A file that is in no folder has `_FILE` after the rest.
    pub fn read(&self, top: &str) -> Option<Attribution> {
        let (name, number) = who_in(top)?;
        let (_, kind) = top.split_once(PLUGIN)?;
        let file_name = kind.split_once('_').map(|(_, file)| file.to_owned()).filter(|file| !file.is_empty());
        let name = Some(self.without_group(name).to_owned()).filter(|name| name != ANONYMOUS_ON_MOODLE);
        Some(Attribution { name, file_name, ..Attribution::on(MOODLE, number) })
    }
}

/// A time as the worksheet has it in English, such as `Monday, 2 March 2026, 9:15 AM`. It is in the teacher's zone.
pub(in crate::formats) fn time(cell: &str) -> Option<Timestamp> {
    let text = Vec::from_iter(cell.split_once(", ")?.1.split_whitespace()).join(" ");
    let forms = ["%d %B %Y, %I:%M %p", "%d %B %Y, %H:%M", "%B %d, %Y, %I:%M %p", "%B %d %Y, %I:%M %p"];
    TimeZone::system().to_timestamp(forms.iter().find_map(|form| DateTime::strptime(form, &text).ok())?).ok()
}

/// Gives the worksheet, with its columns for the participant and the grade.
fn open(path: &Path, limits: Limits) -> Result<(Export, usize, usize)> {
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
    Ok((Export::new(file, table), id, grade))
}

/// Scores are scaled to the worksheet's maximum grade, or if it has none to `out_of`.
pub fn fill(
    worksheet: &Path,
    marks: &[Mark],
    runs: &HashMap<RunId, RunReport>,
    rules: &Rules,
    out_of: Option<Points>,
    limits: Limits,
) -> Result<Filled> {
    let (mut export, id, grade) = open(worksheet, limits)?;
    let [name, group, maximum, handed_in, comments] =
        ["fullname", "group", "maximumgrade", HANDED_IN, "feedbackcomments"]
            .map(|heading| export.table.column(&[heading]));
    let school_ids = ["emailaddress", "idnumber", "username"].map(|heading| export.table.column(&[heading]));
    let pairs = export.match_rows(
        |table| {
            let is_student =
                |cells: &Row| cells.cell(id).contains(char::is_numeric) || !cells.cell(name).is_empty();
            let students = table.rows.iter().enumerate().filter(|(_, cells)| is_student(cells));
            let listed = students.map(|(row, cells)| Listed {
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
    for (row, mark) in pairs {
        let stated = match points_in(&export.table, row, maximum) {
            Err(_) if out_of.is_some() => None,
            stated => stated?,
        };
        export.check_out_of(stated, out_of, "Moodle")?;
        let Some(score) = mark.clone().out_of(stated.or(out_of)).score else { continue };
        if stated.or(out_of).is_none() {
            unscaled = Some(mark.max_score);
        }
        let is_after_due =
            time(export.table.rows[row].cell(handed_in)).zip(rules.due).is_some_and(|(time, due)| time > due);
        if is_after_due && mark.late_seconds.is_none() && rules.late_penalty > Points::ZERO {
            late_there.insert(&mark.student);
        }
        export.set(row, grade, score.to_string());
        if let Some(comments) = comments {
            // Moodle shows a comment as HTML.
            let words = feedback(mark, runs);
            export.set(row, comments, maud::html!((words)).into_string().replace('\n', "<br>"));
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
                "the worksheet has {} handing in after the due time, but no penalty is taken",
                some_of(&Vec::from_iter(late_there))
            ))
            .advising(Advice::UseWorksheetTimes),
        );
    }
    export.finish(b",")
}
