//! What a new roster means for the work that an assignment has already.

use std::collections::HashMap;

use super::names::{is_number, names_differ};
use super::{Resolver, Roster};
use crate::model::{Author, KnownAuthor, Member, StudentId};

/// A change in who some work belongs to.
#[derive(Debug)]
pub enum Rematch {
    /// Everything that is stored under `from` belongs to the roster's student `to`. The two may be the same id.
    Claimed { from: StudentId, to: StudentId, by_account: bool },
    /// A stranger's id is now somebody else's on the roster, so they need another.
    Displaced(KnownAuthor),
    /// The roster now gives this author's account to `to`, so the earlier match was a mistake.
    Corrected { author: KnownAuthor, to: StudentId },
}

/// `students` are all who have anything in the assignment. A match that an earlier roster made holds.
pub fn rematch(old: &Roster, new: &Roster, authors: &[KnownAuthor], students: &[StudentId]) -> Vec<Rematch> {
    let resolver = Resolver::new(new, authors.iter().cloned());
    let mut authors_of: HashMap<&StudentId, Vec<&KnownAuthor>> = HashMap::new();
    for known in authors {
        authors_of.entry(&known.student).or_default().push(known);
    }

    let mut changes = Vec::new();
    for student in students {
        let authors = authors_of.get(student).map_or(&[][..], Vec::as_slice);
        let was_listed = old.member(student).is_some() || authors.iter().any(|known| known.matched);
        let account =
            authors.iter().find(|known| known.author.platform.is_some() || known.author.name.is_some());
        let claimed = |member: &Member, by_account| Rematch::Claimed {
            from: student.clone(),
            to: member.id.clone(),
            by_account,
        };
        match (was_listed, account) {
            (true, _) => {
                let corrections: Vec<_> = authors
                    .iter()
                    .filter_map(|&known| Some((known, listed_for(known, &resolver, new)?)))
                    .collect();
                // A student who has gone, and whose account a newcomer has, has only changed their id.
                let newcomer = corrections
                    .iter()
                    .map(|(_, member)| *member)
                    .find(|member| old.member(&member.id).is_none());
                let has_left = new.member(student).is_none();
                let successor =
                    if has_left { under_another_id(student, old, new).or(newcomer) } else { None };
                match successor {
                    Some(member) => changes.push(claimed(member, false)),
                    None => changes.extend(corrections.into_iter().map(|(known, member)| {
                        Rematch::Corrected { author: known.clone(), to: member.id.clone() }
                    })),
                }
            }
            (false, Some(&known)) => match resolver.by_account(&known.author) {
                Some(member) => changes.push(claimed(member, true)),
                None if new.with_id(student.as_str()).is_some() => {
                    changes.push(Rematch::Displaced(known.clone()))
                }
                None => {}
            },
            (false, None) => {
                changes.extend(resolver.by_text(student.as_str()).map(|member| claimed(member, false)))
            }
        }
    }
    changes
}

/// A student who has left the roster is never looked for by name, or by a platform's number.
fn under_another_id<'a>(student: &StudentId, old: &Roster, new: &'a Roster) -> Option<&'a Member> {
    let id = student.as_str();
    let old_name = old.member(student).and_then(|member| member.name.as_deref());
    let by_alias = match is_number(id) {
        true => new.with_school_alias(id).filter(|member| !names_differ(old_name, member.name.as_deref())),
        false => new.with_alias(id),
    };
    new.with_id(id).or(by_alias)
}

/// The student to whom the roster gives this author's account, if that is not the one who has its work.
fn listed_for<'a>(known: &KnownAuthor, resolver: &Resolver<'a>, roster: &'a Roster) -> Option<&'a Member> {
    let listed = match &known.author {
        Author { platform: Some(_), .. } => resolver.listed_account(&known.author),
        Author { id, .. } if is_number(id.as_str()) || roster.with_id(id.as_str()).is_some() => None,
        Author { id, .. } => roster.with_alias(id.as_str()),
    };
    listed.filter(|member| member.id != known.student)
}
