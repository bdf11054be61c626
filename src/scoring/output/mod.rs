//! Compares an output of any size with its answer, and says where they first differ.

mod composed;
mod location;
mod pieces;
mod scanner;
mod unseen;
mod words;

use std::io::{self, BufRead, Read};
use unicode_normalization::UnicodeNormalization;

pub use self::composed::BYTE_ORDER_MARK;
use self::composed::Composed;
pub use self::location::Difference;
use self::pieces::{Closeness, closeness, pieces};
use self::scanner::{PART_BYTES, Scanner, is_space};
use self::unseen::unseen_difference;
use self::words::{
    contrast, differ_only_in_case, gap_in_words, likely_cause, misplaced_space, number, shown,
};
use crate::model::MIB;
use crate::model::check_flags::{CONTAINS, LINE_BY_LINE, LINE_SENSITIVE, NUMBER_TOLERANCE, UNICODE};
use crate::model::text::quote;

/// An answer that an output need only contain is looked for in this much of it.
const SEARCHED_BYTES: u64 = MIB as u64;

/// What may differ between an output and its answer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Matching {
    case_sensitive: bool,
    space_sensitive: bool,
    line_sensitive: bool,
    line_by_line: bool,
    pub contains: bool,
    unicode: bool,
    number_tolerance: Option<f64>,
    absolute_tolerance: Option<f64>,
    relative_tolerance: Option<f64>,
}

impl Matching {
    /// From the flags of Kattis's default validator, and our own.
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
                LINE_BY_LINE => matching.line_by_line = true,
                CONTAINS => matching.contains = true,
                UNICODE => matching.unicode = true,
                NUMBER_TOLERANCE => matching.number_tolerance = tolerance()?,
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

    /// For a string that a function has returned. All of its spacing counts.
    pub fn same_string(self, expected: &str, found: &str) -> bool {
        let [expected, found] = [expected, found].map(|text| text.nfc().collect::<String>());
        expected == found || (!self.case_sensitive && expected.to_lowercase() == found.to_lowercase())
    }

    /// Whether two numbers are within the problem's tolerance, if it has one.
    pub fn same_number(self, expected: &str, found: &str) -> bool {
        self.number_tolerance
            .is_some_and(|tolerance| matches!(closeness(expected, found, tolerance), Some(Closeness::Close)))
    }

    /// For a statement, on the numbers that functions return.
    pub fn numbers_in_words(self) -> String {
        self.tolerance().map(|error| format!(" A number may have {error}.")).unwrap_or_default()
    }

    /// For a statement.
    pub fn in_words(self) -> String {
        let spacing = match (self.space_sensitive, self.line_sensitive) {
            _ if self.contains => {
                "The output must contain each line of the answer, in order, and may have other words too"
            }
            _ if self.line_by_line => "Each line must be as in the answer, except for spaces at its end",
            (true, _) => "Spaces and line ends must be exactly as in the answer",
            (_, true) => "Extra spaces and blank lines do not matter",
            _ => "Extra spaces and line ends do not matter",
        };
        let letters = if self.case_sensitive { "matters" } else { "does not matter" };
        let tolerance = self.numbers_in_words();
        let whole = if self.number_tolerance.is_some() { " Whole numbers must be exact." } else { "" };
        format!("{spacing}, and letter case {letters}.{tolerance}{whole}")
    }

