//! Students' work: whose it is, and what it holds.

use std::collections::BTreeMap;
use std::path::Path;

use super::tree::{self, Entry, natural_order};
use super::{file_error, own_name};
use crate::model::text::{binary_kind, decode, decode_lossy, some_of};
use crate::model::{Error, Result, Sheet};

const ANSWER_EXTENSIONS: [&str; 3] = ["out", "ans", "txt"];

/// The files of one student.
pub struct HandIn {
    pub student: String,
    /// Their file or folder, for messages.
    pub label: String,
    /// Named from the student's own folder.
    files: Vec<Entry>,
    is_folder: bool,
}

/// A file or a folder that is one student's.
pub fn read_one(path: &Path, student: Option<String>) -> Result<HandIn> {
    let is_folder = path.metadata().map_err(|error| file_error(path, error))?.is_dir();
    let files = if is_folder { tree::read_folder(path)? } else { vec![Entry::file(path)] };
    Ok(HandIn {
        student: student.unwrap_or_else(|| own_name(path)),
        label: path.display().to_string(),
        files,
        is_folder,
    })
}

/// A folder with a file or a subfolder for each student.
pub fn read_class(path: &Path) -> Result<Vec<HandIn>> {
    let mut by_student: BTreeMap<String, HandIn> = BTreeMap::new();
    for mut entry in tree::read_folder(path)? {
        let (student, top, is_folder) = match entry.name.split_once('/') {
            Some((folder, inner)) => {
                let folder = folder.to_owned();
                entry.name = inner.into();
                (folder.clone(), folder, true)
            }
            None => (entry.stem().to_owned(), entry.name.clone(), false),
        };
        let label = path.join(top).display().to_string();
        let hand_in = by_student.entry(student.clone()).or_insert(HandIn {
            student,
            label,
            files: Vec::new(),
            is_folder,
        });
        hand_in.files.push(entry);
    }
    if by_student.is_empty() {
        return Err(Error::invalid("path", format!("{} holds no submissions: it is empty", path.display())));
    }
    let mut class: Vec<HandIn> = by_student.into_values().collect();
    class.sort_by(|a, b| natural_order(&a.student, &b.student));
    Ok(class)
}

impl HandIn {
    /// Errors do not name the student's own file or folder.
    pub fn read(&self) -> Result<Sheet> {
        let refuse = |cause: String| Err(Error::invalid("work", cause));
        let names = || some_of(&self.files.iter().map(|file| &file.name).collect::<Vec<_>>());
        if !self.is_folder {
            return match &self.files[..] {
                [file] => Ok(Sheet::InOrder(words(&read_text(file)?))),
                _ => refuse(format!("cannot tell which of {} to grade", names())),
            };
        }
        let answers = self.files.iter().filter(|file| ANSWER_EXTENSIONS.contains(&file.extension().as_str()));
        let answers: Vec<(String, String)> =
            answers.map(|file| Ok((file.stem().into(), read_text(file)?))).collect::<Result<_>>()?;
        match &answers[..] {
            [] if self.files.is_empty() => refuse("the folder is empty".into()),
            [] => {
                refuse(format!("expected NAME.out, NAME.ans or NAME.txt files, but found only {}", names()))
            }
            [(_, text)] if text.trim().contains(['\n', '\r']) => Ok(Sheet::InOrder(words(text))),
            _ => Ok(Sheet::ByName(answers)),
        }
    }
}

fn read_text(file: &Entry) -> Result<String> {
    let bytes =
        file.read().map_err(|error| Error::invalid("work", format!("cannot read {}: {error}", file.name)))?;
    match binary_kind(&decode(&bytes)) {
        Some(kind) => Err(Error::invalid("work", format!("{} is {kind}, not text", file.name))),
        None => Ok(decode_lossy(&bytes)),
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}
