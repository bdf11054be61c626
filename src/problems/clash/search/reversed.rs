//! Visits only the pairs whose order at the end is the reverse of that at the start.

use rayon::prelude::*;

use super::CollisionSearch;
use super::sketch::Sketch;
use crate::model::Witness;

/// A run this short is not halved again.
const SHORT: usize = 16;

impl CollisionSearch<'_> {
    pub(super) fn reversed_pairs(&self, set: &mut [Sketch]) -> Option<Witness> {
        set.par_sort_unstable_by_key(|sketch| sketch.start);
        self.sort_by_end(set)
    }

    /// A merge sort. Before two halves merge, their reversed pairs are plain to see.
    fn sort_by_end(&self, run: &mut [Sketch]) -> Option<Witness> {
        if self.cancel.is_set() || run.is_sorted_by_key(|sketch| sketch.end) {
            return None;
        }
        let found = if run.len() <= SHORT {
            self.every_pair(run)
        } else {
            let (early, late) = run.split_at_mut(run.len() / 2);
            let (first, second) = rayon::join(|| self.sort_by_end(early), || self.sort_by_end(late));
            first.or(second).or_else(|| {
                let overtaken = |at: usize| &early[early.partition_point(|one| one.end < late[at].end)..];
                self.each_block(late, overtaken(0).len(), overtaken)
            })
        };
        if found.is_none() && !self.cancel.is_set() {
            // The stable sort finds the two sorted halves, and merges them.
            run.sort_by_key(|sketch| sketch.end);
        }
        found
    }
}
