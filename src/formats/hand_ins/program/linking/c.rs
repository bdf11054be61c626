//! Finds the headers and the other source files of a C or C++ program.

use std::collections::HashSet;

use super::LinkedProgram;
use crate::formats::hand_ins::program::code_file::CodeFile;
use crate::model::Result;
use crate::model::paths::stem_of;
use crate::source::Outline;
use crate::source::language_ids::{C, CPP};

fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

impl<'s> LinkedProgram<'s> {
    pub(super) fn add_includes(&mut self, includer: &CodeFile, sources: &'s [CodeFile<'s>]) -> Result<()> {
        self.budget.spend((1 + includer.outline.includes.len()) * sources.len())?;
        let paths: Vec<&str> = sources.iter().map(|source| source.path.as_str()).collect();
        for place in
            includer.outline.includes.iter().filter_map(|include| include.resolve(&includer.path, &paths))
        {
            self.add(paths[place].into(), &sources[place]);
        }
        Ok(())
    }

    /// Adds at most one more file that is compiled separately. The first choice is the file that is named like an
    /// included header, then a file that defines a missing name, and then one that implements the program's headers.
    pub(super) fn add_a_unit(&mut self, sources: &'s [CodeFile<'s>]) -> Result<()> {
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

    fn any(&self, test: impl Fn(&Outline) -> bool) -> bool {
        self.parts.iter().any(|(_, part)| test(&part.outline))
    }
}
