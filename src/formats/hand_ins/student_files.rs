//! One student's files, and which of them is their work. It is never guessed at.

use std::io::{Read, Seek, SeekFrom};

use super::case_names::CaseNames;
use super::sheet::{SheetReader, cannot_tell, read_plain, read_text, refuse};
use super::table::TableSheet;
use crate::formats::files::archive::{self, Unpacked};
use crate::formats::files::{Content, Entry, Refusal};
use crate::formats::platforms::{Attribution, blackboard};
use crate::model::{
    Author, Digest, Digester, HandIn, Limit, Origin, Result, SourceFile, StudentId, SuiteName, Work,
};
use crate::runner::languages;

/// What build tools and test kits put beside a program.
const SCAFFOLD_FOLDERS: [&str; 8] =
    ["target", "build", "test", "tests", "cmakefiles", "venv", "node_modules", "site-packages"];
const SCAFFOLD_FILES: [&str; 4] = ["setup.py", "conftest.py", "__init__.py", "build.rs"];

/// All that a download has for one student, before any of it is read.
pub struct StudentFiles {
    pub student: String,
    /// Their file or folder, for messages.
    pub label: String,
    /// All of it is for this part, whatever it is named.
    pub(super) part: Option<SuiteName>,
    /// Named from the student's own folder.
    files: Vec<(Entry, Attribution)>,
    /// Their part of a table.
    sheet: Option<TableSheet>,
}

/// The work among a student's files.
struct FoundWork<'a> {
    work: Work,
    /// Where it is, for a person.
    label: &'a str,
    attribution: &'a Attribution,
}

pub fn is_program(file: &Entry) -> bool {
    !file.is_folder() && languages::of_file(&file.name).is_some()
}

impl StudentFiles {
    pub(super) fn new(student: String, label: String, files: Vec<Entry>) -> Self {
        Self {
            student,
            label,
            part: None,
            files: files.into_iter().map(|file| (file, Attribution::default())).collect(),
            sheet: None,
        }
    }

    pub(super) fn all_for(self, part: Option<&SuiteName>) -> Self {
        Self { part: part.cloned(), ..self }
    }

    pub(super) fn from_table(sheet: TableSheet, table: &str) -> Self {
        let student = sheet.student.clone().unwrap_or_default();
        Self { sheet: Some(sheet), ..Self::new(student.clone(), format!("{table}, {student}"), Vec::new()) }
    }

    /// The same student with only some of their files, and the receipts for those.
    pub(super) fn with_only(&self, mut files: Vec<(Entry, Attribution)>) -> Self {
        let label = if let [(only, _)] = &files[..] { &only.label } else { &self.label }.clone();
        let attempts: Vec<_> = files.iter().map(|(_, attribution)| attribution.handed_in).collect();
        let is_its_receipt =
            |attribution: &Attribution| attribution.is_receipt && attempts.contains(&attribution.handed_in);
        files.extend(self.files.iter().filter(|(_, attribution)| is_its_receipt(attribution)).cloned());
        Self { files, ..Self::new(self.student.clone(), label, Vec::new()) }
    }

    /// The teacher's own folder says that these files are for this part.
    pub(super) fn found_in(&mut self, part: &SuiteName) {
        for (_, attribution) in &mut self.files {
            attribution.part.get_or_insert(part.clone());
        }
    }

    /// `own` is the label of the student's folder.
    pub(super) fn add(&mut self, mut file: Entry, own: &str, attribution: Attribution) {
        if file.link_to.as_ref().is_some_and(|real| !std::path::Path::new(real).starts_with(own)) {
            file.content = Content::Refused(Refusal::LinkOutside("the student's own folder".into()));
        }
        self.files.push((file, attribution));
    }

