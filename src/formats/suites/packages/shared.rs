//! Steps that several judges' layouts need.

use crate::formats::files::Entry;
use crate::formats::suites::layout::{CaseFileRole, CaseLayout, pair};
use crate::identity::names::is_number;
use crate::model::text::natural_order;

/// The digits between a prefix and a suffix, which match in any letter case.
pub fn numbered(name: &str, prefix: &str, suffix: &str) -> Option<String> {
    let name = name.to_ascii_lowercase();
    let digits = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
    is_number(digits).then(|| digits.into())
}

pub fn take(files: &mut Vec<Entry>, name: &str) -> Option<Entry> {
    files.iter().position(|file| file.name.eq_ignore_ascii_case(name)).map(|place| files.remove(place))
}

/// Pairs numbered files, in the order of their numbers and with no groups.
pub fn pair_numbered(files: Vec<Entry>, input: (&str, &str), answer: (&str, &str)) -> CaseLayout {
    let stem = |file: &Entry, (prefix, suffix)| {
        numbered(&file.name, prefix, suffix).map(|digits| format!("{}{digits}", input.0))
    };
    let mut layout = pair(files, |file| {
        stem(file, input)
            .map(|stem| (stem, CaseFileRole::Input))
            .or(stem(file, answer).map(|stem| (stem, CaseFileRole::Answer)))
    });
    layout.cases.sort_by(|a, b| natural_order(&a.name, &b.name));
    layout.cases.iter_mut().for_each(|case| case.group.clear());
    layout
}

pub fn milliseconds(seconds: f64) -> i64 {
    (seconds * 1000.0).round() as i64
}
