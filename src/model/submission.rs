//! A student's work.

use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::paths::is_plain_path;
use super::text::quote;
use super::{
    Author, Digest, Error, Limit, Limits, Notes, PROGRAM_FILES, Result, Run, Scope, SubmissionId, SuiteName,
    Timing,
};

/// One student's work, submitted by itself.
#[derive(Clone, Debug)]
pub struct NewSubmission {
    pub scope: Scope,
    /// The default is the only part, or else the one that a program's file is named for.
    pub part: Option<SuiteName>,
    pub author: Author,
    /// The default is now.
    pub handed_in: Option<Timestamp>,
    pub work: Work,
    /// If it passes, look for a counterexample all the same.
    pub hunt: bool,
}

/// What a student hands in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    Sheet(Sheet),
    Program(Sources),
}

/// One file of a program, byte for byte.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// Its extension gives the language.
    pub file_name: String,
    #[serde(with = "in_base64")]
    pub source: Bytes,
}

/// JSON would write each byte as a number.
mod in_base64 {
    use base64::prelude::*;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bytes::Bytes, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map(Into::into).map_err(de::Error::custom)
    }
}

/// All the files of one program. Their names are paths from one folder, with forward slashes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sources {
    pub entry: SourceFile,
    /// Its headers, modules and other classes.
    pub others: Vec<SourceFile>,
}

impl From<SourceFile> for Sources {
    fn from(entry: SourceFile) -> Self {
        Self { entry, others: Vec::new() }
    }
}

impl Sources {
    /// The entry point comes first.
    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        [&self.entry].into_iter().chain(&self.others)
    }

    pub fn into_files(self) -> Vec<SourceFile> {
        [self.entry].into_iter().chain(self.others).collect()
    }

    pub fn bytes(&self) -> usize {
        self.files().map(|file| file.source.len()).sum()
    }

    /// A file that is alone may have any name, since it is never written under it.
    pub fn check(&self, limits: Limits) -> Result<()> {
        if self.others.is_empty() {
            return limits.check(Limit::SourceBytes, self.bytes(), "the source file");
        }
        limits.check(Limit::SourceBytes, self.bytes(), "the total size of the program's files")?;
        if self.others.len() >= PROGRAM_FILES {
            return Err(Error::limit(format!("the program is over the limit of {PROGRAM_FILES} files")));
        }
        let names: Vec<&str> = self.files().map(|file| file.file_name.as_str()).collect();
        for (place, name) in names.iter().enumerate() {
            let holds = |folder: &str, path: &str| format!("{path}/").starts_with(&format!("{folder}/"));
            let cause = if !is_plain_path(name) {
                "is not a valid name for a program's file"
            } else if names[..place].iter().any(|other| holds(other, name) || holds(name, other)) {
                "clashes with the name of another file of the program"
            } else {
                continue;
            };
            return Err(Error::invalid("program.file_name", format!("{} {cause}", quote(name))));
        }
        Ok(())
    }
}

/// A student's answers, as they wrote them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sheet {
    /// One word a case, in the suite's order.
    InOrder(Vec<String>),
    /// Case names with their answers.
    ByName(Vec<(String, String)>),
}

/// What a sheet says for the case at one place of the suite that it answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SheetAnswer {
    /// From 0.
    pub index: usize,
    pub given: Box<str>,
}

/// Work in the form that it is kept in.
pub enum StoredWork {
    /// With the suite version whose cases the answers are numbered by.
    Sheet(i64, Vec<SheetAnswer>),
    Program(Sources),
}

/// What tells a stored submission from others, without its content.
#[derive(Clone, Debug)]
pub struct StoredSubmission {
    pub id: SubmissionId,
    /// Of the work.
    pub digest: Digest,
    /// Like those of its [`Origin`](super::Origin), if it came in an import.
    pub attachment: Option<String>,
    pub fingerprint: Option<Digest>,
    pub timing: Timing,
    /// When it reached the judge.
    pub received: Timestamp,
    /// The version that was current then, whose inputs a sheet answers.
    pub suite_version: i64,
}

/// What comes back for a submission, with its run as the caller may see that.
#[derive(Clone, Debug)]
pub struct Receipt<R = Run> {
    pub run: R,
    /// The work and its run were there before.
    pub unchanged: bool,
    /// The assignment has a roster, and the student is not on it.
    pub off_roster: bool,
    /// What the sender should know, such as why it may not count in full.
    pub notes: Notes,
}

/// What a student should know before they submit, since it cannot be taken back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Warning {
    Late,
    LastAttempt,
    /// Only the last submission counts, and an earlier one has points or may have.
    ReplacesAScore,
}

impl StoredWork {
    /// The size of its source files or its answers.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Program(program) => program.bytes(),
            Self::Sheet(_, answers) => answers.iter().map(|answer| answer.given.len()).sum(),
        }
    }
}
