//! Which programs of a class are alike, and what shows it. docs/similarity.md gives the method.

mod commonplace;
mod dead_code;
mod evidence;
mod features;
mod index;
mod node_roles;
mod ranking;
mod runs;
#[cfg(test)]
mod tests;
mod tokens;
mod verdict;

use std::collections::BTreeMap;

use rayon::prelude::*;

pub use self::evidence::{Evidence, MarkedFile, SharedWrongAnswer, Sharing};
use self::features::{Aspect, Background, Feature, family};
use self::index::{Index, Shared};
use self::ranking::PairRanking;
use self::verdict::{LEAST_RUNS, PairOverlap};
use crate::model::text::count;
use crate::model::{AlikePair, ComparedProgram, LanguageId, Notes, Similarity, SourceText};
use crate::source::normalize_spaces;

/// A page with more would be too long to read, or to load.
pub const MOST_EVIDENCE: usize = 100;

/// One program to compare.
pub struct Candidate {
    pub about: ComparedProgram,
    /// The entry point comes first.
    pub files: Vec<SourceText>,
    /// Only programs for the same one are compared.
    pub problem: usize,
    /// A student, or a team. Their own programs make no pair.
    pub owner: String,
    /// Two that are there only to be compared with make no pair either.
    pub is_asked_about: bool,
}

/// A [`Similarity`], with what a page shows of its first pairs.
pub struct Findings {
    pub similarity: Similarity,
    pub evidence: Vec<Evidence>,
}

/// What is kept of a program once it has been read.
struct ProgramSummary {
    /// The index of the program's cohort, and of the program within it.
    place: (usize, u32),
    /// A hash of the text. Absent if the program has nothing but the starter code.
    digest: Option<u64>,
}

/// The programs of one problem in one language.
struct Cohort {
    programs: Vec<usize>,
    index: Index,
}

/// A class that has been read.
struct IndexedClass {
    candidates: Vec<Candidate>,
    backgrounds: BTreeMap<LanguageId, Background>,
    summaries: Vec<ProgramSummary>,
    cohorts: Vec<Cohort>,
}

impl Candidate {
    fn language(&self) -> LanguageId {
        self.files.first().and_then(|entry| entry.language).unwrap_or(LanguageId::BuiltIn("unknown"))
    }
}

/// `limit` is as in a [`SimilarityQuery`](crate::model::SimilarityQuery).
pub fn compare(
    mut candidates: Vec<Candidate>,
    starter: &[SourceText],
    limit: Option<u32>,
    with_evidence: bool,
) -> Findings {
    let mut notes = Notes::new();
    let mut starter = starter.to_vec();
    let files = candidates.par_iter_mut().flat_map(|candidate| &mut candidate.files);
    files.chain(&mut starter).for_each(|file| {
        if let Some(language) = file.language {
            file.text = normalize_spaces(&file.text, language).into_owned();
        }
    });
    let class = IndexedClass::read(candidates, &starter, &mut notes);
    let mut ranking = PairRanking::new(class.candidates.len(), limit);
    class.rank(&mut ranking);
    let flagged = ranking.flagged;
    let (pairs, groups) = ranking.finish();
    let shown = &pairs[..if with_evidence { pairs.len().min(MOST_EVIDENCE) } else { 0 }];
    let evidence =
        shown.par_iter().filter(|pair| pair.score > 0.0).map(|&pair| class.evidence(pair)).collect();
    let programs = Vec::from_iter(class.candidates.into_iter().map(|candidate| candidate.about));
    let too_short = programs.iter().filter(|program| program.is_too_short).count();
    if too_short > 0 {
        let are = if too_short == 1 { "is" } else { "are" };
        let of = count(programs.len(), "program");
        notes.push(format!("{too_short} of the {of} {are} too short to tell, since honest programs of that length are often alike"));
    }
    Findings { similarity: Similarity { programs, pairs, flagged, groups, notes }, evidence }
}

