//! Whether work is a hand-in that is stored already, and what may change if it is.

use jiff::Timestamp;

use crate::model::{Digest, Digester, HandIn, Origin, StoredSubmission, TimeSource, Timing};

/// Which of a student's submissions with the `same_content` a hand-in of an import is.
pub fn imported_before<'a>(
    origin: &Origin,
    timing: Timing,
    same_content: &'a [StoredSubmission],
) -> Option<&'a StoredSubmission> {
    // The same work in a new attachment is a new hand-in. Work that came with none may be this one.
    let may_be_it = |stored: &&StoredSubmission| {
        origin.attachment.is_none() || stored.attachment.is_none() || stored.attachment == origin.attachment
    };
    let likeness = |stored: &&StoredSubmission| {
        let same_attachment = stored.attachment.is_some() && stored.attachment == origin.attachment;
        let same_files = stored.fingerprint == Some(origin.fingerprint);
        let same_timing = (timing.late.is_some() && stored.timing.late == timing.late)
            || stored.timing.handed_in == timing.handed_in;
        (same_attachment, same_files, same_timing, stored.id)
    };
    same_content.iter().filter(may_be_it).max_by_key(likeness)
}

/// A student's latest submissions, which are all that work submitted singly can repeat.
pub struct LatestSubmissions {
    pub stored_last: Option<StoredSubmission>,
    /// The last to be handed in, up to the time of the new work.
    pub handed_in_last: Option<StoredSubmission>,
}

/// The stored submission that this work repeats, if any. Going back to older work counts as a new submission.
pub fn submitted_before(
    digest: Digest,
    timing: Timing,
    latest: LatestSubmissions,
) -> Option<StoredSubmission> {
    let is_same = |stored: &StoredSubmission| stored.digest == digest;
    let handed_in_last = latest.handed_in_last.filter(is_same);
    if timing.source != TimeSource::Teacher {
        return handed_in_last;
    }
    // A time that a teacher gives either picks out an earlier submission, or corrects the one that was just entered.
    let at_that_time = handed_in_last.filter(|stored| stored.timing.handed_in == timing.handed_in);
    at_that_time.or(latest.stored_last.filter(is_same))
}

/// A digest of all that a download says about lateness. It is used to recognise a download that was imported before.
pub fn download_digest<'a>(hand_ins: impl Iterator<Item = &'a HandIn>) -> Digest {
    let word = |HandIn { author, origin, late, handed_in, .. }: &HandIn| {
        // The time is left out for an attachment, whose name identifies the attempt. A worksheet's time can change.
        let time = if origin.attachment.is_some() { None } else { handed_in.map(|time| time.to_string()) };
        let late = late.map(|late| if late { "late" } else { "on time" }).or(time.as_deref());
        let parts =
            [author.platform.as_deref(), Some(author.id.as_str()), origin.attachment.as_deref(), late];
        parts.map(|part| part.unwrap_or_default().to_owned())
    };
    let mut words: Vec<_> = hand_ins.map(word).collect();
    words.sort();
    let mut digester = Digester::default();
    words.iter().flatten().for_each(|part| _ = digester.add(part));
    digester.finish()
}

/// What a repeat does to the hand-in time of the work that it repeats.
#[derive(Debug, PartialEq, Eq)]
pub enum Retiming {
    Keep,
    Change(Timing),
    /// Work cannot have been handed in after the judge had it, which was at this time.
    HadItBy(Timestamp),
}

/// The stored work has the time `old`, and reached the judge at `received`. `is_late` is how it counts now.
pub fn retiming(
    old: Timing,
    received: Timestamp,
    is_late: bool,
    new: Timing,
    is_new_download: bool,
) -> Retiming {
    let is_earlier = new.handed_in < old.handed_in;
    let changed = match (new.source, old.source) {
        _ if new.source < old.source => None,
        (TimeSource::Arrival | TimeSource::Student, _) => None,
        (TimeSource::Platform, _) if !is_new_download => None,
        (TimeSource::Platform, TimeSource::Platform) => new.late.map(|_| Timing { late: new.late, ..old }),
        // The judge saw this work arrive, so a platform can only show that it was handed in sooner.
        (TimeSource::Platform, _) => match new.late {
            Some(late) => (is_late && !late).then_some(Timing { handed_in: old.handed_in, ..new }),
            None => is_earlier.then_some(new),
        },
        // A folder that is graded again for its latecomers must not make the others late.
        (TimeSource::Class, TimeSource::Class) => is_earlier.then_some(new),
        _ if new.handed_in > received.max(old.handed_in) => return Retiming::HadItBy(received),
        _ => Some(new),
    };
    changed.filter(|changed| *changed != old).map_or(Retiming::Keep, Retiming::Change)
}
