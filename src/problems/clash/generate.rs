//! Random flights.

use super::Creature;
use crate::problems::Rng;

pub fn flight(rng: &mut Rng, span: i64) -> Creature {
    [(); 6].map(|()| rng.int(-span..=span))
}

/// A creature that meets `other` at `t = p / q`, flying up to `q * reach` away from it.
pub fn partner(rng: &mut Rng, other: &Creature, (p, q): (i64, i64), reach: i64) -> Creature {
    let step = [(); 3].map(|()| rng.int(1..=reach) * rng.pick(&[-1, 1]));
    std::array::from_fn(|i| other[i] + step[i % 3] * if i < 3 { p } else { p - q })
}

/// A few creatures, of which two often meet or miss by one.
pub fn small_swarm(rng: &mut Rng) -> Vec<Creature> {
    let span = rng.pick(&[3, 10, 100, 1000]);
    let mut creatures: Vec<Creature> = (0..rng.int(1..=5)).map(|_| flight(rng, span)).collect();
    let q = rng.int(2..=9);
    let time = (rng.int(0..=q), q);
    let mut last = partner(rng, &creatures[0], time, 1 + span / 10);
    if rng.coin() {
        last[rng.index(6)] += 1;
    }
    creatures.push(last);
    rng.shuffle(&mut creatures);
    creatures
}

/// The numbers of an input.
pub fn values(creatures: &[Creature]) -> Vec<i64> {
    [&[creatures.len() as i64], creatures.as_flattened()].concat()
}

/// Nobody, one creature, every pair on three points of a line, and every pair on a square's corners.
pub fn tiny_swarms() -> Vec<Vec<Creature>> {
    let on_a_line: Vec<Creature> = (0..9).map(|n| [n / 3, 0, 0, n % 3, 0, 0]).collect();
    let on_a_square: Vec<Creature> = (0..16).map(|n| [0, n & 1, n >> 1 & 1, 0, n >> 2 & 1, n >> 3]).collect();
    let mut swarms = vec![vec![], vec![[0; 6]]];
    for flights in [on_a_line, on_a_square] {
        swarms.extend(flights.iter().flat_map(|a| flights.iter().map(|b| vec![*a, *b])));
    }
    swarms
}
