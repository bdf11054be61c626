use num_bigint::BigInt;
use num_rational::BigRational;

use super::generate::{flight, partner, values};
use super::search::Tuning;
use super::*;

/// Solves `a(t) = b(t)` on one axis in big fractions, then checks the positions on all three.
fn slow_meeting_time(a: &Creature, b: &Creature) -> Option<BigRational> {
    let big = |value: i64| BigRational::from_integer(BigInt::from(value));
    let velocity = |c: &Creature, axis: usize| big(c[axis + 3]) - big(c[axis]);
    let position = |c: &Creature, axis: usize, t: &BigRational| big(c[axis]) + velocity(c, axis) * t;
    let t = (0..3)
        .find(|&axis| velocity(a, axis) != velocity(b, axis))
        .map_or(big(0), |axis| (big(b[axis]) - big(a[axis])) / (velocity(a, axis) - velocity(b, axis)));
    let together =
        (big(0)..=big(1)).contains(&t) && (0..3).all(|axis| position(a, axis, &t) == position(b, axis, &t));
    together.then_some(t)
}

#[track_caller]
fn check_witness(swarm: &[Creature], witness: Witness) {
    let t =
        slow_meeting_time(&swarm[witness.first as usize - 1], &swarm[witness.second as usize - 1]).unwrap();
    assert!(witness.first < witness.second);
    assert_eq!(witness.time.to_string(), format!("{}/{}", t.numer(), t.denom()), "{swarm:?}");
}

/// Holds the solver to big fractions on many swarms, which must include both answers.
#[track_caller]
fn check_against_fractions(seed: &str, mut make: impl FnMut(&mut Rng) -> Vec<Creature>) {
    let mut rng = Rng::new(seed.as_bytes());
    let mut clashes = 0;
    for _ in 0..1000 {
        let swarm = make(&mut rng);
        let meets =
            (0..swarm.len()).any(|a| (0..a).any(|b| slow_meeting_time(&swarm[a], &swarm[b]).is_some()));
        let solution = Clash.solve(&values(&swarm), &Cancel::default());
        assert_eq!(solution.answer, if meets { CLASH } else { SAFE }, "{swarm:?}");
        assert_eq!(solution.witness.inspect(|&witness| check_witness(&swarm, witness)).is_some(), meets);
        clashes += usize::from(meets);
    }
    assert!((50..=950).contains(&clashes), "{clashes} of 1000 swarms clash");
}

fn planted_pair(rng: &mut Rng, span: i64) -> Vec<Creature> {
    let most = rng.pick(&[4, 1000, span.isqrt()]);
    let q = rng.int(1..=most);
    let (first, time) = (flight(rng, span), (rng.int(-1..=q + 1), q));
    vec![first, partner(rng, &first, time, (span / (q + 1)).max(1))]
}

fn at_the_ends(rng: &mut Rng) -> Creature {
    [(); 6].map(|()| rng.pick(&[i64::MIN, i64::MIN + 1, -1, 0, i64::MAX - 1, i64::MAX]))
}

#[test]
fn tiny_crowded_grids_agree_with_big_fractions() {
    check_against_fractions("crowded", |rng| (0..rng.int(0..=5)).map(|_| flight(rng, 1)).collect());
}

#[test]
fn planted_meetings_agree_with_big_fractions() {
    check_against_fractions("planted", |rng| planted_pair(rng, i64::MAX / 2));
}

#[test]
fn misses_by_one_agree_with_big_fractions() {
    check_against_fractions("misses", |rng| {
        let span = rng.pick(&[1000, 1 << 31, i64::MAX / 2 - 1]);
        let mut pair = planted_pair(rng, span);
        pair[1][rng.index(6)] += rng.int(-1..=1);
        pair
    });
}

#[test]
fn the_ends_of_the_range_agree_with_big_fractions() {
    check_against_fractions("ends", |rng| (0..5).map(|_| at_the_ends(rng)).collect());
}

#[test]
fn a_time_may_need_65_bits() {
    let (low, high) = (i64::MIN, i64::MAX);
    let witness = try_every_pair(&[[low, 0, 0, high, 0, 0], [high, 0, 0, low + 1, 0, 0]]).unwrap();
    assert_eq!(witness.time.to_string(), "18446744073709551615/36893488147419103229");
}

/// One creature of a swarm that is awkward for the search.
fn degenerate(rng: &mut Rng, shape: usize) -> Creature {
    let [a, b, c, d, e, f] = flight(rng, 3000);
    match shape {
        0 => [a, b, c, d, e, f].map(|value| value / 150),
        1 => [a / 20, b / 20, a / 20 + b / 20, d / 20, e / 20, d / 20 + e / 20],
        2 => [a, -2 * a, 3 * a, a + b / 200, -2 * (a + b / 200), 3 * (a + b / 200)],
        3 => [a, b, c, d, e, f].map(|value| value / 100 * 223_092_870),
        4 => [a, b, c, d, e, f].map(|value| value / 100 * 32_749 * (1 << 32)),
        5 => [256 * a, 0, 0, -256 * a, 256 * a, 5],
        6 => [a, b, c, 2 * a, 2 * b, 2 * c],
        _ => {
            let ends = at_the_ends(rng);
            std::array::from_fn(|i| ends[i].saturating_add(rng.int(-9..=9)))
        }
    }
}

#[test]
fn the_search_agrees_with_every_pair_on_degenerate_swarms() {
    let mut rng = Rng::new(b"search");
    let (mut clashes, rounds) = (0, 400);
    for _ in 0..rounds {
        let shapes = [rng.index(8), rng.index(8)];
        let mut swarm: Vec<Creature> = Vec::new();
        for _ in 0..rng.int(2..=60) {
            let shape = rng.pick(&shapes);
            swarm.push(degenerate(&mut rng, shape));
        }
        // Thin the swarm until it is safe, so that a planted pair is the only one to find.
        while let Some(witness) = try_every_pair(&swarm) {
            swarm.remove(witness.second as usize - 1);
        }
        if rng.coin() {
            let (other, q) =
                (rng.pick(&swarm).map(|value| value.clamp(-(1 << 62), 1 << 62)), rng.int(1..=40));
            let (time, scale) = ((rng.int(0..=q), q), rng.pick(&[1, 210, 1 << 32]));
            let offset = partner(&mut rng, &[0; 6], time, 3);
            swarm.push(std::array::from_fn(|i| other[i] + offset[i] * scale));
        }
        rng.shuffle(&mut swarm);
        let tuning =
            Tuning { leaf: rng.pick(&[4, 8, 16, 100]), bucket: rng.pick(&[1, 20]), reversals: rng.index(3) };
        let found = search::find(&swarm, tuning, &Cancel::default());
        assert_eq!(found.is_some(), try_every_pair(&swarm).is_some(), "{swarm:?}");
        assert_eq!(found, search::find(&swarm, tuning, &Cancel::default()));
        clashes += found.map(|witness| check_witness(&swarm, witness)).iter().count();
    }
    assert!((rounds / 4..rounds * 3 / 4).contains(&clashes), "{clashes} swarms clash");
}
