//! The terms in `case_blocks`, which say what each block of 256 cases may hold. A search reads only the blocks whose
//! terms fit. That is nearly as quick as an index on each column, and costs an upload a few rows for each block.
//!
//! | term | some case in the block |
//! | --- | --- |
//! | a verdict, or a problem | has it |
//! | `answer:ROSE` | has an answer that begins so, with spaces for line breaks |
//! | `names from:c1` | has a name that begins so, and other terms say how such names go on |
//! | `names under:c12` | has a name that begins so, and may go on in any way |
//! | `name bytes:3` | has a name of that length |
//! | `letters:HEX` | The ASCII characters in all the block's names, a bit for each |
//! | `tests:7` | was graded on the suite of upload 7, whose blocks stand for its names and answers |
//!
//! The last is only for graded cases, and the five before it only for uploads. No problem's name has a colon.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::model::{CaseResult, RunId};

pub(super) const LETTERS: &str = "letters:";
const FROM: &str = "names from:";
const UNDER: &str = "names under:";

/// As in the migration that added these terms.
const ANSWER_CHARACTERS: usize = 32;
/// Names are described to this many bytes, but only as far as they branch so little, and in so many terms.
const DEEPEST: usize = 40;
const WIDEST: usize = 16;
const MOST_BEGINNINGS: usize = 64;

/// The verdicts and the problems of some cases of one block.
pub(super) fn of_results(cases: &[CaseResult]) -> BTreeSet<Cow<'_, str>> {
    let mut terms = BTreeSet::new();
    for alike in cases.chunk_by(|a, b| (a.verdict, &a.problem) == (b.verdict, &b.problem)) {
        terms.insert(<&str>::from(alike[0].verdict).into());
        terms.extend(alike[0].problem.as_deref().map(Cow::from));
    }
    terms
}

/// The names and the answers of some cases of one block of an upload.
pub(super) fn of_tests(cases: &[CaseResult]) -> BTreeSet<String> {
    let mut answers: Vec<&str> = Vec::new();
    for answer in cases.iter().filter_map(|case| case.answer.as_deref()) {
        if !answers.contains(&answer) {
            answers.push(answer);
        }
    }
    let mut terms = BTreeSet::from_iter(answers.into_iter().map(for_answer));
    let mut names = Vec::from_iter(cases.iter().map(|case| case.name.as_str()));
    terms.insert(format!("{LETTERS}{:x}", bits_of(names.iter().flat_map(|name| name.bytes()))));
    terms.extend(BTreeSet::from_iter(names.iter().map(|name| name.len())).into_iter().map(for_length));
    names.sort_unstable();
    add_beginnings(&names, &mut terms);
    terms
}

/// `names` are in order.
fn add_beginnings(names: &[&str], terms: &mut BTreeSet<String>) {
    let shared = |pair: &[&str]| pair[0].bytes().zip(pair[1].bytes()).take_while(|(a, b)| a == b).count();
    let shared_with_last = Vec::from_iter([0].into_iter().chain(names.windows(2).map(shared)));
    // The names that are the first to have their beginning of this length.
    let firsts = |length: usize| {
        let is_first = move |(name, shared): &(&&str, &usize)| **shared < length && length <= name.len();
        names.iter().zip(&shared_with_last).filter(is_first).map(|(name, _)| *name)
    };
    let mut total = 0;
    let fits = |length: &usize| {
        let width = firsts(*length).count();
        total += width;
        (1..=WIDEST).contains(&width) && total <= MOST_BEGINNINGS
    };
    let depth = (1..=DEEPEST).take_while(fits).count();
    let beginning = |name: &str, length| name[..name.floor_char_boundary(length)].to_owned();
    let is_complete = firsts(depth + 1).next().is_none();
    for length in 1..=depth {
        let kind = if length < depth || is_complete { FROM } else { UNDER };
        terms.extend(firsts(length).map(|name| format!("{kind}{}", beginning(name, length))));
    }
    terms.extend((depth == 0).then(|| UNDER.into()));
}

