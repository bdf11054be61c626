//! Beginners' common errors, which fail a program whatever the problem. `table` has the signs of each, and its hint.
//!
//! `explanations` has the errors that depend on the input, such as a bad index. This file gathers the evidence, and
//! `examination` looks for the signs in it.
//!
//! A program chooses what it prints, so nothing from a run on a hidden case is ever quoted. For a common error, such
//! runs are looked at only in a suite with no samples, and count only if they all show it. An explanation gives only
//! the kind of error on an exercise's first hidden failure.

mod calls;
mod examination;
mod explanations;
mod table;

use std::collections::BTreeMap;

pub use self::calls::missing_at_link_time;
use self::examination::{Examination, search};
use self::explanations::EXPLANATIONS;
use self::table::{COMMON_ERRORS, CommonError};
use super::case::Symptoms;
use super::suite::LoadedSuite;
use crate::model::encoding::decode;
use crate::model::{CaseOutcome, Hint, LanguageId, Result, Settings, SourceFile, TestCase};
use crate::runner::languages::{C, CPP, Languages};
use crate::runner::{Compiled, EntryPoint};
use crate::source::{CodeUsage, ParsedSource, normalize_code};
use crate::tasks::blocking;

/// How many samples are looked at, or else how many hidden cases.
const SAMPLES: usize = 20;
const HIDDEN_CASES: usize = 3;

/// The symptoms of the few cases in a suite that a hint may be based on.
pub struct SymptomLog {
    are_samples: bool,
    /// By their places.
    cases: BTreeMap<usize, Option<Symptoms>>,
    first_hidden_failure: Option<(usize, Symptoms)>,
}

impl SymptomLog {
    pub fn new(cases: &[TestCase], settings: &Settings) -> Self {
        let samples = (0..cases.len()).filter(|&index| settings.shows(&cases[index].group)).take(SAMPLES);
        let mut places = Vec::from_iter(samples);
        let are_samples = !places.is_empty();
        if !are_samples {
            places.extend(0..cases.len().min(HIDDEN_CASES));
        }
        Self {
            are_samples,
            cases: places.into_iter().map(|index| (index, None)).collect(),
            first_hidden_failure: None,
        }
    }

    pub fn wants(&self, index: usize) -> bool {
        self.cases.contains_key(&index)
    }

    /// The places of the failures that a hint could be based on, but whose symptoms are not here.
    pub fn lacking(&self, outcomes: &[CaseOutcome], first_failures: &[usize]) -> Vec<usize> {
        let needs_all = !self.are_samples && !outcomes.iter().any(|outcome| outcome.verdict.passed());
        let mut wanted = Vec::from(first_failures);
        wanted.extend(self.cases.keys().filter(|_| needs_all));
        let first_hidden = self.first_hidden_failure.as_ref().map(|(index, _)| index);
        wanted
            .retain(|index| first_hidden != Some(index) && self.cases.get(index).is_none_or(Option::is_none));
        wanted
    }

    /// For a case that is about to be run again.
    pub fn forget(&mut self, index: usize) {
        self.first_hidden_failure.take_if(|(first, _)| *first == index);
        self.cases.entry(index).and_modify(|kept| *kept = None);
    }

    pub fn note(&mut self, index: usize, symptoms: Option<Symptoms>, is_shown: bool) {
        let Some(symptoms) = symptoms else { return };
        if !is_shown && self.first_hidden_failure.as_ref().is_none_or(|(first, _)| index < *first) {
            self.first_hidden_failure = Some((index, symptoms.clone()));
        }
        self.cases.entry(index).and_modify(|kept| *kept = Some(symptoms));
    }
}

/// Everything that a common error may be recognised by.
#[derive(Clone)]
pub struct ErrorEvidence {
    language: Option<LanguageId>,
    files: Vec<SourceFile>,
    /// Those that are not data.
    code_files: Vec<SourceFile>,
    /// The compiler's words, as an error if it refused the program.
    compiler: Result<String, String>,
    /// An error must show in every one of them.
    failures: Vec<Symptoms>,
    are_public: bool,
    /// What an explanation is based on if no failure is public.
    hidden_failure: Option<Box<Symptoms>>,
    has_passed_a_case: bool,
    has_passed_all: bool,
    /// Present if the program was refused for breaking one of the problem's rules.
    refusal_hint: Option<Hint>,
    /// The names that the solution defines, if the tests call into the program.
    wanted_names: Vec<String>,
}

