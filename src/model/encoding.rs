//! The one place where the bytes of people's files become text.

use std::borrow::Cow;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The detector is quick on ASCII and slow after it, so it sees only this much more.
const DETECTED_BYTES: usize = 1 << 16;

/// The detector takes a country's domain as a hint. This one settles close calls for Windows-1252.
const WESTERN_EUROPE: &[u8] = b"uk";

/// The text of a whole file, without its byte-order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_of(bytes, true).decode(bytes);
    match text {
        Cow::Borrowed(text) => without_ctrl_z(text).into(),
        Cow::Owned(text) => without_ctrl_z(&text).to_owned().into(),
    }
}

fn encoding_of(bytes: &[u8], is_whole: bool) -> &'static Encoding {
    let ascii_bytes = Encoding::ascii_valid_up_to(bytes);
    // Making a detector takes longer than solving a short case.
    if ascii_bytes == bytes.len() {
        return encoding_rs::UTF_8;
    }
    let sample = &bytes[..bytes.len().min(ascii_bytes + DETECTED_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, is_whole && sample.len() == bytes.len());
    detector.guess(Some(WESTERN_EUROPE), Utf8Detection::Allow)
}

/// Like [`decode`], for a file that may be too large to hold. It begins with `head`.
pub fn decode_large(head: &[u8], rest: impl Read) -> impl Read {
    let encoding = Some(encoding_of(head, false));
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .strip_bom(true)
        .build(head.chain(rest))
}

/// UTF-8 from a stream that is UTF-8, or UTF-16 with a byte-order mark.
pub fn decode_stream(stream: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream)
}

/// Old editors end a file with it.
fn without_ctrl_z(text: &str) -> &str {
    text.trim_ascii_end().strip_suffix('\x1a').unwrap_or(text)
}

/// Says what a file is, if it is plainly not text.
pub fn binary_kind(bytes: &[u8]) -> Option<String> {
    let head = &bytes[..bytes.len().min(4096)];
    let has_control_bytes = decode(head).contains(|c| matches!(c, '\0'..='\x08'));
    let is_half_zeros = || head.as_chunks().0.iter().all(|[first, second]| (*first == 0) != (*second == 0));
    let kind = match infer::get(bytes).map(|kind| kind.extension()) {
        Some("pdf") => "a PDF document",
        Some("rtf") => "a rich-text (RTF) document",
        Some("png") => "a PNG image",
        Some("gz") => "a gzip archive",
        Some("elf") => "a compiled program",
        Some("zip" | "docx" | "xlsx" | "pptx") => "a zip archive or an Office document",
        Some("doc" | "xls" | "ppt" | "msi") => "an old Office document",
        // Other signatures, such as BM for a bitmap, may well begin a text.
        _ if !has_control_bytes => return None,
        _ if head.len() >= 4 && is_half_zeros() => "UTF-16 without a byte-order mark",
        Some(extension) => return Some(format!("a .{extension} file")),
        None => "binary data",
    };
    Some(kind.into())
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn a_roster_reads_the_same_in_the_encodings_that_spreadsheets_save() {
        for (name, encoding) in [
            ("Élève Hélène", WINDOWS_1252),
            ("Niño Dos", WINDOWS_1252),
            ("Ученик Один", WINDOWS_1251),
            ("生徒いち", SHIFT_JIS),
            ("Uczeń Piąty", UTF_8),
        ] {
            let roster = format!("id,name\ns101,{name}\n");
            assert_eq!(decode(&encoding.encode(&roster).0), roster);
        }
    }

    #[test]
    fn a_character_that_is_cut_by_the_sample_is_still_utf_8() {
        let text = format!("é{}", "€".repeat(DETECTED_BYTES));
        assert!(decode(text.as_bytes()) == text);
    }

    #[test]
    fn text_that_begins_like_a_signature_is_text() {
        assert_eq!(binary_kind(b"BM = 3\nMZ = 4\n"), None);
        assert_eq!(binary_kind(b"7z\xBC\xAF\x27\x1C\0\x04").as_deref(), Some("a .7z file"));
    }
}
