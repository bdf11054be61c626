//! Marks on their way out: as plain CSV, and what every platform's import needs.

pub(super) mod export;
pub(super) mod feedback;
pub(super) mod matching;
mod plain;

pub(super) use export::TargetColumn;
pub(super) use plain::plain_csv;
pub use plain::term_csv;
