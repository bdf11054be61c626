//! An input or an answer of a teacher's own problem, as programs get it.

use std::io::{self, Read, Write};

use super::encoding::{binary_kind, decode_large};

const PIECE_BYTES: usize = 1 << 16;

/// Old editors end a file with it.
const CTRL_Z: u8 = 0x1A;

/// What becomes of a last line that has no line end.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LastLine {
    Ended,
    AsItIs,
}

/// Writes text as UTF-8 with LF line ends and no byte-order mark. Anything else is copied as it is, and its kind is given.
pub fn copy_clean(
    mut from: impl Read,
    to: &mut impl Write,
    last_line: LastLine,
) -> io::Result<Option<String>> {
    let mut head = Vec::new();
    from.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut head)?;
    if let Some(kind) = binary_kind(&head) {
        io::copy(&mut head.as_slice().chain(from), to)?;
        return Ok(Some(kind));
    }
    let mut text = decode_large(&head, from);
    let mut piece = Vec::new();
    let mut last = b'\n';
    while text.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut piece)? > 0 {
        if last == b'\r' || memchr::memchr2(b'\r', CTRL_Z, &piece).is_some() {
            piece.retain_mut(|byte| {
                let is_litter = *byte == CTRL_Z || (*byte == b'\n' && last == b'\r');
                last = if *byte == CTRL_Z { last } else { *byte };
                *byte = if *byte == b'\r' { b'\n' } else { *byte };
                !is_litter
            });
        } else {
            last = piece[piece.len() - 1];
        }
        to.write_all(&piece)?;
        piece.clear();
    }
    if last_line == LastLine::Ended && !matches!(last, b'\n' | b'\r') {
        to.write_all(b"\n")?;
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clean(bytes: &[u8]) -> Vec<u8> {
        let mut clean = Vec::new();
        copy_clean(bytes, &mut clean, LastLine::Ended).unwrap();
        clean
    }

    #[test]
    fn every_way_of_saving_a_text_gives_the_same_bytes() {
        let utf_16: Vec<u8> = "\u{FEFF}Hélène\r\n\r\n2".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved: [&[u8]; 5] = [
            "\u{FEFF}Hélène\n\n2".as_bytes(),
            "Hélène\r\r2\r".as_bytes(),
            b"H\xE9l\xE8ne\r\n\r\n2\r\n\x1A",
            &utf_16,
            "Hélène\n\n2\n".as_bytes(),
        ];
        for bytes in saved {
            assert_eq!(String::from_utf8_lossy(&clean(bytes)), "Hélène\n\n2\n");
        }
    }

    #[test]
    fn a_line_end_may_lie_across_two_pieces() {
        let line = "a".repeat(PIECE_BYTES - 1);
        assert!(clean(format!("{line}\r\nb").as_bytes()) == format!("{line}\nb\n").as_bytes());
    }

    #[test]
    fn nothing_is_added_to_an_empty_file_or_to_binary_data() {
        assert_eq!(clean(b""), b"");
        assert_eq!(clean(b"\x01\x02\r\n\xFF"), b"\x01\x02\r\n\xFF");
    }
}