impl IndexedClass {
    fn read(mut candidates: Vec<Candidate>, starter: &[SourceText], notes: &mut Notes) -> Self {
        let mut backgrounds = BTreeMap::new();
        for language in candidates.iter().map(Candidate::language) {
            backgrounds.entry(language).or_insert_with(|| Background::new(language, starter));
        }
        let read = |candidate: &Candidate| features_of(candidate, &backgrounds[&candidate.language()]);
        let read: Vec<_> = candidates.par_iter().map(read).collect();

        let mut by_cohort: BTreeMap<_, (Vec<usize>, Vec<Vec<Feature>>)> = BTreeMap::new();
        let mut summaries = Vec::new();
        for (place, (candidate, (features, faults))) in candidates.iter_mut().zip(read).enumerate() {
            let runs = features.iter().filter(|feature| feature.aspect == Aspect::LongRun).count();
            candidate.about.is_too_short = runs < LEAST_RUNS;
            notes.extend(candidate.files.iter().zip(faults).filter_map(|(file, line)| {
                let whose = &candidate.about;
                let name = &file.name;
                let line = line?;
                Some(format!(
                    "{whose}: {name} cannot be parsed from line {line}, so it is compared as far as it can be read"
                ))
            }));
            let texts = Vec::from_iter(candidate.files.iter().map(|file| file.text.trim_end()));
            summaries.push(ProgramSummary { place: (0, 0), digest: (runs > 0).then(|| runs::hash(texts)) });
            let cohort = by_cohort.entry((candidate.problem, family(candidate.language()))).or_default();
            cohort.0.push(place);
            cohort.1.push(features);
        }
        let mut cohorts = Vec::new();
        for ((problem, _), (programs, features)) in by_cohort {
            programs
                .iter()
                .zip(0..)
                .for_each(|(&program, place)| summaries[program].place = (cohorts.len(), place));
            let class = candidates.iter().filter(|candidate| candidate.problem == problem).count();
            cohorts.push(Cohort { programs, index: Index::new(features, class) });
        }
        Self { candidates, backgrounds, summaries, cohorts }
    }

    fn make_a_pair(&self, first: usize, second: usize) -> bool {
        let first = &self.candidates[first];
        let second = &self.candidates[second];
        first.problem == second.problem
            && (first.is_asked_about || second.is_asked_about)
            && first.owner != second.owner
    }

    fn rank(&self, ranking: &mut PairRanking) {
        for Cohort { programs, index } in &self.cohorts {
            let mut shared = vec![Shared::default(); programs.len()];
            for (place, &first) in programs.iter().enumerate() {
                index.add_shared(place, &mut shared);
                for (later, &second) in programs.iter().enumerate().skip(place + 1) {
                    let shared = std::mem::take(&mut shared[later]);
                    let digest = self.summaries[first].digest;
                    let is_identical = digest.is_some() && digest == self.summaries[second].digest;
                    let could_be_kept = is_identical || shared.weight != [0.0; 5] || ranking.has_room();
                    if could_be_kept && self.make_a_pair(first, second) {
                        let overlap = PairOverlap {
                            shared: &shared,
                            totals: [place, later].map(|at| &index.totals[at]),
                        };
                        let is_too_short =
                            [first, second].iter().any(|&at| self.candidates[at].about.is_too_short);
                        let score = if is_identical { 1.0 } else { f64::from(overlap.score()) };
                        let first = first as u32;
                        let second = second as u32;
                        let is_flagged = overlap.is_worth_a_look(is_too_short);
                        ranking.add(AlikePair { first, second, score, is_flagged, is_identical });
                    }
                }
            }
        }
        // Programs in two languages have nothing in common, but whoever asks for every pair gets them.
        let count = self.candidates.len();
        for (first, second) in
            (0..count).flat_map(|first| (first + 1..count).map(move |second| (first, second)))
        {
            if !ranking.has_room() {
                break;
            }
            if self.summaries[first].place.0 != self.summaries[second].place.0
                && self.make_a_pair(first, second)
            {
                let first = first as u32;
                let second = second as u32;
                ranking.add(AlikePair { first, second, score: 0.0, is_flagged: false, is_identical: false });
            }
        }
    }

    fn evidence(&self, pair: AlikePair) -> Evidence {
        let files = [(pair.first, pair.second), (pair.second, pair.first)].map(|(own, other)| {
            let candidate = &self.candidates[own as usize];
            let (cohort, other) = self.summaries[other as usize].place;
            evidence::marked(
                &candidate.files,
                &self.backgrounds[&candidate.language()],
                &self.cohorts[cohort].index,
                other,
            )
        });
        Evidence { pair, files, wrong_answers: Vec::new() }
    }
}

/// Each once, with the first line of each file that does not parse.
fn features_of(candidate: &Candidate, background: &Background) -> (Vec<Feature>, Vec<Option<usize>>) {
    let mut features = Vec::new();
    let faults = background.visit(&candidate.files, &mut |feature, _| features.push(feature));
    features.sort_unstable_by_key(|feature| (feature.hash, feature.is_unused));
    features.dedup_by_key(|feature| feature.hash);
    features.shrink_to_fit();
    (features, faults)
}
