//! The wire forms of a console's events, and of the turns in a trace.

use super::v1::run_console_response::Event;
use super::{FromWire, ToWire, v1};
use crate::model::{ConsoleEnding, ConsoleEvent, Result, Turn};

impl ToWire<v1::RunConsoleResponse> for ConsoleEvent {
    fn to_wire(self) -> v1::RunConsoleResponse {
        let event = match self {
            Self::Started => Event::Started(true),
            Self::Output(text) => Event::Output(text),
            Self::Errors(text) => Event::Errors(text),
            Self::Typed(line) => Event::Typed(line),
            Self::Waiting => Event::Waiting(true),
        };
        v1::RunConsoleResponse { event: Some(event) }
    }
}

/// One message from a console.
pub enum ConsoleReply {
    Event(ConsoleEvent),
    Ending(ConsoleEnding),
    /// It is of a kind that a later version has added.
    Unknown,
}

impl FromWire<ConsoleReply> for v1::RunConsoleResponse {
    fn to_model(self) -> Result<ConsoleReply> {
        Ok(ConsoleReply::Event(match self.event {
            None => return Ok(ConsoleReply::Unknown),
            Some(Event::Ending(ending)) => return Ok(ConsoleReply::Ending(ending.to_model()?)),
            Some(Event::Started(_)) => ConsoleEvent::Started,
            Some(Event::Output(text)) => ConsoleEvent::Output(text),
            Some(Event::Errors(text)) => ConsoleEvent::Errors(text),
            Some(Event::Typed(line)) => ConsoleEvent::Typed(line),
            Some(Event::Waiting(_)) => ConsoleEvent::Waiting,
        }))
    }
}

impl ToWire<v1::TracedText> for Turn {
    fn to_wire(self) -> v1::TracedText {
        match self {
            Self::Printed(text) => v1::TracedText { text, typed: false },
            Self::Typed(text) => v1::TracedText { text, typed: true },
        }
    }
}

impl FromWire<Turn> for v1::TracedText {
    fn to_model(self) -> Result<Turn> {
        Ok(if self.typed { Turn::Typed(self.text) } else { Turn::Printed(self.text) })
    }
}
