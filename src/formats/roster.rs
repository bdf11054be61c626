//! A class list.

use std::collections::HashMap;
use std::path::Path;

use super::table::{TOO_WIDE, Table, key, mangled_number};
use super::tree::Entry;
use crate::model::text::quote;
use crate::model::{Alias, Error, Member, Result, StudentId};

const ID: [&str; 7] = ["id", "studentid", "student", "studentnumber", "idnumber", "username", "identifier"];
const NAME: [&str; 4] = ["name", "fullname", "studentname", "student"];
const FIRST_NAME: [&str; 2] = ["firstname", "givenname"];
const LAST_NAME: [&str; 3] = ["lastname", "surname", "familyname"];

const PLATFORMS: [&str; 5] = ["canvas", "moodle", "blackboard", "github", "gradescope"];

/// The platform whose ids a column holds, going by its heading.
fn platform(heading: &str) -> Option<String> {
    let key = key(heading);
    let named = PLATFORMS.into_iter().find(|platform| key.contains(platform)).map(String::from);
    let last_word = heading.trim().rsplit([' ', '_', '-']).next().unwrap_or("").to_lowercase();
    let is_an_id =
        last_word == "id" || ["login", "username", "email", "alias"].iter().any(|word| key.contains(word));
    named.or(is_an_id.then_some(key))
}

pub fn read_roster(path: &Path) -> Result<Vec<Member>> {
    read(&Entry::file(path))
}

pub(super) fn read(file: &Entry) -> Result<Vec<Member>> {
    let mut table = Table::read(file, &[&["id", "name"], &ID[..], &NAME, &FIRST_NAME, &LAST_NAME].concat())?;
    // Canvas's gradebook export serves as a roster, but for this row.
    table.rows.retain(|row| key(row.cell(0)) != "pointspossible");
    let id =
        table.column(&ID).ok_or_else(|| table.fault(&table.header, "the header has no column named id"))?;
    let name = table.column(&NAME).filter(|&name| name != id);
    let (first, last) = (table.column(&FIRST_NAME), table.column(&LAST_NAME));
    let headings = table.header.cells.iter().enumerate().filter(|&(column, _)| column != id);
    let mut platforms: Vec<(usize, String)> =
        headings.filter_map(|(column, heading)| Some((column, platform(heading)?))).collect();
    // A column such as `class id` is nobody's own.
    platforms.retain(|(column, platform)| {
        let mut seen = std::collections::HashSet::new();
        PLATFORMS.contains(&platform.as_str())
            || table.rows.iter().map(|row| row.cell(*column)).all(|cell| cell.is_empty() || seen.insert(cell))
    });

    let mut lines = HashMap::new();
    let mut members = Vec::new();
    for row in &table.rows {
        if table.is_too_wide(row) {
            return Err(table.fault(row, TOO_WIDE));
        }
        if let Some(cause) = mangled_number(row.cell(id)).filter(|_| row.cell(id).contains('+')) {
            return Err(table.fault(row, cause));
        }
        let id = StudentId::new(row.cell(id).trim_start_matches("Participant "))
            .map_err(|error| table.fault(row, error))?;
        if let Some(earlier) = lines.insert(id.clone(), row.line) {
            return Err(table.fault(row, format!("the id {} is on line {earlier} too", quote(id.as_str()))));
        }
        let name = if name.is_some() {
            row.cell(name).into()
        } else {
            format!("{} {}", row.cell(first), row.cell(last))
        };
        let aliases = platforms
            .iter()
            .map(|(column, platform)| Alias { platform: platform.clone(), id: row.cell(*column).into() });
        members.push(Member {
            id,
            name: Some(name.trim().to_owned()).filter(|name| !name.is_empty()),
            aliases: aliases.filter(|alias| !alias.id.is_empty()).collect(),
        });
    }
    if members.is_empty() {
        return Err(Error::invalid(
            "roster",
            format!("{}: the roster has no students under its header", table.label),
        ));
    }
    Ok(members)
}
