//! Compares an output of any size with its answer, and says where they first differ.

use std::io::{self, BufRead};

use crate::model::text::quote;

/// Beside Kattis's flags: words must be on the lines that the answer has them on, as in CMS and DMOJ.
pub const LINE_SENSITIVE: &str = "line_sensitive";

/// A longer word is compared a part at a time, and is never taken for a number.
const PART_BYTES: usize = 4096;

/// This much is shown of what comes before a difference inside a word.
const CONTEXT_BYTES: usize = 20;

/// What may differ between an output and its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Matching {
    case_sensitive: bool,
    space_sensitive: bool,
    line_sensitive: bool,
    absolute_tolerance: Option<f64>,
    relative_tolerance: Option<f64>,
}

impl Matching {
    /// From the flags of Kattis's default validator.
    pub fn from_flags(flags: &[String]) -> Result<Self, String> {
        let mut matching = Self::default();
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            let mut tolerance = || {
                let stated = flags.next().and_then(|text| number(text.as_bytes())).filter(|it| *it >= 0.0);
                stated.map(Some).ok_or_else(|| format!("expected a number after {flag}"))
            };
            match flag.as_str() {
                "case_sensitive" => matching.case_sensitive = true,
                "space_change_sensitive" => matching.space_sensitive = true,
                LINE_SENSITIVE => matching.line_sensitive = true,
                "float_absolute_tolerance" => matching.absolute_tolerance = tolerance()?,
                "float_relative_tolerance" => matching.relative_tolerance = tolerance()?,
                "float_tolerance" => {
                    [matching.absolute_tolerance, matching.relative_tolerance] = [tolerance()?; 2]
                }
                _ => return Err(format!("the default validator has no flag {}", quote(flag))),
            }
        }
        Ok(matching)
    }

    /// For a statement.
    pub fn in_words(self) -> String {
        let spacing = match (self.space_sensitive, self.line_sensitive) {
            (true, _) => "Spaces and line ends must be exactly as in the answer",
            (_, true) => "Extra spaces and blank lines do not matter",
            _ => "Extra spaces and line ends do not matter",
        };
        let letters = if self.case_sensitive { "matters" } else { "does not matter" };
        let tolerance =
            self.tolerance().map(|error| format!(" A number may have {error}.")).unwrap_or_default();
        format!("{spacing}, and letter case {letters}.{tolerance}")
    }

    fn tolerance(self) -> Option<String> {
        Some(match (self.absolute_tolerance, self.relative_tolerance) {
            (None, None) => return None,
            (Some(absolute), None) => format!("an absolute error of {absolute}"),
            (None, Some(relative)) => format!("a relative error of {relative}"),
            (Some(absolute), Some(relative)) if absolute == relative => {
                format!("an absolute or relative error of {absolute}")
            }
            (Some(absolute), Some(relative)) => {
                format!("an absolute error of {absolute} or a relative one of {relative}")
            }
        })
    }

    /// `None` if the output is right. A line's number is the output's.
    pub fn first_difference(self, answer: impl BufRead, output: impl BufRead) -> io::Result<Option<String>> {
        let mut answer = Scanner::new(answer);
        let mut output = Scanner::new(output);
        let mut is_first = true;
        loop {
            let lines_before = (answer.line, output.line);
            if self.space_sensitive
                && let Some(cause) = difference_in_spacing(&mut answer, &mut output)?
            {
                return Ok(Some(format!("line {}: {cause}", output.line)));
            }
            let has_answer = answer.next_word()?;
            let has_output = output.next_word()?;
            let expected = || shown(&answer.part);
            let found = || shown(&output.part);
            let breaks = (answer.line > lines_before.0, output.line > lines_before.1);
            let (line, cause) = match (has_answer, has_output) {
                (false, false) => return Ok(None),
                (true, false) if is_first => {
                    return Ok(Some(format!("line 1: expected {}, but the output is empty", expected())));
                }
                (true, false) => (
                    lines_before.1 + u64::from(breaks.0),
                    format!("expected {}, but the output ends", expected()),
                ),
                (false, true) => (output.line, format!("expected the output to end, found {}", found())),
                _ if self.line_sensitive && !is_first && breaks == (true, false) => {
                    (output.line, format!("expected the line to end, found {}", found()))
                }
                _ if self.line_sensitive && !is_first && breaks == (false, true) => {
                    (lines_before.1, format!("expected {}, but the line ends", expected()))
                }
                _ => match self.difference_in_word(&mut answer, &mut output)? {
                    Some(cause) => (output.line, cause),
                    None => {
                        is_first = false;
                        continue;
                    }
                },
            };
            return Ok(Some(format!("line {line}: {cause}")));
        }
    }

    fn difference_in_word(
        self,
        answer: &mut Scanner<impl BufRead>,
        output: &mut Scanner<impl BufRead>,
    ) -> io::Result<Option<String>> {
        let are_whole = answer.part.len().max(output.part.len()) < PART_BYTES;
        if are_whole && answer.part == output.part {
            return Ok(None);
        }
        let has_tolerance = self.absolute_tolerance.or(self.relative_tolerance).is_some();
        if has_tolerance
            && are_whole
            && let (Some(right), Some(given)) = (number(&answer.part), number(&output.part))
        {
            let error = (right - given).abs();
            let is_close = self.absolute_tolerance.is_some_and(|most| error <= most)
                || self.relative_tolerance.is_some_and(|most| error <= most * right.abs());
            let allowed = || self.tolerance().unwrap_or_default();
            return Ok((!is_close)
                .then(|| format!("{}; it may have {}", contrast(&answer.part, &output.part), allowed())));
        }
        loop {
            let expected = &answer.part[..];
            let found = &output.part[..];
            if expected != found && (self.case_sensitive || !expected.eq_ignore_ascii_case(found)) {
                return Ok(Some(contrast(expected, found) + likely_cause(expected, found)));
            }
            if expected.len() < PART_BYTES {
                return Ok(None);
            }
            answer.next_part()?;
            output.next_part()?;
        }
    }
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0B
}

