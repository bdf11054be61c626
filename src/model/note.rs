//! Sentences for people: the cause of an error, or something to know about work that succeeded.

use super::Advice;

/// What happened, and what can be done about it.
///
/// It does not implement `Display`, so that a front end cannot show it without wording the advice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    /// It never names a flag, a command or a page.
    pub text: String,
    pub advice: Option<Advice>,
}

impl Note {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), advice: None }
    }

    pub fn advising(self, advice: Advice) -> Self {
        Self { advice: Some(advice), ..self }
    }

    /// Changes the text and keeps the advice.
    pub fn reworded(&self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { text: reword(&self.text), advice: self.advice }
    }

    /// Puts the name of a file or a student in front of the text.
    pub fn about(&self, subject: impl std::fmt::Display) -> Self {
        self.reworded(|text| format!("{subject}: {text}"))
    }

    /// The text, followed by a front end's words for the advice.
    pub fn followed_by(&self, advice: Option<&str>) -> String {
        match advice {
            Some(advice) => format!("{}; {advice}", self.text),
            None => self.text.clone(),
        }
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&str> for Note {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

/// A list of notes, which also accepts plain text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes(Vec<Note>);

impl Notes {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, note: impl Into<Note>) {
        self.0.push(note.into());
    }

    /// Adds the note unless the list has it already.
    pub fn push_once(&mut self, note: impl Into<Note>) {
        let note = note.into();
        if !self.0.contains(&note) {
            self.0.push(note);
        }
    }

    /// The text of each note, without its advice.
    #[cfg(test)]
    pub fn texts(&self) -> Vec<&str> {
        self.0.iter().map(|note| note.text.as_str()).collect()
    }
}

impl std::ops::Deref for Notes {
    type Target = Vec<Note>;

    fn deref(&self) -> &Vec<Note> {
        &self.0
    }
}

impl std::ops::DerefMut for Notes {
    fn deref_mut(&mut self) -> &mut Vec<Note> {
        &mut self.0
    }
}

impl<T: Into<Note>> Extend<T> for Notes {
    fn extend<I: IntoIterator<Item = T>>(&mut self, notes: I) {
        self.0.extend(notes.into_iter().map(Into::into));
    }
}

impl<T: Into<Note>> FromIterator<T> for Notes {
    fn from_iter<I: IntoIterator<Item = T>>(notes: I) -> Self {
        Self(notes.into_iter().map(Into::into).collect())
    }
}

impl IntoIterator for Notes {
    type Item = Note;
    type IntoIter = std::vec::IntoIter<Note>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Notes {
    type Item = &'a Note;
    type IntoIter = std::slice::Iter<'a, Note>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
