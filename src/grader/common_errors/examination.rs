//! Looks for each common error's signs in the evidence, and fills in the text of its hint.

use regex_lite::Regex;

use super::ErrorEvidence;
use super::table::{CommonError, Sign};
use crate::grader::case::Symptoms;
use crate::grader::ending::died_reading;
use crate::model::text::{printable, shorten, some_of};
use crate::model::{Hint, LanguageId, Verdict};
use crate::runner::diagnostics;
use crate::runner::languages::PYTHON;
use crate::sandbox::{Ending, Overrun};
use crate::source::ParsedSource;

const LONGEST_QUOTE: usize = 100;

/// The evidence, with the program's text in the forms that signs are looked for in.
pub struct Examination<'a> {
    evidence: &'a ErrorEvidence,
    language: LanguageId,
    /// Without comments.
    text: String,
    /// Without literals either.
    code: String,
}

/// `None` if a sign is absent. Otherwise it holds the words that show the sign, if they may be quoted.
type Sighting = Option<Option<String>>;

pub fn search(pattern: &str, text: &str) -> Sighting {
    let found = Regex::new(pattern).ok()?.captures(text)?;
    Some(found.iter().skip(1).flatten().next().map(|quoted| quoted.as_str().into()))
}

fn seen_if(is_there: bool) -> Sighting {
    is_there.then_some(None)
}

impl<'a> Examination<'a> {
    pub fn new(evidence: &'a ErrorEvidence) -> Option<Self> {
        let language = evidence.language?;
        let whole = evidence.all_code(language);
        let parsed = ParsedSource::new(&whole, language);
        Some(Self { evidence, language, text: parsed.without_comments(), code: parsed.code() })
    }

    pub fn hint(&self, table: &[CommonError]) -> Option<Hint> {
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
    use super::super::explanations::EXPLANATIONS;
    use super::super::table::COMMON_ERRORS;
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
