//! The names that Moodle gives the files and folders of a download.

use std::collections::{BTreeMap, BTreeSet};

use crate::formats::files::Entry;
use crate::formats::platforms::attribution::Attribution;
use crate::identity::names::is_number;
use crate::model::Digester;
use crate::model::platform::{ANONYMOUS_ON_MOODLE, MOODLE};

const PLUGIN: &str = "_assignsubmission_";

/// What a whole download shows about how to read its names.
pub(in crate::formats) struct MoodleNames {
    /// Before version 4.1, each member of a group has their own copy, as `GROUP-NAME`. These are all the names, if so.
    with_groups: BTreeSet<String>,
}

/// The name and the number in `NAME_NUMBER_assignsubmission_KIND`. The default group has no number.
fn who_in(top: &str) -> Option<(&str, &str)> {
    let (who, _) = top.split_once(PLUGIN)?;
    match who.rsplit_once('_') {
        Some((name, number)) => is_number(number).then_some((name, number)),
        None => Some((who, who)),
    }
}

impl MoodleNames {
    pub fn new(entries: &[Entry]) -> Self {
        let mut people: BTreeMap<(&str, &str), Vec<&Entry>> = BTreeMap::new();
        for file in entries.iter().filter(|entry| !entry.is_folder()) {
            if let Some(who) = file.name.split('/').next().and_then(who_in) {
                people.entry(who).or_default().push(file);
            }
        }
        // Anne-Marie and Anne-Sophie begin alike too, but have not handed in the same files.
        let has_teammates = || {
            let digest = |file: &&Entry| Digester::default().add(file.bytes().unwrap_or_default()).finish().0;
            let work = people.iter().map(|((name, _), files)| {
                (name.split('-').next(), BTreeSet::from_iter(files.iter().map(digest)))
            });
            BTreeSet::from_iter(work).len() < people.len()
        };
        // Groups named Team-1 and Team-2 have a dash too, but no whole name after it.
        let ends_in_a_name = |name: &str| {
            name.split_once('-')
                .is_some_and(|(_, rest)| rest.trim().contains(' ') || rest.ends_with(ANONYMOUS_ON_MOODLE))
        };
        let are_members = people.keys().all(|(name, _)| ends_in_a_name(name)) && has_teammates();
        let names = people.keys().map(|(name, _)| (*name).into());
        Self { with_groups: if are_members { names.collect() } else { BTreeSet::new() } }
    }

    /// A group's name may have dashes too, and so may a student's. Its end is the last that a teammate shares.
    fn without_group<'n>(&self, name: &'n str) -> &'n str {
        if self.with_groups.is_empty() {
            return name;
        }
        let is_shared = |at: &usize| {
            self.with_groups.iter().any(|other| other != name && other.starts_with(&name[..=*at]))
        };
        let mut dashes = name.match_indices('-').map(|(at, _)| at);
        let end = match name.strip_suffix(ANONYMOUS_ON_MOODLE) {
            Some(_) => dashes.next_back(),
            None => dashes.clone().rfind(is_shared).or(dashes.next()),
        };
        end.map_or(name, |at| &name[at + 1..])
    }

    /// A file that is in no folder has `_FILE` after the rest.
    pub fn read(&self, top: &str) -> Option<Attribution> {
        let (name, number) = who_in(top)?;
        let (_, kind) = top.split_once(PLUGIN)?;
        let file_name = kind.split_once('_').map(|(_, file)| file.to_owned()).filter(|file| !file.is_empty());
        let name = Some(self.without_group(name).to_owned()).filter(|name| name != ANONYMOUS_ON_MOODLE);
        Some(Attribution { name, file_name, ..Attribution::on(MOODLE, number) })
    }
}
