//! Makes inputs of a shape, and simpler forms of them.
//!
//! An input is made from a tape of whole numbers, one for each decision. Any tape gives an input of the shape, so an
//! input is simplified by shortening its tape or making the numbers on it smaller.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::relations::{Relation, SlotValues};
use super::{Block, Count, Field, InputShape, Line, Numbers, Words};
use crate::problems::Rng;

/// Nobody would learn from a longer input.
const LONGEST_INPUT: usize = 1000;

/// How many tapes are tried for one whose numbers are related as the tests' are.
const ATTEMPTS: usize = 200;

/// A line may always be this long, whatever the tests' lines are.
const SHORT_LINE: usize = 20;

/// An input, with the decisions that made it.
#[derive(Clone, Debug, Eq)]
pub struct DrawnInput {
    pub text: String,
    tape: Vec<i64>,
    /// Each item of a list: the place on the tape of the list's length, and the item's own places.
    items: Vec<(usize, Range<usize>)>,
}

/// Different tapes may give the same input.
impl PartialEq for DrawnInput {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Hash for DrawnInput {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text.hash(hasher);
    }
}

impl DrawnInput {
    /// The lower, the simpler.
    fn weight(&self) -> (usize, u128) {
        (self.text.len(), self.tape.iter().map(|number| u128::from(number.unsigned_abs())).sum())
    }
}

impl InputShape {
    /// Lists and words have up to `size` more items than they must.
    pub fn random_input(&self, rng: &mut Rng, size: usize) -> Option<DrawnInput> {
        (0..ATTEMPTS).find_map(|_| Drawing::new(self, Source::Random(&mut *rng, size as i64)).finish())
    }

    /// The boldest simplification comes first.
    pub fn simpler_inputs<'a>(
        &'a self,
        input: &'a DrawnInput,
    ) -> impl Iterator<Item = DrawnInput> + Send + 'a {
        let without_an_item = input.items.iter().map(|(length, item)| {
            let mut tape = input.tape.clone();
            tape[*length] -= 1;
            tape.drain(item.clone());
            tape
        });
        let nearer_zero = input.tape.iter().enumerate().flat_map(move |(place, &number)| {
            let smaller = [
                0,
                number.signum(),
                number / 2,
                number - number / 4,
                number - number % 100 - 100,
                number - 2 * number.signum(),
                number - number.signum(),
            ];
            smaller.into_iter().filter(move |smaller| smaller.abs() < number.abs()).map(move |smaller| {
                let mut tape = input.tape.clone();
                tape[place] = smaller;
                tape
            })
        });
        let drawn = without_an_item
            .chain(nearer_zero)
            .filter_map(|tape| Drawing::new(self, Source::Tape(tape)).finish());
        drawn.filter(|simpler| simpler.weight() < input.weight())
    }
}

/// Where decisions come from.
enum Source<'a> {
    /// With the size.
    Random(&'a mut Rng, i64),
    Tape(Vec<i64>),
}

/// One input that is being made.
struct Drawing<'a> {
    shape: &'a InputShape,
    source: Source<'a>,
    drawn: DrawnInput,
    values: SlotValues,
    /// For each slot, the place on the tape of its latest number.
    latest: Vec<usize>,
    is_valid: bool,
}

impl<'a> Drawing<'a> {
    fn new(shape: &'a InputShape, source: Source<'a>) -> Self {
        let drawn = DrawnInput { text: String::new(), tape: Vec::new(), items: Vec::new() };
        let slots = shape.slots.len();
        Self { shape, source, drawn, values: vec![Vec::new(); slots], latest: vec![0; slots], is_valid: true }
    }

    fn finish(mut self) -> Option<DrawnInput> {
        for block in &self.shape.blocks {
            match block {
                Block::Line(line) => self.line(line),
                Block::Rows(count, line) => self.repeat(*count, |drawing| drawing.line(line)),
            }
        }
        let fits = self.drawn.text.lines().all(|line| line.len() <= self.shape.longest_line.max(SHORT_LINE));
        let is_related = self.shape.relations.iter().all(|relation| relation.holds(&self.values));
        (self.is_valid && fits && is_related && self.drawn.text.len() <= LONGEST_INPUT).then_some(self.drawn)
    }

    /// `random` makes the decision, from the generator, the size and the earlier decisions, unless a tape has it.
    fn decide(&mut self, least: i64, most: i64, random: impl FnOnce(&mut Rng, i64, &[i64]) -> i64) -> i64 {
        let wanted = match &mut self.source {
            Source::Random(rng, size) => random(rng, *size, &self.drawn.tape),
            Source::Tape(tape) => tape.get(self.drawn.tape.len()).copied().unwrap_or(0),
        };
        let decision = wanted.clamp(least, most);
        self.drawn.tape.push(decision);
        decision
    }

    fn length(&mut self, least: i64, most: i64) -> i64 {
        self.decide(least, most, |rng, size, _| rng.int(least..=most.min(least + size)))
    }

