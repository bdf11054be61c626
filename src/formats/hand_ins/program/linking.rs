//! Gathers the files that one entry point uses, as its own language finds them.

use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};

use super::code_file::CodeFile;
use crate::formats::hand_ins::reading::refuse;
use crate::model::Result;
use crate::model::paths::{base_of, folder_of, shared_folders, stem_of};
use crate::source::Outline;
use crate::source::language_ids::{C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};
use crate::source::python::ModuleImport;

/// Python has these inside itself, where no file can take their place.
const BUILT_IN_MODULES: [&str; 4] = ["sys", "math", "time", "itertools"];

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

/// How one Java file can refer to a class in another. A later variant hides an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ClassVisibility {
    WildcardImport,
    SamePackage,
    FullName,
}

impl ClassVisibility {
    /// `None` if the `user` cannot mean this class of the `holder`.
    fn of(class: &str, holder: &Outline, user: &Outline) -> Option<Self> {
        let package = &holder.java_package;
        let is_unqualified = user.unqualified_names.contains(class);
        let names_in_full =
            |what: &str| !package.is_empty() && user.compact_code.contains(&format!("{package}.{what}"));
        if names_in_full(class) {
            Some(Self::FullName)
        } else if is_unqualified && user.java_package == *package {
            Some(Self::SamePackage)
        } else {
            (is_unqualified && names_in_full("*")).then_some(Self::WildcardImport)
        }
    }
}

fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

/// The folder of a path, and then each one above that.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder_of(path)), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

impl<'s> LinkedProgram<'s> {
    pub fn alone(entry: &'s CodeFile<'s>, budget: &'s LinkBudget) -> Self {
        Self { parts: vec![(base_of(&entry.path).into(), entry)], refusal: None, budget }
    }

    pub fn entry(&self) -> &'s CodeFile<'s> {
        self.parts[0].1
    }

    fn any(&self, test: impl Fn(&Outline) -> bool) -> bool {
        self.parts.iter().any(|(_, part)| test(&part.outline))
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

    /// Whether this is there to try out the other, which is a whole program.
    pub fn tests(&self, other: &LinkedProgram) -> bool {
        let own = self.entry();
        let others = other.entry();
        let is_named_so = own.is_named_as_a_test() && !others.is_named_as_a_test();
        let is_kept_apart =
            is_named_so && folder_of(&own.path).split('/').any(|folder| folder.eq_ignore_ascii_case("tests"));
        let shows_it = is_named_so || own.behavior.uses_a_test_kit || own.behavior.feeds_input;
        other.reads() && (is_kept_apart || (shows_it && self.uses(other) && others.behavior.stands_alone))
    }

    /// Whether the other is only a part of this one. It is not, if this only borrows from it to print something.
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

    /// Each module is named as it is imported, so that it is found from the entry point wherever it lay.
    fn add_modules(&mut self, name: &str, importer: &CodeFile, sources: &'s [CodeFile<'s>]) -> Result<()> {
        let entry = self.entry();
        self.budget.spend(entry.text.len() / BYTES_A_COMPARISON)?;
        let changes_search_path = entry.text.contains("sys.path");
        for ModuleImport { level, path, .. } in &importer.outline.python_imports {
            let (folders, named_from): (Vec<&str>, &str) = match level.checked_sub(1) {
                Some(up) => (
                    folders_above(&importer.path).skip(up).take(1).collect(),
                    folders_above(name).nth(up).unwrap_or(""),
                ),
                None if BUILT_IN_MODULES.contains(&path.as_str()) => continue,
                // An IDE searches the project's own folder too, and a program may add any other.
                None => {
                    let added = if changes_search_path { sources } else { &[] }.iter();
                    let mut folders = Vec::from_iter(
                        folders_above(&entry.path).chain(added.map(|source| folder_of(&source.path))),
                    );
                    folders.dedup();
                    (folders, "")
                }
            };
            self.budget.spend(folders.len() * sources.len())?;
            let files = [format!("{path}/__init__.py"), format!("{path}.py")];
            let in_folder = |folder: &&str| {
                files.iter().find_map(|file| {
                    let wanted = joined(folder, file);
                    let is_it = |source: &&CodeFile| {
                        source
                            .path
                            .strip_prefix(&wanted)
                            .is_some_and(|rest| ["", "w", ".txt"].contains(&rest))
                    };
                    Some((joined(named_from, file), sources.iter().find(is_it)?))
                })
            };
            if let Some((name, module)) = folders.iter().find_map(in_folder) {
                self.add(name, module);
            }
        }
        Ok(())
    }

