//! Finds the one program among a student's files, by what they contain and use. If there are two, it refuses to guess.

mod behavior;
mod choosing;
pub mod clutter;
mod code_file;
pub mod data_files;
mod embedded;
mod linking;
mod notebook;
mod placed;
mod text_box;

use std::collections::HashSet;

use bytesize::ByteSize;

use self::behavior::Behavior;
use self::choosing::{drop_web_pages, nearest_to_programs, real_programs};
use self::code_file::CodeFile;
use self::embedded::extract_code;
use self::linking::{LinkBudget, LinkedProgram, link, link_with};
pub use self::placed::Placed;
pub use self::text_box::text_box;
use super::reading::{cannot_tell, refuse};
use super::unopened::foreign_program;
use crate::formats::files::Entry;
use crate::model::paths::{base_of, stem_of};
use crate::model::text::quote;
use crate::model::{Error, LanguageId, Limit, PROGRAM_FILES, Result, SourceFile, Sources, StarterCode};
use crate::runner::languages::{JAVA, JAVASCRIPT, PHP, PYTHON};
use crate::source::{CodeUsage, ParsedSource, is_header, normalize};

/// Each source file is compared with every other, so their number is limited.
const MOST_SOURCES: usize = 300;

/// All of one student's sources together may be this many times as large as one program.
const MOST_PROGRAMS: usize = 4;

/// Refuses files that hold too much source code, before any of it is parsed.
pub fn check_total_size<'a>(files: impl Iterator<Item = Placed<'a>> + Clone) -> Result<()> {
    let clutter = clutter::folders(files.clone());
    let mut bytes = 0;
    for Placed { file, path } in files.filter(|placed| clutter.holding(placed.path).is_none()) {
        bytes += CodeFile::bytes_to_parse(file, path);
        let most = MOST_PROGRAMS * file.limits.get(Limit::SourceBytes);
        if bytes > most {
            return refuse(format!(
                "with {}, there is over {} of source code, which is {MOST_PROGRAMS} times the limit {}; submit only the program's own files",
                quote(&file.name),
                ByteSize(most as u64),
                Limit::SourceBytes
            ));
        }
    }
    Ok(())
}

/// A program, and the places of its files among those that were searched. The entry point's comes first.
pub struct Found {
    pub sources: Sources,
    pub places: Vec<usize>,
}

/// Whether a file is a program or a part of one.
pub fn holds_code(file: &Entry) -> bool {
    !file.is_folder() && (file.language().is_some() || is_header(&file.name) || extract_code(file).is_some())
}

/// Whether a file is a program by itself, and not just a module. A source file that cannot be read counts as one.
pub fn may_be_a_program(file: &Entry) -> bool {
    match CodeFile::read(0, file, &file.name) {
        Ok(Some(source)) => {
            let Behavior { reads, writes, .. } = source.behavior;
            let does_something = reads || writes || !source.outline.python_imports.is_empty();
            source.outline.is_entry_point
                && (does_something || ![PYTHON, JAVASCRIPT, PHP].contains(&source.language))
                && !source.is_a_test(reads)
                && !source.is_a_leftover()
        }
        Ok(None) => false,
        Err(_) => true,
    }
}

/// The places of the source files that the first of `files` imports, includes or calls, directly or through others.
/// There are none if the files are too many or too large to be one program.
pub fn used_by_the_first(files: &[Entry]) -> Vec<usize> {
    if files.len() > MOST_SOURCES || check_total_size(files.iter().map(Placed::by_name)).is_err() {
        return Vec::new();
    }
    let read = |(place, file)| CodeFile::read(place, file, &file.name).ok().flatten();
    let sources = Vec::from_iter(files.iter().enumerate().filter_map(read));
    let budget = LinkBudget::default();
    let linked = sources.first().filter(|first| first.place == 0).map(|first| link(&sources, first, &budget));
    linked.iter().flatten().flat_map(|program| &program.parts[1..]).map(|(_, part)| part.place).collect()
}

/// The files that are not in a tool's folder, each with its place in `files`.
fn outside_clutter<'a>(files: &[Placed<'a>]) -> Vec<(usize, Placed<'a>)> {
    let clutter = clutter::folders(files.iter().copied());
    files.iter().copied().enumerate().filter(|(_, placed)| clutter.holding(placed.path).is_none()).collect()
}

fn read_sources<'a>(files: &[(usize, Placed<'a>)]) -> Result<Vec<CodeFile<'a>>> {
    let mut sources = Vec::new();
    for &(place, Placed { file, path }) in files {
        sources.extend(CodeFile::read(place, file, path)?);
        if sources.len() > MOST_SOURCES {
            return refuse(format!(
                "it holds over {MOST_SOURCES} source files; submit only the program's own"
            ));
        }
    }
    Ok(sources)
}