fn number(word: &[u8]) -> Option<f64> {
    str::from_utf8(word).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

fn shown(word: &[u8]) -> String {
    quote(&String::from_utf8_lossy(word))
}

/// Two words, from a little before where they differ.
fn contrast(expected: &[u8], found: &[u8]) -> String {
    let same = expected.iter().zip(found).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let is_inside_a_character = |at: &usize| expected.get(*at).is_some_and(|byte| byte & 0xC0 == 0x80);
    let skipped =
        (0..=same.saturating_sub(CONTEXT_BYTES)).rev().find(|at| !is_inside_a_character(at)).unwrap_or(0);
    let cut = if skipped > 0 { "…" } else { "" };
    format!("expected {cut}{}, found {cut}{}", shown(&expected[skipped..]), shown(&found[skipped..]))
}

fn likely_cause(expected: &[u8], found: &[u8]) -> &'static str {
    match (number(expected), number(found)) {
        _ if expected.eq_ignore_ascii_case(found) => "; only the letter case differs",
        (Some(right), Some(given)) if right == given && expected.len().max(found.len()) < 16 => {
            "; the number must be written in just that way"
        }
        (Some(_), Some(_))
            if expected.contains(&b'.') && found.contains(&b'.') && expected.len() != found.len() =>
        {
            "; with no tolerance, it must have just those decimals"
        }
        (Some(_), None) if found.ends_with(b":") || is_prose(found) => {
            "; print the answer alone, with no prompt or label"
        }
        _ => "",
    }
}

/// A word that is no answer of the usual kinds.
fn is_prose(word: &[u8]) -> bool {
    let usual = ["no", "yes", "none", "nan", "inf", "true", "false", "impossible"];
    word.len() > 1
        && word[..2].iter().all(u8::is_ascii_alphabetic)
        && word.iter().any(u8::is_ascii_lowercase)
        && !usual.iter().any(|answer| word.eq_ignore_ascii_case(answer.as_bytes()))
}

/// Reads the white space that both have next, as far as it is the same.
fn difference_in_spacing(
    answer: &mut Scanner<impl BufRead>,
    output: &mut Scanner<impl BufRead>,
) -> io::Result<Option<String>> {
    let name = |byte: Option<u8>| match byte {
        None => "the end of the output".into(),
        Some(b' ') => "a space".into(),
        Some(b'\n') => "a line end".into(),
        Some(b'\t') => "a tab".into(),
        Some(b'\r') => "a carriage return".into(),
        Some(other) => shown(&[other]),
    };
    loop {
        let expected = answer.peek()?;
        let found = output.peek()?;
        if !expected.is_some_and(is_space) && !found.is_some_and(is_space) {
            return Ok(None);
        }
        if expected != found {
            return Ok(Some(format!("expected {}, found {}", name(expected), name(found))));
        }
        answer.skip_space(1)?;
        output.skip_space(1)?;
    }
}

/// Reads words, and holds only a part of one.
struct Scanner<R> {
    reader: R,
    line: u64,
    part: Vec<u8>,
}

