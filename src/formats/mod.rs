//! The files that teachers have, read and written. Knows nothing of gRPC or SQL.
//!
//! Each module uses only those before it here: `files`, `sources`, `tables`, `history_csv`, `suites`, `problems`,
//! `gradebooks`, `platforms`, `mark_export`, `reports`, `name_list`, `roster`, `marking`, `hand_ins`, `fuzzing`.

pub mod files;
pub mod fuzzing;
pub mod gradebooks;
pub mod hand_ins;
pub mod history_csv;
pub mod mark_export;
pub mod marking;
mod name_list;
pub mod platforms;
pub mod problems;
pub mod reports;
pub mod roster;
pub mod sources;
pub mod suites;
pub mod tables;
