//! The files of a folder or an archive, in natural order and without the litter that systems leave.

use std::path::Path;

use super::archive::{self, Unpacked};
use super::entry::Entry;
use super::folder::read_folder;
use crate::model::{Limits, Result};
use crate::runner::languages::Languages;

/// Whether a path holds other files.
pub fn is_tree(path: &Path) -> bool {
    path.is_dir() || archive::is_archive(&Entry::file(path, Limits::default()))
}

/// The files and folders in a folder or an archive.
pub fn read(path: &Path, limits: Limits) -> Result<Vec<Entry>> {
    if path.is_dir() {
        read_folder(path, limits)
    } else {
        archive::unpack(&Entry::file(path, limits), &mut Unpacked::default(), 1)
    }
}

/// The same for files that may be code in these languages.
pub fn read_with_languages(path: &Path, limits: Limits, languages: &Languages) -> Result<Vec<Entry>> {
    Ok(read(path, limits)?.into_iter().map(|entry| entry.with_languages(languages)).collect())
}

/// The one folder that holds every file, if there is one.
pub fn wrapper(entries: &[Entry]) -> Option<&str> {
    let mut tops = entries
        .iter()
        .filter(|entry| !entry.is_folder())
        .map(|file| file.name.split_once('/').map(|(top, _)| top));
    let first = tops.next()?.filter(|first| !first.is_empty())?;
    tops.all(|top| top == Some(first)).then_some(first)
}

/// What is inside a folder, named from there. An empty name is the root.
pub fn inside(entries: &[Entry], folder: &str) -> Vec<Entry> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    entries
        .iter()
        .filter_map(|entry| Some(Entry { name: entry.name.strip_prefix(&prefix)?.into(), ..entry.clone() }))
        .collect()
}
