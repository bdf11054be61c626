//! The exact test of one pair.

use num_integer::Integer;

use super::Creature;
use crate::model::Fraction;

/// When two creatures first share a point, if they do.
///
/// On an axis where they start `s` apart and end `e` apart, with the order reversed, they are level
/// at `t = s / (s + e)`. They meet if every axis is always level or gives the same `t`. Distances
/// fit `u64`, so the cross-multiplied ratios fit `u128`.
pub fn meeting_time(a: &Creature, b: &Creature) -> Option<Fraction> {
    let mut ratio: Option<(u128, u128)> = None;
    for axis in 0..3 {
        let start = axis;
        let end = axis + 3;
        let s = u128::from(a[start].abs_diff(b[start]));
        let e = u128::from(a[end].abs_diff(b[end]));
        if s == 0 && e == 0 {
            continue;
        }
        let keeps_order = a[start].cmp(&b[start]) == a[end].cmp(&b[end]);
        let (first_s, first_e) = *ratio.get_or_insert((s, e));
        if keeps_order || s * first_e != e * first_s {
            return None;
        }
    }
    let (s, e) = ratio.unwrap_or((0, 1));
    let divisor = s.gcd(&e);
    Some(Fraction { numerator: s / divisor, denominator: (s + e) / divisor })
}
