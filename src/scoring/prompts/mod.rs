//! Tells a program's prompts from its answer, by when it printed them.

mod early_answers;
mod readings;
mod teachers;

use std::ops::Range;

pub use self::readings::{ConversationReader, Reading, Readings};
pub use self::teachers::{PromptedAnswer, guess_in_answers, learn_prompts};
use crate::model::{Pause, Turn};

/// What a program printed, and when it waited for input.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    pub output: Vec<u8>,
    pub pauses: Vec<Pause>,
}

/// Some bytes of a conversation's output.
type Span = Range<usize>;

fn is_blank(text: &[u8]) -> bool {
    text.trim_ascii().is_empty()
}

/// A prompt's words without its digits, so that `Number 1:` and `Number 2:` are the same prompt.
fn wording(text: &[u8]) -> String {
    String::from_utf8_lossy(text.trim_ascii()).replace(|character: char| character.is_ascii_digit(), "")
}

/// Whether a line has the form of a question or a request.
fn asks(line: &[u8]) -> bool {
    ends_like_a_prompt(line) || is_a_request(line)
}

fn ends_like_a_prompt(line: &[u8]) -> bool {
    ["?", ":", ">", "=", "\u{FF1F}", "\u{FF1A}"]
        .iter()
        .any(|mark| line.trim_ascii_end().ends_with(mark.as_bytes()))
}

fn is_a_request(line: &[u8]) -> bool {
    const VERBS: [&str; 6] = ["enter", "type", "input", "give", "please", "choose"];
    let words = wording(line).to_lowercase();
    words.split_once(' ').is_some_and(|(first, _)| VERBS.contains(&first))
}

impl Conversation {
    /// What was printed before each pause, and since the one before it.
    ///
    /// A wait at the end of the input counts only if the program then went on, or if it asked as it had before.
    /// Otherwise it may just have been keeping its window open, after the answer.
    fn stretches(&self) -> Vec<Span> {
        self.stretches_before(self.pauses.iter())
    }

    fn stretches_before<'a>(&self, pauses: impl Iterator<Item = &'a Pause>) -> Vec<Span> {
        let mut stretches: Vec<Span> = Vec::new();
        for pause in pauses {
            let start = stretches.last().map_or(0, |last| last.end);
            let stretch = start..pause.printed.clamp(start, self.output.len());
            let last_words = |stretch: &Span| wording(&self.output[self.last_line(stretch)]);
            let asked_before = || {
                let words = last_words(&stretch);
                !words.is_empty() && stretches.iter().any(|earlier| last_words(earlier) == words)
            };
            if pause.typed > 0 || !is_blank(&self.output[stretch.end..]) || asked_before() {
                stretches.push(stretch);
            }
        }
        stretches
    }

    /// All that was printed before the first read.
    fn opening(&self) -> &[u8] {
        &self.output[self.stretches().first().cloned().unwrap_or_default()]
    }

    /// The part of a stretch after its last line end.
    fn unfinished_line(&self, stretch: &Span) -> Span {
        let line_end = self.output[stretch.clone()].iter().rposition(|&byte| byte == b'\n');
        stretch.start + line_end.map_or(0, |at| at + 1)..stretch.end
    }

    /// A stretch from the beginning of its last line that is not blank.
    fn last_line(&self, stretch: &Span) -> Span {
        let printed = self.output[stretch.clone()].trim_ascii_end().len();
        self.unfinished_line(&(stretch.start..stretch.start + printed)).start..stretch.end
    }

    /// The end of a stretch from `start`, and the lines before that for as long as they pass the test.
    fn with_lines_before(
        &self,
        stretch: &Span,
        mut start: usize,
        mut test: impl FnMut(&[u8]) -> bool,
    ) -> Span {
        while start > stretch.start {
            let line = self.last_line(&(stretch.start..start));
            if !test(&self.output[line.clone()]) {
                break;
            }
            start = line.start;
        }
        start..stretch.end
    }

    /// The output without these spans, which are in order. With `and_blank_lines`, those beside a span go too.
    fn without(&self, spans: &[Span], and_blank_lines: bool) -> Vec<u8> {
        self.without_noting_places(spans, and_blank_lines, |_, _| {})
    }

    /// `note` hears of each stretch that is kept: where it begins in the result, and where it begins in the output.
    fn without_noting_places(
        &self,
        spans: &[Span],
        and_blank_lines: bool,
        mut note: impl FnMut(usize, usize),
    ) -> Vec<u8> {
        let mut kept = Vec::new();
        let mut from = 0;
        for span in spans.iter().filter(|span| !span.is_empty()) {
            note(kept.len(), from.min(span.start));
            kept.extend_from_slice(&self.output[from.min(span.start)..span.start]);
            from = from.max(span.end);
            if and_blank_lines {
                while kept == b"\n" || kept.ends_with(b"\n\n") {
                    kept.pop();
                }
                if kept.last().is_none_or(|&last| last == b'\n') {
                    from += self.output[from..].iter().take_while(|&&byte| byte == b'\n').count();
                }
            }
        }
        note(kept.len(), from);
        kept.extend_from_slice(&self.output[from..]);
        kept
    }

    /// Whether the program read every line of an input of this many bytes.
    pub fn read_all_of(&self, input_bytes: usize) -> bool {
        self.pauses.iter().map(|pause| pause.typed).sum::<usize>() >= input_bytes
    }

    pub fn read_past_the_end(&self) -> bool {
        self.pauses.last().is_some_and(|last| last.typed == 0)
    }

    /// Both sides in order, or nothing if the program printed only after it had read all of its input.
    pub fn turns(&self, mut input: &[u8]) -> Vec<Turn> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let mut turns = Vec::new();
        let mut from = 0;
        for pause in self.pauses.iter().filter(|pause| pause.typed > 0) {
            let to = pause.printed.clamp(from, self.output.len());
            let (typed, rest) = input.split_at(pause.typed.min(input.len()));
            turns.extend((from < to).then(|| Turn::Printed(text(&self.output[from..to]))));
            match turns.last_mut() {
                Some(Turn::Typed(earlier)) => *earlier += &text(typed),
                _ => turns.push(Turn::Typed(text(typed))),
            }
            (from, input) = (to, rest);
        }
        turns.push(Turn::Printed(text(&self.output[from..])));
        if from == 0 { Vec::new() } else { turns }
    }
}

#[cfg(test)]
mod tests;
