//! The features that a writer chooses freely, whatever the method: names, strings, comments and spacing.

use std::ops::Range;

use foldhash::HashMap;

use super::features::{Aspect, Feature, Place, runs};
use super::tokens::{CodeToken, TokenKind, TokenizedFile};

/// For two consecutive words. The task often dictates a string, but never a comment.
const COMMENT_POINTS: u8 = 2;
const STRING_POINTS: u8 = 1;
const ODDITY_POINTS: u8 = 3;

/// A name earns a point for each letter beyond this many, up to [`MOST_NAME_POINTS`].
const PLAIN_NAME_LETTERS: usize = 4;
const MOST_NAME_POINTS: usize = 4;

/// Operators that a writer spaces in one way throughout.
const EVENLY_SPACED: [&str; 13] = ["=", "==", "!=", "<=", ">=", "+=", "-=", "+", "-", "*", "/", "%", ","];

pub fn visit(file: usize, parsed: &TokenizedFile, see: &mut dyn FnMut(Feature, Place)) {
    let header = ..header_end(parsed);
    let comment = |bytes: &Range<usize>| {
        (Aspect::Comment, if header.contains(&bytes.start) { 0 } else { COMMENT_POINTS })
    };
    for (at, token) in parsed.tokens.iter().enumerate() {
        match token.kind {
            TokenKind::Name => {
                let points = name_points(&parsed.tokens, at);
                see(Feature::new(Aspect::Name, &token.text, points), Place::Everywhere);
            }
            TokenKind::String if is_a_docstring(parsed, at) => {
                visit_text(file, parsed, &token.bytes, comment(&token.bytes), see);
            }
            TokenKind::String => visit_text(file, parsed, &token.bytes, (Aspect::String, STRING_POINTS), see),
            TokenKind::SimpleType | TokenKind::Fixed => {}
        }
    }
    for bytes in &parsed.comments {
        visit_text(file, parsed, bytes, comment(bytes), see);
    }
    visit_spacing(parsed, see);
    visit_oddities(file, parsed, see);
}

/// Where the comments before the code end, if they have several lines, and otherwise 0. Such a header often comes
/// from an editor's template, so it earns no points.
fn header_end(parsed: &TokenizedFile) -> usize {
    let (docstrings, code): (Vec<_>, Vec<_>) =
        (0..parsed.tokens.len()).partition(|&at| is_a_docstring(parsed, at));
    let code_start = code.iter().map(|&at| parsed.tokens[at].bytes.start).min().unwrap_or(0);
    let comments = parsed.comments.iter().chain(docstrings.iter().map(|&at| &parsed.tokens[at].bytes));
    let header = comments
        .filter(|bytes| bytes.start < code_start)
        .filter_map(|bytes| parsed.source.get(bytes.clone()));
    if header.flat_map(str::lines).count() > 1 { code_start } else { 0 }
}

/// Only a name that the program gives a value earns points, since a library's names are nobody's choice.
fn name_points(tokens: &[CodeToken], at: usize) -> u8 {
    let before = at.checked_sub(1).map_or("", |before| &tokens[before].text);
    let after = tokens.get(at + 1).map_or("", |token| &token.text);
    let most = match (before, after) {
        (".", _) => 0,
        (_, "=" | ":=" | "+=" | "in" | ",") => MOST_NAME_POINTS,
        // A function is often named after the task.
        ("def" | "fn" | "func" | "function", _) => MOST_NAME_POINTS / 2,
        _ => 0,
    };
    tokens[at].text.chars().count().saturating_sub(PLAIN_NAME_LETTERS).min(most) as u8
}

fn is_a_docstring(parsed: &TokenizedFile, at: usize) -> bool {
    let string = &parsed.tokens[at];
    let is_triple_quoted = string.text.starts_with("\"\"\"") || string.text.starts_with("'''");
    is_triple_quoted && {
        let before =
            parsed.source.get(..string.bytes.start).unwrap_or_default().trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }
}

