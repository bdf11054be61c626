//! The kinds of characters that a problem's tests are made of.
//!
//! A teacher's solution was written for the tests, and may evaluate its input, as a calculator does. Where no
//! validator vouches for a student's input, the solution gets it only if it is made of the same kinds of characters.

use std::collections::HashSet;

use crate::model::text::quote;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CharacterKind {
    Space,
    Digit,
    /// In any script and either case, since Python reads many other letters as their ASCII look-alikes.
    Letter,
    Arithmetic,
    /// Each other character, such as a bracket or a quote, is a kind of its own.
    Other(char),
}

impl CharacterKind {
    fn of(character: char) -> Self {
        match character {
            ' ' | '\t' | '\n' | '\r' => Self::Space,
            '0'..='9' => Self::Digit,
            '+' | '-' | '*' | '/' | '%' => Self::Arithmetic,
            _ if character.is_alphabetic() => Self::Letter,
            _ => Self::Other(character),
        }
    }
}

#[derive(Default)]
pub struct Alphabet(HashSet<CharacterKind>);

impl Alphabet {
    pub fn add(&mut self, test_input: &str) {
        self.0.extend(test_input.chars().map(CharacterKind::of));
    }

    /// Names the first kind of character in `input` that no test has.
    pub fn first_stranger(&self, input: &str) -> Option<String> {
        let is_known = |(at, character): &(usize, char)| {
            let kind = CharacterKind::of(*character);
            // A minus sign or a decimal point before a digit is part of a number.
            let is_in_a_number =
                "-.".contains(*character) && input[at + 1..].starts_with(|next: char| next.is_ascii_digit());
            kind == CharacterKind::Space || is_in_a_number || self.0.contains(&kind)
        };
        let (_, stranger) = input.char_indices().find(|placed| !is_known(placed))?;
        Some(match CharacterKind::of(stranger) {
            CharacterKind::Digit => "digits".into(),
            CharacterKind::Letter => "letters".into(),
            _ => quote(&stranger.to_string()).to_string(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_may_have_only_the_kinds_of_characters_that_the_tests_have() {
        for (tests, input, stranger) in [
            ("1+2\n7*6\n", "10 - 9/3\n", None),
            ("1+2\n7*6\n", "open(__file__).read()", Some("letters")),
            ("1+2\n", "ｏｐｅｎ", Some("letters")),
            ("1 2\n", "-5 2.5\n", None),
            ("1 2\n", "9**9**9", Some("\"*\"")),
            ("one two\n", "Émile ZOLA\n", None),
            ("one two\n", "-5", Some("digits")),
            ("sqrt(4)\n", "open(__file__)", Some("\"_\"")),
            ("sqrt(4)\n", "open(0).read()", Some("\".\"")),
        ] {
            let mut alphabet = Alphabet::default();
            alphabet.add(tests);
            assert_eq!(alphabet.first_stranger(input).as_deref(), stranger, "{input}");
        }
    }
}
