//! What holds between an input's numbers in every test, such as that one is never above another.

use std::collections::HashSet;

/// The numbers of one input, for each slot in order.
pub type SlotValues = Vec<Vec<f64>>;

/// A shorter list may be in order, or free of repeats, by chance.
const TELLING_LENGTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Ascending(usize),
    Descending(usize),
    Distinct(usize),
    AtMost(usize, usize),
    Below(usize, usize),
    Divides(usize, usize),
    /// The second slot's one number is among those of the first.
    Holds(usize, usize),
    /// If the two are a day and a month, then that month has such a day.
    Date(usize, usize),
}

impl Relation {
    pub fn all_in(tests: &[SlotValues]) -> Vec<Self> {
        let slots = tests.first().map_or(0, Vec::len);
        let is_a_list = |slot: &usize| tests.iter().any(|test| test[*slot].len() >= TELLING_LENGTH);
        let of_lists = (0..slots)
            .filter(is_a_list)
            .flat_map(|slot| [Self::Ascending(slot), Self::Descending(slot), Self::Distinct(slot)]);
        let pairs = (0..slots)
            .flat_map(|one| (0..slots).filter(move |other| *other != one).map(move |other| (one, other)));
        let of_pairs = pairs.flat_map(|(one, other)| {
            [
                Self::AtMost(one, other),
                Self::Below(one, other),
                Self::Divides(one, other),
                Self::Holds(one, other),
                Self::Date(one, other),
            ]
        });
        of_lists.chain(of_pairs).filter(|relation| tests.iter().all(|test| relation.holds(test))).collect()
    }

    pub fn holds(self, values: &SlotValues) -> bool {
        let for_pairs = |one: usize, other: usize, test: fn(f64, f64) -> bool| match (
            &values[one][..],
            &values[other][..],
        ) {
            (&[one], others) => others.iter().all(|&other| test(one, other)),
            (ones, &[other]) => ones.iter().all(|&one| test(one, other)),
            (ones, others) => {
                ones.len() == others.len() && ones.iter().zip(others).all(|(&one, &other)| test(one, other))
            }
        };
        match self {
            Self::Ascending(slot) => values[slot].is_sorted(),
            Self::Descending(slot) => values[slot].iter().rev().is_sorted(),
            Self::Distinct(slot) => {
                HashSet::<u64>::from_iter(values[slot].iter().map(|value| value.to_bits())).len()
                    == values[slot].len()
            }
            Self::AtMost(one, other) => for_pairs(one, other, |one, other| one <= other),
            Self::Below(one, other) => for_pairs(one, other, |one, other| one < other),
            Self::Divides(one, other) => for_pairs(one, other, |one, other| other % one == 0.0),
            Self::Holds(list, one) => matches!(values[one][..], [one] if values[list].contains(&one)),
            Self::Date(days, months) => values[days].iter().zip(&values[months]).all(|(&day, &month)| {
                let is_in_a_common_year =
                    || values.iter().flatten().any(|&number| is_a_common_year(number as i64));
                match (day as i64, month as i64) {
                    (29, 2) => !is_in_a_common_year(),
                    (30 | 31, 2) | (31, 4 | 6 | 9 | 11) => false,
                    _ => true,
                }
            }),
        }
    }
}

/// Whether a number looks like a year that is not a leap year.
fn is_a_common_year(number: i64) -> bool {
    (1000..10_000).contains(&number) && (number % 4 != 0 || (number % 100 == 0 && number % 400 != 0))
}
