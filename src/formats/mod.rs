//! The files that teachers have: suites and students' work. Knows nothing of gRPC or SQL.

mod archive;
mod class;
mod exercise;
mod export;
mod gradebook;
mod hand_in;
mod json_cases;
mod layout;
mod manifest;
mod packages;
mod platform_marks;
mod platforms;
mod roster;
mod source;
mod table;
mod table_cases;
mod table_sheets;
mod tree;
mod xlsx;

use std::io::{self, Read};
use std::path::Path;

pub use class::read_class;
pub use exercise::{read_every_way, read_names};
pub use export::Export;
pub use gradebook::{csv, lateness, plain_csv};
pub use hand_in::{Chosen, HandIn};
pub use json_cases::JsonCase;
pub use platform_marks::{Filled, fill_canvas, fill_moodle, gradescope_results};
pub use roster::read_roster;
pub use source::{Item, Items, Source};

use crate::model::{Error, Limit, Result};

/// A failure to read or write, as one sentence.
pub fn file_error(path: &Path, error: impl Into<io::Error>) -> Error {
    let (path, error) = (path.display(), error.into());
    match error.kind() {
        io::ErrorKind::NotFound => Error::NotFound(format!("{path}: there is no such file or folder")),
        io::ErrorKind::IsADirectory => {
            Error::invalid("path", format!("{path}: expected a file, found a folder"))
        }
        _ => Error::invalid("path", format!("{path}: {error}")),
    }
}

/// Reads to the end, unless that is further than any case may go.
pub fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    read_into(Vec::new(), reader)
}

fn read_into(mut bytes: Vec<u8>, reader: impl Read) -> io::Result<Vec<u8>> {
    reader.take(Limit::CaseBytes.get() as u64 + 1).read_to_end(&mut bytes)?;
    Limit::CaseBytes.check(bytes.len(), "the file").map_err(io::Error::other)?;
    Ok(bytes)
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let read = |file: std::fs::File| {
        let size = file.metadata()?.len().min(Limit::CaseBytes.get() as u64);
        read_into(Vec::with_capacity(size as usize + 1), file)
    };
    std::fs::File::open(path).and_then(read).map_err(|error| file_error(path, error))
}

/// The name that a path gives to what it holds: a folder's name, or a file's without its extension.
pub fn own_name(path: &Path) -> String {
    let named =
        if path.file_name().is_some() { path.to_owned() } else { path.canonicalize().unwrap_or_default() };
    let name = if path.is_dir() { named.file_name() } else { named.file_stem() };
    let name = name.unwrap_or_default().to_string_lossy();
    name.strip_suffix(".tar").unwrap_or(&name).into()
}
