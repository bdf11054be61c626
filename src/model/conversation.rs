//! A program's run as a conversation: it prints, waits, and is given the next line.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::text::quote;
use super::{Error, Result};

/// Whether what a program prints in order to ask for input is part of its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[serde(rename_all = "snake_case")]
pub enum Prompts {
    Ignore,
    Compare,
}

impl Prompts {
    pub fn parse(text: &str) -> Result<Self> {
        let unknown =
            |_| Error::invalid("prompts", format!("expected ignore or compare, found {}", quote(text)));
        text.trim().parse().map_err(unknown)
    }
}

/// A moment at which a program waited for input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    /// How many bytes it had printed by then.
    pub printed: usize,
    /// How many bytes it was then given. That is 0 at the end of the input.
    pub typed: usize,
    /// It had been given the beginning of a line, and waited for the next word.
    pub is_inside_a_line: bool,
}

/// One stretch of a conversation, as a statement shows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    Printed(String),
    Typed(String),
}
