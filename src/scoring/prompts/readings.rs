//! The ways of reading a student's conversation, each of which takes different text for prompts.
//!
//! A line that a program prints before it waits may be a prompt, or the answer to the previous input. No reading
//! looks at the expected output, and one reading must hold for all of a program's tests. So a program that prints
//! one guess as a prompt and another as its answer scores no more than one of those guesses would alone.

use std::collections::HashSet;

use strum::{EnumIter, IntoEnumIterator};

use super::{Conversation, Span, asks, is_blank, wording};

/// What is taken for prompts, from the least to the most. The opening is all that comes before the first read.
#[derive(Clone, Copy, PartialEq, Eq, EnumIter)]
enum PromptRule {
    Nothing,
    UnfinishedLines,
    Opening,
    OpeningAndUnfinishedLines,
    /// With the lines of the opening that are printed again, as a menu is.
    OpeningAndRepeats,
    /// With the last line before each read, if it has the form of a question.
    OpeningAndQuestions,
    LastLines,
    OpeningAndLastLines,
    AllBeforeTheLastRead,
}

/// One way to tell prompts from the answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Reading {
    rule: PromptRule,
    /// Blank lines beside a prompt are part of it.
    takes_blank_lines: bool,
    /// The program may prompt for each word of a line. Otherwise what it prints there is part of the answer.
    counts_each_word: bool,
}

impl Reading {
    pub const AS_PRINTED: Self =
        Self { rule: PromptRule::Nothing, takes_blank_lines: false, counts_each_word: false };

    /// For a check that allows other words, where a prompt such as `odd or even?` could only help.
    pub const WITHOUT_QUESTIONS: Self =
        Self { rule: PromptRule::OpeningAndQuestions, takes_blank_lines: false, counts_each_word: true };

    pub(super) fn all() -> impl Iterator<Item = Self> {
        let variants = [(false, false), (false, true), (true, false), (true, true)];
        PromptRule::iter().flat_map(move |rule| {
            variants.map(|(counts_each_word, takes_blank_lines)| Self {
                rule,
                takes_blank_lines,
                counts_each_word,
            })
        })
    }

    /// Each different answer that a conversation can be read as, with the readings that give it.
    pub fn answers_in(conversation: &Conversation) -> Vec<(Vec<u8>, Vec<Self>)> {
        let mut answers: Vec<(Vec<u8>, Vec<Self>)> = Vec::new();
        for reading in Self::all() {
            let answer = reading.answer_in(conversation);
            match answers.iter_mut().find(|(known, _)| *known == answer) {
                Some((_, readings)) => readings.push(reading),
                None => answers.push((answer, vec![reading])),
            }
        }
        answers
    }

    /// What is left of the output.
    pub(super) fn answer_in(self, conversation: &Conversation) -> Vec<u8> {
        use PromptRule::*;
        let pauses =
            conversation.pauses.iter().filter(|pause| self.counts_each_word || !pause.is_inside_a_line);
        let stretches = conversation.stretches_before(pauses);
        let opening = stretches.first().map_or(&[][..], |opening| &conversation.output[opening.clone()]);
        let opening_lines = HashSet::from_iter(opening.split(|&byte| byte == b'\n').map(wording));
        // Text from before the first read is never the whole answer, unless all of it is.
        let answers_later =
            stretches.first().is_some_and(|opening| !is_blank(&conversation.output[opening.end..]));
        let prompt_in = |(place, stretch): (usize, &Span)| match self.rule {
            Nothing => stretch.end..stretch.end,
            _ if !answers_later => stretch.clone(),
            UnfinishedLines => conversation.unfinished_line(stretch),
            LastLines => conversation.last_line(stretch),
            _ if place == 0 => stretch.clone(),
            Opening => stretch.end..stretch.end,
            OpeningAndRepeats => repeated_lines(conversation, stretch, &opening_lines),
            OpeningAndQuestions if asks(&conversation.output[conversation.last_line(stretch)]) => {
                conversation.last_line(stretch)
            }
            OpeningAndUnfinishedLines | OpeningAndQuestions => conversation.unfinished_line(stretch),
            OpeningAndLastLines => conversation.last_line(stretch),
            AllBeforeTheLastRead => stretch.clone(),
        };
        let prompts = Vec::from_iter(stretches.iter().enumerate().map(prompt_in));
        conversation.without(&prompts, self.takes_blank_lines)
    }

    fn bit(self) -> u64 {
        2 << (4 * self.rule as u32 + 2 * u32::from(self.counts_each_word) + u32::from(self.takes_blank_lines))
    }
}

/// The end of a stretch: its unfinished line, and the lines before that which the opening has too.
fn repeated_lines(conversation: &Conversation, stretch: &Span, opening_lines: &HashSet<String>) -> Span {
    let mut start = conversation.unfinished_line(stretch).start;
    while start > stretch.start {
        let line = conversation.last_line(&(stretch.start..start));
        let words = wording(&conversation.output[line.clone()]);
        if is_blank(words.as_bytes()) || !opening_lines.contains(&words) {
            break;
        }
        start = line.start;
    }
    start..stretch.end
}

/// The readings under which a program passes one test. The first stands for a run with all of the input at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Readings(u64);

impl Readings {
    pub const UNTYPED: Self = Self(1);

    pub fn add(&mut self, reading: Reading) {
        self.0 |= reading.bit();
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether one reading passes all of these tests.
    pub fn agree(tests: impl Iterator<Item = Self>) -> bool {
        tests.fold(u64::MAX, |shared, test| shared & test.0) != 0
    }

    /// The readings that may count for a program. If a test passes under one reading, then it rules out each later
    /// reading that it fails under, since that reading takes part of the answer for a prompt.
    pub fn allowed(tests: impl Iterator<Item = Self>) -> Self {
        let up_to_the_first = |test: Self| test.0 ^ test.0.wrapping_sub(1);
        Self(tests.fold(u64::MAX, |allowed, test| allowed & (test.0 | up_to_the_first(test))))
    }
}
