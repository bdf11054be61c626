//! Marks on their way out: as plain CSV, and what every platform's import needs.

pub(super) mod export;
pub(super) mod feedback;
pub(super) mod matching;
mod plain;

pub use export::Column;
pub use feedback::{FailedSample, RunReport};
pub use plain::{plain_csv, term_csv};
