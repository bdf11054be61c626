//! One student's files, and which of them are their work. If that is unclear, the hand-in is refused.

use std::collections::BTreeSet;
use std::io::Read;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::case_names::CaseNames;
use super::program::{self, Found, Placed, clutter, holds_code};
use super::reading::{read_text, refuse};
use super::sheet::SheetReader;
use super::table::TableSheet;
use crate::formats::files::archive::{self, Unpacked};
use crate::formats::files::{Content, Entry, Refusal};
use crate::formats::platforms::{Attribution, blackboard, canvas};
use crate::model::text::list;
use crate::model::{
    Author, Digest, Digester, Error, HandIn, Notes, Origin, Result, SourceFile, StarterCode, StudentId,
    SuiteName, Work, zone,
};
use crate::source::is_header;

/// How many of the files that are passed over are named, before the rest are counted.
const MOST_NAMED: usize = 12;

/// A file, with what its name in the download says about it.
pub type AttributedFile = (Entry, Attribution);

/// All that a download has for one student, before any of it is read.
pub struct StudentFiles {
    pub student: String,
    /// Their file or folder, for messages.
    pub label: String,
    /// All of it is for this part, whatever it is named.
    pub(super) part: Option<SuiteName>,
    /// Named from the student's own folder.
    files: Vec<AttributedFile>,
    /// Their answers, if those came from a table of the whole class.
    sheet: Option<TableSheet>,
    /// The zone of the times in the files' names.
    zone: TimeZone,
}

/// What is known of a part that helps to find its work.
#[derive(Default)]
pub struct PartContents {
    /// For reading an answer sheet.
    pub case_names: CaseNames,
    pub starter: StarterCode,
}

/// The work among a student's files.
struct FoundWork<'a> {
    work: Work,
    /// Where it is, for a person.
    label: &'a str,
    attribution: &'a Attribution,
    passed_over: Option<String>,
}

impl StudentFiles {
    pub(super) fn new(student: String, label: String, files: Vec<Entry>) -> Self {
        Self {
            student,
            label,
            part: None,
            files: files.into_iter().map(|file| (file, Attribution::default())).collect(),
            sheet: None,
            zone: zone::local(),
        }
    }

    /// Says which zone the times in the files' names are in. It fails if there are any, and the zone is unknown.
    pub(super) fn in_zone(self, zone: &TimeZone) -> Result<Self> {
        if zone.is_unknown() && self.files.iter().any(|(_, attribution)| attribution.handed_in.is_some()) {
            return Err(Error::invalid("zone", format!("{}: {}", self.label, zone::UNKNOWN_ZONE)));
        }
        Ok(Self { zone: zone.clone(), ..self })
    }

    fn handed_in(&self, attribution: &Attribution) -> Option<Timestamp> {
        zone::moment(attribution.handed_in?, &self.zone)
    }

    pub(super) fn all_for(self, part: Option<&SuiteName>) -> Self {
        Self { part: part.cloned(), ..self }
    }

    pub(super) fn from_table(sheet: TableSheet, table: &str) -> Self {
        let student = sheet.student.clone().unwrap_or_default();
        Self { sheet: Some(sheet), ..Self::new(student.clone(), format!("{table}, {student}"), Vec::new()) }
    }

