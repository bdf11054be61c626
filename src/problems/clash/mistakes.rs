//! Known mistakes in `clash`. Most are one departure from the usual method: solve for t on each
//! axis, and see whether the axes agree on a time from 0 to 1.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;
use std::sync::LazyLock;

use self::Moment::{After, Arrival, Before, During, Start};
use super::pair::meeting_time;
use super::{CLASH, Creature, SAFE, creatures};
use crate::model::Answer;
use crate::problems::Mistake;

/// Whether a program thinks that two creatures meet.
type PairTest = Box<dyn Fn(&Creature, &Creature) -> bool + Send + Sync>;

fn clash_if(meets: bool) -> Answer {
    if meets { CLASH } else { SAFE }
}

#[allow(clippy::borrowed_box)]
fn any_pair(meet: &PairTest, values: &[i64]) -> Answer {
    let all = creatures(values);
    clash_if((0..all.len()).any(|a| all[a + 1..].iter().any(|b| meet(&all[a], b))))
}

fn pairwise(id: &'static str, hint: &'static str, tests: impl IntoIterator<Item = PairTest>) -> Mistake {
    Mistake::new(id, hint, tests, any_pair)
}

fn test(meet: impl Fn(&Creature, &Creature) -> bool + Send + Sync + 'static) -> PairTest {
    Box::new(meet)
}

fn meets(a: &Creature, b: &Creature) -> bool {
    meeting_time(a, b).is_some()
}

/// On each axis, the gap at the start and the gap at the end.
fn gaps(a: &Creature, b: &Creature) -> [(i128, i128); 3] {
    [0, 1, 2].map(|axis| {
        (i128::from(a[axis]) - i128::from(b[axis]), i128::from(a[axis + 3]) - i128::from(b[axis + 3]))
    })
}

/// An exact product, as its sign and size.
fn product(x: i128, y: i128) -> (i128, u128) {
    (x.signum() * y.signum(), x.unsigned_abs() * y.unsigned_abs())
}

/// When a pair is level on every axis, compared with the flight from t = 0 to t = 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moment {
    Before,
    Start,
    During,
    Arrival,
    After,
}

/// The usual method, exact, with a switch for each way to get it wrong.
#[derive(Clone, Copy)]
struct Usual {
    /// The moments that count as a meeting.
    times: (Bound<Moment>, Bound<Moment>),
    skipped_axis: Option<usize>,
    /// Whether an axis on which the gap never changes allows a meeting, given that gap.
    still_axis_fits: fn(i128) -> bool,
    identical_meet: bool,
}

const USUAL: Usual = Usual {
    times: (Included(Start), Included(Arrival)),
    skipped_axis: None,
    still_axis_fits: |gap| gap == 0,
    identical_meet: true,
};

impl Usual {
    fn test(self) -> PairTest {
        test(move |a, b| {
            let mut first = None;
            for (axis, (s, e)) in gaps(a, b).into_iter().enumerate() {
                if Some(axis) == self.skipped_axis {
                    continue;
                }
                let fits = if s == e {
                    (self.still_axis_fits)(s)
                } else {
                    let (first_s, first_e) = *first.get_or_insert((s, e));
                    product(s, first_e) == product(e, first_s)
                };
                if !fits {
                    return false;
                }
            }
            let Some((s, e)) = first else { return self.identical_meet };
            let time = match (s, e) {
                (0, _) => Start,
                (_, 0) => Arrival,
                _ if s.signum() != e.signum() => During,
                _ if s.abs() < e.abs() => Before,
                _ => After,
            };
            self.times.contains(&time)
        })
    }
}

/// The usual method in doubles. `agree` judges one axis's time against the first axis's.
fn in_doubles(a: &Creature, b: &Creature, slack: f64, agree: impl Fn(usize, f64, f64) -> bool) -> bool {
    let (a, b) = (a.map(|value| value as f64), b.map(|value| value as f64));
    let mut first = None;
    (0..3).all(|axis| {
        let gap = b[axis] - a[axis];
        let speed = (a[axis + 3] - a[axis]) - (b[axis + 3] - b[axis]);
        if speed == 0.0 {
            return gap == 0.0;
        }
        let time = *first.get_or_insert(gap / speed);
        (-slack..=1.0 + slack).contains(&time) && agree(axis, time, gap / speed)
    })
}

