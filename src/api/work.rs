//! Conversions of the messages that carry students' work, and of their receipts.

use super::v1::hand_in::Work as HandInWork;
use super::v1::submit_request::Work as SubmittedWork;
use super::{FromWire, ToWire, required, v1};
use crate::model::text::shorten;
use crate::model::{
    Author, Digest, Error, HandIn, HandInOutcome, HandInReceipt, NAME_BYTES, NewSubmission, Origin, Result,
    Sheet, SourceFile, Sources, Work,
};

fn short(text: String) -> String {
    shorten(&text, NAME_BYTES).into()
}

impl ToWire<v1::Author> for Author {
    fn to_wire(self) -> v1::Author {
        v1::Author { id: self.id.into(), name: self.name, platform: self.platform }
    }
}

impl FromWire<Author> for v1::Author {
    fn to_model(self) -> Result<Author> {
        let platform = self.platform.filter(|platform| !platform.is_empty()).map(short);
        Ok(Author { id: self.id.to_model()?, name: self.name.map(short), platform })
    }
}

impl ToWire<v1::SourceFile> for SourceFile {
    fn to_wire(self) -> v1::SourceFile {
        v1::SourceFile { file_name: self.file_name, source: self.source, others: Vec::new() }
    }
}

impl FromWire<SourceFile> for v1::SourceFile {
    fn to_model(self) -> Result<SourceFile> {
        if !self.others.is_empty() {
            return Err(Error::invalid("others", "only a program's entry point may have other files"));
        }
        Ok(SourceFile { file_name: self.file_name, source: self.source })
    }
}

impl ToWire<v1::SourceFile> for Sources {
    fn to_wire(self) -> v1::SourceFile {
        v1::SourceFile { others: self.others.to_wire(), ..self.entry.to_wire() }
    }
}

impl FromWire<Sources> for v1::SourceFile {
    fn to_model(self) -> Result<Sources> {
        let Self { file_name, source, others } = self;
        Ok(Sources { entry: SourceFile { file_name, source }, others: others.to_model()? })
    }
}

impl ToWire<SubmittedWork> for Work {
    fn to_wire(self) -> SubmittedWork {
        let named = |(case_name, given)| v1::NamedAnswer { case_name, given };
        match self {
            Self::Program(program) => SubmittedWork::Program(program.to_wire()),
            Self::Sheet(Sheet::InOrder(words)) => SubmittedWork::Words(v1::WordSheet { words }),
            Self::Sheet(Sheet::ByName(answers)) => {
                SubmittedWork::Answers(v1::NamedSheet { answers: answers.into_iter().map(named).collect() })
            }
        }
    }
}

impl FromWire<Work> for SubmittedWork {
    fn to_model(self) -> Result<Work> {
        let pair = |answer: v1::NamedAnswer| (answer.case_name, answer.given);
        Ok(match self {
            Self::Program(program) => Work::Program(program.to_model()?),
            Self::Words(sheet) => Work::Sheet(Sheet::InOrder(sheet.words)),
            Self::Answers(sheet) => Work::Sheet(Sheet::ByName(sheet.answers.into_iter().map(pair).collect())),
        })
    }
}

impl ToWire<v1::SubmitRequest> for NewSubmission {
    fn to_wire(self) -> v1::SubmitRequest {
        v1::SubmitRequest {
            scope: Some(self.scope.to_wire()),
            author: Some(self.author.to_wire()),
            part: self.part.to_wire(),
            work: Some(self.work.to_wire()),
            hand_in_time: self.handed_in.to_wire(),
            hunt: self.hunt,
        }
    }
}

impl FromWire<NewSubmission> for v1::SubmitRequest {
    fn to_model(self) -> Result<NewSubmission> {
        Ok(NewSubmission {
            work: self
                .work
                .ok_or_else(|| Error::invalid("work", "the submission has no program or answer sheet"))?
                .to_model()?,
            scope: required("scope", self.scope)?,
            author: required("author", self.author)?,
            part: self.part.to_model()?,
            handed_in: self.hand_in_time.to_model()?,
            hunt: self.hunt,
        })
    }
}

