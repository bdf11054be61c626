//! Which parts of two programs match.

use std::ops::Range;

use super::features::{Aspect, Background, Place};
use super::index::Index;
use crate::model::{AlikePair, SourceText};

/// What a stretch of a program has in common with the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    None,
    /// Much of the class has it too, or most programs in its language.
    Common,
    Rare,
}

/// All that a page shows of one pair.
pub struct Evidence {
    pub pair: AlikePair,
    pub files: [Vec<MarkedFile>; 2],
    /// The service adds these, for work that has been graded.
    pub wrong_answers: Vec<SharedWrongAnswer>,
}

/// One file, with its matching parts.
pub struct MarkedFile {
    pub name: String,
    pub text: String,
    /// All of the text, in order.
    pub stretches: Vec<(Range<usize>, Sharing)>,
}

/// A case that both got wrong in the same way.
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
        let sharing = if holders.len() <= index.few && !feature.is_commonplace {
            Sharing::Rare
        } else {
            Sharing::Common
        };
        let mut mark = |file: usize, bytes: Range<usize>| {
            by_byte[file].get_mut(bytes).into_iter().flatten().for_each(|byte| *byte = sharing.max(*byte));
        };
        match place {
            Place::Text { file, bytes } => mark(file, bytes),
            Place::Run { file, tokens, steps } => {
                let mut last_end = None;
                for bytes in steps.iter().map(|step| &tokens[step.token].bytes) {
                    // What lies between two steps may be a comment, dead code or a whole function.
                    let is_layout = |&end: &usize| {
                        let gap = program[file].text.get(end..bytes.start).unwrap_or_default();
                        gap.chars().all(|c| c.is_whitespace() || "{};$".contains(c))
                    };
                    mark(file, last_end.filter(is_layout).unwrap_or(bytes.start).min(bytes.start)..bytes.end);
                    last_end = Some(bytes.end);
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
