//! What a call must do. Its text is the test's answer, and is what a student is shown.

use std::fmt;

use super::reply::CallReply;
use super::value::Value;

const RAISES: &str = "raises ";
const PRINTS: &str = "prints:\n";
const SHOWS: &str = "a value that shows as:\n";

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    /// What it prints does not matter.
    Returns(Value),
    /// The message is not compared if it is empty.
    Raises { kind: String, message: String },
    /// What it returns does not matter.
    Prints(String),
    /// It returns something that no literal stands for. This is its text, perhaps after what the call prints.
    Shows(String),
}

impl Expectation {
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(error) = text.strip_prefix(RAISES) {
            return Some(Self::raising(error));
        }
        let printed = text.strip_prefix(PRINTS).map(|printed| Self::Prints(printed.into()));
        let shown = || text.strip_prefix(SHOWS).map(|shown| Self::Shows(shown.into()));
        printed.or_else(shown).or_else(|| Value::parse(text).map(Self::Returns))
    }

    /// From the last line of a traceback, such as `shapes.BadShape: too few sides`.
    pub fn raising(line: &str) -> Self {
        let (kind, message) = line.split_once(':').unwrap_or((line, ""));
        let message = if message.contains("...") { "" } else { message.trim() };
        Self::Raises { kind: kind.rsplit('.').next().unwrap_or(kind).trim().into(), message: message.into() }
    }

    /// What the solution did, as what others must do. `None` if it did not return.
    pub fn of_solution(reply: &CallReply, printed: &str) -> Option<Self> {
        Some(match reply.returned.as_ref()? {
            Value::None if !printed.is_empty() => Self::Prints(printed.into()),
            value if value.holds_an_object() => Self::Shows(reply.text_of_value()?),
            value => Self::Returns(value.clone()),
        })
    }

    /// It is an object that says nothing about itself, so every such object would pass.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Shows(text) if text.contains(" object>") || text.contains(" at 0x"))
    }
}

impl CallReply {
    /// As Python's prompt would show what was returned.
    pub fn text_of_value(&self) -> Option<String> {
        let value = self.returned.as_ref()?;
        Some(self.shown.clone().unwrap_or_else(|| value.to_string()))
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Returns(value) => value.fmt(f),
            Self::Raises { kind, message } if message.is_empty() => write!(f, "{RAISES}{kind}"),
            Self::Raises { kind, message } => write!(f, "{RAISES}{kind}: {message}"),
            Self::Prints(text) => write!(f, "{PRINTS}{text}"),
            Self::Shows(text) => write!(f, "{SHOWS}{text}"),
        }
    }
}
