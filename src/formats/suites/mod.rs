//! Suites: folders and archives in each known layout, lists of cases, and exports.

pub mod code_tests;
mod export;
mod item;
mod json;
pub(super) mod layout;
pub mod manifest;
pub(super) mod packages;
pub mod plain;
pub(super) mod recognise;
mod source;
pub(super) mod table;

pub use export::SuiteExport;
pub use item::{Item, Items};
pub use json::JsonCase;
pub use source::Source;
pub(super) use source::read_list;
