//! Tests of `snap`.

use super::*;

/// Plays the game backwards from its ends. `outcome[mover][other]` says whether the mover wins,
/// and stays `None` for a draw.
fn search(rows: usize, columns: usize) -> Vec<Vec<Option<bool>>> {
    let squares = rows * columns;
    let touch =
        |a: usize, b: usize| (a / columns).abs_diff(b / columns) + (a % columns).abs_diff(b % columns) == 1;
    let steps: Vec<Vec<usize>> =
        (0..squares).map(|a| (0..squares).filter(|&b| touch(a, b)).collect()).collect();
    let mut outcome = vec![vec![None; squares]; squares];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (mover, other) in (0..squares).flat_map(|a| (0..squares).map(move |b| (a, b))) {
            if mover == other || outcome[mover][other].is_some() {
                continue;
            }
            let wins = steps[mover].iter().any(|&to| to == other || outcome[other][to] == Some(false));
            if wins || steps[mover].iter().all(|&to| outcome[other][to] == Some(true)) {
                outcome[mover][other] = Some(wins);
                changed = true;
            }
        }
    }
    outcome
}

#[test]
fn parity_agrees_with_a_search_of_every_position_up_to_8_by_8() {
    let mut positions = 0;
    for (rows, columns) in (1..=8).flat_map(|rows| (1..=8).map(move |columns| (rows, columns))) {
        for (rose, against) in search(rows, columns).into_iter().enumerate() {
            for (scarlet, rose_wins) in
                against.into_iter().enumerate().filter(|&(scarlet, _)| scarlet != rose)
            {
                let place = |square: usize| [square / columns + 1, square % columns + 1];
                let values: Vec<i64> = [[rows, columns], place(rose), place(scarlet)]
                    .concat()
                    .iter()
                    .map(|&n| n as i64)
                    .collect();
                let searched = rose_wins.map_or(DRAW, |wins| if wins { ROSE } else { SCARLET });
                assert_eq!(Snap.solve(&values, &Cancel::default()).answer, searched, "{values:?}");
                positions += 1;
            }
        }
    }
    assert_eq!(positions, 204 * 204 - 36 * 36);
}