    fn author(&self) -> Result<Author> {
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

    /// All their files as one hand-in, with the label of the work in it.
    pub(super) fn read_whole(
        self,
        part: Option<SuiteName>,
        case_names: &CaseNames,
    ) -> Result<(HandIn, String)> {
        let (author, bytes) = (self.author()?, self.bytes());
        let hand_in = |origin, attribution: &Attribution, work: Result<Work>| {
            let (label, work) = (self.label.clone(), work.map_err(|cause| cause.to_string()));
            HandIn {
                author,
                part,
                label,
                origin,
                bytes,
                handed_in: attribution.handed_in,
                late: attribution.late,
                work,
            }
        };
        if let Some(TableSheet { sheet, fingerprint, .. }) = &self.sheet {
            let origin = Origin { attachment: None, fingerprint: *fingerprint };
            return Ok((
                hand_in(origin, &Attribution::default(), sheet.clone().map(Work::Sheet)),
                self.label,
            ));
        }
        let (current, unknown) = (self.current(), Attribution::default());
        let files = unpacked(&current);
        let (work, label, attribution) =
            match files.as_ref().map_err(Clone::clone).and_then(|files| self.find_work(files, case_names)) {
                Ok(FoundWork { work, label, attribution }) => (Ok(work), label, attribution),
                Err(cause) => {
                    let newest = current
                        .iter()
                        .map(|(_, attribution)| attribution)
                        .max_by_key(|attribution| attribution.attachment);
                    (Err(cause), self.label.as_str(), newest.unwrap_or(&unknown))
                }
            };
        let attachment =
            attribution.attempt.clone().or(attribution.attachment.map(|number| number.to_string()));
        Ok((
            hand_in(Origin { attachment, fingerprint: fingerprint(&current) }, attribution, work),
            label.into(),
        ))
    }

    fn bytes(&self) -> u64 {
        self.files.iter().map(|(file, _)| size(file)).sum()
    }

    /// The files of the latest attempt.
    fn current(&self) -> Vec<&(Entry, Attribution)> {
        let (mut files, times) = (self.not_replaced(), self.files.iter().map(|(_, attribution)| attribution));
        let last_attempt = times.filter_map(|attribution| attribution.handed_in).max();
        files.retain(|(_, attribution)| attribution.handed_in == last_attempt);
        files
    }

    /// Their own files, but for those that were sent again under the same name.
    pub(super) fn not_replaced(&self) -> Vec<&(Entry, Attribution)> {
        let is_replaced = |file: &Entry, attribution: &Attribution| {
            attribution.attachment.is_some()
                && self.files.iter().any(|(other, later)| {
                    // Answers may well be named case-1 and case-2.
                    let is_same = first_name(other) == first_name(file)
                        && (is_program(file) || archive::is_archive(file) || file.name == first_name(file));
                    later.attachment > attribution.attachment && is_same
                })
        };
        self.files
            .iter()
            .filter(|(file, attribution)| !attribution.is_receipt && !is_replaced(file, attribution))
            .collect()
    }

    /// Errors do not name the student's own file or folder.
    fn find_work<'a>(
        &'a self,
        files: &'a [(Entry, &(Entry, Attribution))],
        case_names: &CaseNames,
    ) -> Result<FoundWork<'a>> {
        let mut programs: Vec<_> = files.iter().filter(|(file, _)| is_program(file)).collect();
        if programs.iter().any(|(file, _)| !is_scaffold(file)) {
            programs.retain(|(file, _)| !is_scaffold(file));
        }
        let Some((file, (_, attribution))) = programs.first() else {
            let Some((first, (_, attribution))) = files.first() else {
                return refuse("nothing was handed in".into());
            };
            let label = if files.len() == 1 { &first.label } else { &self.label };
            let is_alone = files.len() == 1 && first.label == self.label;
            let reader = SheetReader { student: &self.student, case_names, is_alone };
            let sheet = reader.read(&files.iter().map(|(file, _)| file).collect::<Vec<_>>())?;
            return Ok(FoundWork { work: Work::Sheet(sheet), label, attribution });
        };
        let source = read_plain(file)?;
        // A copy of the program, as in a zip beside it, leaves no doubt.
        if programs[1..].iter().any(|(other, _)| other.read().ok().as_ref() != Some(&source)) {
            return cannot_tell(programs.iter().map(|(file, _)| file));
        }
        file.limits.check(Limit::SourceBytes, source.len(), &file.name)?;
        let work = Work::Program(SourceFile { file_name: file.base().into(), source: source.into() });
        Ok(FoundWork { work, label: &file.label, attribution })
    }
}

/// The plain files among these and in any archives among them, each with the one of these that it came from.
pub(super) fn unpacked<'a>(
    entries: &[&'a (Entry, Attribution)],
) -> Result<Vec<(Entry, &'a (Entry, Attribution))>> {
    let mut waiting: Vec<_> = entries.iter().rev().map(|&top| (top.0.clone(), top, 1)).collect();
    let (mut files, mut so_far) = (Vec::new(), Unpacked::default());
    while let Some((file, top, depth)) = waiting.pop() {
        if archive::is_archive(&file) {
            let depth = if matches!(file.content, Content::Spooled(_)) { depth + 1 } else { depth };
            let inner = archive::unpack(&file, &mut so_far, depth)?;
            waiting.extend(inner.into_iter().rev().map(|inner| (inner, top, depth)));
        } else if !file.is_folder() {
            files.push((file, top));
        }
    }
    Ok(files)
}

/// 0 for what is not a plain file.
pub(super) fn size(file: &Entry) -> u64 {
    file.open().and_then(|mut bytes| bytes.seek(SeekFrom::End(0))).unwrap_or(0)
}

/// Of the files' names and bytes. One that cannot be opened counts by its name alone.
fn fingerprint(entries: &[&(Entry, Attribution)]) -> Digest {
    let mut digester = Digester::default();
    for (file, _) in entries.iter().filter(|(file, _)| !file.is_folder()) {
        let mut content = blake3::Hasher::new();
        _ = file.open().and_then(|bytes| content.update_reader(bytes.take(size(file))).map(drop));
        digester.add(&file.name).add(content.finalize().as_bytes());
    }
    digester.finish()
}

/// A file's name without the `-1` that Canvas adds to a resubmission.
pub(super) fn first_name(file: &Entry) -> String {
    let is_count = |(_, count): &(&str, &str)| count.len() <= 2 && count.parse::<u8>().is_ok();
    format!(
        "{}.{}",
        file.stem().rsplit_once('-').filter(is_count).map_or(file.stem(), |(stem, _)| stem),
        file.extension()
    )
}

pub(super) fn is_scaffold(file: &Entry) -> bool {
    let name = file.name.to_ascii_lowercase();
    let (folders, base) = name.rsplit_once('/').unwrap_or(("", &name));
    SCAFFOLD_FILES.contains(&base)
        || folders
            .split('/')
            .any(|folder| SCAFFOLD_FOLDERS.contains(&folder) || folder.starts_with("cmake-build"))
}
