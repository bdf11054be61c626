//! Lists a folder, within the same limits as an archive. It may be a cloned repository, whose links are not trusted.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::archive::MOST_DEPTH;
use super::entry::{Content, EXERCISM_FOLDERS, Entry, Refusal, is_litter, tidy};
use super::read::file_error;
use crate::model::{Limit, Limits, Result};

/// Links that lead to links multiply the paths to a folder. So a path may go through only a few linked folders, and
/// one folder is listed only so often.
const MOST_LINKS_IN_A_PATH: usize = 3;
const MOST_VISITS: usize = 100;

/// What has been listed so far.
#[derive(Default)]
struct Listed {
    real_entries: usize,
    real_bytes: usize,
    /// The entries that were reached through a link.
    linked_entries: usize,
    /// How often links have led to each folder.
    visits: HashMap<PathBuf, usize>,
    /// For each part of the current path, whether it is a link.
    links_in_path: Vec<bool>,
}

impl Listed {
    /// Why a linked folder is not listed. Only that link is refused, so the rest of a class can still be graded.
    fn refusal_to_follow(&mut self, real: &Path, limits: Limits) -> Option<Refusal> {
        let visits = self.visits.entry(real.into()).or_default();
        *visits += 1;
        let cause =
            if self.links_in_path.iter().filter(|is_a_link| **is_a_link).count() > MOST_LINKS_IN_A_PATH {
                format!("a path may go through at most {MOST_LINKS_IN_A_PATH} linked folders")
            } else if *visits > MOST_VISITS {
                format!("at most {MOST_VISITS} links may lead to one folder")
            } else {
                limits
                    .check(Limit::Entries, self.linked_entries, "the number of files that links lead to")
                    .err()?
                    .to_string()
            };
        Some(Refusal::TooManyLinks(cause))
    }

    fn count_real(&mut self, bytes: u64, root: &Path, limits: Limits) -> Result<()> {
        self.real_entries += 1;
        self.real_bytes = self.real_bytes.saturating_add(bytes as usize);
        let root = root.display();
        limits.check(Limit::Entries, self.real_entries, format_args!("{root}: the number of files"))?;
        limits.check(Limit::UnpackedBytes, self.real_bytes, format_args!("{root}: the size of its files"))
    }
}

pub fn read_folder(root: &Path, limits: Limits) -> Result<Vec<Entry>> {
    let real_root =
        std::fs::read_dir(root).and_then(|_| root.canonicalize()).map_err(|error| file_error(root, error))?;
    let mut entries = Vec::new();
    let mut listed = Listed::default();
    let mut walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    while let Some(found) = walk.next() {
        let (location, is_folder, is_file) = match &found {
            Ok(entry) => (entry.path(), entry.file_type().is_dir(), entry.file_type().is_file()),
            // A broken link or a closed folder is listed, and gives its error when it is read.
            Err(error) => (error.path().unwrap_or(root), false, true),
        };
        if let Ok(entry) = &found {
            listed.links_in_path.truncate(entry.depth() - 1);
            listed.links_in_path.push(entry.path_is_symlink());
        }
        let inner = location.strip_prefix(root).unwrap_or(location);
        let name =
            inner.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/").replace('\\', "/");
        let mut entry = Entry { name, ..Entry::file(location, limits) };
        if is_folder {
            entry.content = Content::Folder;
        } else if !is_file {
            entry.content = Content::Refused(Refusal::NotPlain);
        }
        match location.canonicalize().as_deref().map(|real| real.strip_prefix(&real_root)) {
            Ok(Err(_)) => {
                listed.linked_entries += 1;
                entry.content = Content::Refused(Refusal::LinkOutside(root.display().to_string()));
            }
            Ok(Ok(real)) if real != inner => {
                listed.linked_entries += 1;
                if is_file {
                    entry.link_to = Some(root.join(real).display().to_string());
                } else if is_folder && let Some(refusal) = listed.refusal_to_follow(real, limits) {
                    entry.content = Content::Refused(refusal);
                }
            }
            // Without its real path, nothing could count the visits to it.
            Err(error) if is_folder => {
                entry.content =
                    Content::Refused(Refusal::Reported(format!("its path cannot be followed: {error}")));
            }
            // A broken link, which may itself have been reached through other links.
            Err(_) => listed.linked_entries += 1,
            Ok(Ok(_)) => {
                let bytes = if is_file { location.metadata().map_or(0, |file| file.len()) } else { 0 };
                listed.count_real(bytes, root, limits)?;
            }
        }
        if entry.is_folder() && inner.iter().count() > MOST_DEPTH {
            entry.content = Content::Refused(Refusal::Reported(format!(
                "it is over the limit of {MOST_DEPTH} folders deep"
            )));
        }
        let is_skipped = is_litter(entry.base()) && !EXERCISM_FOLDERS.contains(&entry.base());
        if is_folder && (is_skipped || !entry.is_folder()) {
            walk.skip_current_dir();
        }
        entries.push(entry);
    }
    Ok(tidy(entries))
}
