//! Students, as a roster lists them and as their work names them.

use jiff::Timestamp;

use super::text::{is_email_address, quote};
use super::{AuthorId, Error, Limit, Limits, Result, StudentId, platform};

/// One student of a roster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub id: StudentId,
    pub name: Option<String>,
    pub aliases: Vec<Alias>,
    /// The group that they hand in with, and when they did, if the roster is a Moodle worksheet that says so.
    pub group: Option<String>,
    pub handed_in: Option<Timestamp>,
    /// The end of any extension that the same worksheet shows.
    pub extension: Option<Timestamp>,
    /// In a request, the teacher confirms that this is the student who has this id under another name elsewhere.
    pub same_person: bool,
    /// Their standing extra time in tests, as a percentage. In a request, `None` leaves it as it is.
    pub extra_time: Option<i64>,
    /// Their section or lab group, as the roster spells it. In a request, `None` leaves it as it is, and an empty
    /// text takes it away.
    pub section: Option<String>,
}

/// Whether a roster's cell names a section. Canvas lists several in one cell, as in `Lab 1, Lab 2, and Lecture`.
pub fn is_in_section(cell: &str, section: &str) -> bool {
    let is_it = |name: &str| name.trim().to_lowercase() == section.trim().to_lowercase();
    is_it(cell) || sections_in(cell).any(is_it)
}

pub fn sections_in(cell: &str) -> impl Iterator<Item = &str> {
    cell.split([',', ';']).flat_map(|part| part.split(" and ")).map(str::trim).filter(|name| !name.is_empty())
}

/// The largest percentage of extra time.
pub const MOST_EXTRA_TIME: i64 = 300;

/// Checks an email address that somebody has typed, and trims it.
pub fn typed_address(typed: &str) -> Result<&str> {
    let refusal = || Error::invalid("email", format!("expected an email address, found {}", quote(typed)));
    Some(typed.trim()).filter(|address| is_email_address(address)).ok_or_else(refusal)
}

impl Member {
    pub fn new(id: StudentId, name: Option<String>) -> Self {
        Self {
            id,
            name,
            aliases: Vec::new(),
            group: None,
            handed_in: None,
            extension: None,
            same_person: false,
            extra_time: None,
            section: None,
        }
    }

    /// The same students, each with the teacher's answer to whether they are whoever has their id already.
    pub fn confirmed(members: Vec<Self>, same_person: bool) -> Vec<Self> {
        members.into_iter().map(|member| Self { same_person, ..member }).collect()
    }

    /// The same student, with the email address by which school sign-in finds them.
    pub fn with_address(mut self, typed: &str) -> Result<Self> {
        let address = typed_address(typed)?;
        self.aliases.push(Alias { platform: platform::EMAIL.into(), id: address.into() });
        Ok(self)
    }

    /// Reads a percentage such as `25` or `25%`.
    pub fn parse_extra_time(typed: &str) -> Result<i64> {
        let no_number = |_| {
            Error::invalid(
                "extra_time",
                format!("expected a whole percentage such as 25, found {}", quote(typed)),
            )
        };
        typed.trim().trim_end_matches('%').trim_end().parse().map_err(no_number)
    }

    pub fn check(&self, limits: Limits) -> Result<()> {
        if self.extra_time.is_some_and(|percent| !(0..=MOST_EXTRA_TIME).contains(&percent)) {
            let cause = format!("extra time is a percentage from 0 to {MOST_EXTRA_TIME}");
            return Err(Error::invalid("extra_time", cause));
        }
        limits.check(Limit::NameBytes, self.id.as_str().len(), "an id")?;
        limits.check(Limit::NameBytes, self.name.as_ref().map_or(0, String::len), "a name")?;
        limits.check(Limit::NameBytes, self.group.as_ref().map_or(0, String::len), "a group's name")?;
        limits.check(Limit::NameBytes, self.section.as_ref().map_or(0, String::len), "a section's name")?;
        let longest = self.aliases.iter().map(|alias| alias.id.len().max(alias.platform.len())).max();
        limits.check(Limit::NameBytes, longest.unwrap_or(0), "an id on another platform")
    }
}

/// A student's id on another platform.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    pub platform: String,
    pub id: String,
}

/// All that one row of a table says about who a student is.
#[derive(Clone, Debug, Default)]
pub struct StudentCells {
    /// Ids, user names and email addresses, with the most reliable first.
    pub ids: Vec<String>,
    pub canvas_id: Option<String>,
    pub name: Option<String>,
    /// The file and the line, such as `groups.csv:4`, for messages. It is empty if there is no table.
    pub place: String,
}

impl From<StudentId> for StudentCells {
    fn from(id: StudentId) -> Self {
        Self { ids: vec![id.into()], ..Self::default() }
    }
}

impl StudentCells {
    /// What a message calls the student.
    pub fn label(&self) -> &str {
        self.ids.first().or(self.name.as_ref()).or(self.canvas_id.as_ref()).map_or("", String::as_str)
    }

    /// Puts the row's place in front of an error's cause.
    pub fn locate(&self, error: Error) -> Error {
        if self.place.is_empty() { error } else { error.about(&self.place) }
    }
}

/// A student as a file or a flag names them, which may not be as the roster does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Author {
    pub id: StudentId,
    pub name: Option<String>,
    /// The platform whose id it is.
    pub platform: Option<String>,
}

impl From<StudentId> for Author {
    fn from(id: StudentId) -> Self {
        Self { id, name: None, platform: None }
    }
}

/// An author that one assignment has had work from, and the student that they were taken for.
#[derive(Clone, Debug)]
pub struct KnownAuthor {
    pub key: AuthorId,
    pub author: Author,
    pub student: StudentId,
    /// A roster had that student. Otherwise each new roster gets its chance to claim the work.
    pub matched: bool,
    /// It was made up from an older format's records, which did not say what platform work came from.
    pub inherited: bool,
}

/// What is known, over all assignments, about whoever is stored under one id.
#[derive(Clone, Debug)]
pub struct IdHolder {
    pub id: StudentId,
    pub name: Option<String>,
    /// They have something in the assignment that was asked about.
    pub is_here: bool,
    /// A roster, a token or a code has had the id, so it is the school's own.
    pub is_schools: bool,
    /// The platform that the id came from, with work that no roster has claimed.
    pub platform: Option<String>,
}
