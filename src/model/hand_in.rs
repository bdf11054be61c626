//! Importing a class's work, and what becomes of each hand-in.

use jiff::Timestamp;

use super::{
    Author, Digest, Limit, Limits, Note, Notes, Rematched, RunId, Scope, SourceFile, StudentId, SuiteName,
    Work,
};

/// What a download has from one student for one part.
#[derive(Clone, Debug)]
pub struct HandIn<W = Work> {
    pub author: Author,
    /// `None` for the only part, or else for work that fits no part.
    pub part: Option<SuiteName>,
    /// Their file or folder, for messages.
    pub label: String,
    pub origin: Origin,
    pub bytes: u64,
    /// The time that the platform gives. Some platforms give only `late`.
    pub handed_in: Option<Timestamp>,
    pub late: Option<bool>,
    /// The work, or the reason why none could be found in the files.
    pub work: Result<W, String>,
    /// The source files, if no one program could be found among them. They are kept for a teacher to choose from.
    pub ungraded_files: Vec<SourceFile>,
}

/// As many of a submission's ungraded files as fit in the size limit of one program.
pub fn files_to_keep(mut files: Vec<SourceFile>, limits: Limits) -> Vec<SourceFile> {
    let mut room = limits.get(Limit::SourceBytes);
    files.retain(|file| {
        let bytes = file.file_name.len() + file.source.len();
        let fits = bytes <= room;
        if fits {
            room -= bytes;
        }
        fits
    });
    files
}

/// What tells one hand-in of an import from others.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The platform's own name for this attachment or attempt, where it has one.
    pub attachment: Option<String>,
    /// Of the files as they came, so it is the same whether or not they can be read.
    pub fingerprint: Digest,
    /// A hash of each file's bytes, once any archives are unpacked.
    pub files: Vec<Digest>,
}

/// What to do with a download's hand-ins.
#[derive(Clone, Debug)]
pub struct Import {
    pub scope: Scope,
    /// A time that the teacher gives for the whole class. It overrides the platform's times.
    pub handed_in: Option<Timestamp>,
    /// Look for counterexamples in programs that pass, too.
    pub hunt: bool,
    pub mode: ImportMode,
    /// The matches that the teacher has made, each from an id in the download to a student of the roster.
    pub manual_matches: Vec<Rematched>,
    /// The teacher confirms any of those matches that gives a student a second account on a platform.
    pub same_person: bool,
    /// The work came as a folder. One student's folder is taken to be all that they have handed in.
    pub is_folder: bool,
}

impl Import {
    pub fn new(scope: Scope, mode: ImportMode) -> Self {
        Self {
            scope,
            handed_in: None,
            hunt: false,
            mode,
            manual_matches: Vec::new(),
            same_person: false,
            is_folder: false,
        }
    }
}

/// Whether an import is for real.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportMode {
    Store,
    /// Does all that `Store` does, and then undoes it.
    DryRun,
    /// Takes the hand-ins as one student's work that a teacher enters, and not as a download.
    StoreSingly,
    /// Does all that `StoreSingly` does, and then undoes it.
    DryRunSingly,
    /// Only finds the students, since the suite has yet to be uploaded.
    MatchOnly,
}

/// What became of an import.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    /// One for each hand-in, in order.
    pub receipts: Vec<HandInReceipt>,
    /// About the import as a whole.
    pub notes: Notes,
}

/// What became of one hand-in.
#[derive(Clone, Debug, PartialEq)]
pub struct HandInReceipt {
    /// Whose it was taken to be.
    pub student: StudentId,
    pub name: Option<String>,
    /// The assignment has a roster, and the student is not on it.
    pub off_roster: bool,
    /// Whether the download says that it was late. A platform that keeps no times is taken to say "on time".
    pub late: Option<bool>,
    /// Present if it counts as late; 0 if only that much is known.
    pub late_seconds: Option<i64>,
    pub notes: Notes,
    pub outcome: HandInOutcome,
    /// For a group's work, which this receipt gives to its first member: one for each of the others.
    pub teammates: Vec<HandInReceipt>,
}

impl HandInReceipt {
    /// The hand-in needs no attention from the teacher.
    pub fn is_in_order(&self) -> bool {
        match self.outcome {
            HandInOutcome::Taken { .. } => !self.off_roster,
            HandInOutcome::Unreadable { resolved, .. } => resolved,
        }
    }
}

/// Whether a hand-in is to be graded.
#[derive(Clone, Debug, PartialEq)]
pub enum HandInOutcome {
    /// A dry run has no run to give.
    Taken { run: Option<RunId>, unchanged: bool },
    /// Once it is `resolved`, other work stands in its place.
    Unreadable { cause: Note, resolved: bool },
}
