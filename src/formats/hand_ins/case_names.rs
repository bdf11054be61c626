//! The names of a suite's cases, by which tables and folders of answers are understood.

use std::cell::OnceCell;
use std::collections::HashSet;

use crate::model::paths::base_of;
use crate::model::text::loose_name;

/// Empty if they are not known. Most work never looks one up, so the indexes are built on first use.
#[derive(Default)]
pub struct CaseNames {
    names: Vec<String>,
    exact: OnceCell<HashSet<String>>,
    loose: OnceCell<HashSet<String>>,
}

impl CaseNames {
    pub fn new(names: Vec<String>) -> Self {
        Self { names, ..Self::default() }
    }

    pub(super) fn count(&self) -> usize {
        self.names.len()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.exact.get_or_init(|| self.names.iter().cloned().collect()).contains(name)
    }

    /// Whether a case has this name or last part, in any letter case and with any leading zeros.
    pub(super) fn has_loosely(&self, name: &str) -> bool {
        let spellings =
            || self.names.iter().flat_map(|name| [name.as_str(), base_of(name)]).map(loose_name).collect();
        self.loose.get_or_init(spellings).contains(&loose_name(name.trim()))
    }
}
