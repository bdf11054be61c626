//! Reads a program into its features, apart from what the starter code and the problem's solutions explain.

use foldhash::HashSet;

use super::dead_code::dead_tokens;
use super::features::{Aspect, Feature, Place, runs};
use super::runs::{CodeUnit, RunToken, code_units, hash_of_pattern, hash_of_run};
use super::tokens::TokenizedFile;
use super::{KnownCode, wording};
use crate::model::{LanguageId, SourceText};
use crate::source::language_ids::{C, CPP};

/// In tokens. Short runs survive moved statements, and long ones are seldom shared by chance.
const SHORT_RUN: usize = 4;
const LONG_RUN: usize = 9;

/// With fewer tokens than this in use, a program's uncalled functions are its whole point rather than padding.
const LEAST_IN_USE: usize = 20;

/// What is known of programs in one language before any student's is read.
pub struct Background {
    language: LanguageId,
    /// The features of the starter code.
    starter: HashSet<u64>,
    /// The features of the problem's solutions.
    expected: HashSet<u64>,
}

impl Background {
    /// A known file whose name does not show its language is read as `language`.
    pub fn new(language: LanguageId, known: &KnownCode) -> Self {
        let blank = Self { language, starter: HashSet::default(), expected: HashSet::default() };
        let mut starter = HashSet::default();
        blank.visit_known(&known.starter, |feature| _ = starter.insert(feature.hash));
        let mut expected = HashSet::default();
        blank.visit_known(&known.solutions, |feature| {
            // Honest students arrive at the teacher's method, but not at the teacher's comments.
            if ![Aspect::Comment, Aspect::Oddity].contains(&feature.aspect) {
                expected.insert(feature.hash);
            }
        });
        Self { language, starter, expected }
    }

    fn visit_known(&self, known: &[SourceText], mut see: impl FnMut(Feature)) {
        for file in known {
            if file.language.is_some_and(|own| family(own) != family(self.language)) {
                continue;
            }
            let files = [TokenizedFile::new(&file.text, self.language)];
            // Starter code often sets variables that nothing reads yet, so it is read both with and without its dead code.
            for dead in [dead_tokens(&files), vec![vec![false; files[0].tokens.len()]]] {
                self.visit_parsed(&files, &dead, &mut |feature, _| see(feature));
            }
        }
    }

    /// Calls `see` with every feature that is not in the starter code, sometimes more than once. Returns the first
    /// line of each file that does not parse.
    pub fn visit(&self, program: &[SourceText], see: &mut dyn FnMut(Feature, Place)) -> Vec<Option<usize>> {
        // A header's name does not say whether it is C or C++.
        let language_of =
            |file: &SourceText| file.language.filter(|own| family(*own) != family(self.language));
        let files = Vec::from_iter(
            program
                .iter()
                .map(|file| TokenizedFile::new(&file.text, language_of(file).unwrap_or(self.language))),
        );
        self.visit_parsed(&files, &dead_tokens(&files), see);
        files.iter().map(|file| file.fault).collect()
    }

    fn visit_parsed(&self, files: &[TokenizedFile], dead: &[Vec<bool>], see: &mut dyn FnMut(Feature, Place)) {
        let mut see = |feature: Feature, place: Place| {
            if !self.starter.contains(&feature.hash) {
                see(Feature { is_expected: self.expected.contains(&feature.hash), ..feature }, place)
            }
        };
        let units = code_units(files, dead);
        let in_use: usize = units.iter().filter(|unit| !unit.is_unused).map(|unit| unit.tokens.len()).sum();
        let mut patterns = HashSet::default();
        for CodeUnit { file, tokens, is_unused } in &units {
            for own in self.without_the_starter(tokens) {
                let short = runs(own, SHORT_RUN).map(|run| (short_run(run, &mut patterns), run));
                let long = runs(own, LONG_RUN).map(|run| (long_run(run), run));
                for (feature, run) in short.chain(long) {
                    let place = Place::Run { file: *file, tokens: &files[*file].tokens, run };
                    see(Feature { is_unused: *is_unused && in_use >= LEAST_IN_USE, ..feature }, place);
                }
            }
        }
        for (file, parsed) in files.iter().enumerate() {
            wording::visit(file, parsed, &mut see);
        }
    }

    /// The stretches between the starter code's long runs. A run that overlapped the starter code would be shared by everybody.
    fn without_the_starter<'a>(&self, tokens: &'a [RunToken]) -> Vec<&'a [RunToken]> {
        if self.starter.is_empty() {
            return vec![tokens];
        }
        let mut stretches = Vec::new();
        let mut own_from = 0;
        for (run, at) in runs(tokens, LONG_RUN).zip(0..) {
            if self.starter.contains(&long_run(run).hash) {
                stretches.extend(tokens.get(own_from..at));
                own_from = at + run.len();
            }
        }
        stretches.push(&tokens[own_from..]);
        stretches
    }
}

/// C and C++ are compared as one language.
pub fn family(language: LanguageId) -> LanguageId {
    if language == C { CPP } else { language }
}

/// A run earns a point if it ends in a decision, unless it repeats one of the program's earlier `patterns`.
fn short_run(run: &[RunToken], patterns: &mut HashSet<u64>) -> Feature {
    let ends_in_a_decision = run.last().is_some_and(|last| last.is_a_decision);
    let is_new_decision = ends_in_a_decision && patterns.insert(hash_of_pattern(run));
    Feature::new(Aspect::ShortRun, hash_of_run(run), u8::from(is_new_decision))
}

fn long_run(run: &[RunToken]) -> Feature {
    Feature::new(Aspect::LongRun, hash_of_run(run), 1)
}
