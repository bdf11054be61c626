//! The submission times and extensions in Moodle's offline grading worksheet.

use std::collections::BTreeSet;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::formats::tables::{Row, Table};
use crate::model::{Result, zone};

const DUE_DATE: &str = "duedate";

/// What comes before the end of an extension, in the worksheet's column Status.
const EXTENSION: &str = "extension granted until:";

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
