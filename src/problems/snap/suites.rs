//! The built-in suite, with the olympiad's four subtasks, and the cases that it is made from.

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

pub fn every_game(rows: i64, columns: i64) -> Vec<Vec<i64>> {
    let squares = || (1..=rows).flat_map(|row| (1..=columns).map(move |column| [row, column]));
    let pairs = squares().flat_map(|rose| squares().map(move |scarlet| (rose, scarlet)));
    pairs
        .filter(|(rose, scarlet)| rose != scarlet)
        .map(|(rose, scarlet)| [[rows, columns], rose, scarlet].concat())
        .collect()
}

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
        let game = super::random_game(rng, rows / 2..=rows, (columns + 1) / 2..=columns);
        let kind = (distance(&game) % 2, game[2] < game[4], game[3] < game[5]);
        if !kinds.contains(&kind) && !cases.contains(&game) {
            kinds.push(kind);
            cases.push(game);
        }
    }
    cases
}

/// Favours tiny and huge grids, edges, and dragons that are close.
pub fn tricky(rng: &mut Rng, bounds: &Bounds) -> Option<Vec<i64>> {
    let style = rng.index(4);
    let mut side = |measure| {
        let (least, most) = Some(bounds.range(measure)).filter(|range| !range.is_empty())?.into_inner();
        Some(match style {
            0 => rng.int(least..=most.min(least + 2)),
            1 => rng.int(least..=most.min(least + 20)),
            2 => rng.int(least..=most),
            _ => most,
        })
    };
    let grid = [side(&ROWS)?, side(&COLUMNS)?];
    let mut anywhere = |side: i64| match rng.index(4) {
        0 => rng.int(1..=side.min(3)),
        1 => rng.int((side - 2).max(1)..=side),
        _ => rng.int(1..=side),
    };
    let rose = grid.map(&mut anywhere);
    let far = grid.map(&mut anywhere);
    let near = [0, 1].map(|axis| (rose[axis] + rng.int(-3..=3)).clamp(1, grid[axis]));
    let scarlet = rng.pick(&[near, far]);
    (rose != scarlet).then(|| [grid, rose, scarlet].concat())
}
