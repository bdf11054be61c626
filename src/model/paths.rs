//! Paths with forward slashes, as the names of files and cases have them on every system.

use super::NAME_BYTES;
use super::text::is_unprintable;

/// Without its folders.
pub fn base_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Without its folders or any of its extensions.
pub fn stem_of(path: &str) -> &str {
    base_of(path).split('.').next().unwrap_or("")
}

/// Empty if it is in none.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The path of `name` inside `folder`, which may be empty.
pub fn path_in(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

/// How many folders two paths share from their beginning.
pub fn shared_folders(a: &str, b: &str) -> usize {
    let folders = |path| folder_of(path).split('/').filter(|folder| !folder.is_empty());
    folders(a).zip(folders(b)).take_while(|(a, b)| a == b).count()
}

/// Whether a path stays inside its folder, and every file system can hold it.
pub fn is_plain_path(path: &str) -> bool {
    let is_plain = |part: &str| !["", ".", ".."].contains(&part) && part.len() <= 200;
    path.len() <= NAME_BYTES && !path.contains(is_unprintable) && path.split('/').all(is_plain)
}
