//! Recognises an answer that a program prints too early, as it does when its `print` is indented into its loop.
//!
//! Such a line comes before a read, as a prompt does. But it has the form of what the program prints at the end.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Conversation, Span, ends_like_a_prompt};

/// Only so many lines are examined before each read and at the end of the output, and only so much of each.
const MOST_LINES: usize = 20;
const LONGEST_LINE: usize = 200;

/// A number, a word or a mark. Commas are left out, so that lists of any length are alike.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?<number>-?\d+(?:\.\d+)?)|(?<word>[\w\x{80}-\x{10FFFF}]+)|[^\s,]").expect("a valid pattern")
});

/// The pieces of a line, with `None` for its numbers and for words of the input.
type Form = BTreeSet<Option<String>>;

/// The places in the output, in order, where a line ends that is an answer and so no prompt.
pub(super) fn ends_of_early_answers(conversation: &Conversation, input: &[u8]) -> Vec<usize> {
    let output = &conversation.output;
    let stretches = conversation.stretches();
    let Some((opening, last)) = stretches.first().zip(stretches.last()) else { return Vec::new() };
    let last_lines = |span: &Span| {
        let lines = output[span.clone()].split_inclusive(|&byte| byte == b'\n').rev().take(MOST_LINES);
        lines.scan(span.end, |end, line| Some((std::mem::replace(end, *end - line.len()), line.trim_ascii())))
    };
    let input = String::from_utf8_lossy(input);
    let input_words = HashSet::from_iter(PIECE.find_iter(&input).map(|piece| piece.as_str()));
    let final_forms: HashSet<Form> =
        last_lines(&(last.end..output.len())).filter_map(|(_, line)| form_of(line, &input_words)).collect();
    // What is printed before the first read cannot depend on the input.
    let opening_lines: HashSet<&[u8]> = last_lines(opening).map(|(_, line)| line).collect();
    let is_an_answer = |line: &[u8]| {
        !opening_lines.contains(line)
            && !ends_like_a_prompt(line)
            && form_of(line, &input_words).is_some_and(|form| final_forms.contains(&form))
    };
    let answers =
        stretches[1..].iter().filter_map(|stretch| last_lines(stretch).find(|(_, line)| is_an_answer(line)));
    answers.map(|(end, _)| end).collect()
}

/// `None` for a line of marks alone, such as the rule under a menu.
fn form_of(line: &[u8], input_words: &HashSet<&str>) -> Option<Form> {
    let mut form = Form::new();
    let mut has_words = false;
    for piece in PIECE.captures_iter(&String::from_utf8_lossy(&line[..line.len().min(LONGEST_LINE)])) {
        let text = &piece[0];
        let [is_a_number, is_a_word] = ["number", "word"].map(|kind| piece.name(kind).is_some());
        has_words |= is_a_number || is_a_word;
        let is_a_value = is_a_number || (is_a_word && input_words.contains(text));
        form.insert((!is_a_value).then(|| text.to_owned()));
    }
    has_words.then_some(form)
}
