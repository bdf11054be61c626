//! A source file as compilers want it.

use crate::model::text::{decode, decode_lossy};

/// UTF-8 with LF line ends and no byte-order mark.
pub fn tidy(source: &[u8]) -> Vec<u8> {
    let decoded = decode(source);
    // Python decodes such a file by itself.
    let declares_encoding = decoded.split(|&byte| byte == b'\n').take(2).any(|line| {
        line.starts_with(b"#")
            && [b"coding:", b"coding="].iter().any(|mark| memchr::memmem::find(line, *mark).is_some())
    });
    if declares_encoding
        && std::str::from_utf8(&decoded).is_err()
        && memchr::memmem::find(&decoded.to_ascii_lowercase(), b"utf-8").is_none()
    {
        return decoded.into();
    }
    decode_lossy(source).replace("\r\n", "\n").replace('\r', "\n").into_bytes()
}
