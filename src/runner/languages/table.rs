//! The table of languages.

use std::sync::Arc;

use super::built_in::{self, PYPY};
use super::language::Language;
use crate::model::text::{list, quote};
use crate::model::{Advice, Error, LanguageId, NamedLanguage, Python, Result, SourceFile, SourceText};
use crate::source::language_ids::{CPP, PYTHON};
use crate::source::{is_header, normalize};

/// The languages that a judge had at one moment. A table never changes, and is cheap to clone.
#[derive(Clone)]
pub struct Languages(Arc<[Arc<Language>]>);

impl Languages {
    pub(super) fn new(languages: Vec<Language>) -> Self {
        Self(languages.into_iter().map(Arc::new).collect())
    }

    /// For files that are never read as code.
    pub fn none() -> Self {
        Self(Arc::default())
    }

    /// The languages of a judge with no settings.
    pub fn built_in() -> Self {
        Self::new(built_in::all())
    }

    /// A client's table, from what its judge lists. It can tell the language of a file, but not build it.
    pub fn from_named(named: &[NamedLanguage]) -> Self {
        let mut table = built_in::all();
        for NamedLanguage { name, title, extensions } in named {
            if !extensions.is_empty() && table.iter().all(|known| known.name != *name) {
                let id = LanguageId::Added(table.len());
                table.push(Language { extensions: extensions.clone(), ..Language::new(id, name, title) });
            }
        }
        Self::new(table)
    }

    pub fn named(&self) -> Vec<NamedLanguage> {
        let named = |language: &Arc<Language>| NamedLanguage {
            name: language.name.clone(),
            title: language.title.clone(),
            extensions: language.extensions.clone(),
        };
        self.all().map(named).collect()
    }

    /// Every way to run a program.
    pub fn toolchains(&self) -> &[Arc<Language>] {
        &self.0
    }

    /// Every language that a student can write in.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Language>> {
        self.0.iter().filter(|language| !language.is_an_alternative())
    }

    pub fn with_id(&self, id: LanguageId) -> Option<&Arc<Language>> {
        self.all().find(|language| language.id == id)
    }

    /// The language of a file, by its extension.
    pub fn of_file(&self, file_name: &str) -> Option<&Arc<Language>> {
        self.all().find(|language| language.matches_file(file_name))
    }

    /// The language to read a file as. A header counts as C++.
    pub fn syntax_of(&self, file_name: &str) -> Option<LanguageId> {
        self.of_file(file_name).map(|language| language.id).or(is_header(file_name).then_some(CPP))
    }

    /// Whether the steps of a program with this entry point can be recorded.
    pub fn can_trace(&self, file_name: &str) -> bool {
        self.syntax_of(file_name) == Some(PYTHON)
    }

    /// A program's files without its data files. The first is its entry point, whatever that is called.
    pub fn code_among<'a>(
        &self,
        files: impl IntoIterator<Item = &'a SourceFile>,
    ) -> impl Iterator<Item = &'a SourceFile> {
        let files = files.into_iter().enumerate();
        files
            .filter(|(place, file)| *place == 0 || self.syntax_of(&file.file_name).is_some())
            .map(|(_, file)| file)
    }

    /// Decodes a file to be compared with others. This parses nothing.
    pub fn source_text(&self, file: &SourceFile) -> SourceText {
        let name = file.file_name.clone();
        SourceText { language: self.syntax_of(&name), name, text: normalize(&file.source) }
    }

    /// The language itself, or the alternative that a suite has chosen to run its sources with.
    pub fn toolchain_for<'a>(
        &'a self,
        language: &'a Arc<Language>,
        python: Option<Python>,
    ) -> &'a Arc<Language> {
        if language.id != PYTHON || python != Some(Python::Pypy) {
            return language;
        }
        self.0.iter().find(|other| other.name == PYPY).unwrap_or(language)
    }

    /// Finds a language by its name, its title or an extension, as a person might type it.
    pub fn find(&self, typed: &str) -> Result<&Arc<Language>> {
        let is_it = |word: &str| word.replace(' ', "").eq_ignore_ascii_case(&typed.replace(' ', ""));
        let by_name = self.all().find(|language| is_it(&language.name) || is_it(&language.title));
        let by_extension = || self.all().find(|language| language.extensions.iter().any(|own| is_it(own)));
        by_name.or_else(by_extension).ok_or_else(|| {
            let known = list(self.all().map(|language| &language.name), "or");
            let error = Error::invalid(
                "languages",
                format!("expected a language such as {known}, found {}", quote(typed)),
            );
            if is_it(PYPY) { error.advising(Advice::ChoosePypy) } else { error }
        })
    }

    /// Lists languages for a person to read. A language that the table no longer has keeps its name.
    pub fn titles(&self, names: &[String], conjunction: &str) -> String {
        list(names.iter().map(|name| self.find(name).map_or(name, |language| &language.title)), conjunction)
    }
}