    /// The same student with only some of their files, and the receipts for those.
    pub(super) fn with_only(&self, mut files: Vec<AttributedFile>) -> Self {
        let label = if let [(only, _)] = &files[..] { &only.label } else { &self.label }.clone();
        let attempts: Vec<_> = files.iter().map(|(_, attribution)| attribution.handed_in).collect();
        let is_its_receipt =
            |attribution: &Attribution| attribution.is_receipt && attempts.contains(&attribution.handed_in);
        files.extend(self.files.iter().filter(|(_, attribution)| is_its_receipt(attribution)).cloned());
        Self { files, zone: self.zone.clone(), ..Self::new(self.student.clone(), label, Vec::new()) }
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

    /// Undoes what a platform has done to their work: gives files back their names, and takes text out of receipts.
    /// A file keeps its present name if `means_something` is true of it.
    pub(super) fn unaltered(mut self, means_something: impl Fn(&Entry) -> bool) -> Self {
        let is_included = |header: &Entry| {
            let mentions = |(file, _): &AttributedFile| {
                holds_code(file) && read_text(file).is_ok_and(|text| text.contains(header.base()))
            };
            is_header(&header.name) && self.files.iter().any(mentions)
        };
        let first_name = |(file, attribution): &AttributedFile| match attribution.attachment {
            Some(_) if !means_something(file) && !is_included(file) => canvas::first_name(&file.name),
            _ => file.name.clone(),
        };
        let names: Vec<String> = self.files.iter().map(first_name).collect();
        for ((file, _), name) in self.files.iter_mut().zip(&names) {
            if file.name != *name && names.iter().filter(|other| *other == name).count() == 1 {
                file.name.clone_from(name);
            }
        }
        let typed = |(receipt, attribution): &AttributedFile| {
            let html = blackboard::text_in_receipt(&read_text(receipt).ok()?)?.to_owned();
            let file = Entry {
                name: "text.html".into(),
                content: Content::InMemory(html.into()),
                ..receipt.clone()
            };
            Some((file, Attribution { is_receipt: false, ..attribution.clone() }))
        };
        let typed: Vec<_> =
            self.files.iter().filter(|(_, attribution)| attribution.is_receipt).filter_map(typed).collect();
        self.files.extend(typed);
        self
    }

    fn author(&self) -> Result<Author> {
        let attributions = || self.files.iter().map(|(_, attribution)| attribution);
        let from_receipt =
            |(receipt, _): &AttributedFile| blackboard::name_in_receipt(&read_text(receipt).ok()?);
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
        expected: &PartContents,
        notes: &mut Notes,
    ) -> Result<(HandIn, String)> {
        let author = self.author()?;
        let bytes = self.bytes();
        let hand_in = |origin, attribution: &Attribution, work: Result<Work>| {
            let label = self.label.clone();
            let work = work.map_err(|cause| cause.to_string());
            HandIn {
                author,
                part,
                label,
                origin,
                bytes,
                handed_in: self.handed_in(attribution),
                late: attribution.late,
                work,
                ungraded_files: Vec::new(),
            }
        };
        if let Some(TableSheet { sheet, fingerprint, .. }) = &self.sheet {
            let origin = Origin { attachment: None, fingerprint: *fingerprint, files: Vec::new() };
            return Ok((
                hand_in(origin, &Attribution::default(), sheet.clone().map(Work::Sheet)),
                self.label,
            ));
        }
        let current = self.current();
        let unknown = Attribution::default();
        let files = unpacked(&current);
        let (work, label, attribution) = match files
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|files| self.find_work(files, expected, notes))
        {
            Ok(FoundWork { work, label, attribution, passed_over }) => {
                notes.extend(
                    passed_over
                        .map(|names| format!("{}: ignoring {names}, as no part of the program", self.label)),
                );
                (Ok(work), label, attribution)
            }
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
        let digests = files.iter().flatten().map(|(file, _)| content_digest(file)).collect();
        let origin = Origin { attachment, fingerprint: fingerprint(&current), files: digests };
        Ok((hand_in(origin, attribution, work), label.into()))
    }

    /// Their program, or else all their code, with when the platform says that it was handed in.
    pub(super) fn code(&self, note: &mut impl FnMut(String)) -> (Vec<SourceFile>, Option<Timestamp>) {
        let current = self.current();
        let mut say = |fault: Error| match fault.to_string() {
            fault if fault.starts_with(&self.label) => note(fault),
            fault => note(format!("{}: {fault}", self.label)),
        };
        let files = unpacked(&current).map_err(&mut say).unwrap_or_default();
        let paths: Vec<String> = files.iter().map(|(file, (top, _))| path_from(top, file)).collect();
        let placed = Vec::from_iter(files.iter().zip(&paths).map(|((file, _), path)| Placed { file, path }));
        // One file needs no looking into.
        let found = if placed.len() > 1 {
            program::find(&placed, &StarterCode::default()).ok().flatten()
        } else {
            None
        };
        let (sources, faults) = found
            .map_or_else(|| program::every_source(&placed), |found| (found.sources.into_files(), Vec::new()));
        faults.into_iter().for_each(say);
        (sources, current.first().and_then(|(_, attribution)| self.handed_in(attribution)))
    }

    fn bytes(&self) -> u64 {
        self.files.iter().map(|(file, _)| file.size()).sum()
    }

    /// The files of the latest attempt.
    fn current(&self) -> Vec<&AttributedFile> {
        let mut files = self.own_files();
        let times = self.files.iter().map(|(_, attribution)| attribution);
        let last_attempt = times.filter_map(|attribution| attribution.handed_in).max();
        files.retain(|(_, attribution)| attribution.handed_in == last_attempt);
        files
    }

    /// All but the platform's receipts.
    pub(super) fn own_files(&self) -> Vec<&AttributedFile> {
        self.files.iter().filter(|(_, attribution)| !attribution.is_receipt).collect()
    }

    /// Errors do not name the student's own file or folder.
    fn find_work<'a>(
        &'a self,
        files: &'a [(Entry, &AttributedFile)],
        expected: &PartContents,
        notes: &mut Notes,
    ) -> Result<FoundWork<'a>> {
        let paths: Vec<String> = files.iter().map(|(file, (top, _))| path_from(top, file)).collect();
        let placed: Vec<Placed> =
            files.iter().zip(&paths).map(|((file, _), path)| Placed { file, path }).collect();
        if let Some(Found { sources, places }) = program::find(&placed, &expected.starter)? {
            // A new attachment of any of its files makes it a new hand-in.
            let attributions = places.iter().rev().map(|&place| &files[place].1.1);
            let attribution =
                attributions.max_by_key(|attribution| attribution.attachment).unwrap_or(&files[0].1.1);
            let others =
                (0..files.len()).filter(|place| !places.contains(place)).map(|place| &files[place].0);
            let label = &files[places[0]].0.label;
            let passed_over = in_few_words(&Vec::from_iter(others));
            return Ok(FoundWork { work: Work::Program(sources), label, attribution, passed_over });
        }
        let Some((first, (_, attribution))) = files.first() else {
            return refuse("nothing was submitted".into());
        };
        let label = if files.len() == 1 { &first.label } else { &self.label };
        let is_alone = files.len() == 1 && first.label == self.label;
        let reader = SheetReader { student: &self.student, case_names: &expected.case_names, is_alone };
        let sheet = reader.read(&files.iter().map(|(file, _)| file).collect::<Vec<_>>(), notes)?;
        Ok(FoundWork { work: Work::Sheet(sheet), label, attribution, passed_over: None })
    }
}

