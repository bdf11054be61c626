//! Beginners' common errors, which fail a program whatever the problem. `table` has the signs of each, and its hint.
//!
//! `explanations` has the errors that depend on the input, such as a bad index.
//!
//! A program chooses what it prints, so nothing from a run on a hidden case is ever quoted. For a common error, such
//! runs are looked at only in a suite with no samples, and count only if they all show it. An explanation gives only
//! the kind of error on an exercise's first hidden failure.

mod calls;
mod explanations;
mod table;

use std::collections::BTreeMap;

use regex_lite::Regex;

pub use self::calls::missing_at_link_time;
use self::explanations::EXPLANATIONS;
use self::table::{COMMON_ERRORS, CommonError, Sign};
use super::case::Symptoms;
use super::ending::died_reading;
use super::suite::LoadedSuite;
use crate::model::encoding::decode;
use crate::model::text::{printable, shorten, some_of};
use crate::model::{CaseOutcome, Hint, LanguageId, Result, Settings, SourceFile, TestCase, Verdict};
use crate::runner::languages::{C, CPP, Languages, PYTHON};
use crate::runner::{Compiled, EntryPoint, diagnostics};
use crate::sandbox::{Ending, Overrun};
use crate::source::{CodeUsage, ParsedSource, normalize_code};
use crate::tasks::blocking;

/// How many samples are looked at, or else how many hidden cases.
const SAMPLES: usize = 20;
const HIDDEN_CASES: usize = 3;

const LONGEST_QUOTE: usize = 100;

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

/// The evidence, with the program's text in the forms that signs are looked for in.
struct Examination<'a> {
    evidence: &'a ErrorEvidence,
    language: LanguageId,
    /// Without comments.
    text: String,
    /// Without literals either.
    code: String,
}

/// That a sign is there, with the words that show it if they may be quoted.
type Sighting = Option<Option<String>>;

fn search(pattern: &str, text: &str) -> Sighting {
    let found = Regex::new(pattern).ok()?.captures(text)?;
    Some(found.iter().skip(1).flatten().next().map(|quoted| quoted.as_str().into()))
}

fn seen_if(is_there: bool) -> Sighting {
    is_there.then_some(None)
}

impl<'a> Examination<'a> {
    fn new(evidence: &'a ErrorEvidence) -> Option<Self> {
        let language = evidence.language?;
        let whole = evidence.all_code(language);
        let parsed = ParsedSource::new(&whole, language);
        Some(Self { evidence, language, text: parsed.without_comments(), code: parsed.code() })
    }

    fn hint(&self, table: &[CommonError]) -> Option<Hint> {
        let is_about_compiling = |error: &CommonError| matches!(error.signs[0], Sign::Refusal(_));
        let mut possible = table.iter().filter(|error| {
            (error.languages.is_empty() || error.languages.contains(&self.language))
                && is_about_compiling(error) == self.evidence.compiler.is_err()
        });
        possible.find_map(|error| {
            let quotes: Vec<Option<String>> =
                error.signs.iter().map(|sign| self.look_for(sign)).collect::<Option<_>>()?;
            Some(Hint { id: error.id.into(), text: self.words(error, quotes.into_iter().flatten().next()) })
        })
    }

    fn look_for(&self, sign: &Sign) -> Sighting {
        let ErrorEvidence { compiler: Ok(compilers_words) | Err(compilers_words), failures, .. } =
            self.evidence;
        match *sign {
            Sign::Refusal(pattern) | Sign::Warning(pattern) => search(pattern, compilers_words),
            Sign::InCode(pattern) => search(pattern, &self.code),
            Sign::InText(pattern) => search(pattern, &self.text),
            Sign::NotInCode(pattern) => seen_if(search(pattern, &self.code).is_none()),
            Sign::IsPublic => seen_if(self.evidence.are_public),
            Sign::PassesNothing => seen_if(!self.evidence.has_passed_a_case),
            _ => {
                let seen: Vec<_> =
                    failures.iter().map(|case| self.look_in_run(sign, case)).collect::<Option<_>>()?;
                let quoted = seen.into_iter().next()?;
                Some(if self.evidence.are_public { quoted } else { None })
            }
        }
    }

