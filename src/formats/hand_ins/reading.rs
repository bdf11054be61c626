//! Reads a student's files as text, and words the refusals that programs and answer sheets share.

use super::unopened;
use crate::formats::files::Entry;
use crate::model::encoding::{binary_kind, decode};
use crate::model::text::some_of;
use crate::model::{Error, Result};

pub fn names_of<'a>(files: impl Iterator<Item = &'a Entry>) -> String {
    some_of(&files.map(|file| &file.name).collect::<Vec<_>>())
}

pub fn refuse<T>(cause: String) -> Result<T> {
    Err(Error::invalid("work", cause))
}

pub fn cannot_tell<'a, T>(files: impl Iterator<Item = &'a Entry>) -> Result<T> {
    let files: Vec<&Entry> = files.collect();
    let shares_its_name = |file: &Entry| files.iter().filter(|other| other.name == file.name).count() > 1;
    let names =
        Vec::from_iter(files.iter().map(|file| if shares_its_name(file) { &file.label } else { &file.name }));
    refuse(format!("cannot tell which of {} to grade", some_of(&names)))
}

/// The bytes of a file that must be text.
pub fn read_plain(file: &Entry) -> Result<Vec<u8>> {
    let bytes = file.read().or_else(|error| refuse(format!("cannot read {}: {error}", file.name)))?;
    match binary_kind(&bytes) {
        Some(kind) => refuse(format!("{} is {kind}, not text; {}", file.name, unopened::SAVE_AS_TEXT)),
        None => Ok(bytes),
    }
}

pub fn read_text(file: &Entry) -> Result<String> {
    read_plain(file).map(|bytes| decode(&bytes).into())
}
