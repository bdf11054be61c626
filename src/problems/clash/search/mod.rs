//! Finds a meeting among many creatures without trying every pair. `docs/clash-solver.md` has the method.
//!
//! Each step drops only pairs that cannot meet, so a poor plan costs time and never the answer.
//!
//! Its inner loops avoid `array::map` and `array::from_fn`, which a release build does not inline.

mod costs;
mod kernel;
mod modulus;
mod plan;
mod ranks;
mod reversed;
mod sketch;
mod split;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use self::kernel::{Kernel, LANES, PairFilter};
use self::modulus::UsedPrimes;
use self::plan::{Planner, SearchPlan};
use self::sketch::{Projection, Sketch};
use super::{Creature, witness};
use crate::model::Witness;
use crate::problems::{Cancel, Rng};

/// With fewer creatures, more threads cost more to start than they save.
const WORTH_THREADS: usize = 10_000;

/// Fewer pairs are not worth handing to another thread.
const WORTH_SHARING: usize = 1 << 20;

/// The witness depends on the input alone: not on the CPU, nor on the number or timing of threads.
pub fn find(creatures: &[Creature], cancel: &Cancel) -> Option<Witness> {
    let search = || find_with(creatures, Kernel::best(), plan::cheapest, cancel);
    // In a shared pool, one slow case would keep every thread from all later cases. Asking for 0 threads gives one for each core.
    let threads = usize::from(creatures.len() < WORTH_THREADS);
    match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
        Ok(pool) => pool.install(search),
        Err(_) => {
            // The system has no thread to spare, so this one becomes a pool for the rest of its life.
            std::mem::forget(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
            search()
        }
    }
}

fn find_with(creatures: &[Creature], kernel: Kernel, planner: Planner, cancel: &Cancel) -> Option<Witness> {
    let (starts, ends) = match rayon::join(|| ranks::of(creatures, 0), || ranks::of(creatures, 3)) {
        (Ok(starts), Ok(ends)) => (starts, ends),
        (Err([a, b]), _) | (_, Err([a, b])) => return witness(creatures, a, b),
    };
    let mut rng = seeded_by(creatures);
    let projection = Projection::random(&mut rng);
    let salt = rng.int(0..=i64::MAX) as u64;
    let mut all: Vec<Sketch> = (creatures, starts.ranks, ends.ranks)
        .into_par_iter()
        .map(|(creature, start, end)| projection.sketch(creature, start, end))
        .collect();
    let filter = PairFilter::new(projection.prime(), kernel);
    let search = CollisionSearch { creatures, by_start: starts.order, filter, planner, salt, cancel };
    search.within(&mut all, UsedPrimes::default())
}

/// Seeds the search from the input. With a fixed seed, somebody could write an input that makes it slow.
fn seeded_by(creatures: &[Creature]) -> Rng {
    let stir = |state: u64, &value: &i64| sketch::scramble(state ^ value as u64);
    let spread = creatures.iter().step_by(1 + creatures.len() / 1000);
    Rng::new(&spread.flatten().fold(creatures.len() as u64, stir).to_le_bytes())
}

/// What all the threads of one search share.
struct CollisionSearch<'a> {
    creatures: &'a [Creature],
    /// Each creature's place in the input, by the rank of its start.
    by_start: Vec<u32>,
    filter: PairFilter,
    planner: Planner,
    salt: u64,
    cancel: &'a Cancel,
}

impl CollisionSearch<'_> {
    /// Searches every pair of a set, which it may reorder.
    fn within(&self, set: &mut [Sketch], used: UsedPrimes) -> Option<Witness> {
        if set.len() < 2 || self.cancel.is_set() {
            return None;
        }
        match (self.planner)(self, set, used) {
            SearchPlan::EveryPair => self.every_pair(set),
            SearchPlan::ReversedPairs => self.reversed_pairs(set),
            SearchPlan::Split(prime) => self.split(set, prime, used.with(prime)),
        }
    }

    fn every_pair(&self, set: &[Sketch]) -> Option<Witness> {
        self.each_block(set, set.len() / 2, |first| &set[first..])
    }

    /// Tries each block of `probes` against the `partners` of its first place, about `typical` of them.
    fn each_block<'a>(
        &self,
        probes: &[Sketch],
        typical: usize,
        partners: impl Fn(usize) -> &'a [Sketch] + Sync,
    ) -> Option<Witness> {
        let test = |(number, block)| self.test_block(block, partners(number * LANES));
        if probes.len().saturating_mul(typical) < 4 * WORTH_SHARING {
            return probes.chunks(LANES).enumerate().find_map(test);
        }
        let blocks = probes.par_chunks(LANES).enumerate();
        let in_one_job = 1 + WORTH_SHARING / (LANES * typical);
        blocks
            .with_max_len(in_one_job)
            .find_map_first(|block| (!self.cancel.is_set()).then(|| test(block))?)
    }

    fn test_block(&self, block: &[Sketch], mut others: &[Sketch]) -> Option<Witness> {
        let mut full = [block[block.len() - 1]; LANES];
        for (lane, probe) in block.iter().enumerate() {
            full[lane] = *probe;
        }
        while let Some(at) = self.filter.first_suspect(&full, others) {
            let other = &others[at];
            let mut suspects = block.iter().filter(|probe| self.filter.is_suspect(probe, other));
            if let found @ Some(_) = suspects.find_map(|probe| self.test_exactly(probe, other)) {
                return found;
            }
            others = &others[at + 1..];
        }
        None
    }

    fn test_exactly(&self, a: &Sketch, b: &Sketch) -> Option<Witness> {
        witness(self.creatures, self.by_start[a.start as usize], self.by_start[b.start as usize])
    }

    fn creature(&self, sketch: &Sketch) -> &Creature {
        &self.creatures[self.by_start[sketch.start as usize] as usize]
    }
}
