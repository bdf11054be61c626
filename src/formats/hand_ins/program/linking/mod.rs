//! Gathers the files that one entry point uses, as its own language finds them.

mod c;
mod java;
mod others;
mod python;

use std::cell::Cell;

use super::code_file::CodeFile;
use crate::formats::hand_ins::reading::refuse;
use crate::model::Result;
use crate::model::paths::{base_of, folder_of, shared_folders};
use crate::source::language_ids::{C, CPP, JAVA, PYTHON, RUST};

/// Each name that one file uses is looked for in every other, so the number of those comparisons is limited.
const MOST_COMPARISONS: usize = 20_000_000;

/// Searching this many bytes of text takes about as long as one comparison.
const BYTES_A_COMPARISON: usize = 64;

/// Counts the comparisons that are made in linking all of one student's programs.
#[derive(Default)]
pub struct LinkBudget(Cell<usize>);

impl LinkBudget {
    fn spend(&self, comparisons: usize) -> Result<()> {
        self.0.set(self.0.get().saturating_add(comparisons));
        if self.0.get() > MOST_COMPARISONS {
            return refuse(format!(
                "finding which of its files belong together would take over {MOST_COMPARISONS} comparisons; \
                 submit only the program's own files"
            ));
        }
        Ok(())
    }
}

/// A file with all that it uses.
pub struct LinkedProgram<'s> {
    /// Each under the name that it is to have, with the entry point first.
    pub parts: Vec<(String, &'s CodeFile<'s>)>,
    /// Why it must not be graded as it is.
    pub refusal: Option<String>,
    budget: &'s LinkBudget,
}

pub fn link<'s>(
    sources: &'s [CodeFile<'s>],
    entry: &'s CodeFile<'s>,
    budget: &'s LinkBudget,
) -> Result<LinkedProgram<'s>> {
    link_with(sources, entry, &[], budget)
}

/// `others` are part of the program whether or not the entry point uses them. Each comes with the name that it is to have.
pub fn link_with<'s>(
    sources: &'s [CodeFile<'s>],
    entry: &'s CodeFile<'s>,
    others: &[(String, &'s CodeFile<'s>)],
    budget: &'s LinkBudget,
) -> Result<LinkedProgram<'s>> {
    let mut linked = LinkedProgram::alone(entry, budget);
    others.iter().for_each(|(name, source)| linked.add(name.clone(), source));
    let mut done = 0;
    while let Some((name, part)) = linked.parts.get(done).cloned() {
        match entry.language {
            PYTHON => linked.add_modules(&name, part, sources),
            JAVA => linked.add_classes(part, sources),
            RUST => linked.add_rust_modules(part, sources),
            C | CPP => linked.add_includes(part, sources),
            _ => linked.add_companions(part, sources),
        }?;
        done += 1;
        if done == linked.parts.len() && [C, CPP].contains(&entry.language) {
            linked.add_a_unit(sources)?;
        }
    }
    if entry.language != PYTHON {
        linked.name_from_their_common_folder();
    }
    Ok(linked)
}

impl<'s> LinkedProgram<'s> {
    pub fn alone(entry: &'s CodeFile<'s>, budget: &'s LinkBudget) -> Self {
        Self { parts: vec![(base_of(&entry.path).into(), entry)], refusal: None, budget }
    }

    pub fn entry(&self) -> &'s CodeFile<'s> {
        self.parts[0].1
    }

    fn has(&self, source: &CodeFile) -> bool {
        self.parts.iter().any(|(_, part)| part.place == source.place)
    }

    fn add(&mut self, name: String, source: &'s CodeFile<'s>) {
        if !self.has(source) && self.parts.iter().all(|(taken, _)| *taken != name) {
            self.parts.push((name, source));
        }
    }

    pub fn uses(&self, other: &LinkedProgram) -> bool {
        self.entry().place != other.entry().place && self.has(other.entry())
    }

    pub fn reads(&self) -> bool {
        self.parts.iter().any(|(_, part)| part.behavior.reads)
    }

    pub fn writes(&self) -> bool {
        self.parts.iter().any(|(_, part)| part.behavior.writes)
    }

    /// Whether this program exists only to test `other`, which is a whole program.
    pub fn tests(&self, other: &LinkedProgram) -> bool {
        let own = self.entry();
        let others = other.entry();
        let is_named_so = own.is_named_as_a_test() && !others.is_named_as_a_test();
        let is_kept_apart =
            is_named_so && folder_of(&own.path).split('/').any(|folder| folder.eq_ignore_ascii_case("tests"));
        let shows_it = is_named_so || own.behavior.uses_a_test_kit || own.behavior.feeds_input;
        other.reads() && (is_kept_apart || (shows_it && self.uses(other) && others.behavior.stands_alone))
    }

    /// Whether `other` is only a part of this program. That is not so if this one just imports it to print something.
    pub fn drives(&self, other: &LinkedProgram) -> bool {
        let own = &self.entry().behavior;
        let others = &other.entry().behavior;
        let only_borrows = own.writes && !own.reads && !own.calls_main;
        self.uses(other) && !(only_borrows && other.reads() && others.stands_alone)
    }

    pub fn is_a_copy_of(&self, other: &LinkedProgram) -> bool {
        let is_same = |((_, own), (_, others)): (&(String, &CodeFile), &(String, &CodeFile))| {
            own.text.trim_end() == others.text.trim_end()
        };
        self.parts.len() == other.parts.len() && self.parts.iter().zip(&other.parts).all(is_same)
    }

    /// Of the files that each define `what`, adds the one nearest to `user`. If the nearest differ, the program is refused.
    fn add_nearest(&mut self, mut holders: Vec<&'s CodeFile<'s>>, user: &CodeFile, what: &str) {
        let nearness = |holder: &CodeFile| {
            (shared_folders(&holder.path, &user.path), folder_of(&holder.path) == folder_of(&user.path))
        };
        let nearest = holders.iter().map(|holder| nearness(holder)).max();
        holders.retain(|holder| Some(nearness(holder)) == nearest);
        let Some(&first) = holders.first() else { return };
        if let Some(other) = holders.iter().find(|other| other.bytes != first.bytes) {
            self.refusal = Some(format!(
                "cannot tell which of {} and {} to take {what} from",
                first.file.name, other.file.name
            ));
        }
        self.add(first.path.clone(), first);
    }

    fn name_from_their_common_folder(&mut self) {
        let entry = self.entry();
        let depth =
            self.parts.iter().map(|(_, part)| shared_folders(&part.path, &entry.path)).min().unwrap_or(0);
        for (name, part) in &mut self.parts {
            *name = Vec::from_iter(part.path.split('/').skip(depth)).join("/");
        }
    }
}
