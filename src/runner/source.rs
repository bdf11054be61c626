//! The questions about a source file that need the table of languages.

use super::languages::{self, CPP};
use crate::model::{LanguageId, SourceFile, SourceText};
pub use crate::source::{is_header, normalize as tidy, normalize_code as tidy_code};

/// Decodes a file to be compared with others. This parses nothing.
pub fn as_text(file: &SourceFile) -> SourceText {
    let name = file.file_name.clone();
    SourceText { language: language_of(&name), name, text: crate::source::normalize(&file.source) }
}

/// A header counts as C++.
pub fn language_of(file_name: &str) -> Option<LanguageId> {
    languages::of_file(file_name).map(|language| language.id).or(is_header(file_name).then_some(CPP))
}
