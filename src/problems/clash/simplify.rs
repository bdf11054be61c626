//! Simplifies a swarm. Whether two creatures meet depends on twelve numbers, so these must be changed together.

use super::Creature;
use super::pair::meeting_time;

/// Pairs are worked on only in a swarm of up to this many.
const FEW: usize = 6;

type Swarm = Vec<Creature>;

/// Swarms with a creature fewer, or changed in ways that tend to keep who meets whom. The largest changes come first.
pub fn simpler_swarms(swarm: &[Creature]) -> Vec<Swarm> {
    let mut simpler =
        Vec::from_iter((0..swarm.len()).map(|gone| [&swarm[..gone], &swarm[gone + 1..]].concat()));
    let ranked = ranked(swarm);
    let meetings = if swarm.len() <= FEW { meetings(swarm) } else { Vec::new() };
    simpler.extend(meetings.iter().flat_map(|&pair| made_to_meet(&ranked, pair)));
    simpler.push(ranked);
    // Seen from one of them, which then stands still.
    simpler.extend(swarm.iter().map(|observer| changed(swarm, |i, value| value.saturating_sub(observer[i]))));
    for axis in 0..3 {
        simpler.push(changed(swarm, |i, value| if i % 3 == axis { 0 } else { value }));
        simpler.push(divided(swarm, |i| i % 3 == axis));
    }
    // Scaling all the starts, or all the ends, changes only when they meet.
    simpler.extend([divided(swarm, |i| i < 3), divided(swarm, |i| i >= 3)]);
    for divisor in [1 << 16, 10, 2] {
        let scaled = changed(swarm, |_, value| value / divisor);
        simpler.extend(meetings.iter().flat_map(|&pair| made_to_meet(&scaled, pair)));
        simpler.push(scaled);
    }
    simpler.extend(meetings.iter().flat_map(|&pair| moved_together(swarm, pair)));
    simpler
}

fn changed(swarm: &[Creature], change: impl Fn(usize, i64) -> i64) -> Swarm {
    swarm.iter().map(|creature| std::array::from_fn(|i| change(i, creature[i]))).collect()
}

/// Divides the chosen columns by their greatest common divisor.
fn divided(swarm: &[Creature], is_chosen: impl Fn(usize) -> bool) -> Swarm {
    let chosen = swarm.iter().flat_map(|creature| (0..6).filter(|&i| is_chosen(i)).map(|i| creature[i]));
    let common = chosen.fold(0u64, |common, value| num_integer::gcd(common, value.unsigned_abs()));
    changed(
        swarm,
        |i, value| if is_chosen(i) { value / common.clamp(1, i64::MAX as u64) as i64 } else { value },
    )
}

/// Replaces each number by its rank in its column, which keeps every order and every tie.
fn ranked(swarm: &[Creature]) -> Swarm {
    let columns: [Vec<i64>; 6] = std::array::from_fn(|i| {
        let mut column = Vec::from_iter(swarm.iter().map(|creature| creature[i]));
        column.sort_unstable();
        column.dedup();
        column
    });
    changed(swarm, |i, value| columns[i].partition_point(|&smaller| smaller < value) as i64)
}

/// Each pair that meets, in both orders.
fn meetings(swarm: &[Creature]) -> Vec<(usize, usize)> {
    let pairs = (0..swarm.len()).flat_map(|a| (0..swarm.len()).map(move |b| (a, b)));
    pairs.filter(|&(a, b)| a != b && meeting_time(&swarm[a], &swarm[b]).is_some()).collect()
}

/// Moves the end or the start of `b` so that it meets `a` half way, or a third of the way.
fn made_to_meet(swarm: &[Creature], (a, b): (usize, usize)) -> Vec<Swarm> {
    let moved = |(kept, moved, stretch): (usize, usize, i64)| {
        let mut swarm = swarm.to_vec();
        for axis in 0..3 {
            let apart = swarm[b][kept + axis].saturating_sub(swarm[a][kept + axis]);
            swarm[b][moved + axis] = swarm[a][moved + axis].saturating_sub(apart.saturating_mul(stretch));
        }
        swarm
    };
    [(0, 3, 1), (3, 0, 1), (0, 3, 2), (3, 0, 2)].map(moved).into()
}

/// Moves one column of both creatures towards zero by the same amount, so that they still meet.
fn moved_together(swarm: &[Creature], (a, b): (usize, usize)) -> Vec<Swarm> {
    let moves = [1, 2, 8].into_iter().flat_map(|share| (0..6).map(move |i| (i, swarm[a][i] / share)));
    let moved = |(i, by): (usize, i64)| {
        let mut swarm = swarm.to_vec();
        swarm[a][i] -= by;
        swarm[b][i] = swarm[b][i].saturating_sub(by);
        swarm
    };
    moves.map(moved).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::super::{Clash, creatures, generate};
    use super::*;
    use crate::problems::{Instance, Rng};

    fn neighbours_meet(swarm: &[Creature]) -> bool {
        swarm.windows(2).any(|pair| meeting_time(&pair[0], &pair[1]).is_some())
    }

    fn sorted_by<K: Ord>(swarm: &[Creature], key: fn(&Creature) -> K) -> Swarm {
        let mut sorted = swarm.to_vec();
        sorted.sort_by_key(key);
        sorted
    }

    #[test]
    fn an_input_that_needs_three_creatures_ends_with_single_digits() {
        let faults: [fn(&[Creature]) -> bool; 5] = [
            neighbours_meet,
            |swarm| neighbours_meet(&sorted_by(swarm, |creature| *creature)),
            |swarm| neighbours_meet(&sorted_by(swarm, |creature| creature[5])),
            |swarm| swarm[1..].iter().any(|other| meeting_time(&swarm[0], other).is_some()),
            |swarm| swarm.len() < 3 && neighbours_meet(swarm),
        ];
        let mut rng = Rng::new(b"three creatures");
        for finds_a_clash in faults.iter().cycle().take(150) {
            let misses = |swarm: &[Creature]| !meetings(swarm).is_empty() && !finds_a_clash(swarm);
            let swarm =
                std::iter::repeat_with(|| generate::small_swarm(&mut rng)).find(|swarm| misses(swarm));
            let first = Instance { problem: &Clash, values: generate::values(&swarm.unwrap()) };
            let runs = Cell::new(0);
            let shrunk = first.shrunk(|simpler| {
                runs.set(runs.get() + 1);
                misses(creatures(&simpler.values))
            });
            assert!(
                shrunk.values[0] == 3 && shrunk.values.iter().all(|value| value.abs() < 10),
                "{:?}",
                shrunk.values
            );
            assert!(runs.get() < 1500, "{} runs", runs.get());
        }
    }
}
