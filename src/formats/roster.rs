//! A class list.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use jiff::tz::TimeZone;

use super::files::Entry;
use super::platforms::canvas;
use super::platforms::moodle::WorksheetClock;
use super::tables::{Row, TOO_WIDE, Table, key, mangled_number};
use crate::model::platform::{self, CANVAS, MOODLE, bare_id};
use crate::model::text::quote;
use crate::model::{Alias, Error, Limits, Member, Notes, Result, StudentId};

const ID: [&str; 7] = ["id", "studentid", "student", "studentnumber", "idnumber", "username", "identifier"];
const NAME: [&str; 4] = ["name", "fullname", "studentname", "student"];
const FIRST_NAME: [&str; 2] = ["firstname", "givenname"];
const LAST_NAME: [&str; 3] = ["lastname", "surname", "familyname"];

/// `zone` is the teacher's, in which Moodle's worksheet has its times.
pub fn read_roster(path: &Path, zone: &TimeZone, limits: Limits, notes: &mut Notes) -> Result<Vec<Member>> {
    read(&Entry::file(path, limits), zone, notes)
}

pub(super) fn read(file: &Entry, zone: &TimeZone, notes: &mut Notes) -> Result<Vec<Member>> {
    let mut table = Table::read(file, &[&["id", "name"], &ID[..], &NAME, &FIRST_NAME, &LAST_NAME].concat())?;
    let columns = RosterColumns::find(&table)?;
    // Canvas's gradebook export serves as a roster, but for its rows about the assignments.
    let is_about_assignments = |row: &Row| {
        canvas::is_points_row(row)
            || (columns.is_canvas && row.cell(0).is_empty() && row.cell(columns.id).is_empty())
    };
    table.rows.retain(|row| !is_about_assignments(row));
    notes.extend(table.drop_totals(|_| false));

    let mut unreadable_time = None;
    let mut members = Vec::new();
    let mut lines = HashMap::new();
    let clock = WorksheetClock::new(&table, zone);
    for row in &table.rows {
        if table.is_too_wide(row) {
            return Err(table.fault(row, TOO_WIDE));
        }
        let mut member = columns.member(row, file.limits).map_err(|cause| table.fault(row, cause))?;
        if columns.is_moodle {
            let times = clock.times_in(&table, row)?;
            member.handed_in = times.handed_in;
            member.extension = times.extension;
            unreadable_time = unreadable_time.or(times.unreadable.map(|time| (row, time)));
        }
        if let Some(earlier) = lines.insert(member.id.clone(), row.line) {
            return Err(
                table.fault(row, format!("the id {} is on line {earlier} too", quote(member.id.as_str())))
            );
        }
        members.push(member);
    }
    if let Some((row, time)) = unreadable_time {
        let cause = format!("cannot read the time {}, so such work is taken to be on time", quote(&time));
        notes.push(table.fault(row, cause).note());
    }
    if members.is_empty() {
        let cause = format!("{}: the roster has no students under its header", table.label);
        return Err(Error::invalid("roster", cause));
    }
    Ok(members)
}

/// Where a roster keeps each thing.
struct RosterColumns {
    id: usize,
    name: Option<usize>,
    first_name: Option<usize>,
    last_name: Option<usize>,
    /// Each with the platform whose ids it holds.
    aliases: Vec<(usize, String)>,
    is_canvas: bool,
    is_moodle: bool,
    /// It is read only from Moodle's worksheet.
    group: Option<usize>,
}

impl RosterColumns {
    fn find(table: &Table) -> Result<Self> {
        // Blackboard's export has a column for the school's ids, which may be left empty.
        let is_used = |&column: &usize| table.rows.iter().any(|row| !row.cell(column).is_empty());
        let id = (ID.iter().filter_map(|heading| table.column(&[heading])).find(is_used))
            .or(table.column(&ID))
            .ok_or_else(|| table.fault(&table.header, "the header has no column named id"))?;
        let headings = table.header.cells.iter().enumerate().filter(|&(column, _)| column != id);
        let mut aliases: Vec<(usize, String)> =
            headings.filter_map(|(column, heading)| Some((column, platform_of(heading)?))).collect();
        // A column such as `class id` is nobody's own.
        aliases.retain(|(column, name)| {
            platform::ALL.contains(&name.as_str()) || has_no_repeats(table, *column)
        });
        let is_canvas = canvas::is_export(table);
        if is_canvas {
            // Its other columns are named for assignments.
            aliases.retain(|(_, name)| name.starts_with("sis") || name.starts_with("integration"));
            aliases.push((id, CANVAS.into()));
        }
        let is_moodle = key(table.header.cell(id)) == "identifier";
        Ok(Self {
            is_canvas,
            is_moodle,
            group: if is_moodle { table.column(&["group"]) } else { None },
            id,
            name: table.column(&NAME).filter(|&name| name != id),
            first_name: table.column(&FIRST_NAME),
            last_name: table.column(&LAST_NAME),
            aliases,
        })
    }

    fn member(&self, row: &Row, limits: Limits) -> Result<Member> {
        let written = row.whole(self.id);
        if let Some(cause) = mangled_number(written).filter(|_| written.contains('+')) {
            return Err(Error::invalid("roster", cause));
        }
        let name = match self.name {
            Some(column) => row.cell(column).to_owned(),
            None => format!("{} {}", row.cell(self.first_name), row.cell(self.last_name)).trim().to_owned(),
        };
        let alias = |(column, platform): &(usize, String)| Alias {
            platform: platform.clone(),
            id: row.whole(*column).into(),
        };
        let mut aliases: Vec<Alias> =
            self.aliases.iter().map(alias).filter(|alias| !alias.id.is_empty()).collect();
        // Moodle's worksheet serves as a roster too, and its ids are Moodle's own.
        let id = bare_id(written);
        if id != written {
            aliases.push(Alias { platform: MOODLE.into(), id: id.into() });
        }
        let member = Member {
            aliases,
            group: Some(row.cell(self.group).to_owned()).filter(|group| !group.is_empty()),

            ..Member::new(StudentId::new(id)?, Some(name).filter(|name| !name.is_empty()))
        };
        member.check(limits)?;
        Ok(member)
    }
}

/// The platform whose ids a column holds, going by its heading.
fn platform_of(heading: &str) -> Option<String> {
    let key = key(heading);
    let named = platform::ALL.into_iter().find(|platform| key.contains(platform)).map(String::from);
    let last_word = heading.trim().rsplit([' ', '_', '-']).next().unwrap_or("").to_lowercase();
    let is_an_id =
        last_word == "id" || ["login", "username", "email", "alias"].iter().any(|word| key.contains(word));
    named.or(is_an_id.then_some(key))
}

fn has_no_repeats(table: &Table, column: usize) -> bool {
    let mut seen = HashSet::new();
    table.rows.iter().map(|row| row.cell(column)).all(|cell| cell.is_empty() || seen.insert(cell))
}
