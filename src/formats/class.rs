//! Students' work: whose it is, and what it holds.

use crate::runner::languages;
use std::collections::BTreeMap;
use std::path::Path;

use super::tree::{self, Entry};
use super::{file_error, own_name};
use crate::model::text::{binary_kind, decode, decode_lossy, natural_order, some_of};
use crate::model::{Author, Error, Limit, Result, Sheet, SourceFile, StudentId, Work};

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
        student: student.unwrap_or_else(|| if is_folder { own_name(path) } else { student_of(&files[0]) }),
        label: path.display().to_string(),
        files,
        is_folder,
    })
}

/// `s101.cpp.txt`, as Notepad saves it, is s101's too.
fn student_of(file: &Entry) -> String {
    let has_two = file.extension() == "txt" && languages::of_file(&file.name).is_some();
    file.stem().rsplit_once('.').filter(|_| has_two).map_or(file.stem(), |(student, _)| student).into()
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
            None => (student_of(&entry), entry.name.clone(), false),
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
    pub fn author(&self) -> Result<Author> {
        StudentId::new(&self.student).map(Author::from)
    }

    /// When any of its files last changed.
    pub fn modified(&self) -> Option<jiff::Timestamp> {
        self.files.iter().filter_map(Entry::modified).max()
    }

    /// Errors do not name the student's own file or folder.
    pub fn read(&self) -> Result<Work> {
        let programs: Vec<&Entry> =
            self.files.iter().filter(|file| languages::of_file(&file.name).is_some()).collect();
        match programs[..] {
            [] => self.read_sheet().map(Work::Sheet),
            [file] => {
                let file_name = file.name.rsplit('/').next().unwrap_or(&file.name).into();
                let source = read_plain(file)?;
                Limit::SourceBytes.check(source.len(), &file.name)?;
                Ok(Work::Program(SourceFile { file_name, source: source.into() }))
            }
            _ => {
                let names: Vec<&String> = programs.iter().map(|file| &file.name).collect();
                Err(Error::invalid("work", format!("cannot tell which of {} to grade", some_of(&names))))
            }
        }
    }

    fn read_sheet(&self) -> Result<Sheet> {
        let refuse = |cause: String| Err(Error::invalid("work", cause));
        let names = || some_of(&self.files.iter().map(|file| &file.name).collect::<Vec<_>>());
        if !self.is_folder {
            return match &self.files[..] {
                [file] => match words(&read_text(file)?) {
                    words if is_sheet(file, &words) => Ok(Sheet::InOrder(words)),
                    _ => refuse(format!(
                        "{} is neither an answer sheet nor a program in {}",
                        file.name,
                        known_languages()
                    )),
                },
                _ => refuse(format!("cannot tell which of {} to grade", names())),
            };
        }
        let answers = self.files.iter().filter(|file| ANSWER_EXTENSIONS.contains(&file.extension().as_str()));
        let answers: Vec<(String, String)> =
            answers.map(|file| Ok((file.stem().into(), read_text(file)?))).collect::<Result<_>>()?;
        match &answers[..] {
            [] if self.files.is_empty() => refuse("the folder is empty".into()),
            [] => refuse(format!(
                "expected a program in {}, or answers, but found only {}",
                known_languages(),
                names()
            )),
            [(_, text)] if text.trim().contains(['\n', '\r']) => Ok(Sheet::InOrder(words(text))),
            _ => Ok(Sheet::ByName(answers)),
        }
    }
}

fn known_languages() -> String {
    crate::model::text::list(languages::ALL.iter().map(|language| language.title), "or")
}

/// Notes and programs in other languages must not be marked as wrong answers.
fn is_sheet(file: &Entry, words: &[String]) -> bool {
    let answers = words.iter().filter(|word| crate::problems::find_word(word).is_some()).count();
    2 * answers > words.len() || ANSWER_EXTENSIONS.contains(&file.extension().as_str())
}

fn read_plain(file: &Entry) -> Result<Vec<u8>> {
    let bytes =
        file.read().map_err(|error| Error::invalid("work", format!("cannot read {}: {error}", file.name)))?;
    match binary_kind(&decode(&bytes)) {
        Some(kind) => Err(Error::invalid("work", format!("{} is {kind}, not text", file.name))),
        None => Ok(bytes),
    }
}

fn read_text(file: &Entry) -> Result<String> {
    read_plain(file).map(|bytes| decode_lossy(&bytes))
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}
