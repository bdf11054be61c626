//! Files, folders and archives, all seen as lists of [`Entry`].

pub(super) mod archive;
mod entry;
mod folder;
mod read;
pub(super) mod spool;
pub(super) mod tree;
mod write;

pub(super) use entry::{Content, DOMJUDGE_TIME_LIMIT, Entry, Refusal, exercism_root, is_litter, tidy};
pub use read::{file_error, own_name, read_bounded, read_file};
pub use write::{empty_folder, safe_name, safe_names, write_file};
