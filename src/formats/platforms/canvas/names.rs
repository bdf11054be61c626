//! The names that Canvas gives the files of a download.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::formats::platforms::Attribution;
use crate::identity::names::is_number;
use crate::model::platform::CANVAS;
use crate::model::text::some_of;

/// What a text or a link that was entered is named. It has no attachment.
const ENTRIES: [&str; 2] = ["text.html", "link.html"];

/// The name that a student gave a file. To one that it has seen before, Canvas adds a count or a UUID.
pub fn first_name(name: &str) -> String {
    static ADDED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(.+)-(?:[1-9]\d?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})((?:\.[A-Za-z0-9+]*)*)$")
            .expect("it is valid")
    });
    ADDED.replace(name, "$1$2").into()
}

/// One way to read `NAME_[LATE_]USER_ATTACHMENT_FILE`, or under anonymous grading `[LATE_]anon_ID_ATTACHMENT_FILE`.
#[derive(Clone, Copy)]
struct NameSplit {
    /// Its place among the name's parts.
    user: usize,
    attachment: Option<u64>,
}

/// The plain reading, and any other in which the first number ends a group's name, as in `team_1_101_900_a.py`.
fn readings(parts: &[&str]) -> Option<(NameSplit, Option<NameSplit>)> {
    let reading = |user: usize| {
        let next = parts.get(user + 1)?;
        let attachment = if user + 2 < parts.len() && is_number(next) { next.parse().ok() } else { None };
        let is_an_entry = user + 2 == parts.len() && ENTRIES.contains(&parts[user + 1]);
        let is_user = is_number(parts[user]) && (attachment.is_some() || is_an_entry);
        (is_user || is_anonymous(parts, user)).then_some(NameSplit { user, attachment })
    };
    let first = (1..parts.len()).find_map(reading)?;
    let may_end_a_name = parts[first.user - 1] != "LATE" && !is_anonymous(parts, first.user);
    let other = if may_end_a_name { reading(first.user + 1) } else { None };
    Some((first, other))
}

fn is_anonymous(parts: &[&str], user: usize) -> bool {
    parts[user - 1] == "anon" && user <= 2
}

/// What a whole download shows about how to read its names.
pub struct CanvasNames {
    /// The file names in which the first number is part of a group's name.
    numbered_groups: BTreeSet<String>,
}

impl CanvasNames {
    pub fn new(tops: &BTreeSet<&str>) -> Self {
        let names: Vec<(&str, Vec<&str>)> = tops.iter().map(|top| (*top, top.split('_').collect())).collect();
        let mut sure_attachments = Vec::new();
        let mut numbers_after = HashMap::<_, HashSet<&str>>::new();
        for (_, parts) in &names {
            match readings(parts) {
                Some((only, None)) => sure_attachments.extend(only.attachment),
                Some((plain, Some(_))) => {
                    _ = numbers_after.entry(&parts[..plain.user]).or_default().insert(parts[plain.user])
                }
                None => {}
            }
        }
        sure_attachments.sort_unstable();
        let usual = sure_attachments.get(sure_attachments.len() / 2).copied();
        let is_a_group = |parts: &[&str]| {
            let Some((plain, Some(other))) = readings(parts) else { return false };
            let number = parts[plain.user];
            let user = parts[other.user];
            match (usual, plain.attachment, other.attachment) {
                _ if number.len() > 4 => false,
                // One download's attachments were numbered at about the same time.
                (Some(usual), Some(plain), Some(other)) => other.abs_diff(usual) < plain.abs_diff(usual),
                // Groups are counted from 1, and several share the rest of their name.
                _ if numbers_after[&parts[..plain.user]].len() > 1 => number.len() <= 3,
                _ => {
                    number.len() <= 2
                        && number.len() < user.len()
                        && other.attachment.is_none_or(|file| file >= 100)
                }
            }
        };
        let groups = names.iter().filter(|(_, parts)| is_a_group(parts));
        Self { numbered_groups: groups.map(|(top, _)| (*top).into()).collect() }
    }

