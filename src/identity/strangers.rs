//! The id to keep a stranger's work under. An id stands for one person in every assignment, so a
//! platform's number must not be kept as it is where it would read as somebody else's.

use super::Roster;
use super::names::{is_number, names_differ};
use crate::model::platform::MOODLE;
use crate::model::text::shorten;
use crate::model::{AssignmentName, Author, IdHolder, NAME_BYTES, Result, StudentId};

/// From the plainest to one that is theirs alone: `12`, `moodle:12`, `moodle:12:week3`.
pub fn possible_ids(author: &Author, assignment: &AssignmentName) -> Result<Vec<StudentId>> {
    let id = &author.id;
    let platform = author.platform.as_deref().unwrap_or("other");
    let qualified = [format!("{platform}:{id}"), format!("{platform}:{id}:{assignment}")];
    let qualified = qualified.iter().map(|id| StudentId::new(shorten(id, NAME_BYTES)));
    [Ok(id.clone())].into_iter().chain(qualified).collect()
}

/// `wanted` as it is spelled already, or `None` if it is somebody else's.
/// `holders` are those who are stored under it, in any letter case.
pub fn take_id(
    author: &Author,
    wanted: &StudentId,
    holders: &[IdHolder],
    roster: &Roster,
) -> Option<StudentId> {
    if let Some(platform) = author.platform.as_deref() {
        let is_them = |holder: &IdHolder| match is_number(author.id.as_str()) {
            true => holds_own_number(holder, platform, author),
            false => !holder.is_schools || !names_differ(author.name.as_deref(), holder.name.as_deref()),
        };
        if roster.uses(wanted.as_str()) || !holders.iter().all(is_them) {
            return None;
        }
    }
    Some(usual_spelling(wanted, holders, roster))
}

fn holds_own_number(holder: &IdHolder, platform: &str, author: &Author) -> bool {
    match holder.platform.as_deref() {
        // A teacher has typed the number that the platform shows.
        None if holder.is_here && !holder.is_schools => true,
        Some(other) if other != platform => have_one_name(author.name.as_deref(), holder.name.as_deref()),
        _ => may_share_an_id(author, holder.name.as_deref()),
    }
}

/// Whether a platform's numbered author may be the person of this name who has that number elsewhere.
pub fn may_share_an_id(author: &Author, name: Option<&str>) -> bool {
    match author.platform.as_deref() {
        // Moodle's numbers differ in each assignment, so only the name can show that this is the same person.
        Some(MOODLE) => have_one_name(author.name.as_deref(), name),
        _ => !names_differ(author.name.as_deref(), name),
    }
}

fn have_one_name(a: Option<&str>, b: Option<&str>) -> bool {
    a.is_some() && b.is_some() && !names_differ(a, b)
}

/// The spelling that this assignment has for an id, or else that others have.
pub fn usual_spelling(id: &StudentId, holders: &[IdHolder], roster: &Roster) -> StudentId {
    let strangers: Vec<&IdHolder> =
        holders.iter().filter(|holder| roster.member(&holder.id).is_none()).collect();
    let here: Vec<&IdHolder> = strangers.iter().copied().filter(|holder| holder.is_here).collect();
    match if here.is_empty() { &strangers[..] } else { &here[..] } {
        [only] => only.id.clone(),
        _ => id.clone(),
    }
}
