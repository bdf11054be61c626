//! The files of a folder or an archive, in natural order and without the litter that systems leave.

use std::path::Path;

use walkdir::WalkDir;

use super::archive::{self, Unpacked};
use super::entry::{Content, Entry, Refusal, is_litter, tidy};
use super::read::file_error;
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

fn read_folder(root: &Path, limits: Limits) -> Result<Vec<Entry>> {
    let real_root =
        std::fs::read_dir(root).and_then(|_| root.canonicalize()).map_err(|error| file_error(root, error))?;
    let mut entries = Vec::new();
    let mut walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    while let Some(found) = walk.next() {
        let (location, is_folder, is_file) = match &found {
            Ok(entry) => (entry.path(), entry.file_type().is_dir(), entry.file_type().is_file()),
            // A broken link or a closed folder is listed, and gives its error when it is read.
            Err(error) => (error.path().unwrap_or(root), false, true),
        };
        let inner = location.strip_prefix(root).unwrap_or(location);
        let name =
            inner.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/").replace('\\', "/");
        let mut entry = Entry { name, ..Entry::file(location, limits) };
        match location.canonicalize().as_deref().map(|real| real.strip_prefix(&real_root)) {
            Ok(Err(_)) => entry.content = Content::Refused(Refusal::LinkOutside(root.display().to_string())),
            _ if is_folder => entry.content = Content::Folder,
            _ if !is_file => entry.content = Content::Refused(Refusal::NotPlain),
            Ok(Ok(real)) if real != inner => entry.link_to = Some(root.join(real).display().to_string()),
            _ => {}
        }
        if is_folder && (is_litter(entry.base()) || !entry.is_folder()) {
            walk.skip_current_dir();
        }
        entries.push(entry);
    }
    Ok(tidy(entries))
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
