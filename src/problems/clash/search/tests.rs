//! Tests of the search.

use super::modulus::{Modulus, is_prime};
use super::sketch::{FILTER_PRIMES, scramble};
use super::*;
use crate::problems::clash::generate::{flight, partner};
use crate::problems::clash::tests::{at_the_ends, check_witness};
use crate::problems::clash::try_every_pair;

const SHAPES: usize = 10;

/// One creature of a swarm that is awkward for the search.
fn degenerate(rng: &mut Rng, shape: usize, span: i64) -> Creature {
    let [a, b, c, d, e, f] = flight(rng, span);
    match shape {
        0 => [a, b, c, d, e, f].map(|value| value / 150),
        1 => [a / 20, b / 20, a / 20 + b / 20, d / 20, e / 20, d / 20 + e / 20],
        2 => [a, -2 * a, 3 * a, a + b / 200, -2 * (a + b / 200), 3 * (a + b / 200)],
        3 => [a, b, c, d, e, f].map(|value| value / 100 * 223_092_870),
        4 => [a, b, c, d, e, f].map(|value| value / 100 * (251 << 32)),
        5 => [256 * a, 0, 0, -256 * a, 256 * a, 5],
        6 => [a, b, c, 2 * a, 2 * b, 2 * c],
        7 => [0, 0, a, 0, b / 1000, d],
        8 => [30 * a + b % 2, 30 * b, 0, 30 * d, 30 * e, 0],
        _ => at_the_ends(rng).map(|end| end.saturating_add(rng.int(-9..=9))),
    }
}

/// A mix of two shapes, thinned until it is safe.
fn safe_swarm(rng: &mut Rng, most: i64, span: i64) -> Vec<Creature> {
    let shapes = [rng.index(SHAPES), rng.index(SHAPES)];
    let mut swarm: Vec<Creature> = Vec::new();
    for _ in 0..rng.int(most / 30..=most) {
        let shape = rng.pick(&shapes);
        let new = degenerate(rng, shape, span);
        if swarm.iter().all(|old| try_every_pair(&[*old, new]).is_none()) {
            swarm.push(new);
        }
    }
    swarm
}

/// Adds a creature that meets another. The two are often of one class, for the small primes.
fn plant(rng: &mut Rng, swarm: &mut Vec<Creature>) {
    let other = rng.pick(swarm);
    let q = rng.int(1..=300);
    let time = (rng.int(0..=q), q);
    let scale = rng.pick(&[1, 6, 210, 1 << 32]);
    let offset = partner(rng, &[0; 6], time, 3);
    swarm.push(std::array::from_fn(|i| other[i].saturating_add(offset[i] * scale)));
    rng.shuffle(swarm);
}

/// Splits even a handful of creatures, up to three deep, and ends with either way of pairing them.
fn whimsical(search: &CollisionSearch, set: &[Sketch], used: UsedPrimes) -> SearchPlan {
    let whim = scramble(search.salt ^ u64::from(set[0].end) << 32 ^ set.len() as u64) as usize;
    let small: Vec<u8> = used.others().take_while(|&prime| prime < 12).collect();
    match whim % 8 {
        0 => SearchPlan::EveryPair,
        1.. if small.len() < 3 || whim % 8 == 1 => SearchPlan::ReversedPairs,
        _ => SearchPlan::Split(small[whim / 8 % small.len()]),
    }
}

/// Every kernel must agree with the plain loop, and give the same witness. Gives whether there is one.
#[track_caller]
fn check(swarm: &[Creature], planner: Planner) -> bool {
    let found: Vec<_> =
        Kernel::available().map(|kernel| find_with(swarm, kernel, planner, &Cancel::default())).collect();
    assert_eq!(found[0].is_some(), try_every_pair(swarm).is_some(), "{swarm:?}");
    assert!(found.iter().all(|witness| *witness == found[0]), "{found:?} for {swarm:?}");
    found[0].inspect(|&witness| check_witness(swarm, witness)).is_some()
}

#[track_caller]
fn check_many(seed: &str, rounds: usize, most: i64, planner: Planner) {
    let mut rng = Rng::new(seed.as_bytes());
    let mut clashes = 0;
    for _ in 0..rounds {
        let mut swarm = safe_swarm(&mut rng, most, 3000);
        if rng.index(4) > 0 {
            plant(&mut rng, &mut swarm);
        }
        clashes += usize::from(check(&swarm, planner));
    }
    assert!((rounds / 2..rounds).contains(&clashes), "{clashes} of {rounds} swarms clash");
}

