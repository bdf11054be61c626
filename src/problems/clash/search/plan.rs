//! Chooses how to search a set, by trying each way on a sample.
//!
//! Costs count the time to filter one pair. They are whole numbers, so that every machine plans alike.

use super::CollisionSearch;
use super::costs::{PASS, PREPARE, cost_of_splitting, stray_pairs};
use super::modulus::UsedPrimes;
use super::sketch::{Sketch, scramble};
use super::split::{Bucket, Scratch};

/// For each creature: sorting by start, then merging by end.
const MERGE: u64 = 800;

/// Splitting a bucket again is trusted to divide its cost by no more than this.
const MOST_HOPED_GAIN: u64 = 8;

/// A set this small has every pair filtered, since no plan could pay for itself.
const SMALL: usize = 1500;

/// One way to search a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchPlan {
    EveryPair,
    ReversedPairs,
    Split(u8),
}

pub type Planner = fn(&CollisionSearch, &[Sketch], UsedPrimes) -> SearchPlan;

pub fn cheapest(search: &CollisionSearch, set: &[Sketch], used: UsedPrimes) -> SearchPlan {
    if set.len() <= SMALL {
        return SearchPlan::EveryPair;
    }
    // The sample has about as many pairs as the set has creatures.
    let n = set.len() as u64;
    let scale = set.len().isqrt() / 2;
    let pick =
        |(number, part): (u64, &[Sketch])| part[(scramble(search.salt ^ number) % scale as u64) as usize];
    let sample: Vec<Sketch> = (0..).zip(set.chunks_exact(scale)).map(pick).collect();
    let scale = scale as u64;

    let by_merging = n * MERGE + reversed_pairs(&sample) * scale * scale;
    let unsplit = if by_merging < n * n / 2 {
        (by_merging, SearchPlan::ReversedPairs)
    } else {
        (n * n / 2, SearchPlan::EveryPair)
    };
    let mut best = unsplit;
    let mut scratch = Scratch::default();
    for prime in used.others() {
        let passes = n * (PREPARE + (u64::from(prime) + 1) * PASS);
        if passes >= best.0 || search.cancel.is_set() {
            break;
        }
        let cells = search.cells(&sample, prime);
        let mut sure = passes;
        let mut hoped = passes;
        let mut add = |bucket: Bucket| {
            let size = bucket.sketches.len() as u64 * scale;
            let cost = sure_cost(&bucket, scale);
            sure += cost;
            hoped += cost_of_splitting(size).clamp(cost / MOST_HOPED_GAIN, cost);
            // A split must pay by itself, or else a chain of them could multiply the work.
            (sure >= unsplit.0 || hoped >= best.0).then_some(())
        };
        if (0..cells.slabs()).all(|slab| cells.find_in_slab(slab, &mut scratch, &mut add).is_none()) {
            best = (hoped, SearchPlan::Split(prime));
        }
    }
    best.1
}

fn reversed_pairs(set: &[Sketch]) -> u64 {
    let with_later = |at: usize| set[at..].iter().filter(|later| later.is_reversed_with(&set[at])).count();
    (0..set.len()).map(with_later).sum::<usize>() as u64
}

/// The cost, with no further split, of the bucket of which this one is a sample.
fn sure_cost(bucket: &Bucket, scale: u64) -> u64 {
    let sampled = bucket.sketches.len() as u64;
    let pairs = stray_pairs(bucket.strays().map_or(sampled, |strays| strays as u64), sampled) * scale * scale;
    match sampled * scale * MERGE {
        merging if merging < pairs => pairs.min(merging + reversed_pairs(bucket.sketches) * scale * scale),
        _ => pairs,
    }
}
