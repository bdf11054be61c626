//! Comparing answers and adding up scores. No I/O and no async.

mod compare;
mod score;
mod sheet;
mod upload;

pub use compare::compare_typed;
pub use score::score;
pub use sheet::{bind_sheet, mark_sheet};
pub use upload::{assign_points, judge_case};