impl ErrorEvidence {
    pub fn new(
        files: &[SourceFile],
        compiled: &Compiled,
        languages: &Languages,
        suite: &LoadedSuite,
    ) -> Self {
        let tests = suite.own().into_iter().flat_map(|problem| &problem.package.code_tests);
        let compiler = match &compiled.program {
            Ok(_) => Ok(compiled.warnings.clone()),
            Err(error) => Err(error.message.clone()),
        };
        let language = files.first().and_then(|entry| languages.of_file(&entry.file_name));
        Self {
            language: language.map(|language| language.id),
            files: files.into(),
            code_files: languages.code_among(files).cloned().collect(),
            compiler,
            failures: Vec::new(),
            are_public: true,
            hidden_failure: None,
            has_passed_a_case: false,
            has_passed_all: false,
            refusal_hint: compiled.program.as_ref().err().and_then(|error| error.hint.clone()),
            wanted_names: tests
                .flat_map(|tests| tests.defines.iter().chain(&tests.methods))
                .cloned()
                .collect(),
        }
    }

    pub fn language(&self) -> Option<LanguageId> {
        self.language
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    pub fn has_passed(&self) -> bool {
        self.has_passed_all
    }

    pub fn has_a_visible_failure(&self) -> bool {
        self.are_public && !self.failures.is_empty()
    }

    pub fn can_be_instrumented(&self) -> bool {
        matches!(self.language, Some(C | CPP))
    }

    /// Whether the compiler warned of an unset variable, or the program fills a string and never seems to end one.
    pub fn may_use_unset_memory(&self) -> bool {
        let (Ok(warnings), true) = (&self.compiler, self.can_be_instrumented()) else { return false };
        let source: String = self.code_files.iter().map(|file| decode(&file.source)).collect();
        let has = |pattern: &str| search(pattern, &source).is_some();
        let fills_a_string =
            has(r"\bchar\s+\w+\s*\[[^=;]*;") && has(r"\]\s*=[^=]") && has(r"%s|puts\s*\(|cout");
        warnings.contains("uninitialized") || (fills_a_string && !has(r"\]\s*=\s*(?:0|'\\0')"))
    }

    /// For each case of a try in order, or for a counterexample.
    pub fn add_public(&mut self, symptoms: Option<Symptoms>) {
        match symptoms {
            Some(symptoms) if !self.has_a_visible_failure() => self.replace_failure(symptoms, true),
            Some(_) => {}
            None => self.has_passed_a_case = true,
        }
    }

    pub fn replace_failure(&mut self, symptoms: Symptoms, is_public: bool) {
        self.hidden_failure = (!is_public).then(|| symptoms.clone().into());
        self.failures = vec![symptoms];
        self.are_public = is_public;
    }

    pub fn add_cases(&mut self, log: SymptomLog, outcomes: &[CaseOutcome], is_exercise: bool) {
        let SymptomLog { are_samples, cases, first_hidden_failure } = log;
        self.has_passed_a_case = outcomes.iter().any(|outcome| outcome.verdict.passed());
        self.has_passed_all = outcomes.iter().all(|outcome| outcome.verdict.passed());
        self.are_public = are_samples;
        self.hidden_failure =
            first_hidden_failure.filter(|_| is_exercise).map(|(_, symptoms)| symptoms.into());
        let failures = cases.into_values().flatten();
        if are_samples {
            self.failures.extend(failures.take(1));
        } else if !self.has_passed_a_case {
            self.failures.extend(failures);
        }
    }

    pub async fn hint(self) -> Result<Option<Hint>> {
        if self.refusal_hint.is_some() {
            return Ok(self.refusal_hint);
        }
        let first_failure =
            self.failures.first().filter(|_| self.are_public).or(self.hidden_failure.as_deref());
        if let Some(failure) = first_failure.filter(|failure| failure.conditions.entry != EntryPoint::Main) {
            // The table's errors are in how a program reads and prints, which these tests do not look at.
            let Some((mistake, language)) = failure.mistake.clone().zip(self.language) else {
                return Ok(None);
            };
            return blocking(move |_| {
                let text = self.all_code(language);
                Ok(Some(calls::hint(
                    &mistake,
                    &CodeUsage::of(&ParsedSource::new(&text, language)).definitions,
                    &self.wanted_names,
                    language,
                )))
            })
            .await;
        }
        if self.compiler.is_ok() && self.failures.is_empty() {
            return Ok(None);
        }
        self.first_in(COMMON_ERRORS).await
    }

    /// What went wrong on the first visible failure, or else the kind of error on the first hidden one.
    pub async fn explanation(mut self) -> Result<Option<Hint>> {
        if !self.has_a_visible_failure() {
            let Some(hidden) = self.hidden_failure.take() else { return Ok(None) };
            self.replace_failure(*hidden, false);
        }
        self.first_in(EXPLANATIONS).await
    }

    fn all_code(&self, language: LanguageId) -> String {
        self.code_files.iter().map(|file| normalize_code(&file.source, language) + "\n").collect()
    }

    async fn first_in(self, table: &'static [CommonError]) -> Result<Option<Hint>> {
        blocking(move |_| Ok(Examination::new(&self).and_then(|examination| examination.hint(table)))).await
    }
}
