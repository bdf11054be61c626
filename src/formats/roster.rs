//! A class list.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use jiff::tz::TimeZone;

use super::files::Entry;
use super::name_list;
use super::platforms::canvas;
use super::platforms::moodle::WorksheetClock;
use super::tables::{Row, TOO_WIDE, Table, key, mangled_id};
use crate::identity::class_list::{is_placeholder, placeholder_id};
use crate::identity::names::fold;
use crate::model::platform::{self, CANVAS, MOODLE, bare_id};
use crate::model::text::quote;
use crate::model::{Alias, Error, Limits, Member, Notes, Result, StudentId};

pub(super) const ID: [&str; 7] =
    ["id", "studentid", "student", "studentnumber", "idnumber", "username", "identifier"];
pub(super) const FULL_NAME: [&str; 3] = ["name", "fullname", "studentname"];
/// The heading `Student` may stand above names too.
pub(super) const NAME: [&str; 4] = [FULL_NAME[0], FULL_NAME[1], FULL_NAME[2], "student"];
// Google's admin console adds `[Required]` to its headings.
pub(super) const FIRST_NAME: [&str; 4] = ["firstname", "givenname", "forename", "firstnamerequired"];
pub(super) const LAST_NAME: [&str; 4] = ["lastname", "surname", "familyname", "lastnamerequired"];
pub(super) const EMAIL: [&str; 5] =
    ["email", "emailaddress", "emailaddressrequired", "studentemail", "schoolemail"];
pub(super) const SECTION: [&str; 5] = ["section", "sections", "labsection", "sectionname", "tutorial"];

pub(super) const NO_STUDENT_COLUMN: &str = "no column has the students' ids, names or email addresses";

/// Google Classroom's export has these rows about the assignments above its students.
const CLASSROOM_ROWS: [&str; 3] = ["date", "points", "classaverage"];

/// `zone` is the teacher's, in which Moodle's worksheet has its times. A student who is listed with neither an id nor
/// an email address gets a placeholder, which the service replaces when they join a class.
pub fn read_roster(path: &Path, zone: &TimeZone, limits: Limits, notes: &mut Notes) -> Result<Vec<Member>> {
    read(&Entry::file(path, limits), zone, notes)
}

/// Joins two lists of one class. A student who is in both appears once.
pub fn joined(mut first: Vec<Member>, second: Vec<Member>) -> Result<Vec<Member>> {
    let mut repeated = vec![false; first.len()];
    for member in second {
        let is_same = |other: &Member| match is_placeholder(&member.id) || is_placeholder(&other.id) {
            true => member.name.as_deref().map(fold) == other.name.as_deref().map(fold),
            false => member.id == other.id,
        };
        match (0..repeated.len()).find(|&place| !repeated[place] && is_same(&first[place])) {
            Some(place) => {
                repeated[place] = true;
                if is_placeholder(&first[place].id) {
                    first[place].id = member.id;
                }
            }
            None => first.push(member),
        }
    }
    for (place, member) in first.iter_mut().enumerate().filter(|(_, member)| is_placeholder(&member.id)) {
        member.id = placeholder_id(place)?;
    }
    Ok(first)
}

