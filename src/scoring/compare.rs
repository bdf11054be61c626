//! Compares a given word with the judge's answer.

use crate::model::text::{list, narrow, quote, shorten};
use crate::model::{CaseOutcome, GIVEN_BYTES, Verdict};
use crate::problems::{self, ALL};

/// The result of comparing an answer with the right one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    pub verdict: Verdict,
    pub given: Option<String>,
    pub message: Option<String>,
}

impl Comparison {
    /// For a case that got no answer to compare.
    pub fn unanswered(verdict: Verdict, message: Option<String>) -> Self {
        Self { verdict, given: None, message }
    }

    /// As the outcome of the case at `index`.
    pub fn on_case(self, index: usize) -> CaseOutcome {
        let given = self.given.map(Into::into);
        let message = self.message.map(Into::into);
        CaseOutcome {
            index,
            verdict: self.verdict,
            given,
            message,
            judge_message: None,
            share: 1.0,
            usage: None,
        }
    }
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}')
}

/// Compares a word that a person typed, in any letter case and on any keyboard.
pub fn compare_typed(answer: &str, given: &str) -> Comparison {
    let plain = narrow(trim(given));
    compare_word(answer, if problems::find_word(&plain).is_some() { &plain } else { given })
}

fn compare_word(answer: &str, given: &str) -> Comparison {
    let given = trim(given);
    if given.is_empty() {
        return Comparison::unanswered(Verdict::NoAnswer, Some("no answer was given".into()));
    }
    let word = problems::find_word(given);
    let given = word.map_or(given, |word| word.0);
    let message = (word.is_none() || given != answer).then(|| why_wrong(answer, given));
    let verdict = if message.is_some() { Verdict::WrongAnswer } else { Verdict::Accepted };
    Comparison { verdict, given: Some(shorten(given, GIVEN_BYTES).into()), message }
}

/// Compares what a program wrote, which must be in capitals.
pub fn compare_output(answer: &str, output: &str) -> Comparison {
    let output = trim(output);
    let mut comparison = compare_word(answer, output);
    let word = problems::find_word(output);
    let last_word = output.rsplit(|c: char| !c.is_alphabetic()).next().and_then(problems::find_word);
    let cause = if output.is_empty() {
        "the program wrote nothing".into()
    } else if output.contains(char::REPLACEMENT_CHARACTER) {
        format!("the output is not UTF-8 text: {}", quote(output))
    } else if word.is_some_and(|word| word.0 != output) {
        (comparison.verdict, comparison.given) = (Verdict::WrongAnswer, Some(output.into()));
        format!("the word must be in upper case, found {}", quote(output))
    } else if last_word.is_some() && output.contains([':', '?', '>']) {
        format!("expected one word, found a prompt or other words before it: {}", quote(output))
    } else {
        return comparison;
    };
    Comparison { message: Some(cause), ..comparison }
}

fn why_wrong(answer: &str, given: &str) -> String {
    let owner =
        |word: &str| ALL.into_iter().find(|problem| problem.words().iter().any(|known| known.0 == word));
    let allowed = owner(answer).map_or(&[][..], |problem| problem.words());
    let quoted = quote(given);
    let words = given.split_whitespace().count();
    let bare = problems::find_word(given.trim_matches(|c: char| !c.is_alphanumeric()));
    match bare {
        _ if words > 1 => format!("expected one word, found {words}: {quoted}"),
        Some(word) if word.0.len() != given.len() => {
            format!("expected the word alone, found punctuation in {quoted}")
        }
        Some(word) if allowed.contains(&word) => format!("the answer is {answer}, not {word}"),
        _ => {
            let other = bare
                .and_then(|word| owner(word.0))
                .map(|problem| format!(", which is an answer to {}", problem.id()));
            format!("expected {}, found {quoted}{}", list(allowed, "or"), other.unwrap_or_default())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::snap::ROSE;

    #[track_caller]
    fn check_typed(given: &str, verdict: Verdict, message: Option<&str>) {
        let comparison = compare_typed(ROSE.0, given);
        assert_eq!((comparison.verdict, comparison.message.as_deref()), (verdict, message));
    }

    #[test]
    fn a_typed_word_matches_in_any_case_and_spacing() {
        check_typed("\u{FEFF} rOse\r\n", Verdict::Accepted, None);
        check_typed("ＲＯＳＥ", Verdict::Accepted, None);
    }

    #[test]
    fn a_program_must_write_the_word_alone_in_capitals() {
        assert_eq!(compare_output(ROSE.0, "\u{FEFF} ROSE \r\n").verdict, Verdict::Accepted);
        assert_eq!(compare_output(ROSE.0, "\n").verdict, Verdict::NoAnswer);
        for (output, cause) in [
            ("Rose", "upper case"),
            ("ROSE.", "punctuation"),
            ("ＲＯＳＥ", "expected ROSE, SCARLET or DRAW"),
            ("Enter numbers: ROSE", "a prompt"),
            ("ROSE\nROSE", "one word, found 2"),
            ("ROSE\u{FFFD}", "not UTF-8"),
        ] {
            let Comparison { verdict, message, .. } = compare_output(ROSE.0, output);
            assert!(
                verdict == Verdict::WrongAnswer && message.as_ref().unwrap().contains(cause),
                "{message:?}"
            );
        }
    }

    #[test]
    fn a_blank_is_no_answer() {
        check_typed(" \n", Verdict::NoAnswer, Some("no answer was given"));
    }

    #[test]
    fn a_wrong_word_gets_its_cause() {
        for (given, cause) in [
            ("draw", "the answer is ROSE, not DRAW"),
            ("ROSE ROSE", "expected one word, found 2: \"ROSE ROSE\""),
            ("ROSE.", "expected the word alone, found punctuation in \"ROSE.\""),
            ("ROZE", "expected ROSE, SCARLET or DRAW, found \"ROZE\""),
            ("SAFE", "expected ROSE, SCARLET or DRAW, found \"SAFE\", which is an answer to clash"),
        ] {
            check_typed(given, Verdict::WrongAnswer, Some(cause));
        }
    }
}
