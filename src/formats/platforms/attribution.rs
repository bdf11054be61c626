//! What the name of a file in a download says about it.

use std::collections::BTreeSet;

use jiff::civil::DateTime;

use crate::model::SuiteName;

/// Whose a file is, and what else its name tells.
#[derive(Clone, Default)]
pub struct Attribution {
    /// The student's id on the platform, or else the file's own name.
    pub student: String,
    pub platform: Option<&'static str>,
    pub name: Option<String>,
    /// The part that the teacher's own folder or name for it gives.
    pub part: Option<SuiteName>,
    /// The name that the student gave it.
    pub file_name: Option<String>,
    /// The time on the teacher's clock, which is how a platform writes it.
    pub handed_in: Option<DateTime>,
    pub late: Option<bool>,
    /// Canvas's number for the file. Of files with one name, the one with the highest is the latest.
    pub attachment: Option<u64>,
    /// Blackboard's name for the attempt, which unlike its time is the same in every time zone.
    pub attempt: Option<String>,
    /// It is the platform's record of an attempt, not the student's work.
    pub is_receipt: bool,
}

impl Attribution {
    /// For a file that a teacher has named.
    pub fn plain(student: String) -> Self {
        Self { student, ..Self::default() }
    }

    /// For a file that a platform has named, with the student's id there.
    pub(super) fn on(platform: &'static str, student: &str) -> Self {
        Self { platform: Some(platform), ..Self::plain(student.into()) }
    }
}

/// What all the names start with, up to a separator. User names may hold that separator too, so the
/// download's own name is believed if it holds a shorter start.
pub(super) fn shared_prefix(names: &BTreeSet<&str>, separator: char, folder_name: &str) -> Option<String> {
    let first = names.first()?;
    let starts = first.match_indices(separator).map(|(at, _)| &first[..=at]);
    let shared: Vec<&str> = starts.filter(|start| names.iter().all(|name| name.starts_with(start))).collect();
    let folder_name = format!("{folder_name}{separator}");
    let in_folder_name = shared.iter().rfind(|start| folder_name.contains(**start));
    in_folder_name.or(shared.last()).map(|start| start.to_string())
}
