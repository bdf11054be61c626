//! `snap`: two dragons play tag on a grid. `docs/problems.md` says why parity decides it.

mod generate;
mod mistakes;
mod suites;
#[cfg(test)]
mod tests;

use super::{
    Bounds, Cancel, Flaw, InputLikeness, InputMeasure, Problem, ProblemDefinition, Rng, Shape, Solution,
    Statement,
};
use crate::model::{Answer, ProblemId};

pub const ROSE: Answer = Answer("ROSE");
pub const SCARLET: Answer = Answer("SCARLET");
pub const DRAW: Answer = Answer("DRAW");

const LONGEST_SIDE: i64 = 1_000_000_000;

static DEFINITION: ProblemDefinition = ProblemDefinition {
    id: ProblemId("snap"),
    words: &[ROSE, SCARLET, DRAW],
    statement: Statement {
        title: "Snap Dragons II",
        text: include_str!("statement.md"),
        time_limit_ms: 1000,
        uses_files: true,
    },
    measures: &[&ROWS, &COLUMNS],
    mistakes: &mistakes::MISTAKES,
    suites: &suites::BUILT_IN,
};

static ROWS: InputMeasure =
    InputMeasure { name: "rows", widest: 1..=LONGEST_SIDE, small: 1..=9, of: |values| vec![values[0]] };
static COLUMNS: InputMeasure =
    InputMeasure { name: "columns", widest: 1..=LONGEST_SIDE, small: 1..=9, of: |values| vec![values[1]] };

/// The problem `snap`.
pub struct Snap;

/// The Manhattan distance between the dragons. An input is the grid's size, Rose's square and Scarlet's square.
fn distance(values: &[i64]) -> i64 {
    (values[2] - values[4]).abs() + (values[3] - values[5]).abs()
}

impl Problem for Snap {
    fn definition(&self) -> &'static ProblemDefinition {
        &DEFINITION
    }

    fn likeness(&self, shape: Shape) -> InputLikeness {
        let starts_with_a_count = shape.first_row_length == 1;
        match shape.total {
            6 if !(starts_with_a_count && shape.rows == 2) => InputLikeness::Exact,
            _ if starts_with_a_count => InputLikeness::Unlike,
            _ => InputLikeness::Broken,
        }
    }

    fn row_length(&self, _row: usize) -> usize {
        6
    }

    fn validate(&self, values: &[i64], shape: Shape) -> Result<(), Flaw> {
        let &[rows, columns, rose_row, rose_column, scarlet_row, scarlet_column] = values else {
            let mut cause = format!("expected the 6 numbers of a snap case, found {}", shape.total);
            if shape.total >= 12 && shape.first_row_length > 1 {
                cause += "; a clash case starts with a line that counts its creatures";
            }
            return Err(Flaw { number: None, cause });
        };
        let bounds = [
            ("the number of rows", LONGEST_SIDE),
            ("the number of columns", LONGEST_SIDE),
            ("Rose's row", rows),
            ("Rose's column", columns),
            ("Scarlet's row", rows),
            ("Scarlet's column", columns),
        ];
        for (index, (value, (what, most))) in values.iter().zip(bounds).enumerate() {
            if !(1..=most).contains(value) {
                let cause = format!("expected {what}, from 1 to {most}, found {value}");
                return Err(Flaw { number: Some(index), cause });
            }
        }
        if (rose_row, rose_column) == (scarlet_row, scarlet_column) {
            let cause = format!(
                "both dragons are on row {rose_row}, column {rose_column}; they must start on different squares"
            );
            return Err(Flaw { number: Some(4), cause });
        }
        Ok(())
    }

    fn solve(&self, values: &[i64], _cancel: &Cancel) -> Solution {
        let answer = if distance(values) % 2 == 1 { ROSE } else { SCARLET };
        Solution { answer, witness: None }
    }

    fn explain(&self, values: &[i64], solution: &Solution) -> String {
        let (parity, winner) = if solution.answer == ROSE { ("odd", "Rose") } else { ("even", "Scarlet") };
        format!("the Manhattan distance is {}, which is {parity}, so {winner} wins", distance(values))
    }

    fn generate(&self, rng: &mut Rng) -> Vec<i64> {
        let longest = rng.pick(&[3, 10, 100, LONGEST_SIDE]);
        generate::random_game(rng, 1..=longest, 1..=longest)
    }

    fn tricky(&self, rng: &mut Rng, bounds: &Bounds) -> Option<Vec<i64>> {
        generate::tricky(rng, bounds)
    }

    fn tiny_inputs(&self) -> Vec<Vec<i64>> {
        (1..=3)
            .flat_map(|rows| (1..=3).flat_map(move |columns| generate::every_game(rows, columns)))
            .collect()
    }

    fn simplified(&self, values: &[i64]) -> Vec<Vec<i64>> {
        let mut simpler = Vec::new();
        for axis in [0, 1] {
            let rose = values[2 + axis];
            let scarlet = values[4 + axis];
            let near = rose.min(scarlet);
            let far = rose.max(scarlet);
            // The grid ends at the further dragon. Both move to the edge, or the gap closes by an even amount.
            for (shift, closer) in [
                (near - 1, 0),
                ((near - 1) & !1, 0),
                (0, (far - near) & !1),
                (0, (far - near - 1).max(0) & !1),
                (0, 0),
            ] {
                let moved = |at: i64| at - shift - if at == far { closer } else { 0 };
                let mut game = values.to_vec();
                game[axis] = moved(far);
                game[2 + axis] = moved(rose);
                game[4 + axis] = moved(scarlet);
                simpler.push(game);
            }
        }
        simpler
    }
}
