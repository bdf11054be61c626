//! Finds the other files of a program in Rust, C#, Go, Pascal, JavaScript, PHP or a teacher's own language.

use std::collections::BTreeSet;

use super::{BYTES_A_COMPARISON, LinkedProgram};
use crate::formats::hand_ins::program::code_file::CodeFile;
use crate::model::Result;
use crate::model::paths::{base_of, folder_of, path_in, stem_of};
use crate::source::language_ids::{CSHARP, GO, JAVASCRIPT, PASCAL, PHP};

impl<'s> LinkedProgram<'s> {
    pub(super) fn add_rust_modules(&mut self, parent: &CodeFile, sources: &'s [CodeFile<'s>]) -> Result<()> {
        self.budget.spend(parent.outline.rust_modules.len() * sources.len())?;
        let folder = folder_of(&parent.path);
        let stem = stem_of(&parent.path);
        let is_its_folders_own = parent.place == self.entry().place || stem == "mod";
        let children = if is_its_folders_own { folder.into() } else { path_in(folder, stem) };
        let at = |path: String| sources.iter().find(|source| source.path == path);
        for module in &parent.outline.rust_modules {
            let file = [format!("{module}.rs"), format!("{module}/mod.rs")]
                .into_iter()
                .find_map(|file| at(path_in(&children, &file)));
            file.into_iter().for_each(|file| self.add(file.path.clone(), file));
        }
        let library = at(path_in(folder, "lib.rs"))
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
    pub(super) fn add_companions(&mut self, user: &CodeFile, sources: &'s [CodeFile<'s>]) -> Result<()> {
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
}
