//! Finds the one program among a student's files, by what they hold and use. Of two, neither is chosen.

mod c_symbols;
pub mod clutter;
mod disguised;
mod linking;
mod outline;
mod python_modules;

use bytes::Bytes;

pub use self::disguised::text_box;
use self::disguised::{Disguise, unwrap};
use self::linking::{Linked, link};
use self::outline::Outline;
use super::sheet::{cannot_tell, read_plain, refuse};
use super::unopened::foreign_program;
use crate::formats::files::Entry;
use crate::model::paths::base_of;
use crate::model::text::quote;
use crate::model::{Error, LanguageId, Limit, PROGRAM_FILES, Result, SourceFile, Sources};
use crate::runner::languages::{self, JAVASCRIPT, PHP};
use crate::runner::source::{is_header, language_of, tidy_code};

/// Each is held against every other.
const MOST_SOURCES: usize = 300;

/// One of a student's files, with its path from their top, through any archive that it is in.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub file: &'a Entry,
    pub path: &'a str,
}

/// A program, and the places of its files among those that were searched. The entry point's comes first.
pub struct Found {
    pub sources: Sources,
    pub places: Vec<usize>,
}

/// A file that holds code.
struct Source<'a> {
    place: usize,
    file: &'a Entry,
    /// It ends as its language's files do, whatever the file's own name.
    path: String,
    /// C++ for a header.
    language: LanguageId,
    is_header: bool,
    disguise: Option<Disguise>,
    bytes: Bytes,
    text: String,
    outline: Outline,
}

impl<'a> Source<'a> {
    /// `None` for a file that holds no code.
    fn read(place: usize, Placed { file, path }: Placed<'a>) -> Result<Option<Self>> {
        // Such a library comes with the pages that many tools make.
        if path.ends_with(".min.js") {
            return Ok(None);
        }
        let is_header = is_header(path);
        let named = language_of(path);
        let (language, path, bytes, disguise) = match named {
            Some(language) => (language, path.into(), read_plain(file)?, None),
            None => match unwrap(file) {
                Some((language, code, disguise)) => {
                    let base = base_of(path);
                    let stem =
                        base.rsplit_once('.').map_or(path, |(_, end)| &path[..path.len() - end.len() - 1]);
                    (language.id, format!("{stem}.{}", language.extensions[0]), code.into(), Some(disguise))
                }
                None => return Ok(None),
            },
        };
        file.limits.check(Limit::SourceBytes, bytes.len(), &file.name)?;
        let text = tidy_code(&bytes, language);
        let outline = Outline::of(&text, language);
        Ok(Some(Self {
            place,
            file,
            path,
            language,
            is_header,
            disguise,
            bytes: bytes.into(),
            text,
            outline,
        }))
    }

    fn is_named_as_a_test(&self) -> bool {
        crate::identity::parts::words(&self.path).iter().any(|word| word == "test" || word == "tests")
    }

    /// The name alone proves nothing, since students call their work `test` too.
    fn is_a_test(&self, program_reads: bool) -> bool {
        let Outline { reads, uses_a_test_kit, starts_programs, .. } = self.outline;
        (uses_a_test_kit && !reads)
            || (self.is_named_as_a_test() && (uses_a_test_kit || starts_programs || !program_reads))
    }

    /// An editor or a build tool has put it there.
    fn is_a_leftover(&self) -> bool {
        // VS Code keeps the last selection that was run under this name.
        self.outline.is_boilerplate
            || self.outline.greets
            || self.file.base().starts_with("tempCodeRunnerFile.")
    }
}

/// Whether a file is a program or a part of one.
pub fn holds_code(file: &Entry) -> bool {
    !file.is_folder()
        && (languages::of_file(&file.name).is_some() || is_header(&file.name) || unwrap(file).is_some())
}

/// Whether it is more than a part: a program by itself, or else a source that cannot be read.
pub fn may_be_a_program(file: &Entry) -> bool {
    match Source::read(0, Placed { file, path: &file.name }) {
        Ok(Some(source)) => {
            let Outline { starts, reads, writes, .. } = source.outline;
            let does_something = reads || writes || !source.outline.imports.is_empty();
            starts
                && (does_something || ![languages::PYTHON, JAVASCRIPT, PHP].contains(&source.language))
                && !source.is_a_test(reads)
                && !source.is_a_leftover()
        }
        Ok(None) => false,
        Err(_) => true,
    }
}

