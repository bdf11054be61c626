//! Finds the one student that an id or a name stands for.

use std::collections::HashMap;

use crate::model::text::quote;
use crate::model::{Author, Error, Member, Result, StudentId};

#[derive(Clone, Default)]
pub struct Roster {
    members: Vec<Member>,
    /// By how the text was meant and its folded form. `None` if it fits more than one student.
    known: HashMap<(Meant, String), Option<usize>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Meant {
    ExactId,
    Id,
    On(String),
    AnyAlias,
    Name,
}

/// A name's letters in both orders, since `Given Family`, `Family, Given` and Canvas's `familygiven` are one name.
fn name_keys(name: &str) -> [String; 2] {
    let letters =
        |text: &str| text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let turned = name.split_once(',').or_else(|| name.trim().rsplit_once(' '));
    [letters(name), turned.map_or_else(|| letters(name), |(first, last)| letters(last) + &letters(first))]
}

fn same_name(a: &str, b: &str) -> bool {
    name_keys(a).iter().any(|key| !key.is_empty() && name_keys(b).contains(key))
}

/// A platform's number for one student may be the school's number for another.
fn is_somebody_else(author: &Author, member: &Member) -> bool {
    // Canvas drops accented letters from the names in its downloads.
    let plain = |name: &str| name.replace(|c: char| !c.is_ascii(), "");
    let names = author.name.as_deref().zip(member.name.as_deref());
    author.id.as_str().bytes().all(|byte| byte.is_ascii_digit())
        && names.is_some_and(|(a, b)| !same_name(a, b) && !same_name(&plain(a), &plain(b)))
}

impl Roster {
    /// Refuses a roster on which one id stands for two students.
    pub fn new(members: Vec<Member>) -> Result<Self> {
        let mut known: HashMap<_, Option<usize>> = HashMap::new();
        for (place, member) in members.iter().enumerate() {
            let mut keys =
                vec![(Meant::ExactId, member.id.to_string()), (Meant::Id, member.id.as_str().to_lowercase())];
            for alias in &member.aliases {
                keys.extend(
                    [Meant::On(alias.platform.clone()), Meant::AnyAlias]
                        .map(|meant| (meant, alias.id.trim_start_matches("Participant ").to_lowercase())),
                );
            }
            keys.extend(member.name.iter().flat_map(|name| name_keys(name)).map(|key| (Meant::Name, key)));
            for key in keys {
                let only = known.entry(key.clone()).or_insert(Some(place));
                match key {
                    _ if *only == Some(place) => {}
                    (Meant::ExactId, id) => {
                        return Err(Error::invalid("roster", format!("the roster has {} twice", quote(&id))));
                    }
                    (Meant::On(platform), id) => {
                        return Err(Error::invalid(
                            "roster",
                            format!("two students have the {platform} id {}", quote(&id)),
                        ));
                    }
                    _ => *only = None,
                }
            }
        }
        Ok(Self { members, known })
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn find(&self, author: &Author) -> Option<&Member> {
        let folded = author.id.as_str().to_lowercase();
        let on_platform = author.platform.clone().map(|platform| (Meant::On(platform), folded.clone()));
        // A platform's numbers may happen to look like the school's, so a name that is known comes first.
        let name = author
            .name
            .iter()
            .flat_map(|name| name_keys(name))
            .filter(|key| !key.is_empty())
            .map(|key| (Meant::Name, key));
        let ids =
            [(Meant::ExactId, author.id.to_string()), (Meant::Id, folded.clone()), (Meant::AnyAlias, folded)];
        let has_other_id_there = |member: &Member| {
            member.aliases.iter().any(|alias| Some(&alias.platform) == author.platform.as_ref())
        };
        let member = |key| Some(&self.members[(*self.known.get(&key)?)?]);
        let is_possible = |member: &&Member| !has_other_id_there(member) && !is_somebody_else(author, member);
        on_platform.and_then(member).or_else(|| name.chain(ids).filter_map(member).find(is_possible))
    }

    /// The id to keep an author's work under. A stranger's must not read as a member's.
    pub fn id_for(&self, author: &Author) -> Result<StudentId> {
        match (self.find(author), &author.platform) {
            (Some(member), _) => Ok(member.id.clone()),
            (None, Some(platform)) if self.find(&author.id.clone().into()).is_some() => {
                StudentId::new(format!("{platform}:{}", author.id))
            }
            (None, _) => Ok(author.id.clone()),
        }
    }

    /// The roster's id for a student, or their own if it does not have them.
    pub fn id_of(&self, student: &StudentId) -> StudentId {
        self.find(&student.clone().into()).map_or(student, |member| &member.id).clone()
    }

    /// A roster with nobody on it shuts nobody out.
    pub fn shuts_out(&self, author: &Author) -> bool {
        !self.members.is_empty() && self.find(author).is_none()
    }
}
