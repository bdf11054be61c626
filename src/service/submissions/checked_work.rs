//! Checks a program or an answer sheet against its assignment, before the transaction that stores it.

use crate::model::text::{list, quote};
use crate::model::{
    Assignment, Digest, Digester, Error, NAME_BYTES, Part, Result, Sheet, SheetAnswer, Sources, StoredWork,
    Work,
};
use crate::scoring::bind_sheet;
use crate::service::Service;
use crate::service::assignments::languages::check_allowed;
use crate::service::problems::starter::package_of;
use crate::tasks::blocking;

/// Work that is ready to be stored.
pub struct CheckedWork {
    /// The same for the same work.
    pub digest: Digest,
    /// Work that does not fit the suite or the rules as they are now may still repeat work that fitted before.
    pub stored: Result<StoredWork>,
    pub(super) is_a_program: bool,
    pub(super) is_slow_to_compile: bool,
    /// For its run.
    pub(super) note: Option<String>,
}

impl CheckedWork {
    /// Stands for work such as a PDF in an assignment with no tests. Only its hand-in time is kept.
    pub fn to_mark_by_hand(digest: Digest, part: &Part) -> Self {
        let note = Some("this work is not a program, so it is marked from the original file".into());
        Self { stored: Ok(StoredWork::Sheet(part.version, Vec::new())), note, ..Self::unread(digest) }
    }

    /// Stands for a sheet that is only to be matched to its student.
    pub fn unread(digest: Digest) -> Self {
        Self {
            digest,
            stored: Ok(StoredWork::Sheet(0, Vec::new())),
            is_a_program: false,
            is_slow_to_compile: false,
            note: None,
        }
    }
}

impl Service {
    pub(in crate::service) fn check_program(
        &self,
        program: Sources,
        assignment: &Assignment,
        demanded: &[String],
    ) -> Result<CheckedWork> {
        program.check(self.limits())?;
        let file_name = &program.entry.file_name;
        let mut languages = self.languages();
        // It may be in a language that a teacher has just added.
        if languages.of_file(file_name).is_none() {
            languages = self.reload_languages();
        }
        let language = if file_name.len() <= NAME_BYTES { languages.of_file(file_name) } else { None };
        let Some(language) = language else {
            let known = list(languages.all().map(|language| format!(".{}", language.extensions[0])), "or");
            let cause = format!("expected a file name that ends in {known}, found {}", quote(file_name));
            return Err(Error::invalid("program.file_name", cause));
        };
        let digest = program_digest(&program, &language.name);
        let allowed = check_allowed(assignment, demanded, &languages, language, file_name);
        Ok(CheckedWork {
            digest,
            stored: allowed.map(|()| StoredWork::Program(program)),
            is_a_program: true,
            is_slow_to_compile: language.is_slow_to_compile,
            note: None,
        })
    }

    pub(in crate::service) async fn check_work(
        &self,
        work: Work,
        assignment: &Assignment,
        part: &Part,
    ) -> Result<CheckedWork> {
        let sheet = match work {
            Work::Program(program) => {
                let package = package_of(&mut self.store.read().await?, part).await?;
                return self.check_program(
                    program,
                    assignment,
                    &package.map(|package| package.languages()).unwrap_or_default(),
                );
            }
            Work::Sheet(sheet) => sheet,
        };
        let version = part.version;
        let suite = self.suites.load(&part.suite, version).await?;
        blocking(move |_| {
            let digest = sheet_digest(&sheet)?;
            let bound = match suite.own() {
                Some(problem) => Err(Error::invalid(
                    "sheet",
                    format!("{} takes a program, not a sheet of answers", problem.package.name),
                )),
                None => bind_sheet(sheet, &suite.cases),
            };
            let note = bound.as_ref().ok().and_then(|bound| bound.note.clone());
            let numbered = |(index, given): (usize, String)| SheetAnswer { index, given: given.into() };
            let stored = bound.map(|bound| {
                StoredWork::Sheet(version, bound.answers.into_iter().enumerate().map(numbered).collect())
            });
            Ok(CheckedWork { digest, stored, is_a_program: false, is_slow_to_compile: false, note })
        })
        .await
    }
}

// Stored work is recognised by these two digests, so how they are made must never change.

fn program_digest(program: &Sources, language_name: &str) -> Digest {
    let source = &program.entry.source;
    let hash = blake3::Hasher::new().update(language_name.as_bytes()).update(b"\0").update(source).finalize();
    let mut digest = Digest(hash.into());
    for other in &program.others {
        digest = Digester::default().add(digest.0).add(&other.file_name).add(&other.source).finish();
    }
    digest
}

fn sheet_digest(sheet: &Sheet) -> Result<Digest> {
    let json = match sheet {
        Sheet::InOrder(words) => serde_json::to_vec(words),
        Sheet::ByName(answers) => serde_json::to_vec(answers),
    };
    Ok(Digest::of(&json.map_err(|error| Error::Internal(error.to_string()))?))
}
