//! Finds a file's comments and literals.

use std::ops::Range;

use tree_sitter::Tree;

use super::language_ids::{C, CPP, GO, JAVASCRIPT, PASCAL, PHP, PYTHON};
use super::parser::{has_grammar, walk};
use crate::model::LanguageId;

/// The kinds of node that are strings, characters or regular expressions, in any of the grammars.
const LITERAL_KINDS: [&str; 16] = [
    "char_literal",
    "character_literal",
    "encapsed_string",
    "heredoc",
    "interpolated_string_expression",
    "interpreted_string_literal",
    "literalString",
    "nowdoc",
    "raw_string_literal",
    "regex",
    "rune_literal",
    "shell_command_expression",
    "string",
    "string_literal",
    "template_string",
    "verbatim_string_literal",
];

/// The longest character literal, `'\u{10FFFF}'`.
const MAX_CHARACTER_BYTES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RegionKind {
    Comment,
    Literal,
}

/// One comment or literal.
pub struct Region {
    pub kind: RegionKind,
    pub bytes: Range<usize>,
    /// A region that is never closed is taken to end with its line.
    pub is_closed: bool,
}

/// Returns the regions in order. None overlaps another.
pub fn find(text: &str, language: LanguageId, tree: Option<&Tree>) -> Vec<Region> {
    if !has_grammar(language) {
        return Vec::new();
    }
    let mut parsed = tree.map(|tree| in_tree(text, tree)).unwrap_or_default();
    if tree.is_none_or(|tree| tree.root_node().has_error()) {
        parsed.retain(|region| !is_reopened_comment(&text[region.bytes.clone()], language));
    } else if ![C, CPP].contains(&language) {
        // Only C and C++ leave text unparsed in a correct file: the bodies of macros.
        return parsed;
    }

    let mut parsed = parsed.into_iter().peekable();
    let mut regions = Vec::new();
    let mut offset = 0;
    while let Some(next) = text[offset..].chars().next() {
        while parsed.next_if(|region| region.bytes.start < offset).is_some() {}
        let region = parsed.next_if(|region| region.bytes.start == offset);
        let region = region.or_else(|| recover(text, offset, language));
        offset = region.as_ref().map_or(offset + next.len_utf8(), |region| region.bytes.end);
        regions.extend(region);
    }
    regions
}

fn in_tree(text: &str, tree: &Tree) -> Vec<Region> {
    let mut regions = Vec::new();
    walk(tree, |node, _| {
        let kind = match node.kind() {
            _ if !node.is_named() || node.has_error() => return true,
            // Pascal writes a compiler directive as a comment.
            "pp" => RegionKind::Comment,
            kind if kind.ends_with("comment") => RegionKind::Comment,
            kind if LITERAL_KINDS.contains(&kind) => RegionKind::Literal,
            _ => return true,
        };
        let start = node.start_byte();
        let length = text.get(node.byte_range()).map_or(0, |own| own.trim_end_matches('\n').len());
        if length > 0 {
            regions.push(Region { kind, bytes: start..start + length, is_closed: true });
        }
        false
    });
    regions
}

fn block_comment_marks(language: LanguageId) -> &'static [(&'static str, &'static str)] {
    match language {
        PYTHON => &[],
        PASCAL => &[("{", "}"), ("(*", "*)")],
        _ => &[("/*", "*/")],
    }
}

/// A comment that was left open runs on to the end of the next one, and hides the code between them.
fn is_reopened_comment(region: &str, language: LanguageId) -> bool {
    block_comment_marks(language)
        .iter()
        .any(|(opening, _)| region.strip_prefix(opening).is_some_and(|rest| rest.contains(opening)))
}

/// Recognises a plain comment or literal that starts at `start`, in text that the grammar did not parse.
fn recover(text: &str, start: usize, language: LanguageId) -> Option<Region> {
    let rest = &text[start..];
    let line_length = || rest.find('\n').unwrap_or(rest.len());
    let region = |kind, closed_length: Option<usize>| {
        let length = closed_length.unwrap_or_else(line_length);
        Some(Region { kind, bytes: start..start + length, is_closed: closed_length.is_some() })
    };
    match rest.as_bytes() {
        [b'#', ..] if [PYTHON, PHP].contains(&language) => region(RegionKind::Comment, Some(line_length())),
        [b'/', b'/', ..] if language != PYTHON => region(RegionKind::Comment, Some(line_length())),
        [b'"', ..] => region(RegionKind::Literal, quoted_length(rest.as_bytes(), language)),
        [b'`', ..] if [GO, JAVASCRIPT].contains(&language) => {
            region(RegionKind::Literal, quoted_length(rest.as_bytes(), language))
        }
        [b'\'', ..] if [JAVASCRIPT, PASCAL, PHP, PYTHON].contains(&language) => {
            region(RegionKind::Literal, quoted_length(rest.as_bytes(), language))
        }
        // Elsewhere an apostrophe may also be a digit separator or a lifetime.
        [b'\'', second, ..] if *second == b'\\' || rest.chars().nth(2) == Some('\'') => {
            let nearby = &rest.as_bytes()[..rest.len().min(MAX_CHARACTER_BYTES)];
            region(RegionKind::Literal, Some(quoted_length(nearby, language)?))
        }
        _ => {
            let (opening, closing) =
                block_comment_marks(language).iter().find(|(opening, _)| rest.starts_with(opening))?;
            let body = &rest[opening.len()..];
            let next_opening = body.find(opening).unwrap_or(body.len());
            let end = body[..next_opening].find(closing);
            region(RegionKind::Comment, end.map(|end| opening.len() + end + closing.len()))
        }
    }
}

/// The length of the literal that `text` starts with, if its first line closes it.
fn quoted_length(text: &[u8], language: LanguageId) -> Option<usize> {
    let mut bytes = text.iter().enumerate().skip(1);
    while let Some((offset, &byte)) = bytes.next() {
        match byte {
            b'\n' => break,
            b'\\' if language != PASCAL && text.get(offset + 1) != Some(&b'\n') => _ = bytes.next(),
            _ if byte == text[0] => return Some(offset + 1),
            _ => {}
        }
    }
    None
}
