//! Known mistakes in `snap`.

use std::sync::LazyLock;

use super::{DRAW, ROSE, SCARLET, distance};
use crate::model::Answer;
use crate::problems::Mistake;

const SIGNS: [(i64, i64); 4] = [(1, 1), (-1, -1), (1, -1), (-1, 1)];

fn rose_if(wins: bool) -> Answer {
    if wins { ROSE } else { SCARLET }
}

fn odd(number: i64) -> bool {
    number % 2 != 0
}

/// Rose's row and column, less Scarlet's.
fn gaps(values: &[i64]) -> (i64, i64) {
    (values[2] - values[4], values[3] - values[5])
}

type InputPredicate = fn(&[i64]) -> bool;
type OfGaps<T> = fn(i64, i64) -> T;

fn by_gaps(rose_wins: &OfGaps<bool>, values: &[i64]) -> Answer {
    let (rows, columns) = gaps(values);
    rose_if(rose_wins(rows.abs(), columns.abs()))
}

pub static MISTAKES: LazyLock<Vec<Mistake>> = LazyLock::new(|| {
    let mut negative_remainder = Mistake::new(
        "negative-remainder",
        "Your answer depends on which dragon is nearer the top left. In C, C++, Java and Rust, what is -3 % 2?",
        SIGNS,
        |(row_sign, column_sign), values| {
            let (rows, columns) = gaps(values);
            rose_if((row_sign * rows + column_sign * columns) % 2 == 1)
        },
    );
    for sign in [1, -1] {
        negative_remainder
            .variants
            .push(Box::new(move |values| rose_if(gaps(values).0 % 2 != sign * gaps(values).1 % 2)));
    }
    vec![
        Mistake::new(
            "constant-answer",
            "You give the same answer to every test. Check that your program reads the input and uses it.",
            [ROSE, SCARLET, DRAW],
            |answer, _| *answer,
        ),
        Mistake::new(
            "swapped-winners",
            "You always name the loser as the winner. Put the dragons side by side, and ask who moves first.",
            [()],
            |(), values| rose_if(!odd(distance(values))),
        ),
        Mistake::new(
            "one-axis",
            "Your answer looks at the rows alone, or the columns alone. Dragons move both ways.",
            [(|rows, _| odd(rows)) as OfGaps<bool>, |_, columns| odd(columns)],
            by_gaps,
        ),
        negative_remainder,
        Mistake::new(
            "needless-draw",
            "You answer DRAW where one dragon can force a win. Play such a game out: what happens at the edge?",
            [
                (|values| !odd(distance(values))) as InputPredicate,
                |values| odd(distance(values)),
                |values| !odd(distance(values)) && values[0] > 1 && values[1] > 1,
                |values| values[0] > 1 && values[1] > 1 && distance(values) > 1,
                |values| gaps(values).0.abs() == gaps(values).1.abs(),
                |values| values[..2] == [2, 2] && distance(values) == 2,
                |values| distance(values) > 2,
                |values| distance(values) > 1,
            ],
            |draws, values| if draws(values) { DRAW } else { rose_if(odd(distance(values))) },
        ),
        Mistake::new(
            "euclidean-distance",
            "You measure the distance in a straight line. How does a dragon get from one square to another?",
            [
                (|rows, columns| odd((rows * rows + columns * columns).isqrt())) as OfGaps<bool>,
                |rows, columns| odd(((4 * (rows * rows + columns * columns)).isqrt() + 1) / 2),
                |rows, columns| odd((rows * rows + columns * columns - 1).isqrt() + 1),
            ],
            by_gaps,
        ),
        Mistake::new(
            "chebyshev-distance",
            "You count moves as if a dragon could step diagonally. Dragons move only up, down, left or right.",
            [(|rows, columns| odd(rows.max(columns))) as OfGaps<bool>],
            by_gaps,
        ),
        Mistake::new(
            "axes-apart",
            "You decide the rows and the columns separately and then combine the results. Try dragons that touch at a corner, and side by side.",
            [(|rows, columns| odd(rows) || odd(columns)) as OfGaps<bool>, |rows, columns| {
                odd(rows) && odd(columns)
            }],
            by_gaps,
        ),
        Mistake::new(
            "first-move-only",
            "You let Rose win only if she can do so at once. Try a longer chase along one row.",
            [(|rows, columns| rows + columns == 1) as OfGaps<bool>],
            by_gaps,
        ),
        Mistake::new(
            "grid-size",
            "Your answer depends on the size of the grid. Check the order of the six numbers, and which of them matter.",
            [
                (|values| odd(values[0] + values[1])) as InputPredicate,
                |values| !odd(values[0] + values[1]),
                |values| odd(values[0] * values[1]),
                |values| !odd(values[0] * values[1]),
                |values| odd(values[..4].iter().sum()),
            ],
            |rose_wins, values| rose_if(rose_wins(values)),
        ),
        Mistake::new(
            "float-coordinates",
            "Your answers are right until the coordinates get large. Can your number type hold 999999999 exactly?",
            [()],
            |(), values| {
                rose_if(odd(distance(&values.iter().map(|&value| value as f32 as i64).collect::<Vec<_>>())))
            },
        ),
        Mistake::new(
            "sum-overflow",
            "Your answers are right until the coordinates are huge. How large can your sum get?",
            [()],
            |(), values| rose_if(values[2..].iter().sum::<i64>() as i32 % 2 == 1),
        ),
    ]
});
