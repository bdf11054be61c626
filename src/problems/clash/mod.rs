//! `clash`: whether any two creatures in straight flight meet.

mod generate;
mod kernel;
mod pair;
mod search;
#[cfg(test)]
mod tests;

use super::{Cancel, Flaw, Likeness, Problem, Rng, Shape, Solution};
use crate::model::text::count;
use crate::model::{Answer, ProblemId, Witness};

pub const CLASH: Answer = Answer("CLASH");
pub const SAFE: Answer = Answer("SAFE");

pub const MOST_CREATURES: i64 = 2_000_000;

/// Up to this many creatures, trying every pair is as quick as anything.
const FEW: usize = 200;

/// `x y z` at the start, then at the destination.
pub type Creature = [i64; 6];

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
    fn id(&self) -> ProblemId {
        ProblemId("clash")
    }

    fn words(&self) -> &'static [Answer] {
        &[CLASH, SAFE]
    }

    fn likeness(&self, shape: Shape) -> Likeness {
        if 1 + 6 * i128::from(shape.first_value) == shape.total as i128 {
            Likeness::Exact
        } else if shape.first_row_length == 1 {
            Likeness::Broken
        } else {
            Likeness::Unlike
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
        let (needed, found) = (6 * n as usize, shape.total - 1);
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
            many => search::find(many, search::Tuning::default(), cancel),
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
}
