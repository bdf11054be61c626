//! Indexes the programs of a class, scores each pair, and collects the evidence for the best pairs.

use std::collections::BTreeMap;

use super::background::{Background, family};
use super::evidence::{self, Evidence, MarkedFile};
use super::features::{Aspect, Feature};
use super::index::{ByAspect, Index, Shared};
use super::limits::{EvidenceBudget, MOST_EVIDENCE, too_long};
use super::ranking::PairRanking;
use super::reading::{ReadProgram, map_programs};
use super::verdict::{LEAST_RUNS, PairOverlap};
use super::{Candidate, KnownCode};
use crate::model::{LanguageId, Notes, SimilarPair};

/// What is kept of a program once it has been read.
struct ProgramSummary {
    /// The index of the program's cohort.
    cohort: usize,
    /// The program's index within its cohort.
    member: u32,
    /// A hash of the text. Absent if the program has nothing but the starter code.
    digest: Option<u64>,
}

/// The programs of one problem in one language.
struct Cohort {
    /// Their indices among the candidates.
    programs: Vec<usize>,
    index: Index,
}

/// The programs of a class, read and indexed.
pub struct IndexedClass {
    pub candidates: Vec<Candidate>,
    backgrounds: BTreeMap<LanguageId, Background>,
    summaries: Vec<ProgramSummary>,
    cohorts: Vec<Cohort>,
}

impl Candidate {
    fn bytes(&self) -> usize {
        self.files.iter().map(|file| file.text.len()).sum()
    }

    fn language(&self) -> LanguageId {
        self.files.first().and_then(|entry| entry.language).unwrap_or(LanguageId::BuiltIn("unknown"))
    }
}

/// Adds a note for each part of a program that is left out of the comparison.
fn note_unread_parts(candidate: &Candidate, program: &ReadProgram, notes: &mut Notes) {
    let whose = &candidate.about;
    if program.is_cut {
        notes.push(too_long(&format!("{whose}: the program")));
    }
    for (file, fault) in candidate.files.iter().zip(&program.faults) {
        if let Some(line) = fault {
            let name = &file.name;
            notes.push(format!(
                "{whose}: {name} cannot be parsed from line {line}, so only the part that can be read is compared"
            ));
        }
    }
}

impl IndexedClass {
    pub fn read(mut candidates: Vec<Candidate>, known: &KnownCode, notes: &mut Notes) -> Self {
        let mut backgrounds = BTreeMap::new();
        for language in candidates.iter().map(Candidate::language) {
            backgrounds.entry(language).or_insert_with(|| Background::new(language, known));
        }
        let read = map_programs(
            candidates.iter_mut().collect(),
            |candidate| candidate.bytes(),
            |candidate| ReadProgram::new(&backgrounds[&candidate.language()], &mut candidate.files),
        );

        let mut by_cohort: BTreeMap<_, (Vec<usize>, Vec<Vec<Feature>>)> = BTreeMap::new();
        let mut summaries = Vec::new();
        for (place, (candidate, program)) in candidates.iter_mut().zip(read).enumerate() {
            note_unread_parts(candidate, &program, notes);
            let runs = program.features.iter().filter(|feature| feature.aspect == Aspect::LongRun).count();
            candidate.about.is_too_short = runs < LEAST_RUNS;
            summaries.push(ProgramSummary {
                cohort: 0,
                member: 0,
                digest: (runs > 0).then_some(program.digest),
            });
            let (programs, features) =
                by_cohort.entry((candidate.problem, family(candidate.language()))).or_default();
            programs.push(place);
            features.push(program.features);
        }
        let mut cohorts = Vec::new();
        for ((problem, _), (programs, features)) in by_cohort {
            for (&program, member) in programs.iter().zip(0..) {
                summaries[program].cohort = cohorts.len();
                summaries[program].member = member;
            }
            let class = candidates.iter().filter(|candidate| candidate.problem == problem).count();
            cohorts.push(Cohort { programs, index: Index::new(features, class) });
        }
        Self { candidates, backgrounds, summaries, cohorts }
    }

    fn can_be_paired(&self, first: usize, second: usize) -> bool {
        let first = &self.candidates[first];
        let second = &self.candidates[second];
        first.problem == second.problem
            && (first.is_asked_about || second.is_asked_about)
            && first.owner != second.owner
    }

    pub fn rank(&self, ranking: &mut PairRanking) {
        for cohort in &self.cohorts {
            self.rank_within(cohort, ranking);
        }
        self.rank_across_languages(ranking);
    }

    fn rank_within(&self, Cohort { programs, index }: &Cohort, ranking: &mut PairRanking) {
        let mut shared = vec![Shared::default(); programs.len()];
        for (place, &first) in programs.iter().enumerate() {
            index.add_shared(place, &mut shared);
            for (later, &second) in programs.iter().enumerate().skip(place + 1) {
                let shared = std::mem::take(&mut shared[later]);
                let digest = self.summaries[first].digest;
                let is_identical = digest.is_some() && digest == self.summaries[second].digest;
                let could_be_kept =
                    is_identical || shared.weight != ByAspect::default() || ranking.has_room();
                if could_be_kept && self.can_be_paired(first, second) {
                    let overlap = PairOverlap {
                        shared: &shared,
                        totals: [place, later].map(|at| &index.totals[at]),
                        peers: programs.len() - 2,
                    };
                    ranking.add(SimilarPair {
                        first: first as u32,
                        second: second as u32,
                        score: if is_identical { 1.0 } else { f64::from(overlap.score()) },
                        is_flagged: overlap.is_worth_a_look(is_identical),
                        is_identical,
                    });
                }
            }
        }
    }

    /// Programs in different languages score 0, but they are still listed if the caller's limit leaves room.
    fn rank_across_languages(&self, ranking: &mut PairRanking) {
        let count = self.candidates.len();
        for first in 0..count {
            for second in first + 1..count {
                if !ranking.has_room() {
                    return;
                }
                if self.summaries[first].cohort != self.summaries[second].cohort
                    && self.can_be_paired(first, second)
                {
                    ranking.add(SimilarPair {
                        first: first as u32,
                        second: second as u32,
                        score: 0.0,
                        is_flagged: false,
                        is_identical: false,
                    });
                }
            }
        }
    }

    pub fn evidence(&self, pairs: &[SimilarPair]) -> Vec<Evidence> {
        let bytes = |pair: &SimilarPair| {
            self.candidates[pair.first as usize].bytes() + self.candidates[pair.second as usize].bytes()
        };
        let mut budget = EvidenceBudget::default();
        let listed = pairs.iter().take(MOST_EVIDENCE).filter(|pair| pair.score > 0.0);
        let listed = Vec::from_iter(listed.map(|pair| (*pair, budget.admits(bytes(pair)))));
        map_programs(
            listed,
            |(pair, _)| bytes(pair),
            |(pair, is_shown)| {
                let files = is_shown.then(|| self.marked_files(pair));
                Evidence { pair, files, wrong_answers: Vec::new() }
            },
        )
    }

    fn marked_files(&self, pair: SimilarPair) -> [Vec<MarkedFile>; 2] {
        [(pair.first, pair.second), (pair.second, pair.first)].map(|(own, other)| {
            let candidate = &self.candidates[own as usize];
            let other = &self.summaries[other as usize];
            evidence::marked(
                &candidate.files,
                &self.backgrounds[&candidate.language()],
                &self.cohorts[other.cohort].index,
                other.member,
            )
        })
    }
}
