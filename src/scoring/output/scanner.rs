//! Reads an output a word at a time.

use std::io::{self, BufRead};

/// A longer word is compared a part at a time, and is never taken for a number.
pub const PART_BYTES: usize = 4096;

pub fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0B
}

/// Reads words, and holds only a part of one.
pub struct Scanner<R> {
    reader: R,
    pub line: u64,
    pub part: Vec<u8>,
    /// The white space between the word and whatever precedes it on its line, up to `PART_BYTES`.
    pub gap: Vec<u8>,
}

impl<R: BufRead> Scanner<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, line: 1, part: Vec::new(), gap: Vec::new() }
    }

    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.reader.fill_buf()?.first().copied())
    }

    /// Up to `most` bytes of what is buffered. Gives how many.
    pub fn skip_space(&mut self, most: usize) -> io::Result<usize> {
        let mut skipped = 0;
        for &byte in self.reader.fill_buf()?.iter().take(most).take_while(|&&byte| is_space(byte)) {
            self.line += u64::from(byte == b'\n');
            match byte {
                b'\n' => self.gap.clear(),
                _ if byte == b'\r' || self.gap.len() == PART_BYTES => {}
                _ => self.gap.push(byte),
            }
            skipped += 1;
        }
        self.reader.consume(skipped);
        Ok(skipped)
    }

    /// Reads its first part. False at the end.
    pub fn next_word(&mut self) -> io::Result<bool> {
        self.gap.clear();
        while self.skip_space(usize::MAX)? > 0 {}
        self.next_part()?;
        Ok(!self.part.is_empty())
    }

    pub fn next_part(&mut self) -> io::Result<()> {
        self.part.clear();
        loop {
            let buffered = self.reader.fill_buf()?;
            let length = buffered
                .iter()
                .take(PART_BYTES - self.part.len())
                .take_while(|&&byte| !is_space(byte))
                .count();
            let may_go_on = length == buffered.len() && length > 0;
            self.part.extend_from_slice(&buffered[..length]);
            self.reader.consume(length);
            if !may_go_on {
                return Ok(());
            }
        }
    }
}
