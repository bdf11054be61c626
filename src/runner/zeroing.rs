//! Keeps the zeroing of unset variables in C and C++ from making a right program slow.
//!
//! A local array is zeroed each time that it is declared. A merge sort with a full-size buffer in its recursive
//! function would spend all of its time on that, so a program with such an array is built again without zeroing.

use std::fs;
use std::path::Path;

/// The second flag makes the compiler list the size of each function's variables, in a `.su` file for each source.
pub const ZEROING_FLAGS: &str = "-ftrivial-auto-var-init=zero -fstack-usage";

/// A function's variables may have this many bytes in all and still be zeroed.
const MOST_ZEROED_BYTES: u64 = 32 << 10;

/// The command to build with instead, if this one has zeroed too much in the program in that folder.
pub fn command_without_zeroing(command: &[String], folder: &Path) -> Option<Vec<String>> {
    let zeroes = |word: &String| ZEROING_FLAGS.split(' ').any(|flag| flag == word);
    if !command.iter().any(zeroes) {
        return None;
    }
    let files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let lists = files.filter(|path| path.extension().is_some_and(|extension| extension == "su"));
    let bytes_in = |line: &str| line.rsplit('\t').nth(1)?.parse::<u64>().ok();
    let largest =
        lists.filter_map(|path| fs::read_to_string(path).ok()?.lines().filter_map(bytes_in).max()).max()?;
    (largest > MOST_ZEROED_BYTES).then(|| command.iter().filter(|word| !zeroes(word)).cloned().collect())
}
