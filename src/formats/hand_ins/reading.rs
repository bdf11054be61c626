//! A path's work, ready to be sent to the judge.

use std::path::Path;

use super::Parts;
use super::class::read_download;
use crate::model::{Error, HandIn, HandInReceipt, Limits, Note, Result, StudentId, SuiteName};

/// What is shown of one student's files, once the work in them has been sent.
#[derive(Clone)]
pub struct Sent {
    /// Their file or folder.
    pub label: String,
    /// Where the work is in that.
    pub work_label: String,
    /// Given only where there are several.
    pub part: Option<SuiteName>,
    pub handed_in: Option<jiff::Timestamp>,
}

/// Files whose name cannot be a student's id, so that they are nobody's.
pub struct Nameless {
    pub student: String,
    pub label: String,
    pub cause: String,
}

/// The path's work, read for one assignment.
#[derive(Default)]
pub struct Reading {
    pub is_class: bool,
    pub hand_ins: Vec<HandIn>,
    /// One for each of `hand_ins`.
    pub sent: Vec<Sent>,
    pub nameless: Vec<Nameless>,
}

impl Reading {
    /// With a `student`, all that is at `path` is theirs.
    pub fn of(
        path: &Path,
        student: Option<StudentId>,
        parts: &Parts,
        limits: Limits,
        note: &mut impl FnMut(Note),
    ) -> Result<Self> {
        let download = read_download(path, student.map(String::from), parts, limits)?;
        download.notes.into_iter().for_each(&mut *note);
        let mut reading = Self { is_class: download.is_class, ..Self::default() };
        for files in download.students {
            let student = files.student.clone();
            let label = files.label.clone();
            match files.read(parts) {
                Ok(work) => {
                    work.notes.into_iter().for_each(&mut *note);
                    for (hand_in, work_label) in work.hand_ins {
                        let HandIn { label, part, handed_in, .. } = &hand_in;
                        reading.sent.push(Sent {
                            label: label.clone(),
                            work_label,
                            part: part.clone(),
                            handed_in: *handed_in,
                        });
                        reading.hand_ins.push(hand_in);
                    }
                }
                Err(cause) => reading.nameless.push(Nameless { student, label, cause: cause.to_string() }),
            }
        }
        if reading.hand_ins.is_empty() && reading.nameless.is_empty() {
            return Err(Error::invalid("path", format!("{} holds no work for that part", path.display())));
        }
        Ok(reading)
    }

    /// All of its words that may hold a path.
    pub fn messages(&mut self) -> impl Iterator<Item = &mut String> {
        let of_hand_ins = self
            .hand_ins
            .iter_mut()
            .flat_map(|HandIn { label, work, .. }| work.as_mut().err().into_iter().chain([label]));
        let of_sent = self.sent.iter_mut().flat_map(|Sent { label, work_label, .. }| [label, work_label]);
        of_hand_ins
            .chain(of_sent)
            .chain(self.nameless.iter_mut().flat_map(|Nameless { label, cause, .. }| [label, cause]))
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
