//! Infers one field from the words that the tests have in its place.

use std::collections::{BTreeMap, BTreeSet};

use super::relations::SlotValues;
use super::{Field, Numbers, Vocabulary, Words};

/// A longer number is treated as a string of digits.
const MOST_DIGITS: usize = 15;

const MOST_SYMBOLS: usize = 8;
const LONGEST_WORD: usize = 30;
const WORD_MARKS: [char; 6] = ['.', ',', '!', '?', ';', ':'];

/// A line or a word, with the number of the test that has it.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub test: usize,
    pub text: &'a str,
}

/// The slots that have been found so far.
#[derive(Clone)]
pub struct Inference<'a> {
    pub vocabulary: &'a Vocabulary,
    pub slots: Vec<Numbers>,
    /// For each test.
    pub values: Vec<SlotValues>,
}

pub fn is_a_number(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, "0"));
    [whole, fraction].iter().all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_padded(number: &str) -> bool {
    matches!(number.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// `12:30` as `12`, `:` and `30`. A point between digits stays in its number, unless the word has several.
fn runs(word: &str) -> Vec<&str> {
    let has_one_point = word.matches('.').count() == 1;
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || (has_one_point && *byte == b'.');
    let runs = word.as_bytes().chunk_by(|one, next| is_numeric(one) == is_numeric(next));
    runs.filter_map(|run| str::from_utf8(run).ok()).collect()
}

impl Inference<'_> {
    /// `None` if the words are of no one kind.
    pub(super) fn field(&mut self, seen: &[Seen]) -> Option<Field> {
        let mut times = BTreeMap::new();
        seen.iter().for_each(|word| *times.entry(word.text).or_insert(0usize) += 1);
        let distinct = Vec::from_iter(times.keys().copied());
        let all = |test: &dyn Fn(&str) -> bool| distinct.iter().all(|word| test(word));
        let choice = |is_kept: &dyn Fn(&str) -> bool| {
            Field::Choice(distinct.iter().filter(|word| is_kept(word)).map(|word| word.to_string()).collect())
        };
        let keywords = distinct.iter().filter(|word| self.vocabulary.is_keyword(word)).count();
        if let [only] = distinct[..] {
            // A word that only one hidden test has must not be shown.
            return (seen.len() > 1).then(|| Field::Fixed(only.into()));
        }
        if distinct.is_empty() {
            return None;
        }
        let is_binary =
            all(&|word| word.bytes().all(|byte| b"01".contains(&byte))) && !all(&|word| word.len() < 3);
        if all(&is_a_number) && !is_binary {
            return self.numbers(seen).or_else(|| words(&distinct));
        }
        if all(&|word| word.len() <= 2 && !word.contains(char::is_alphanumeric)) {
            return (distinct.len() <= MOST_SYMBOLS).then(|| choice(&|_| true));
        }
        if !is_binary && (2 * keywords >= distinct.len() || seen.len() >= 3 * distinct.len()) {
            return Some(choice(&|word| times[word] > 1 || self.vocabulary.is_known(word)));
        }
        self.joined(seen).or_else(|| words(&distinct))
    }

    fn numbers(&mut self, seen: &[Seen]) -> Option<Field> {
        let places_in = |word: &Seen| word.text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let places = [seen.iter().map(places_in).min()?, seen.iter().map(places_in).max()?];
        let longest = seen.iter().map(|word| word.text.len()).max()?;
        let width = if seen.iter().any(|word| is_padded(word.text)) { longest } else { 0 };
        if longest + places[1] > MOST_DIGITS || seen.iter().any(|word| word.text.len() < width) {
            return None;
        }
        let slot = self.slots.len();
        self.values.iter_mut().for_each(|test| test.resize(slot + 1, Vec::new()));
        let mut scaled = BTreeSet::new();
        for word in seen {
            let value: f64 = word.text.parse().ok()?;
            self.values[word.test][slot].push(value);
            scaled.insert((value * 10f64.powi(places[1] as i32)).round() as i64);
        }
        let (&least, &most) = scaled.first().zip(scaled.last())?;
        let shares_parity =
            places[1] == 0 && scaled.len() >= 3 && scaled.iter().all(|value| (value - least) % 2 == 0);
        // Zero is often not allowed, as a divisor or a size, so it is used only if a test has it.
        let excluded = (!scaled.contains(&0)).then_some(0);
        let parity = shares_parity.then(|| least.rem_euclid(2));
        self.slots.push(Numbers { least, most, places, width, parity, excluded, is_a_count: false });
        Some(Field::Number(slot))
    }

    /// Numbers with the same text around them in every test, such as `$5` or `2026-01-10`.
    fn joined(&mut self, seen: &[Seen]) -> Option<Field> {
        let split = Vec::from_iter(seen.iter().map(|word| runs(word.text)));
        let skeleton = |runs: &[&str]| {
            Vec::from_iter(runs.iter().map(|run| (!is_a_number(run)).then(|| run.to_string())))
        };
        let shared = skeleton(&split[0]);
        if shared.len() < 2 || split.iter().any(|runs| skeleton(runs) != shared) {
            return None;
        }
        let column = |place: usize| {
            Vec::from_iter(seen.iter().zip(&split).map(|(word, runs)| Seen { text: runs[place], ..*word }))
        };
        let fields = shared.into_iter().enumerate().map(|(place, text)| match text {
            Some(text) => Some(Field::Fixed(text)),
            None => self.numbers(&column(place)),
        });
        fields.collect::<Option<_>>().map(Field::Joined)
    }
}

/// Words of any spelling, made of the letters that the tests use.
fn words(seen: &[&str]) -> Option<Field> {
    let bare = Vec::from_iter(seen.iter().map(|word| word.trim_end_matches(WORD_MARKS)));
    let is_a_roman_number = bare.iter().all(|word| word.chars().all(|letter| "IVXLCDM".contains(letter)));
    let is_a_word = |word: &&str| {
        word.starts_with(char::is_alphanumeric)
            && word.chars().all(|letter| letter.is_alphanumeric() || "'-".contains(letter))
    };
    // Digits among letters may be a code with rules of its own, such as `3a2b`, unless few words have any.
    let with_digits = bare.iter().filter(|word| word.contains(char::is_numeric)).count();
    let are_all_digits = bare.iter().all(|word| word.chars().all(char::is_numeric));
    if is_a_roman_number || !bare.iter().all(is_a_word) || (!are_all_digits && 3 * with_digits > bare.len()) {
        return None;
    }
    let has_a_capital_first =
        |word: &&str| word.starts_with(char::is_uppercase) && !word.chars().skip(1).any(char::is_uppercase);
    let is_capitalised =
        bare.iter().all(has_a_capital_first) && bare.iter().any(|word| word.chars().count() > 1);
    let used = bare.iter().flat_map(|word| word.chars().skip(usize::from(is_capitalised)));
    let mut letters = Vec::from_iter(BTreeSet::from_iter(used.filter(|letter| letter.is_alphanumeric())));
    letters.sort_by_key(|letter| (!letter.is_lowercase(), *letter == '0'));
    let lengths = bare.iter().map(|word| word.chars().count());
    let [shortest, longest] = [lengths.clone().min()?, lengths.max()?];
    let marks = WORD_MARKS.into_iter().filter(|mark| seen.iter().any(|word| word.ends_with(*mark))).collect();
    // Where the lengths vary, a short word is taken to be allowed too.
    let least = if shortest == longest { shortest } else { shortest.min(2) };
    (least <= LONGEST_WORD).then(|| {
        Field::Word(Words { letters, lengths: [least, longest.min(LONGEST_WORD)], is_capitalised, marks })
    })
}
