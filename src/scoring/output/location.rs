//! Finds the place that a comparison's message is about, so that a page can mark it and a replay can open there.
//!
//! Only the message is stored with a result. It gives the line, and quotes the words that differ, so the marks never
//! fall on a difference that the problem allows, such as a rounding error.

use std::ops::Range;

use super::scanner::is_space;
use crate::model::text::quote;

/// Where an output first differs from its answer. A range is empty where something is missing.
#[derive(Debug, PartialEq, Eq)]
pub struct Difference {
    pub in_output: Range<usize>,
    pub in_answer: Range<usize>,
    /// It is the output's length if the output ends too soon.
    pub first_wrong_byte: usize,
}

/// A word, with the white space before it. After the last word of a text comes an empty one.
#[derive(Clone)]
struct SpacedWord {
    gap: Range<usize>,
    word: Range<usize>,
}

fn spaced_words(text: &str) -> impl Iterator<Item = SpacedWord> {
    let end_of = |from: usize, is_it: fn(u8) -> bool| {
        from + text.bytes().skip(from).take_while(|&byte| is_it(byte)).count()
    };
    let after = move |from: usize| {
        let start = end_of(from, is_space);
        SpacedWord { gap: from..start, word: start..end_of(start, |byte| !is_space(byte)) }
    };
    std::iter::successors(Some(after(0)), move |last| (!last.word.is_empty()).then(|| after(last.word.end)))
}

fn shared_start(one: &str, other: &str) -> usize {
    one.chars()
        .zip(other.chars())
        .take_while(|(one, other)| one == other)
        .map(|(same, _)| same.len_utf8())
        .sum()
}

/// Without the spaces at the ends of lines, which no check but `exact` minds.
fn visible_gap(gap: &str) -> (usize, &str) {
    (gap.matches('\n').count(), gap.rsplit('\n').next().unwrap_or(gap))
}

impl Difference {
    /// `message` is that of [`super::Matching::first_difference`], if that made the comparison. With any other, only
    /// texts of a single line are looked at.
    pub fn find(output: &str, answer: &str, message: Option<&str>) -> Option<Self> {
        let message = message.unwrap_or("");
        let line = message.strip_prefix("line ").and_then(|rest| rest.split_once(':')?.0.parse().ok());
        let is_one_line = |text: &str| !text.trim_end().contains('\n');
        match line {
            Some(line) => Self::on_line(output, answer, line, message),
            None if is_one_line(output) && is_one_line(answer) => Self::on_line(output, answer, 1, ""),
            None => None,
        }
    }

    fn on_line(output: &str, answer: &str, wanted_line: usize, message: &str) -> Option<Self> {
        let mut in_a_gap = None;
        let mut in_a_word = None;
        let mut line = 1;
        for (found, expected) in spaced_words(output).zip(spaced_words(answer)) {
            if line > wanted_line {
                break;
            }
            let gaps = [&output[found.gap.clone()], &answer[expected.gap.clone()]];
            let words = [&output[found.word.clone()], &answer[expected.word.clone()]];
            let begins_on = line;
            line += gaps[0].matches('\n').count();
            let has_ended = words.contains(&"");
            // An excerpt ends with this, and what follows is not known.
            if words.iter().any(|word| word.ends_with('…')) && words[0] != words[1] {
                break;
            }
            if line < wanted_line && !(has_ended && line + 1 == wanted_line) {
                continue;
            }
            if words[0] != words[1] {
                let difference = Self::of_words(output, answer, &found, &expected, begins_on == wanted_line);
                if words.iter().any(|word| !word.is_empty() && message.contains(&quote(word))) {
                    return Some(difference);
                }
                in_a_word = in_a_word.or(Some(difference));
            } else if in_a_word.is_none() && !has_ended && visible_gap(gaps[0]) != visible_gap(gaps[1]) {
                let same = shared_start(gaps[0], gaps[1]);
                let difference = Self {
                    in_output: found.gap.start + same..found.gap.end,
                    in_answer: expected.gap.start + same..expected.gap.end,
                    first_wrong_byte: found.gap.start + same,
                };
                if message.contains(&quote(words[0])) {
                    return Some(difference);
                }
                in_a_gap = in_a_gap.or(Some(difference));
            }
        }
        in_a_word.or(in_a_gap)
    }

