//! A path's work, ready to be sent to the judge.

use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Parts;
use super::class::read_download;
use crate::model::{
    Error, HandIn, HandInReceipt, Import, ImportMode, Limits, Note, Result, Scope, StudentId, SuiteName,
    files_to_keep,
};
use crate::runner::languages::Languages;

/// What is shown of one student's files, once the work in them has been sent.
#[derive(Clone)]
pub struct HandInSummary {
    /// Their file or folder.
    pub label: String,
    /// Where the work is in that.
    pub work_label: String,
    /// Given only where there are several.
    pub part: Option<SuiteName>,
    pub handed_in: Option<Timestamp>,
}

/// Files whose name cannot be a student's id, so that they are nobody's.
pub struct UnattributedFiles {
    pub student: String,
    pub label: String,
    pub cause: String,
}

/// The path's work, read for one assignment.
#[derive(Default)]
pub struct ParsedWork {
    pub is_class: bool,
    pub is_folder: bool,
    pub hand_ins: Vec<HandIn>,
    /// One for each of `hand_ins`.
    pub sent: Vec<HandInSummary>,
    pub unattributed: Vec<UnattributedFiles>,
}

impl ParsedWork {
    /// With a `student`, all that is at `path` is theirs. `zone` is the teacher's, in which platforms write times.
    pub fn of(
        path: &Path,
        student: Option<StudentId>,
        parts: &Parts,
        zone: &TimeZone,
        limits: Limits,
        languages: &Languages,
        note: &mut impl FnMut(Note),
    ) -> Result<Self> {
        let download = read_download(path, student.map(String::from), parts, limits, languages)?;
        download.notes.into_iter().for_each(&mut *note);
        let mut parsed = Self { is_class: download.is_class, is_folder: path.is_dir(), ..Self::default() };
        for files in download.students {
            let student = files.student.clone();
            let label = files.label.clone();
            let copy = files.with_only(files.own_files().into_iter().cloned().collect());
            match files.in_zone(zone)?.read(parts) {
                Ok(work) => {
                    work.notes.into_iter().for_each(&mut *note);
                    for (mut hand_in, work_label) in work.hand_ins {
                        if hand_in.work.is_err() {
                            // The submission's cause already says what is wrong with the files.
                            hand_in.ungraded_files = files_to_keep(copy.code(&mut |_| {}).0, limits);
                        }
                        let HandIn { label, part, handed_in, .. } = &hand_in;
                        parsed.sent.push(HandInSummary {
                            label: label.clone(),
                            work_label,
                            part: part.clone(),
                            handed_in: *handed_in,
                        });
                        parsed.hand_ins.push(hand_in);
                    }
                }
                Err(cause) => {
                    parsed.unattributed.push(UnattributedFiles { student, label, cause: cause.to_string() })
                }
            }
        }
        if parsed.hand_ins.is_empty() && parsed.unattributed.is_empty() {
            return Err(Error::invalid("path", format!("{} holds no work for that part", path.display())));
        }
        Ok(parsed)
    }

    /// The request that imports this work, or makes a dry run of the import.
    pub fn import(&self, scope: Scope, dry_run: bool) -> Import {
        let mode = match (self.is_class, dry_run) {
            (true, false) => ImportMode::Store,
            (true, true) => ImportMode::DryRun,
            (false, false) => ImportMode::StoreSingly,
            (false, true) => ImportMode::DryRunSingly,
        };
        Import { is_folder: self.is_folder, ..Import::new(scope, mode) }
    }

    /// Every label and message that may contain a path, so that the caller can rewrite them.
    pub fn messages(&mut self) -> impl Iterator<Item = &mut String> {
        let of_hand_ins = self
            .hand_ins
            .iter_mut()
            .flat_map(|HandIn { label, work, .. }| work.as_mut().err().into_iter().chain([label]));
        let of_sent =
            self.sent.iter_mut().flat_map(|HandInSummary { label, work_label, .. }| [label, work_label]);
        of_hand_ins.chain(of_sent).chain(
            self.unattributed.iter_mut().flat_map(|UnattributedFiles { label, cause, .. }| [label, cause]),
        )
    }

    /// Gives each receipt with the files that it is about. A group's files come once for each member.
    pub fn with_receipts<T: Clone>(sent: Vec<T>, receipts: Vec<HandInReceipt>) -> Vec<(T, HandInReceipt)> {
        let for_each_member = |(sent, mut first): (T, HandInReceipt)| {
            let teammates = std::mem::take(&mut first.teammates);
            [first].into_iter().chain(teammates).map(move |receipt| (sent.clone(), receipt))
        };
        sent.into_iter().zip(receipts).flat_map(for_each_member).collect()
    }
}
