//! The files that DOMjudge adds to a Kattis package.

use crate::formats::files::{DOMJUDGE_TIME_LIMIT, Entry};
use crate::formats::suites::packages::shared::take;
use crate::model::Result;
use crate::model::encoding::decode;
use crate::model::text::quote;

const SETTINGS: &str = "domjudge-problem.ini";

pub const FILES: [&str; 2] = [SETTINGS, DOMJUDGE_TIME_LIMIT];

/// In seconds. The files are taken out of `files`.
pub fn time_limit(files: &mut Vec<Entry>) -> Result<Option<f64>> {
    let in_settings = take(files, SETTINGS).map(|file| limit_in_settings(&file)).transpose()?.flatten();
    let Some(file) = take(files, DOMJUDGE_TIME_LIMIT) else { return Ok(in_settings) };
    seconds(&file, decode(&file.bytes()?).trim()).map(Some)
}

fn limit_in_settings(file: &Entry) -> Result<Option<f64>> {
    let mut limit = None;
    for (key, value) in decode(&file.bytes()?).split(['\n', '\r']).filter_map(|line| line.split_once('=')) {
        let without_comment = value.split(';').next().unwrap_or("");
        match (key.trim(), without_comment.trim().trim_matches(['\'', '"'])) {
            (_, "") => {}
            ("timelimit", value) => limit = Some(seconds(file, value)?),
            (key @ ("special_compare" | "special_run"), _) => {
                return Err(file.fault(format!(
                    "`{key}` names a program that is kept in DOMjudge; put it in the package as its output validator, and remove that line"
                )));
            }
            _ => {}
        }
    }
    Ok(limit)
}

fn seconds(file: &Entry, text: &str) -> Result<f64> {
    let seconds = text.parse().ok().filter(|seconds: &f64| seconds.is_finite());
    seconds.ok_or_else(|| {
        file.fault(format!("expected a time limit in seconds, such as 2.5, found {}", quote(text)))
    })
}
