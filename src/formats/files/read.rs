//! Reading one file whole, and saying why that failed.

use std::io::{self, Read};
use std::path::Path;

use crate::model::{Error, Limit, Limits, Result};

/// A failure to read or write, as one sentence.
pub fn file_error(path: &Path, error: impl Into<io::Error>) -> Error {
    let path = path.display();
    let error = error.into();
    match error.kind() {
        io::ErrorKind::NotFound => Error::not_found(format!("{path}: there is no such file or folder")),
        io::ErrorKind::IsADirectory => {
            Error::invalid("path", format!("{path}: expected a file, found a folder"))
        }
        _ => Error::invalid("path", format!("{path}: {error}")),
    }
}

/// Reads to the end, and fails if that is over the limit on a case's size.
pub fn read_bounded(reader: impl Read, limits: Limits) -> io::Result<Vec<u8>> {
    read_into(Vec::new(), reader, limits)
}

fn read_into(mut bytes: Vec<u8>, reader: impl Read, limits: Limits) -> io::Result<Vec<u8>> {
    reader.take(limits.get(Limit::CaseBytes) as u64 + 1).read_to_end(&mut bytes)?;
    limits.check(Limit::CaseBytes, bytes.len(), "the file").map_err(io::Error::other)?;
    Ok(bytes)
}

pub fn read_file(path: &Path, limits: Limits) -> Result<Vec<u8>> {
    let read = |file: std::fs::File| {
        let size = file.metadata()?.len().min(limits.get(Limit::CaseBytes) as u64);
        read_into(Vec::with_capacity(size as usize + 1), file, limits)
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
