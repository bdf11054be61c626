//! Reads the integers of an input, and how they are laid out in rows.

use std::ops::{Range, RangeInclusive};

use super::commas::{self, CommaFault};
use super::lexemes::{Lexeme, Lexemes, first_char};
use super::{Fault, Shape};
use crate::model::text::quote;
use crate::problems::MOST_CREATURES;

/// No problem takes more, so the rest are only counted.
const MOST_KEPT: usize = 1 + 6 * MOST_CREATURES as usize;

/// A line that has numbers, and how many.
#[derive(Clone, Copy)]
pub struct NumberRow {
    pub line: u32,
    pub length: u32,
}

/// An input's numbers, before it is known which problem they are for.
#[derive(Default)]
pub struct Numbers {
    pub values: Vec<i64>,
    pub rows: Vec<NumberRow>,
    pub total: usize,
    /// The title lines above the data.
    pub skipped: Option<RangeInclusive<u32>>,
    /// A comma that may be inside a number. It is reported as the cause if the count of numbers is wrong.
    pub doubt: Option<Fault>,
    /// The byte where the data starts.
    start: usize,
}

impl Numbers {
    pub fn read(text: &[u8]) -> Result<Self, Fault> {
        let mut numbers = Self::default();
        numbers.fill(text).map(|()| numbers)
    }

    pub fn shape(&self) -> Shape {
        let first = self.rows.first().copied().unwrap_or(NumberRow { line: 1, length: 0 });
        Shape {
            total: self.total,
            rows: self.rows.len(),
            first_value: self.values.first().copied().unwrap_or(0),
            first_line: first.line,
            first_row_length: first.length as usize,
        }
    }

    /// The byte where a number starts.
    pub fn offset_of(&self, text: &[u8], index: usize) -> usize {
        let mut numbers =
            Lexemes::new(text, self.start).filter(|(lexeme, _)| matches!(lexeme, Lexeme::Number(_)));
        numbers.nth(index).map_or(self.start, |(_, span)| span.start)
    }

    fn fill(&mut self, text: &[u8]) -> Result<(), Fault> {
        let (line, first_title) = self.skip_titles(text);
        let mut row = NumberRow { line, length: 0 };
        let mut line_start = self.start;
        let mut punctuated = false;
        let end = (Lexeme::Break, text.len()..text.len());
        for (lexeme, span) in Lexemes::new(text, self.start).chain([end]) {
            match lexeme {
                Lexeme::Number(value) => {
                    if self.total < MOST_KEPT {
                        self.values.push(value);
                    }
                    self.total += 1;
                    row.length += 1;
                }
                Lexeme::Comma | Lexeme::Semicolon => punctuated = true,
                Lexeme::Break => {
                    if punctuated {
                        self.check_commas(text, line_start)?;
                    }
                    if row.length > 0 && self.total <= MOST_KEPT {
                        self.rows.push(row);
                    }
                    row = NumberRow { line: row.line.saturating_add(1), length: 0 };
                    line_start = span.end;
                    punctuated = false;
                }
                Lexeme::Word => return Err(unexpected(text, span, "an integer")),
                Lexeme::Overflow => {
                    return Err(unexpected(text, span, "an integer within the signed 64-bit range"));
                }
            }
        }
        match first_title {
            _ if self.total > 0 => Ok(()),
            Some(word) => Err(unexpected(text, word, "an integer")),
            None => Err(Fault::new("the input is empty".into())),
        }
    }

    /// Moves `start` past the titles. Gives the line there, and the first title's first word.
    fn skip_titles(&mut self, text: &[u8]) -> (u32, Option<Range<usize>>) {
        let mut line = 1u32;
        let mut in_title = false;
        let mut first_word = None;
        for (lexeme, span) in Lexemes::new(text, 0) {
            match lexeme {
                Lexeme::Break => {
                    line = line.saturating_add(1);
                    in_title = false;
                    self.start = span.end;
                }
                _ if in_title => self.start = span.end,
                Lexeme::Comma | Lexeme::Semicolon => {}
                Lexeme::Word if starts_a_title(&text[span.clone()]) => {
                    in_title = true;
                    self.start = span.end;
                    self.skipped = Some(self.skipped.as_ref().map_or(line, |lines| *lines.start())..=line);
                    first_word.get_or_insert(span);
                }
                _ => break,
            }
        }
        (line, first_word)
    }

    fn check_commas(&mut self, text: &[u8], line_start: usize) -> Result<(), Fault> {
        const WHOLE: &str = "an integer with no comma inside it";
        match commas::check_line(text, line_start) {
            Some(CommaFault::EmptyCell(at)) => {
                return Err(Fault::at(text, at, "expected an integer, found an empty cell".into()));
            }
            Some(CommaFault::OneNumber(span)) => return Err(unexpected(text, span, WHOLE)),
            Some(CommaFault::MaybeOneNumber(span)) if self.doubt.is_none() => {
                self.doubt = Some(unexpected(text, span, WHOLE));
            }
            _ => {}
        }
        Ok(())
    }
}

fn starts_a_title(word: &[u8]) -> bool {
    let word = word.strip_prefix(b"\"").unwrap_or(word);
    first_char(word).is_some_and(|c| c == '#' || c.is_alphabetic())
}

fn unexpected(text: &[u8], span: Range<usize>, expected: &str) -> Fault {
    let found = String::from_utf8_lossy(&text[span.start..span.end.min(span.start + 100)]);
    Fault::at(text, span.start, format!("expected {expected}, found {}", quote(&found)))
}
