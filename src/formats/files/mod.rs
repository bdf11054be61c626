//! Files, folders and archives, all seen as lists of [`Entry`].

pub(super) mod archive;
mod entry;
mod read;
mod spool;
pub(super) mod tree;

pub(super) use entry::{Content, Entry, Refusal, is_litter, tidy};
pub use read::{file_error, own_name, read_bounded, read_file};
