//! What is compared of a program: runs of its tokens, and its wording.

use std::ops::Range;

use super::runs::{RunToken, hash};
use super::tokens::CodeToken;

/// The kinds of feature.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Aspect {
    ShortRun,
    LongRun,
    Name,
    /// A whole string, or two consecutive words of one.
    String,
    /// A whole comment, or two consecutive words of one.
    Comment,
    /// The white space between two kinds of token.
    Spacing,
    /// A place where the writer spaced an operator against their own habit.
    Oddity,
}

pub const ASPECTS: usize = Aspect::Oddity as usize + 1;

/// One thing that two programs may share.
#[derive(Clone, Copy)]
pub struct Feature {
    pub hash: u64,
    pub aspect: Aspect,
    /// It is in a function that nothing calls, which may be padding.
    pub is_unused: bool,
    /// One of the problem's own solutions has it, so any student may.
    pub is_expected: bool,
    /// What it adds to the case for flagging a pair, if few other programs have it.
    pub points: u8,
}

impl Feature {
    pub fn new(aspect: Aspect, content: impl std::hash::Hash, points: u8) -> Self {
        Self { hash: hash((aspect, content)), aspect, is_unused: false, is_expected: false, points }
    }
}

/// Where a feature is in its program.
pub enum Place<'a> {
    Run { file: usize, tokens: &'a [CodeToken<'a>], run: &'a [RunToken] },
    Text { file: usize, bytes: Range<usize> },
    Everywhere,
}

/// Every run of `length` consecutive items. If there are fewer items than that, they make one short run.
pub fn runs<T>(items: &[T], length: usize) -> std::slice::Windows<'_, T> {
    items.windows(length.min(items.len()).max(1))
}
