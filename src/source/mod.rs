//! Reads source code with tree-sitter, for the runner, the importers and the similarity check.
//!
//! Parse a file once with [`ParsedSource::new`], then ask the result as many questions as you need. Parsing a large
//! or hostile file can take seconds, so async code must do it on a blocking thread. `parser` limits that work.
//!
//! Many programs do not compile, and some that do (with macros, say) do not fit their grammar. Error recovery can
//! leave any part of such a file's tree misplaced, so each answer then falls back on the file's tokens.
//! A teacher's own language has no grammar: its files have tokens, but no tree, comments or literals.

mod allocations;
mod c_symbols;
mod highlight;
pub mod includes;
pub mod java;
pub mod javascript;
pub mod language_ids;
mod outline;
mod parsed;
pub mod parser;
pub mod python;
mod regions;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
mod types;
mod usage;

pub use self::highlight::{Highlight, highlight};
pub use self::outline::Outline;
pub use self::parsed::ParsedSource;
pub use self::text::{is_header, normalize, normalize_code, normalize_spaces};
pub use self::tokens::{is_word, split_tokens};
pub use self::usage::{CodeUsage, Definition};
