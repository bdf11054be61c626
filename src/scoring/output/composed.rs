//! Reads a text in Unicode's composed form, so that `é` is the same however it was typed.

use std::io::{self, BufRead, Read};

use unicode_normalization::UnicodeNormalization;

pub const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// A text with no ASCII in so many bytes is cut between any two characters.
const LONGEST_HELD: usize = 1 << 20;

/// It leaves out every byte-order mark, and passes on bytes that are not UTF-8.
pub struct Composed<R> {
    reader: R,
    /// What the next characters may yet combine with.
    held: Vec<u8>,
    ready: io::Cursor<Vec<u8>>,
}

impl<R: BufRead> Composed<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, held: Vec::new(), ready: io::Cursor::default() }
    }

    /// The next stretch that nothing after it can change. It is empty only at the end.
    fn next_stretch(&mut self) -> io::Result<Vec<u8>> {
        loop {
            let piece = self.reader.fill_buf()?;
            let is_too_long = self.held.len() > LONGEST_HELD;
            let begins_afresh = |byte: &u8| byte.is_ascii() || (is_too_long && byte & 0xC0 != 0x80);
            let cut = if piece.is_empty() { Some(0) } else { piece.iter().rposition(begins_afresh) };
            let cut = cut.map(|cut| self.held.len() + cut);
            let length = piece.len();
            self.held.extend_from_slice(piece);
            self.reader.consume(length);
            if let Some(cut) = cut.filter(|&cut| cut > 0 || length == 0) {
                let rest = self.held.split_off(cut);
                return Ok(std::mem::replace(&mut self.held, rest));
            }
        }
    }
}

fn compose(bytes: Vec<u8>) -> Vec<u8> {
    if bytes.is_ascii() {
        return bytes;
    }
    let mut composed = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        composed.extend(String::from_iter(chunk.valid().replace(BYTE_ORDER_MARK, "").nfc()).bytes());
        composed.extend(chunk.invalid());
    }
    composed
}

impl<R: BufRead> BufRead for Composed<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.ready.fill_buf()?.is_empty() {
            let stretch = self.next_stretch()?;
            if stretch.is_empty() {
                break;
            }
            self.ready = io::Cursor::new(compose(stretch));
        }
        self.ready.fill_buf()
    }

    fn consume(&mut self, bytes: usize) {
        self.ready.consume(bytes);
    }
}

impl<R: BufRead> Read for Composed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.ready.read(buffer)
    }
}
