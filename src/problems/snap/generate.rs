//! Generates games of `snap`: all of them on one grid, random ones, and ones that programs get wrong.

use std::ops::RangeInclusive;

use super::{COLUMNS, ROWS};
use crate::problems::{Bounds, Rng};

pub fn every_game(rows: i64, columns: i64) -> Vec<Vec<i64>> {
    let squares = || (1..=rows).flat_map(|row| (1..=columns).map(move |column| [row, column]));
    let pairs = squares().flat_map(|rose| squares().map(move |scarlet| (rose, scarlet)));
    pairs
        .filter(|(rose, scarlet)| rose != scarlet)
        .map(|(rose, scarlet)| [[rows, columns], rose, scarlet].concat())
        .collect()
}

/// The ranges must allow a grid of two squares or more.
pub fn random_game(rng: &mut Rng, rows: RangeInclusive<i64>, columns: RangeInclusive<i64>) -> Vec<i64> {
    loop {
        let grid = [rng.int(rows.clone()), rng.int(columns.clone())];
        let [rose, scarlet] = [(); 2].map(|()| grid.map(|side| rng.int(1..=side)));
        if rose != scarlet {
            return [grid, rose, scarlet].concat();
        }
    }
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
