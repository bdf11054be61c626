//! Turns whatever `upload` is given into a stream of cases.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::json_cases::{self, Sniffed};
use super::tree::{self, Entry};
use super::{file_error, folder, read_bounded};
use crate::model::{NewCase, Points, Result, Settings};

pub enum Item {
    Case(NewCase),
    /// The next read may block, so what has gathered should be sent.
    Pause,
    /// Something that the person should know.
    Note(String),
}

pub type Items = Box<dyn Iterator<Item = Result<Item>> + Send>;

pub struct Source {
    pub label: String,
    /// How many cases there are, if that is known before reading them.
    pub total: Option<usize>,
    /// What the files say that each group but the samples is worth.
    pub points: Vec<Points>,
    pub settings: Settings,
    pub items: Items,
}

impl Source {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::from_stream("standard input".into(), Box::new(io::stdin()), None);
        }
        if path.is_dir() {
            return folder::read(path.display().to_string(), tree::read_folder(path)?);
        }
        let file = File::open(path).map_err(|error| file_error(path, error))?;
        Self::from_stream(path.display().to_string(), Box::new(file), Some(path))
    }

    pub(super) fn new(
        label: String,
        total: Option<usize>,
        items: impl Iterator<Item = Result<Item>> + Send + 'static,
    ) -> Self {
        Self { label, total, points: Vec::new(), settings: Settings::default(), items: Box::new(items) }
    }

    fn from_stream(label: String, reader: Box<dyn Read + Send>, path: Option<&Path>) -> Result<Self> {
        let failed = |error| file_error(Path::new(&label), error);
        let entry = path.map(Entry::file);
        let Sniffed { is_json, reader } = json_cases::sniff(reader).map_err(failed)?;
        if entry
            .as_ref()
            .map_or(is_json, |entry| json_cases::is_named_so(entry) || (is_json && entry.extension() != "in"))
        {
            let may_block = !path.is_some_and(Path::is_file);
            return Ok(Self::new(label.clone(), None, json_cases::read(label, reader, may_block)));
        }
        let mut case = NewCase {
            name: entry.as_ref().map_or("stdin", Entry::stem).into(),
            input: read_bounded(reader).map_err(failed)?.into(),
            source: label.clone(),
            ..NewCase::default()
        };
        if let Some(path) = path {
            folder::add_expected(&mut case, &folder::answers_beside(path));
        }
        Ok(Self::new(label, Some(1), [Ok(Item::Case(case))].into_iter()))
    }
}
