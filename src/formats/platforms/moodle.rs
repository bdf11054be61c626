//! Moodle: the names in its downloads, and its offline grading worksheet.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::attribution::Attribution;
use crate::formats::files::Entry;
use crate::formats::gradebooks::export::{FilledTemplate, GradebookTemplate, points_in};
use crate::formats::gradebooks::feedback::feedback;
use crate::formats::gradebooks::matching::TemplateRow;
use crate::formats::tables::{Row, Table, without_zero_decimals};
use crate::identity::names::is_number;
use crate::model::platform::{ANONYMOUS_ON_MOODLE, MOODLE};
use crate::model::text::some_of;
use crate::model::{
    Advice, Digester, Error, Gradebook, Limits, Note, Points, Result, RunFeedback, RunId, zone,
};

const PLUGIN: &str = "_assignsubmission_";

const DUE_DATE: &str = "duedate";

/// What comes before the end of an extension, in the worksheet's column Status.
const EXTENSION: &str = "extension granted until:";

/// What a whole download shows about how to read its names.
pub(in crate::formats) struct MoodleNames {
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

impl MoodleNames {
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
        let names = people.keys().map(|(name, _)| (*name).into());
        Self { with_groups: if are_members { names.collect() } else { BTreeSet::new() } }
    }

    /// A group's name may have dashes too, and so may a student's. Its end is the last that a teammate shares.
    fn without_group<'n>(&self, name: &'n str) -> &'n str {
        if self.with_groups.is_empty() {
            return name;
        }
        let is_shared = |at: &usize| {
            self.with_groups.iter().any(|other| other != name && other.starts_with(&name[..=*at]))
        };
        let mut dashes = name.match_indices('-').map(|(at, _)| at);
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

/// The times in one row of the worksheet.
#[derive(Default)]
pub(in crate::formats) struct WorksheetTimes {
    pub handed_in: Option<Timestamp>,
    /// The last moment of the student's extension.
    pub extension: Option<Timestamp>,
    /// A time that could not be read. `handed_in` is then left out, so that the student is not taken to be late.
    pub unreadable: Option<String>,
}

/// Reads the times in a worksheet's rows.
pub(in crate::formats) struct WorksheetClock<'a> {
    zone: &'a TimeZone,
    /// If any student or group has an override, the worksheet has a column with everybody's due date. This is the
    /// earliest, unless all are the same, as when the worksheet lists only the group that has the override.
    usual_due: Option<DateTime>,
}

impl<'a> WorksheetClock<'a> {
    /// Moodle writes times in the zone of the teacher who downloads the worksheet.
    pub fn new(table: &Table, zone: &'a TimeZone) -> Self {
        let due = table.column(&[DUE_DATE]);
        let times = BTreeSet::from_iter(table.rows.iter().filter_map(|row| clock_time(row.cell(due))));
        Self { zone, usual_due: if times.len() > 1 { times.first().copied() } else { None } }
    }

    pub fn times_in(&self, table: &Table, row: &Row) -> Result<WorksheetTimes> {
        let Self { zone, usual_due } = *self;
        let handed_in = Some(row.cell(table.column(&["lastmodifiedsubmission"])))
            .filter(|cell| !["", "-"].contains(cell));
        let own_due = Some(row.cell(table.column(&[DUE_DATE]))).filter(|due| clock_time(due) > usual_due);
        let granted = extension_in(row.cell(table.column(&["status"])));
        let extension = granted.or(own_due);
        if zone.is_unknown() && handed_in.or(extension).is_some() {
            return Err(table.fault(row, zone::UNKNOWN_ZONE));
        }
        let read = |text: &str| zone::moment(clock_time(text)?, zone);
        let unreadable = handed_in.into_iter().chain(extension).find(|text| read(text).is_none());
        // Like a due time that is typed here, an extension lasts to the end of its minute.
        let end_of_minute = |time: Timestamp| time.checked_add(SignedDuration::from_millis(59_999)).ok();
        Ok(WorksheetTimes {
            handed_in: if unreadable.is_some() { None } else { handed_in.and_then(read) },
            extension: extension.and_then(read).and_then(end_of_minute),
            unreadable: unreadable.map(String::from),
        })
    }
}

/// A status is a list of phrases, separated by ` - ` or, in old versions, by line breaks.
fn extension_in(status: &str) -> Option<&str> {
    let start = status.to_ascii_lowercase().find(EXTENSION)? + EXTENSION.len();
    let line = status[start..].trim_start().lines().next()?;
    line.split(" -").next().map(str::trim)
}

/// Reads a time as the worksheet has it in English, such as `Monday, 2 March 2026, 9:15 AM`.
fn clock_time(text: &str) -> Option<DateTime> {
    let text = Vec::from_iter(text.split_once(',')?.1.split_whitespace()).join(" ");
    let forms = ["%d %B %Y, %I:%M %p", "%d %B %Y, %H:%M", "%B %d, %Y, %I:%M %p", "%B %d %Y, %I:%M %p"];
    forms.iter().find_map(|form| DateTime::strptime(form, &text).ok())
}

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
        let stated = match points_in(&export.table, row, maximum) {
            Err(_) if out_of.is_some() => None,
            stated => stated?,
        };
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