    fn tolerance(self) -> Option<String> {
        let absolute = self.absolute_tolerance.or(self.number_tolerance);
        let relative = self
            .relative_tolerance
            .or(self.number_tolerance.filter(|tolerance| pieces::is_also_relative(*tolerance)));
        Some(match (absolute, relative) {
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
    pub fn first_difference(
        self,
        answer: impl BufRead,
        mut output: impl BufRead,
    ) -> io::Result<Option<String>> {
        if self.contains {
            return self.first_missing_line(Composed::new(answer), Composed::new(output));
        }
        if self.unicode {
            return self.first_different_word(Composed::new(answer), Composed::new(output));
        }
        if output.fill_buf()?.starts_with(BYTE_ORDER_MARK.as_bytes()) {
            output.consume(BYTE_ORDER_MARK.len());
        }
        self.first_different_word(answer, output)
    }

    fn first_missing_line(self, answer: impl Read, output: impl Read) -> io::Result<Option<String>> {
        let text_of = |reader: &mut dyn Read| {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned())
        };
        let answer = text_of(&mut { answer })?;
        let output = text_of(&mut output.take(SEARCHED_BYTES))?;
        let output = pieces(&output);
        let mut rest = &output[..];
        let mut after = String::new();
        for line in answer.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let wanted = pieces(line);
            let Some(at) =
                rest.windows(wanted.len()).position(|found| self.compare(&wanted, found) == Closeness::Close)
            else {
                return Ok(Some(format!("expected the output to contain {}{after}", quote(line))));
            };
            rest = &rest[at + wanted.len()..];
            after = format!(" after {}", quote(line));
        }
        Ok(None)
    }

    /// Compares as many pieces on each side, up to the first that differ.
    fn compare(self, expected: &[&str], found: &[&str]) -> Closeness {
        let of_one = |(expected, found): (&&str, &&str)| {
            let of_numbers =
                self.number_tolerance.and_then(|tolerance| closeness(expected, found, tolerance));
            let is_same = || self.is_same_text(expected.as_bytes(), found.as_bytes());
            of_numbers.unwrap_or_else(|| if is_same() { Closeness::Close } else { Closeness::OtherText })
        };
        expected
            .iter()
            .zip(found)
            .map(of_one)
            .find(|one| *one != Closeness::Close)
            .unwrap_or(Closeness::Close)
    }

    fn is_same_text(self, expected: &[u8], found: &[u8]) -> bool {
        let is_same_in_any_script = || self.unicode && differ_only_in_case(expected, found);
        expected == found
            || (!self.case_sensitive && (expected.eq_ignore_ascii_case(found) || is_same_in_any_script()))
    }

    fn first_different_word(self, answer: impl BufRead, output: impl BufRead) -> io::Result<Option<String>> {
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
            let keeps_lines = self.line_sensitive || self.line_by_line;
            let line_of_word = output.line;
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
                _ if keeps_lines && !is_first && breaks == (true, false) => {
                    (output.line, format!("expected the line to end, found {}", found()))
                }
                _ if keeps_lines && !is_first && breaks == (false, true) => {
                    (lines_before.1, format!("expected {}, but the line ends", expected()))
                }
                // Until now, the two have had the same lines.
                _ if self.line_by_line && answer.line < output.line => {
                    (answer.line, format!("expected {}, found a blank line", expected()))
                }
                _ if self.line_by_line && answer.line > output.line => {
                    (output.line, format!("expected a blank line, found {}", found()))
                }
                _ if self.line_by_line && answer.gap != output.gap => {
                    let [wanted, given] = [&answer.gap, &output.gap].map(|gap| gap_in_words(gap));
                    (output.line, format!("expected {wanted} before {}, found {given}", expected()))
                }
                _ => match self.difference_in_word(&mut answer, &mut output)? {
                    Some(cause) => (line_of_word, cause),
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
        if self.number_tolerance.is_some() && are_whole {
            let texts = [&answer.part, &output.part].map(|word| String::from_utf8_lossy(word));
            let [expected, found] = texts.each_ref().map(|text| pieces(text));
            let contrast = contrast(&answer.part, &output.part);
            match self.compare(&expected, &found) {
                _ if expected.len() != found.len() => {}
                Closeness::Close => return Ok(None),
                Closeness::TooFar => {
                    return Ok(Some(format!(
                        "{contrast}; it may have {}",
                        self.tolerance().unwrap_or_default()
                    )));
                }
                Closeness::OtherWholeNumber => {
                    return Ok(Some(format!("{contrast}; whole numbers must be exact")));
                }
                Closeness::OtherText => {}
            }
        }
        loop {
            let expected = &answer.part[..];
            let found = &output.part[..];
            if !self.is_same_text(expected, found) {
                let contrast = contrast(expected, found);
                let unseen =
                    unseen_difference(&String::from_utf8_lossy(expected), &String::from_utf8_lossy(found));
                let cause = match likely_cause(expected, found) {
                    _ if !unseen.is_empty() => unseen,
                    "" => misplaced_space(answer, output)?,
                    cause => cause.into(),
                };
                return Ok(Some(contrast + &cause));
            }
            if expected.len() < PART_BYTES {
                return Ok(None);
            }
            answer.next_part()?;
            output.next_part()?;
        }
    }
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

#[cfg(test)]
mod tests;
