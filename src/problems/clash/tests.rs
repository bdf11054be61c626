//! Tests of `clash`.

use num_bigint::BigInt;
use num_rational::BigRational;

use super::generate::{flight, partner, values};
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
pub fn check_witness(swarm: &[Creature], witness: Witness) {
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
    let first = flight(rng, span);
    let time = (rng.int(-1..=q + 1), q);
    vec![first, partner(rng, &first, time, (span / (q + 1)).max(1))]
}

pub fn at_the_ends(rng: &mut Rng) -> Creature {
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
    let low = i64::MIN;
    let high = i64::MAX;
    let witness = try_every_pair(&[[low, 0, 0, high, 0, 0], [high, 0, 0, low + 1, 0, 0]]).unwrap();
    assert_eq!(witness.time.to_string(), "18446744073709551615/36893488147419103229");
}

#[test]
fn a_group_of_large_swarms_has_no_small_tricky_case() {
    let large = crate::model::Bound {
        group: "large".into(),
        measure: "creatures".into(),
        least: 100_000,
        most: 2_000_000,
    };
    assert_eq!(tricky::small(&mut Rng::new(b"large"), &Bounds::of_group(&[large], "large")), None);
}
