//! How the library's pages describe topics and exercises.

use crate::model::LibraryEntry;

pub fn capitalised(topic: &str) -> String {
    let mut letters = topic.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Such as "Easy, in any language".
pub fn facts(entry: &LibraryEntry) -> String {
    let level = match entry.level {
        1 => "Easy",
        2 => "Medium",
        _ => "Hard",
    };
    match &entry.language {
        Some(language) => format!("{level}, in {}", capitalised(language)),
        None => format!("{level}, in any language"),
    }
}