fn visit_text(
    file: usize,
    parsed: &TokenizedFile,
    bytes: &Range<usize>,
    (aspect, points): (Aspect, u8),
    see: &mut dyn FnMut(Feature, Place),
) {
    let text = parsed.source.get(bytes.clone()).unwrap_or_default().trim();
    see(Feature::new(aspect, text, 0), Place::Text { file, bytes: bytes.clone() });
    let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));

    for phrase in runs(&words, 2) {
        // The letters of a format such as "%d %d\n" are not words, and a script without spaces has long ones.
        let letters: usize = phrase.iter().map(|word| word.len()).sum();
        let is_prose = letters > 2 * phrase.len() && (phrase.len() > 1 || !phrase[0].is_ascii());
        see(Feature::new(aspect, phrase, if is_prose { points } else { 0 }), Place::Everywhere);
    }
}

/// The white space between two tokens. `None` if a comment is there too.
fn gap<'a>(parsed: &TokenizedFile<'a>, before: &CodeToken, after: &CodeToken) -> Option<&'a str> {
    parsed.source.get(before.bytes.end..after.bytes.start).filter(|gap| gap.trim().is_empty())
}

fn visit_spacing(parsed: &TokenizedFile, see: &mut dyn FnMut(Feature, Place)) {
    for [before, after] in parsed.tokens.array_windows() {
        let Some(gap) = gap(parsed, before, after) else { continue };
        // The depth of an indent follows from the code, but whether it is of tabs or spaces does not.
        let (is_a_new_line, gap) =
            gap.rsplit_once('\n').map_or((false, gap), |(_, indent)| (true, indent.get(..1).unwrap_or("")));
        let spacing = (as_a_mark(before), is_a_new_line, gap, as_a_mark(after));
        see(Feature::new(Aspect::Spacing, spacing, 0), Place::Everywhere);
    }
}

/// Finds slips such as the `total =0` of a writer who otherwise puts a space on both sides. They survive renaming.
fn visit_oddities(file: usize, parsed: &TokenizedFile, see: &mut dyn FnMut(Feature, Place)) {
    let mut uses = Vec::new();
    let mut counts: HashMap<(&str, isize), usize> = HashMap::default();
    let mut totals: HashMap<&str, usize> = HashMap::default();
    for around @ [_, before, operator, after, _] in parsed.tokens.array_windows() {
        let follows_an_operand =
            before.kind != TokenKind::SimpleType && ["", ")", "]"].contains(&as_a_mark(before));
        if !follows_an_operand || !EVENLY_SPACED.contains(&&*operator.text) {
            continue;
        }
        let width =
            |first, second| gap(parsed, first, second).filter(|gap| !gap.contains('\n')).map(str::len);
        let (Some(left), Some(right)) = (width(before, operator), width(operator, after)) else { continue };
        // Many writers leave out some spaces on purpose, as in `a[i+1] + b`, but they do so on both sides.
        let lean = left as isize - right as isize;
        *counts.entry((&operator.text, lean)).or_default() += 1;
        *totals.entry(&operator.text).or_default() += 1;
        if lean != 0 && (operator.text != "," || lean != -1) {
            uses.push((around, lean));
        }
    }
    for (around, lean) in uses {
        let operator = &around[2];
        let is_a_habit = counts[&(&*operator.text, lean)] > totals[&*operator.text].div_ceil(3);
        if !is_a_habit {
            let oddity =
                Feature::new(Aspect::Oddity, (around.each_ref().map(as_a_mark), lean), ODDITY_POINTS);
            see(oddity, Place::Text { file, bytes: around[1].bytes.start..around[3].bytes.end });
        }
    }
}

/// Empty for a name, a number and the like.
fn as_a_mark<'a>(token: &'a CodeToken) -> &'a str {
    let is_a_mark = token.kind == TokenKind::Fixed && !token.text.starts_with(|c: char| c.is_ascii_digit());
    if is_a_mark { &token.text } else { "" }
}
