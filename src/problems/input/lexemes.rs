//! Splits UTF-8 into numbers, punctuation, line breaks and other words.

use std::ops::Range;

/// One piece of an input's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lexeme {
    Number(i64),
    /// An integer outside the signed 64-bit range.
    Overflow,
    Comma,
    Semicolon,
    Break,
    Word,
}

/// Goes through a text, a [`Lexeme`] at a time.
pub struct Lexemes<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Lexemes<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    /// The width in bytes of the blank at the cursor, or 0.
    #[inline]
    fn blank(&self) -> usize {
        match self.text[self.at..] {
            [b' ' | b'\t' | 0x0B | 0x0C, ..] => 1,
            [0x80..=0xFF, ..] => {
                first_char(&self.text[self.at..]).filter(|c| c.is_whitespace()).map_or(0, char::len_utf8)
            }
            _ => 0,
        }
    }

    fn at_word_end(&self) -> bool {
        matches!(self.text.get(self.at), None | Some(b'\n' | b'\r' | b',' | b';')) || self.blank() > 0
    }

    fn word(&mut self) -> Lexeme {
        let start = self.at;
        while !self.at_word_end() {
            self.at += first_char(&self.text[self.at..]).map_or(1, char::len_utf8);
        }
        any_number(&self.text[start..self.at])
    }
}

impl Iterator for Lexemes<'_> {
    type Item = (Lexeme, Range<usize>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        while let width @ 1.. = self.blank() {
            self.at += width;
        }
        let start = self.at;
        if let Some((value, length)) = plain_number(&self.text[start..]) {
            self.at += length;
            return Some((Lexeme::Number(value), start..self.at));
        }
        let (lexeme, width) = match self.text[start..] {
            [] => return None,
            [b'\r', b'\n', ..] => (Lexeme::Break, 2),
            [b'\r' | b'\n', ..] => (Lexeme::Break, 1),
            [b',', ..] => (Lexeme::Comma, 1),
            [b';', ..] => (Lexeme::Semicolon, 1),
            _ => (self.word(), 0),
        };
        self.at += width;
        Some((lexeme, start..self.at))
    }
}

pub fn first_char(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// The fast path: up to 19 digits, perhaps after a minus, and then plain white space.
#[inline]
fn plain_number(text: &[u8]) -> Option<(i64, usize)> {
    let sign = usize::from(text.first() == Some(&b'-'));
    let (mut magnitude, mut end) = match text[sign..].first_chunk().copied().and_then(eight_digits) {
        Some(head) => (head, sign + 8),
        None => (0, sign),
    };
    loop {
        match *text.get(end)? {
            digit @ b'0'..=b'9' if end - sign < 19 => magnitude = magnitude * 10 + u64::from(digit - b'0'),
            b' ' | b'\n' | b'\r' | b'\t' if end > sign => {
                // A branch on the sign would be mispredicted half the time.
                return Some((i64::try_from(magnitude).ok()? * (1 - 2 * sign as i64), end));
            }
            _ => return None,
        }
        end += 1;
    }
}

/// Reads all eight at once, by joining neighbours into pairs, fours and then one number.
#[inline]
fn eight_digits(bytes: [u8; 8]) -> Option<u64> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(bytes) ^ (EACH * u64::from(b'0'));
    if (digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xF0) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some((fours & 0xFFFF) * 10_000 + (fours >> 32))
}

fn any_number(word: &[u8]) -> Lexeme {
    // Some spreadsheets quote every cell.
    let (negative, digits) = match word {
        [b'"', cell @ .., b'"'] | cell => match cell {
            [b'-', digits @ ..] | [0xE2, 0x88, 0x92, digits @ ..] => (true, digits),
            [b'+', digits @ ..] | digits => (false, digits),
        },
    };
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Lexeme::Word;
    }
    let sign = if negative { -1 } else { 1 };
    let append = |value: i64, digit: &u8| value.checked_mul(10)?.checked_add(sign * i64::from(digit - b'0'));
    digits.iter().try_fold(0, append).map_or(Lexeme::Overflow, Lexeme::Number)
}
