//! `clash`: whether any two creatures in straight flight meet.

mod generate;
mod mistakes;
mod pair;
mod search;
mod simplify;
mod suites;
#[cfg(test)]
mod tests;
mod tricky;

use super::{
    Bounds, Cancel, Flaw, InputLikeness, InputMeasure, MOST_CREATURES, Problem, ProblemDefinition, Rng,
    Shape, Solution, Statement,
};
use crate::model::text::count;
use crate::model::{Answer, ProblemId, Witness};

pub const CLASH: Answer = Answer("CLASH");
pub const SAFE: Answer = Answer("SAFE");

/// Up to this many creatures, trying every pair is as quick as anything.
const FEW: usize = 200;

/// `x y z` at the start, then at the destination.
pub type Creature = [i64; 6];

static DEFINITION: ProblemDefinition = ProblemDefinition {
    id: ProblemId("clash"),
    words: &[CLASH, SAFE],
    statement: Statement {
        title: "Creatures in flight",
        text: include_str!("statement.md"),
        time_limit_ms: 2000,
        uses_files: false,
    },
    measures: &[&CREATURES, &SPACE[0], &SPACE[1], &SPACE[2], &SHARED_ENDS],
    mistakes: &mistakes::MISTAKES,
    suites: &suites::BUILT_IN,
};

static CREATURES: InputMeasure = InputMeasure {
    name: "creatures",
    widest: 0..=MOST_CREATURES,
    small: 0..=3,
    of: |values| vec![values[0]],
};
static SPACE: [InputMeasure; 3] = [axis::<0>("x"), axis::<1>("y"), axis::<2>("z")];
static SHARED_ENDS: InputMeasure = InputMeasure {
    name: "pairs that meet only on arrival",
    widest: 0..=i64::MAX,
    small: 0..=i64::MAX,
    of: |values| {
        let mut flights: Vec<_> =
            creatures(values).iter().map(|flight| (&flight[3..], &flight[..3])).collect();
        flights.sort_unstable();
        flights.dedup();
        vec![flights.chunk_by(|a, b| a.0 == b.0).map(|same| same.len() as i64).map(|n| n * (n - 1) / 2).sum()]
    },
};

const fn axis<const AXIS: usize>(name: &'static str) -> InputMeasure {
    InputMeasure {
        name,
        widest: i64::MIN..=i64::MAX,
        small: -9..=9,
        of: |values| values.iter().copied().skip(1 + AXIS).step_by(3).collect(),
    }
}

/// The problem `clash`.
pub struct Clash;

fn creatures(values: &[i64]) -> &[Creature] {
    values[1..].as_chunks().0
}

/// The witness for two creatures, counted from 0, if they meet.
fn witness(creatures: &[Creature], a: u32, b: u32) -> Option<Witness> {
    let time = pair::meeting_time(&creatures[a as usize], &creatures[b as usize])?;
    Some(Witness { first: a.min(b) + 1, second: a.max(b) + 1, time })
}

/// The first pair that meets, in the order of the input.
pub fn try_every_pair(creatures: &[Creature]) -> Option<Witness> {
    let n = creatures.len() as u32;
    (0..n).find_map(|a| (a + 1..n).find_map(|b| witness(creatures, a, b)))
}

impl Problem for Clash {
    fn definition(&self) -> &'static ProblemDefinition {
        &DEFINITION
    }

    fn likeness(&self, shape: Shape) -> InputLikeness {
        if 1 + 6 * i128::from(shape.first_value) == shape.total as i128 {
            InputLikeness::Exact
        } else if shape.first_row_length == 1 {
            InputLikeness::Broken
        } else {
            InputLikeness::Unlike
        }
    }

    fn row_length(&self, row: usize) -> usize {
        if row == 0 { 1 } else { 6 }
    }

    fn validate(&self, _values: &[i64], shape: Shape) -> Result<(), Flaw> {
        let n = shape.first_value;
        if !(0..=MOST_CREATURES).contains(&n) {
            let cause =
                format!("expected a number of creatures from 0 to the limit of {MOST_CREATURES}, found {n}");
            return Err(Flaw { number: Some(0), cause });
        }
        let needed = 6 * n as usize;
        let found = shape.total - 1;
        if found == needed {
            return Ok(());
        }
        let announces = format!("line {} announces {}", shape.first_line, count(n, "creature"));
        let follow = |n: usize| if n == 1 { "1 follows".to_owned() } else { format!("{n} follow") };
        let cause = match found % 6 {
            0 => format!("{announces}, but {}", follow(found / 6)),
            _ if n == 1 => format!("{announces}, which takes 6 numbers, but {}", follow(found)),
            _ => format!("{announces}, which take {needed} numbers, but {}", follow(found)),
        };
        Err(Flaw { number: None, cause })
    }

    fn solve(&self, values: &[i64], cancel: &Cancel) -> Solution {
        let witness = match creatures(values) {
            few if few.len() <= FEW => try_every_pair(few),
            many => search::find(many, cancel),
        };
        Solution { answer: if witness.is_some() { CLASH } else { SAFE }, witness }
    }

    fn explain(&self, values: &[i64], solution: &Solution) -> String {
        match (solution.witness, values[0]) {
            (Some(witness), _) => witness.to_string(),
            (None, ..2) => "there are fewer than two creatures".into(),
            (None, n) => format!("no two of the {n} creatures share a point at any time from 0 to 1"),
        }
    }

    fn generate(&self, rng: &mut Rng) -> Vec<i64> {
        generate::values(&generate::small_swarm(rng))
    }

    fn tricky(&self, rng: &mut Rng, bounds: &Bounds) -> Option<Vec<i64>> {
        tricky::small(rng, bounds)
    }

    fn tiny_inputs(&self) -> Vec<Vec<i64>> {
        generate::tiny_swarms().iter().map(|swarm| generate::values(swarm)).collect()
    }

    fn simplified(&self, values: &[i64]) -> Vec<Vec<i64>> {
        simplify::simpler_swarms(creatures(values)).iter().map(|swarm| generate::values(swarm)).collect()
    }
}
