//! Writes files under names that come from users' text.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::{file_error, is_litter};
use crate::identity::names::fold;
use crate::model::text::shorten;
use crate::model::{Error, Result};

/// Creates the folder if need be. A folder that is not empty is refused, since old files would pass for new ones.
pub fn empty_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|error| file_error(folder, error))?;
    match fs::read_dir(folder).map_err(|error| file_error(folder, error))?.next() {
        Some(_) => Err(Error::conflict(format!("{} is not empty; export to a new folder", folder.display()))),
        None => Ok(()),
    }
}

/// Creates the file's folder too.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    written.map_err(|error| file_error(path, error))
}

/// A name for one file or folder that stays where it is put, and is legal on every common system.
pub fn safe_name(text: &str) -> String {
    let is_illegal = |c: char| c.is_control() || r#"<>:"/\|?*"#.contains(c);
    let mut name = shorten(text, 200).replace(is_illegal, "_");
    if name.is_empty() || name.ends_with(['.', ' ']) {
        name.push('_');
    }
    if is_litter(&name) || is_windows_device(&name) {
        name.insert(0, '_');
    }
    name
}

/// A [`safe_name`] for each text, no two alike even where letter case is ignored.
/// A text that is safe as it stands keeps its name, so that no student's file is named for another.
pub fn safe_names(texts: &[&str]) -> Vec<String> {
    let mut names: Vec<String> = texts.iter().map(|text| safe_name(text)).collect();
    let mut taken = HashSet::new();
    let unsettled: Vec<usize> =
        (0..names.len()).filter(|&at| names[at] != texts[at] || !taken.insert(fold(&names[at]))).collect();
    for at in unsettled {
        let stem = names[at].clone();
        let mut number = 1;
        while !taken.insert(fold(&names[at])) {
            number += 1;
            names[at] = format!("{stem}~{number}");
        }
    }
    names
}

fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'1'..=b'9'] | [b'l', b'p', b't', b'1'..=b'9']
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leaves_its_folder_or_takes_anothers() {
        assert_eq!(
            safe_names(&["a/b", "a_b", "..", "nul", "S1", "s1", "s1~2", "c:\\d"]),
            ["a_b~2", "a_b", "_.._", "_nul", "S1", "s1~3", "s1~2", "c__d"]
        );
    }
}
