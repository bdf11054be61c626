//! What a student types or uploads in a browser. It is read by the same rules as a download.

use super::by_part::Parts;
use super::program::{Placed, check_total_size, clutter, data_files, holds_code};
use super::reading::{names_of, read_plain, refuse};
use super::student_files::{PartContents, StudentFiles, in_few_words, unpacked};
use super::unopened::{self, known_languages};
use crate::formats::files::{Content, Entry};
use crate::formats::platforms::Attribution;
use crate::formats::tables::write_csv;
use crate::model::encoding::decode;
use crate::model::{
    DraftFile, Error, HandIn, Limit, Limits, Notes, Result, SHEET_BY_NAME, SHEET_IN_ORDER, Sheet, SourceFile,
    StarterCode, SuiteName, Work,
};
use crate::problems::Cancel;
use crate::runner::languages::Languages;

/// An upload may unpack to this many times the limit on its size, and to this many files.
const MOST_GROWTH: usize = 16;
const MOST_FILES: usize = 5000;

/// What was found in some uploaded files.
pub struct Uploaded {
    /// At least one.
    pub drafts: Vec<(SuiteName, DraftFile)>,
    pub notes: Notes,
}

pub(super) fn entry(
    SourceFile { file_name, source }: SourceFile,
    limits: Limits,
    languages: &Languages,
) -> Entry {
    Entry::new(file_name, Content::InMemory(source), limits).with_languages(languages)
}

/// The student is signed in, so the id here is only a placeholder.
fn own_files(label: &str, files: Vec<Entry>) -> StudentFiles {
    StudentFiles::new("me".into(), label.into(), files)
}

/// The work that a draft stands for.
pub fn read_typed(
    DraftFile { file_name, source, .. }: DraftFile,
    limits: Limits,
    languages: &Languages,
) -> Result<Work> {
    let file = entry(SourceFile { file_name: file_name.clone(), source: source.into() }, limits, languages);
    let (hand_in, _) =
        own_files(&file_name, vec![file]).read_whole(None, &PartContents::default(), &mut Notes::new())?;
    hand_in.work.or_else(refuse)
}

/// What a task takes.
pub struct Wanted {
    pub parts: Vec<(SuiteName, StarterCode)>,
    /// The part for work that is named for none.
    pub open: SuiteName,
    pub sheets: bool,
}

/// The files that may be work, and are small enough to read.
fn candidates(
    uploads: Vec<SourceFile>,
    label: &str,
    sheets: bool,
    limits: Limits,
    languages: &Languages,
    cancel: &Cancel,
    notes: &mut Notes,
) -> Result<Vec<Entry>> {
    let unpacking = limits
        .with_at_most(Limit::UnpackedBytes, MOST_GROWTH * limits.get(Limit::UploadBytes))
        .with_at_most(Limit::CaseBytes, limits.get(Limit::UploadBytes))
        .with_at_most(Limit::Cells, limits.get(Limit::SourceBytes))
        .with_at_most(Limit::Entries, MOST_FILES);
    let top = |file| Entry { cancel: cancel.clone(), ..entry(file, unpacking, languages) };
    let tops = Vec::from_iter(uploads.into_iter().map(|file| (top(file), Attribution::default())));
    let tops = Vec::from_iter(&tops);
    let files = unpacked(&tops).map_err(|error| match error {
        Error::Limit(_) => Error::limit(format!("{label} holds too much to unpack here")),
        other => other,
    })?;
    let clutter = clutter::folders(files.iter().map(|(file, _)| Placed::by_name(file)));
    let (installed, own): (Vec<Entry>, Vec<Entry>) =
        files.into_iter().map(|(file, _)| file).partition(|file| clutter.holding(&file.name).is_some());
    let (mut programs, mut others): (Vec<Entry>, Vec<Entry>) = own.into_iter().partition(holds_code);
    if !others.is_empty() && check_total_size(programs.iter().map(Placed::by_name)).is_ok() {
        let sources =
            programs.iter().filter(|file| file.language().is_some()).filter_map(|file| file.read().ok());
        let source = String::from_iter(sources.map(|bytes| decode(&bytes).into_owned()));
        programs.extend(others.extract_if(.., |file| data_files::is_named_in(&source, file)));
    }
    let sheet_bytes = others.iter().map(Entry::size).sum::<u64>() as usize;
    let sheet_fits = limits.check(Limit::SourceBytes, sheet_bytes, label);
    let takes_others = sheets && sheet_fits.is_ok();
    let mut left_out = Vec::from_iter(&installed);
    if !takes_others {
        left_out.extend(&others);
    }
    notes.extend(in_few_words(&left_out).map(|names| format!("ignoring {names}, as no part of the program")));
    match &others[..] {
        _ if takes_others => Ok([programs, others].concat()),
        _ if !programs.is_empty() => Ok(programs),
        _ if let Some(cause) = others.iter().find_map(unopened::cause) => refuse(cause),
        [] => refuse(format!("{label} is empty")),
        [only] if let Err(not_text) = read_plain(only) => Err(not_text),
        _ if sheets => sheet_fits.map(|()| others),
        [first, ..] => refuse(format!(
            "expected a program in {}, but found only {}",
            known_languages(first),
            names_of(others.iter())
        )),
    }
}

