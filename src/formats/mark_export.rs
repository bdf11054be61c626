//! Writes an assignment's marks in any of the formats that a teacher can choose.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;

use super::gradebooks::export::FilledTemplate;
use super::gradebooks::{TargetColumn, plain_csv};
use super::platforms::{blackboard, canvas, gradescope, moodle};
use crate::model::{Error, Gradebook, Limits, Mark, Notes, Points, Result, RunFeedback, RunId};

/// A kind of file that holds marks.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum MarkFormat {
    Csv,
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
}

impl MarkFormat {
    /// Whether the marks go into a file that was exported from the platform.
    pub fn fills_a_template(self) -> bool {
        matches!(self, Self::Canvas | Self::Moodle | Self::Blackboard)
    }
}

/// What the teacher has chosen for an export.
pub struct MarkExport {
    pub format: MarkFormat,
    /// The platform's own file, for the formats that fill one in.
    pub template: Option<PathBuf>,
    /// The heading of the template's column for the marks. The default is the assignment's name.
    pub column: Option<String>,
    pub out_of: Option<Points>,
    /// The zone of any times in the template.
    pub zone: TimeZone,
    pub limits: Limits,
}

/// A file of marks, and what the teacher should know before using it.
pub struct ExportedMarks {
    pub bytes: Vec<u8>,
    pub notes: Notes,
    /// Why each mark that is still pending or ungraded is missing from the file.
    pub unsettled: Vec<String>,
    /// Present if the template seems to be for another class, so that nothing was filled in.
    pub wrong_template: Option<Error>,
}

impl MarkExport {
    /// The runs whose feedback [`Self::write`] needs.
    pub fn feedback_runs(&self, book: &Gradebook) -> Vec<RunId> {
        match self.format {
            MarkFormat::Moodle | MarkFormat::Gradescope => {
                book.marks.iter().flat_map(Mark::main_runs).collect()
            }
            MarkFormat::Csv | MarkFormat::Canvas | MarkFormat::Blackboard => Vec::new(),
        }
    }

    /// The marks as the plain format has them.
    pub fn scaled(&self, book: &Gradebook) -> Vec<Mark> {
        book.marks.iter().map(|mark| mark.clone().out_of(self.out_of)).collect()
    }

    pub fn write(&self, book: &Gradebook, feedback: Vec<RunFeedback>) -> Result<ExportedMarks> {
        let Gradebook { assignment, marks, .. } = book;
        let Self { out_of, limits, .. } = *self;
        let feedback = HashMap::from_iter(feedback.into_iter().map(|feedback| (feedback.run.id, feedback)));
        let column = match &self.column {
            Some(heading) => TargetColumn::Named(heading),
            None => TargetColumn::ForAssignment(assignment.name.as_str()),
        };
        let whole_file = |bytes| FilledTemplate { bytes, notes: Notes::new(), matches_nobody: false };
        let filled = match self.format {
            MarkFormat::Csv => whole_file(plain_csv(&self.scaled(book))),
            MarkFormat::Canvas => canvas::fill(self.template()?, marks, column, out_of, limits)?,
            MarkFormat::Blackboard => blackboard::fill(self.template()?, marks, column, out_of, limits)?,
            MarkFormat::Moodle => {
                moodle::fill(self.template()?, book, &feedback, out_of, &self.zone, limits)?
            }
            MarkFormat::Gradescope => {
                let [mark] = &marks[..] else {
                    return Err(Error::invalid("student", "a file for Gradescope holds one student's mark"));
                };
                whole_file(format!("{}\n", gradescope::results(mark, &feedback, out_of)).into())
            }
        };
        let mut wrong_template = None;
        if filled.matches_nobody {
            let cause = format!(
                "no row of {} matches a student with a submission in {}, so nothing is filled in; is \
                 this the file for the right class?",
                self.template()?.display(),
                assignment.name
            );
            wrong_template = Some(Error::invalid("export", cause));
        }
        let mut notes = book.notes.clone();
        notes.extend(filled.notes);
        let unsettled = marks.iter().filter_map(Mark::why_unsettled).collect();
        Ok(ExportedMarks { bytes: filled.bytes, notes, unsettled, wrong_template })
    }

    fn template(&self) -> Result<&Path> {
        self.template.as_deref().ok_or_else(|| Error::invalid("export", "choose a file first"))
    }
}
