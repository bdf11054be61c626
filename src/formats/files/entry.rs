//! One file or folder, on disk or in an archive.

use std::collections::HashSet;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::read::{file_error, read_bounded};
use super::spool::Spooled;
use crate::model::paths::base_of;
use crate::model::text::natural_order;
use crate::model::{Error, Limits, Result};
use crate::problems::Cancel;
use crate::runner::languages::{Language, Languages};

/// These hidden folders have an Exercism exercise's statement and solution.
pub const EXERCISM_FOLDERS: [&str; 2] = [".docs", ".meta"];

/// The one other hidden file that matters.
pub const DOMJUDGE_TIME_LIMIT: &str = ".timelimit";

/// The bytes of an entry, wherever they are.
pub trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

/// Why an entry is listed but cannot be read.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it is not a plain file")]
    NotPlain,
    #[error("it is a link to nothing")]
    BrokenLink,
    /// Holds the name of the folder or archive that the link must stay inside.
    #[error("it is a link that points outside {0}")]
    LinkOutside(String),
    #[error("it is one link too many: {0}")]
    TooManyLinks(String),
    /// Holds the cause in words, as when a client could not read the file that it was to send.
    #[error("{0}")]
    Reported(String),
}

/// Where an entry's bytes are.
#[derive(Clone)]
pub enum Content {
    File(PathBuf),
    Spooled(Spooled),
    InMemory(Bytes),
    Folder,
    Refused(Refusal),
}

/// One file or folder, which has not been read yet.
#[derive(Clone)]
pub struct Entry {
    /// The path from the root, with forward slashes.
    pub name: String,
    /// The path as its owner knows it, for messages.
    pub label: String,
    pub content: Content,
    /// If it is reached through a link, the label of the file that it really is.
    pub link_to: Option<String>,
    /// The limits on reading this entry and anything inside it.
    pub limits: Limits,
    /// The languages that it, and all that it holds, may be written in.
    pub languages: Languages,
    /// Once this is set, neither it nor anything that it holds can be opened, so the work of reading them ends.
    pub cancel: Cancel,
}

impl Entry {
    /// An entry that is its own label, and is not to be read as code.
    pub fn new(name: String, content: Content, limits: Limits) -> Self {
        Self {
            label: name.clone(),
            name,
            content,
            link_to: None,
            limits,
            languages: Languages::none(),
            cancel: Cancel::default(),
        }
    }

    /// A file that is not to be read as code.
    pub fn file(path: &Path, limits: Limits) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Self { label: path.display().to_string(), ..Self::new(name, Content::File(path.into()), limits) }
    }

    pub fn unless_cancelled(&self) -> io::Result<()> {
        if self.cancel.is_set() { Err(io::Error::other(Error::Stopped)) } else { Ok(()) }
    }

    /// Lets it be read as code in these languages.
    pub fn with_languages(self, languages: &Languages) -> Self {
        Self { languages: languages.clone(), ..self }
    }

    /// The language that its name shows it to be in.
    pub fn language(&self) -> Option<&Language> {
        self.languages.of_file(&self.name).map(|language| &**language)
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder)
    }

    /// The name without its folders.
    pub fn base(&self) -> &str {
        base_of(&self.name)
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

    pub fn open(&self) -> io::Result<Box<dyn Seekable>> {
        self.unless_cancelled()?;
        match &self.content {
            Content::File(path) => Ok(Box::new(std::fs::File::open(path)?)),
            Content::Spooled(spooled) => Ok(Box::new(spooled.clone())),
            Content::InMemory(bytes) => Ok(Box::new(io::Cursor::new(bytes.clone()))),
            Content::Folder => Err(io::ErrorKind::IsADirectory.into()),
            Content::Refused(why) => Err(io::Error::other(why.clone())),
        }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        read_bounded(self.open()?, self.limits)
    }

    /// Like [`Self::read`], with an error that names the file.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.read().map_err(|error| self.failure(error))
    }

    /// 0 for what is not a plain file.
    pub fn size(&self) -> u64 {
        self.open().and_then(|mut bytes| bytes.seek(io::SeekFrom::End(0))).unwrap_or(0)
    }

    /// The error for a failure to read the file.
    pub fn failure(&self, error: io::Error) -> Error {
        file_error(Path::new(&self.label), error)
    }

    /// The error for something wrong in the file's content.
    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid("path", format!("{}: {cause}", self.label))
    }
}

/// The folder of an Exercism exercise, with its last slash, if this is the file that describes one.
pub fn exercism_root(entry: &Entry) -> Option<&str> {
    entry.name.strip_suffix(".meta/config.json").filter(|root| root.is_empty() || root.ends_with('/'))
}

/// Sorts entries, and drops litter. A `.git` folder stays, empty, as a sign of what its parent is.
pub fn tidy(mut entries: Vec<Entry>) -> Vec<Entry> {
    let exercises = HashSet::<String>::from_iter(
        entries.iter().filter_map(|entry| exercism_root(entry).map(String::from)),
    );
    entries.retain(|entry| {
        let marker = entry.name.strip_suffix("/.git").filter(|_| entry.is_folder());
        let name = marker.unwrap_or(&entry.name);
        let mut parts = name
            .split('/')
            .scan(0, |at, part| Some((&name[..std::mem::replace(at, *at + part.len() + 1)], part)));
        !parts.any(|(above, part)| {
            is_litter(part) && !(EXERCISM_FOLDERS.contains(&part) && exercises.contains(above))
        })
    });
    entries.sort_by(|a, b| natural_order(a.stem(), b.stem()).then_with(|| a.name.cmp(&b.name)));
    entries
}

pub fn is_litter(file_name: &str) -> bool {
    (file_name.starts_with('.') && file_name != DOMJUDGE_TIME_LIMIT)
        || file_name.starts_with("~$")
        || ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"]
            .iter()
            .any(|litter| litter.eq_ignore_ascii_case(file_name))
}
