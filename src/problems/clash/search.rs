//! Finds a meeting among many creatures without trying every pair.
//!
//! Two facts prune the pairs, and neither can lose one that meets:
//!
//! 1. With starts and destinations all different, a pair meets only if sorting by start and sorting
//!    by destination put it in opposite orders.
//! 2. A pair that meets at `t = p/q` has the same `(q - p) * start + p * end`. Modulo a prime `m`
//!    the ratio `(q - p) : p` takes only `m + 1` values, so bucketing by each of them in turn puts
//!    the pair in one bucket at least once.
//!
//! A set is searched by (1) if few of its pairs are reversed, and else split by (2), each bucket
//! being searched the same way with another prime.

use rayon::prelude::*;

use super::kernel::{self, Columns, Projection, Sketch};
use super::{Creature, witness};
use crate::model::Witness;
use crate::problems::{Cancel, Rng};

const PRIMES: [u8; 25] =
    [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89, 97];

/// When to change method. Any values give the right answer.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// A set this small has every pair filtered.
    pub leaf: usize,
    /// The bucket size that a split aims for, were the creatures scattered.
    pub bucket: usize,
    /// Reversed pairs are tried one by one if there are at most this many a creature.
    pub reversals: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { leaf: 600, bucket: 100, reversals: 4 }
    }
}

/// The result depends on the input alone, not on how the threads are scheduled.
pub fn find(creatures: &[Creature], tuning: Tuning, cancel: &Cancel) -> Option<Witness> {
    let mut orders = Vec::new();
    for first_axis in [0, 3] {
        let point = |creature: &Creature| [0, 1, 2].map(|axis| creature[first_axis + axis]);
        let mut sorted: Vec<([i64; 3], u32)> = creatures.iter().map(point).zip(0..).collect();
        sorted.par_sort_unstable();
        if let Some(same) = sorted.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return witness(creatures, same[0].1, same[1].1);
        }
        orders.push(sorted.iter().map(|&(_, index)| index).collect::<Vec<u32>>());
    }
    let mut ranks = vec![0; creatures.len()];
    for (rank, &index) in (0..).zip(&orders[1]) {
        ranks[index as usize] = rank;
    }
    let projection = Projection::random(&mut Rng::new(b"clash"));
    let sketch = |&index: &u32| Sketch {
        plane: projection.apply(&creatures[index as usize]),
        rank: ranks[index as usize],
        index,
    };
    let by_start: Vec<Sketch> = orders[0].par_iter().map(sketch).collect();
    Search { creatures, tuning, cancel }.within(&by_start, 0)
}

struct Search<'a> {
    creatures: &'a [Creature],
    tuning: Tuning,
    cancel: &'a Cancel,
}

/// A creature's six coordinates modulo a prime. Two of one class share every bucket.
type Class = [u8; 6];

