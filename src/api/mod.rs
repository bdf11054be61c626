//! The gRPC API's wire types, and their conversions. `client` and `server` share them.

mod advice;
mod assignments;
mod cases;
mod convert;
mod marks;
mod requests;
mod runs;
mod status;
pub mod transport;
mod work;

pub use advice::for_command_line;
pub use cases::{Assembler, Batcher, Part};
pub use convert::{FromWire, ToWire, required};
pub use status::error_from;

/// The largest message that a teacher may send with work or a roster: a sheet of a few million words.
pub const LARGE_MESSAGE_BYTES: usize = 32 * crate::model::MIB;

#[allow(clippy::large_enum_variant, clippy::doc_lazy_continuation)]
pub mod v1 {
    tonic::include_proto!("snapjudge.v1");
}

pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
