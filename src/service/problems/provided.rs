//! The teacher's files that a student's program runs with, which the editor shows beside the student's own.

use crate::grader::{FileSource, included_for, is_a_driver};
use crate::model::encoding::{binary_kind, decode};
use crate::model::text::shorten;
use crate::model::{LanguageVersion, Package, ProvidedFile, Result, SourceFile, Suite};
use crate::runner::languages::Languages;
use crate::service::Service;
use crate::tasks::blocking;

/// The most that is shown of one file, and of all of them together. Every visit to the task's page carries them.
const FILE_BYTES: usize = 16 << 10;
const ALL_BYTES: usize = 48 << 10;
const MOST_FILES: usize = 20;
const READ_BYTES: usize = 2 * FILE_BYTES;

const IN_PLACE_OF_A_DRIVER: &str =
    "Your teacher's tests use this file to run your program, so its code is not shown.";

impl Service {
    /// An exercise's included code and data files. The data files are those of the first visible test, as in a
    /// console. A contest package's files are not shown.
    pub(in crate::service) async fn provided_files(
        &self,
        suite: &Suite,
        package: &Package,
        offered: &[LanguageVersion],
    ) -> Result<Vec<ProvidedFile>> {
        if !package.is_exercise {
            return Ok(Vec::new());
        }
        let loaded = self.suites.load(&suite.name, suite.version).await?;
        let mut provided = Vec::new();
        if let Some(problem) = loaded.own().filter(|_| !package.included.is_empty()) {
            let included = self.files.read_files(&package.included, READ_BYTES).await?;
            let extensions = Vec::from_iter(offered.iter().map(|offer| offer.extension.clone()));
            let languages = self.languages();
            let names = problem.known_names();
            provided =
                blocking(move |_| Ok(included_code(&included, &extensions, &languages, &names))).await?;
        }
        let data_files = package.data_files_with(loaded.visible_data_files(&suite.settings));
        let data_files = Vec::from_iter(data_files.into_iter().take(MOST_FILES).cloned());
        provided.extend(self.files.read_files(&data_files, READ_BYTES).await?.iter().map(as_shown));
        provided.truncate(MOST_FILES);
        let share = FILE_BYTES.min(ALL_BYTES / provided.len().max(1));
        if provided.iter().map(|file| file.text.len()).sum::<usize>() > ALL_BYTES {
            provided.iter_mut().for_each(|file| file.text = shorten(&file.text, share).into());
        }
        Ok(provided)
    }
}

/// The included files of each language that has one of these `extensions`. A driver may hold the tests' expected values,
/// so only its name is shown. `names` are those by which a driver could refer to the student's code.
fn included_code(
    included: &[SourceFile],
    extensions: &[String],
    languages: &Languages,
    names: &[String],
) -> Vec<ProvidedFile> {
    let mut provided: Vec<ProvidedFile> = Vec::new();
    for extension in extensions {
        let Some(language) = languages.of_file(&format!("main.{extension}")) else { continue };
        for source in included_for(included.to_vec(), language, languages) {
            let mut file = as_shown(&source);
            // The `main` of a very long file may lie beyond the part that was read.
            let is_cut_code = source.source.len() >= READ_BYTES && language.matches_file(&source.file_name);
            if is_cut_code || is_a_driver(&source, language, names) {
                file.text = IN_PLACE_OF_A_DRIVER.into();
            }
            match provided.iter_mut().find(|known| (&known.name, &known.text) == (&file.name, &file.text)) {
                Some(known) => known.extensions.push(extension.clone()),
                None => provided.push(ProvidedFile { extensions: vec![extension.clone()], ..file }),
            }
        }
    }
    provided
}

fn as_shown(SourceFile { file_name, source }: &SourceFile) -> ProvidedFile {
    let text = match binary_kind(source) {
        Some(kind) => format!("This file is {kind}, so it cannot be shown here."),
        None => shorten(&decode(source), FILE_BYTES).into(),
    };
    ProvidedFile { name: file_name.clone(), text, extensions: Vec::new() }
}
