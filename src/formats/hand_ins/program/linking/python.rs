//! Follows the imports of a Python program.

use super::{BYTES_A_COMPARISON, LinkedProgram};
use crate::formats::hand_ins::program::code_file::CodeFile;
use crate::model::Result;
use crate::model::paths::{folder_of, path_in};
use crate::source::python::ModuleImport;

/// Python has these inside itself, where no file can take their place.
const BUILT_IN_MODULES: [&str; 4] = ["sys", "math", "time", "itertools"];

/// The folder of a path, and then each one above that.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder_of(path)), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

impl<'s> LinkedProgram<'s> {
    /// Each module is named as it is imported, so that it is found from the entry point wherever it lay.
    pub(super) fn add_modules(
        &mut self,
        name: &str,
        importer: &CodeFile,
        sources: &'s [CodeFile<'s>],
    ) -> Result<()> {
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
                    let wanted = path_in(folder, file);
                    let is_it = |source: &&CodeFile| {
                        source
                            .path
                            .strip_prefix(&wanted)
                            .is_some_and(|rest| ["", "w", ".txt"].contains(&rest))
                    };
                    Some((path_in(named_from, file), sources.iter().find(is_it)?))
                })
            };
            if let Some((name, module)) = folders.iter().find_map(in_folder) {
                self.add(name, module);
            }
        }
        Ok(())
    }
}
