//! The built-in suites.
//!
//! `clash` keeps coordinates within 100 of the origin. Two different candidate times are then at
//! least 1/400² apart, so any tolerance up to 10⁻⁶ tells them apart, whatever the seed.

use super::tricky::TrickyKind::{self, *};
use super::tricky::largest;
use crate::problems::{Bounds, BuiltIn, Rng, Subtask};

const SAMPLES: &[&[i64]] = &[
    &[3, 0, 0, 0, 10, 0, 0, 0, 0, 0, 5, 5, 0, 0, 0, 0, 0, 10, 10],
    // The paths cross, at different times.
    &[2, 0, 0, 0, 10, 0, 0, 5, -1, 0, 5, 9, 0],
    // A shared destination.
    &[2, 0, 0, 0, 4, 4, 4, 9, 1, 2, 4, 4, 4],
];

/// A bound: the measure's name, and its least and greatest value.
type Stated = (&'static str, i64, i64);

const NO_SHARED_END: Stated = ("pairs that meet only on arrival", 0, 0);
const BILLION: i64 = 1_000_000_000;

const fn cube(creatures: i64, reach: i64) -> [Stated; 4] {
    [("creatures", 1, creatures), ("x", -reach, reach), ("y", -reach, reach), ("z", -reach, reach)]
}

/// Bounds within which a program that uses floating point can be right.
const fn fair(creatures: i64) -> [Stated; 5] {
    let [creatures, x, y, z] = cube(creatures, 100);
    [creatures, x, y, z, NO_SHARED_END]
}

const ON_A_LINE: &[Stated] =
    &[("creatures", 1, 2), ("x", -100, 100), ("y", 0, 0), ("z", 0, 0), NO_SHARED_END];

pub static BUILT_IN: [BuiltIn; 2] = [
    BuiltIn {
        name: "clash",
        samples: SAMPLES,
        subtasks: &[
            Subtask { points: 15, bounds: ON_A_LINE, cases: on_a_line },
            Subtask { points: 30, bounds: &fair(2), cases: pairs },
            Subtask { points: 25, bounds: &fair(10), cases: crowds },
            Subtask { points: 30, bounds: &fair(200), cases: crowds },
        ],
    },
    BuiltIn {
        name: "clash-exact",
        samples: SAMPLES,
        subtasks: &[
            Subtask { points: 30, bounds: &fair(200), cases: crowds },
            Subtask {
                points: 10,
                bounds: &cube(10, 100),
                cases: |rng, bounds| of_kinds(&[MeetsAtArrival, MeetsAtArrival], rng, bounds),
            },
            Subtask { points: 30, bounds: &cube(10, BILLION), cases: near_misses },
            Subtask { points: 30, bounds: &[("creatures", 1, 10)], cases: near_misses },
        ],
    },
];

fn of_kinds(kinds: &[TrickyKind], rng: &mut Rng, bounds: &Bounds) -> Vec<Vec<i64>> {
    kinds.iter().filter_map(|&kind| largest(kind, rng, bounds)).collect()
}

fn on_a_line(rng: &mut Rng, bounds: &Bounds) -> Vec<Vec<i64>> {
    let mut cases = of_kinds(&[Meets, Meets, WouldMeetOutside], rng, bounds);
    cases.push(vec![1, rng.int(-100..=100), 0, 0, rng.int(-100..=100), 0, 0]);
    cases
}

fn pairs(rng: &mut Rng, bounds: &Bounds) -> Vec<Vec<i64>> {
    let mut cases = of_kinds(&[Meets, Meets, Meets, MissesByOne, NearlySameTime, PathsCross], rng, bounds);
    let [x, y, z] = [(); 3].map(|()| rng.int(-50..=50));
    // One stands still in the other's way; two stand on one point; two stand apart.
    cases.push(vec![2, x, y, z, x, y, z, x - 10, y + 20, z - 30, x + 3, y - 6, z + 9]);
    cases.push([&[2][..], &[x, y, z].repeat(4)].concat());
    cases.push(vec![2, x, y, z, x, y, z, x, y, z + 1, x, y, z + 1]);
    cases
}

fn crowds(rng: &mut Rng, bounds: &Bounds) -> Vec<Vec<i64>> {
    of_kinds(&[Meets, Meets, MissesByOne, Unrelated], rng, bounds)
}

fn near_misses(rng: &mut Rng, bounds: &Bounds) -> Vec<Vec<i64>> {
    of_kinds(
        &[Meets, Meets, Meets, MissesByOne, MissesByOne, NearlySameTime, NearlySameTime, WrapsToZero],
        rng,
        bounds,
    )
}