/// A file's path from the student's top, through `top` if that is an archive which holds it.
pub(super) fn path_from(top: &Entry, file: &Entry) -> String {
    format!("{}{}", top.name, file.label.strip_prefix(&top.label).unwrap_or(""))
}

/// Names files, with code first, and a tool's whole folder as one. `None` if there are none.
pub(super) fn in_few_words(files: &[&Entry]) -> Option<String> {
    let clutter = clutter::folders(files.iter().map(|file| Placed::by_name(file)));
    let named = |file: &'_ &Entry| match clutter.holding(&file.name) {
        Some(folder) => (1, folder.to_owned()),
        None => (if holds_code(file) { 0 } else { 2 }, file.name.clone()),
    };
    let names: BTreeSet<(u8, String)> = files.iter().map(named).collect();
    let more = names.len().checked_sub(MOST_NAMED + 1).map(|more| format!("{} more", more + 1));
    let names = names.into_iter().take(MOST_NAMED).map(|(_, name)| name);
    Some(list(names.chain(more), "and")).filter(|names| !names.is_empty())
}

/// Unpacks any archives among `entries`, including nested ones. Gives each plain file with the entry that it came from.
pub(super) fn unpacked<'a>(entries: &[&'a AttributedFile]) -> Result<Vec<(Entry, &'a AttributedFile)>> {
    let mut waiting: Vec<_> = entries.iter().rev().map(|&top| (top.0.clone(), top, 1)).collect();
    let mut files = Vec::new();
    let mut so_far = Unpacked::default();
    while let Some((file, top, depth)) = waiting.pop() {
        if archive::is_archive(&file) {
            let depth = if matches!(file.content, Content::Spooled(_)) { depth + 1 } else { depth };
            let inner = archive::unpack(&file, &mut so_far, depth)?;
            waiting.extend(inner.into_iter().rev().map(|inner| (inner, top, depth)));
        } else if !file.is_folder() {
            files.push((file, top));
        }
    }
    program::check_total_size(files.iter().map(|(file, _)| Placed::by_name(file)))?;
    Ok(files)
}

/// A digest of the files' names and bytes. A file that cannot be opened counts by its name alone.
fn fingerprint(entries: &[&AttributedFile]) -> Digest {
    let mut digester = Digester::default();
    for (file, _) in entries.iter().filter(|(file, _)| !file.is_folder()) {
        digester.add(&file.name).add(content_digest(file).0);
    }
    digester.finish()
}

fn content_digest(file: &Entry) -> Digest {
    let mut content = blake3::Hasher::new();
    _ = file.open().and_then(|bytes| content.update_reader(bytes.take(file.size())).map(drop));
    Digest(content.finalize().into())
}
