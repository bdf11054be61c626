//! Infers the lines and lists of an input.

use std::collections::BTreeSet;

use super::fields::{Inference, Seen, is_a_number};
use super::relations::Relation;
use super::{Block, Count, Field, InputShape, Line, Numbers, Vocabulary};

/// The most lines that may come before an input's rows, and after them.
const MOST_HEADER_LINES: usize = 3;
const MOST_TRAILER_LINES: usize = 2;

/// More words than this on a line are a list, and more lines are rows, even if their number never changes.
const MOST_FIELDS: usize = 6;
const MOST_LINES: usize = 12;

const MOST_SLOTS: usize = 60;
const WRAPPERS: [[&str; 2]; 4] = [["[", "]"], ["(", ")"], ["{", "}"], ["\"", "\""]];

impl InputShape {
    /// `None` if the shape is unclear.
    pub fn infer(inputs: &[String], vocabulary: &Vocabulary) -> Option<Self> {
        let tests = Vec::from_iter(inputs.iter().map(|input| Vec::from_iter(input.lines())));
        if tests.windows(2).all(|pair| pair[0] == pair[1]) {
            return None;
        }
        let start = Inference { vocabulary, slots: Vec::new(), values: vec![Vec::new(); tests.len()] };
        let fewest = tests.iter().map(Vec::len).min()?;
        let found = if fewest <= MOST_LINES && tests.iter().all(|lines| lines.len() == fewest) {
            let mut inference = start;
            inference.lines(&tests, 0..fewest).map(|blocks| (blocks, inference))
        } else {
            // A number that counts the rows explains them best, and then a last line that ends them.
            let splits = (0..=MOST_HEADER_LINES)
                .flat_map(|header| (0..=MOST_TRAILER_LINES).map(move |trailer| (header, trailer)));
            let fits = splits.filter(|(header, trailer)| header + trailer <= fewest).filter_map(
                |(header, trailer)| {
                    let mut inference = start.clone();
                    let (blocks, fit) = inference.with_rows(&tests, header, trailer)?;
                    Some((fit, blocks, inference))
                },
            );
            fits.min_by_key(|(fit, ..)| *fit).map(|(_, blocks, inference)| (blocks, inference))
        };
        let (blocks, Inference { slots, values, .. }) =
            found.filter(|(_, found)| found.slots.len() <= MOST_SLOTS)?;
        let longest_line = tests.iter().flatten().map(|line| line.len()).max()?;
        let notable = vocabulary.numbers.iter().copied().collect();
        Some(Self { blocks, slots, relations: Relation::all_in(&values), notable, longest_line })
    }
}

/// What decides the number of an input's rows, with the most certain first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RowsEnd {
    Counted,
    AtALastLine,
    WithTheInput,
}

/// Whether one list of numbers follows from another by a sum or a product, as `n - 1` or `2n` does from `n`.
fn follows_from(counts: &[usize], numbers: &[f64]) -> bool {
    let is_constant = |combine: fn(f64, f64) -> f64| {
        let results =
            Vec::from_iter(counts.iter().zip(numbers).map(|(&count, &number)| combine(count as f64, number)));
        results.windows(2).all(|pair| pair[0] == pair[1])
    };
    let points = Vec::from_iter(counts.iter().map(|&count| count as f64).zip(numbers.iter().copied()));
    let distinct = BTreeSet::from_iter(counts).len();
    // Any two points lie on a line, so that shows nothing.
    let is_linear = distinct > 2
        && points.windows(3).all(|three| {
            let [(x0, y0), (x1, y1), (x2, y2)] = [three[0], three[1], three[2]];
            (x1 - x0) * (y2 - y0) == (x2 - x0) * (y1 - y0)
        })
        && numbers.windows(2).any(|pair| pair[0] != pair[1]);
    let is_simple = is_constant(|count, number| count - number)
        || is_constant(|count, number| count / number)
        || is_constant(|count, number| count / number / number);
    distinct > 1 && (is_linear || is_simple)
}

/// The number that each text begins with, if they all do.
fn first_numbers<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Vec<f64>> {
    texts.map(|text| text.split([' ', ',']).next()?.parse().ok()).collect()
}

