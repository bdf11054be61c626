//! A recording of a Python run, line by line. The student's program can write it, so all of its text is untrusted.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::Turn;

/// The steps of one run, and the step that is most worth looking at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// The student's own Python files.
    pub files: Vec<TracedFile>,
    /// Steps refer to these by index, since most steps change only one function's variables.
    pub scopes: Vec<TracedScope>,
    /// The middle of a long run is left out.
    pub steps: Vec<TraceStep>,
    /// The index of the step to show first.
    pub opening: u32,
    /// Why that step was chosen.
    pub finding: TraceFinding,
    /// For [`TraceFinding::RepeatedState`], the index of the earlier step that has the same state.
    pub same_as: Option<u32>,
    /// The program was still running when the recording stopped.
    pub is_unfinished: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedFile {
    pub name: String,
    pub text: String,
}

/// The variables of one function call, or of a file's top level, at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedScope {
    /// It is empty for a file's top level.
    pub function: String,
    /// An index into [`Trace::files`].
    pub file: u32,
    pub variables: Vec<TracedVariable>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedVariable {
    pub name: String,
    /// In Python's notation, and shortened if it is long.
    pub value: String,
}

/// One call on the call stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TracedCall {
    /// An index into [`Trace::scopes`].
    pub scope: u32,
    /// Counted from 1.
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceStep {
    /// Its position in the whole run, counted from 1.
    pub number: u32,
    pub kind: StepKind,
    /// Outermost first, and never empty. A deep stack has only its outermost call and its innermost few.
    pub stack: Vec<TracedCall>,
    /// How many calls the whole stack has.
    pub depth: u32,
    /// The value that is returned, or the exception that is raised.
    pub value: Option<String>,
    /// The end of what was printed in the steps that are left out just before this one.
    pub skipped_output: String,
    /// What is printed and read between this step and the next.
    pub turns: Vec<Turn>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    /// The line is about to run.
    #[default]
    Line,
    Return,
    /// The line goes on after a call has returned, and prints or reads something.
    Resume,
    Exception,
    /// The program has run its last line.
    End,
}

/// What went wrong at a trace's opening step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum TraceFinding {
    #[default]
    Nothing,
    WrongOutput,
    /// The program ends before it has printed all of the answer.
    MissingOutput,
    /// A checker rejected the output without saying where, so this is the last step that prints.
    LastOutput,
    WrongValue,
    /// A test failed after this call had returned.
    LastCall,
    Crash,
    RepeatedState,
    /// The program went over a limit on time, output or memory, and no state repeats.
    OutOfTime,
    /// The program does end, but the recording stopped before it did.
    StillRunning,
    /// The traced run printed something other than the usual run did.
    Differs,
}

impl TraceFinding {
    /// A sentence about the opening step.
    pub fn in_words(self) -> Option<&'static str> {
        Some(match self {
            Self::Nothing => return None,
            Self::WrongOutput => "This line prints the first wrong output.",
            Self::MissingOutput => "The program ends here, but it should have printed more.",
            Self::LastOutput => {
                "The output is wrong. This is the last line that prints, but the mistake may be earlier."
            }
            Self::WrongValue => "The function returns the wrong value here.",
            Self::LastCall => "This is the last thing that the program did before the test failed.",
            Self::Crash => "The program crashes on this line.",
            Self::RepeatedState => {
                "The program has been on this line before, with the same values in its variables. It seems to be going \
                 round in a circle, so the loop may never end."
            }
            Self::OutOfTime => {
                "The program is still running here, after many steps. If it is stuck in a loop, step back and look for \
                 a variable in the loop's condition that does not change as it should."
            }
            Self::StillRunning => "The program is still running here, but the recording has stopped.",
            Self::Differs => {
                "This replay printed something different from the real run, so it cannot point to a mistake. That can \
                 happen if the program uses threads or reads the clock."
            }
        })
    }
}

impl Trace {
    /// The scope of a call, and the name of its file.
    pub fn scope_of(&self, call: TracedCall) -> Option<(&TracedScope, &str)> {
        let scope = self.scopes.get(call.scope as usize)?;
        Some((scope, &self.files.get(scope.file as usize)?.name))
    }
}
