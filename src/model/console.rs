//! A run in which a person talks to their program. Like a try, it is not an attempt and is not kept.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::{Hint, Scope, Sources, SuiteName, Verdict};

/// A console is closed after this long, however busy it has been.
pub const LONGEST_CONSOLE: Duration = Duration::from_secs(30 * 60);

/// The least CPU time that a program gets for one whole conversation.
pub const CONSOLE_CPU: Duration = Duration::from_secs(10);

/// A request to run a program in a console.
#[derive(Clone, Debug)]
pub struct NewConsole {
    pub scope: Scope,
    /// The default is the only part, or else the one that the program's file is named for.
    pub part: Option<SuiteName>,
    pub program: Sources,
}

/// What a person types.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ConsoleInput {
    /// Without its line end.
    Line(String),
    /// The same as Ctrl-D in a terminal.
    EndOfInput,
}

/// Something that has happened in a console.
#[derive(Clone, Debug, PartialEq, Eq, IntoStaticStr, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum ConsoleEvent {
    /// The program has compiled, and is running.
    Started,
    Output(String),
    Errors(String),
    /// The program has been given this line. A line that is typed early is held back until the program asks for it.
    Typed(String),
    /// The program is waiting for input, until the next event.
    Waiting,
}

impl ConsoleEvent {
    /// Its name in JSON, such as `output`.
    pub fn kind(&self) -> &'static str {
        self.into()
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Output(text) | Self::Errors(text) | Self::Typed(text) => text,
            Self::Started | Self::Waiting => "",
        }
    }
}

/// How a console's program ended. The default is a normal ending.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConsoleEnding {
    /// Present if the program did not compile, crashed or went over a limit.
    pub verdict: Option<Verdict>,
    /// The compiler's output, how the program failed, or why it was stopped.
    pub message: Option<String>,
    /// The beginning and the end of standard error, if the program crashed.
    pub errors: String,
    pub hint: Option<Hint>,
    /// The judge stopped the program through no fault of the program's, as when nobody types for too long.
    pub was_stopped: bool,
}

impl ConsoleEnding {
    pub fn stopped(why: impl Into<String>) -> Self {
        Self { message: Some(why.into()), was_stopped: true, ..Self::default() }
    }

    pub fn failed(verdict: Verdict, how: String) -> Self {
        Self { verdict: Some(verdict), message: Some(how), ..Self::default() }
    }
}
