//! A source file as compilers want it.

use crate::model::encoding::decode;

/// UTF-8 with LF line ends and no byte-order mark.
pub fn tidy(source: &[u8]) -> String {
    let text = decode(source).replace("\r\n", "\n").replace('\r', "\n");
    let mut lines = text.split_inclusive('\n');
    let head: String = lines.by_ref().take(2).map(without_encoding_declaration).collect();
    head + &lines.collect::<String>()
}

/// Python would decode the file a second time, by a comment such as `# coding: cp1251` at its top.
fn without_encoding_declaration(line: &str) -> String {
    let is_comment = line.trim_start().starts_with('#');
    if is_comment { line.replace("coding:", "coding :").replace("coding=", "coding =") } else { line.into() }
}

pub fn is_header(file_name: &str) -> bool {
    [".h", ".hh", ".hpp", ".hxx"].iter().any(|ending| file_name.to_ascii_lowercase().ends_with(ending))
}