    fn of_words(
        output: &str,
        answer: &str,
        found: &SpacedWord,
        expected: &SpacedWord,
        follows_on: bool,
    ) -> Self {
        let breaks = |text: &str, word: &SpacedWord| text[word.gap.clone()].contains('\n');
        let nothing_at = |place: usize| place..place;
        let (mut in_output, mut in_answer) = (found.word.clone(), expected.word.clone());
        match (
            breaks(output, found) || in_output.is_empty(),
            breaks(answer, expected) || in_answer.is_empty(),
        ) {
            // One line ends where the other goes on.
            (true, false) if follows_on && found.gap.start > 0 => in_output = nothing_at(found.gap.start),
            (false, true) if expected.gap.start > 0 => in_answer = nothing_at(expected.gap.start),
            _ => {}
        }
        let first_wrong_byte =
            in_output.start + shared_start(&output[in_output.clone()], &answer[in_answer.clone()]);
        Self { in_output, in_answer, first_wrong_byte }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Matching;
    use super::*;
    use crate::model::check_flags::{LINE_BY_LINE, NUMBER_TOLERANCE};

    /// Both texts with their marks in brackets.
    fn marked(flags: &[&str], output: &str, answer: &str) -> Option<[String; 2]> {
        let matching =
            Matching::from_flags(&Vec::from_iter(flags.iter().map(|flag| flag.to_string()))).unwrap();
        let message = matching.first_difference(answer.as_bytes(), output.as_bytes()).unwrap().unwrap();
        let Difference { in_output, in_answer, .. } = Difference::find(output, answer, Some(&message))?;
        Some([(output, in_output), (answer, in_answer)].map(|(text, range)| {
            format!("{}[{}]{}", &text[..range.start], &text[range.clone()], &text[range.end..])
        }))
    }

    #[test]
    fn the_mark_is_on_the_difference_that_the_message_names() {
        let lines = &[LINE_BY_LINE, "case_sensitive"][..];
        let rounded = &[NUMBER_TOLERANCE, "0.1"][..];
        for (flags, output, answer, expected) in [
            (lines, "a\nTotal: 14\n", "a\nTotal: 15\n", ["a\nTotal: [14]\n", "a\nTotal: [15]\n"]),
            (lines, "a\n", "a\nb\n", ["a\n[]", "a\n[b]\n"]),
            (lines, "a", "a\nb", ["a[]", "a\n[b]"]),
            (lines, "a\nb\n", "a\n", ["a\n[b]\n", "a\n[]"]),
            (lines, "a\nc\n", "a b\nc\n", ["a[]\nc\n", "a [b]\nc\n"]),
            (lines, "a b\nc\n", "a\nc\n", ["a [b]\nc\n", "a[]\nc\n"]),
            (lines, "a  b 1\n", "a b 2\n", ["a [ ]b 1\n", "a []b 2\n"]),
            (lines, "a\n\nb\n", "a\nb\n", ["a\n[\n]b\n", "a\n[]b\n"]),
            (lines, "", "é\n", ["[]", "[é]\n"]),
            (rounded, "1.01 2.5\n", "1.0 3.0\n", ["1.01 [2.5]\n", "1.0 [3.0]\n"]),
            (&[], "YES  x\n", "yes y\n", ["YES  [x]\n", "yes [y]\n"]),
        ] {
            assert_eq!(marked(flags, output, answer), Some(expected.map(String::from)), "{output:?}");
        }
    }

    #[test]
    fn the_first_wrong_byte_is_inside_the_word() {
        let found =
            Difference::find("ab **+*\n", "ab ****\n", Some("line 1: expected \"****\", found \"**+*\""));
        assert_eq!(found.unwrap().first_wrong_byte, 5);
    }

    #[test]
    fn nothing_is_marked_where_a_checker_or_an_excerpt_leaves_it_unknown() {
        assert_eq!(Difference::find("1\n2", "2\n1", Some("the checker rejects the output")), None);
        assert_eq!(Difference::find("a\nb…", "a\nbc…", Some("line 900: expected \"x\", found \"y\"")), None);
    }
}
