//! One of a student's files that holds code, with what is known about it.

use bytes::Bytes;

use super::behavior::Behavior;
use super::embedded::{Container, extract_code, possible_code};
use crate::formats::files::Entry;
use crate::formats::hand_ins::reading::read_plain;
use crate::model::paths::base_of;
use crate::model::{LanguageId, Limit, Result};
use crate::source::{Outline, ParsedSource, is_header, normalize_code};

/// A file that holds code.
pub struct CodeFile<'a> {
    /// The file's index among those that were searched.
    pub place: usize,
    pub file: &'a Entry,
    /// The path, with the language's extension even if the file had another.
    pub path: String,
    /// C++ for a header.
    pub language: LanguageId,
    pub is_header: bool,
    pub container: Option<Container>,
    pub bytes: Bytes,
    pub text: String,
    pub outline: Outline,
    pub behavior: Behavior,
}

impl<'a> CodeFile<'a> {
    /// How much of a file may be parsed, in finding out what it is.
    pub fn bytes_to_parse(file: &Entry, path: &str) -> usize {
        match file.languages.syntax_of(path) {
            Some(_) if is_a_minified_library(path) => 0,
            Some(_) => file.size() as usize,
            None => possible_code(file).map_or(0, |(text, _)| text.len()),
        }
    }

    /// `None` for a file that holds no code.
    pub fn read(place: usize, file: &'a Entry, path: &str) -> Result<Option<Self>> {
        if is_a_minified_library(path) {
            return Ok(None);
        }
        let is_header = is_header(path);
        let named = file.languages.syntax_of(path);
        let (language, path, bytes, container) = match named {
            Some(language) => (language, path.into(), read_plain(file)?, None),
            None => match extract_code(file) {
                Some((language, code, container)) => {
                    let base = base_of(path);
                    let stem =
                        base.rsplit_once('.').map_or(path, |(_, end)| &path[..path.len() - end.len() - 1]);
                    (language.id, format!("{stem}.{}", language.extensions[0]), code.into(), Some(container))
                }
                None => return Ok(None),
            },
        };
        file.limits.check(Limit::SourceBytes, bytes.len(), &file.name)?;
        let text = normalize_code(&bytes, language);
        let parsed = ParsedSource::new(&text, language);
        let outline = Outline::of(&parsed);
        let behavior = Behavior::of(&parsed, &outline);
        Ok(Some(Self {
            place,
            file,
            path,
            language,
            is_header,
            container,
            bytes: bytes.into(),
            text,
            outline,
            behavior,
        }))
    }

    pub fn is_named_as_a_test(&self) -> bool {
        crate::identity::parts::words(&self.path).iter().any(|word| word == "test" || word == "tests")
    }

    /// The name alone proves nothing, since students call their work `test` too.
    pub fn is_a_test(&self, program_reads: bool) -> bool {
        let Behavior { reads, uses_a_test_kit, starts_programs, .. } = self.behavior;
        (uses_a_test_kit && !reads)
            || (self.is_named_as_a_test() && (uses_a_test_kit || starts_programs || !program_reads))
    }

    /// An editor or a build tool has put it there.
    pub fn is_a_leftover(&self) -> bool {
        // VS Code keeps the last selection that was run under this name.
        self.behavior.is_boilerplate
            || self.behavior.greets
            || self.file.base().starts_with("tempCodeRunnerFile.")
    }
}

/// Such a library comes with the pages that many tools make.
fn is_a_minified_library(path: &str) -> bool {
    path.ends_with(".min.js")
}
