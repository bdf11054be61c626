//! Runs a program on one test and judges the result. Grading, tries and searches all use [`run_case`].
//!
//! A test goes through three steps. `prepare` makes a [`Test`] from a suite or from a student's input, `test` runs
//! it and gives an execution, and the execution is then checked. Each kind of test has a file of its own.

mod call;
mod checker;
pub mod file;
mod interactive;
mod judgement;
mod junit_test;
pub mod prepare;
mod python_test;
mod run;
mod symptoms;
mod test;
mod unit_report;
mod word;

pub use self::judgement::{Judgement, NearMiss, PassDetails};
pub use self::run::{CaseRun, InputOrder, RunOptions, run_case, run_once, run_together, run_unchecked};
pub use self::symptoms::Symptoms;
pub use self::test::Test;
pub use self::unit_report::UnitTest;
