//! Infers the shape of a problem's input from its tests, and makes small inputs of that shape.
//!
//! An invalid input would mislead a student, so everything that holds in all the tests is taken to be a rule: each
//! number's range, which number counts a list, and which numbers are ordered. Where the tests fit no simple shape,
//! there is none.

mod draw;
mod fields;
mod infer;
mod relations;
mod vocabulary;

pub use self::draw::DrawnInput;
use self::relations::Relation;
pub use self::vocabulary::Vocabulary;

/// Inputs often end at one of these, as the days of a week or the months of a year do.
const USUAL_LIMITS: [i64; 20] =
    [6, 7, 9, 10, 12, 20, 23, 24, 26, 30, 31, 50, 59, 60, 99, 100, 255, 365, 500, 999];

/// What all of a problem's inputs look like.
#[derive(Clone, Debug)]
pub struct InputShape {
    blocks: Vec<Block>,
    slots: Vec<Numbers>,
    relations: Vec<Relation>,
    /// The numbers in the solution and the statement, near which a program is likely to go wrong.
    notable: Vec<i64>,
    longest_line: usize,
}

#[derive(Clone, Debug)]
enum Block {
    Line(Line),
    Rows(Count, Line),
}

/// One line: some fields, then any list, and then perhaps a word that ends the list.
#[derive(Clone, Debug, Default)]
struct Line {
    /// What encloses the whole line, such as brackets.
    wrapper: [&'static str; 2],
    separator: &'static str,
    /// Words may have several spaces between them.
    has_wide_gaps: bool,
    head: Vec<Field>,
    /// The fields of each item.
    list: Option<(Count, Vec<Field>)>,
    ending: Option<String>,
}

/// How many items a list has.
#[derive(Clone, Copy, Debug)]
enum Count {
    /// As many as the latest number in this slot.
    Given(usize),
    Between(usize, usize),
}

#[derive(Clone, Debug)]
enum Field {
    Fixed(String),
    /// By its slot.
    Number(usize),
    Choice(Vec<String>),
    Word(Words),
    /// With nothing between them, as in `12:30`.
    Joined(Vec<Field>),
}

/// The numbers at one place in the input. They are held as whole numbers of their last decimal place.
#[derive(Clone, Debug)]
struct Numbers {
    least: i64,
    most: i64,
    /// The fewest and the most decimal places that are written.
    places: [usize; 2],
    /// They are padded with zeros to this many digits.
    width: usize,
    /// Present if they are all odd or all even.
    parity: Option<i64>,
    /// A number that the tests leave out of the range, such as the one that ends a list.
    excluded: Option<i64>,
    is_a_count: bool,
}

#[derive(Clone, Debug)]
struct Words {
    letters: Vec<char>,
    lengths: [usize; 2],
    is_capitalised: bool,
    /// Punctuation that a word may end with.
    marks: Vec<char>,
}

/// How far beyond the tests a shape's numbers may go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Widening {
    /// Numbers of four digits or more, such as years, go some way in both directions.
    LargeNumbers,
    /// Small numbers go up to the next usual limit. The caller must have other evidence that there is no limit.
    SmallNumbers,
}

impl InputShape {
    /// `None` if that widens nothing.
    pub fn widened(&self, widening: Widening) -> Option<Self> {
        let mut wider = self.clone();
        for slot in wider.slots.iter_mut().filter(|slot| slot.places[1] == 0 && !slot.is_a_count) {
            let is_a_limit = |end: i64| (end - 1..=end + 1).any(|near| self.notable.contains(&near));
            let digits = slot.most.max(1).ilog10();
            match widening {
                Widening::LargeNumbers if slot.least >= 1000 => {
                    let reach = 2 * (slot.most - slot.least);
                    let power = 10i64.pow(digits);
                    if !is_a_limit(slot.most) && slot.most % power != 0 {
                        slot.most = (slot.most + reach).min(10 * power - 1);
                    }
                    if !is_a_limit(slot.least) {
                        slot.least = (slot.least - reach).max(10i64.pow(slot.least.ilog10()));
                    }
                }
                Widening::SmallNumbers if slot.least >= 0 && !is_a_limit(slot.most) => {
                    slot.most =
                        USUAL_LIMITS.into_iter().find(|&limit| limit >= slot.most).unwrap_or(slot.most);
                }
                _ => {}
            }
        }
        let ranges = |shape: &Self| Vec::from_iter(shape.slots.iter().map(|slot| (slot.least, slot.most)));
        (ranges(&wider) != ranges(self)).then_some(wider)
    }
}

#[cfg(test)]
mod tests;
