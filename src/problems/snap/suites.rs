//! The built-in suite, with the olympiad's four subtasks.

use super::generate::{every_game, random_game};
use super::{COLUMNS, LONGEST_SIDE, ROWS, distance};
use crate::problems::{Bounds, BuiltIn, Rng, Subtask};

pub static BUILT_IN: [BuiltIn; 1] = [BuiltIn {
    name: "snap",
    samples: &[&[2, 3, 1, 1, 2, 3], &[5, 1, 2, 1, 4, 1], &[15, 15, 3, 5, 12, 13]],
    subtasks: &[
        Subtask { points: 25, bounds: &[("rows", 2, 2), ("columns", 2, 2)], cases: |_, _| every_game(2, 2) },
        Subtask { points: 25, bounds: &[("rows", 1, 100), ("columns", 1, 1)], cases: spread },
        Subtask { points: 40, bounds: &[("rows", 1, 100), ("columns", 1, 100)], cases: spread },
        Subtask {
            points: 10,
            bounds: &[("rows", 1, LONGEST_SIDE), ("columns", 1, LONGEST_SIDE)],
            cases: spread,
        },
    ],
}];

/// The corners of the largest grid, the narrowest grids, and each winner from each direction.
fn spread(rng: &mut Rng, bounds: &Bounds) -> Vec<Vec<i64>> {
    let rows = *bounds.range(&ROWS).end();
    let columns = *bounds.range(&COLUMNS).end();
    let mut cases = vec![
        vec![rows, columns, 1, 1, rows, columns],
        vec![rows, columns, rows, columns, rows - 1, columns],
        vec![2, 1, 2, 1, 1, 1],
    ];
    if columns > 1 {
        cases.push(vec![1, columns, 1, columns, 1, 2]);
    }
    let mut kinds = Vec::new();
    for _ in 0..400 {
        let game = random_game(rng, rows / 2..=rows, (columns + 1) / 2..=columns);
        let kind = (distance(&game) % 2, game[2] < game[4], game[3] < game[5]);
        if !kinds.contains(&kind) && !cases.contains(&game) {
            kinds.push(kind);
            cases.push(game);
        }
    }
    cases
}
