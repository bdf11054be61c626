//! An answer sheet among one student's files: a text, a folder of answers, or a table.

use super::case_names::CaseNames;
use super::program::text_box;
use super::reading::{cannot_tell, names_of, read_text, refuse};
use super::table;
use super::unopened::{self, known_languages};
use crate::formats::files::Entry;
use crate::formats::tables::is_table;
use crate::model::paths::base_of;
use crate::model::{Notes, Result, Sheet};
use crate::problems;
use crate::scoring::file_names;

const ANSWER_EXTENSIONS: [&str; 3] = ["out", "ans", "txt"];

/// What is known about the files besides their content.
pub struct SheetReader<'a> {
    pub student: &'a str,
    pub case_names: &'a CaseNames,
    /// There is one file, which was named as the work itself.
    pub is_alone: bool,
}

impl SheetReader<'_> {
    pub fn read(&self, files: &[&Entry], notes: &mut Notes) -> Result<Sheet> {
        let texts: Vec<&Entry> = files.iter().copied().filter(|file| may_hold_answers(file)).collect();
        if !self.is_alone && self.are_named_for_cases(&texts) {
            let answer = |file: &&Entry| Ok((self.case_of(file).to_owned(), read_text(file)?));
            return texts.iter().map(answer).collect::<Result<_>>().map(Sheet::ByName);
        }

        let mut sheets = Vec::new();
        let mut causes = Vec::new();
        for file in files {
            match if is_table(file) { self.in_table(file, notes) } else { self.in_text(file, files.len()) } {
                Ok(sheet) => sheets.push((file, sheet)),
                Err(cause) => causes.push(cause),
            }
        }
        let foreign = files.iter().find_map(|file| unopened::foreign_program(file));
        match (sheets.len(), files) {
            (1, _) => Ok(sheets.remove(0).1),
            (0, _) if let Some(cause) = foreign.or(files.iter().find_map(|file| unopened::cause(file))) => {
                refuse(cause)
            }
            (0, [_]) => Err(causes.remove(0)),
            (0, []) => refuse("expected a program or answers, but found no files".into()),
            (0, [first, ..]) => refuse(format!(
                "expected a program in {}, or answers, but found only {}",
                known_languages(first),
                names_of(files.iter().copied())
            )),
            _ => cannot_tell(sheets.iter().map(|(file, _)| **file)),
        }
    }

    fn are_named_for_cases(&self, texts: &[&Entry]) -> bool {
        match self.case_names.count() {
            0 => texts.len() > 1,
            _ => texts.iter().any(|file| self.case_names.has_loosely(base_of(file.stem()))),
        }
    }

    /// A folder of answers may be wrapped in another.
    fn case_of<'f>(&self, file: &'f Entry) -> &'f str {
        let stem = file.stem();
        let endings = stem.match_indices('/').map(|(at, _)| &stem[at + 1..]);
        [stem].into_iter().chain(endings).find(|name| self.case_names.has(name)).unwrap_or(stem)
    }

    fn in_table(&self, file: &Entry, notes: &mut Notes) -> Result<Sheet> {
        let sheets = table::read(file, self.case_names, notes)?;
        let is_only = sheets.len() == 1;
        match sheets.into_iter().find(|sheet| is_only || sheet.student.as_deref() == Some(self.student)) {
            Some(own) => own.sheet,
            None => refuse(format!("{} holds a class's answers; grade that file by itself", file.name)),
        }
    }

    /// `among` is how many files the student has.
    fn in_text(&self, file: &Entry, among: usize) -> Result<Sheet> {
        let typed = text_box(file);
        let text = typed.clone().map_or_else(|| read_text(file), Ok)?;
        let words: Vec<String> = text.split_whitespace().map(String::from).collect();
        let is_named_as_output =
            problems::ALL.iter().any(|problem| file.base().eq_ignore_ascii_case(&file_names(*problem)[1]));
        if words.len() == 1 && (is_named_as_output || (among > 1 && self.case_names.count() > 1)) {
            return refuse(format!(
                "{} is what a program wrote; submit the program's source file",
                file.name
            ));
        }
        // Notes, and programs in other languages, must not be marked as wrong answers.
        let answers = words.iter().filter(|word| problems::find_word(word).is_some()).count();
        let is_mostly_answers = 2 * answers > words.len();
        let was_meant_as_one = self.is_alone && may_hold_answers(file) && (answers > 0 || words.is_empty());
        if is_mostly_answers || was_meant_as_one {
            return Ok(Sheet::InOrder(words));
        }
        if typed.is_some() {
            let languages = known_languages(file);
            return refuse(format!(
                "the text entry is not plainly a program in {languages}; submit a source file, or paste only the code"
            ));
        }
        refuse(format!("{} is neither an answer sheet nor a program in {}", file.name, known_languages(file)))
    }
}

fn may_hold_answers(file: &Entry) -> bool {
    ANSWER_EXTENSIONS.contains(&file.extension().as_str())
}