#[test]
fn the_filter_alone_agrees_with_the_plain_loop() {
    check_many("filter", 300, 60, |_, _, _| SearchPlan::EveryPair);
}

#[test]
fn reversed_pairs_agree_with_the_plain_loop() {
    check_many("reversed", 300, 150, |_, _, _| SearchPlan::ReversedPairs);
}

#[test]
fn nested_splits_agree_with_the_plain_loop() {
    check_many("splits", 400, 60, whimsical);
}

#[test]
fn a_split_by_the_largest_prime_agrees_with_the_plain_loop() {
    let once: Planner = |_, _, used| {
        used.others().find(|&prime| prime == 251).map_or(SearchPlan::EveryPair, SearchPlan::Split)
    };
    let mut rng = Rng::new(b"largest");
    // This time has the highest ratio, and this end the highest residue, so the sums are the largest.
    let mut one = flight(&mut rng, 1 << 60);
    one[3..].fill(i64::MIN + 250 + 251 * (1 << 55));
    let mut swarm = safe_swarm(&mut rng, 60, 3000);
    swarm.extend([one, partner(&mut rng, &one, (250, 251), 1000)]);
    let found = find_with(&swarm, Kernel::best(), once, &Cancel::default());
    assert_eq!(found, Some(try_every_pair(&swarm).unwrap()));
}

/// Large enough for the true planner and for work to be shared, and safe by its shape.
fn comb_and_bursts(rng: &mut Rng) -> Vec<Creature> {
    let tooth = |i: i64| [256 * i, 0, -9, -256 * i, 256 * i, -5];
    let spark = |i: i64| {
        let [x, y, ..] = flight(rng, 1 << 40);
        let pace = 2 + i % 3;
        [x, y, pace, pace * x, pace * y, pace]
    };
    (0..3000).map(tooth).chain((0..3000).map(spark)).collect()
}

#[test]
fn the_witness_is_the_same_on_any_number_of_threads() {
    let mut rng = Rng::new(b"threads");
    let mut swarm = comb_and_bursts(&mut rng);
    let on = |threads, swarm: &[Creature], planner: Planner| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| find_with(swarm, Kernel::best(), planner, &Cancel::default()))
    };
    assert_eq!(on(3, &swarm, plan::cheapest), None);
    for q in 1000..1020 {
        let one = flight(&mut rng, 1 << 40);
        swarm.extend([one, partner(&mut rng, &one, (7, q), 1000)]);
    }
    rng.shuffle(&mut swarm);
    for planner in [plan::cheapest as Planner, |_, _, _| SearchPlan::EveryPair] {
        let witness = on(1, &swarm, planner).unwrap();
        check_witness(&swarm, witness);
        assert_eq!([2, 7].map(|threads| on(threads, &swarm, planner)), [Some(witness); 2]);
    }
}

#[test]
fn a_cancelled_search_plans_nothing_more() {
    let swarm = comb_and_bursts(&mut Rng::new(b"cancel"));
    let cancel_at_once: Planner = |search, _, _| {
        assert!(!search.cancel.is_set(), "a bucket was searched after the cancel");
        search.cancel.set();
        SearchPlan::Split(5)
    };
    assert_eq!(find_with(&swarm, Kernel::best(), cancel_at_once, &Cancel::default()), None);
}

#[test]
fn residues_and_divisibility_are_exact() {
    let mut rng = Rng::new(b"residues");
    for prime in (2..=251).chain(FILTER_PRIMES).filter(|&number| is_prime(number as u64)) {
        let modulus = Modulus::new(prime as u64);
        let m = prime as u64;
        for number in [0, m - 1, m, u64::MAX / m * m, u64::MAX, rng.int(i64::MIN..=i64::MAX) as u64] {
            assert_eq!(modulus.reduce(number), number % m);
        }
        let filter = PairFilter::new(prime as i32, Kernel::best());
        let most = 2 * (prime - 1) * (prime - 1);
        for near in [0, most / prime * prime, -most / prime * prime, rng.int(-prime..=prime) * prime] {
            for number in (near - 2..=near + 2).filter(|_| prime > 2) {
                assert_eq!(filter.divides(number as i32), number % prime == 0, "{number} by {prime}");
            }
        }
    }
}