    fn add_classes(&mut self, user: &CodeFile, sources: &'s [CodeFile<'s>]) -> Result<()> {
        self.budget.spend(sources.iter().map(|source| source.outline.defines.len()).sum())?;
        let classes = || sources.iter().filter(|source| source.language == JAVA);
        let named = classes()
            .flat_map(|source| &source.outline.defines)
            .filter(|class| user.outline.names.contains(*class));
        for class in BTreeSet::from_iter(named) {
            let searches = classes().filter(|holder| holder.outline.defines.contains(class)).count();
            self.budget
                .spend(sources.len() + searches * user.outline.compact_code.len() / BYTES_A_COMPARISON)?;
            let claim = |holder: &CodeFile| {
                holder
                    .outline
                    .defines
                    .contains(class)
                    .then(|| ClassVisibility::of(class, &holder.outline, &user.outline))?
            };
            let Some(strongest) = classes().filter_map(claim).max() else { continue };
            let mut holders = Vec::from_iter(classes().filter(|holder| claim(holder) == Some(strongest)));
            if user.outline.private.contains(class) || holders.iter().any(|holder| self.has(holder)) {
                continue;
            }
            if holders.iter().any(|holder| stem_of(&holder.path) == class) {
                holders.retain(|holder| stem_of(&holder.path) == class);
            }
            self.add_nearest(holders, user, class);
        }
        Ok(())
    }

    /// Of files that each offer `what`.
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

    fn add_rust_modules(&mut self, parent: &CodeFile, sources: &'s [CodeFile<'s>]) -> Result<()> {
        self.budget.spend(parent.outline.rust_modules.len() * sources.len())?;
        let folder = folder_of(&parent.path);
        let stem = stem_of(&parent.path);
        let is_its_folders_own = parent.place == self.entry().place || stem == "mod";
        let children = if is_its_folders_own { folder.into() } else { joined(folder, stem) };
        let at = |path: String| sources.iter().find(|source| source.path == path);
        for module in &parent.outline.rust_modules {
            let file = [format!("{module}.rs"), format!("{module}/mod.rs")]
                .into_iter()
                .find_map(|file| at(joined(&children, &file)));
            file.into_iter().for_each(|file| self.add(file.path.clone(), file));
        }
        let library = at(joined(folder, "lib.rs"))
            .filter(|library| !self.has(library) && !library.outline.compact_code.is_empty());
        if parent.place == self.entry().place
            && let Some(library) = library
        {
            let library = &library.file.name;
            let entry = &parent.file.name;
            self.refusal = Some(format!(
                "{library} is a Cargo library, which the judge cannot build; make it a `mod` of {entry}"
            ));
        }
        Ok(())
    }

    /// The files in its own language that a part of the program needs.
    fn add_companions(&mut self, user: &CodeFile, sources: &'s [CodeFile<'s>]) -> Result<()> {
        let language = self.entry().language;
        let names = &user.outline.names;
        let cost_of = |other: &CodeFile| match language {
            CSHARP => 1 + names.len().min(other.outline.defines.len()),
            _ => 1 + user.text.len() / BYTES_A_COMPARISON,
        };
        self.budget.spend(sources.iter().map(cost_of).sum())?;
        let is_quoted = |name: &str| user.outline.quoted_words.contains(name);
        let is_needed = |other: &&CodeFile| {
            let stem = stem_of(&other.path);
            let outline = &other.outline;
            let is_beside = folder_of(&other.path) == folder_of(&user.path);
            match language {
                CSHARP => {
                    !outline.is_entry_point
                        && (!outline.defines.is_disjoint(names) || outline.has_extension_method)
                }
                GO => {
                    is_beside
                        && !outline.is_entry_point
                        && !outline.compact_code.is_empty()
                        && !stem.ends_with("_test")
                }
                PASCAL if other.is_header => {
                    user.text.to_lowercase().contains(&base_of(&other.path).to_lowercase())
                }
                PASCAL => !outline.is_entry_point && names.iter().any(|name| name.eq_ignore_ascii_case(stem)),
                JAVASCRIPT => {
                    let module = if stem == "index" { base_of(folder_of(&other.path)) } else { stem };
                    let is_required = |name| is_quoted(name) && user.text.contains(&format!("/{name}"));
                    [base_of(&other.path), stem, module].into_iter().any(is_required)
                }
                // An autoloader finds a class by its name.
                PHP => {
                    is_quoted(base_of(&other.path))
                        || (names.contains(stem) && outline.names.contains("class"))
                }
                _ => is_beside && names.contains(stem),
            }
        };
        let is_own =
            |other: &&CodeFile| other.language == language || (language == PASCAL && other.is_header);
        let own = || sources.iter().filter(is_own).filter(|other| other.container.is_none());
        let needed = Vec::from_iter(own().filter(is_needed).filter(|other| !other.behavior.uses_a_test_kit));
        // A copy in a folder of backups has the same name, and lies further away.
        for name in BTreeSet::from_iter(needed.iter().map(|other| base_of(&other.path))) {
            let holders = Vec::from_iter(needed.iter().copied().filter(|other| base_of(&other.path) == name));
            if holders.iter().all(|holder| !self.has(holder)) {
                self.add_nearest(holders, user, name);
            }
        }
        let is_imported = |other: &&CodeFile| {
            let folder = folder_of(&other.path);
            folder != folder_of(&user.path) && user.text.contains(&format!("/{}\"", base_of(folder)))
        };
        if language == GO
            && let Some(other) = own().find(is_imported)
        {
            let other = &other.file.name;
            let entry = &self.entry().file.name;
            self.refusal = Some(format!(
                "{other} is in a package of its own, which the judge cannot build; move it beside {entry}"
            ));
        }
        Ok(())
    }

    fn add_includes(&mut self, includer: &CodeFile, sources: &'s [CodeFile<'s>]) -> Result<()> {
        self.budget.spend((1 + includer.outline.includes.len()) * sources.len())?;
        let paths: Vec<&str> = sources.iter().map(|source| source.path.as_str()).collect();
        for place in
            includer.outline.includes.iter().filter_map(|include| include.resolve(&includer.path, &paths))
        {
            self.add(paths[place].into(), &sources[place]);
        }
        Ok(())
    }

    /// One more source that is compiled by itself: that of a header, one with something that is missing, or else one
    /// that is written against the program's headers.
    fn add_a_unit(&mut self, sources: &'s [CodeFile<'s>]) -> Result<()> {
        let entry = self.entry();
        let can_be_linked = |source: &&CodeFile| {
            let is_c = source.language == C || (source.language == CPP && entry.language == CPP);
            is_c && !source.is_header
                && source.container.is_none()
                && !source.outline.is_entry_point
                && !source.behavior.uses_a_test_kit
        };
        let units: Vec<&CodeFile> =
            sources.iter().filter(can_be_linked).filter(|unit| !self.has(unit)).collect();
        let stems = |headers: bool| -> HashSet<String> {
            let parts = self.parts.iter().filter(|(_, part)| part.is_header == headers);
            parts.map(|(_, part)| stem_of(&part.path).to_lowercase()).collect()
        };
        let header_stems = stems(true);
        let unit_stems = stems(false);
        let stem = |unit: &CodeFile| stem_of(&unit.path).to_lowercase();
        if let Some(wanted) = units
            .iter()
            .map(|unit| stem(unit))
            .find(|own| header_stems.contains(own) && !unit_stems.contains(own))
        {
            let holders = units.into_iter().filter(|unit| stem(unit) == wanted).collect();
            self.add_nearest(holders, entry, &wanted);
            return Ok(());
        }
        let mentions = units.iter().map(|unit| 1 + unit.outline.defines.len() + unit.outline.includes.len());
        self.budget.spend(mentions.sum::<usize>() * self.parts.len())?;
        if let Some(wanted) =
            units.iter().flat_map(|unit| &unit.outline.defines).filter(|name| self.lacks(name)).min()
        {
            let holders =
                units.iter().copied().filter(|unit| unit.outline.defines.contains(wanted)).collect();
            self.add_nearest(holders, entry, wanted);
            return Ok(());
        }
        // Operators and overloads cannot be followed by name.
        let paths: Vec<&str> = self.parts.iter().map(|(_, part)| part.path.as_str()).collect();
        let compiled = || self.parts.iter().map(|(_, part)| part).filter(|part| !part.is_header);
        let belongs = |unit: &&&CodeFile| {
            let defines = &unit.outline.defines;
            unit.outline.includes.iter().any(|include| include.resolve(&unit.path, &paths).is_some())
                && defines.iter().any(|name| self.any(|outline| outline.declares.contains(unqualified(name))))
                && compiled().all(|part| part.outline.defines.is_disjoint(defines))
        };
        if let Some(unit) = units.iter().find(belongs) {
            self.add(unit.path.clone(), unit);
        }
        Ok(())
    }

    /// Whether the program counts on another source for this function or variable.
    fn lacks(&self, name: &str) -> bool {
        let is_wanted = match name.rsplit_once("::") {
            Some((scope, own)) => {
                [unqualified(scope), own].iter().all(|word| self.any(|outline| outline.names.contains(*word)))
            }
            // C lets a function be called that was never declared.
            None => self.any(|outline| {
                outline.declares.contains(name)
                    || (self.entry().language == C && outline.calls.contains(name))
            }),
        };
        is_wanted && !self.any(|outline| outline.defines.contains(name) || outline.private.contains(name))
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
