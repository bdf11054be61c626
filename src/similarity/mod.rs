//! Finds the similar programs in a class, with the evidence. `docs/similarity-method.md` describes the method.

mod background;
mod class;
mod dead_code;
mod evidence;
mod features;
mod index;
mod limits;
mod node_roles;
mod ranking;
mod reading;
mod runs;
#[cfg(test)]
mod tests;
mod tokens;
mod verdict;
mod wording;

use self::class::IndexedClass;
pub use self::evidence::{Evidence, MarkedFile, SharedWrongAnswer, Sharing};
use self::limits::{cut_to_limit, too_long};
use self::ranking::PairRanking;
use self::reading::remove_invisible_characters;
use crate::model::text::count;
use crate::model::{ComparedProgram, Notes, Similarity, SourceText};

/// Code that is not any student's own.
#[derive(Default)]
pub struct KnownCode {
    /// What the students were given, which counts for nothing.
    pub starter: Vec<SourceText>,
    /// The problem's solutions. Their methods count towards a score, but flag nobody.
    pub solutions: Vec<SourceText>,
}

/// One program to compare.
pub struct Candidate {
    pub about: ComparedProgram,
    /// The entry point comes first.
    pub files: Vec<SourceText>,
    /// Programs are compared only with others for the same problem.
    pub problem: usize,
    /// A student or a team. Two programs with the same owner are never paired.
    pub owner: String,
    /// False if the program is included only for reference. Two such programs are never paired.
    pub is_asked_about: bool,
}

/// A [`Similarity`], with what a page shows of its first pairs.
pub struct Findings {
    pub similarity: Similarity,
    pub evidence: Vec<Evidence>,
}

/// Compares the programs of a class. `limit` is as in a [`SimilarityQuery`](crate::model::SimilarityQuery).
pub fn compare(
    candidates: Vec<Candidate>,
    mut known: KnownCode,
    limit: Option<u32>,
    with_evidence: bool,
) -> Findings {
    let mut notes = Notes::new();
    for file in known.starter.iter_mut().chain(&mut known.solutions) {
        if cut_to_limit(std::slice::from_mut(file)) {
            notes.push(too_long(if file.name.is_empty() { "the starter code" } else { &file.name }));
        }
        remove_invisible_characters(file);
    }
    let class = IndexedClass::read(candidates, &known, &mut notes);
    let mut ranking = PairRanking::new(class.candidates.len(), limit);
    class.rank(&mut ranking);
    let flagged = ranking.flagged;
    let (pairs, groups) = ranking.finish();
    let evidence = if with_evidence { class.evidence(&pairs) } else { Vec::new() };
    let programs = Vec::from_iter(class.candidates.into_iter().map(|candidate| candidate.about));
    let too_short = programs.iter().filter(|program| program.is_too_short).count();
    if too_short > 0 {
        let are = if too_short == 1 { "is" } else { "are" };
        let of = count(programs.len(), "program");
        notes.push(format!("{too_short} of the {of} {are} too short to tell, since honest programs of that length are often similar"));
    }
    Findings { similarity: Similarity { programs, pairs, flagged, groups, notes }, evidence }
}
