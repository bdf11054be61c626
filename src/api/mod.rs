//! The gRPC API's wire types, and their conversions. `client` and `server` share them.

mod cases;
mod convert;
mod requests;
mod status;

pub use cases::{Assembler, Batcher, Part};
pub use convert::{FromWire, ToWire, required};
pub use status::error_from;

#[allow(clippy::large_enum_variant, clippy::doc_lazy_continuation)]
pub mod v1 {
    tonic::include_proto!("snapjudge.v1");
}

pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
