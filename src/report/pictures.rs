//! Pictures of a small input, in SVG.

use std::collections::BTreeSet;

use maud::{Markup, html};

use crate::problems::{self, Cancel, Instance, Problem, clash::Clash, snap::Snap};

/// A picture is this many units across.
const SIDE: f64 = 200.0;

/// With more creatures than this, the picture would be too crowded to read.
const MOST_CREATURES: usize = 12;

/// The axes that go across and up.
type View = (usize, usize);

const VIEWS: [View; 3] = [(0, 1), (0, 2), (1, 2)];

/// Draws an input of a built-in problem, and returns nothing for any other. An input of a teacher's own problem may
/// look like a built-in one, so the answer is checked too.
pub fn of(input: &str, answer: &str) -> Markup {
    if problems::find_word(answer).is_none() {
        return html! {};
    }
    match problems::parse(input.as_bytes(), None).map(|parsed| parsed.instance) {
        Ok(Instance { problem, values }) if problem.id() == Snap.id() => board(&values),
        Ok(Instance { problem, values })
            if problem.id() == Clash.id() && (1..=MOST_CREATURES).contains(&(values.len() / 6)) =>
        {
            flights(&values)
        }
        _ => html! {},
    }
}

/// The rows or columns worth drawing: the edges, and those near a dragon. `None` stands for a gap.
fn lines_to_draw(length: i64, dragons: [i64; 2]) -> Vec<Option<i64>> {
    let reach = if length <= 12 { 12 } else { 1 };
    let near = dragons.into_iter().flat_map(|at| at - reach..=at + reach).chain([1, length]);
    let kept: BTreeSet<i64> = near.filter(|line| (1..=length).contains(line)).collect();
    kept.iter()
        .flat_map(|&line| {
            (line > 1 && !kept.contains(&(line - 1))).then_some(None).into_iter().chain([Some(line)])
        })
        .collect()
}

fn board(values: &[i64]) -> Markup {
    const CELL: usize = 44;
    let rows = lines_to_draw(values[0], [values[2], values[4]]);
    let columns = lines_to_draw(values[1], [values[3], values[5]]);
    let width = columns.len() * CELL + 2;
    let height = rows.len() * CELL + 2;
    html! { figure {
        svg.board role="img" aria-label="The board" width=(width) viewBox={ "-1 -1 " (width) " " (height) } {
            @for (y, row) in rows.iter().enumerate() { @for (x, column) in columns.iter().enumerate() {
                g transform={ "translate(" (x * CELL) " " (y * CELL) ")" } {
                    @if let (Some(row), Some(column)) = (row, column) {
                        rect width=(CELL) height=(CELL) {}
                        @for (letter, at) in [("R", 2), ("S", 4)] { @if values[at..at + 2] == [*row, *column] {
                            circle class=(letter) cx=(CELL / 2) cy=(CELL / 2) r="16" {}
                            text class=(letter) x=(CELL / 2) y=(CELL / 2) { (letter) }
                        } }
                    } @else { text x=(CELL / 2) y=(CELL / 2) { "…" } }
                }
            } }
        }
        figcaption {
            "A grid of " (values[0]) " by " (values[1]) ". Rose (R) is on row " (values[2]) ", column " (values[3])
            ", and Scarlet (S) on row " (values[4]) ", column " (values[5]) "."
        }
    } }
}

/// Whether two flights are drawn on top of each other, and do more than cross.
fn overlap(first: &[i64; 6], second: &[i64; 6], (across, up): View) -> bool {
    let ends =
        |creature: &[i64; 6]| [0, 3].map(|end| (creature[across + end] as f64, creature[up + end] as f64));
    let [from, to] = ends(first);
    let others = ends(second);
    let step = (to.0 - from.0, to.1 - from.1);
    let is_in_line = |point: &(f64, f64)| step.0 * (point.1 - from.1) == step.1 * (point.0 - from.0);
    let along = |point: (f64, f64)| step.0 * (point.0 - from.0) + step.1 * (point.1 - from.1);
    let [start, end] = others.map(along);
    [from, to] == others
        || (others.iter().all(is_in_line) && start.min(end).max(0.0) < start.max(end).min(along(to)))
}

