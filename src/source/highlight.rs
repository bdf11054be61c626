//! Splits a file into pieces for syntax highlighting.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::Node;

use super::language_ids::PASCAL;
use super::parsed::ParsedSource;
use super::regions::RegionKind;
use super::tokens::split_with_offsets;
use crate::model::LanguageId;

/// The keywords that the grammars give a named node, beside those that end in `_type`.
const NAMED_KEYWORDS: [&str; 11] = [
    "true",
    "false",
    "none",
    "null",
    "null_literal",
    "nil",
    "undefined",
    "this",
    "self",
    "super",
    "mutable_specifier",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Plain,
    Keyword,
    /// A string, a character or a number.
    Literal,
    Comment,
}

/// Returns byte ranges that cover all of the text, in order.
pub fn highlight(text: &str, language: LanguageId) -> Vec<(Highlight, Range<usize>)> {
    let parsed = ParsedSource::new(text, language);
    let mut keywords = HashSet::new();
    parsed.walk(|node, _| {
        if is_keyword(node, language) {
            // The `#` of a directive is not part of its word.
            keywords.insert(node.start_byte() + usize::from(parsed.text_of(node).starts_with('#')));
        }
        true
    });
    let code_pieces = |bytes: Range<usize>| {
        let keywords = &keywords;
        split_with_offsets(&text[bytes.clone()]).map(move |(offset, token)| {
            let start = bytes.start + offset;
            let highlight = if token.starts_with(|c: char| c.is_ascii_digit()) {
                Highlight::Literal
            } else if token.starts_with(char::is_alphabetic) && keywords.contains(&start) {
                Highlight::Keyword
            } else {
                Highlight::Plain
            };
            (highlight, start..start + token.len())
        })
    };

    let mut pieces = Vec::new();
    let mut code_start = 0;
    for region in &parsed.regions {
        pieces.extend(code_pieces(code_start..region.bytes.start));
        let highlight =
            if region.kind == RegionKind::Comment { Highlight::Comment } else { Highlight::Literal };
        pieces.push((highlight, region.bytes.clone()));
        code_start = region.bytes.end;
    }
    pieces.extend(code_pieces(code_start..text.len()));
    pieces
}

fn is_keyword(node: Node, language: LanguageId) -> bool {
    if node.child_count() > 0 || node.is_missing() {
        return false;
    }
    let kind = node.kind();
    // Pascal's grammar names its keywords `kBegin`, `kEnd` and so on.
    !node.is_named()
        || kind.ends_with("_type")
        || NAMED_KEYWORDS.contains(&kind)
        || (language == PASCAL && kind.starts_with('k'))
}