/// `None` if they hold no code.
pub fn find(files: &[Placed]) -> Result<Option<Found>> {
    let clutter = clutter::folders(files.iter().map(|placed| placed.path));
    let own = files.iter().enumerate().filter(|(_, placed)| clutter.holding(placed.path).is_none());
    let mut sources = Vec::new();
    for (place, placed) in own {
        sources.extend(Source::read(place, *placed)?);
        if sources.len() > MOST_SOURCES {
            return refuse(format!(
                "it holds over {MOST_SOURCES} source files; hand in only the program's own"
            ));
        }
    }
    let mut programs: Vec<Linked> =
        (0..sources.len()).filter(|&at| !sources[at].is_header).map(|at| link(&sources, at)).collect();
    drop_web_pages(&mut programs);
    let real = real_programs(&programs);
    if real.is_empty()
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
    if let Some(cause) = &first.doubt {
        return refuse(cause.clone());
    }
    first.found().map(Some)
}

/// Every source among them, whether or not they make one program, and why any could not be read.
pub fn every_source(files: &[Placed]) -> (Vec<SourceFile>, Vec<Error>) {
    let clutter = clutter::folders(files.iter().map(|placed| placed.path));
    let mut sources = Vec::new();
    let mut faults = Vec::new();
    for placed in files.iter().filter(|placed| clutter.holding(placed.path).is_none()) {
        match Source::read(0, *placed) {
            Ok(source) => sources
                .extend(source.map(|source| SourceFile { file_name: source.path, source: source.bytes })),
            Err(fault) => faults.push(fault),
        }
    }
    sources.sort_by_key(|source| (is_header(&source.file_name), std::cmp::Reverse(source.source.len())));
    sources.truncate(PROGRAM_FILES);
    (sources, faults)
}

/// Beside work in another language, JavaScript or PHP that takes no input belongs to a web site, or to a tool's report.
fn drop_web_pages(programs: &mut Vec<Linked>) {
    let may_be_a_page = |program: &Linked| [JAVASCRIPT, PHP].contains(&program.entry().language);
    let is_other_work = |program: &Linked| !may_be_a_page(program) && !program.entry().is_a_leftover();
    if programs.iter().any(is_other_work) {
        programs.retain(|program| !may_be_a_page(program) || program.reads());
    }
}

/// Those of `programs` that pass the test, unless none does.
fn prefer<'p, 's>(programs: &mut Vec<&'p Linked<'s>>, test: impl Fn(&Linked) -> bool) {
    if programs.iter().any(|program| test(program)) {
        programs.retain(|program| test(program));
    }
}

/// Those that start, read or write, and are no part of another.
fn real_programs<'p, 's>(programs: &'p [Linked<'s>]) -> Vec<&'p Linked<'s>> {
    let is_real = |program: &&Linked| {
        let entry = program.entry();
        let does_something = program.any(|outline| outline.reads || outline.writes);
        // A greeting may stand before real work that is done in another file.
        let is_a_leftover = entry.is_a_leftover() && !(entry.outline.greets && program.reads());
        entry.outline.starts && does_something && !entry.is_a_test(program.reads()) && !is_a_leftover
    };
    let mut real: Vec<&Linked> = programs.iter().filter(is_real).collect();
    prefer(&mut real, |program| !clutter::is_likely_output(&program.entry().path));
    let plain: Vec<&Linked> =
        real.iter().copied().filter(|program| program.entry().disguise.is_none()).collect();
    real.retain(|program| match program.entry().disguise {
        _ if plain.is_empty() => true,
        None => true,
        // Beside a source file, a text is its notes or its backup.
        Some(Disguise::Text) => false,
        Some(Disguise::Notebook | Disguise::TextBox) => {
            let is_exported = |other: &&Linked| other.entry().outline.shape == program.entry().outline.shape;
            program.entry().outline.reads && !plain.iter().any(is_exported)
        }
    });
    let all = real.clone();
    prefer(&mut real, |program| !all.iter().any(|other| program.tests(other)));
    let all = real.clone();
    real.retain(|program| !all.iter().any(|other| other.drives(program) && !program.drives(other)));
    real
}

/// Where none is real, what was meant to be still gets its verdict, with the reason.
fn nearest_to_programs<'p, 's>(programs: &'p [Linked<'s>]) -> Vec<&'p Linked<'s>> {
    let mut nearest: Vec<&Linked> = programs.iter().collect();
    prefer(&mut nearest, |program| !program.entry().text.trim().is_empty());
    prefer(&mut nearest, |program| program.entry().disguise.is_none());
    prefer(&mut nearest, |program| !program.entry().is_a_leftover());
    prefer(&mut nearest, |program| !program.entry().is_a_test(program.reads()));
    let all = nearest.clone();
    prefer(&mut nearest, |program| !all.iter().any(|other| other.uses(program)));
    prefer(&mut nearest, |program| program.entry().outline.starts);
    nearest
}

impl Linked<'_> {
    fn found(&self) -> Result<Found> {
        let places = self.parts.iter().map(|(_, source)| source.place).collect();
        let file = |(name, source): &(String, &Source)| SourceFile {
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
mod tests;
