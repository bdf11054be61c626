//! The words and numbers that a problem gives a meaning to.

use std::collections::{BTreeSet, HashSet};

use regex_lite::Regex;

/// What the solution, the statement and the data files mention.
#[derive(Default)]
pub struct Vocabulary {
    /// Those of the solution's strings and of the data files, in lower case.
    keywords: HashSet<String>,
    /// Those of the statement.
    public_words: HashSet<String>,
    pub(super) numbers: BTreeSet<i64>,
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

impl Vocabulary {
    pub fn add_solution(&mut self, source: &str) {
        let Ok(strings) = Regex::new(r#""([^"\n]*)"|'([^'\n]*)'"#) else { return };
        for found in strings.captures_iter(source) {
            let text = found.get(1).or(found.get(2)).map_or("", |text| text.as_str());
            // The `d` of `%d` and the `a` of `Enter a number` are no keywords.
            self.keywords.extend(words(text).filter(|word| word.len() > 1 || text.len() == 1));
        }
        self.add_numbers(source);
    }

    pub fn add_statement(&mut self, statement: &str) {
        self.public_words.extend(words(statement));
        self.add_numbers(statement);
    }

    pub fn add_data_file(&mut self, text: &str) {
        self.keywords.extend(words(text));
    }

    fn add_numbers(&mut self, text: &str) {
        self.numbers.extend(words(text).filter_map(|word| word.parse::<i32>().ok()).map(i64::from));
    }

    /// The solution treats this word specially, so another word in its place may not be valid.
    pub(super) fn is_keyword(&self, word: &str) -> bool {
        self.keywords.contains(&word.to_lowercase())
    }

    /// Showing this word gives away nothing of a hidden test.
    pub(super) fn is_known(&self, word: &str) -> bool {
        self.is_keyword(word) || self.public_words.contains(&word.to_lowercase())
    }
}
