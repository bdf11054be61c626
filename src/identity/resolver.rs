//! Works out which of an assignment's students a file or a flag refers to.

use std::collections::{HashMap, HashSet};

use super::Roster;
use super::names::{fold, is_number, name_keys, names_differ};
use crate::model::platform::MOODLE;
use crate::model::{Author, KnownAuthor, Member, StudentId};

/// Where an author's id comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NamedBy {
    /// A file of a download, which may have been imported under an older roster.
    File,
    /// A person, who means the roster as it is today.
    Person,
}

/// Why a match, or the lack of one, may not be what the teacher expects.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MatchWarning {
    #[error("its name does not tell one student from another")]
    SharedName,
    #[error("the roster gives its number to {0}, under another name")]
    AnothersNumber(StudentId),
    #[error("it may be from {0}, who has another account on that platform")]
    SecondAccount(StudentId),
    #[error("its id came with the name {0} before, and is taken for the same student")]
    Renamed(String),
    #[error("it is taken to be from the student who has that number on {0}")]
    PlatformsNumber(String),
}

/// Finds students by an assignment's roster, and by the matches that were made before.
pub struct Resolver<'a> {
    roster: &'a Roster,
    /// By folded id.
    known: HashMap<String, Vec<KnownAuthor>>,
    /// For each platform and name, the ids that have come with it.
    ids_with_name: HashMap<(Option<String>, String), HashSet<String>>,
    /// The students whom an older format had matched, by the name that they had then.
    inherited_names: HashMap<String, HashSet<StudentId>>,
    /// For each student and platform, the accounts that had been matched before this resolver was made.
    earlier_accounts: HashMap<(StudentId, String), Vec<StudentId>>,
}

impl<'a> Resolver<'a> {
    pub fn new(roster: &'a Roster, known: impl IntoIterator<Item = KnownAuthor>) -> Self {
        let mut resolver = Self {
            roster,
            known: HashMap::new(),
            ids_with_name: HashMap::new(),
            inherited_names: HashMap::new(),
            earlier_accounts: HashMap::new(),
        };
        for known in known {
            if known.matched
                && let Some(platform) = &known.author.platform
            {
                let key = (known.student.clone(), platform.clone());
                resolver.earlier_accounts.entry(key).or_default().push(known.author.id.clone());
            }
            resolver.remember(known);
        }
        resolver
    }

    pub fn remember(&mut self, known: KnownAuthor) {
        self.announce(&known.author);
        if known.inherited && known.matched {
            for key in known.author.name.iter().flat_map(|name| name_keys(name)) {
                self.inherited_names.entry(key).or_default().insert(known.student.clone());
            }
        }
        self.known.entry(fold(known.author.id.as_str())).or_default().push(known);
    }

    /// Call this for a download's every author first: a name that two of them share says nothing about either.
    pub fn announce(&mut self, author: &Author) {
        for key in author.name.iter().flat_map(|name| name_keys(name)) {
            self.ids_with_name
                .entry((author.platform.clone(), key))
                .or_default()
                .insert(fold(author.id.as_str()));
        }
    }

    /// `None` for a stranger, whom neither the roster nor earlier work has.
    pub fn student(&self, author: &Author, named_by: NamedBy) -> Option<StudentId> {
        if author.platform.is_some() || author.name.is_some() {
            return self.student_with_account(author);
        }
        let text = author.id.as_str();
        let id_of = |member: &Member| member.id.clone();
        let earlier = if named_by == NamedBy::File { self.same_author(author) } else { None };
        earlier
            .map(|known| known.student.clone())
            .or_else(|| self.roster.with_id(text).map(id_of))
            .or_else(|| self.known_by_id(text, named_by).map(|known| known.student.clone()))
            .or_else(|| self.by_text(text).map(id_of))
    }

    fn student_with_account(&self, author: &Author) -> Option<StudentId> {
        let listed = self.by_account(author).map(|member| member.id.clone());
        match self.same_author(author).or_else(|| self.inherited_stranger(author)) {
            // The same number with a classmate's name is from another of Moodle's assignments.
            Some(known) if is_moodles(author) && is_renamed(author, known) && listed.is_some() => listed,
            Some(known) => Some(known.student.clone()),
            None => listed.or_else(|| self.inherited_by_name(author)),
        }
    }