impl ToWire<v1::HandIn> for HandIn {
    fn to_wire(self) -> v1::HandIn {
        let work = match self.work.map(Work::to_wire) {
            Ok(SubmittedWork::Words(sheet)) => HandInWork::Words(sheet),
            Ok(SubmittedWork::Answers(sheet)) => HandInWork::Answers(sheet),
            Ok(SubmittedWork::Program(program)) => HandInWork::Program(program),
            Err(cause) => HandInWork::Unreadable(cause),
        };
        v1::HandIn {
            author: Some(self.author.to_wire()),
            part: self.part.to_wire(),
            label: self.label,
            attachment: self.origin.attachment,
            fingerprint: self.origin.fingerprint.0.to_vec().into(),
            size: self.bytes,
            file_hashes: self.origin.files.iter().map(|digest| digest.0.to_vec().into()).collect(),
            hand_in_time: self.handed_in.to_wire(),
            late: self.late,
            work: Some(work),
            ungraded_files: self.ungraded_files.to_wire(),
        }
    }
}

impl FromWire<HandIn> for v1::HandIn {
    fn to_model(self) -> Result<HandIn> {
        let work =
            self.work.ok_or_else(|| Error::invalid("work", "a submission has no program or answer sheet"))?;
        let fingerprint = match self.fingerprint[..].try_into() {
            Ok(given) => given,
            Err(_) if self.fingerprint.is_empty() => {
                let mut encoded = Vec::new();
                work.encode(&mut encoded);
                blake3::hash(&encoded).into()
            }
            Err(_) => return Err(Error::invalid("fingerprint", "a fingerprint has 32 bytes")),
        };
        let work = match work {
            HandInWork::Words(sheet) => Ok(SubmittedWork::Words(sheet).to_model()?),
            HandInWork::Answers(sheet) => Ok(SubmittedWork::Answers(sheet).to_model()?),
            HandInWork::Program(program) => Ok(SubmittedWork::Program(program).to_model()?),
            HandInWork::Unreadable(cause) => Err(shorten(&cause, 4 * NAME_BYTES).into()),
        };
        let digest = |hash: &bytes::Bytes| hash[..].try_into().map(Digest);
        let files = self.file_hashes.iter().map(digest).collect::<Result<_, _>>();
        let files = files.map_err(|_| Error::invalid("file_hashes", "a hash has 32 bytes"))?;
        Ok(HandIn {
            author: required("author", self.author)?,
            part: self.part.to_model()?,
            label: short(self.label),
            origin: Origin {
                attachment: self.attachment.map(short),
                fingerprint: Digest(fingerprint),
                files,
            },
            bytes: self.size,
            handed_in: self.hand_in_time.to_model()?,
            late: self.late,
            work,
            ungraded_files: self.ungraded_files.to_model()?,
        })
    }
}

impl ToWire<v1::HandInReceipt> for HandInReceipt {
    fn to_wire(self) -> v1::HandInReceipt {
        let Self { student, name, off_roster, late, late_seconds, notes, outcome, teammates } = self;
        let common = v1::HandInReceipt {
            student: student.into(),
            name,
            off_roster,
            late,
            late_seconds,
            notes: notes.to_wire(),
            teammates: teammates.to_wire(),
            ..Default::default()
        };
        match outcome {
            HandInOutcome::Taken { run, unchanged } => {
                v1::HandInReceipt { run: run.to_wire(), unchanged, ..common }
            }
            HandInOutcome::Unreadable { cause, resolved } => {
                v1::HandInReceipt { unreadable: Some(cause.to_wire()), resolved, ..common }
            }
        }
    }
}

impl FromWire<HandInReceipt> for v1::HandInReceipt {
    fn to_model(self) -> Result<HandInReceipt> {
        let Self {
            student,
            name,
            off_roster,
            late,
            late_seconds,
            notes,
            run,
            unchanged,
            unreadable,
            resolved,
            teammates,
        } = self;
        let outcome = match unreadable {
            Some(cause) => HandInOutcome::Unreadable { cause: cause.into(), resolved },
            None => HandInOutcome::Taken { run: run.to_model()?, unchanged },
        };
        let student = student.to_model()?;
        let teammates = teammates.to_model()?;
        Ok(HandInReceipt {
            student,
            name,
            off_roster,
            late,
            late_seconds,
            notes: notes.to_model()?,
            outcome,
            teammates,
        })
    }
}
