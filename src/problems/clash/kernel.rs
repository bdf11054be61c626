//! Rejects nearly every pair that does not meet, several pairs an instruction.
//!
//! A meeting pair's start difference S and end difference E are parallel, so they stay parallel
//! when mapped to a plane, modulo a prime. A pair that fails this test cannot meet; one that passes
//! it still gets the exact test.

use super::Creature;
use crate::problems::Rng;

/// The largest prime for which a 2 × 2 determinant of residue differences fits `i32`.
const PRIME: i32 = 32_749;

/// `x * INVERSE` wraps to `x / PRIME` exactly when `PRIME` divides `x`.
const INVERSE: i32 = {
    let (mut inverse, mut step) = (PRIME, 0);
    while step < 5 {
        // Each Newton step doubles the number of right bits.
        inverse = inverse.wrapping_mul(2i32.wrapping_sub(PRIME.wrapping_mul(inverse)));
        step += 1;
    }
    inverse
};
const LARGEST_QUOTIENT: i32 = i32::MAX / PRIME;

/// What the filter needs of one creature.
#[derive(Clone, Copy, Default)]
pub struct Sketch {
    /// Its start and its destination, mapped to the plane.
    pub plane: [i16; 4],
    /// Its place when all are sorted by destination.
    pub rank: u32,
    /// Its place in the input.
    pub index: u32,
}

/// A linear map from space to a plane, modulo `PRIME`.
pub struct Projection([[i64; 3]; 2]);

impl Projection {
    pub fn random(rng: &mut Rng) -> Self {
        Self([(); 2].map(|()| [(); 3].map(|()| rng.int(1..=i64::from(PRIME) - 1))))
    }

    pub fn apply(&self, creature: &Creature) -> [i16; 4] {
        let residues = creature.map(|value| value.rem_euclid(PRIME.into()));
        std::array::from_fn(|i| {
            let (point, weights) = (&residues[i / 2 * 3..], self.0[i % 2]);
            ((0..3).map(|axis| point[axis] * weights[axis]).sum::<i64>() % i64::from(PRIME)) as i16
        })
    }
}

/// Sketches laid out a field at a time, for vector loads.
pub struct Columns {
    plane: [Vec<i32>; 4],
    rank: Vec<i32>,
}

impl Columns {
    pub fn new(sketches: &[Sketch]) -> Self {
        Self {
            plane: std::array::from_fn(|i| sketches.iter().map(|sketch| sketch.plane[i].into()).collect()),
            rank: sketches.iter().map(|sketch| sketch.rank as i32).collect(),
        }
    }

    /// Whether `probe` may meet any sketch in `range`, given that those start after it if `later`.
    pub fn any_may_meet(&self, probe: &Sketch, range: std::ops::Range<usize>, later: bool) -> bool {
        let [u0, v0, u1, v1] = [0, 1, 2, 3].map(|i| &self.plane[i][range.clone()]);
        let rank = &self.rank[range];
        let at = probe.plane.map(i32::from);
        let mut any = false;
        for i in 0..rank.len() {
            let determinant = (u0[i] - at[0]) * (v1[i] - at[3]) - (v0[i] - at[1]) * (u1[i] - at[2]);
            any |= divisible(determinant) & ((rank[i] < probe.rank as i32) == later);
        }
        any
    }
}

#[inline(always)]
fn divisible(value: i32) -> bool {
    value.wrapping_mul(INVERSE).wrapping_add(LARGEST_QUOTIENT) as u32 <= 2 * LARGEST_QUOTIENT as u32
}

pub fn may_meet(a: &Sketch, b: &Sketch) -> bool {
    let [u0, v0, u1, v1] = [0, 1, 2, 3].map(|i| i32::from(a.plane[i]) - i32::from(b.plane[i]));
    divisible(u0 * v1 - v0 * u1)
}