    /// Equal choices are where many programs go wrong, so a recent one is often made again.
    fn one_of<'c, T>(&mut self, choices: &'c [T]) -> Option<&'c T> {
        let last = choices.len().checked_sub(1)? as i64;
        let place = self.decide(0, last, |rng, _, earlier| {
            let recent = &earlier[earlier.len().saturating_sub(4)..];
            if !recent.is_empty() && rng.index(3) == 0 { rng.pick(recent) } else { rng.int(0..=last) }
        });
        choices.get(place as usize)
    }

    /// False four times in five.
    fn seldom(&mut self) -> bool {
        self.decide(0, 1, |rng, _, _| i64::from(rng.index(5) == 0)) == 1
    }

    fn repeat(&mut self, count: Count, mut item: impl FnMut(&mut Self)) {
        let length_at = match count {
            Count::Given(slot) => self.latest[slot],
            Count::Between(least, most) => {
                self.length(least as i64, most as i64);
                self.drawn.tape.len() - 1
            }
        };
        for _ in 0..self.drawn.tape[length_at] {
            if self.drawn.text.len() > LONGEST_INPUT {
                break;
            }
            let start = self.drawn.tape.len();
            item(self);
            self.drawn.items.push((length_at, start..self.drawn.tape.len()));
        }
    }

    fn line(&mut self, line: &Line) {
        self.drawn.text += line.wrapper[0];
        let start = self.drawn.text.len();
        let add = |drawing: &mut Self, field: &Field| {
            if drawing.drawn.text.len() > start {
                let is_wide = line.has_wide_gaps && drawing.seldom();
                drawing.drawn.text += &line.separator.repeat(1 + usize::from(is_wide));
            }
            drawing.field(field);
        };
        line.head.iter().for_each(|field| add(self, field));
        if let Some((count, item)) = &line.list {
            self.repeat(*count, |drawing| item.iter().for_each(|field| add(drawing, field)));
        }
        if let Some(ending) = &line.ending {
            add(self, &Field::Fixed(ending.clone()));
        }
        self.drawn.text += line.wrapper[1];
        self.drawn.text.push('\n');
    }

    fn field(&mut self, field: &Field) {
        match field {
            Field::Fixed(text) => self.drawn.text += text,
            Field::Number(slot) => self.number(*slot),
            Field::Choice(words) => match self.one_of(words) {
                Some(word) => self.drawn.text += word,
                None => self.is_valid = false,
            },
            Field::Word(words) => self.word(words),
            Field::Joined(fields) => fields.iter().for_each(|field| self.field(field)),
        }
    }

    fn word(&mut self, Words { letters, lengths, is_capitalised, marks }: &Words) {
        let start = self.drawn.text.len();
        self.repeat(Count::Between(lengths[0], lengths[1]), |drawing| {
            let letter = drawing.one_of(letters).copied().unwrap_or('a');
            if *is_capitalised && drawing.drawn.text.len() == start {
                drawing.drawn.text.extend(letter.to_uppercase());
            } else {
                drawing.drawn.text.push(letter);
            }
        });
        if !marks.is_empty() && self.seldom() {
            let mark = self.one_of(marks);
            self.drawn.text.extend(mark);
        }
    }

    fn number(&mut self, slot: usize) {
        let shape = self.shape;
        let numbers = &shape.slots[slot];
        let &Numbers { mut least, mut most, places, parity, excluded, is_a_count, .. } = numbers;
        let unit = 10i64.pow(places[1] as u32);
        if let Some(previous) =
            self.values[slot].last().map(|previous| (previous * unit as f64).round() as i64)
        {
            least = if shape.relations.contains(&Relation::Ascending(slot)) { previous } else { least };
            most = if shape.relations.contains(&Relation::Descending(slot)) { previous } else { most };
        }
        self.latest[slot] = self.drawn.tape.len();
        let number = match is_a_count {
            true => self.length(least, most),
            false => self.decide(least, most, |rng, size, earlier| {
                let anywhere = rng.int(least..=most);
                let round_to = unit * rng.pick(&[1, 10, 100]);
                let candidate = match rng.index(8) {
                    0 | 1 => 0.clamp(least, most) + rng.int(-size..=size) * unit,
                    2 => rng.pick(&[least, most]),
                    3 if !shape.notable.is_empty() => {
                        (rng.pick(&shape.notable) + rng.int(-1..=1)).saturating_mul(unit)
                    }
                    4 => anywhere - anywhere % round_to,
                    5 if !earlier.is_empty() => rng.pick(earlier),
                    _ => anywhere,
                };
                if (least..=most).contains(&candidate) { candidate } else { anywhere }
            }),
        };
        self.is_valid &=
            excluded != Some(number) && parity.is_none_or(|parity| number.rem_euclid(2) == parity);
        let value = number as f64 / unit as f64;
        self.values[slot].push(value);
        self.drawn.text += &numbers.written(value);
    }
}

impl Numbers {
    fn written(&self, value: f64) -> String {
        let [fewest, most] = self.places;
        let text = format!("{value:0width$.most$}", width = self.width);
        let spare_zeros = text.bytes().rev().take(most - fewest).take_while(|&digit| digit == b'0').count();
        text[..text.len() - spare_zeros].trim_end_matches('.').into()
    }
}
