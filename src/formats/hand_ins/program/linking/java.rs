//! Finds the files that hold the classes that a Java program names.

use std::collections::BTreeSet;

use super::{BYTES_A_COMPARISON, LinkedProgram};
use crate::formats::hand_ins::program::code_file::CodeFile;
use crate::model::Result;
use crate::model::paths::stem_of;
use crate::source::Outline;
use crate::source::language_ids::JAVA;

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

impl<'s> LinkedProgram<'s> {
    pub(super) fn add_classes(&mut self, user: &CodeFile, sources: &'s [CodeFile<'s>]) -> Result<()> {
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
}
