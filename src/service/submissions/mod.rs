//! Students' work: taking it in, grading it again, and commenting on it.

mod checked_work;
mod comments;
mod drafts;
mod extensions;
mod hunts;
mod import;
mod importer;
pub(super) mod intake;
mod left_out;
mod regrade;
mod similar;
mod student_submit;
mod submit;
pub(super) mod time_out;
pub(super) mod ungraded;
mod uploads;
mod watching;
