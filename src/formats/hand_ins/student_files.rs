//! One student's files, and which of them is their work. It is never guessed at.

use jiff::Timestamp;

use super::case_names::CaseNames;
use super::sheet::{SheetReader, cannot_tell, read_plain, read_text, refuse};
use crate::formats::files::archive::{self, Unpacked};
use crate::formats::files::{Content, Entry, Refusal};
use crate::formats::platforms::{Attribution, blackboard};
use crate::model::{Author, Limit, Result, Sheet, SourceFile, StudentId, Work};
use crate::runner::languages;

/// What build tools and test kits put beside a program.
const SCAFFOLD_FOLDERS: [&str; 8] =
    ["target", "build", "test", "tests", "cmakefiles", "venv", "node_modules", "site-packages"];
const SCAFFOLD_FILES: [&str; 4] = ["setup.py", "conftest.py", "__init__.py", "build.rs"];

pub struct StudentFiles {
    pub student: String,
    /// Their file or folder, for messages.
    pub label: String,
    /// Named from the student's own folder.
    files: Vec<(Entry, Attribution)>,
    /// Their part of a table.
    sheet: Option<Result<Sheet>>,
}

/// The work that was found.
pub struct FoundWork {
    pub work: Work,
    /// Where it is, for a person.
    pub label: String,
    pub handed_in: Option<Timestamp>,
    pub late: Option<bool>,
}

pub fn is_program(file: &Entry) -> bool {
    !file.is_folder() && languages::of_file(&file.name).is_some()
}

impl StudentFiles {
    pub(super) fn new(student: String, label: String, files: Vec<Entry>) -> Self {
        Self {
            student,
            label,
            files: files.into_iter().map(|file| (file, Attribution::default())).collect(),
            sheet: None,
        }
    }

    pub(super) fn from_sheet(student: String, table: &str, sheet: Result<Sheet>) -> Self {
        Self { sheet: Some(sheet), ..Self::new(student.clone(), format!("{table}, {student}"), Vec::new()) }
    }

    /// `own` is the label of the student's folder.
    pub(super) fn add(&mut self, mut file: Entry, own: &str, attribution: Attribution) {
        if file.link_to.as_ref().is_some_and(|real| !std::path::Path::new(real).starts_with(own)) {
            file.content = Content::Refused(Refusal::LinkOutside("the student's own folder".into()));
        }
        self.files.push((file, attribution));
    }

    pub fn author(&self) -> Result<Author> {
        let attributions = || self.files.iter().map(|(_, attribution)| attribution);
        let from_receipt =
            |(receipt, _): &(Entry, Attribution)| blackboard::name_in_receipt(&read_text(receipt).ok()?);
        let name = attributions().find_map(|attribution| attribution.name.clone()).or_else(|| {
            self.files.iter().filter(|(_, attribution)| attribution.is_receipt).find_map(from_receipt)
        });
        Ok(Author {
            id: StudentId::new(&self.student)?,
            name,
            platform: attributions().find_map(|attribution| attribution.platform).map(String::from),
        })
    }

    /// A name that two students of a class share says nothing about who either is.
    pub(super) fn forget_name(&mut self) {
        self.files.iter_mut().for_each(|(_, attribution)| attribution.name = None);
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
    fn latest(&self) -> Result<Vec<(Entry, &Attribution)>> {
        let last_attempt = self.files.iter().filter_map(|(_, attribution)| attribution.handed_in).max();
        let is_replaced = |file: &Entry, attribution: &Attribution| {
            self.files.iter().any(|(other, later)| {
                // Answers may well be named case-1 and case-2.
                let is_same = first_name(other) == first_name(file)
                    && (is_program(file) || archive::is_archive(file) || file.name == first_name(file));
                attribution.attachment.is_some() && later.attachment > attribution.attachment && is_same
            })
        };
        let current = self.files.iter().filter(|(file, attribution)| {
            !attribution.is_receipt
                && attribution.handed_in == last_attempt
                && !is_replaced(file, attribution)
        });
        let mut waiting: Vec<_> =
            current.rev().map(|(file, attribution)| (file.clone(), attribution, 1)).collect();
        let (mut files, mut unpacked) = (Vec::new(), Unpacked::default());
        while let Some((file, attribution, depth)) = waiting.pop() {
            if archive::is_archive(&file) {
                let depth = if matches!(file.content, Content::Spooled(_)) { depth + 1 } else { depth };
                waiting.extend(
                    archive::unpack(&file, &mut unpacked, depth)?
                        .into_iter()
                        .rev()
                        .map(|inner| (inner, attribution, depth)),
                );
            } else if !file.is_folder() {
                files.push((file, attribution));
            }
        }
        Ok(files)
    }

    /// Errors do not name the student's own file or folder.
    pub fn read(&self, case_names: &CaseNames) -> Result<FoundWork> {
        let chosen = |work, label: &str, attribution: &Attribution| FoundWork {
            work,
            label: label.into(),
            handed_in: attribution.handed_in,
            late: attribution.late,
        };
        if let Some(sheet) = &self.sheet {
            return Ok(chosen(Work::Sheet(sheet.clone()?), &self.label, &Attribution::default()));
        }
        let files = self.latest()?;
        let mut programs: Vec<_> = files.iter().filter(|(file, _)| is_program(file)).collect();
        if programs.iter().any(|(file, _)| !is_scaffold(file)) {
            programs.retain(|(file, _)| !is_scaffold(file));
        }
        let Some((file, attribution)) = programs.first() else {
            let Some((first, attribution)) = files.first() else {
                return refuse("nothing was handed in".into());
            };
            let label = if files.len() == 1 { &first.label } else { &self.label };
            let is_alone = files.len() == 1 && first.label == self.label;
            let reader = SheetReader { student: &self.student, case_names, is_alone };
            let sheet = reader.read(&files.iter().map(|(file, _)| file).collect::<Vec<_>>())?;
            return Ok(chosen(Work::Sheet(sheet), label, attribution));
        };
        let source = read_plain(file)?;
        // A copy of the program, as in a zip beside it, leaves no doubt.
        if programs[1..].iter().any(|(other, _)| other.read().ok().as_ref() != Some(&source)) {
            return cannot_tell(programs.iter().map(|(file, _)| file));
        }
        file.limits.check(Limit::SourceBytes, source.len(), &file.name)?;
        Ok(chosen(
            Work::Program(SourceFile { file_name: file.base().into(), source: source.into() }),
            &file.label,
            attribution,
        ))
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