impl Search<'_> {
    /// Searches a set that is sorted by start. `used` has a bit for each prime that split it off.
    fn within(&self, set: &[Sketch], used: u32) -> Option<Witness> {
        if self.cancel.is_set() || set.is_sorted_by_key(|sketch| sketch.rank) {
            return None;
        }
        if set.len() <= self.tuning.leaf {
            return self.every_pair(set);
        }
        if let Ok(found) = self.reversed_pairs(set) {
            return found;
        }
        let unused = || (0..PRIMES.len()).filter(|bit| used >> bit & 1 == 0);
        let big_enough = |&bit: &usize| usize::from(PRIMES[bit]).pow(3) * self.tuning.bucket >= set.len();
        match unused().find(big_enough).or(unused().next_back()) {
            Some(bit) => self.split(set, PRIMES[bit], used | 1 << bit),
            None => self.every_pair(set),
        }
    }

    fn test(&self, a: &Sketch, b: &Sketch) -> Option<Witness> {
        kernel::may_meet(a, b).then(|| witness(self.creatures, a.index, b.index))?
    }

    fn every_pair(&self, set: &[Sketch]) -> Option<Witness> {
        self.pairs_of(set, 0..set.len(), false)
    }

    /// Tries each of `probes` against the rest of the set, or only against what follows it.
    fn pairs_of(
        &self,
        set: &[Sketch],
        probes: impl Iterator<Item = usize>,
        both_ways: bool,
    ) -> Option<Witness> {
        let columns = Columns::new(set);
        probes.take_while(|_| !self.cancel.is_set()).find_map(|at| {
            let sides = [(at + 1..set.len(), true), (0..if both_ways { at } else { 0 }, false)];
            sides.into_iter().find_map(|(range, later)| {
                let suspect = columns.any_may_meet(&set[at], range.clone(), later);
                suspect.then(|| set[range].iter().find_map(|other| self.test(&set[at], other)))?
            })
        })
    }

    /// An insertion sort by destination passes each reversed pair once. Gives up if there are many.
    fn reversed_pairs(&self, set: &[Sketch]) -> Result<Option<Witness>, TooMany> {
        let mut budget = self.tuning.reversals * set.len();
        let mut sorted: Vec<Sketch> = Vec::new();
        for sketch in set {
            let mut place = sorted.len();
            while place > 0 && sorted[place - 1].rank > sketch.rank {
                budget = budget.checked_sub(1).ok_or(TooMany)?;
                place -= 1;
                if let found @ Some(_) = self.test(&sorted[place], sketch) {
                    return Ok(found);
                }
            }
            sorted.insert(place, *sketch);
        }
        Ok(None)
    }

    fn split(&self, set: &[Sketch], prime: u8, used: u32) -> Option<Witness> {
        let class = |sketch: &Sketch| {
            self.creatures[sketch.index as usize].map(|value| value.rem_euclid(prime.into()) as u8)
        };
        let classes: Vec<Class> = set.iter().map(class).collect();
        (0..=prime).into_par_iter().find_map_first(|ratio| {
            let (places, ends) = buckets(&classes, prime, ratio);
            let mut bucket = Vec::new();
            let mut start = 0;
            ends.into_iter().find_map(|end| {
                let places = &places[std::mem::replace(&mut start, end) as usize..end as usize];
                bucket.clear();
                bucket.extend(places.iter().map(|&place| set[place as usize]));
                // Ratio 0 searches every class, so the others need not look inside one again.
                if ratio > 0 && bucket.len() > self.tuning.leaf {
                    let strays = outside_majority(places.iter().map(|&place| classes[place as usize]));
                    if strays.len() <= self.tuning.leaf {
                        return self.pairs_of(&bucket, strays.into_iter(), true);
                    }
                }
                self.within(&bucket, used)
            })
        })
    }
}

struct TooMany;

/// A stable counting sort by `start + ratio * end`, or by `end` when `ratio == prime`.
/// Gives the places of `classes` in bucket order, and where each bucket ends.
fn buckets(classes: &[Class], prime: u8, ratio: u8) -> (Vec<u32>, Vec<u32>) {
    let m = u32::from(prime);
    let (start_weight, end_weight) = if ratio == prime { (0, 1) } else { (1, u32::from(ratio)) };
    let mix: Vec<u32> =
        (0..m * m).map(|both| (both / m * start_weight + both % m * end_weight) % m).collect();
    let key = |class: &Class| {
        (0..3).fold(0, |key, axis| {
            key * m + mix[usize::from(class[axis]) * m as usize + usize::from(class[axis + 3])]
        })
    };
    let keys: Vec<u32> = classes.iter().map(key).collect();
    let mut next = vec![0u32; m.pow(3) as usize];
    for &key in &keys {
        next[key as usize] += 1;
    }
    let mut total = 0;
    for slot in &mut next {
        total += std::mem::replace(slot, total);
    }
    let mut places = vec![0; keys.len()];
    for (place, key) in (0..).zip(keys) {
        places[next[key as usize] as usize] = place;
        next[key as usize] += 1;
    }
    (places, next)
}

/// The positions of all that are not of the majority class (of some class, if none has a majority).
fn outside_majority(classes: impl Iterator<Item = Class> + Clone) -> Vec<usize> {
    let (mut leader, mut lead) = (Class::default(), 0);
    for class in classes.clone() {
        if lead == 0 {
            leader = class;
        }
        lead += if class == leader { 1 } else { -1 };
    }
    classes.enumerate().filter(|&(_, class)| class != leader).map(|(position, _)| position).collect()
}
