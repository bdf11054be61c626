//! What a roster that is Moodle's worksheet adds to a Moodle download: who is in each group, when work came,
//! and who has an extension.

use jiff::Timestamp;

use super::Roster;
use super::names::names_differ;
use crate::model::platform::{ANONYMOUS_ON_MOODLE, MOODLE, bare_id};
use crate::model::{Author, HandIn, Member, StudentId};

/// A group's hand-in becomes one for each member. Any other stays one.
pub fn with_worksheet(hand_in: HandIn, roster: &Roster) -> Vec<HandIn> {
    let Author { id, name, platform } = &hand_in.author;
    if platform.as_deref() != Some(MOODLE) {
        return vec![hand_in];
    }
    let members = name.as_deref().map(|name| roster.in_group(name)).unwrap_or_default();
    if members.is_empty() {
        // Each assignment has its own numbers, so another's worksheet gives no time.
        let listed = roster.on_platform(MOODLE, id.as_str());
        let own = listed.filter(|member| !names_differ(name.as_deref(), member.name.as_deref()));
        return vec![HandIn {
            handed_in: hand_in.handed_in.or(own.and_then(|member| member.handed_in)),
            ..hand_in
        }];
    }
    let of_member = |member: &&Member| {
        // A class keeps its list all term, and a group's number does not show which assignment that is from.
        let handed_in = if roster.is_a_class() { None } else { member.handed_in };
        HandIn { author: as_participant(member), handed_in, ..hand_in.clone() }
    };
    members.iter().map(of_member).collect()
}

/// The extension that the worksheet shows for a student. `platform_time` is what [`with_worksheet`] gave their work.
pub fn extension(
    student: &StudentId,
    platform_time: Option<Timestamp>,
    roster: &Roster,
) -> Option<Timestamp> {
    let member = roster.member(student)?;
    // A class keeps its list all term, so its row is about this assignment only if it gave the work its time.
    let is_dated_by_row = platform_time.is_some() && platform_time == member.handed_in;
    if roster.is_a_class() && !is_dated_by_row { None } else { member.extension }
}

/// The author always has a name, so that they can be told apart from a group that has the same number.
fn as_participant(member: &Member) -> Author {
    let alias = member.aliases.iter().find(|alias| alias.platform == MOODLE);
    let Some(id) = alias.and_then(|alias| StudentId::new(bare_id(&alias.id)).ok()) else {
        return member.id.clone().into();
    };
    let name = member.name.clone().unwrap_or(format!("{ANONYMOUS_ON_MOODLE} {id}"));
    Author { id, name: Some(name), platform: Some(MOODLE.into()) }
}
