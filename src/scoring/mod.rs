//! Comparing answers, adding up scores and working out marks. No I/O and no async.

mod audit;
mod calls;
mod compare;
mod disclosure;
mod examples;
mod grid;
mod hints;
mod late_days;
mod lateness;
mod ledger;
mod mark;
mod output;
mod own_times;
mod policy;
pub mod prompts;
mod remark;
pub mod rubric;
mod rulings;
mod scheme;
mod score;
mod scoreboard;
mod sheet;
mod statement;
mod student_record;
mod term;
mod term_progress;
mod upload;

pub use audit::Auditor;
pub use calls::MadeCall;
pub use compare::{Comparison, compare_output, compare_typed};
pub use disclosure::{Disclosure, TryFeedback};
pub use examples::departure;
pub use grid::RunSummaries;
pub use hints::{Diagnosis, MistakeSearch, format_error};
pub use late_days::{LateDaysSpent, spending_order};
pub use lateness::{attempt_lateness, seconds_late};
pub use ledger::Ledger;
pub use output::{BYTE_ORDER_MARK, Difference, Matching};
pub use own_times::{end_as_typed, extensions, later, own_times};
pub use rulings::Rulings;
pub use scheme::{Scheme, check_rules, worth_of_a_case};
pub use score::{best_constant_score, grading, max_score};
pub use scoreboard::{ContestFacts, Viewer, aliases, first_freeze};
pub use sheet::{bind_sheet, carry_over, mark_sheet};
pub use statement::{
    LONGEST_SAMPLE, ProblemText, Sample, Section, file_names, handing_in, languages, own_file_names,
    part_heading, statement,
};
pub use student_record::Unread;
pub use term::TermTotals;
pub use term_progress::ProgressTotals;
pub use upload::{assign_points, fault_of_any_case, groups_named, judge_case, place_of, unjudged};
