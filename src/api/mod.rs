//! The gRPC API's wire types, and their conversions. `client` and `server` share them.

mod advice;
mod assignments;
mod cases;
mod convert;
mod history;
mod marks;
mod messages;
mod practice;
mod requests;
mod runs;
mod status;
pub mod transport;
mod values;
mod work;

pub use advice::for_command_line;
pub use cases::{Assembler, Batcher, StreamPart};
pub use convert::{FromWire, ToWire, required};
pub use practice::ConsoleReply;
pub use status::error_from;

/// The largest message that a teacher may send with work or a roster: a sheet of a few million words.
pub const LARGE_MESSAGE_BYTES: usize = 32 * crate::model::MIB;

#[allow(clippy::large_enum_variant, clippy::doc_lazy_continuation)]
pub mod v1 {
    tonic::include_proto!("snapjudge.v1");
}

pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// Raise this in a release that adds a field to a request. A daemon ignores the fields that it does not know, such as
/// `dry_run`, so the client refuses a daemon whose revision is lower than its own.
pub const REVISION: u32 = 2;

/// The daemon states its [`REVISION`] in this header when it answers a health check.
pub const REVISION_HEADER: &str = "snapjudge-api-revision";
