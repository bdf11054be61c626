//! Which Python programs may be run as copies of one interpreter, and what that loads for them.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::model::MIB;
use crate::sandbox::Outcome;
use crate::source::{ParsedSource, python};

/// Loading these does nothing that a copy could notice. `random` and `threading` set themselves right after a fork.
const COMMON_MODULES: &str = "array bisect collections copy dataclasses datetime decimal enum fractions functools \
                              heapq itertools json math operator pathlib queue random re statistics string \
                              threading typing";

/// A fork server's memory is not watched while it starts, so it is used only under limits of at least this much.
pub const LEAST_MEMORY_BYTES: u64 = 32 * MIB as u64;
const MOST_COMPILE_TIME: Duration = Duration::from_millis(500);

/// Whether runs may be forked from one interpreter, judging by what it cost to check the program's syntax.
pub fn may_fork(compiling: &Outcome) -> bool {
    compiling.cpu < MOST_COMPILE_TIME && compiling.memory_kib * 1024 < LEAST_MEMORY_BYTES
}

/// The modules to load before forking. Their time counts towards each run, so imports inside a block are left out.
pub fn common_imports(entry_point: &ParsedSource) -> Vec<String> {
    let imports = python::imports(entry_point);
    let certain = imports.iter().filter(|import| import.is_top_level && import.level == 0);
    let imported: BTreeSet<&str> = certain.map(|import| import.path.as_str()).collect();
    COMMON_MODULES.split_whitespace().filter(|name| imported.contains(name)).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_common_modules_that_are_sure_to_be_imported_are_loaded() {
        let source = "import sys, math as m, numpy\nfrom collections.abc import Set\n# import re\n\
                      '''\nimport json\n'''\nif 0:\n    import decimal\nfrom . import copy\nqueue = []\n";
        assert_eq!(
            common_imports(&ParsedSource::new(source, crate::source::language_ids::PYTHON)),
            ["collections", "math"]
        );
    }
}
