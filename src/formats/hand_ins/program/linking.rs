//! Gathers the files that one entry point uses, as its own language finds them.

use std::collections::{BTreeSet, HashSet};

use super::Source;
use super::outline::Outline;
use super::python_modules::Import;
use crate::model::paths::{base_of, folder_of, shared_folders, stem_of};
use crate::runner::includes;
use crate::runner::languages::{C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};
use crate::runner::source::file_names_in;

/// Python has these inside itself, where no file can take their place.
const BUILT_IN_MODULES: [&str; 4] = ["sys", "math", "time", "itertools"];

/// A file with all that it uses.
pub struct Linked<'s> {
    /// Each under the name that it is to have, with the entry point first.
    pub parts: Vec<(String, &'s Source<'s>)>,
    /// Why it must not be graded as it is.
    pub doubt: Option<String>,
}

pub fn link<'s>(sources: &'s [Source<'s>], entry: usize) -> Linked<'s> {
    let entry = &sources[entry];
    let mut linked = Linked { parts: vec![(base_of(&entry.path).into(), entry)], doubt: None };
    let mut done = 0;
    while let Some((name, part)) = linked.parts.get(done).cloned() {
        match entry.language {
            PYTHON => linked.add_modules(&name, part, sources),
            JAVA => linked.add_classes(part, sources),
            RUST => linked.add_rust_modules(part, sources),
            C | CPP => linked.add_includes(part, sources),
            _ => linked.add_companions(part, sources),
        }
        done += 1;
        if done == linked.parts.len() && [C, CPP].contains(&entry.language) {
            linked.add_a_unit(sources);
        }
    }
    if entry.language != PYTHON {
        linked.name_from_their_common_folder();
    }
    linked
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

impl<'s> Linked<'s> {
    pub fn entry(&self) -> &'s Source<'s> {
        self.parts[0].1
    }

    pub fn any(&self, test: impl Fn(&Outline) -> bool) -> bool {
        self.parts.iter().any(|(_, part)| test(&part.outline))
    }

    fn has(&self, source: &Source) -> bool {
        self.parts.iter().any(|(_, part)| part.place == source.place)
    }

    fn add(&mut self, name: String, source: &'s Source<'s>) {
        if !self.has(source) && self.parts.iter().all(|(taken, _)| *taken != name) {
            self.parts.push((name, source));
        }
    }

    pub fn uses(&self, other: &Linked) -> bool {
        self.entry().place != other.entry().place && self.has(other.entry())
    }

    pub fn reads(&self) -> bool {
        self.any(|outline| outline.reads)
    }

    /// Whether this is there to try out the other, which is a whole program.
    pub fn tests(&self, other: &Linked) -> bool {
        let own = self.entry();
        let others = other.entry();
        let is_named_so = own.is_named_as_a_test() && !others.is_named_as_a_test();
        let is_kept_apart =
            is_named_so && folder_of(&own.path).split('/').any(|folder| folder.eq_ignore_ascii_case("tests"));
        let shows_it = is_named_so || own.outline.uses_a_test_kit || own.outline.feeds_input;
        other.reads() && (is_kept_apart || (shows_it && self.uses(other) && others.outline.stands_alone))
    }

    /// Whether the other is only a part of this one. It is not, if this only borrows from it to print something.
    pub fn drives(&self, other: &Linked) -> bool {
        let own = &self.entry().outline;
        let others = &other.entry().outline;
        let only_borrows = own.writes && !own.reads && !own.calls_main;
        self.uses(other) && !(only_borrows && other.reads() && others.stands_alone)
    }

    pub fn is_a_copy_of(&self, other: &Linked) -> bool {
        let contents = |program: &Linked| {
            Vec::from_iter(program.parts.iter().map(|(_, part)| part.text.trim_end().to_owned()))
        };
        contents(self) == contents(other)
    }

    /// Each module is named as it is imported, so that it is found from the entry point wherever it lay.
    fn add_modules(&mut self, name: &str, importer: &Source, sources: &'s [Source<'s>]) {
        let entry = self.entry();
        for Import { level, path } in &importer.outline.imports {
            let (folders, named_from): (Vec<&str>, &str) = match level.checked_sub(1) {
                Some(up) => (
                    folders_above(&importer.path).skip(up).take(1).collect(),
                    folders_above(name).nth(up).unwrap_or(""),
                ),
                None if BUILT_IN_MODULES.contains(&path.as_str()) => continue,
                // An IDE searches the project's own folder too, and a program may add any other.
                None => {
                    let added = sources.iter().filter(|_| entry.text.contains("sys.path"));
                    (
                        folders_above(&entry.path)
                            .chain(added.map(|source| folder_of(&source.path)))
                            .collect(),
                        "",
                    )
                }
            };
            let files = [format!("{path}/__init__.py"), format!("{path}.py")];
            let in_folder = |folder: &&str| {
                files.iter().find_map(|file| {
                    let wanted = joined(folder, file);
                    let is_it = |source: &&Source| {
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
    }

    fn add_classes(&mut self, user: &Source, sources: &'s [Source<'s>]) {
        let classes = || sources.iter().filter(|source| source.language == JAVA);
        let named = classes()
            .flat_map(|source| &source.outline.defines)
            .filter(|class| user.outline.names.contains(*class));
        for class in BTreeSet::from_iter(named) {
            let claim = |holder: &Source| {
                holder.outline.defines.contains(class).then(|| user.outline.sees(&holder.outline, class))?
            };
            let Some(strongest) = classes().filter_map(claim).max() else { continue };
            let mut holders = Vec::from_iter(classes().filter(|holder| claim(holder) == Some(strongest)));
            if user.outline.keeps_to_itself.contains(class) || holders.iter().any(|holder| self.has(holder)) {
                continue;
            }
            if holders.iter().any(|holder| stem_of(&holder.path) == class) {
                holders.retain(|holder| stem_of(&holder.path) == class);
            }
            self.add_nearest(holders, user, class);
        }
    }

    /// Of files that each offer `what`.
    fn add_nearest(&mut self, mut holders: Vec<&'s Source<'s>>, user: &Source, what: &str) {
        let nearness = |holder: &Source| {
            (shared_folders(&holder.path, &user.path), folder_of(&holder.path) == folder_of(&user.path))
        };
        let nearest = holders.iter().map(|holder| nearness(holder)).max();
        holders.retain(|holder| Some(nearness(holder)) == nearest);
        let Some(&first) = holders.first() else { return };
        if let Some(other) = holders.iter().find(|other| other.bytes != first.bytes) {
            self.doubt = Some(format!(
                "cannot tell which of {} and {} to take {what} from",
                first.file.name, other.file.name
            ));
        }
        self.add(first.path.clone(), first);
    }

    fn add_rust_modules(&mut self, parent: &Source, sources: &'s [Source<'s>]) {
        let folder = folder_of(&parent.path);
        let stem = stem_of(&parent.path);
        let is_its_folders_own = parent.place == self.entry().place || stem == "mod";
        let children = if is_its_folders_own { folder.into() } else { joined(folder, stem) };
        let at = |path: String| sources.iter().find(|source| source.path == path);
        for module in &parent.outline.modules {
            let file = [format!("{module}.rs"), format!("{module}/mod.rs")]
                .into_iter()
                .find_map(|file| at(joined(&children, &file)));
            file.into_iter().for_each(|file| self.add(file.path.clone(), file));
        }
        let library = at(joined(folder, "lib.rs"))
            .filter(|library| !self.has(library) && !library.outline.shape.is_empty());
        if let Some(library) = library.filter(|_| parent.place == self.entry().place) {
            let library = &library.file.name;
            let entry = &parent.file.name;
            self.doubt = Some(format!(
                "{library} is a Cargo library, which the judge cannot build; make it a `mod` of {entry}"
            ));
        }
    }

    /// The files in its own language that a part of the program needs.
    fn add_companions(&mut self, user: &Source, sources: &'s [Source<'s>]) {
        let language = self.entry().language;
        let names = &user.outline.names;
        let quoted = file_names_in(&user.text, language);
        let is_quoted = |name: &str| quoted.iter().any(|word| word == name);
        let is_needed = |other: &&Source| {
            let stem = stem_of(&other.path);
            let outline = &other.outline;
            let is_beside = folder_of(&other.path) == folder_of(&user.path);
            match language {
                CSHARP => !outline.starts && (!outline.defines.is_disjoint(names) || outline.extends_types),
                GO => is_beside && !outline.starts && !outline.shape.is_empty() && !stem.ends_with("_test"),
                PASCAL if other.is_header => {
                    user.text.to_lowercase().contains(&base_of(&other.path).to_lowercase())
                }
                PASCAL => !outline.starts && names.iter().any(|name| name.eq_ignore_ascii_case(stem)),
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
        let is_own = |other: &&Source| other.language == language || (language == PASCAL && other.is_header);
        let own = || sources.iter().filter(is_own).filter(|other| other.disguise.is_none());
        let needed = Vec::from_iter(own().filter(is_needed).filter(|other| !other.outline.uses_a_test_kit));
        // A copy in a folder of backups has the same name, and lies further away.
        for name in BTreeSet::from_iter(needed.iter().map(|other| base_of(&other.path))) {
            let holders = Vec::from_iter(needed.iter().copied().filter(|other| base_of(&other.path) == name));
            if holders.iter().all(|holder| !self.has(holder)) {
                self.add_nearest(holders, user, name);
            }
        }
        let is_imported = |other: &&Source| {
            let folder = folder_of(&other.path);
            folder != folder_of(&user.path) && user.text.contains(&format!("/{}\"", base_of(folder)))
        };
        if let Some(other) = own().find(is_imported).filter(|_| language == GO) {
            let other = &other.file.name;
            let entry = &self.entry().file.name;
            self.doubt = Some(format!(
                "{other} is in a package of its own, which the judge cannot build; move it beside {entry}"
            ));
        }
    }

    fn add_includes(&mut self, includer: &Source, sources: &'s [Source<'s>]) {
        let paths: Vec<&str> = sources.iter().map(|source| source.path.as_str()).collect();
        for place in
            includes::all_in(&includer.text).iter().filter_map(|include| include.find(&includer.path, &paths))
        {
            self.add(paths[place].into(), &sources[place]);
        }
    }

    /// One more source that is compiled by itself: that of a header, one with something that is missing, or else one
    /// that is written against the program's headers.
    fn add_a_unit(&mut self, sources: &'s [Source<'s>]) {
        let entry = self.entry();
        let can_be_linked = |source: &&Source| {
            let is_c = source.language == C || (source.language == CPP && entry.language == CPP);
            is_c && !source.is_header
                && source.disguise.is_none()
                && !source.outline.starts
                && !source.outline.uses_a_test_kit
        };
        let units: Vec<&Source> =
            sources.iter().filter(can_be_linked).filter(|unit| !self.has(unit)).collect();
        let stems = |headers: bool| -> HashSet<String> {
            let parts = self.parts.iter().filter(|(_, part)| part.is_header == headers);
            parts.map(|(_, part)| stem_of(&part.path).to_lowercase()).collect()
        };
        let header_stems = stems(true);
        let unit_stems = stems(false);
        let stem = |unit: &Source| stem_of(&unit.path).to_lowercase();
        if let Some(wanted) = units
            .iter()
            .map(|unit| stem(unit))
            .find(|own| header_stems.contains(own) && !unit_stems.contains(own))
        {
            let holders = units.into_iter().filter(|unit| stem(unit) == wanted).collect();
            return self.add_nearest(holders, entry, &wanted);
        }
        if let Some(wanted) =
            units.iter().flat_map(|unit| &unit.outline.defines).filter(|name| self.lacks(name)).min()
        {
            let holders =
                units.iter().copied().filter(|unit| unit.outline.defines.contains(wanted)).collect();
            return self.add_nearest(holders, entry, wanted);
        }
        // Operators and overloads cannot be followed by name.
        let paths: Vec<&str> = self.parts.iter().map(|(_, part)| part.path.as_str()).collect();
        let compiled = || self.parts.iter().map(|(_, part)| part).filter(|part| !part.is_header);
        let belongs = |unit: &&&Source| {
            let defines = &unit.outline.defines;
            includes::all_in(&unit.text).iter().any(|include| include.find(&unit.path, &paths).is_some())
                && defines.iter().any(|name| self.any(|outline| outline.declares.contains(unqualified(name))))
                && compiled().all(|part| part.outline.defines.is_disjoint(defines))
        };
        if let Some(unit) = units.iter().find(belongs) {
            self.add(unit.path.clone(), unit);
        }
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
        is_wanted
            && !self.any(|outline| outline.defines.contains(name) || outline.keeps_to_itself.contains(name))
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
