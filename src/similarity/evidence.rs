//! Which parts of two programs match.

use std::ops::Range;

use super::background::Background;
use super::features::{Aspect, Place};
use super::index::Index;
use super::runs::{RunToken, is_optional};
use super::tokens::CodeToken;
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
            Place::Run { file, tokens, run } => {
                let mut previous = None;
                for &RunToken { token, .. } in run {
                    mark(file, bytes_to_mark(&program[file].text, tokens, previous, token));
                    previous = Some(token);
                }
            }
            Place::Everywhere => {}
        }
    });
    program.iter().zip(by_byte).map(|(file, by_byte)| in_stretches(file, &by_byte)).collect()
}

/// The bytes of one token of a run, with the layout that joins it to the `previous` one and any brackets that touch its end.
fn bytes_to_mark(text: &str, tokens: &[CodeToken], previous: Option<usize>, token: usize) -> Range<usize> {
    let Range { mut start, mut end } = tokens[token].bytes;
    if let Some(previous) = previous
        && is_only_layout_between(text, tokens, previous, token)
    {
        start = start.min(tokens[previous].bytes.end);
    }
    let after = tokens[token + 1..].iter().take(MOST_JOINED_TOKENS);
    for bracket in after.take_while(|next| ["(", ")"].contains(&&*next.text)) {
        if bracket.bytes.start == end {
            end = bracket.bytes.end;
        }
    }
    start..end
}

/// Neighbours in a run may also be separated by a comment, dead code or a whole function, which must not be marked.
fn is_only_layout_between(text: &str, tokens: &[CodeToken], first: usize, last: usize) -> bool {
    last - first <= MOST_JOINED_TOKENS
        && (first + 1..last).all(|at| is_optional(tokens, at))
        && tokens[first..=last].array_windows().all(|[before, after]| {
            text.get(before.bytes.end..after.bytes.start).is_none_or(|gap| gap.trim_start().is_empty())
        })
}

/// Joins neighbouring bytes that are marked alike.
fn in_stretches(file: &SourceText, by_byte: &[Sharing]) -> MarkedFile {
    let mut stretches = Vec::new();
    let mut start = 0;
    for alike in by_byte.chunk_by(|a, b| a == b) {
        stretches.push((start..start + alike.len(), alike[0]));
        start += alike.len();
    }
    MarkedFile { name: file.name.clone(), text: file.text.clone(), stretches }
}
