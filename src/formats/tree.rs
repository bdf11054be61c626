//! The files under a folder, in natural order and without the litter that systems leave.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{file_error, read_bounded};
use crate::model::Result;
use crate::model::text::natural_order;

#[derive(Clone, Debug)]
pub struct Entry {
    /// The path from the root, with forward slashes.
    pub name: String,
    location: PathBuf,
}

impl Entry {
    pub fn file(path: &Path) -> Self {
        Self { name: path.file_name().unwrap_or_default().to_string_lossy().into(), location: path.into() }
    }

    /// The path as its owner knows it, for messages.
    pub fn label(&self) -> String {
        self.location.display().to_string()
    }

    /// The name without its extension.
    pub fn stem(&self) -> &str {
        self.split().0
    }

    /// In lower case, without the dot.
    pub fn extension(&self) -> String {
        self.split().1.to_ascii_lowercase()
    }

    fn split(&self) -> (&str, &str) {
        self.name
            .rsplit_once('.')
            .filter(|(_, extension)| !extension.contains('/'))
            .unwrap_or((&self.name, ""))
    }

    pub fn modified(&self) -> Option<jiff::Timestamp> {
        self.location.metadata().and_then(|file| file.modified()).ok()?.try_into().ok()
    }

    pub fn open(&self) -> io::Result<Box<dyn io::Read + Send>> {
        Ok(Box::new(std::fs::File::open(&self.location)?))
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        read_bounded(self.open()?)
    }
}

pub fn read_folder(root: &Path) -> Result<Vec<Entry>> {
    std::fs::read_dir(root).map_err(|error| file_error(root, error))?;
    let mut entries = Vec::new();
    let mut walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    while let Some(found) = walk.next() {
        let (location, is_folder, is_special) = match &found {
            Ok(entry) => (entry.path(), entry.file_type().is_dir(), !entry.file_type().is_file()),
            // A broken link or a closed folder is listed, and gives its error when it is read.
            Err(error) => (error.path().unwrap_or(root), false, false),
        };
        if is_litter(&location.file_name().unwrap_or_default().to_string_lossy()) {
            if is_folder {
                walk.skip_current_dir();
            }
        } else if !is_special {
            let parts =
                location.strip_prefix(root).unwrap_or(location).iter().map(|part| part.to_string_lossy());
            entries.push(Entry { name: parts.collect::<Vec<_>>().join("/"), location: location.into() });
        }
    }
    entries.sort_by(|a, b| natural_order(a.stem(), b.stem()).then_with(|| a.name.cmp(&b.name)));
    Ok(entries)
}

pub fn is_litter(file_name: &str) -> bool {
    file_name.starts_with('.')
        || file_name.starts_with("~$")
        || ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"]
            .iter()
            .any(|litter| litter.eq_ignore_ascii_case(file_name))
}
