//! Work in progress. It is no attempt, and earns nothing.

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
    /// The rest of a program in several files. They come by upload, and only the entry point is edited.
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

    /// As when all of a program is selected, and a key is pressed. Retyping a line or two is no loss.
    pub fn loses_most_of(&self, old: &Self) -> bool {
        const A_LINE: usize = 40;
        let old = old.source.bytes();
        let new = self.source.bytes();
        let same_start = old.clone().zip(new.clone()).take_while(|(a, b)| a == b).count();
        let same_end = old.clone().rev().zip(new.rev()).take_while(|(a, b)| a == b).count();
        let lost = old.len().saturating_sub(same_start + same_end);
        self.is_blank() || lost > A_LINE.max(old.len() / 2)
    }
}

impl From<Sources> for DraftFile {
    fn from(Sources { entry, others }: Sources) -> Self {
        Self { others, ..Self::new(&entry.file_name, &decode(&entry.source)) }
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

/// A draft that another has taken the place of, without its text.
#[derive(Clone, Debug)]
pub struct EarlierDraft {
    pub id: DraftId,
    pub saved: Timestamp,
    pub file_name: String,
    pub lines: i64,
}

/// Where a new draft comes from. With the default, it was not made from the draft that it replaces.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    /// The draft that its editor last had.
    pub base: Option<DraftId>,
    /// Tells one open page from another.
    pub editor: String,
    /// How many changes that editor has counted, since two savings may overtake each other.
    pub edits: i64,
}

/// What came of saving.
#[derive(Clone, Copy, Debug)]
pub struct SavedDraft {
    pub id: DraftId,
    /// It took the place of other work, which is now among the earlier drafts.
    pub kept_other: bool,
}
