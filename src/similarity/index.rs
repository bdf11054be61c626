//! Which programs have each feature, and so how much it weighs and what any two programs share.

use std::ops::Range;

use super::features::{ASPECTS, Aspect, Feature};

/// A feature that more programs than this share has no weight, which keeps the work proportional to the class's size.
const MOST_HOLDERS: usize = 300;

/// A smaller class cannot show what is usual, so it is weighed as one of this size.
const LEAST_CLASS: usize = 10;

/// How much a function that nothing calls counts against a pair, if only one of them has it.
const UNUSED_SHARE: f32 = 0.2;

/// A sum for each [`Aspect`].
pub type ByAspect = [f32; ASPECTS];

/// What two programs share.
#[derive(Clone, Copy, Default)]
pub struct Shared {
    pub weight: ByAspect,
    /// The points of the features that are rare in the class, and that no solution has.
    pub points: ByAspect,
    /// The points of the short runs that no solution has, whether they are rare or not.
    pub decisions: u32,
}

/// A feature of one program that later programs have too.
struct SharedFeature {
    /// Where those programs are among the holders.
    later: Range<u32>,
    weight: f32,
    points: u8,
    aspect: Aspect,
    is_rare: bool,
}

/// The programs of one problem in one language. A feature that only two of them have weighs 1.
pub struct Index {
    /// The hash of each feature that several programs have, once for each of them, in order.
    hashes: Vec<u64>,
    /// The program for each entry of `hashes`.
    holders: Vec<u32>,
    shared_features: Vec<Vec<SharedFeature>>,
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
            for Feature { hash, aspect, is_unused, is_expected, points } in features {
                all.push((hash, program, aspect, is_unused, if is_expected { 0 } else { points }));
            }
        }
        all.sort_unstable_by_key(|&(hash, program, ..)| (hash, program));
        let mut index = Self {
            hashes: Vec::new(),
            holders: Vec::new(),
            shared_features: Vec::from_iter((0..count).map(|_| Vec::new())),
            totals: vec![ByAspect::default(); count],
            few,
        };
        for holders in all.chunk_by(|a, b| a.0 == b.0) {
            let weight = weight_of(holders.len());
            let end = (index.holders.len() + holders.len()) as u32;
            for &(hash, program, aspect, is_unused, points) in holders {
                index.totals[program as usize][aspect as usize] +=
                    weight * if is_unused { UNUSED_SHARE } else { 1.0 };
                if holders.len() == 1 {
                    continue;
                }
                index.hashes.push(hash);
                index.holders.push(program);
                let later = index.holders.len() as u32..end;
                let is_rare = holders.len() <= few;
                if !later.is_empty() && weight > 0.0 {
                    index.shared_features[program as usize].push(SharedFeature {
                        later,
                        weight,
                        points,
                        aspect,
                        is_rare,
                    });
                }
            }
        }
        index
    }

    /// Adds what `program` shares with each later program to that program's place in `shared`.
    pub fn add_shared(&self, program: usize, shared: &mut [Shared]) {
        for &SharedFeature { ref later, weight, points, aspect, is_rare } in &self.shared_features[program] {
            let rare_points = if is_rare { f32::from(points) } else { 0.0 };
            let decisions = if aspect == Aspect::ShortRun { u32::from(points) } else { 0 };
            for &other in &self.holders[later.start as usize..later.end as usize] {
                let shared = &mut shared[other as usize];
                shared.weight[aspect as usize] += weight;
                shared.points[aspect as usize] += rare_points;
                shared.decisions += decisions;
            }
        }
    }

    /// The programs that have a feature, in order. It is empty if only one program does.
    pub fn holders_of(&self, hash: u64) -> &[u32] {
        &self.holders[self.hashes.partition_point(|&other| other < hash)
            ..self.hashes.partition_point(|&other| other <= hash)]
    }
}
