//! A class's code, to be compared and not graded, so it need not be one program a student.

use std::path::Path;

use super::Parts;
use super::class::read_download;
use crate::formats::files::{Entry, file_error, tree};
use crate::model::encoding::binary_kind;
use crate::model::text::some_of;
use crate::model::{ComparedProgram, Error, Limit, Limits, Note, Result, SourceFile};
use crate::runner::languages::Languages;
use crate::similarity::Candidate;

/// What cannot be read is noted, and left out.
pub fn read_code(
    path: &Path,
    limits: Limits,
    languages: &Languages,
    note: &mut impl FnMut(Note),
) -> Result<Vec<Candidate>> {
    let download = read_download(path, None, &Parts::default(), limits, languages)?;
    if !download.is_class {
        let cause = format!(
            "{} is one student's work; name a folder or an archive that holds a class",
            path.display()
        );
        return Err(Error::invalid("path", cause));
    }
    download.notes.into_iter().for_each(&mut *note);
    let mut candidates = Vec::new();
    let mut without = Vec::new();
    for files in download.students {
        let student = files.student.clone();
        let (sources, handed_in) = files.unaltered(|_| false).code(&mut |text| note(text.into()));
        if sources.is_empty() {
            without.push(student);
            continue;
        }
        let about = ComparedProgram { student: student.clone(), handed_in, ..ComparedProgram::default() };
        let files = sources.iter().map(|file| languages.source_text(file)).collect();
        candidates.push(Candidate { about, files, problem: 0, owner: student, is_asked_about: true });
    }
    if !without.is_empty() {
        note(format!("there is no program to compare from {}", some_of(&without)).into());
    }
    Ok(candidates)
}

/// One file, whatever its name, or the source files of a folder or an archive.
pub fn read_starter(path: &Path, limits: Limits, languages: &Languages) -> Result<Vec<SourceFile>> {
    path.metadata().map_err(|error| file_error(path, error))?;
    let mut entries = vec![Entry::file(path, limits)];
    if tree::is_tree(path) {
        entries = tree::read(path, limits)?;
        entries.retain(|entry| languages.syntax_of(&entry.name).is_some());
    }
    if entries.is_empty() {
        return Err(Error::invalid(
            "starter",
            format!("{} holds no code in a known language", path.display()),
        ));
    }
    let read = |entry: Entry| {
        let source = entry.bytes()?;
        if let Some(kind) = binary_kind(&source) {
            return Err(Error::invalid("starter", format!("{} is {kind}, not starter code", entry.label)));
        }
        limits.check(Limit::SourceBytes, source.len(), &entry.label)?;
        Ok(SourceFile { file_name: entry.name, source: source.into() })
    };
    entries.into_iter().map(read).collect()
}
