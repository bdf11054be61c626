//! Beginners' common errors, which fail a program whatever the problem. `table` has the signs of each, and its hint.
//!
//! A program chooses what it prints, so nothing from a run on a hidden case is ever quoted. Such runs are looked at
//! only in a suite with no samples, and count only for an error that they all show.

mod table;

use std::collections::BTreeMap;

use regex_lite::Regex;

use self::table::{COMMON_ERRORS, CommonError, Sign};
use super::ending::died_reading;
use crate::model::text::{printable, shorten};
use crate::model::{CaseOutcome, Hint, LanguageId, Result, SAMPLE_GROUP, SourceFile, TestCase, Verdict};
use crate::runner::languages::Languages;
use crate::runner::{Compiled, Conditions};
use crate::sandbox::{Ending, Outcome, Overrun};
use crate::source::{ParsedSource, normalize_code};
use crate::tasks::blocking;

/// How many samples are looked at, or else how many hidden cases.
const SAMPLES: usize = 20;
const HIDDEN_CASES: usize = 3;

const LONGEST_QUOTE: usize = 60;

/// What a program did on a case that it failed.
#[derive(Clone)]
pub struct Symptoms {
    verdict: Verdict,
    outcome: Outcome,
    answer_was_right: bool,
    conditions: Conditions,
}

impl Symptoms {
    /// `None` if it passed.
    pub fn of(
        verdict: Verdict,
        outcome: &Outcome,
        answer_was_right: bool,
        conditions: &Conditions,
    ) -> Option<Self> {
        (!verdict.passed()).then(|| {
            let outcome = Outcome { transcript: None, ..outcome.clone() };
            Self { verdict, outcome, answer_was_right, conditions: conditions.clone() }
        })
    }
}

/// The symptoms of the few cases in a suite that a hint may be based on.
pub struct SymptomLog {
    are_samples: bool,
    /// By their places.
    cases: BTreeMap<usize, Option<Symptoms>>,
}

impl SymptomLog {
    pub fn new(cases: &[TestCase]) -> Self {
        let samples = (0..cases.len()).filter(|&index| &*cases[index].group == SAMPLE_GROUP).take(SAMPLES);
        let mut places = Vec::from_iter(samples);
        let are_samples = !places.is_empty();
        if !are_samples {
            places.extend(0..cases.len().min(HIDDEN_CASES));
        }
        Self { are_samples, cases: places.into_iter().map(|index| (index, None)).collect() }
    }

    pub fn wants(&self, index: usize) -> bool {
        self.cases.contains_key(&index)
    }

    pub fn note(&mut self, index: usize, symptoms: Option<Symptoms>) {
        self.cases.entry(index).and_modify(|kept| *kept = symptoms);
    }
}

/// Everything that a common error may be recognised by.
pub struct ErrorEvidence {
    language: Option<LanguageId>,
    files: Vec<SourceFile>,
    /// The compiler's words, as an error if it refused the program.
    compiler: Result<String, String>,
    /// An error must show in every one of them.
    failures: Vec<Symptoms>,
    are_public: bool,
    has_passed_a_case: bool,
}

impl ErrorEvidence {
    pub fn new(files: &[SourceFile], compiled: &Compiled, languages: &Languages) -> Self {
        let compiler = match &compiled.program {
            Ok(_) => Ok(compiled.warnings.clone()),
            Err(error) => Err(error.message.clone()),
        };
        let language = files.first().and_then(|entry| languages.of_file(&entry.file_name));
        Self {
            language: language.map(|language| language.id),
            files: files.into(),
            compiler,
            failures: Vec::new(),
            are_public: true,
            has_passed_a_case: false,
        }
    }

    /// For each case of a try, in order.
    pub fn add_public(&mut self, symptoms: Option<Symptoms>) {
        self.has_passed_a_case |= symptoms.is_none();
        if self.failures.is_empty() {
            self.failures.extend(symptoms);
        }
    }

    pub fn add_cases(&mut self, SymptomLog { are_samples, cases }: SymptomLog, outcomes: &[CaseOutcome]) {
        self.has_passed_a_case = outcomes.iter().any(|outcome| outcome.verdict.passed());
        self.are_public = are_samples;
        let failures = cases.into_values().flatten();
        if are_samples {
            self.failures.extend(failures.take(1));
        } else if !self.has_passed_a_case {
            self.failures.extend(failures);
        }
    }

    pub async fn hint(self) -> Result<Option<Hint>> {
        if self.compiler.is_ok() && self.failures.is_empty() {
            return Ok(None);
        }
        blocking(move |_| Ok(Examination::new(&self).and_then(|examination| examination.hint()))).await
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
        let whole: String =
            evidence.files.iter().map(|file| normalize_code(&file.source, language) + "\n").collect();
        let parsed = ParsedSource::new(&whole, language);
        Some(Self { evidence, language, text: parsed.without_comments(), code: parsed.code() })
    }

    fn hint(&self) -> Option<Hint> {
        let is_about_compiling = |error: &CommonError| matches!(error.signs[0], Sign::Refusal(_));
        let mut possible = COMMON_ERRORS.iter().filter(|error| {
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
        Symptoms { verdict, outcome, answer_was_right, conditions }: &Symptoms,
    ) -> Sighting {
        match *sign {
            Sign::Errors(pattern) => search(pattern, &outcome.stderr),
            Sign::Verdict(verdicts) => seen_if(verdicts.contains(verdict)),
            Sign::RightAnswer => seen_if(*answer_was_right),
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
                seen_if(conditions.input_file.as_ref().is_none_or(|name| {
                    !text.replace("\"./", "\"").contains(&format!("\"{}\"", name.to_lowercase()))
                }))
            }
            Sign::PrintsItsPrompt => {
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
        let text = error.text.replace("<input>", &input).replace("<output>", &output);
        let parts = text.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
        let Some((before, (unquoted, after))) = parts else { return text };
        // Python doubles each backslash in a path that it quotes.
        let quoted =
            quoted.map(|words| shorten(&printable(&words.replace(r"\\", r"\")), LONGEST_QUOTE).into_owned());
        format!("{before}{}{after}", quoted.as_deref().unwrap_or(unquoted))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_in_the_table_is_valid() {
        for sign in COMMON_ERRORS.iter().flat_map(|error| error.signs) {
            use Sign::*;
            if let Refusal(pattern) | Warning(pattern) | Errors(pattern) | InCode(pattern) | InText(pattern)
            | NotInCode(pattern) = sign
            {
                Regex::new(pattern).unwrap();
            }
        }
    }
}
