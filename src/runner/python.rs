//! Which Python programs may be run as copies of one interpreter, and what that loads for them.

use std::collections::BTreeSet;
use std::time::Duration;

use super::languages::PYTHON;
use super::lexer;
use crate::model::MIB;
use crate::sandbox::Outcome;

/// Loading these does nothing that a copy could notice. `random` and `threading` set themselves right after a fork.
const COMMON_MODULES: &str = "array bisect collections copy dataclasses datetime decimal enum fractions functools \
                              heapq itertools json math operator pathlib queue random re statistics string \
                              threading typing";

/// Nobody watches an interpreter that is starting, so it must need far less than any limit that it is used under.
pub const LEAST_MEMORY_BYTES: u64 = 32 * MIB as u64;
const MOST_COMPILE_TIME: Duration = Duration::from_millis(500);

/// The modules to load before forking, or `None` if each run is to start its own interpreter.
pub fn preloads(entry_point: &str, compiling: &Outcome) -> Option<Vec<String>> {
    let is_light = compiling.cpu < MOST_COMPILE_TIME && compiling.memory_kib * 1024 < LEAST_MEMORY_BYTES;
    is_light.then(|| common_imports(entry_point))
}

/// Only those outside any block, since the time that they take counts towards each run.
fn common_imports(source: &str) -> Vec<String> {
    let code = lexer::code(source, PYTHON);
    let mut imported = BTreeSet::new();
    for line in code.lines() {
        let statement = line.split(';').next().unwrap_or(line);
        let names = statement.strip_prefix("import ").map(|names| names.split(',').collect());
        let names: Vec<&str> =
            names.or(statement.strip_prefix("from ").map(|rest| vec![rest])).unwrap_or_default();
        imported
            .extend(names.into_iter().filter_map(|name| name.split_whitespace().next()?.split('.').next()));
    }
    COMMON_MODULES.split_whitespace().filter(|name| imported.contains(name)).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_common_modules_that_are_sure_to_be_imported_are_loaded() {
        let source = "import sys, math as m, numpy\nfrom collections.abc import Set\n# import re\n\
                      '''\nimport json\n'''\nif 0:\n    import decimal\nfrom . import copy\nqueue = []\n";
        assert_eq!(common_imports(source), ["collections", "math"]);
    }
}