impl<R: BufRead> Scanner<R> {
    fn new(reader: R) -> Self {
        Self { reader, line: 1, part: Vec::new() }
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.reader.fill_buf()?.first().copied())
    }

    /// Up to `most` bytes of what is buffered. Gives how many.
    fn skip_space(&mut self, most: usize) -> io::Result<usize> {
        let mut skipped = 0;
        for &byte in self.reader.fill_buf()?.iter().take(most).take_while(|&&byte| is_space(byte)) {
            self.line += u64::from(byte == b'\n');
            skipped += 1;
        }
        self.reader.consume(skipped);
        Ok(skipped)
    }

    /// Reads its first part. False at the end.
    fn next_word(&mut self) -> io::Result<bool> {
        while self.skip_space(usize::MAX)? > 0 {}
        self.next_part()?;
        Ok(!self.part.is_empty())
    }

    fn next_part(&mut self) -> io::Result<()> {
        self.part.clear();
        loop {
            let buffered = self.reader.fill_buf()?;
            let length = buffered
                .iter()
                .take(PART_BYTES - self.part.len())
                .take_while(|&&byte| !is_space(byte))
                .count();
            let may_go_on = length == buffered.len() && length > 0;
            self.part.extend_from_slice(&buffered[..length]);
            self.reader.consume(length);
            if !may_go_on {
                return Ok(());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The tiny buffers cut words and spaces at every place.
    fn difference(flags: &str, answer: &str, output: &str) -> Option<String> {
        let matching =
            Matching::from_flags(&Vec::from_iter(flags.split_whitespace().map(String::from))).unwrap();
        let [answer, output] = [(3, answer), (2, output)]
            .map(|(bytes, text)| io::BufReader::with_capacity(bytes, text.as_bytes()));
        matching.first_difference(answer, output).unwrap()
    }

    #[test]
    fn each_flag_allows_what_it_says() {
        for (flags, answer, output) in [
            ("", "Yes 12\n", "\r\n yES\x0B\n12"),
            ("", "\n", ""),
            ("float_absolute_tolerance 0.5", "1 a", "1.5e0 A"),
            ("float_relative_tolerance 0.01", "-1000", "-1009.9"),
            ("float_tolerance 1e-6", "0 1e9", "-0.0000009 1000000001"),
            ("space_change_sensitive", " a\t\nb", " A\t\nb"),
            ("line_sensitive", "1 2\n3\n", "\n1  2 \n\n3"),
        ] {
            assert_eq!(difference(flags, answer, output), None, "{flags}: {output:?}");
        }
    }

    #[test]
    fn the_first_difference_has_its_line() {
        for (flags, answer, output, said) in [
            ("", "1\n2\n3\n", "1\n\n5\n4", "line 3: expected \"2\", found \"5\""),
            ("", "1\n2\n", "1\n", "line 2: expected \"2\", but the output ends"),
            ("", "1\n", " \n", "line 1: expected \"1\", but the output is empty"),
            ("", "1\n", "1\n0", "line 2: expected the output to end, found \"0\""),
            ("", "3", "3.0", "the number must be written in just that way"),
            ("", "3", "How many? 3", "no prompt or label"),
            ("case_sensitive", "Yes", "YES", "only the letter case differs"),
            ("float_absolute_tolerance 0.5", "1000", "1001", "it may have an absolute error of 0.5"),
            ("float_relative_tolerance 0.5", "0", "0.1", "found \"0.1\""),
            ("float_tolerance 1", "1", "nan", "found \"nan\""),
            ("space_change_sensitive", "a b\n", "a  b\n", "line 1: expected \"b\", found a space"),
            ("space_change_sensitive", "a\n", "a", "expected a line end, found the end of the output"),
            ("line_sensitive", "1 2", "1\n2", "line 1: expected \"2\", but the line ends"),
            ("line_sensitive", "1\n2", "1 2", "line 1: expected the line to end, found \"2\""),
        ] {
            let found = difference(flags, answer, output).unwrap_or_default();
            assert!(found.contains(said), "{flags}: {output:?} gives {found:?}");
        }
    }

    #[test]
    fn a_word_of_many_parts_is_compared_to_its_end() {
        let long = "a".repeat(2 * PART_BYTES);
        assert_eq!(difference("", &format!("{long} b"), &format!("{} b", long.to_uppercase())), None);
        assert!(difference("", &format!("{long} b"), &format!("{long}b")).is_some());
        let late =
            difference("", &format!("{long}{}b", &long[..99]), &format!("{long}{}c", &long[..99])).unwrap();
        assert!(late.contains("expected …\"aaaaaaaaaaaaaaaaaaaab\""), "{late}");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(3000))]

        #[test]
        fn it_agrees_with_comparing_whole_texts(answer in "[aAé \n]{0,5}", output in "[aAé \n]{0,5}") {
            let same_words = answer.split_whitespace().eq(output.split_whitespace());
            prop_assert_eq!(difference("case_sensitive", &answer, &output).is_none(), same_words);
            let exact = difference("case_sensitive space_change_sensitive", &answer, &output);
            prop_assert_eq!(exact.is_none(), answer == output);
        }
    }
}
