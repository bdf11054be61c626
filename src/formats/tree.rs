//! The files of a folder or an archive, in natural order and without the litter that systems leave.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::archive::{self, Budget, Spooled};
use super::{file_error, read_bounded};
use crate::model::Result;
use crate::model::text::natural_order;

#[derive(Clone)]
pub enum Content {
    File(PathBuf),
    Spooled(Spooled),
    Folder,
    /// With the reason.
    Refused(String),
}

#[derive(Clone)]
pub struct Entry {
    /// The path from the root, with forward slashes.
    pub name: String,
    /// The path as its owner knows it, for messages.
    pub label: String,
    pub content: Content,
    /// If it is reached through a link, the label of the file that it really is.
    pub link_to: Option<String>,
}

impl Entry {
    pub fn file(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Self { name, label: path.display().to_string(), content: Content::File(path.into()), link_to: None }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder)
    }

    /// The name without its folders.
    pub fn base(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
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
        let Content::File(path) = &self.content else { return None };
        let file = path.metadata().ok()?;
        // Copying and unpacking may keep the time of writing, but not the time of change.
        #[cfg(unix)]
        return jiff::Timestamp::new(
            std::os::unix::fs::MetadataExt::ctime(&file),
            std::os::unix::fs::MetadataExt::ctime_nsec(&file) as i32,
        )
        .ok();
        #[cfg(not(unix))]
        file.modified().ok()?.try_into().ok()
    }

    pub fn open(&self) -> io::Result<Box<dyn archive::Seekable>> {
        match &self.content {
            Content::File(path) => Ok(Box::new(std::fs::File::open(path)?)),
            Content::Spooled(spooled) => Ok(Box::new(spooled.clone())),
            Content::Folder => Err(io::ErrorKind::IsADirectory.into()),
            Content::Refused(why) => Err(io::Error::other(why.clone())),
        }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        read_bounded(self.open()?)
    }

    /// Like [`Self::read`], with an error that names the file.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.read().map_err(|error| file_error(Path::new(&self.label), error))
    }
}

/// Whether a path holds other files.
pub fn is_tree(path: &Path) -> bool {
    path.is_dir() || archive::is_archive(&Entry::file(path))
}

/// The files and folders in a folder or an archive.
pub fn read(path: &Path) -> Result<Vec<Entry>> {
    if path.is_dir() {
        read_folder(path)
    } else {
        archive::unpack(&Entry::file(path), &mut Budget::default(), 1)
    }
}

fn read_folder(root: &Path) -> Result<Vec<Entry>> {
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
        let mut entry = Entry { name, ..Entry::file(location) };
        match location.canonicalize().as_deref().map(|real| real.strip_prefix(&real_root)) {
            Ok(Err(_)) => {
                entry.content =
                    Content::Refused(format!("it is a link that points outside {}", root.display()))
            }
            _ if is_folder => entry.content = Content::Folder,
            _ if !is_file => entry.content = Content::Refused("it is not a plain file".into()),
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

/// Sorts entries, and drops litter. A `.git` folder stays, empty, as a sign of what its parent is.
pub fn tidy(mut entries: Vec<Entry>) -> Vec<Entry> {
    entries.retain(|entry| {
        let marker = entry.name.strip_suffix("/.git").filter(|_| entry.is_folder());
        !marker.unwrap_or(&entry.name).split('/').any(is_litter)
    });
    entries.sort_by(|a, b| natural_order(a.stem(), b.stem()).then_with(|| a.name.cmp(&b.name)));
    entries
}

pub fn is_litter(file_name: &str) -> bool {
    file_name.starts_with('.')
        || file_name.starts_with("~$")
        || ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"]
            .iter()
            .any(|litter| litter.eq_ignore_ascii_case(file_name))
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
