//! Adds uploaded files to the program that is in a student's editor, if they belong to it.

use super::program::{holds_code, may_be_a_program};
use super::uploads::{Wanted, entry};
use crate::identity::parts;
use crate::model::encoding::{binary_kind, decode};
use crate::model::paths::{base_of, stem_of};
use crate::model::{DraftFile, Limits, SourceFile, Sources};
use crate::runner::languages::Languages;
use crate::source::{is_header, split_tokens};

/// What one uploaded file is to a program.
enum Relation {
    /// It is a new version of the file at this place.
    Replaces(usize),
    /// The program refers to it by name.
    IsUsed,
    /// It is another program in the same language.
    IsAProgram,
    /// It is a module, a header or a data file that the program does not use yet.
    CouldBeUsed,
}

/// Gives the program with the uploads in it, or `None` if they are a program of their own, or are not plain text files.
pub fn add_to_draft(
    draft: &DraftFile,
    uploads: &[SourceFile],
    wanted: &Wanted,
    limits: Limits,
    languages: &Languages,
) -> Option<DraftFile> {
    let language = languages.of_file(&draft.file_name).filter(|_| !draft.is_blank())?;
    let mut files = Sources::from(draft.clone()).into_files();
    let code = String::from_iter(files.iter().map(|file| decode(&file.source) + "\n"));
    let words = split_tokens(&code);
    let part_names = Vec::from_iter(wanted.parts.iter().map(|(part, _)| part.clone()));
    let relation_of = |upload: &SourceFile| {
        let name = base_of(&upload.file_name);
        let file = entry(upload.clone(), limits, languages);
        let is_source = language.matches_file(name);
        let is_other_code = holds_code(&file) && !is_source && !is_header(name);
        if is_other_code || binary_kind(&upload.source).is_some() || decode(&upload.source).trim().is_empty()
        {
            return None;
        }
        if let Some(place) = files.iter().position(|own| base_of(&own.file_name).eq_ignore_ascii_case(name)) {
            return Some(Relation::Replaces(place));
        }
        let is_a_program = is_source && may_be_a_program(&file);
        let is_named = if is_source { words.contains(&stem_of(name)) } else { code.contains(name) };
        let is_for_another_part = part_names.len() > 1
            && parts::of_path(name, &part_names).is_some_and(|part| *part != wanted.open);
        match () {
            () if is_named && !is_a_program && !is_for_another_part => Some(Relation::IsUsed),
            () if is_for_another_part || (wanted.sheets && !holds_code(&file)) => None,
            () if is_a_program => Some(Relation::IsAProgram),
            () => Some(Relation::CouldBeUsed),
        }
    };
    let relations: Vec<Relation> = uploads.iter().map(relation_of).collect::<Option<_>>()?;

    // A lone source with a new name is most likely the student's own copy of a program of one file.
    let is_tied =
        relations.iter().any(|relation| matches!(relation, Relation::Replaces(_) | Relation::IsUsed));
    let has_source = uploads.iter().any(|upload| language.matches_file(&upload.file_name));
    let programs = relations.iter().filter(|relation| matches!(relation, Relation::IsAProgram)).count();
    let is_whole = if draft.others.is_empty() { has_source } else { programs > 0 && uploads.len() > 1 };
    if (is_whole && !is_tied) || programs > 1 {
        return None;
    }
    let keeps_its_main_file = relations.iter().any(|relation| matches!(relation, Relation::Replaces(0)));
    for (upload, relation) in uploads.iter().zip(relations) {
        let upload =
            SourceFile { file_name: base_of(&upload.file_name).into(), source: upload.source.clone() };
        match relation {
            Relation::Replaces(place) => files[place].source = upload.source,
            Relation::IsAProgram if !keeps_its_main_file => files[0] = upload,
            Relation::IsAProgram | Relation::IsUsed | Relation::CouldBeUsed => files.push(upload),
        }
    }
    let entry = files.remove(0);
    Some(Sources { entry, others: files }.into())
}