/// Finds the one program among `files`. `None` if they hold no code.
pub fn find(files: &[Placed], starter: &StarterCode) -> Result<Option<Found>> {
    let own = outside_clutter(files);
    let mut sources = read_sources(&own)?;
    drop_replaced_starters(&mut sources, &starter.files);
    let budget = LinkBudget::default();
    let mut programs = Vec::from_iter(link_expected(&sources, &starter.expected_files, &budget)?);
    let is_settled = !programs.is_empty();
    for source in sources.iter().filter(|source| !source.is_header && !is_settled) {
        let is_entry_point = source.outline.is_entry_point;
        programs.push(if is_entry_point {
            link(&sources, source, &budget)?
        } else {
            LinkedProgram::alone(source, &budget)
        });
    }
    drop_web_pages(&mut programs);
    // What the other files use matters only if one of them has to stand in for a program.
    if !is_settled && real_programs(&programs).is_empty() {
        for program in programs.iter_mut().filter(|program| !program.entry().outline.is_entry_point) {
            *program = link(&sources, program.entry(), &budget)?;
        }
    }
    let real = real_programs(&programs);
    if real.is_empty()
        && !is_settled
        && let Some(cause) = files.iter().find_map(|placed| foreign_program(placed.file))
        && !programs.is_empty()
    {
        return refuse(cause);
    }
    let mut rivals = if real.is_empty() { nearest_to_programs(&programs) } else { real };
    // A copy of the program, as in a zip beside it, leaves no doubt.
    let Some(&first) = rivals.first() else { return Ok(None) };
    rivals.retain(|other| std::ptr::eq(*other, first) || !other.is_a_copy_of(first));
    if rivals.len() > 1 {
        return cannot_tell(rivals.iter().map(|program| program.entry().file));
    }
    if let Some(cause) = &first.refusal {
        return refuse(cause.clone());
    }
    let mut found = first.found()?;
    add_data_files(&mut found, first, &own);
    Ok(Some(found))
}

/// Adds the text files that the program names in its source.
fn add_data_files(found: &mut Found, program: &LinkedProgram, files: &[(usize, Placed)]) {
    let source = String::from_iter(program.parts.iter().map(|(_, part)| part.text.as_str()));
    for &(place, placed) in files {
        if !found.places.contains(&place)
            && data_files::is_named_in(&source, placed.file)
            && !holds_code(placed.file)
            && let Some(file) = data_files::read(&source, &program.entry().path, placed)
        {
            found.sources.others.push(file);
            // A file that does not fit is left out like any other, with a note.
            match found.sources.check(placed.file.limits) {
                Ok(()) => found.places.push(place),
                Err(_) => _ = found.sources.others.pop(),
            }
        }
    }
}

/// The names of the functions and classes that a source defines.
pub fn top_level_names(text: &str, language: LanguageId) -> HashSet<String> {
    CodeUsage::of(&ParsedSource::new(text, language)).top_level_names().map(String::from).collect()
}

/// A student may work in a copy of a starter file, and hand in the untouched one as well.
fn drop_replaced_starters(sources: &mut Vec<CodeFile>, starter: &[SourceFile]) {
    let given = Vec::from_iter(starter.iter().map(|file| normalize(&file.source)));
    let is_untouched = |source: &CodeFile| {
        given.iter().any(|text| text.split_whitespace().eq(source.text.split_whitespace()))
    };
    if !sources.iter().any(is_untouched) {
        return;
    }
    let names_in = |source: &CodeFile| top_level_names(&source.text, source.language);
    let changed = sources.iter().filter(|source| !is_untouched(source));
    let changed = Vec::from_iter(
        changed.map(|source| (base_of(&source.path).to_owned(), source.language, names_in(source))),
    );
    sources.retain(|source| {
        if !is_untouched(source) {
            return true;
        }
        let names = names_in(source);
        let replaces_it = |(name, language, defined): &(String, LanguageId, HashSet<String>)| {
            name == base_of(&source.path)
                || (*language == source.language && !names.is_empty() && names.is_subset(defined))
        };
        !changed.iter().any(replaces_it)
    });
}

/// The expected files that are there, with all that they use. `None` if there are none, or if one is there twice.
fn link_expected<'s>(
    sources: &'s [CodeFile<'s>],
    expected: &[String],
    budget: &'s LinkBudget,
) -> Result<Option<LinkedProgram<'s>>> {
    let mut wanted = Vec::new();
    for name in expected {
        let is_it = |source: &&CodeFile| {
            let has_the_class = name.ends_with(".java")
                && source.language == JAVA
                && source.outline.defines.contains(stem_of(name));
            (has_the_class || base_of(&source.path).eq_ignore_ascii_case(base_of(name)))
                && !clutter::is_likely_output(&source.path)
        };
        let copies = Vec::from_iter(sources.iter().filter(is_it));
        if copies.iter().any(|copy| copy.text != copies[0].text) {
            return Ok(None);
        }
        wanted.extend(copies.first().map(|&source| (name.clone(), source)));
    }
    match &wanted[..] {
        [] => Ok(None),
        [(_, entry), others @ ..] => link_with(sources, entry, others, budget).map(Some),
    }
}

/// Every source among them, whether or not they make one program, and why any could not be read.
pub fn every_source(files: &[Placed]) -> (Vec<SourceFile>, Vec<Error>) {
    let mut sources = Vec::new();
    let mut faults = Vec::new();
    for (_, placed) in outside_clutter(files) {
        if sources.len() == MOST_SOURCES {
            break;
        }
        match CodeFile::read(0, placed.file, placed.path) {
            Ok(source) => sources
                .extend(source.map(|source| SourceFile { file_name: source.path, source: source.bytes })),
            Err(fault) => faults.push(fault),
        }
    }
    sources.sort_by_key(|source| (is_header(&source.file_name), std::cmp::Reverse(source.source.len())));
    sources.truncate(PROGRAM_FILES);
    (sources, faults)
}

impl LinkedProgram<'_> {
    fn found(&self) -> Result<Found> {
        let places = self.parts.iter().map(|(_, source)| source.place).collect();
        let file = |(name, source): &(String, &CodeFile)| SourceFile {
            file_name: name.clone(),
            source: source.bytes.clone(),
        };
        let sources =
            Sources { entry: file(&self.parts[0]), others: self.parts[1..].iter().map(file).collect() };
        let entry = self.entry().file;
        sources
            .check(entry.limits)
            .or_else(|cause| refuse(format!("with {}, {cause}", quote(&entry.name))))?;
        Ok(Found { sources, places })
    }
}

#[cfg(test)]
mod damage_tests;
#[cfg(test)]
mod tests;
