//! A file with its path among a student's files.

use crate::formats::files::Entry;

/// One of a student's files, with its path from their top, through any archive that it is in.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub file: &'a Entry,
    pub path: &'a str,
}

impl<'a> Placed<'a> {
    /// With the file's name as its path.
    pub fn by_name(file: &'a Entry) -> Self {
        Self { file, path: &file.name }
    }
}
