//! The teacher's files that a student's program runs with, which the editor shows beside the student's own.

use crate::grader::{FileSource, included_for};
use crate::model::encoding::{binary_kind, decode};
use crate::model::text::shorten;
use crate::model::{LanguageVersion, Package, PackageFile, ProvidedFile, Result, SourceFile, Suite};
use crate::service::Service;

/// The most that is shown of one file, and of all of them together. Every visit to the task's page carries them.
const FILE_BYTES: usize = 16 << 10;
const ALL_BYTES: usize = 48 << 10;
const MOST_FILES: usize = 20;

impl Service {
    /// An exercise's included code and data files, which any try could print. The data files are those of the
    /// first visible test, as in a console. A contest package's graders are not shown.
    pub(in crate::service) async fn provided_files(
        &self,
        suite: &Suite,
        package: &Package,
        offered: &[LanguageVersion],
    ) -> Result<Vec<ProvidedFile>> {
        let mut provided: Vec<ProvidedFile> = Vec::new();
        if !package.is_exercise {
            return Ok(provided);
        }
        let languages = self.languages();
        let included = self.beginnings_of(&package.included).await?;
        for offer in offered {
            let Some(language) = languages.of_file(&format!("main.{}", offer.extension)) else { continue };
            for file in included_for(included.clone(), language, &languages).iter().map(as_shown) {
                match provided.iter_mut().find(|known| (&known.name, &known.text) == (&file.name, &file.text))
                {
                    Some(known) => known.extensions.push(offer.extension.clone()),
                    None => provided.push(ProvidedFile { extensions: vec![offer.extension.clone()], ..file }),
                }
            }
        }
        let loaded = self.suites.load(&suite.name, suite.version).await?;
        let data_files = package.data_files_with(loaded.visible_data_files(&suite.settings));
        let data_files = Vec::from_iter(data_files.into_iter().take(MOST_FILES).cloned());
        provided.extend(self.beginnings_of(&data_files).await?.iter().map(as_shown));
        provided.truncate(MOST_FILES);
        let share = FILE_BYTES.min(ALL_BYTES / provided.len().max(1));
        if provided.iter().map(|file| file.text.len()).sum::<usize>() > ALL_BYTES {
            provided.iter_mut().for_each(|file| file.text = shorten(&file.text, share).into());
        }
        Ok(provided)
    }

    async fn beginnings_of(&self, files: &[PackageFile]) -> Result<Vec<SourceFile>> {
        let mut read = Vec::new();
        for PackageFile { name, digest } in files {
            let source = self.files.file(*digest).await?.head(2 * FILE_BYTES)?.into();
            read.push(SourceFile { file_name: name.clone(), source });
        }
        Ok(read)
    }
}

fn as_shown(SourceFile { file_name, source }: &SourceFile) -> ProvidedFile {
    let text = match binary_kind(source) {
        Some(kind) => format!("This file is {kind}, so it cannot be shown here."),
        None => shorten(&decode(source), FILE_BYTES).into(),
    };
    ProvidedFile { name: file_name.clone(), text, extensions: Vec::new() }
}
