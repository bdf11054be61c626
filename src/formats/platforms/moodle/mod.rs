//! Moodle: the names in its downloads, and its offline grading worksheet.

mod names;
mod times;
mod worksheet;

pub(in crate::formats) use names::MoodleNames;
pub(in crate::formats) use times::WorksheetClock;
pub use worksheet::fill;
