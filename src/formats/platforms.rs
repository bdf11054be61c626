//! How learning platforms name the files in a class's download.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::tree::Entry;

pub enum Platform {
    Canvas,
    Moodle,
    /// Each holds what comes before a student's user name.
    Blackboard(String),
    GitHub(String),
}

/// What a file's name says about it.
#[derive(Clone, Default)]
pub struct Claim {
    pub student: String,
    pub platform: Option<&'static str>,
    pub name: Option<String>,
    /// The name that the student gave it.
    pub file_name: Option<String>,
    pub handed_in: Option<Timestamp>,
    pub late: Option<bool>,
    /// Of files with one name, the one with the highest is the latest.
    pub upload: Option<u64>,
    /// It is the platform's record of an attempt, not the student's work.
    pub is_receipt: bool,
}

impl Claim {
    pub fn by_hand(student: String) -> Self {
        Self { student, ..Self::default() }
    }
}

/// The platform that most of the top names fit.
pub fn recognise(entries: &[Entry], folder_name: &str) -> Option<Platform> {
    let tops: BTreeSet<&str> = entries.iter().filter_map(|entry| entry.name.split('/').next()).collect();
    let before_attempt = tops.iter().filter_map(|top| Some(top.split_once("_attempt_")?.0)).collect();
    let is_repository = |entry: &&Entry| {
        let is_named_for_download = |top: &str| {
            top.split('-').next().is_some_and(|start| folder_name.starts_with(&format!("{start}-")))
        };
        entry.name.split_once('/').is_some_and(|(top, inner)| {
            inner == ".git" || (inner == "README.md" && is_named_for_download(top))
        })
    };
    let repositories: BTreeSet<&str> =
        entries.iter().filter(is_repository).filter_map(|entry| entry.name.split('/').next()).collect();
    let candidates = [
        Some(Platform::Moodle),
        shared_prefix(&before_attempt, '_', folder_name).map(Platform::Blackboard),
        Some(Platform::Canvas),
        shared_prefix(&repositories, '-', folder_name).map(Platform::GitHub),
    ];
    candidates.into_iter().flatten().find(|platform| {
        let fitting = tops.iter().filter(|top| platform.claim(top).is_some()).count();
        fitting > 0 && 2 * fitting >= tops.len()
    })
}

/// What all the names start with, up to a separator. User names may hold that separator too, so the
/// download's own name is believed if it holds a shorter start.
fn shared_prefix(names: &BTreeSet<&str>, separator: char, folder_name: &str) -> Option<String> {
    let first = names.first()?;
    let starts = first
        .match_indices(separator)
        .map(|(at, _)| &first[..=at])
        .filter(|start| names.iter().all(|name| name.starts_with(start)));
    let starts: Vec<&str> = starts.collect();
    let folder_name = format!("{folder_name}{separator}");
    starts
        .iter()
        .rfind(|start| folder_name.contains(**start))
        .or(starts.last())
        .map(|start| start.to_string())
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Platform {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Canvas => "a Canvas download",
            Self::Moodle => {
                "a Moodle download, which has no hand-in times, so nothing is late unless you give --handed-in"
            }
            Self::Blackboard(_) => "a Blackboard download",
            Self::GitHub(_) => {
                "a GitHub Classroom clone, which has no hand-in times, so nothing is late unless you give --handed-in"
            }
        }
    }

    /// What the name of a top file or folder says, if it is in this platform's form.
    pub fn claim(&self, top: &str) -> Option<Claim> {
        let on = |platform, student: &str| Claim {
            platform: Some(platform),
            late: Some(false),
            ..Claim::by_hand(student.into())
        };
        match self {
            Self::Canvas => {
                let parts: Vec<&str> = top.split('_').collect();
                let is_anonymous = |at: usize| parts[at - 1] == "anon" && at <= 2;
                let at = (1..parts.len() - 1).find(|&at| {
                    is_anonymous(at)
                        || (at + 2 < parts.len() && is_digits(parts[at]) && is_digits(parts[at + 1]))
                })?;
                let upload: Option<u64> = parts[at + 1].parse().ok().filter(|_| at + 2 < parts.len());
                let (flags, name): (Vec<&str>, Vec<&str>) =
                    parts[..at].iter().partition(|part| **part == "LATE" || **part == "late" && at > 1);
                Some(Claim {
                    name: Some(name.join(" ")).filter(|_| !is_anonymous(at)),
                    file_name: Some(parts[at + 1 + usize::from(upload.is_some())..].join("_")),
                    late: Some(!flags.is_empty()),
                    upload,
                    ..on("canvas", parts[at])
                })
            }
            Self::Moodle => {
                let (who, kind) = top.split_once("_assignsubmission_")?;
                let (name, id) = who.rsplit_once('_').filter(|(_, id)| is_digits(id))?;
                let file_name =
                    kind.split_once('_').map(|(_, file)| file.to_owned()).filter(|file| !file.is_empty());
                Some(Claim { name: Some(name.into()), file_name, ..on("moodle", id) })
            }
            Self::Blackboard(assignment) => {
                let (user, rest) = top.strip_prefix(assignment.as_str())?.split_once("_attempt_")?;
                let (time, file) = rest.split_at_checked("2026-03-02-09-15-00".len())?;
                let time = jiff::civil::DateTime::strptime("%Y-%m-%d-%H-%M-%S", time).ok()?;
                Some(Claim {
                    file_name: file.strip_prefix('_').map(String::from),
                    is_receipt: file.eq_ignore_ascii_case(".txt"),
                    handed_in: Some(jiff::tz::TimeZone::system().to_timestamp(time).ok()?),
                    late: None,
                    ..on("blackboard", user)
                })
            }
            Self::GitHub(assignment) => Some(on("github", top.strip_prefix(assignment.as_str())?)),
        }
    }
}
