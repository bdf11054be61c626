//! The limits on how often a student may do something.

use jiff::{SignedDuration, Timestamp};

use crate::model::text::count;
use crate::model::{Error, Result};

pub const MINUTE: SignedDuration = SignedDuration::from_secs(60);

/// Refuses one more of `what` if there have been `most` in the last minute. `recent` has their times, oldest first.
pub fn check_rate(what: &str, most: usize, recent: &[Timestamp], now: Timestamp) -> Result<()> {
    let Some(oldest) = recent.len().checked_sub(most).map(|place| recent[place]) else { return Ok(()) };
    let wait = count((oldest + MINUTE).duration_since(now).as_secs() + 1, "second");
    Err(Error::limit(format!(
        "you have reached the limit on {what}, which is {most} a minute; try again in {wait}"
    )))
}
