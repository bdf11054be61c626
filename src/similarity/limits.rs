//! Limits on how much text is compared and shown, so that no submission can make a comparison costly.

use crate::model::SourceText;

/// The limit for each program, and for each file of starter code or solution. It is about 4,000 lines.
pub const MOST_COMPARED_BYTES: usize = 128 << 10;

/// How many pairs a page lists.
pub const MOST_EVIDENCE: usize = 100;

/// A pair with more text than this is large. Large pairs have their own limit, so that they crowd out no others.
const LARGE_PAIR_BYTES: usize = 64 << 10;
const MOST_LARGE_PAIRS: usize = 4;
const MOST_MARKED_BYTES: usize = 1 << 20;

/// Cuts a program to its first [`MOST_COMPARED_BYTES`], and returns whether it was longer.
pub fn cut_to_limit(files: &mut [SourceText]) -> bool {
    let mut room = MOST_COMPARED_BYTES;
    let mut is_cut = false;
    for SourceText { text, .. } in files {
        if text.len() > room {
            text.truncate(text.floor_char_boundary(room));
            text.shrink_to_fit();
            is_cut = true;
        }
        room -= text.len();
    }
    is_cut
}

/// The note for a text that [`cut_to_limit`] has cut.
pub fn too_long(what: &str) -> String {
    let limit = MOST_COMPARED_BYTES >> 10;
    format!("{what} is longer than the limit of {limit} KiB, so only its first {limit} KiB are compared")
}

/// Chooses the pairs whose programs are marked up to be shown side by side.
#[derive(Default)]
pub struct EvidenceBudget {
    large_pairs: usize,
    bytes: usize,
}

impl EvidenceBudget {
    /// Takes a pair with this much text, if there is room for it.
    pub fn admits(&mut self, bytes: usize) -> bool {
        if bytes > LARGE_PAIR_BYTES {
            self.large_pairs += 1;
            self.large_pairs <= MOST_LARGE_PAIRS
        } else {
            self.bytes += bytes;
            self.bytes <= MOST_MARKED_BYTES
        }
    }
}
