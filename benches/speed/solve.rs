//! `solve` on a million creatures, against the plain loop over all pairs.

use std::hint::black_box;

use num_bigint::BigInt;
use serde_json::Value;
use snapjudge::problems::Instance;
use snapjudge::problems::clash::{Clash, Creature, try_every_pair};

use crate::harness::Desk;
use crate::measure::{medians, metered, target, timed};
use crate::swarms::{HOSTILE, SHAPES, Shape, swarm};

const FULL: usize = 1_000_000;
const PLAIN: usize = 20_000;

struct Row {
    name: String,
    speed_up: f64,
    growth: f64,
    peak_mb: u64,
}

pub fn every_shape() {
    println!("shape          plain, scaled  n = 100,000  n = 1,000,000  speed-up  growth   peak");
    let rows: Vec<Row> = SHAPES.into_iter().flat_map(|(name, shape)| measure(name, shape)).collect();
    let hostile: Vec<Row> = HOSTILE.into_iter().flat_map(|(name, shape)| measure(name, shape)).collect();
    for (goal, rows) in [("500x the plain loop", &rows), ("500x on the hostile shapes too", &hostile)] {
        let worst = rows.iter().min_by(|a, b| a.speed_up.total_cmp(&b.speed_up)).unwrap();
        target(goal, format!("{:.0}x at worst, on {}", worst.speed_up, worst.name), worst.speed_up >= 500.0);
    }
    target("1,000x on cloud", format!("{:.0}x", rows[0].speed_up), rows[0].speed_up >= 1000.0);
    let growth = rows.iter().chain(&hostile).map(|row| row.growth).fold(0.0, f64::max);
    target("growth of at most 40x", format!("{growth:.0}x at worst"), growth <= 40.0);
    let peak_mb = rows.iter().chain(&hostile).map(|row| row.peak_mb).max().unwrap();
    target("under 500 MB", format!("{peak_mb} MB at worst"), peak_mb < 500);
}

/// The plain loop at its best. Nearly every pair fails a cross product in wrapping arithmetic, which
/// needs no branch; the judge's own exact test has several, and would make a baseline that is easy to beat.
fn any_meet(creatures: &[Creature]) -> bool {
    let may_meet = |a: &Creature, b: &Creature| {
        let [x, y, z, u, v, w]: Creature = std::array::from_fn(|i| a[i].wrapping_sub(b[i]));
        let keeps_order = || (a[0] < b[0]) & (a[3] < b[3]) | (a[0] > b[0]) & (a[3] > b[3]);
        x.wrapping_mul(v) == y.wrapping_mul(u) && !keeps_order() && x.wrapping_mul(w) == z.wrapping_mul(u)
    };
    let meet = |a: &Creature, b: &Creature| may_meet(a, b) && try_every_pair(&[*a, *b]).is_some();
    (0..creatures.len()).any(|at| creatures[..at].iter().any(|other| meet(&creatures[at], other)))
}

fn measure(name: &str, shape: Shape) -> [Row; 2] {
    let few = swarm(shape, PLAIN, false);
    let [seconds] = medians(3, || [timed(|| assert!(!any_meet(black_box(&few)), "{name}")).1]);
    let plain = seconds * (FULL / PLAIN).pow(2) as f64;
    [false, true].map(|planted| {
        let name = format!("{name}{}", if planted { ", planted" } else { "" });
        let [(tenth, _), (full, peak_mb)] = [FULL / 10, FULL].map(|n| solve(&swarm(shape, n, planted), planted));
let speed_up = plain / full;
let growth = full / tenth;
        println!(
            "{name:<18} {plain:>6.0} s {tenth:>10.3} s {full:>12.3} s {speed_up:>8.0}x {growth:>6.1}x {peak_mb:>4} MB"
        );
        Row { name, speed_up, growth, peak_mb }
    })
}

/// The seconds and the megabytes that the whole command takes.
fn solve(creatures: &[Creature], planted: bool) -> (f64, u64) {
    let desk = Desk::new();
    let values = [&[creatures.len() as i64], creatures.as_flattened()].concat();
    desk.write("swarm.in", Instance { problem: &Clash, values }.clean_form());
    let mut first_witness = None;
    let [seconds, peak_mb] = medians(3, || {
        let solved = metered(&desk.command("solve swarm.in --json"));
        let result = solved.ran.json().remove(0);
        assert_eq!(result["answer"], if planted { "CLASH" } else { "SAFE" });
        assert_eq!(&result["witness"], first_witness.get_or_insert(result["witness"].clone()));
        assert!(!planted || is_true(&result["witness"], creatures), "{result}");
        [solved.seconds, solved.peak_mb as f64]
    });
    (seconds, peak_mb as u64)
}

fn is_true(witness: &Value, creatures: &[Creature]) -> bool {
    let (p, q) = witness["time"].as_str().unwrap().split_once('/').unwrap();
    let [p, q] = [p, q].map(|digits| digits.parse::<BigInt>().unwrap());
    let [first, second] = ["first", "second"].map(|field| witness[field].as_u64().unwrap() as usize - 1);
    let position = |c: &Creature| [0, 1, 2].map(|axis| (&q - &p) * c[axis] + &p * c[axis + 3]);
    first != second
        && (BigInt::ZERO..=q.clone()).contains(&p)
        && q != BigInt::ZERO
        && position(&creatures[first]) == position(&creatures[second])
}
