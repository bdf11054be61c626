//! The data files that a program names, such as a table that it reads.

use super::placed::Placed;
use crate::formats::files::Entry;
use crate::model::clean_text::{LastLine, copy_clean};
use crate::model::paths::folder_of;
use crate::model::{Limit, SourceFile};

/// Whether a file may be data for a program with this source.
///
/// A student's own test input is not. Many programs read such a file if it exists, and standard input otherwise.
pub fn is_named_in(source: &str, file: &Entry) -> bool {
    let name = file.base().to_lowercase();
    let stem = name
        .split('.')
        .next()
        .unwrap_or("")
        .trim_end_matches(|last: char| last.is_ascii_digit() || last == '_');
    let is_for_a_test = ["in", "input", "out", "output", "test", "sample"].contains(&stem)
        || ["in", "inp", "out", "ans"].contains(&file.extension().as_str())
        || crate::formats::suites::layout::plain_role(file).is_some();
    let is_quoted = ['"', '\'', '`'].iter().any(|quote| source.contains(&format!("{}{quote}", file.base())));
    let is_small = file.size() <= file.limits.get(Limit::SourceBytes) as u64;
    !file.is_folder() && name.contains('.') && !is_for_a_test && is_small && is_quoted
}

/// The file as the program is to find it. `None` unless it is text.
pub fn read(source: &str, entry_path: &str, Placed { file, path }: Placed) -> Option<SourceFile> {
    // An IDE runs a program from the project's folder, which may be above the source's.
    let endings = [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
    let beside_the_entry = path.strip_prefix(&format!("{}/", folder_of(entry_path)));
    let name = beside_the_entry.into_iter().chain(endings.filter(|ending| source.contains(ending))).next()?;
    let mut text = Vec::new();
    let other_kind = copy_clean(&file.read().ok()?[..], &mut text, LastLine::AsItIs).ok()?;
    other_kind.is_none().then(|| SourceFile { file_name: name.into(), source: text.into() })
}
