//! Which parts of two programs match.

use std::ops::Range;

use super::background::Background;
use super::features::{Aspect, Place};
use super::index::Index;
use super::runs::is_optional;
use crate::model::{SimilarPair, SourceText};

/// Two matching tokens are marked as one stretch across up to this many brackets and the like.
const MOST_JOINED_TOKENS: usize = 10;

/// What a stretch of a program has in common with the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    None,
    /// Much of the class has it too, or one of the problem's solutions does.
    Common,
    Rare,
}

/// All that a page shows of one pair.
pub struct Evidence {
    pub pair: SimilarPair,
    /// `None` if the page has no room for the programs.
    pub files: Option<[Vec<MarkedFile>; 2]>,
    /// The service adds these, for submissions that have been graded.
    pub wrong_answers: Vec<SharedWrongAnswer>,
}

/// One file, with its matching parts.
pub struct MarkedFile {
    pub name: String,
    pub text: String,
    /// All of the text, in order.
    pub stretches: Vec<(Range<usize>, Sharing)>,
}

/// A test that both got wrong in the same way.
pub struct SharedWrongAnswer {
    pub case: String,
    pub given: String,
    pub answer: String,
}

/// Marks what `program` shares with the one at `other` in the index.
pub fn marked(program: &[SourceText], background: &Background, index: &Index, other: u32) -> Vec<MarkedFile> {
    let mut by_byte = Vec::from_iter(program.iter().map(|file| vec![Sharing::None; file.text.len()]));
    background.visit(program, &mut |feature, place| {
        let holders = index.holders_of(feature.hash);
        if feature.aspect == Aspect::ShortRun || holders.binary_search(&other).is_err() {
            return;
        }
        let sharing =
            if holders.len() <= index.few && !feature.is_expected { Sharing::Rare } else { Sharing::Common };
        let mut mark = |file: usize, bytes: Range<usize>| {
            by_byte[file].get_mut(bytes).into_iter().flatten().for_each(|byte| *byte = sharing.max(*byte));
        };
        match place {
            Place::Text { file, bytes } => mark(file, bytes),
            Place::Run { file, tokens, steps } => {
                let mut previous: Option<usize> = None;
                for step in steps {
                    let bytes = &tokens[step.token].bytes;
                    // What lies between two steps may be a comment, dead code or a whole function.
                    let is_layout = |&before: &usize| {
                        step.token - before <= MOST_JOINED_TOKENS
                            && (before + 1..step.token).all(|at| is_optional(tokens, at))
                            && tokens[before..=step.token].array_windows().all(|[first, second]| {
                                let gap = program[file].text.get(first.bytes.end..second.bytes.start);
                                gap.is_none_or(|gap| gap.trim_start().is_empty())
                            })
                    };
                    let start =
                        previous.filter(is_layout).map_or(bytes.start, |before| tokens[before].bytes.end);
                    let after = tokens[step.token + 1..].iter().take(MOST_JOINED_TOKENS);
                    let brackets = after.take_while(|token| ["(", ")"].contains(&&*token.text));
                    let end =
                        brackets.fold(
                            bytes.end,
                            |end, next| if next.bytes.start == end { next.bytes.end } else { end },
                        );
                    mark(file, start.min(bytes.start)..end);
                    previous = Some(step.token);
                }
            }
            Place::Everywhere => {}
        }
    });
    let file = |(file, by_byte): (&SourceText, Vec<Sharing>)| {
        let mut end = 0;
        let stretch = |bytes: &[Sharing]| {
            end += bytes.len();
            (end - bytes.len()..end, bytes[0])
        };
        let stretches = by_byte.chunk_by(|a, b| a == b).map(stretch).collect();
        MarkedFile { name: file.name.clone(), text: file.text.clone(), stretches }
    };
    program.iter().zip(by_byte).map(file).collect()
}
