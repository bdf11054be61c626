//! Recognises the files whose tests call a program's functions. Only a teacher's own problem has a use for them.

use regex_lite::Regex;

use crate::formats::files::Entry;
use crate::model::encoding::decode;

/// The folders of a plain problem that hold programs, and so no tests.
pub const PROGRAM_FOLDERS: [&str; 4] = ["include/", "starter/", "submissions/", "solution/"];

fn is_among_programs(file: &Entry) -> bool {
    PROGRAM_FOLDERS.iter().any(|folder| file.name.to_lowercase().starts_with(folder))
}

/// `calls.txt`, to which Notepad may have added a second `.txt`.
pub fn is_a_table_of_calls(file: &Entry) -> bool {
    ["calls.txt", "calls.txt.txt"].contains(&file.base().to_lowercase().as_str()) && !is_among_programs(file)
}

/// A unittest, pytest or JUnit file. A helper may be named like one, but has no tests in it.
pub fn is_a_test_file(file: &Entry) -> bool {
    let Some(content) = sign_of_tests(file.base()).filter(|_| !is_among_programs(file)) else { return false };
    file.read().ok().is_none_or(|bytes| matches(content, &decode(&bytes).replace('\r', "\n")))
}

/// The same for a file that has only been typed.
pub fn is_named_and_written_as_tests(file_name: &str, text: &str) -> bool {
    sign_of_tests(file_name).is_some_and(|content| matches(content, text))
}

/// If a file's name is that of a test file, the pattern that its tests have.
fn sign_of_tests(file_name: &str) -> Option<&'static str> {
    let (name, content) = match file_name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "py" => (r"(?i)^tests?(?:_.*)?\.py$|_tests?\.py$", r"(?m)^\s*(?:async )?def test|^class \w+\(.*Test"),
        "java" => (
            r"^Test.*\.java$|Test(?:s|Case)?\.java$",
            r"@(?:[\w.]+\.)?(?:\w*Test|TestFactory)\b|\bextends \w*Test",
        ),
        _ => return None,
    };
    matches(name, file_name).then_some(content)
}

fn matches(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text))
}
