//! Turns a source file's bytes into text that compilers accept.

use std::borrow::Cow;

use super::parser::{has_grammar, parse};
use super::regions;
use crate::model::LanguageId;
use crate::model::encoding::decode;

const ZERO_WIDTH: [char; 6] = ['\u{AD}', '\u{200B}', '\u{200E}', '\u{200F}', '\u{2060}', '\u{FEFF}'];

const HEADER_EXTENSIONS: [&str; 9] = [".h", ".hh", ".hpp", ".hxx", ".tpp", ".tcc", ".ipp", ".inl", ".inc"];

pub fn is_header(file_name: &str) -> bool {
    let file_name = file_name.to_ascii_lowercase();
    HEADER_EXTENSIONS.iter().any(|extension| file_name.ends_with(extension))
}

/// Gives UTF-8 with LF line ends and no byte-order mark. This parses nothing.
pub fn normalize(source: &[u8]) -> String {
    let text = decode(source).replace("\r\n", "\n").replace('\r', "\n");
    let mut lines = text.split_inclusive('\n');
    let head: String = lines.by_ref().take(2).map(without_encoding_declaration).collect();
    head + &lines.collect::<String>()
}

/// Python would decode the file a second time if it began with a comment such as `# coding: cp1251`.
fn without_encoding_declaration(line: &str) -> String {
    let is_comment = line.trim_start().starts_with('#');
    if is_comment { line.replace("coding:", "coding :").replace("coding=", "coding =") } else { line.into() }
}

/// Applies [`normalize`], then [`normalize_spaces`].
pub fn normalize_code(source: &[u8], language: LanguageId) -> String {
    normalize_spaces(&normalize(source), language).into_owned()
}

/// Replaces the invisible characters that come with code from a web page or a document, except in strings and comments.
/// The file is parsed only if it has any.
pub fn normalize_spaces(text: &str, language: LanguageId) -> Cow<'_, str> {
    let is_invisible = |c: char| ZERO_WIDTH.contains(&c) || (c.is_whitespace() && !c.is_ascii());
    // Without a grammar, nothing says where the strings are.
    if !text.contains(is_invisible) || !has_grammar(language) {
        return text.into();
    }

    // These characters are syntax errors, so the strings are found in a copy that has none of them.
    let mut plain = String::with_capacity(text.len());
    let mut replacements = Vec::new();
    for (offset, c) in text.char_indices() {
        let is_a_character_literal =
            || plain.ends_with('\'') && text[offset + c.len_utf8()..].starts_with('\'');
        if !is_invisible(c) || (ZERO_WIDTH.contains(&c) && is_a_character_literal()) {
            plain.push(c);
            continue;
        }
        let start = plain.len();
        if !ZERO_WIDTH.contains(&c) {
            plain.push(' ');
        }
        replacements.push((start..plain.len(), c));
    }

    let regions = regions::find(&plain, language, parse(&plain, language).as_ref());
    let mut normalized = String::with_capacity(text.len());
    let mut copied = 0;
    for (bytes, original) in replacements {
        let region = regions.get(regions.partition_point(|region| region.bytes.end <= bytes.start));
        if region.is_some_and(|region| region.bytes.start < bytes.start) {
            normalized += &plain[copied..bytes.start];
            normalized.push(original);
            copied = bytes.end;
        }
    }
    (normalized + &plain[copied..]).into()
}
