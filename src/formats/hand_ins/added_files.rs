//! Adds uploaded files to the program that is in a student's editor, if they belong to it.

use super::program::{holds_code, may_be_a_program, top_level_names, used_by_the_first};
use super::uploads::{Wanted, entry};
use crate::formats::files::archive::is_archive;
use crate::identity::parts;
use crate::model::encoding::{binary_kind, decode};
use crate::model::paths::base_of;
use crate::model::{DraftFile, LanguageId, Limits, SourceFile, Sources};
use crate::runner::languages::Languages;
use crate::source::{is_header, normalize_code};

/// A program with some uploads in it.
pub struct EnlargedDraft {
    pub draft: DraftFile,
    /// The names that the uploads have in the draft.
    pub taken: Vec<String>,
    /// The new files that the program does not use, so they make no difference to a try or a submission.
    pub unused: Vec<String>,
    /// A sentence for each upload that is left out.
    pub left_out: Vec<String>,
}

/// What one uploaded file is to a program.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    /// It is a new version of the file at this place.
    Replaces(usize),
    /// The program imports it, or names it as a data file.
    IsUsed,
    /// It is another program in the same language.
    IsAProgram,
    /// It is a module, a header or a data file that the program does not use yet.
    CouldBeUsed,
}

/// Gives `None` if the uploads are a program of their own, or are for another part, or have to be unpacked first.
pub fn add_to_draft(
    draft: &DraftFile,
    uploads: &[SourceFile],
    wanted: &Wanted,
    limits: Limits,
    languages: &Languages,
) -> Option<EnlargedDraft> {
    let language = languages.of_file(&draft.file_name).filter(|_| draft.has_any_text())?;
    let as_entry = |file: &SourceFile| entry(file.clone(), limits, languages);
    let is_code = |name: &str| language.matches_file(name) || is_header(name);
    let mut usable = Vec::new();
    let mut left_out = Vec::new();
    for upload in uploads {
        let upload =
            SourceFile { file_name: original_name(&upload.file_name), source: upload.source.clone() };
        let file = as_entry(&upload);
        if is_archive(&file) || (holds_code(&file) && !is_code(&upload.file_name)) {
            return None;
        }
        let fault =
            binary_kind(&upload.source).or(decode(&upload.source).trim().is_empty().then(|| "empty".into()));
        match fault {
            Some(fault) => left_out.push(format!("{} is {fault}, so it was left out.", upload.file_name)),
            None => usable.push(upload),
        }
    }

    let mut files = Sources::from(draft.clone()).into_files();
    let place_of =
        |name: &str| files.iter().position(|own| base_of(&own.file_name).eq_ignore_ascii_case(name));
    let code = all_text(&files);
    let together = Vec::from_iter(files.iter().chain(&usable).map(as_entry));
    let used = used_by_the_first(&together);
    let part_names = Vec::from_iter(wanted.parts.iter().map(|(part, _)| part.clone()));
    let relation_of = |(place, upload): (usize, &SourceFile)| {
        let name = &upload.file_name;
        let file = &together[files.len() + place];
        let is_for_another_part = part_names.len() > 1
            && parts::of_path(name, &part_names).is_some_and(|part| *part != wanted.open);
        let is_source = language.matches_file(name);
        let is_a_version_of_the_main_file =
            || !may_be_a_program(&together[0]) && defines_all_of(upload, &files[0], language.id);
        Some(match place_of(name) {
            Some(place) => Relation::Replaces(place),
            None if is_for_another_part => return None,
            None if used.contains(&(files.len() + place)) => Relation::IsUsed,
            None if !is_code(name) && code.contains(name) => Relation::IsUsed,
            None if !is_code(name) && wanted.sheets => return None,
            None if is_source && may_be_a_program(file) => Relation::IsAProgram,
            None if is_source && usable.len() == 1 && is_a_version_of_the_main_file() => {
                Relation::Replaces(0)
            }
            None => Relation::CouldBeUsed,
        })
    };
    let relations: Vec<Relation> = usable.iter().enumerate().map(relation_of).collect::<Option<_>>()?;

    let is_tied =
        relations.iter().any(|relation| matches!(relation, Relation::Replaces(_) | Relation::IsUsed));
    let programs = relations.iter().filter(|&&relation| relation == Relation::IsAProgram).count();
    let is_whole = programs == 1 && !is_tied && (draft.others.is_empty() || usable.len() > 1);
    if is_whole || programs > 1 || usable.is_empty() {
        return None;
    }
    let keeps_its_main_file = relations.contains(&Relation::Replaces(0));
    let mut taken = Vec::new();
    let mut added = Vec::new();
    for (upload, relation) in usable.into_iter().zip(relations) {
        taken.push(upload.file_name.clone());
        match relation {
            Relation::Replaces(place) => files[place].source = upload.source,
            Relation::IsAProgram if !keeps_its_main_file => files[0] = upload,
            Relation::IsAProgram | Relation::IsUsed | Relation::CouldBeUsed => {
                added.push(files.len());
                files.push(upload);
            }
        }
    }
    let used = used_by_the_first(&Vec::from_iter(files.iter().map(as_entry)));
    let code = all_text(&files);
    let is_named_data = |name: &str| !is_code(name) && code.contains(name);
    added.retain(|&place| !used.contains(&place) && !is_named_data(&files[place].file_name));
    let unused = added.into_iter().map(|place| files[place].file_name.clone()).collect();
    let entry = files.remove(0);
    Some(EnlargedDraft { draft: Sources { entry, others: files }.into(), taken, unused, left_out })
}

fn all_text(files: &[SourceFile]) -> String {
    files.iter().map(|file| decode(&file.source) + "\n").collect()
}

/// A browser saves a second download of `dice.py` as `dice (1).py` or `dice(1).py`.
fn original_name(path: &str) -> String {
    let name = base_of(path);
    let without_number = || {
        let (stem, extension) = name.rsplit_once(").")?;
        let (stem, number) = stem.rsplit_once('(')?;
        number.parse::<u16>().ok()?;
        Some(format!("{}.{extension}", Some(stem.trim_end()).filter(|stem| !stem.is_empty())?))
    };
    without_number().unwrap_or(name.into())
}

/// Whether `new` has every function and class of `old`, as a student's own copy of the starter code does.
fn defines_all_of(new: &SourceFile, old: &SourceFile, language: LanguageId) -> bool {
    let names_in = |file: &SourceFile| top_level_names(&normalize_code(&file.source, language), language);
    let old_names = names_in(old);
    !old_names.is_empty() && old_names.is_subset(&names_in(new))
}