pub(super) fn read(file: &Entry, zone: &TimeZone, notes: &mut Notes) -> Result<Vec<Member>> {
    let mut table = Table::load(file, &[&ID[..], &NAME, &FIRST_NAME, &LAST_NAME, &EMAIL].concat())?;
    let columns = RosterColumns::find(&table)?;
    if table.header.cells.is_empty() {
        let title = name_list::take_title(&mut table);
        notes.extend(
            title.map(|row| table.fault(&row, format!("ignoring the title {}", quote(row.cell(0)))).note()),
        );
    }
    // Canvas's gradebook export serves as a roster, but for its rows about the assignments.
    let is_about_assignments = |row: &Row| {
        canvas::is_points_row(row)
            || (columns.is_canvas && row.cell(0).is_empty() && row.cell(columns.id).is_empty())
            || (row.cell(columns.id).is_empty() && CLASSROOM_ROWS.contains(&key(row.cell(0)).as_str()))
    };
    table.rows.retain(|row| !is_about_assignments(row));
    notes.extend(table.drop_totals(|_| false));

    let mut unreadable_time = None;
    let mut members = Vec::new();
    let mut lines = HashMap::new();
    let clock = WorksheetClock::new(&table, zone);
    for row in &table.rows {
        if !columns.is_name_list && table.is_too_wide(row) {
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
    id: Option<usize>,
    /// The ids are email addresses, which some students may lack.
    id_is_optional: bool,
    /// There are no headings, or only one above the names.
    is_name_list: bool,
    name: Option<usize>,
    first_name: Option<usize>,
    last_name: Option<usize>,
    /// Each with the platform whose ids it holds.
    aliases: Vec<(usize, String)>,
    is_canvas: bool,
    is_moodle: bool,
    /// It is read only from Moodle's worksheet.
    group: Option<usize>,
    section: Option<usize>,
}

impl RosterColumns {
    fn find(table: &Table) -> Result<Self> {
        // Blackboard's export has a column for the school's ids, which may be left empty.
        let is_used = |&column: &usize| table.rows.iter().any(|row| !row.cell(column).is_empty());
        let first_name = table.column(&FIRST_NAME);
        let last_name = table.column(&LAST_NAME);
        // The heading `Student` may stand above ids or above names.
        let has_other_names = table.column(&FULL_NAME).or(first_name).or(last_name).is_some();
        let student_names =
            table.column(&["student"]).filter(|&column| !has_other_names && holds_names(table, column));
        let find_used = |headings: &[&str]| {
            let mut columns = headings.iter().filter_map(|heading| table.column(&[heading]));
            columns.find(|column| is_used(column) && Some(*column) != student_names)
        };
        let school_id = find_used(&ID);
        let id = school_id.or_else(|| find_used(&EMAIL));
        let name = table.column(&NAME).filter(|&name| Some(name) != id);
        let is_name_list = table.header.cells.is_empty() || (table.header.cells.len() == 1 && name.is_some());
        if !is_name_list && !table.rows.is_empty() && id.or(name).or(first_name).or(last_name).is_none() {
            return Err(table.fault(&table.header, NO_STUDENT_COLUMN));
        }
        let headings = table.header.cells.iter().enumerate().filter(|&(column, _)| Some(column) != id);
        let mut aliases: Vec<(usize, String)> =
            headings.filter_map(|(column, heading)| Some((column, platform_of(heading)?))).collect();
        // A column such as `class id` repeats its values, so it does not identify a student.
        aliases.retain(|(column, name)| {
            platform::ALL.contains(&name.as_str()) || has_no_repeats(table, *column)
        });
        let is_canvas = canvas::is_export(table);
        if is_canvas {
            // Its other columns are named for assignments.
            aliases.retain(|(_, name)| name.starts_with("sis") || name.starts_with("integration"));
            aliases.extend(id.map(|id| (id, CANVAS.into())));
        }
        let is_moodle = key(table.header.cell(id)) == "identifier";
        Ok(Self {
            is_canvas,
            is_moodle,
            group: if is_moodle { table.column(&["group"]) } else { None },
            section: table.column(&SECTION),
            id,
            id_is_optional: school_id.is_none(),
            is_name_list,
            name,
            first_name,
            last_name,
            aliases,
        })
    }

    fn member(&self, row: &Row, limits: Limits) -> Result<Member> {
        let member = if self.is_name_list { name_list::member(row)? } else { self.member_in_columns(row)? };
        member.check(limits)?;
        Ok(member)
    }

    fn member_in_columns(&self, row: &Row) -> Result<Member> {
        let written = row.whole(self.id);
        if let Some(cause) = mangled_id(written) {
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
        let id = if id.is_empty() && self.id_is_optional && !name.is_empty() {
            placeholder_id(row.line as usize)?
        } else {
            StudentId::new(id)?
        };
        Ok(Member {
            aliases,
            group: Some(row.cell(self.group).to_owned()).filter(|group| !group.is_empty()),
            section: Some(row.whole(self.section).to_owned()).filter(|section| !section.is_empty()),
            ..Member::new(id, Some(name).filter(|name| !name.is_empty()))
        })
    }
}

/// Whether most of a column's cells look like names, and not like `s101`, `pone` or `POne`.
fn holds_names(table: &Table, column: usize) -> bool {
    let is_a_name = |cell: &&str| {
        let is_a_user_name = cell.trim().chars().all(|c| c.is_ascii_graphic() && c != ',');
        !is_a_user_name && !cell.contains(|c: char| c.is_ascii_digit() || c == '@')
    };
    2 * table.rows.iter().map(|row| row.cell(column)).filter(is_a_name).count() > table.rows.len()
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::files::Content;

    fn members(text: &str) -> Result<Vec<Member>> {
        let file =
            Entry::new("list.csv".into(), Content::InMemory(text.to_owned().into()), Limits::default());
        read(&file, &TimeZone::UTC, &mut Notes::new())
    }

    fn shown(members: &[Member]) -> String {
        let show = |Member { id, name, .. }: &Member| {
            format!(
                "{}={}",
                if is_placeholder(id) { "?" } else { id.as_str() },
                name.as_deref().unwrap_or("")
            )
        };
        Vec::from_iter(members.iter().map(show)).join(" | ")
    }

    #[test]
    fn names_are_read_with_or_without_a_heading() {
        for text in [
            "Pupil One\nPupil Two",
            "Name\r\nPupil One\r\n\r\nPupil Two\r\n",
            "Student\nPupil One\nPupil Two",
            "Pupils\nPupil One\nPupil Two",
            "Class 10A\n1. Pupil One\n2. Pupil Two",
            "Pupil\tOne\nPupil\tTwo",
            "Surname,Forename,Form\nOne,Pupil,10A\nTwo,Pupil,10A",
            "id,name\n,Pupil One\n,Pupil Two",
        ] {
            assert_eq!(shown(&members(text).unwrap()), "?=Pupil One | ?=Pupil Two", "{text}");
        }
        assert_eq!(shown(&members("Name\nOne, Pupil\nOne, Pupil").unwrap()), "?=One, Pupil | ?=One, Pupil");
    }

    #[test]
    fn an_email_address_serves_as_the_id() {
        for text in [
            "Name,Email\nPupil One,s101@school.example",
            "Student,E-mail\nPupil One,s101@school.example",
            "Pupil One <s101@school.example>",
            "s101@school.example\tPupil One",
            "Pupil One, s101@school.example",
            "First Name [Required],Last Name [Required],Email Address [Required]\nPupil,One,s101@school.example",
            "Last Name,First Name,Email Address,Week 1\nDate,,,8 Jan 2027\nPoints,,,10\nOne,Pupil,s101@school.example,",
        ] {
            assert_eq!(shown(&members(text).unwrap()), "s101@school.example=Pupil One", "{text}");
        }
    }

    #[test]
    fn ids_are_never_taken_for_names() {
        for text in ["s101\ns102", "student\ns101\ns102"] {
            assert_eq!(shown(&members(text).unwrap()), "s101= | s102=", "{text}");
        }
        for text in ["s101,Pupil One", "Pupil One,Pupil Two,Pupil Three", "x = input()"] {
            assert!(
                members(text).unwrap_err().to_string().contains("expected one name on each line"),
                "{text}"
            );
        }
        assert!(
            members("id,name\ns101,Pupil One\n,Pupil Two")
                .unwrap_err()
                .to_string()
                .contains("cannot be empty")
        );
    }

    #[test]
    fn a_student_who_is_in_two_lists_is_joined_once() {
        let both =
            joined(members("Pupil One\nPupil Two").unwrap(), members("Pupil Three\nPupil One").unwrap())
                .unwrap();
        assert_eq!(shown(&both), "?=Pupil One | ?=Pupil Two | ?=Pupil Three");
        assert_eq!(HashSet::<_>::from_iter(both.iter().map(|member| &member.id)).len(), 3);
    }
}
