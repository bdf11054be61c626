//! One file a command. Each has its flags and a `run`.

pub mod assignment;
pub mod audit;
pub mod backup;
pub mod class;
pub mod comment;
pub mod completions;
pub mod doctor;
pub mod forget;
pub mod generate;
pub mod grade;
pub mod gradebook;
pub mod history;
pub mod mark;
pub mod regrade;
pub mod report;
pub mod serve;
pub mod show;
pub mod solve;
pub mod sources;
pub mod statement;
pub mod student;
pub mod suite;
pub mod token;
pub mod try_program;
pub mod upload;