    /// An older format kept a stranger's id and name, but not their platform.
    fn inherited_stranger(&self, author: &Author) -> Option<&KnownAuthor> {
        let is_them = |known: &&KnownAuthor| {
            let has_same_name =
                known.author.name.is_some() == author.name.is_some() && !is_renamed(author, known);
            known.inherited && !known.matched && (has_same_name || !is_number(author.id.as_str()))
        };
        self.known.get(&fold(author.id.as_str()))?.iter().find(is_them)
    }

    /// Older formats did not record which account a matched student's work came from, so only the name can be used.
    fn inherited_by_name(&self, author: &Author) -> Option<StudentId> {
        let keys = name_keys(self.unshared_name(author)?);
        let students: HashSet<&StudentId> =
            keys.iter().filter_map(|key| self.inherited_names.get(key)).flatten().collect();
        if students.len() == 1 { students.into_iter().next().cloned() } else { None }
    }

    /// The record of this very author, if they have sent work before.
    pub fn same_author(&self, author: &Author) -> Option<&KnownAuthor> {
        let is_same = |known: &&KnownAuthor| {
            known.author.platform == author.platform
                && (author.platform.is_some() || known.author.id == author.id)
        };
        self.known.get(&fold(author.id.as_str()))?.iter().find(is_same)
    }

    /// An author whose work has come under this id, on whichever platform.
    fn known_by_id(&self, id: &str, named_by: NamedBy) -> Option<&KnownAuthor> {
        let known = self.known.get(&fold(id))?;
        let kept_under_it = known.iter().find(|known| known.student.as_str() == id);
        let only = known.first().filter(|first| known.iter().all(|other| other.student == first.student));
        // A file with a number that no gradebook shows for anybody is likelier to have the school's.
        if named_by == NamedBy::File && is_number(id) { kept_under_it } else { kept_under_it.or(only) }
    }

