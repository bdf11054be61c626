//! A class list, indexed by all that can name one of its students.

use std::collections::HashMap;

use super::names::{fold, group_key, is_number, name_keys, names_differ};
use crate::model::platform::{self, bare_id};
use crate::model::text::quote;
use crate::model::{Error, Member, Result, StudentCells, StudentId};

/// The students of a class or of one assignment. Each lookup gives a student only if it fits them alone.
#[derive(Default)]
pub struct Roster {
    members: Vec<Member>,
    /// A place in `members`, or `None` where the key fits several.
    index: HashMap<RosterKey, Option<usize>>,
    /// The places of each Moodle group's members.
    groups: HashMap<String, Vec<usize>>,
    is_a_class: bool,
}

/// One thing that can name a student. All but `ExactId` are folded.
#[derive(Clone, PartialEq, Eq, Hash)]
enum RosterKey {
    ExactId(String),
    Id(String),
    OnPlatform {
        platform: String,
        id: String,
    },
    AnyAlias(String),
    /// From a column such as `email` or `SIS id`, which is no platform's.
    SchoolAlias(String),
    Name(String),
}

fn keys_of(member: &Member) -> Vec<RosterKey> {
    let mut keys = vec![RosterKey::ExactId(member.id.to_string()), RosterKey::Id(fold(member.id.as_str()))];
    for alias in &member.aliases {
        let id = fold(bare_id(&alias.id));
        if !platform::ALL.contains(&alias.platform.as_str()) {
            keys.push(RosterKey::SchoolAlias(id.clone()));
        }
        keys.extend([
            RosterKey::AnyAlias(id.clone()),
            RosterKey::OnPlatform { platform: alias.platform.clone(), id },
        ]);
    }
    keys.extend(member.name.iter().flat_map(|name| name_keys(name)).map(RosterKey::Name));
    keys
}

impl Roster {
    /// Accepts any list, even one with clashing ids, because a roster that is stored already must still open.
    pub fn new(members: Vec<Member>) -> Self {
        let mut index = HashMap::new();
        let mut groups: HashMap<_, Vec<usize>> = HashMap::new();
        for (place, member) in members.iter().enumerate() {
            member.group.iter().for_each(|group| groups.entry(group_key(group)).or_default().push(place));
            for key in keys_of(member) {
                let only = index.entry(key).or_insert(Some(place));
                *only = only.filter(|&earlier| earlier == place);
            }
        }
        Self { members, index, groups, is_a_class: false }
    }

    /// Marks the roster as a class's. A class admits only its own students, even if it has none.
    pub fn of_a_class(self) -> Self {
        Self { is_a_class: true, ..self }
    }

    /// Refuses a roster on which one id stands for two students.
    pub fn checked(members: Vec<Member>) -> Result<Self> {
        let roster = Self::new(members);
        for key in roster.members.iter().flat_map(keys_of).filter(|key| roster.index[key].is_none()) {
            let cause = match key {
                RosterKey::ExactId(id) => format!("the roster has {} twice", quote(&id)),
                RosterKey::OnPlatform { platform, id } => {
                    format!("two students have the {platform} id {}", quote(&id))
                }
                _ => continue,
            };
            return Err(Error::invalid("roster", cause));
        }
        Ok(roster)
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    fn find(&self, key: RosterKey) -> Option<&Member> {
        Some(&self.members[(*self.index.get(&key)?)?])
    }

    /// The student whose id is exactly this.
    pub fn member(&self, id: &StudentId) -> Option<&Member> {
        self.find(RosterKey::ExactId(id.to_string()))
    }

    pub fn is_open_to_all(&self) -> bool {
        self.members.is_empty() && !self.is_a_class
    }

    pub fn is_a_class(&self) -> bool {
        self.is_a_class
    }

    /// The members of the group with this name. The list is empty unless exactly one group has the name.
    pub(super) fn in_group(&self, name: &str) -> Vec<&Member> {
        let members = Vec::from_iter(
            self.groups.get(&group_key(name)).into_iter().flatten().map(|&place| &self.members[place]),
        );
        if members.iter().all(|member| member.group == members[0].group) { members } else { Vec::new() }
    }

    pub fn shuts_out(&self, student: &StudentId) -> bool {
        !self.is_open_to_all() && self.member(student).is_none()
    }

    pub fn with_id(&self, id: &str) -> Option<&Member> {
        self.find(RosterKey::ExactId(id.into())).or_else(|| self.find(RosterKey::Id(fold(id))))
    }

    /// Also finds a student by an id that was merged into theirs.
    pub fn with_id_now_or_before(&self, id: &str) -> Option<&Member> {
        self.with_id(id).or_else(|| self.on_platform(platform::FORMER_ID, id))
    }

    /// The student whom a row of a table means. A number counts only if the row's name does not contradict it, since
    /// it may be a platform's number for somebody else.
    pub fn in_row(&self, row: &StudentCells) -> Option<&Member> {
        let by_id = |id: &String| {
            let found = self.with_id_now_or_before(id).or_else(|| self.with_alias(id))?;
            (!is_number(id) || !names_differ(row.name.as_deref(), found.name.as_deref())).then_some(found)
        };
        let by_account = || self.on_platform(platform::CANVAS, row.canvas_id.as_deref()?);
        // A column of ids may have been filled with names.
        let by_name = || row.name.iter().chain(&row.ids).find_map(|name| self.with_name(name));
        row.ids.iter().find_map(by_id).or_else(by_account).or_else(by_name)
    }

    pub fn with_alias(&self, id: &str) -> Option<&Member> {
        self.find(RosterKey::AnyAlias(fold(id)))
    }

    /// Whether any student at all goes by this id.
    pub fn uses(&self, id: &str) -> bool {
        self.index.contains_key(&RosterKey::Id(fold(id)))
            || self.index.contains_key(&RosterKey::AnyAlias(fold(id)))
    }

    pub(super) fn with_school_alias(&self, id: &str) -> Option<&Member> {
        self.find(RosterKey::SchoolAlias(fold(id)))
    }

    pub(super) fn on_platform(&self, platform: &str, id: &str) -> Option<&Member> {
        self.find(RosterKey::OnPlatform { platform: platform.into(), id: fold(id) })
    }

    pub(super) fn with_name(&self, name: &str) -> Option<&Member> {
        let mut places =
            name_keys(name).into_iter().filter_map(|key| self.index.get(&RosterKey::Name(key)).copied());
        let first = places.next()??;
        places.all(|place| place == Some(first)).then(|| &self.members[first])
    }

    pub(super) fn has_name(&self, name: &str) -> bool {
        name_keys(name).into_iter().any(|key| self.index.contains_key(&RosterKey::Name(key)))
    }
}
