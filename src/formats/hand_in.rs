//! One student's files, and which of them is their work. It is never guessed at.

use jiff::Timestamp;

use super::archive::{self, Budget};
use super::platforms::Claim;
use super::tree::{Content, Entry};
use super::{table, table_sheets};
use crate::model::encoding::{binary_kind, decode};
use crate::model::text::{list, loose_name, some_of};
use crate::model::{Author, Error, Limit, Result, Sheet, SourceFile, StudentId, Work};
use crate::runner::languages;

const ANSWER_EXTENSIONS: [&str; 3] = ["out", "ans", "txt"];

/// What build tools and test kits put beside a program.
const SCAFFOLD_FOLDERS: [&str; 8] =
    ["target", "build", "test", "tests", "cmakefiles", "venv", "node_modules", "site-packages"];
const SCAFFOLD_FILES: [&str; 4] = ["setup.py", "conftest.py", "__init__.py", "build.rs"];

pub struct HandIn {
    pub student: String,
    /// Their file or folder, for messages.
    pub label: String,
    /// Named from the student's own folder.
    files: Vec<(Entry, Claim)>,
    /// Their part of a table.
    sheet: Option<Result<Sheet>>,
}

/// The work that was found.
pub struct Chosen {
    pub work: Work,
    /// Where it is, for a person.
    pub label: String,
    pub handed_in: Option<Timestamp>,
    pub late: Option<bool>,
}

pub fn is_program(file: &Entry) -> bool {
    !file.is_folder() && languages::of_file(&file.name).is_some()
}

fn refuse<T>(cause: String) -> Result<T> {
    Err(Error::invalid("work", cause))
}

impl HandIn {
    pub(super) fn new(student: String, label: String, files: Vec<Entry>) -> Self {
        Self {
            student,
            label,
            files: files.into_iter().map(|file| (file, Claim::default())).collect(),
            sheet: None,
        }
    }

    pub(super) fn from_sheet(student: String, table: &str, sheet: Result<Sheet>) -> Self {
        Self { sheet: Some(sheet), ..Self::new(student.clone(), format!("{table}, {student}"), Vec::new()) }
    }

    /// `own` is the label of the student's folder.
    pub(super) fn add(&mut self, mut file: Entry, own: &str, claim: Claim) {
        if file.link_to.as_ref().is_some_and(|real| !std::path::Path::new(real).starts_with(own)) {
            file.content =
                Content::Refused("it is a link that points outside the student's own folder".into());
        }
        self.files.push((file, claim));
    }

    pub fn author(&self) -> Result<Author> {
        let claims = || self.files.iter().map(|(_, claim)| claim);
        let from_receipt = |(receipt, _): &(Entry, Claim)| {
            let text = read_text(receipt).ok()?;
            Some(
                text.lines()
                    .find_map(|line| line.strip_prefix("Name:"))?
                    .rsplit_once('(')?
                    .0
                    .trim()
                    .to_owned(),
            )
        };
        let name = claims()
            .find_map(|claim| claim.name.clone())
            .or_else(|| self.files.iter().filter(|(_, claim)| claim.is_receipt).find_map(from_receipt));
        Ok(Author {
            id: StudentId::new(&self.student)?,
            name,
            platform: claims().find_map(|claim| claim.platform).map(String::from),
        })
    }

    /// A name that two students of a class share says nothing about who either is.
    pub(super) fn forget_name(&mut self) {
        self.files.iter_mut().for_each(|(_, claim)| claim.name = None);
    }

    /// It tells work that cannot be read from other such work.
    pub fn bytes(&self) -> u64 {
        self.files
            .iter()
            .filter_map(|(file, _)| {
                std::io::Seek::seek(
                    &mut file.open().ok().filter(|_| !file.is_folder())?,
                    std::io::SeekFrom::End(0),
                )
                .ok()
            })
            .sum()
    }

    /// When any of its files last changed.
    pub fn modified(&self) -> Option<Timestamp> {
        self.files.iter().filter_map(|(file, _)| file.modified()).max()
    }

