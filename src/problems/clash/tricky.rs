//! Cases built round one pair that meets, or nearly does, in a way that programs get wrong.

use self::TrickyKind::*;
use super::{CREATURES, Clash, Creature, SPACE, generate, pair};
use crate::problems::{Bounds, Instance, Rng};

/// A pair's gap on each axis, at the start and at the end.
type Gaps = [(i128, i128); 3];

/// How the pair meets, or fails to.
#[derive(Clone, Copy)]
pub enum TrickyKind {
    Meets,
    MeetsAtStart,
    MeetsAtArrival,
    Identical,
    WouldMeetOutside,
    MissesByOne,
    /// Meets on two axes, and keeps its distance on the third.
    PassesBy,
    SameVelocity,
    /// The axes are level at times that differ as little as can be.
    NearlySameTime,
    /// The cross product is zero in 32 or 64 bits only.
    WrapsToZero,
    PathsCross,
    Unrelated,
}

/// A kind that is listed more than once is picked more often.
const KINDS: [TrickyKind; 16] = [
    Meets,
    Meets,
    Meets,
    Meets,
    MeetsAtStart,
    MeetsAtArrival,
    Identical,
    WouldMeetOutside,
    WouldMeetOutside,
    MissesByOne,
    PassesBy,
    SameVelocity,
    NearlySameTime,
    WrapsToZero,
    PathsCross,
    Unrelated,
];

/// Where creatures may be.
#[derive(Clone, Copy)]
struct Room([(i64, i64); 3]);

impl Room {
    /// The space that `bounds` allows, cut down to within `size` of its point nearest the origin.
    fn new(bounds: &Bounds, size: i64) -> Option<Self> {
        let ranges = SPACE.each_ref().map(|axis| bounds.range(axis).into_inner());
        let part = |(least, most): (i64, i64)| {
            let middle = 0.clamp(least, most);
            (least.max(middle.saturating_sub(size)), most.min(middle.saturating_add(size)))
        };
        ranges
            .iter()
            .all(|(least, most)| least <= most)
            .then(|| Self(if size == i64::MAX { ranges } else { ranges.map(part) }))
    }

    fn width(self, axis: usize) -> i128 {
        i128::from(self.0[axis].1) - i128::from(self.0[axis].0)
    }

    fn flight(self, rng: &mut Rng) -> Creature {
        std::array::from_fn(|i| rng.int(self.0[i % 3].0..=self.0[i % 3].1))
    }

    /// Two creatures with these gaps, if they fit.
    fn place(self, rng: &mut Rng, gaps: Gaps) -> Option<[Creature; 2]> {
        let mut pair = [[0; 6]; 2];
        for i in 0..6 {
            let gap = if i < 3 { gaps[i].0 } else { gaps[i - 3].1 };
            let least = i128::from(self.0[i % 3].0);
            let most = i128::from(self.0[i % 3].1);
            let range =
                i64::try_from(least.max(least - gap)).ok()?..=i64::try_from(most.min(most - gap)).ok()?;
            pair[0][i] = rng.int(Some(range).filter(|range| !range.is_empty())?);
            pair[1][i] = (i128::from(pair[0][i]) + gap) as i64;
        }
        Some(pair)
    }
}

fn up_to(rng: &mut Rng, most: i128) -> i128 {
    rng.int(1..=most.clamp(1, i64::MAX.into()) as i64).into()
}

fn sign(rng: &mut Rng) -> i128 {
    rng.pick(&[-1, 1])
}

