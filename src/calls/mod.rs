//! Tests that call a program's functions. They are written in Python's notation, whatever the program's language.
//!
//! `table` reads a teacher's `calls.txt`. Each test's input is then a [`TestCall`], and its answer an [`Expectation`].
//! A driver beside the student's code is sent the call, never the expectation, and answers with a [`CallReply`].

mod expectation;
mod literal;
mod reply;
mod request;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod value;
mod variations;

pub use self::expectation::Expectation;
pub use self::reply::{CallMistake, CallReply, REPLY_BYTES};
pub use self::syntax::TestCall;
pub use self::table::{Stated, WrittenCall, read_table};
pub use self::value::Value;
pub use self::variations::CallShape;
