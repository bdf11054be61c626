//! What a student may read, in types that hold nothing else.

pub(super) mod news;
pub(super) mod overview;
pub(super) mod permissions;
mod reading;
pub(super) mod standing;
pub(super) mod view;
