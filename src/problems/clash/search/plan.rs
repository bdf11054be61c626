//! Chooses how to search a set, by trying each way on a sample.
//!
//! Costs count the time to filter one pair. They are whole numbers, so that every machine plans alike.

use super::Search;
use super::modulus::is_prime;
use super::sketch::{Sketch, scramble};
use super::split::{Bucket, Scratch};

/// For each creature: finding its residues and its cell.
const PREPARE: u64 = 400;
/// For each creature and ratio: finding its bucket.
const PASS: u64 = 80;
/// For each creature: sorting by start, then merging by end.
const MERGE: u64 = 800;

/// Splitting a bucket again is trusted to divide its cost by no more than this.
const MOST_HOPED_GAIN: u64 = 8;

/// A set this small has every pair filtered, since no plan could pay for itself.
const SMALL: usize = 1500;

/// One way to search a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    EveryPair,
    ReversedPairs,
    Split(u8),
}

pub type Planner = fn(&Search, &[Sketch], UsedPrimes) -> Plan;

/// The primes that split a set off. They would not split it again.
#[derive(Clone, Copy, Default)]
pub struct UsedPrimes(u128);

impl UsedPrimes {
    pub fn with(self, prime: u8) -> Self {
        // No two primes have the same half, once it is rounded up.
        Self(self.0 | 1 << prime.div_ceil(2))
    }

    pub fn others(self) -> impl Iterator<Item = u8> {
        (2..=251).filter(move |&number| is_prime(number.into()) && self.with(number).0 != self.0)
    }
}

pub fn cheapest(search: &Search, set: &[Sketch], used: UsedPrimes) -> Plan {
    if set.len() <= SMALL {
        return Plan::EveryPair;
    }
    // The sample has about as many pairs as the set has creatures.
    let n = set.len() as u64;
    let scale = set.len().isqrt() / 2;
    let pick =
        |(number, part): (u64, &[Sketch])| part[(scramble(search.salt ^ number) % scale as u64) as usize];
    let sample: Vec<Sketch> = (0..).zip(set.chunks_exact(scale)).map(pick).collect();
    let scale = scale as u64;

    let by_merging = n * MERGE + reversed_pairs(&sample) * scale * scale;
    let unsplit =
        if by_merging < n * n / 2 { (by_merging, Plan::ReversedPairs) } else { (n * n / 2, Plan::EveryPair) };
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
            best = (hoped, Plan::Split(prime));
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

/// A guess for a set that is not yet seen: what the best prime costs when all fly in one plane.
fn cost_of_splitting(n: u64) -> u64 {
    n * (PREPARE + (2 * PASS * n).isqrt())
}

/// The pairs that have a stray in them.
fn stray_pairs(strays: u64, size: u64) -> u64 {
    strays * size - strays * (strays + 1) / 2
}

/// Whether to try a bucket's strays against all of it, in place of searching it as a whole.
pub fn prefers_strays(strays: usize, size: usize) -> bool {
    2 * strays <= size && stray_pairs(strays as u64, size as u64) < cost_of_splitting(size as u64)
}