    /// For a file's name or a flag, which may be an id or a name, alone or after a dash.
    pub(super) fn by_text(&self, text: &str) -> Option<&'a Member> {
        self.by_id_or_name(text).or_else(|| {
            let dashes = text.char_indices().filter(|(_, c)| matches!(c, '-' | '–' | '—'));
            dashes
                .into_iter()
                .find_map(|(at, dash)| self.after_dash(&text[..at], &text[at + dash.len_utf8()..]))
        })
    }

    fn by_id_or_name(&self, text: &str) -> Option<&'a Member> {
        self.roster
            .with_id(text)
            .or_else(|| self.roster.with_alias(text))
            .or_else(|| self.roster.with_name(text))
    }

    fn after_dash(&self, before: &str, after: &str) -> Option<&'a Member> {
        let member = self.by_id_or_name(after.trim())?;
        // Without spaces, `s101-2` is a second copy, and `Anna-Maria` is one name.
        let is_spaced = before.ends_with(' ') || after.starts_with(' ');
        let is_given_name =
            before.starts_with(char::is_uppercase) && before.chars().skip(1).all(char::is_lowercase);
        let may_be_one_word = is_number(after) || (is_given_name && self.roster.with_name(after).is_some());
        let also_names_another = self.by_id_or_name(before.trim()).is_some_and(|other| other.id != member.id);
        ((is_spaced || !may_be_one_word) && !also_names_another).then_some(member)
    }

    /// An account on the author's platform, other than the author's own, that is known to be this student's.
    pub fn other_account(&self, author: &Author, student: &StudentId) -> Option<String> {
        let platform = author.platform.as_ref()?;
        let matched = self.earlier_accounts.get(&(student.clone(), platform.clone())).into_iter().flatten();
        let aliases = self.roster.member(student).into_iter().flat_map(|member| &member.aliases);
        // Moodle's numbers belong to one assignment, so the roster may hold last week's.
        let listed = aliases.filter(|alias| alias.platform == *platform && platform != MOODLE);
        let mut accounts = matched.map(StudentId::as_str).chain(listed.map(|alias| alias.id.as_str()));
        accounts.find(|account| fold(account) != fold(author.id.as_str())).map(String::from)
    }

    /// The student whom an account on a platform belongs to. Only the roster or a teacher can give a student a second
    /// account, except on Moodle, where a download of another assignment has new numbers for everybody.
    pub(super) fn by_account(&self, author: &Author) -> Option<&'a Member> {
        if self.is_a_group(author) {
            return None;
        }
        let is_free =
            |member: &&Member| is_moodles(author) || self.other_account(author, &member.id).is_none();
        self.listed_account(author).or_else(|| self.likely_owners(author).into_iter().find(is_free))
    }

    /// Moodle names a group's work after the group, with a number that is no participant's.
    fn is_a_group(&self, author: &Author) -> bool {
        let names_a_student =
            self.unshared_name(author).is_some_and(|name| self.roster.with_name(name).is_some());
        let names_a_group = author.name.as_deref().is_some_and(|name| !self.roster.in_group(name).is_empty());
        is_moodles(author) && names_a_group && !names_a_student
    }

    /// The students who fit an account's id or name, likeliest first. Its number may be the school's for somebody else.
    fn likely_owners(&self, author: &Author) -> Vec<&'a Member> {
        let roster = self.roster;
        let id = author.id.as_str();
        let is_moodle = is_moodles(author);
        let by_name = self.unshared_name(author).and_then(|name| roster.with_name(name));
        let candidates = if !is_number(id) {
            [roster.with_id(id), roster.with_alias(id), by_name]
        } else if is_moodle {
            // The number alone proves nothing, but it can tell two students of one name apart.
            [
                by_name,
                roster.with_id(id).filter(|member| author.name.is_some() && member.name.is_some()),
                None,
            ]
        } else if author.platform.is_some() {
            [by_name, roster.with_id(id), roster.with_school_alias(id)]
        } else {
            [by_name, roster.with_id(id), roster.with_alias(id)]
        };
        let only_shares_the_number = |member: &&Member| is_number(id) && has_another_name(author, member);
        candidates.into_iter().flatten().filter(|member| !only_shares_the_number(member)).collect()
    }

    /// The student to whom the roster itself gives this account.
    pub(super) fn listed_account(&self, author: &Author) -> Option<&'a Member> {
        let platform = author.platform.as_deref()?;
        let member = self.roster.on_platform(platform, author.id.as_str())?;
        (platform != MOODLE || !has_another_name(author, member)).then_some(member)
    }

    fn unshared_name<'n>(&self, author: &'n Author) -> Option<&'n str> {
        let name = author.name.as_deref()?;
        let is_shared =
            |key| self.ids_with_name.get(&(author.platform.clone(), key)).is_some_and(|ids| ids.len() > 1);
        (!name_keys(name).into_iter().any(is_shared)).then_some(name)
    }

    /// What the teacher should check about taking `author` for `student`.
    pub fn doubt(&self, author: &Author, named_by: NamedBy, student: &StudentId) -> Option<MatchWarning> {
        let earlier = self.same_author(author).filter(|known| known.student == *student);
        if let Some(known) = earlier.filter(|known| is_renamed(author, known)) {
            return known.author.name.clone().map(MatchWarning::Renamed);
        }
        let id = author.id.as_str();
        if named_by == NamedBy::File
            && author.platform.is_none()
            && is_number(id)
            && self.roster.with_id(id).is_none()
        {
            let platform = self.known_by_id(id, named_by).and_then(|known| known.author.platform.clone());
            if let Some(platform) = platform {
                return Some(MatchWarning::PlatformsNumber(platform));
            }
        }
        if self.roster.shuts_out(student) { self.why_a_stranger(author) } else { None }
    }

    fn why_a_stranger(&self, author: &Author) -> Option<MatchWarning> {
        if !is_moodles(author)
            && let Some(owner) = self.likely_owners(author).first()
            && self.other_account(author, &owner.id).is_some()
        {
            return Some(MatchWarning::SecondAccount(owner.id.clone()));
        }
        let id = author.id.as_str();
        if self.roster.has_name(author.name.as_deref().unwrap_or(id)) {
            let is_unique = self.unshared_name(author).and_then(|name| self.roster.with_name(name)).is_some();
            return (!is_unique).then_some(MatchWarning::SharedName);
        }
        let listed = self.roster.on_platform(author.platform.as_deref()?, id)?;
        Some(MatchWarning::AnothersNumber(listed.id.clone()))
    }
}

fn has_another_name(author: &Author, member: &Member) -> bool {
    names_differ(author.name.as_deref(), member.name.as_deref())
}

fn is_renamed(author: &Author, known: &KnownAuthor) -> bool {
    names_differ(author.name.as_deref(), known.author.name.as_deref())
}

fn is_moodles(author: &Author) -> bool {
    author.platform.as_deref() == Some(MOODLE)
}