    /// The files of the latest attempt, with any archives among them opened.
    fn latest(&self) -> Result<Vec<(Entry, &Claim)>> {
        let last_attempt = self.files.iter().filter_map(|(_, claim)| claim.handed_in).max();
        let is_replaced = |file: &Entry, claim: &Claim| {
            self.files.iter().any(|(other, later)| {
                // Answers may well be named case-1 and case-2.
                let is_same = first_name(other) == first_name(file)
                    && (is_program(file) || archive::is_archive(file) || file.name == first_name(file));
                claim.upload.is_some() && later.upload > claim.upload && is_same
            })
        };
        let current = self.files.iter().filter(|(file, claim)| {
            !claim.is_receipt && claim.handed_in == last_attempt && !is_replaced(file, claim)
        });
        let mut waiting: Vec<_> = current.rev().map(|(file, claim)| (file.clone(), claim, 1)).collect();
        let (mut files, mut budget) = (Vec::new(), Budget::default());
        while let Some((file, claim, depth)) = waiting.pop() {
            if archive::is_archive(&file) {
                let depth = if matches!(file.content, Content::Spooled(_)) { depth + 1 } else { depth };
                waiting.extend(
                    archive::unpack(&file, &mut budget, depth)?
                        .into_iter()
                        .rev()
                        .map(|inner| (inner, claim, depth)),
                );
            } else if !file.is_folder() {
                files.push((file, claim));
            }
        }
        Ok(files)
    }

    /// Errors do not name the student's own file or folder.
    pub fn read(&self, case_names: &[String]) -> Result<Chosen> {
        let chosen = |work, label: &str, claim: &Claim| Chosen {
            work,
            label: label.into(),
            handed_in: claim.handed_in,
            late: claim.late,
        };
        if let Some(sheet) = &self.sheet {
            return Ok(chosen(Work::Sheet(sheet.clone()?), &self.label, &Claim::default()));
        }
        let files = self.latest()?;
        let mut programs: Vec<_> = files.iter().filter(|(file, _)| is_program(file)).collect();
        if programs.iter().any(|(file, _)| !is_scaffold(file)) {
            programs.retain(|(file, _)| !is_scaffold(file));
        }
        let Some((file, claim)) = programs.first() else {
            let Some((first, claim)) = files.first() else { return refuse("nothing was handed in".into()) };
            let label = if files.len() == 1 { &first.label } else { &self.label };
            let sheet =
                self.read_sheet(&files.iter().map(|(file, _)| file).collect::<Vec<_>>(), case_names)?;
            return Ok(chosen(Work::Sheet(sheet), label, claim));
        };
        let source = read_plain(file)?;
        // A copy of the program, as in a zip beside it, leaves no doubt.
        if programs[1..].iter().any(|(other, _)| other.read().ok().as_ref() != Some(&source)) {
            return refuse(format!(
                "cannot tell which of {} to grade",
                some_of(&programs.iter().map(|(file, _)| &file.name).collect::<Vec<_>>())
            ));
        }
        Limit::SourceBytes.check(source.len(), &file.name)?;
        Ok(chosen(
            Work::Program(SourceFile { file_name: file.base().into(), source: source.into() }),
            &file.label,
            claim,
        ))
    }

