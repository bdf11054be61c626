//! Students' work as teachers have it: one file, a folder, a platform's download or a table.

mod added_files;
mod by_part;
mod case_names;
pub(super) mod class;
mod code;
mod parsed_work;
mod program;
mod reading;
mod sheet;
mod student_files;
mod table;
mod unopened;
mod uploads;

pub use added_files::{EnlargedDraft, add_to_draft};
pub use by_part::Parts;
pub use case_names::CaseNames;
pub use class::needs_case_names;
pub use code::{read_code, read_starter};
pub use parsed_work::{HandInSummary, ParsedWork, UnattributedFiles};
pub use student_files::PartContents;
pub use uploads::{Wanted, read_typed, read_uploads};
