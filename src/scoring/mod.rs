//! Comparing answers, adding up scores and working out marks. No I/O and no async.

mod audit;
mod compare;
mod disclosure;
mod examples;
mod handing_in;
mod hints;
mod lateness;
mod ledger;
mod mark;
mod output;
mod policy;
mod remark;
mod rulings;
mod scheme;
mod score;
mod sheet;
mod statement;
mod term;
mod upload;

pub use audit::Auditor;
pub use compare::{Comparison, compare_output, compare_typed};
pub use disclosure::{Disclosure, Extension, Withheld};
pub use examples::departure;
pub use handing_in::{handing_in, languages, part_heading};
pub use hints::{Diagnosis, MistakeSearch, slip_of_form};
pub use lateness::seconds_late;
pub use ledger::{Ledger, Unread};
pub use output::{LINE_SENSITIVE, Matching};
pub use rulings::Rulings;
pub use scheme::{Scheme, check_rules, worth_of_a_case};
pub use score::{grading, max_score, score_if};
pub use sheet::{bind_sheet, carry_over, mark_sheet};
pub use statement::{LONGEST_SAMPLE, Section, file_names, own_file_names, own_statement, statement};
pub use term::TermTotals;
pub use upload::{assign_points, fault_of_any_case, groups_named, judge_case, place_of, unjudged};