impl Inference<'_> {
    fn lines(&mut self, tests: &[Vec<&str>], places: std::ops::Range<usize>) -> Option<Vec<Block>> {
        let column = |place: usize| {
            Vec::from_iter(tests.iter().enumerate().map(|(test, lines)| Seen { test, text: lines[place] }))
        };
        places.map(|place| self.line(&column(place)).map(Block::Line)).collect()
    }

    fn with_rows(
        &mut self,
        tests: &[Vec<&str>],
        header: usize,
        trailer: usize,
    ) -> Option<(Vec<Block>, RowsEnd)> {
        let mut blocks = self.lines(tests, 0..header)?;
        let counts = Vec::from_iter(tests.iter().map(|lines| lines.len() - header - trailer).enumerate());
        let count = self.count(&counts)?;
        let rows_of = |(test, count): &(usize, usize)| {
            let test = *test;
            tests[test][header..header + count].iter().map(move |text| Seen { test, text })
        };
        let rows = Vec::from_iter(counts.iter().flat_map(rows_of));
        let first_slot = self.slots.len();
        blocks.push(Block::Rows(count, self.line(&rows)?));
        let endings = Vec::from_iter(tests.iter().map(|lines| lines[lines.len() - trailer..].to_vec()));
        let has_numbers = self.slots.len() > first_slot;
        blocks.extend(self.lines(&endings, 0..trailer)?);
        if matches!(count, Count::Given(_)) {
            return Some((blocks, RowsEnd::Counted));
        }
        let lengths = Vec::from_iter(counts.iter().map(|(_, count)| *count));
        let opening = first_numbers(tests.iter().map(|lines| lines.first().copied().unwrap_or("")));
        if opening.is_some_and(|opening| follows_from(&lengths, &opening)) {
            return None;
        }
        if trailer == 0 {
            return Some((blocks, RowsEnd::WithTheInput));
        }
        let enders = Vec::from_iter(endings.iter().map(|lines| lines[0]));
        let is_one_word =
            enders.iter().all(|ender| *ender == enders[0]) && rows.iter().all(|row| row.text != enders[0]);
        let numbers = first_numbers(enders.iter().copied()).filter(|_| has_numbers);
        let are_negative = numbers.as_ref().is_some_and(|numbers| {
            numbers.iter().all(|number| *number < 0.0) && self.slots[first_slot].least >= 0
        });
        if let Some(numbers) = numbers.filter(|_| is_one_word) {
            self.slots[first_slot].exclude(numbers[0]);
        }
        (is_one_word || are_negative).then_some((blocks, RowsEnd::AtALastLine))
    }

    /// `counts` has a test's number with each. `None` if they follow from an earlier number in some other way.
    fn count(&mut self, counts: &[(usize, usize)]) -> Option<Count> {
        let lengths = Vec::from_iter(counts.iter().map(|(_, count)| *count));
        let numbers_in = |slot: usize| {
            let only_one = |(test, _): &(usize, usize)| {
                self.values[*test][slot].first().filter(|_| self.values[*test][slot].len() == 1).copied()
            };
            counts.iter().map(only_one).collect::<Option<Vec<f64>>>()
        };
        let earlier =
            Vec::from_iter((0..self.slots.len()).rev().filter_map(|slot| Some((slot, numbers_in(slot)?))));
        let is_the_count =
            |numbers: &[f64]| numbers.iter().copied().eq(lengths.iter().map(|&length| length as f64));
        if let Some((slot, _)) = earlier.iter().find(|(_, numbers)| is_the_count(numbers)) {
            self.slots[*slot].is_a_count = true;
            return Some(Count::Given(*slot));
        }
        let is_a_product = earlier.windows(2).any(|pair| {
            is_the_count(&Vec::from_iter(pair[0].1.iter().zip(&pair[1].1).map(|(one, other)| one * other)))
        });
        let is_unclear = is_a_product || earlier.iter().any(|(_, numbers)| follows_from(&lengths, numbers));
        (!is_unclear).then_some(Count::Between(*lengths.iter().min()?, *lengths.iter().max()?))
    }

    fn line(&mut self, seen: &[Seen]) -> Option<Line> {
        if seen.len() > 1 && seen.iter().all(|line| line.text == seen[0].text) {
            return Some(Line { head: vec![Field::Fixed(seen[0].text.into())], ..Line::default() });
        }
        for wrapper @ [open, close] in WRAPPERS {
            let inside = seen
                .iter()
                .map(|line| Some(Seen { text: line.text.strip_prefix(open)?.strip_suffix(close)?, ..*line }));
            if let Some(mut inside) = inside.collect::<Option<Vec<_>>>().filter(|inside| !inside.is_empty()) {
                // Nested or escaped parts have rules of their own, so only the plain lines are evidence.
                inside.retain(|line| !line.text.contains(open) && !line.text.contains(close));
                return Some(Line { wrapper, ..self.line(&inside)? });
            }
        }
        let has_only_commas = |separator: &&str| {
            let pieces = || seen.iter().flat_map(|line| line.text.split(*separator));
            let most_have_it =
                2 * seen.iter().filter(|line| line.text.contains(*separator)).count() > seen.len();
            most_have_it && pieces().all(|piece| !piece.contains([' ', ',']))
        };
        let separator = [", ", ","].into_iter().find(has_only_commas).unwrap_or(" ");
        let words_of = |line: &Seen<'_>| {
            Vec::from_iter(line.text.split(separator).filter(|word| !word.is_empty()).map(String::from))
        };
        let split = Vec::from_iter(seen.iter().map(words_of));
        let lines =
            Vec::from_iter(seen.iter().zip(&split).map(|(line, words)| {
                Vec::from_iter(words.iter().map(|text| Seen { test: line.test, text }))
            }));
        let tests = Vec::from_iter(seen.iter().map(|line| line.test));
        let has_wide_gaps = seen
            .iter()
            .any(|line| line.text.trim().contains("  ") && line.text.contains(char::is_alphabetic));
        Some(Line { separator, has_wide_gaps, ..self.words(&lines, &tests)? })
    }

    /// Each of `lines` is from the test at the same place in `tests`.
    fn words(&mut self, lines: &[Vec<Seen>], tests: &[usize]) -> Option<Line> {
        let fewest = lines.iter().map(Vec::len).min()?;
        if fewest <= MOST_FIELDS && lines.iter().all(|words| words.len() == fewest) {
            return Some(Line { head: self.columns(lines, fewest)?, ..Line::default() });
        }
        // The list may follow a few fields, one of which counts it.
        let counts_the_rest = |head: usize, place: usize| {
            lines.iter().all(|words| words[place].text.parse() == Ok(words.len() - head))
        };
        let mut heads = (1..=fewest.min(3)).flat_map(|head| (0..head).map(move |place| (head, place)));
        if let Some((length, place)) = heads.find(|&(head, place)| counts_the_rest(head, place)) {
            let head = self.columns(lines, length)?;
            let count = match head[place] {
                Field::Number(slot) => {
                    self.slots[slot].is_a_count = true;
                    Count::Given(slot)
                }
                _ => Count::Between(fewest - length, fewest - length),
            };
            let items = Vec::from_iter(lines.iter().flat_map(|words| words[length..].iter().copied()));
            return Some(Line { head, list: Some((count, vec![self.field(&items)?])), ..Line::default() });
        }
        let alternates = |words: &Vec<Seen>| {
            words.len() % 2 == 1
                && words.iter().enumerate().all(|(place, word)| is_a_number(word.text) == (place % 2 == 0))
        };
        if lines.iter().all(alternates) {
            let every_other = |from: usize| {
                Vec::from_iter(lines.iter().flat_map(|words| words.iter().skip(from).step_by(2).copied()))
            };
            let number = self.field(&every_other(0))?;
            let count = Count::Between(fewest / 2, lines.iter().map(Vec::len).max()? / 2);
            let item = vec![self.field(&every_other(1))?, number.clone()];
            return Some(Line { head: vec![number], list: Some((count, item)), ..Line::default() });
        }
        self.list(lines, tests)
    }

    fn list(&mut self, lines: &[Vec<Seen>], tests: &[usize]) -> Option<Line> {
        let ends_only_with = |ending: &&str| {
            lines.iter().all(|words| {
                words.iter().position(|word| word.text == *ending).is_some_and(|at| at + 1 == words.len())
            })
        };
        let ending = lines[0].last().map(|word| word.text).filter(|_| lines.len() > 1).filter(ends_only_with);
        let lists =
            Vec::from_iter(lines.iter().map(|words| &words[..words.len() - usize::from(ending.is_some())]));
        let lengths = Vec::from_iter(lists.iter().map(|words| words.len()));
        let opening = first_numbers(lists.iter().map(|words| words.first().map_or("", |word| word.text)));
        // Lines such as `push 3` and `pop` are commands, whose order may have rules.
        let is_a_command =
            |words: &&[Seen]| words.first().is_some_and(|word| self.vocabulary.is_keyword(word.text));
        let has_other_words = || lists.concat().iter().any(|word| !self.vocabulary.is_keyword(word.text));
        if opening.is_some_and(|opening| follows_from(&lengths, &opening))
            || (lists.iter().all(is_a_command) && has_other_words())
        {
            return None;
        }
        let count = self.count(&Vec::from_iter(tests.iter().copied().zip(lengths)))?;
        let item = self.field(&lists.concat())?;
        if let (Field::Number(slot), Some(Ok(ending))) = (&item, ending.map(str::parse)) {
            self.slots[*slot].exclude(ending);
        }
        Some(Line { list: Some((count, vec![item])), ending: ending.map(String::from), ..Line::default() })
    }

    fn columns(&mut self, lines: &[Vec<Seen>], count: usize) -> Option<Vec<Field>> {
        (0..count).map(|place| self.field(&Vec::from_iter(lines.iter().map(|words| words[place])))).collect()
    }
}

impl Numbers {
    fn exclude(&mut self, number: f64) {
        let scaled = (number * 10f64.powi(self.places[1] as i32)).round() as i64;
        if (self.least..=self.most).contains(&scaled) {
            self.excluded = Some(scaled);
        }
    }
}
