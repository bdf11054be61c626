//! A measure of a machine's speed, by which to tell whether a time-out on one would be a time-out on another.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Each is so short that some pass undisturbed, even on a busy machine.
const ROUNDS: usize = 15;
const NUMBERS: usize = 4096;

/// The quickest of some rounds of arithmetic, branches and look-ups, as students' programs do them.
pub fn measure() -> Duration {
    let round = |_| {
        let began = Instant::now();
        let next = |number: &u64| Some(number * 48_271 % 2_147_483_647);
        let mut heap = std::collections::BinaryHeap::new();
        std::iter::successors(Some(black_box(1)), next).take(NUMBERS).for_each(|number| heap.push(number));
        black_box(heap.into_sorted_vec());
        began.elapsed()
    };
    (0..ROUNDS).map(round).min().unwrap_or_default()
}
