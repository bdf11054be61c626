//! Shorthands for callers that need only one form of a program's text.

use crate::model::LanguageId;
use crate::source::ParsedSource;

pub fn code(text: &str, language: LanguageId) -> String {
    ParsedSource::new(text, language).code()
}

pub fn without_comments(text: &str, language: LanguageId) -> String {
    ParsedSource::new(text, language).without_comments()
}