fn position(creature: &Creature, axis: usize, time: f64) -> f64 {
    creature[axis] as f64 + (creature[axis + 3] as f64 - creature[axis] as f64) * time
}

/// The usual method, with each time rounded to a whole number by `divide`.
fn in_whole_numbers(divide: fn(i128, i128) -> i128) -> PairTest {
    test(move |a, b| {
        let mut first = None;
        gaps(a, b).into_iter().all(|(s, e)| {
            if s == e {
                return s == 0;
            }
            let time = divide(s, s - e);
            (0..=1).contains(&time) && *first.get_or_insert(time) == time
        })
    })
}

/// The test by cross and dot products, or by cross-multiplied times, in integers that wrap.
fn overflowing(bits: u32, by_dot_product: bool) -> PairTest {
    let wrap = move |value: i128| value << (128 - bits) >> (128 - bits);
    test(move |a, b| {
        let gaps = gaps(a, b).map(|(s, e)| (wrap(s), wrap(e)));
        let parallel =
            (0..3).all(|i| wrap(gaps[i].0 * gaps[(i + 1) % 3].1) == wrap(gaps[i].1 * gaps[(i + 1) % 3].0));
        let opposed = match by_dot_product {
            true => wrap(gaps.iter().map(|(s, e)| wrap(s * e)).sum()) <= 0,
            false => gaps.iter().all(|(s, e)| s.signum() * e.signum() <= 0),
        };
        parallel && opposed
    })
}

/// Whether the two paths share a point, at any two times. Doubles are exact for small inputs.
fn paths_cross(a: &Creature, b: &Creature) -> bool {
    type Vector = [f64; 3];
    let between =
        |from: &[i64], to: &[i64]| -> Vector { [0, 1, 2].map(|axis| to[axis] as f64 - from[axis] as f64) };
    let cross = |p: Vector, q: Vector| -> Vector {
        [0, 1, 2].map(|i| p[(i + 1) % 3] * q[(i + 2) % 3] - p[(i + 2) % 3] * q[(i + 1) % 3])
    };
    let dot = |p: Vector, q: Vector| p[0] * q[0] + p[1] * q[1] + p[2] * q[2];
    let (u, v, w) = (between(a, &a[3..]), between(b, &b[3..]), between(a, b));
    let normal = cross(u, v);
    if normal == [0.0; 3] {
        let span = |c: &Creature, axis: usize| (c[axis].min(c[axis + 3]), c[axis].max(c[axis + 3]));
        let overlap =
            (0..3).all(|axis| span(a, axis).0 <= span(b, axis).1 && span(b, axis).0 <= span(a, axis).1);
        return overlap && cross(w, u) == [0.0; 3] && cross(w, v) == [0.0; 3];
    }
    let on_both =
        [v, u].into_iter().all(|other| (0.0..=dot(normal, normal)).contains(&dot(cross(w, other), normal)));
    meets(a, b) || (dot(w, normal) == 0.0 && on_both)
}

/// Whether a program tests creatures `a` and `b` out of `n`, given `(a, b, n)`.
type PairChoice = fn(usize, usize, usize) -> bool;

/// Tests pairs correctly, but only those that `tried` picks.
fn some_pairs(tried: &PairChoice, values: &[i64]) -> Answer {
    let all = creatures(values);
    clash_if(
        (0..all.len()).any(|a| (a + 1..all.len()).any(|b| tried(a, b, all.len()) && meets(&all[a], &all[b]))),
    )
}

