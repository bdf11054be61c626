//! Comparing answers, adding up scores and working out marks. No I/O and no async.

mod audit;
mod compare;
mod hints;
mod marks;
mod roster;
mod score;
mod sheet;
mod statement;
mod upload;

pub use audit::Audited;
pub use compare::{Comparison, compare_output, compare_typed};
pub use hints::{Diagnosis, diagnose};
pub use marks::{Ledger, Terms};
pub use roster::Roster;
pub use score::{max_score, score};
pub use sheet::{bind_sheet, carry_over, mark_sheet};
pub use statement::{LONGEST_SAMPLE, file_names, statement};
pub use upload::{assign_points, judge_case};