pub fn read_uploads(
    uploads: Vec<SourceFile>,
    Wanted { parts, open, sheets }: &Wanted,
    limits: Limits,
    languages: &Languages,
    cancel: &Cancel,
) -> Result<Uploaded> {
    let label = uploads.first().map(|first| first.file_name.clone()).unwrap_or_default();
    let mut notes = Notes::new();
    let files = candidates(uploads, &label, *sheets, limits, languages, cancel, &mut notes)?;
    let read = |chosen: Option<&SuiteName>| {
        let parts = parts
            .iter()
            .map(|(part, starter)| {
                (part.clone(), PartContents { starter: starter.clone(), ..PartContents::default() })
            })
            .collect();
        own_files(&label, files.clone()).read(&Parts::new(parts, chosen.cloned()))
    };
    let mut found = read(None)?;
    if found.hand_ins.iter().all(|(hand_in, _)| hand_in.part.is_none()) {
        found = read(Some(open))?;
    } else if found.hand_ins.iter().all(|(hand_in, _)| hand_in.part.as_ref() != Some(open))
        && let Some(place) = found.hand_ins.iter().position(|(hand_in, _)| hand_in.part.is_none())
        && let Some(for_the_open_part) = read(Some(open))?.hand_ins.pop()
    {
        // Some files are named for other parts, and the rest are for the part that is open.
        found.hand_ins[place] = for_the_open_part;
    }

    let mut drafts = Vec::new();
    let mut causes = Vec::new();
    for (HandIn { part, work, .. }, _) in found.hand_ins {
        match work.map(as_text) {
            Ok(file) if file.is_blank() => causes.push(format!("{} is empty; was it saved?", file.file_name)),
            Ok(file) => {
                // As text it may be larger than it was.
                limits.check(Limit::SourceBytes, file.source.len(), &file.file_name)?;
                drafts.push((part.unwrap_or(open.clone()), file));
            }
            Err(cause) => causes.push(cause),
        }
    }
    if drafts.is_empty() {
        return refuse(causes.join("; "));
    }
    notes.extend(found.notes);
    notes.extend(causes);
    Ok(Uploaded { drafts, notes })
}

/// The reverse of [`read_typed`].
fn as_text(work: Work) -> DraftFile {
    match work {
        Work::Program(file) => file.into(),
        Work::Sheet(Sheet::InOrder(words)) => DraftFile::new(SHEET_IN_ORDER, &(words.join("\n") + "\n")),
        Work::Sheet(Sheet::ByName(answers)) => {
            let rows = answers.into_iter().map(|(case, answer)| vec![case, answer.trim().into()]);
            let table = write_csv([vec!["case".into(), "answer".into()]].into_iter().chain(rows));
            DraftFile::new(SHEET_BY_NAME, &decode(&table))
        }
    }
}
