//! Who a student is, and which hand-in is which. No I/O and no async.
//!
//! `docs/matching.md` gives these rules in words.

pub mod names;
mod rematch;
pub mod repeats;
mod resolver;
mod roster;
pub mod strangers;

pub use rematch::{Rematch, rematch};
pub use resolver::{NamedBy, Resolver};
pub use roster::Roster;