fn bits_of(bytes: impl Iterator<Item = u8>) -> u128 {
    let mut seen = [false; 256];
    bytes.for_each(|byte| seen[usize::from(byte)] = true);
    (0..128).filter(|&byte| seen[byte]).fold(0, |bits, byte| bits | 1 << byte)
}

fn for_length(bytes: usize) -> String {
    // Names of every length would otherwise cost a row each.
    format!("name bytes:{}", bytes.min(WIDEST))
}

/// A block of an upload has one of these if it has this very name. `None` if the pattern has a wildcard.
pub(super) fn for_the_length_of(pattern: &str) -> Option<Vec<String>> {
    (!pattern.contains(['*', '?', '['])).then(|| vec![for_length(pattern.len()), UNDER.into()])
}

pub(super) fn for_answer(answer: &str) -> String {
    "answer:".chars().chain(answer.chars().take(ANSWER_CHARACTERS)).collect::<String>().replace('\n', " ")
}

pub(super) fn for_tests_of(upload: RunId) -> String {
    format!("tests:{upload}")
}

/// A block of an upload has one of these if any of its names matches. `None` if the pattern begins with a wildcard.
pub(super) fn for_the_start_of(pattern: &str) -> Option<Vec<String>> {
    let start = pattern.split(['*', '?', '[']).next().filter(|start| !start.is_empty())?;
    let start = &start[..start.floor_char_boundary(DEEPEST)];
    let lengths = (0..=start.len()).filter(|&length| start.is_char_boundary(length));
    let under = lengths.map(|length| format!("{UNDER}{}", &start[..length]));
    Some(under.chain([format!("{FROM}{start}")]).collect())
}

/// The characters that every match has after the pattern's first wildcard. `None` if there are none.
pub(super) fn letters_in(pattern: &str) -> Option<u128> {
    let before_any_set = pattern.split('[').next()?;
    let (_, rest) = before_any_set.split_once(['*', '?'])?;
    Some(bits_of(rest.bytes().filter(|byte| !b"*?".contains(byte)))).filter(|bits| *bits != 0)
}

/// Those of the terms for letters that have all of these, and the term for a block that may hold any name.
pub(super) fn with_letters(mut terms: Vec<String>, letters: u128) -> Vec<String> {
    let has_them = |bits| bits & letters == letters;
    terms.retain(|term| u128::from_str_radix(&term[LETTERS.len()..], 16).is_ok_and(has_them));
    terms.push(UNDER.into());
    terms
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::Verdict;

    fn terms_for(names: impl IntoIterator<Item = String>) -> BTreeSet<String> {
        let case = |name| CaseResult::new(1, name, String::new(), Verdict::Solved);
        of_tests(&Vec::from_iter(names.into_iter().map(case)))
    }

    fn may_hold(terms: &BTreeSet<String>, pattern: &str) -> bool {
        for_the_start_of(pattern).unwrap().iter().any(|term| terms.contains(term))
    }

    #[test]
    fn numbered_names_take_a_few_terms_that_rule_out_other_numbers() {
        let terms = terms_for((123_400..123_656).map(|number| format!("c{number}")));
        assert_eq!(terms.len(), 9, "{terms:?}");
        assert!(may_hold(&terms, "c1235*") && may_hold(&terms, "c123417") && may_hold(&terms, "c*"));
        assert!(!may_hold(&terms, "c1237*") && !may_hold(&terms, "c17") && !may_hold(&terms, "d*"));
        let letters = Vec::from_iter(terms.into_iter().filter(|term| term.starts_with(LETTERS)));
        let fitting = |pattern| with_letters(letters.clone(), letters_in(pattern).unwrap()).len();
        assert_eq!([fitting("*c?9"), fitting("*big*")], [2, 1]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn no_beginning_of_a_name_is_ruled_out(names in prop::collection::vec("(a{38})?[ab1é€]{1,9}", 1..60)) {
            let terms = terms_for(names.clone());
            for name in &names {
                for (at, last) in name.char_indices() {
                    prop_assert!(may_hold(&terms, &name[..at + last.len_utf8()]), "{name} {terms:?}");
                }
            }
        }
    }
}
