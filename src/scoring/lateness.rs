//! Whether work is late, and what the late penalty leaves of its score.

use crate::model::{Attempt, OwnTimes, Points, SubmissionKind, Timing};

/// A whole score, in hundredths of a percent.
pub(super) const WHOLE: i128 = 10_000;

/// `None` if the work is on time, and 0 if a platform says that it is late but not by how much.
pub fn seconds_late(timing: Timing, times: &OwnTimes) -> Option<i64> {
    if let Some(late) = timing.late {
        // The platform knows nothing of an extension here. The work was handed in no later than it came.
        let is_excused = times.extension.is_some_and(|extension| timing.handed_in <= extension);
        return (late && !is_excused).then_some(0);
    }
    let deadline = times.due.filter(|deadline| timing.handed_in > *deadline)?;
    Some((timing.handed_in.as_second() - deadline.as_second()).max(1))
}

/// A submission for practice is never late.
pub fn attempt_lateness(attempt: &Attempt, times: &OwnTimes) -> Option<i64> {
    if attempt.kind == SubmissionKind::Practice { None } else { seconds_late(attempt.timing, times) }
}

/// The share of its score that a penalty of this percentage leaves, out of [`WHOLE`].
pub(super) fn share_kept(penalty: Points) -> i128 {
    WHOLE - i128::from(penalty.hundredths())
}

pub(super) fn after_penalty(score: Points, share_kept: i128) -> Points {
    score.share(share_kept, WHOLE)
}
