//! Work in progress. It does not count as an attempt, and earns nothing.

use std::borrow::Cow;

use jiff::Timestamp;

use super::encoding::decode;
use super::{AssignmentName, DraftId, SourceFile, Sources, SuiteName};

/// The file names of drafts that are answer sheets.
pub const SHEET_IN_ORDER: &str = "answers.txt";
pub const SHEET_BY_NAME: &str = "answers.csv";

/// One part of one assignment, as a student names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaskName {
    pub assignment: AssignmentName,
    /// The default is the first.
    pub part: Option<SuiteName>,
}

/// What is in an editor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DraftFile {
    /// Its extension gives the language. It is empty until one is chosen.
    pub file_name: String,
    pub source: String,
    /// The rest of a program in several files. Like the entry point, each is UTF-8 text with plain line ends.
    pub others: Vec<SourceFile>,
}

impl DraftFile {
    /// An editor has one kind of line end, whichever a file or a form had.
    pub fn new(file_name: &str, text: &str) -> Self {
        let source = text.replace("\r\n", "\n").replace('\r', "\n");
        Self { file_name: file_name.into(), source, others: Vec::new() }
    }

    pub fn is_blank(&self) -> bool {
        self.source.trim().is_empty()
    }

    /// The name and text of each file, with the entry point first.
    pub fn texts(&self) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        let others = self.others.iter().map(|file| (file.file_name.as_str(), decode(&file.source)));
        [(self.file_name.as_str(), Cow::from(&self.source))].into_iter().chain(others)
    }

    pub fn has_any_text(&self) -> bool {
        self.texts().any(|(_, text)| !text.trim().is_empty())
    }

    /// Whether most of any of `old`'s files is gone, as when a file is deleted, or all of it is selected and a key is
    /// pressed. Retyping a line or two is no loss, and neither is renaming a file.
    pub fn loses_most_of(&self, old: &Self) -> bool {
        let is_lost = |(place, (old_name, old_text)): (usize, (&str, Cow<str>))| {
            let keeps_it = |(new_place, (name, text)): (usize, (&str, Cow<str>))| {
                let is_renamed = place == 0 && new_place == 0 && old.texts().all(|(known, _)| known != name);
                let is_the_same_file = name == old_name || is_renamed;
                text == old_text || (is_the_same_file && keeps_most_of(&text, &old_text))
            };
            !old_text.trim().is_empty() && !self.texts().enumerate().any(keeps_it)
        };
        old.texts().enumerate().any(is_lost)
    }
}

fn keeps_most_of(new: &str, old: &str) -> bool {
    const A_LINE: usize = 40;
    let same_start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let same_end = old.bytes().rev().zip(new.bytes().rev()).take_while(|(a, b)| a == b).count();
    let lost = old.len().saturating_sub(same_start + same_end);
    !new.trim().is_empty() && lost <= A_LINE.max(old.len() / 2)
}

impl From<Sources> for DraftFile {
    fn from(Sources { entry, others }: Sources) -> Self {
        let as_text = |file: &SourceFile| Self::new(&file.file_name, &decode(&file.source));
        let others = others.iter().map(|file| Sources::from(as_text(file)).entry).collect();
        Self { others, ..as_text(&entry) }
    }
}

impl From<DraftFile> for Sources {
    fn from(DraftFile { file_name, source, others }: DraftFile) -> Self {
        Self { entry: SourceFile { file_name, source: source.into() }, others }
    }
}

/// A [`DraftFile`] as it was saved.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub id: DraftId,
    pub saved: Timestamp,
    pub file: DraftFile,
}

/// A teacher's file that a student's program runs with. The student may read it but not change it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProvidedFile {
    pub name: String,
    /// It ends with `…` if the file is too long to show.
    pub text: String,
    /// The extensions of the languages that it is for. It is empty for a data file.
    pub extensions: Vec<String>,
}

/// A draft that another has taken the place of.
#[derive(Clone, Debug)]
pub struct EarlierDraft {
    pub id: DraftId,
    pub saved: Timestamp,
    pub file_name: String,
    pub lines: i64,
    /// The beginning of its entry point.
    pub preview: String,
    /// The names of its other files.
    pub other_files: Vec<String>,
}

/// Where a new draft comes from. With the default, it was not made from the draft that it replaces.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    /// The draft that its editor last had.
    pub base: Option<DraftId>,
    /// Tells one open page from another.
    pub editor: String,
    /// How many changes that editor has counted, since two saves may arrive out of order.
    pub edits: i64,
}

/// What came of saving.
#[derive(Clone, Copy, Debug)]
pub struct SavedDraft {
    pub id: DraftId,
    /// It took the place of other work, which is now among the earlier drafts.
    pub kept_other: bool,
}