    fn read_sheet(&self, files: &[&Entry], case_names: &[String]) -> Result<Sheet> {
        let last_part = |name: &str| loose_name(name.rsplit('/').next().unwrap_or(name));
        let known: std::collections::HashSet<String> =
            case_names.iter().map(|name| last_part(name)).collect();
        let texts: Vec<&&Entry> =
            files.iter().filter(|file| ANSWER_EXTENSIONS.contains(&file.extension().as_str())).collect();
        let is_alone = matches!(files, [file] if file.label == self.label);
        let is_for_a_case =
            |file: &&&Entry| known.contains(&last_part(file.stem())) || (known.is_empty() && texts.len() > 1);
        if !is_alone && texts.iter().any(is_for_a_case) {
            // A folder of answers may be wrapped in another.
            let name = |file: &Entry| {
                let mut endings = file.stem().match_indices('/').map(|(at, _)| &file.stem()[at + 1..]);
                let is_case = |name: &str| case_names.iter().any(|case| case == name);
                if is_case(file.stem()) {
                    file.stem()
                } else {
                    endings.find(|ending| is_case(ending)).unwrap_or(file.stem())
                }
                .to_owned()
            };
            return texts
                .iter()
                .map(|file| Ok((name(file), read_text(file)?)))
                .collect::<Result<_>>()
                .map(Sheet::ByName);
        }

        let (mut sheets, mut causes) = (Vec::new(), Vec::new());
        for file in files {
            match self.as_sheet(file, case_names, is_alone) {
                Ok(sheet) => sheets.push((&file.name, sheet)),
                Err(cause) => causes.push(cause),
            }
        }
        match (sheets.len(), files) {
            (1, _) => Ok(sheets.remove(0).1),
            (0, [_]) => Err(causes.remove(0)),
            (0, _) => refuse(format!(
                "expected a program in {}, or answers, but found only {}",
                known_languages(),
                some_of(&files.iter().map(|file| &file.name).collect::<Vec<_>>())
            )),
            _ => refuse(format!(
                "cannot tell which of {} to grade",
                some_of(&sheets.iter().map(|(name, _)| name).collect::<Vec<_>>())
            )),
        }
    }

    fn as_sheet(&self, file: &Entry, case_names: &[String], is_alone: bool) -> Result<Sheet> {
        if table::is_table(file) {
            let sheets = table_sheets::read(file, case_names)?;
            let is_only = sheets.len() == 1;
            let own =
                sheets.into_iter().find(|sheet| is_only || sheet.student.as_ref() == Some(&self.student));
            return own.map_or_else(
                || refuse(format!("{} holds a class's answers; grade that file by itself", file.name)),
                |own| own.sheet,
            );
        }
        let words: Vec<String> = read_text(file)?.split_whitespace().map(String::from).collect();
        // Notes, and programs in other languages, must not be marked as wrong answers.
        let answers = words.iter().filter(|word| crate::problems::find_word(word).is_some()).count();
        if 2 * answers > words.len()
            || (is_alone
                && (answers > 0 || words.is_empty())
                && ANSWER_EXTENSIONS.contains(&file.extension().as_str()))
        {
            return Ok(Sheet::InOrder(words));
        }
        refuse(format!("{} is neither an answer sheet nor a program in {}", file.name, known_languages()))
    }
}

/// A file's name without the `-1` that Canvas adds to a resubmission.
fn first_name(file: &Entry) -> String {
    let is_count = |(_, count): &(&str, &str)| count.len() <= 2 && count.parse::<u8>().is_ok();
    format!(
        "{}.{}",
        file.stem().rsplit_once('-').filter(is_count).map_or(file.stem(), |(stem, _)| stem),
        file.extension()
    )
}

fn is_scaffold(file: &Entry) -> bool {
    let name = file.name.to_ascii_lowercase();
    let (folders, base) = name.rsplit_once('/').unwrap_or(("", &name));
    SCAFFOLD_FILES.contains(&base)
        || folders
            .split('/')
            .any(|folder| SCAFFOLD_FOLDERS.contains(&folder) || folder.starts_with("cmake-build"))
}

fn known_languages() -> String {
    list(languages::ALL.iter().map(|language| language.title), "or")
}

fn read_plain(file: &Entry) -> Result<Vec<u8>> {
    let bytes = file.read().or_else(|error| refuse(format!("cannot read {}: {error}", file.name)))?;
    match binary_kind(&bytes) {
        Some(kind) => refuse(format!("{} is {kind}, not text", file.name)),
        None => Ok(bytes),
    }
}

fn read_text(file: &Entry) -> Result<String> {
    read_plain(file).map(|bytes| decode(&bytes).into())
}
