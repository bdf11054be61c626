//! Large `clash` inputs that are `SAFE`, by proof or by overwhelming odds, until a pair is planted.

use std::collections::BTreeSet;

use snapjudge::problems::Rng;
use snapjudge::problems::clash::Creature;

const SPAN: i64 = 1_000_000_000;

pub type Shape = fn(&mut Rng, usize) -> Vec<Creature>;

/// Each defeats some shortcut.
pub const SHAPES: [(&str, Shape); 9] = [
    ("cloud", cloud),
    ("wide", |rng, n| repeat(n, || random(rng, i64::MAX))),
    ("plane", |rng, n| {
        repeat(n, || random(rng, SPAN)).iter().map(|&[x, y, _, u, v, _]| [x, y, x + y, u, v, u + v]).collect()
    }),
    ("line", line),
    ("flock", |rng, n| points(rng, n, 200).map(|[x, y, z]| [x, y, z, x + SPAN, y - SPAN, z + 7]).collect()),
    ("burst", burst),
    ("twist", twist),
    ("comb", comb),
    ("mixed", mixed),
];

/// Each is aimed at this solver's own method.
pub const HOSTILE: [(&str, Shape); 5] = [
    ("lanes", lanes),
    ("bursts", bursts),
    ("lattice", lattice),
    ("wobble", wobble),
    ("primorial", primorial),
];

fn repeat(n: usize, one: impl FnMut() -> Creature) -> Vec<Creature> {
    std::iter::repeat_with(one).take(n).collect()
}

fn random<const N: usize>(rng: &mut Rng, span: i64) -> [i64; N] {
    [(); N].map(|()| rng.int(-span..=span))
}

/// In rising order.
fn distinct<T: Ord>(n: usize, mut one: impl FnMut() -> T) -> impl Iterator<Item = T> {
    let mut seen = BTreeSet::new();
    while seen.len() < n {
        seen.insert(one());
    }
    seen.into_iter()
}

fn points(rng: &mut Rng, n: usize, span: i64) -> impl Iterator<Item = [i64; 3]> {
    distinct(n, move || random(rng, span))
}

/// Starts and destinations on one track, with no overtaking.
fn track(rng: &mut Rng, n: usize) -> Vec<(i64, i64)> {
    let starts: Vec<i64> = distinct(n, || rng.int(-SPAN / 3..=-1)).collect();
    starts.into_iter().zip(distinct(n, || rng.int(0..=SPAN / 3))).collect()
}

fn cloud(rng: &mut Rng, n: usize) -> Vec<Creature> {
    repeat(n, || random(rng, SPAN))
}

fn line(rng: &mut Rng, n: usize) -> Vec<Creature> {
    track(rng, n).into_iter().map(|(s, e)| [s, -2 * s, 3 * s, e, -2 * e, 3 * e]).collect()
}

/// All were at the origin at t = -1.
fn burst(rng: &mut Rng, n: usize) -> Vec<Creature> {
    points(rng, n, SPAN / 2).map(|[x, y, z]| [x, y, z, 2 * x, 2 * y, 2 * z]).collect()
}

/// A grid makes not quite a half turn.
fn twist(rng: &mut Rng, n: usize) -> Vec<Creature> {
    const STEP: i64 = 100_000;
    let cells = distinct(n, || random(rng, n.isqrt() as i64));
    cells.map(|[x, y]| [x * STEP, y * STEP, 0, -x * STEP - y, -y * STEP + x, 0]).collect()
}

/// Every pair is reversed, and every difference is a multiple of 256.
fn comb(_: &mut Rng, n: usize) -> Vec<Creature> {
    (0..n as i64).map(|i| [256 * i, 0, 0, -256 * i, 256 * i, 5]).collect()
}

/// Stacks parts so far apart in z that none can meet another.
fn stacked(parts: impl IntoIterator<Item = Vec<Creature>>) -> Vec<Creature> {
    let lift = |level: i64| move |[x, y, z, u, v, w]: Creature| [x, y, z + level, u, v, w + level];
    (0..).zip(parts).flat_map(|(level, part)| part.into_iter().map(lift(level * 10 * SPAN))).collect()
}

/// The share of `n` that falls to one of `parts`.
fn share(n: usize, part: usize, parts: usize) -> usize {
    n * (part + 1) / parts - n * part / parts
}

fn mixed(rng: &mut Rng, n: usize) -> Vec<Creature> {
    let shapes: [Shape; 5] = [cloud, line, burst, twist, comb];
    stacked((0..5).map(|part| shapes[part](rng, share(n, part, 5))))
}

/// Ten parallel tracks, whose speeds differ so that each passes all the others.
fn lanes(rng: &mut Rng, n: usize) -> Vec<Creature> {
    let lane = |part: usize| {
        let ahead = part as i64 * SPAN;
        track(rng, share(n, part, 10)).into_iter().map(|(s, e)| [s + ahead, 0, 0, e - ahead, 0, 0]).collect()
    };
    stacked((0..10).map(lane))
}

/// Thirty bursts that began at different times, so that each fills a bucket at a ratio of its own.
fn bursts(rng: &mut Rng, n: usize) -> Vec<Creature> {
    let burst = |part: usize| {
        let k = part as i64 + 2;
        points(rng, share(n, part, 30), SPAN / 32).map(|[x, y, z]| [x, y, z, k * x, k * y, k * z]).collect()
    };
    stacked((0..30).map(burst))
}

/// A plane in which every coordinate is a multiple of each prime up to 23.
fn lattice(rng: &mut Rng, n: usize) -> Vec<Creature> {
    let flat = |[x, y, u, v]: [i64; 4]| [x, y, 0, u, v, 0].map(|value| value * 223_092_870);
    repeat(n, || flat(random(rng, 40 * SPAN)))
}

/// A plane that is a burst modulo each prime up to 31, and random otherwise.
fn wobble(rng: &mut Rng, n: usize) -> Vec<Creature> {
    const STEP: i64 = 200_560_490_130;
    repeat(n, || {
        let ([x, y], [u, v]) = (random(rng, SPAN * SPAN), random(rng, 30_000_000));
        [x, y, 0, 2 * x + u * STEP, 2 * y + v * STEP, 0]
    })
}

/// A grid whose rows and columns are spaced so that the primes up to 53 see only a line.
fn primorial(rng: &mut Rng, n: usize) -> Vec<Creature> {
    const STEPS: [i64; 2] = [223_092_870, 29 * 31 * 37 * 41 * 43 * 47 * 53];
    repeat(n, || {
        let [x, u] = random(rng, i64::MAX / STEPS[0]).map(|value| value * STEPS[0]);
        let [y, v] = random(rng, i64::MAX / STEPS[1]).map(|value| value * STEPS[1]);
        [x, y, 0, u, v, 0]
    })
}

/// `n` creatures in random order. If `planted`, two of them meet.
pub fn swarm(shape: Shape, n: usize, planted: bool) -> Vec<Creature> {
    let mut rng = Rng::new(b"swarm");
    let mut creatures = shape(&mut rng, if planted { n - 2 } else { n });
    if planted {
        let q = rng.int(2..=1000);
        let p = rng.int(1..=q - 1);
        let (one, step): (Creature, [i64; 3]) = (random(&mut rng, SPAN / 2), random(&mut rng, 100_000));
        creatures
            .extend([one, std::array::from_fn(|i| one[i] + step[i % 3] * if i < 3 { p } else { p - q })]);
    }
    rng.shuffle(&mut creatures);
    creatures
}
