//! One file a command. Each has its flags and a `run`.

pub mod completions;
pub mod generate;
pub mod grade;
pub mod history;
pub mod serve;
pub mod show;
pub mod solve;
pub mod suite;
pub mod upload;
