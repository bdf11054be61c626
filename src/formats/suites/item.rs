//! What reading a suite yields, one step at a time.

use crate::model::{NewCase, Note, Result};

/// One step of reading a suite.
pub enum Item {
    Case(NewCase),
    /// The next read may block, so what has gathered should be sent.
    Pause,
    /// Something that the person should know.
    Note(Note),
}

pub type Items = Box<dyn Iterator<Item = Result<Item>> + Send>;
