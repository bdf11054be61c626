//! What is compared of a program: runs of its steps, and apart from those its names, its phrases and its spacing.

use std::ops::Range;

use foldhash::HashSet;

use super::commonplace;
use super::dead_code::dead_tokens;
use super::runs::{CodeUnit, RunToken, bodies, hash, hash_of_run};
use super::tokens::{CodeToken, TokenKind, TokenizedFile};
use crate::model::{LanguageId, SourceText};
use crate::source::language_ids::{C, CPP};

/// In steps. Short runs outlive moved statements, and long ones are seldom shared by chance.
const SHORT_RUN: usize = 4;
const LONG_RUN: usize = 12;

/// With fewer steps than this in use, a program's uncalled functions are no padding, but its whole point.
const LEAST_IN_USE: usize = 25;

/// What a feature is of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    ShortRun,
    LongRun,
    Name,
    /// A whole comment or string, or two words in a row of one.
    Phrase,
    /// The white space between two kinds of token.
    Spacing,
}

/// One thing that two programs may share.
#[derive(Clone, Copy)]
pub struct Feature {
    pub hash: u64,
    pub aspect: Aspect,
    /// It is in a function that nothing calls, which may be padding.
    pub is_unused: bool,
    /// It is a long run of little but what every beginner writes.
    pub is_commonplace: bool,
}

/// Where a feature is in its program.
pub enum Place<'a> {
    Run { file: usize, tokens: &'a [CodeToken<'a>], steps: &'a [RunToken] },
    Text { file: usize, bytes: Range<usize> },
    Everywhere,
}

/// What is known of programs in one language before any is read.
pub struct Background {
    language: LanguageId,
    /// The features of the starter code.
    starter: HashSet<u64>,
    /// Short runs.
    commonplace: HashSet<u64>,
}

impl Background {
    /// A starter file whose name gives no language is taken to be in this one.
    pub fn new(language: LanguageId, starter: &[SourceText]) -> Self {
        let blank = Self { language, starter: HashSet::default(), commonplace: HashSet::default() };
        // A skeleton's variables are not read yet, so it is taken both with and without what looks dead.
        let features_of = |text: &str| {
            let files = [TokenizedFile::new(text, language)];
            let mut found = Vec::new();
            for dead in [dead_tokens(&files), vec![vec![false; files[0].tokens.len()]]] {
                blank.visit_parsed(&files, &dead, &mut |feature, _| found.push(feature.hash));
            }
            found
        };
        let own =
            starter.iter().filter(|file| file.language.is_none_or(|own| family(own) == family(language)));
        Self {
            starter: own.flat_map(|file| features_of(&file.text)).collect(),
            commonplace: commonplace::programs(language).flat_map(features_of).collect(),
            language,
        }
    }

    /// Shows `see` every feature that is not the starter code's, some more than once. For each file, it gives the
    /// first line that does not parse.
    pub fn visit(&self, program: &[SourceText], see: &mut dyn FnMut(Feature, Place)) -> Vec<Option<usize>> {
        // A header is named alike in C and C++.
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
                see(feature, place)
            }
        };
        let bodies = bodies(files, dead);
        let in_use: usize = bodies.iter().filter(|body| !body.is_unused).map(|body| body.steps.len()).sum();
        for CodeUnit { file, steps, is_unused } in &bodies {
            for own in self.without_the_starter(steps) {
                self.visit_runs(own, &mut |feature, steps| {
                    let place = Place::Run { file: *file, tokens: &files[*file].tokens, steps };
                    see(Feature { is_unused: *is_unused && in_use >= LEAST_IN_USE, ..feature }, place)
                });
            }
        }
        for (file, parsed) in files.iter().enumerate() {
            visit_wording(file, parsed, &mut see);
        }
    }

    /// The stretches between the starter's long runs. A run across the edge of one would be shared by everybody.
    fn without_the_starter<'a>(&self, steps: &'a [RunToken]) -> Vec<&'a [RunToken]> {
        if self.starter.is_empty() {
            return vec![steps];
        }
        let mut stretches = Vec::new();
        let mut own_from = 0;
        for (run, at) in runs(steps, LONG_RUN).zip(0..) {
            if self.starter.contains(&feature(Aspect::LongRun, hash_of_run(run)).hash) {
                stretches.extend(steps.get(own_from..at));
                own_from = at + run.len();
            }
        }
        stretches.push(&steps[own_from..]);
        stretches
    }

    fn visit_runs(&self, steps: &[RunToken], see: &mut dyn FnMut(Feature, &[RunToken])) {
        let mut is_usual = Vec::new();
        for run in runs(steps, SHORT_RUN) {
            let short = feature(Aspect::ShortRun, hash_of_run(run));
            is_usual.push(self.commonplace.contains(&short.hash));
            see(short, run);
        }
        for (run, at) in runs(steps, LONG_RUN).zip(0..) {
            let within = &is_usual[at..=at + run.len().saturating_sub(SHORT_RUN)];
            let is_commonplace = 2 * within.iter().filter(|is_usual| **is_usual).count() > within.len();
            see(Feature { is_commonplace, ..feature(Aspect::LongRun, hash_of_run(run)) }, run);
        }
    }
}

/// C and C++ are compared as one language.
pub fn family(language: LanguageId) -> LanguageId {
    if language == C { CPP } else { language }
}

fn feature(aspect: Aspect, content: impl std::hash::Hash) -> Feature {
    Feature { hash: hash((aspect, content)), aspect, is_unused: false, is_commonplace: false }
}

/// What is shorter than `length` is one run.
fn runs<T>(items: &[T], length: usize) -> std::slice::Windows<'_, T> {
    items.windows(length.min(items.len()).max(1))
}

fn visit_wording(file: usize, parsed: &TokenizedFile, see: &mut dyn FnMut(Feature, Place)) {
    let of_kind = |kind| parsed.tokens.iter().filter(move |token| token.kind == kind);
    of_kind(TokenKind::Name).for_each(|name| see(feature(Aspect::Name, &name.text), Place::Everywhere));
    for bytes in of_kind(TokenKind::String).map(|string| &string.bytes).chain(&parsed.comments) {
        let text = parsed.source.get(bytes.clone()).unwrap_or_default().trim();
        see(feature(Aspect::Phrase, text), Place::Text { file, bytes: bytes.clone() });
        let words =
            Vec::from_iter(text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
        runs(&words, 2).for_each(|phrase| see(feature(Aspect::Phrase, phrase), Place::Everywhere));
    }
    for [before, after] in parsed.tokens.array_windows() {
        let Some(gap) =
            parsed.source.get(before.bytes.end..after.bytes.start).filter(|gap| gap.trim().is_empty())
        else {
            continue;
        };
        // How deep a line is indented follows from the code, but not what with.
        let (is_a_new_line, gap) =
            gap.rsplit_once('\n').map_or((false, gap), |(_, indent)| (true, indent.get(..1).unwrap_or("")));
        see(
            feature(Aspect::Spacing, (as_a_mark(before), is_a_new_line, gap, as_a_mark(after))),
            Place::Everywhere,
        );
    }
}

/// Empty for a name, a number and the like.
fn as_a_mark<'a>(token: &'a CodeToken) -> &'a str {
    let is_a_mark = token.kind == TokenKind::Fixed && !token.text.starts_with(|c: char| c.is_ascii_digit());
    if is_a_mark { &token.text } else { "" }
}