fn pair_of(kind: TrickyKind, rng: &mut Rng, room: Room) -> Option<[Creature; 2]> {
    let widest = (0..3).map(|axis| room.width(axis)).max().unwrap_or(0);
    let most = rng.pick(&[3, 12, widest.isqrt(), widest / 4]).min(widest / 2);
    let p = up_to(rng, most);
    let q = up_to(rng, most);
    // Gaps in the ratio `start : end`. A quarter of the axes are level throughout.
    let along = |rng: &mut Rng, start: i128, end: i128| -> Gaps {
        [0, 1, 2].map(|axis| {
            let most = room.width(axis) / start.abs().max(end.abs());
            let step = if most == 0 || rng.index(4) == 0 { 0 } else { up_to(rng, most) * sign(rng) };
            (start * step, end * step)
        })
    };
    let axis = rng.index(3);
    let turn = 1 + rng.index(2);
    let other = (axis + turn) % 3;
    let mut gaps = along(rng, p, -q);
    match kind {
        Meets => {}
        MeetsAtStart => gaps = along(rng, 0, 1),
        MeetsAtArrival => gaps = along(rng, 1, 0),
        Identical => gaps = [(0, 0); 3],
        WouldMeetOutside => gaps = along(rng, p, q),
        MissesByOne if rng.coin() => gaps[axis].0 += sign(rng),
        MissesByOne => gaps[axis].1 += sign(rng),
        PassesBy => gaps[axis] = (p, p),
        SameVelocity => gaps = along(rng, 1, 1),
        NearlySameTime => {
            let near = widest / 2 + up_to(rng, widest / 4);
            gaps = [(0, 0); 3];
            gaps[axis] = (near, -near - 1);
            gaps[other] = (near + 1, -near - 2);
        }
        WrapsToZero => {
            let unit = if widest > 1 << 40 { rng.pick(&[1 << 16, 1 << 32]) } else { 1 << 16 };
            gaps = [0, 1, 2].map(|_| (unit * up_to(rng, 99), -unit * up_to(rng, 99)));
        }
        PathsCross => {
            // Two creatures that meet, of which one then flies the other way.
            let [a, b] = room.place(rng, gaps)?;
            return Some([a, std::array::from_fn(|i| b[(i + 3) % 6])]);
        }
        Unrelated => return Some([room.flight(rng), room.flight(rng)]),
    }
    room.place(rng, gaps)
}

/// An input of up to `count` creatures: the pair, and others that meet nobody. `None` if it is out of bounds.
fn among(pair: [Creature; 2], count: i64, rng: &mut Rng, room: Room, bounds: &Bounds) -> Option<Vec<i64>> {
    let mut swarm = pair.to_vec();
    for _ in 0..4 * count {
        let extra = room.flight(rng);
        if (swarm.len() as i64) < count
            && swarm.iter().all(|other| pair::meeting_time(other, &extra).is_none())
        {
            swarm.push(extra);
        }
    }
    rng.shuffle(&mut swarm);
    swarm.truncate(count as usize);
    let instance = Instance { problem: &Clash, values: generate::values(&swarm) };
    bounds.breach(&instance).is_none().then_some(instance.values)
}

/// A small case of any kind, at any scale that the bounds allow.
pub fn small(rng: &mut Rng, bounds: &Bounds) -> Option<Vec<i64>> {
    let room = Room::new(bounds, rng.pick(&[5, 9, 100, 1_000_000_000, i64::MAX, i64::MAX]))?;
    let (least, most) = Some(bounds.range(&CREATURES)).filter(|range| !range.is_empty())?.into_inner();
    let kind = rng.pick(&KINDS);
    let count = rng.pick(&[2, 2, 3, 4, 5]).clamp(least, most);
    // Building a swarm takes quadratic time, and a large one would be no use as a small case.
    if count > 1000 {
        return None;
    }
    among(pair_of(kind, rng, room)?, count, rng, room, bounds)
}

/// A case of one kind, with as much room and as many creatures as the bounds allow.
pub fn largest(kind: TrickyKind, rng: &mut Rng, bounds: &Bounds) -> Option<Vec<i64>> {
    let room = Room::new(bounds, i64::MAX)?;
    (0..100)
        .find_map(|_| among(pair_of(kind, rng, room)?, *bounds.range(&CREATURES).end(), rng, room, bounds))
}
