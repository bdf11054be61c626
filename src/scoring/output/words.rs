//! Examines two words that differ, and describes the difference for a message.

use std::io::{self, BufRead};

use super::scanner::Scanner;
use crate::model::text::{count, quote};

/// This much is shown of what comes before a difference inside a word.
const CONTEXT_BYTES: usize = 20;

pub fn differ_only_in_case(expected: &[u8], found: &[u8]) -> bool {
    matches!((str::from_utf8(expected), str::from_utf8(found)), (Ok(expected), Ok(found)) if unicase::eq(expected, found))
}

pub fn gap_in_words(gap: &[u8]) -> String {
    let spaces = gap.iter().filter(|&&byte| byte == b' ').count();
    match (spaces, gap.len() - spaces) {
        (0, 0) => "no space".into(),
        (_, 0) => count(spaces, "space"),
        (0, tabs) => count(tabs, "tab"),
        _ => quote(&String::from_utf8_lossy(gap)),
    }
}

/// A clause that says so, if one of two words that differ is the other with a space in it.
pub fn misplaced_space(
    answer: &mut Scanner<impl BufRead>,
    output: &mut Scanner<impl BufRead>,
) -> io::Result<String> {
    let expected = answer.part.clone();
    let found = output.part.clone();
    Ok(if goes_on_as(output, &expected)? {
        format!("; there is an extra space after {}", shown(&found))
    } else if !expected.starts_with(&found) && goes_on_as(answer, &found)? {
        format!("; a space is missing after {}", shown(&expected))
    } else {
        String::new()
    })
}

/// Whether the scanner's word and the next one on its line together begin `whole`.
fn goes_on_as(scanner: &mut Scanner<impl BufRead>, whole: &[u8]) -> io::Result<bool> {
    let line = scanner.line;
    let Some(rest) = whole.strip_prefix(&scanner.part[..]) else { return Ok(false) };
    Ok(scanner.next_word()? && scanner.line == line && rest.starts_with(&scanner.part))
}

pub fn number(word: &[u8]) -> Option<f64> {
    str::from_utf8(word).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

pub fn shown(word: &[u8]) -> String {
    quote(&String::from_utf8_lossy(word))
}

/// Two words, from a little before where they differ.
pub fn contrast(expected: &[u8], found: &[u8]) -> String {
    let same = expected.iter().zip(found).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let is_inside_a_character = |at: &usize| expected.get(*at).is_some_and(|byte| byte & 0xC0 == 0x80);
    let skipped =
        (0..=same.saturating_sub(CONTEXT_BYTES)).rev().find(|at| !is_inside_a_character(at)).unwrap_or(0);
    let cut = if skipped > 0 { "…" } else { "" };
    format!("expected {cut}{}, found {cut}{}", shown(&expected[skipped..]), shown(&found[skipped..]))
}

pub fn likely_cause(expected: &[u8], found: &[u8]) -> &'static str {
    match (number(expected), number(found)) {
        _ if differ_only_in_case(expected, found) => "; only the letter case differs",
        (Some(right), Some(given)) if right == given && expected.len().max(found.len()) < 16 => {
            "; the number must be written in exactly that way"
        }
        (Some(_), Some(_))
            if expected.contains(&b'.') && found.contains(&b'.') && expected.len() != found.len() =>
        {
            "; there is no tolerance, so the number must have exactly those decimals"
        }
        (Some(_), None) if !expected.ends_with(b".") && (found.ends_with(b":") || is_prose(found)) => {
            "; a number should come here, so look for extra words or a missing number"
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
