//! Orders the creatures by a point: by x, then y, then z.

use crate::problems::clash::Creature;

/// An order of the creatures, with its inverse.
pub struct CreatureOrder {
    /// Places in the input, in the order of their points.
    pub order: Vec<u32>,
    /// The inverse of `order`.
    pub ranks: Vec<u32>,
}

/// Ranks the points that begin at `first_axis`, or else gives two creatures that share one.
pub fn of(creatures: &[Creature], first_axis: usize) -> Result<CreatureOrder, [u32; 2]> {
    let mut keyed: Vec<(i64, u32)> = (0..creatures.len() as u32).map(|place| (0, place)).collect();
    sort(&mut keyed, creatures, first_axis..first_axis + 3)?;
    let order: Vec<u32> = keyed.iter().map(|&(_, place)| place).collect();
    let mut ranks = vec![0; order.len()];
    for (rank, &place) in (0..).zip(&order) {
        ranks[place as usize] = rank;
    }
    Ok(CreatureOrder { order, ranks })
}

/// One axis at a time, since the first nearly always settles the order.
fn sort(
    keyed: &mut [(i64, u32)],
    creatures: &[Creature],
    mut axes: std::ops::Range<usize>,
) -> Result<(), [u32; 2]> {
    if keyed.len() < 2 {
        return Ok(());
    }
    let Some(axis) = axes.next() else {
        keyed.sort_unstable();
        return Err([keyed[0].1, keyed[1].1]);
    };
    for (key, place) in keyed.iter_mut() {
        *key = creatures[*place as usize][axis];
    }
    keyed.sort_unstable_by_key(|&(key, _)| key);
    keyed.chunk_by_mut(|a, b| a.0 == b.0).try_for_each(|tied| sort(tied, creatures, axes.clone()))
}