    /// Says where a name could have been read in two ways.
    pub fn note(&self) -> Option<String> {
        let names = Some(Vec::from_iter(&self.numbered_groups)).filter(|names| !names.is_empty())?;
        Some(format!("in {}, the first number is taken for part of a group's name", some_of(&names)))
    }

    pub fn read(&self, top: &str) -> Option<Attribution> {
        if let Some(answer) = of_a_quiz(top) {
            return Some(answer);
        }
        let parts: Vec<&str> = top.split('_').collect();
        let (plain, other) = readings(&parts)?;
        let NameSplit { user, attachment } =
            if self.numbered_groups.contains(top) { other.unwrap_or(plain) } else { plain };
        // Alone, `late` is somebody's name.
        let is_flag = |part: &&str| *part == "LATE" || (*part == "late" && user > 1);
        let (flags, name): (Vec<&str>, Vec<&str>) = parts[..user].iter().copied().partition(is_flag);
        Some(Attribution {
            name: (!is_anonymous(&parts, user)).then(|| name.join(" ")),
            file_name: Some(parts[user + 1 + usize::from(attachment.is_some())..].join("_")),
            late: Some(!flags.is_empty()),
            attachment,
            ..Attribution::on(CANVAS, parts[user])
        })
    }
}

/// `NAMEUSER_question_QUESTION_ATTACHMENT_FILE`, which says nothing of lateness.
fn of_a_quiz(top: &str) -> Option<Attribution> {
    let (who, rest) = top.split_once("_question_")?;
    let [question, attachment, file] = Vec::from_iter(rest.splitn(3, '_')).try_into().ok()?;
    let name = who.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_an_assignments = readings(&Vec::from_iter(format!("{who}_file").split('_'))).is_some();
    if !is_number(question) || name.len() == who.len() || is_an_assignments {
        return None;
    }
    Some(Attribution {
        name: Some(name.replace('_', " ")).filter(|name| !name.trim().is_empty()),
        file_name: Some(file.into()),
        attachment: Some(attachment.parse().ok()?),
        ..Attribution::on(CANVAS, &who[name.len()..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(download: &[(&str, &str)]) {
        let names = CanvasNames::new(&download.iter().map(|(top, _)| *top).collect());
        for (top, expected) in download {
            let Attribution { student, file_name, .. } = names.read(top).unwrap();
            assert_eq!(format!("{student} {}", file_name.unwrap()), *expected);
        }
    }

    #[test]
    fn a_number_may_end_a_groups_name_or_begin_a_files() {
        check(&[("team_1_101_900_a.py", "101 a.py"), ("team_2_102_text.html", "102 text.html")]);
        check(&[
            ("one_50123_20100000_20260302_a.py", "50123 20260302_a.py"),
            ("two_50124_20300000_a.py", "50124 a.py"),
        ]);
        check(&[("team_7_101_900_a.py", "101 a.py")]);
        check(&[("one_101_900_1_a.py", "101 1_a.py"), ("two_102_901_20260302_a.py", "102 20260302_a.py")]);
        check(&[
            ("one_2_900_55_a.py", "2 55_a.py"),
            ("two_3_901_a.py", "3 a.py"),
            ("lab_12_4_905_a.py", "4 a.py"),
        ]);
        check(&[("one_101_900_text.html", "101 text.html"), ("team_1_LATE_102_901_3_a.py", "102 3_a.py")]);
    }

    #[test]
    fn a_quiz_runs_name_and_number_together() {
        check(&[
            ("one_pupil101_question_55_900_my_a.py", "101 my_a.py"),
            ("two_102_901_a1_question_1_2_b.py", "102 a1_question_1_2_b.py"),
        ]);
    }

    #[test]
    fn only_what_canvas_adds_is_taken_off_a_name() {
        for (name, first) in [
            ("rule-1.h", "rule.h"),
            ("1-1.out", "1.out"),
            ("work.tar-2.gz", "work.tar.gz"),
            ("work-2.tar.gz", "work.tar.gz"),
            ("a-0b7c2a1e-93d4-4c55-8f10-6d2e7a9b3c41.py", "a.py"),
            ("a-2026.py", "a-2026.py"),
        ] {
            assert_eq!(first_name(name), first);
        }
    }
}
