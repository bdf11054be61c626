//! The ways of reading a student's conversation, each of which takes different text for prompts.
//!
//! A line that a program prints before it waits may be a prompt, or the answer to the previous input. No reading
//! looks at the expected output, and one reading must hold for all of a program's tests. So a program that prints
//! one guess as a prompt and another as its answer scores no more than one of those guesses would alone.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use strum::{EnumIter, IntoEnumIterator};

use super::early_answers::ends_of_early_answers;
use super::{Conversation, Span, asks, is_blank, wording};

/// The most lines of the opening that are recognised when they are printed again.
const LONGEST_MENU: usize = 200;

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
    /// With each unfinished line, and all the questions that come just before it.
    OpeningAndAllQuestions,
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

    fn bit(self) -> u64 {
        2 << (4 * self.rule as u32 + 2 * u32::from(self.counts_each_word) + u32::from(self.takes_blank_lines))
    }
}

/// Finds what is left of one conversation under each reading.
pub struct ConversationReader {
    conversation: Conversation,
    /// The wording of the last lines before the first read.
    opening_lines: HashSet<String>,
    ends_of_early_answers: Vec<usize>,
}

impl ConversationReader {
    /// The beginning of the `input` is enough.
    pub fn new(conversation: Conversation, input: &[u8]) -> Self {
        let opening = conversation.opening();
        let opening_lines = opening.rsplit(|&byte| byte == b'\n').take(LONGEST_MENU).map(wording);
        let opening_lines = opening_lines.filter(|words| !is_blank(words.as_bytes())).collect();
        Self {
            opening_lines,
            ends_of_early_answers: ends_of_early_answers(&conversation, input),
            conversation,
        }
    }

    /// All of the readings, grouped by the answer that they give. Only hashes are kept, since each answer may be large.
    pub fn groups_of_readings(&self) -> Vec<Vec<Reading>> {
        let hasher = RandomState::new();
        let mut groups: Vec<(u64, Vec<Reading>)> = Vec::new();
        for reading in Reading::all() {
            let hash = hasher.hash_one(self.answer(reading));
            match groups.iter_mut().find(|(known, _)| *known == hash) {
                Some((_, readings)) => readings.push(reading),
                None => groups.push((hash, vec![reading])),
            }
        }
        groups.into_iter().map(|(_, readings)| readings).collect()
    }

    /// What is left of the output.
    pub fn answer(&self, reading: Reading) -> Vec<u8> {
        self.conversation.without(&self.prompts(reading), reading.takes_blank_lines)
    }

    /// Where in the whole output the byte at `place` in that answer was printed.
    pub fn place_in_output(&self, reading: Reading, place: usize) -> usize {
        let mut found = place;
        let note = |in_answer: usize, in_output: usize| {
            if in_answer <= place {
                found = in_output + (place - in_answer);
            }
        };
        self.conversation.without_noting_places(&self.prompts(reading), reading.takes_blank_lines, note);
        found
    }

    fn prompts(&self, reading: Reading) -> Vec<Span> {
        use PromptRule::*;
        let conversation = &self.conversation;
        let pauses =
            conversation.pauses.iter().filter(|pause| reading.counts_each_word || !pause.is_inside_a_line);
        let stretches = conversation.stretches_before(pauses);
        // Text from before the first read is never the whole answer, unless all of it is.
        let answers_later =
            stretches.first().is_some_and(|opening| !is_blank(&conversation.output[opening.end..]));
        let prompt_in = |(place, stretch): (usize, &Span)| {
            let unfinished = conversation.unfinished_line(stretch);
            let prompt = match reading.rule {
                Nothing => stretch.end..stretch.end,
                _ if !answers_later => stretch.clone(),
                UnfinishedLines => unfinished,
                LastLines => conversation.last_line(stretch),
                _ if place == 0 => stretch.clone(),
                Opening => stretch.end..stretch.end,
                OpeningAndRepeats => conversation.with_lines_before(stretch, unfinished.start, |line| {
                    self.opening_lines.contains(&wording(line))
                }),
                OpeningAndQuestions if asks(&conversation.output[conversation.last_line(stretch)]) => {
                    conversation.last_line(stretch)
                }
                OpeningAndUnfinishedLines | OpeningAndQuestions => unfinished,
                OpeningAndAllQuestions => conversation.with_lines_before(stretch, unfinished.start, asks),
                OpeningAndLastLines => conversation.last_line(stretch),
                AllBeforeTheLastRead => stretch.clone(),
            };
            let answers = &self.ends_of_early_answers;
            let answers_so_far = &answers[..answers.partition_point(|&end| end <= prompt.end)];
            prompt.start.max(answers_so_far.last().copied().unwrap_or(0))..prompt.end
        };
        stretches.iter().enumerate().map(prompt_in).collect()
    }
}

/// The readings under which a program passes one test. The first stands for a run with all of the input at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
