//! Which programs are similar. None of it is stored, and none of it bears on a mark.

use jiff::Timestamp;

use super::{AssignmentName, LanguageId, Notes, RunId, Scope, SourceFile, SuiteName};

/// Which stored work to compare.
#[derive(Clone, Debug)]
pub struct SimilarityQuery {
    pub scope: Scope,
    /// Also with the work of every other assignment on the same problem, archived ones too.
    pub all_classes: bool,
    /// What the students were given.
    pub starter: Vec<SourceFile>,
    /// How many pairs to give, or 0 for all. The default is a few, and every one that is flagged.
    pub limit: Option<u32>,
    pub with_evidence: bool,
}

/// One file of a program, as text.
#[derive(Clone, Debug)]
pub struct SourceText {
    pub name: String,
    /// `None` if its name does not say.
    pub language: Option<LanguageId>,
    pub text: String,
}

/// What came of comparing a class's programs.
#[derive(Clone, Debug, Default)]
pub struct Similarity {
    pub programs: Vec<ComparedProgram>,
    /// Flagged pairs come first, and then the most similar.
    pub pairs: Vec<SimilarPair>,
    /// With any that the limit has left out.
    pub flagged: i64,
    pub groups: Vec<SimilarGroup>,
    pub notes: Notes,
}

/// Whose program one is.
#[derive(Clone, Debug, Default)]
pub struct ComparedProgram {
    pub student: String,
    /// Present if several were compared.
    pub assignment: Option<AssignmentName>,
    /// Present if several parts were compared.
    pub part: Option<SuiteName>,
    pub run: Option<RunId>,
    /// When the student submitted it, if that is known.
    pub handed_in: Option<Timestamp>,
    /// It has too little of its own for any similarity to mean much.
    pub is_too_short: bool,
}

/// Two programs, by their places among those that were compared.
#[derive(Clone, Copy, Debug)]
pub struct SimilarPair {
    pub first: u32,
    pub second: u32,
    /// From 0 to 1.
    pub score: f64,
    /// What they share is rare enough in this class to be worth a look.
    pub is_flagged: bool,
    /// Their text is the same.
    pub is_identical: bool,
}

/// More than two programs that flagged pairs join.
#[derive(Clone, Debug)]
pub struct SimilarGroup {
    pub programs: Vec<u32>,
}

impl Similarity {
    pub fn both(&self, pair: &SimilarPair) -> [&ComparedProgram; 2] {
        [pair.first, pair.second].map(|place| &self.programs[place as usize])
    }

    pub fn members(&self, group: &SimilarGroup) -> Vec<&ComparedProgram> {
        group.programs.iter().map(|&place| &self.programs[place as usize]).collect()
    }

    pub fn is_too_short(&self, pair: &SimilarPair) -> bool {
        !pair.is_flagged && self.both(pair).iter().any(|program| program.is_too_short)
    }

    /// What there is to say of a pair beyond its score.
    pub fn remark(&self, pair: &SimilarPair) -> &'static str {
        match (pair.is_flagged, pair.is_identical, self.is_too_short(pair)) {
            (true, true, _) => "worth a look: the text is the same",
            (true, false, _) => "worth a look",
            (false, true, true) => "the text is the same, but too short to tell",
            (false, true, false) => {
                "the text is the same, but much of the class has written something similar"
            }
            (false, false, true) => "too short to tell",
            (false, false, false) if pair.score >= 0.7 => {
                "the shared code is common in the class, or too short to tell"
            }
            (false, false, false) => "",
        }
    }
}

impl std::fmt::Display for ComparedProgram {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.assignment {
            Some(assignment) => write!(f, "{} ({assignment})", self.student),
            None => self.student.fmt(f),
        }
    }
}
