//! GitHub Classroom, which clones each student's repository as `ASSIGNMENT-LOGIN`.

use super::attribution::{Attribution, shared_prefix};
use crate::formats::files::Entry;
use crate::model::platform::GITHUB;

/// What comes before the logins.
pub fn prefix(entries: &[Entry], folder_name: &str) -> Option<String> {
    let is_named_for_download =
        |top: &str| top.split('-').next().is_some_and(|start| folder_name.starts_with(&format!("{start}-")));
    let in_folders = entries.iter().filter_map(|entry| entry.name.split_once('/'));
    let signs = in_folders
        .filter(|&(top, inner)| inner == ".git" || (inner == "README.md" && is_named_for_download(top)));
    shared_prefix(&signs.map(|(top, _)| top).collect(), '-', folder_name)
}

pub fn read_name(top: &str, prefix: &str) -> Option<Attribution> {
    Some(Attribution::on(GITHUB, top.strip_prefix(prefix)?))
}
