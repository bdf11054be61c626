//! Canvas: the names in its downloads, and its gradebook export.

mod gradebook;
mod names;

pub use gradebook::{fill, mark_columns};
pub(in crate::formats) use gradebook::{is_export, is_points_row};
pub(in crate::formats) use names::{CanvasNames, first_name};