    fn look_in_run(
        &self,
        sign: &Sign,
        Symptoms {
            verdict,
            outcome,
            answer_was_right,
            near_miss,
            conditions,
            data_files,
            depends_on_unset_memory,
            ..
        }: &Symptoms,
    ) -> Sighting {
        match *sign {
            Sign::Errors(pattern) => {
                search(pattern, &outcome.stderr).or_else(|| search(pattern, &outcome.stderr_head))
            }
            Sign::LastError(pattern) => search(pattern, outcome.stderr.trim_end().lines().next_back()?),
            Sign::Signal(name) => {
                seen_if(outcome.overrun.is_none() && outcome.ending == Ending::Signal(name.into()))
            }
            Sign::Near(kind) => seen_if(*near_miss == Some(kind)),
            Sign::DependsOnUnsetMemory => seen_if(*depends_on_unset_memory),
            Sign::HasDataFiles => seen_if(data_files.as_ref().is_some_and(|names| !names.is_empty())),
            Sign::PrintsInPlaceOfTheFile => {
                let has_no_file = outcome.output_file.as_deref().is_none_or(str::is_empty);
                seen_if(!conditions.input_on_stdin && has_no_file && !outcome.stdout.is_empty())
            }
            Sign::Verdict(verdicts) => seen_if(verdicts.contains(verdict)),
            Sign::RightAnswer => seen_if(*answer_was_right),
            Sign::PrintsTooMuch => seen_if(outcome.overrun == Some(Overrun::Output)),
            Sign::BadStatus => {
                seen_if(outcome.overrun.is_none() && matches!(outcome.ending, Ending::Status(1..)))
            }
            Sign::Asleep => seen_if(outcome.overrun == Some(Overrun::Idle)),
            Sign::DiedReading => seen_if(*verdict == Verdict::RuntimeError && died_reading(outcome)),
            Sign::NoStandardInput => seen_if(!conditions.input_on_stdin),
            Sign::OtherFile => outcome.other_files.first().cloned().map(Some),
            Sign::EmptyOutputFile => seen_if(outcome.output_file.as_deref() == Some("")),
            Sign::NamesNoInputFile => {
                let text = self.text.to_lowercase();
                let is_named = |name: &String| {
                    text.replace("\"./", "\"").contains(&format!("\"{}\"", name.to_lowercase()))
                };
                let own_files = self.evidence.files.iter().skip(1).map(|file| &file.file_name);
                let mut given =
                    conditions.input_file.iter().chain(data_files.iter().flatten()).chain(own_files);
                seen_if(!given.any(is_named))
            }
            // The answer to a built-in problem is one word, so a prompt is sure to spoil it.
            Sign::PrintsItsPrompt if data_files.is_none() => {
                let prompt = search(r#"\binput\(\s*["']([^"'\\{]*[A-Za-z][^"'\\{]*)"#, &self.text)??;
                let words = Vec::from_iter(prompt.split_whitespace()).join(" ");
                outcome.stdout.contains(&words).then_some(Some(words))
            }
            _ => None,
        }
    }

    fn words(&self, error: &CommonError, quoted: Option<String>) -> String {
        let conditions = self.evidence.failures.first().map(|case| &case.conditions);
        let uses_standard = conditions.is_none_or(|conditions| conditions.input_on_stdin);
        let way = |file: Option<&String>, standard: &str| match file {
            Some(file) if uses_standard => format!("{file} or {standard}"),
            Some(file) => file.clone(),
            None => standard.into(),
        };
        let input = way(conditions.and_then(|conditions| conditions.input_file.as_ref()), "standard input");
        let output =
            way(conditions.and_then(|conditions| conditions.output_file.as_ref()), "standard output");
        let fill = |text: &str| self.filled_in(text, &input, &output);
        let parts =
            error.text.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
        let Some((before, (unquoted, after))) = parts else { return fill(error.text) };
        // Python doubles each backslash in a path that it quotes.
        let quoted =
            quoted.map(|words| shorten(&printable(&words.replace(r"\\", r"\")), LONGEST_QUOTE).into_owned());
        format!("{}{}{}", fill(before), quoted.as_deref().unwrap_or(unquoted), fill(after))
    }

    fn filled_in(&self, text: &str, input: &str, output: &str) -> String {
        let ErrorEvidence { failures, are_public, compiler, .. } = self.evidence;
        let failure = failures.first().filter(|_| *are_public);
        let crash = failure.and_then(|Symptoms { outcome, .. }| match self.language {
            PYTHON => self.place_in(&outcome.stderr),
            _ => self.place_in(&outcome.stderr_head),
        });
        let place = match (crash, failure) {
            (Some(place), _) => format!("In {place}"),
            (None, Some(_)) => "On the failing input".into(),
            (None, None) => "On a hidden test".into(),
        };
        let warning =
            compiler.iter().flat_map(|words| words.lines()).find(|line| line.contains("used uninitialized"));
        let warned = warning.and_then(|line| self.place_in(line)).unwrap_or("the program".into());
        let names = failure.and_then(|failure| failure.data_files.as_deref()).unwrap_or_default();
        let files = if names.is_empty() { "the ones named in the statement".into() } else { some_of(names) };
        let values = [
            ("<input>", input),
            ("<output>", output),
            ("<place>", &place),
            ("<warned>", &warned),
            ("<files>", &files),
        ];
        values.iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, &printable(value)))
    }

    /// Such as `shapes.py, line 4`, with the name that the student gave the file.
    fn place_in(&self, words: &str) -> Option<String> {
        let ErrorEvidence { files, code_files, .. } = self.evidence;
        let (file, line) = diagnostics::crash_site(words, files.len() == 1, code_files)?;
        Some(format!("{}, line {line}", shorten(&file.file_name, LONGEST_QUOTE)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_error_and_built_in_mistake_has_a_title() {
        let errors = COMMON_ERRORS.iter().chain(EXPLANATIONS).map(|error| error.id);
        let mistakes = crate::problems::ALL.into_iter().flat_map(|problem| problem.mistakes());
        for id in errors.chain(mistakes.map(|mistake| mistake.id)) {
            assert_ne!(crate::model::mistake_title(id), id);
        }
    }

    #[test]
    fn every_pattern_in_the_table_is_valid() {
        for sign in COMMON_ERRORS.iter().chain(EXPLANATIONS).flat_map(|error| error.signs) {
            use Sign::*;
            if let Refusal(pattern) | Warning(pattern) | Errors(pattern) | InCode(pattern) | InText(pattern)
            | LastError(pattern) | NotInCode(pattern) = sign
            {
                Regex::new(pattern).unwrap();
            }
        }
    }
}