pub static MISTAKES: LazyLock<Vec<Mistake>> = LazyLock::new(|| {
    let with_times = |from, to| Usual { times: (from, to), ..USUAL };
    vec![
        Mistake::new(
            "constant-answer",
            "You give the same answer to every test. Check that the input is read, and that no creature is compared with itself.",
            [CLASH, SAFE],
            |answer, _| *answer,
        ),
        Mistake::new(
            "swapped-answers",
            "Each of your answers is the opposite of the right one. Which word means a meeting?",
            [()],
            |(), values| clash_if(super::try_every_pair(creatures(values)).is_none()),
        ),
        pairwise(
            "excludes-start",
            "You miss creatures that are together as they leave. Is t = 0 part of the flight?",
            [Included(Arrival), Excluded(Arrival)].into_iter().flat_map(|to| {
                [true, false]
                    .map(|identical_meet| Usual { identical_meet, ..with_times(Excluded(Start), to) }.test())
            }),
        ),
        pairwise(
            "excludes-arrival",
            "You miss creatures that arrive at the same point. Here t = 1 is part of the flight.",
            [with_times(Included(Start), Excluded(Arrival)).test()],
        ),
        pairwise(
            "unbounded-time",
            "You report creatures that would meet only before they leave or after they arrive. Which times count?",
            [(Unbounded, Unbounded), (Included(Start), Unbounded), (Unbounded, Included(Arrival))]
                .map(|(from, to)| with_times(from, to).test()),
        ),
        pairwise(
            "ignores-axis",
            "You report creatures that are level on two axes but apart on the third. Are x, y and z all checked?",
            [0, 1, 2].map(|axis| Usual { skipped_axis: Some(axis), ..USUAL }.test()),
        ),
        Mistake::new(
            "neighbours-only",
            "You find a meeting only if the two creatures are on neighbouring lines. Does their order matter?",
            [(|a, b, _| a + 1 == b) as PairChoice],
            some_pairs,
        ),
        Mistake::new(
            "skips-pairs",
            "You check a pair correctly, but some pairs are never checked. Look at where your loops begin and end.",
            [
                (|a, _, _| a == 0) as PairChoice,
                |a, _, _| a > 0,
                |_, b, n| b + 1 < n,
                |a, b, _| (a, b) == (0, 1),
                |a, _, n| a + 2 == n,
            ],
            some_pairs,
        ),
        pairwise(
            "misses-identical",
            "You miss two creatures that fly together the whole way. What if no axis gives you a time?",
            [Usual { identical_meet: false, ..USUAL }.test()],
        ),
        pairwise(
            "ignores-still-axis",
            "You skip an axis on which the gap between two creatures never changes. What if that gap is not zero?",
            [true, false]
                .map(|identical_meet| Usual { still_axis_fits: |_| true, identical_meet, ..USUAL }.test()),
        ),
        pairwise(
            "rejects-still-axis",
            "You give up on a pair whose gap never changes on some axis. What if that gap is zero?",
            [Usual { still_axis_fits: |_| false, ..USUAL }.test()],
        ),
        pairwise(
            "axes-at-different-times",
            "You report creatures that are level on each axis at some time. Must it be the same time?",
            [test(|a, b| gaps(a, b).iter().all(|(s, e)| s.signum() * e.signum() <= 0))],
        ),
        pairwise(
            "crossing-paths",
            "You report creatures whose paths cross. Are both at the crossing at the same moment?",
            [test(paths_cross)],
        ),
        pairwise(
            "samples-times",
            "You look at a few moments and miss meetings between them. Can the moment be worked out instead?",
            [1, 2, 4, 5, 10, 20, 50, 100, 1000, 10_000].map(|steps| {
                test(move |a, b| meeting_time(a, b).is_some_and(|time| steps % time.denominator == 0))
            }),
        ),
        pairwise(
            "integer-division",
            "You report creatures that come nowhere near each other. What does your division give for 2 / 5?",
            [
                in_whole_numbers(i128::wrapping_div),
                in_whole_numbers(|x, y| num_integer::Integer::div_floor(&x, &y)),
            ],
        ),
        pairwise(
            "destination-as-velocity",
            "Your creatures fly to the wrong places. What do the last three numbers on a line mean?",
            [test(|a, b| {
                let moved = |c: &Creature| {
                    std::array::from_fn(|i| if i < 3 { c[i] } else { c[i].wrapping_add(c[i - 3]) })
                };
                meets(&moved(a), &moved(b))
            })],
        ),
        pairwise(
            "compares-doubles-exactly",
            "You miss some meetings at times such as 1/3. Do two doubles that should be equal always compare as equal?",
            [test(|a, b| {
                in_doubles(a, b, 0.0, |axis, time, _| position(a, axis, time) == position(b, axis, time))
            })],
        ),
        pairwise(
            "floating-point",
            "Your answers are right for small numbers, but you count a very near miss as a meeting. Can fractions be compared without dividing?",
            [0.0, 1e-12, 1e-9, 1e-6].map(|slack| {
                test(move |a, b| in_doubles(a, b, slack, |_, first, time| (first - time).abs() <= slack))
            }),
        ),
        pairwise(
            "product-overflow",
            "Your answers are right for small numbers only. How large can the product of two differences get?",
            [(32, true), (32, false), (64, true), (64, false)]
                .map(|(bits, by_dot_product)| overflowing(bits, by_dot_product)),
        ),
    ]
});
