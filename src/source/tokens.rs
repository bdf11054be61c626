//! The words and punctuation marks of a file, outside its comments and literals.
//!
//! These are split from the text, not taken from the tree's leaves, because a parser that is recovering from an error
//! may skip or merge them.

use std::ops::Range;

use super::regions::{Region, RegionKind};

/// The token that stands for any literal.
pub const LITERAL: &str = "\"\"";

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Whether a token is a name, a keyword or a number.
pub fn is_word(token: &str) -> bool {
    token.starts_with(is_word_char)
}

/// Splits code into words and single other characters, each with its offset. White space is included.
pub fn split_with_offsets(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end;
        let rest = &code[start..];
        let first = rest.chars().next()?;
        end += rest.find(|c| !is_word_char(c)).unwrap_or(rest.len()).max(first.len_utf8());
        Some((start, &code[start..end]))
    })
}

/// Splits code into words and single punctuation marks.
pub fn split_tokens(code: &str) -> Vec<&str> {
    split_with_offsets(code).map(|(_, token)| token).filter(|token| !token.trim().is_empty()).collect()
}

/// The tokens of one file.
pub struct TokenList<'a> {
    source: &'a str,
    texts: Vec<&'a str>,
    offsets: Vec<usize>,
    /// The index of the first token on each line that has any.
    line_starts: Vec<usize>,
    is_at_line_start: bool,
}

impl<'a> TokenList<'a> {
    /// After a missing quote nobody can tell strings from code, so all literals of such a file are read as code.
    pub fn new(source: &'a str, regions: &[Region]) -> Self {
        let mut tokens = Self {
            source,
            texts: Vec::new(),
            offsets: Vec::new(),
            line_starts: Vec::new(),
            is_at_line_start: true,
        };
        let lacks_a_quote =
            regions.iter().any(|region| region.kind == RegionKind::Literal && !region.is_closed);
        let mut code_start = 0;
        for region in regions {
            let is_literal = region.kind == RegionKind::Literal;
            if !region.is_closed || (is_literal && lacks_a_quote) {
                continue;
            }
            tokens.add_code(code_start..region.bytes.start);
            if is_literal {
                tokens.add(LITERAL, region.bytes.start);
            }
            code_start = region.bytes.end;
        }
        tokens.add_code(code_start..source.len());
        tokens
    }

    fn add_code(&mut self, bytes: Range<usize>) {
        for (offset, text) in split_with_offsets(&self.source[bytes.clone()]) {
            if text == "\n" {
                self.is_at_line_start = true;
            } else if !text.starts_with(char::is_whitespace) {
                self.add(text, bytes.start + offset);
            }
        }
    }

    fn add(&mut self, text: &'a str, offset: usize) {
        if std::mem::take(&mut self.is_at_line_start) {
            self.line_starts.push(self.texts.len());
        }
        self.texts.push(text);
        self.offsets.push(offset);
    }

    pub fn all(&self) -> &[&'a str] {
        &self.texts
    }

    /// The token at an index, or an empty string past the end.
    pub fn get(&self, index: usize) -> &'a str {
        self.texts.get(index).copied().unwrap_or("")
    }

    /// The token before an index, or an empty string at the start.
    pub fn before(&self, index: usize) -> &'a str {
        index.checked_sub(1).map_or("", |previous| self.get(previous))
    }

    /// Where a token starts in the file. Past the last token, this is the file's length.
    pub fn offset(&self, index: usize) -> usize {
        self.offsets.get(index).copied().unwrap_or(self.source.len())
    }

    /// The tokens that start within these bytes of the file.
    pub fn within(&self, bytes: Range<usize>) -> &[&'a str] {
        &self.texts[self.index_at(bytes.start)..self.index_at(bytes.end)]
    }

    /// The index of the first token that starts at or after this byte.
    pub fn index_at(&self, byte: usize) -> usize {
        self.offsets.partition_point(|&offset| offset < byte)
    }

    /// Whether these tokens appear one after another.
    pub fn contains(&self, sequence: &[&str]) -> bool {
        self.texts.windows(sequence.len()).any(|window| window == sequence)
    }

    /// The indexes of the tokens on each line that has any.
    pub fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        let ends = self.line_starts.iter().copied().skip(1).chain([self.texts.len()]);
        self.line_starts.iter().zip(ends).map(|(&start, end)| start..end)
    }

    pub fn starts_line(&self, index: usize) -> bool {
        self.line_starts.binary_search(&index).is_ok()
    }

    /// Whether a token is in the first column of its line.
    pub fn is_unindented(&self, index: usize) -> bool {
        let before = &self.source[..self.offset(index)];
        before.is_empty() || before.ends_with('\n')
    }
}