/// Those in which the flights are neither flattened onto a line nor hidden behind each other, if there are any.
fn views_to_draw(creatures: &[[i64; 6]]) -> Vec<View> {
    let varies = |axis: usize| {
        creatures
            .iter()
            .any(|creature| creature[axis] != creatures[0][axis] || creature[axis + 3] != creatures[0][axis])
    };
    let worth = |view: View| {
        let pairs = (0..creatures.len()).flat_map(|first| (0..first).map(move |second| (first, second)));
        let told_apart =
            pairs.filter(|&(first, second)| !overlap(&creatures[first], &creatures[second], view));
        (told_apart.count(), usize::from(varies(view.0)) + usize::from(varies(view.1)))
    };
    let best = VIEWS.into_iter().map(worth).max().unwrap_or_default();
    // Flights along one axis look the same from every side.
    let most = if best.1 == 2 { VIEWS.len() } else { 1 };
    VIEWS.into_iter().filter(|view| worth(*view) == best).take(most).collect()
}

fn flights(values: &[i64]) -> Markup {
    let creatures = values[1..].as_chunks::<6>().0;
    let solution = Clash.solve(values, &Cancel::default());
    let meeting = solution.witness.map(|witness| {
        (
            &creatures[witness.first as usize - 1],
            witness.time.numerator as f64 / witness.time.denominator as f64,
        )
    });
    let ends = |axis: usize| {
        creatures.iter().flat_map(move |creature| [creature[axis], creature[axis + 3]]).map(i128::from)
    };
    let spans = [0, 1, 2].map(|axis| (ends(axis).min().unwrap_or(0), ends(axis).max().unwrap_or(0)));
    let widest = spans.iter().map(|(least, most)| most - least).max().unwrap_or(0).max(1) as f64;
    let place = |creature: &[i64; 6], (across, up): View, time: f64| {
        let along = |axis: usize| {
            let [from, to] = [axis, axis + 3]
                .map(|at| (2 * i128::from(creature[at]) - spans[axis].0 - spans[axis].1) as f64 / 2.0);
            (from + (to - from) * time) / widest * SIDE * 0.72
        };
        (format!("{:.1}", SIDE / 2.0 + along(across)), format!("{:.1}", SIDE / 2.0 - along(up)))
    };
    html! { figure {
        div.views { @for axes in views_to_draw(creatures) {
            @let title = format!("{} across, {} up", ["x", "y", "z"][axes.0], ["x", "y", "z"][axes.1]);
            svg role="img" aria-label=(title) viewBox={ "0 0 " (SIDE) " " (SIDE) } {
                rect width=(SIDE) height=(SIDE) {}
                text.axes x=(SIDE / 2.0) y=(SIDE - 8.0) { (title) }
                @for (number, creature) in creatures.iter().enumerate() {
                    @let (from, to) = (place(creature, axes, 0.0), place(creature, axes, 1.0));
                    line class={ "flight" (number % 2) } x1=(from.0) y1=(from.1) x2=(to.0) y2=(to.1) {}
                    circle.end cx=(to.0) cy=(to.1) r="2.5" {}
                }
                @if let Some((creature, time)) = meeting {
                    @let at = place(creature, axes, time);
                    circle.meeting cx=(at.0) cy=(at.1) r="15" {}
                }
                @for (number, creature) in creatures.iter().enumerate() {
                    @let (from, to) = (place(creature, axes, 0.0), place(creature, axes, 1.0));
                    g.creature data-flight={ (from.0) " " (from.1) " " (to.0) " " (to.1) } transform={ "translate(" (from.0) " " (from.1) ")" } {
                        circle class=(["R", "S"][number % 2]) r="9" {}
                        text class=(["R", "S"][number % 2]) { (number + 1) }
                    }
                }
            }
        } }
        label.slider { "t = " span { "0.00" } input type="range" min="0" max="1" step="0.01" value="0"; }
        figcaption {
            "Each flight ends at a dot. Here " (Clash.explain(values, &solution)) @if meeting.is_some() { ", inside the dashed ring" } "."
        }
    } }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_views_that_tell_the_flights_apart_are_drawn() {
        for (creatures, views) in [
            ([[0, 0, 0, 9, 0, 0], [4, 2, 0, 4, -3, 0]], &[(0, 1)][..]),
            ([[0, 0, 0, 0, 0, 9], [0, 0, 7, 0, 0, 1]], &[(0, 2)]),
            ([[0, 0, 0, 5, 5, 0], [0, 0, 1, 5, 5, 1]], &[(0, 2), (1, 2)]),
            ([[0, 0, 0, 9, 0, 1], [0, 0, 0, 9, 5, 1]], &[(0, 1), (1, 2)]),
            ([[0, 0, 0, 1, 2, 3], [3, 1, 2, 0, 5, 1]], &VIEWS),
            ([[1, 1, 1, 1, 1, 1], [1, 1, 1, 1, 1, 1]], &[(0, 1)]),
        ] {
            assert_eq!(views_to_draw(&creatures), views, "{creatures:?}");
        }
    }
}
