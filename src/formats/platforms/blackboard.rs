//! Blackboard, which names a file `ASSIGNMENT_USER_attempt_TIME_FILE`, and puts a receipt beside it.

use std::collections::BTreeSet;

use super::attribution::{Attribution, shared_prefix};
use crate::model::platform::BLACKBOARD;

const ATTEMPT: &str = "_attempt_";

/// What comes before the user names.
pub fn prefix(tops: &BTreeSet<&str>, folder_name: &str) -> Option<String> {
    let before_attempt = tops.iter().filter_map(|top| Some(top.split_once(ATTEMPT)?.0)).collect();
    shared_prefix(&before_attempt, '_', folder_name)
}

pub fn read_name(top: &str, prefix: &str) -> Option<Attribution> {
    let (user, rest) = top.strip_prefix(prefix)?.split_once(ATTEMPT)?;
    let (attempt, file) = rest.split_at_checked("2026-03-02-09-15-00".len())?;
    let local_time = jiff::civil::DateTime::strptime("%Y-%m-%d-%H-%M-%S", attempt).ok()?;
    Some(Attribution {
        file_name: file.strip_prefix('_').map(String::from),
        is_receipt: file.eq_ignore_ascii_case(".txt"),
        handed_in: Some(jiff::tz::TimeZone::system().to_timestamp(local_time).ok()?),
        attempt: Some(attempt.into()),
        ..Attribution::on(BLACKBOARD, user)
    })
}

/// A receipt has a line such as `Name: Student One (s101)`.
pub fn name_in_receipt(receipt: &str) -> Option<String> {
    let line = receipt.lines().find_map(|line| line.strip_prefix("Name:"))?;
    let (name, _user) = line.rsplit_once('(')?;
    Some(name.trim().into())
}
