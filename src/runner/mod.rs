//! Compiles and runs students' programs. It knows no database and no answers, and reports only what
//! a program did.

mod benchmark;
mod build_cache;
mod builder;
mod checks;
mod compiler;
pub mod diagnostics;
mod dialect;
mod discovery;
mod harness;
mod header_cache;
mod interface;
mod isolation;
mod job_folder;
pub mod languages;
mod layout;
mod local;
mod program;
mod python;
mod script;
mod seeding;
mod shared_jvm;
mod toolchain;
mod tracing;
mod zeroing;

pub use self::interface::{
    Call, CompileError, Compiled, Conditions, EntryPoint, Executor, Harness, Instrumentation, JunitFiles,
    Program, ProgramOwner, PythonTests, RunAudience, Runner, Tracing,
};
pub use self::local::LocalRunner;
