//! The sixteen bytes of a creature that the pair filter reads.

use super::modulus::{Modulus, is_prime};
use crate::problems::Rng;
use crate::problems::clash::Creature;

/// Below 2^15, differences of residues fit `i16`, and a determinant of them fits `i32`.
pub const FILTER_PRIMES: std::ops::RangeInclusive<i64> = 30_000..=32_767;

/// One creature, cut down to what the pair filter needs.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Sketch {
    /// The start, mapped to a plane.
    pub from: [i16; 2],
    /// The destination in that plane, turned by a right angle so that a determinant is a dot product.
    pub to: [i16; 2],
    /// The rank of the start among all starts.
    pub start: u32,
    /// The rank of the destination among all destinations.
    pub end: u32,
}

impl Sketch {
    #[inline]
    pub fn is_reversed_with(&self, other: &Self) -> bool {
        (self.start < other.start) != (self.end < other.end)
    }
}

/// A linear map from space to a plane, modulo a prime.
pub struct Projection {
    prime: Modulus,
    rows: [[u64; 3]; 2],
}

impl Projection {
    pub fn random(rng: &mut Rng) -> Self {
        let prime = loop {
            let candidate = rng.int(FILTER_PRIMES);
            if is_prime(candidate as u64) {
                break candidate;
            }
        };
        let rows = [(); 2].map(|()| [(); 3].map(|()| rng.int(1..=prime - 1) as u64));
        Self { prime: Modulus::new(prime as u64), rows }
    }

    pub fn prime(&self) -> i32 {
        self.prime.value as i32
    }

    pub fn sketch(&self, creature: &Creature, start: u32, end: u32) -> Sketch {
        let [x, y, z, to_x, to_y, to_z] = self.prime.residues(creature);
        let along = |[a, b, c]: [u64; 3], x, y, z| self.prime.reduce(a * x + b * y + c * z) as i16;
        let map = |x, y, z| [along(self.rows[0], x, y, z), along(self.rows[1], x, y, z)];
        let [u, v] = map(to_x, to_y, to_z);
        Sketch { from: map(x, y, z), to: [v, -u], start, end }
    }
}

/// Spreads every bit of a number over all of them.
pub fn scramble(number: u64) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    (0..2).fold(number, |bits, _| (bits ^ bits >> 32).wrapping_mul(ODD)).rotate_left(32)
}
