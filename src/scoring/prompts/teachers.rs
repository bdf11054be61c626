//! Finds the teacher's own prompts, so that an answer need not have them.
//!
//! Unlike a student's prompts, these must be certain: whatever is taken for one is no longer checked.

use std::collections::BTreeSet;

use super::{Conversation, Span, asks, is_a_request, is_blank, wording};
use crate::model::Pause;

/// The most prompts that a problem remembers by their words.
const MOST_KNOWN: usize = 100;

/// In an answer file, a longer text is no prompt.
const LONGEST_GUESSED: usize = 100;

/// A right output, with its prompts.
pub struct PromptedAnswer {
    pub conversation: Conversation,
    prompts: Vec<Span>,
}

impl PromptedAnswer {
    /// `known` is what [`learn_prompts`] gave for the solution.
    pub fn of_solution(conversation: Conversation, known: &[String]) -> Self {
        let stretches = conversation.stretches();
        let opening = conversation.opening();
        let opens_with_a_prompt = !opening.is_empty();
        let lines_of_the_opening =
            opening.rsplit(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
        let prompt_in = |(place, stretch): (usize, &Span)| {
            let line = conversation.last_line(stretch);
            let text = &conversation.output[line.clone()];
            let may_be_one = opens_with_a_prompt || !text.ends_with(b"\n");
            // If the stretch ends with the same lines as the opening, those lines are a menu.
            let mut menu = lines_of_the_opening.clone();
            let repeated = conversation
                .with_lines_before(stretch, stretch.end, |line| menu.next() == Some(line.trim_ascii()));
            match place {
                0 => Some(stretch.clone()),
                _ if !repeated.is_empty() => Some(repeated),
                _ => (may_be_one && (asks(text) || known.contains(&wording(text)))).then_some(line),
            }
        };
        let prompts =
            stretches.iter().enumerate().filter_map(prompt_in).filter(|span| !span.is_empty()).collect();
        Self { conversation, prompts }
    }

    pub fn has_prompts(&self) -> bool {
        !self.prompts.is_empty()
    }

    /// The answer with no prompts.
    pub fn bare(&self) -> Vec<u8> {
        self.conversation.without(&self.prompts, true)
    }

    /// The other forms that are right, beginning with the whole. A heading that is printed before the first read
    /// may be meant as part of the answer, so one form lacks only the unfinished lines.
    pub fn other_forms(&self) -> Vec<Vec<u8>> {
        let unfinished =
            Vec::from_iter(self.prompts.iter().map(|span| self.conversation.unfinished_line(span)));
        let mut forms = vec![self.bare()];
        for spans in [&[][..], &unfinished, &self.prompts] {
            let form = self.conversation.without(spans, false);
            if !forms.contains(&form) {
                forms.push(form);
            }
        }
        forms.split_off(1)
    }
}

/// The wording of a solution's prompts, from its conversations on the tests. `None` if it has no prompts.
pub fn learn_prompts(conversations: &[Conversation]) -> Option<Vec<String>> {
    let stretches = Vec::from_iter(conversations.iter().map(Conversation::stretches));
    let reads_alike = stretches.windows(2).all(|pair| pair[0].len() == pair[1].len());
    let last_lines: Vec<Vec<&[u8]>> = (conversations.iter().zip(&stretches))
        .map(|(conversation, own)| {
            own.iter().map(|stretch| &conversation.output[conversation.last_line(stretch)]).collect()
        })
        .collect();
    let final_words: BTreeSet<String> = (conversations.iter().zip(&stretches))
        .filter_map(|(conversation, own)| {
            let ending = own.last()?.end..conversation.output.len();
            Some(wording(&conversation.output[conversation.last_line(&ending)]))
        })
        .collect();
    let mut known = BTreeSet::new();
    for place in 0..stretches.iter().map(Vec::len).max()?.min(MOST_KNOWN) {
        let lines: Vec<&[u8]> = last_lines.iter().filter_map(|own| own.get(place).copied()).collect();
        let words = wording(lines[0]);
        let is_constant = lines.len() > 1 && lines.iter().all(|line| *line == lines[0]);
        // Every test has `Number 1`, and then only `Number 2` and so on.
        let counts_the_reads = || {
            lines.len() == conversations.len()
                && lines[0].iter().any(u8::is_ascii_digit)
                && last_lines.iter().flat_map(|own| &own[place..]).all(|line| wording(line) == words)
        };
        // In a loop, a whole line such as `Too low` may be the same in every test, and still be an answer.
        let may_be_an_answer = lines[0].ends_with(b"\n")
            && (final_words.contains(&words) || !(reads_alike || counts_the_reads()));
        let is_a_prompt = place == 0 || (is_constant && !may_be_an_answer);
        if is_a_prompt && words.contains(char::is_alphabetic) {
            known.insert(words);
        }
    }
    let known = Vec::from_iter(known);
    let answers =
        Vec::from_iter(conversations.iter().map(|one| PromptedAnswer::of_solution(one.clone(), &known)));
    let prints_more_than_prompts = answers.iter().any(|answer| !is_blank(&answer.bare()));
    (prints_more_than_prompts && answers.iter().any(PromptedAnswer::has_prompts)).then_some(known)
}

/// Finds prompts in answer files by their form, given each test's input and answer. `None` unless every answer
/// begins with the same prompt. The files may be copies of a terminal, with the input after each prompt.
pub fn guess_in_answers(tests: &[(Vec<u8>, Vec<u8>)]) -> Option<Vec<PromptedAnswer>> {
    let labels = tests.iter().map(|(_, answer)| labels_in(answer)).reduce(|shared, own| &shared & &own)?;
    let opening = |answer: &[u8]| prompt_length(answer, &labels).map(|length| wording(&answer[..length]));
    let first = opening(&tests.first()?.1)?;
    if tests.iter().any(|(_, answer)| opening(answer).as_ref() != Some(&first)) {
        return None;
    }
    let all = |has_echo| {
        tests
            .iter()
            .map(|(input, answer)| guess(input, answer, &labels, has_echo))
            .collect::<Option<Vec<_>>>()
    };
    let has_more = |answers: &Vec<PromptedAnswer>| answers.iter().any(|answer| !is_blank(&answer.bare()));
    all(true).filter(has_more).or_else(|| all(false)).filter(has_more)
}

/// `None` if the answer does not have the input's lines as `has_echo` says.
fn guess(
    input: &[u8],
    mut answer: &[u8],
    labels: &BTreeSet<String>,
    has_echo: bool,
) -> Option<PromptedAnswer> {
    let mut input_lines = input.split_inclusive(|&byte| byte == b'\n').peekable();
    let mut conversation = Conversation::default();
    let mut prompts = Vec::new();
    while !answer.is_empty() {
        let start = conversation.output.len();
        let prompt = prompt_length(answer, labels).filter(|_| input_lines.peek().is_some());
        let (printed, rest) = answer.split_at(prompt.unwrap_or(first_line(answer).len()));
        conversation.output.extend_from_slice(printed);
        answer = rest;
        if prompt.is_some() {
            let typed = input_lines.next()?;
            prompts.push(start..conversation.output.len());
            conversation.pauses.push(Pause {
                printed: conversation.output.len(),
                typed: typed.len(),
                is_inside_a_line: false,
            });
            answer = if has_echo { answer.strip_prefix(typed)? } else { answer };
        }
    }
    if let Some(last) = conversation.pauses.last_mut() {
        last.typed += input_lines.map(<[u8]>::len).sum::<usize>();
    }
    Some(PromptedAnswer { conversation, prompts })
}

fn first_line(text: &[u8]) -> &[u8] {
    text.split_inclusive(|&byte| byte == b'\n').next().unwrap_or(text)
}

/// The wording of the labels in an answer, except those that begin with a value, as the second of `Min: 3 Max: 9` does.
fn labels_in(answer: &[u8]) -> BTreeSet<String> {
    let mut labels = BTreeSet::new();
    for mut rest in answer.split_inclusive(|&byte| byte == b'\n') {
        while let Some(length) = label_length(rest) {
            labels.extend(label_wording(&rest[..length]));
            rest = &rest[length..];
        }
    }
    labels
}

fn label_wording(label: &[u8]) -> Option<String> {
    String::from_utf8_lossy(label).starts_with(char::is_alphabetic).then(|| wording(label))
}

/// The length of the prompt that a text begins with. `Total: ` is a label, but it is a prompt if one of the `labels`
/// that all the answers have comes straight after it.
fn prompt_length(text: &[u8], labels: &BTreeSet<String>) -> Option<usize> {
    let line = first_line(text);
    let Some(length) = label_length(line) else {
        return (line.len() <= LONGEST_GUESSED && is_a_request(line)).then_some(line.len());
    };
    let (label, rest) = line.split_at(length);
    let next = label_length(rest).and_then(|length| label_wording(&rest[..length]));
    let is_a_prompt = label.trim_ascii_end().ends_with(b"?")
        || is_a_request(label)
        || next.is_some_and(|next| labels.contains(&next));
    is_a_prompt.then_some(length)
}

/// The length of the words that a line begins with, up to a colon or a question mark and the space after it.
fn label_length(line: &[u8]) -> Option<usize> {
    let mark = line.iter().take(LONGEST_GUESSED).position(|byte| b"?:".contains(byte))?;
    let has_words = wording(&line[..mark]).contains(char::is_alphabetic);
    (has_words && line.get(mark + 1).is_some_and(u8::is_ascii_whitespace)).then_some(mark + 2)
}
