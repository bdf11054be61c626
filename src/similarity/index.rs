//! Which programs have each feature, and so how much it weighs and what any two programs share.

use std::ops::Range;

use super::features::{Aspect, Feature};

/// What more programs share than this counts for nothing, so the work grows only as the class does.
const MOST_HOLDERS: usize = 300;

/// A smaller class cannot show what is usual, so it is weighed as one of this size.
const LEAST_CLASS: usize = 10;

/// How much a function that nothing calls counts against a pair, if only one of them has it.
const UNUSED_SHARE: f32 = 0.2;

/// A sum for each [`Aspect`].
pub type ByAspect = [f32; 5];

/// What two programs share.
#[derive(Clone, Copy, Default)]
pub struct Shared {
    pub weight: ByAspect,
    /// Long runs that are rare in the class, and not commonplace.
    pub telling_runs: u32,
    pub rare_phrases: u32,
    /// Of any aspect but spacing.
    pub rare_features: u32,
}

/// A feature of one program that later ones have too.
struct Lead {
    /// Among the holders.
    later: Range<u32>,
    weight: f32,
    aspect: Aspect,
    is_rare: bool,
    is_commonplace: bool,
}

/// The programs of one problem in one language. Each weighs its features in units of one that only two share.
pub struct Index {
    /// Each feature's hash, once for each program that has it, in order.
    hashes: Vec<u64>,
    /// Those programs.
    holders: Vec<u32>,
    leads: Vec<Vec<Lead>>,
    pub totals: Vec<ByAspect>,
    /// The most programs that can share something rare.
    pub few: usize,
}

impl Index {
    /// No program may have a feature twice. `class` counts the programs in other languages too.
    pub fn new(programs: Vec<Vec<Feature>>, class: usize) -> Self {
        let count = programs.len();
        let few = match class {
            ..6 => 2,
            6..10 => 3,
            10..13 => 4,
            _ => (class / 5).clamp(5, 25),
        };
        let size = count.clamp(LEAST_CLASS, MOST_HOLDERS) as f32 + 1.0;
        let weight_of = |holders: usize| ((size / holders as f32).ln() / (size / 2.0).ln()).max(0.0);

        let mut all = Vec::with_capacity(programs.iter().map(Vec::len).sum());
        for (features, program) in programs.into_iter().zip(0u32..) {
            all.extend(features.into_iter().map(|Feature { hash, aspect, is_unused, is_commonplace }| {
                (hash, program, aspect, is_unused, is_commonplace)
            }));
        }
        all.sort_unstable_by_key(|&(hash, program, ..)| (hash, program));
        let mut totals = vec![ByAspect::default(); count];
        let mut leads = Vec::from_iter((0..count).map(|_| Vec::new()));
        let mut end = 0;
        for holders in all.chunk_by(|a, b| a.0 == b.0) {
            let weight = weight_of(holders.len());
            let is_rare = holders.len() <= few;
            let start = end;
            end += holders.len() as u32;
            for (&(_, program, aspect, is_unused, is_commonplace), next) in holders.iter().zip(start + 1..) {
                totals[program as usize][aspect as usize] +=
                    weight * if is_unused { UNUSED_SHARE } else { 1.0 };
                if next < end && weight > 0.0 {
                    leads[program as usize].push(Lead {
                        later: next..end,
                        weight,
                        aspect,
                        is_rare,
                        is_commonplace,
                    });
                }
            }
        }
        let (hashes, holders) = all.into_iter().map(|(hash, program, ..)| (hash, program)).unzip();
        Self { hashes, holders, leads, totals, few }
    }

    /// Adds what `program` shares with each later one to that one's place in `shared`.
    pub fn add_shared(&self, program: usize, shared: &mut [Shared]) {
        for &Lead { ref later, weight, aspect, is_rare, is_commonplace } in &self.leads[program] {
            let others = self.holders[later.start as usize..later.end as usize].iter();
            others.clone().for_each(|&other| shared[other as usize].weight[aspect as usize] += weight);
            for &other in others.take_while(|_| is_rare && aspect != Aspect::Spacing) {
                let shared = &mut shared[other as usize];
                shared.rare_features += 1;
                shared.telling_runs += u32::from(aspect == Aspect::LongRun && !is_commonplace);
                shared.rare_phrases += u32::from(aspect == Aspect::Phrase);
            }
        }
    }

    /// In order.
    pub fn holders_of(&self, hash: u64) -> &[u32] {
        &self.holders[self.hashes.partition_point(|&other| other < hash)
            ..self.hashes.partition_point(|&other| other <= hash)]
    }
}
