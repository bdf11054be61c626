//! Compiles and runs a package's tools: its checker, validators, solution and generator. Each has its own sandbox.

mod call_run;
mod compiler;
mod file_run;
mod runner;

pub use self::call_run::{CallResult, make_call};
pub use self::compiler::ToolCompiler;
pub use self::file_run::{FileRun, can_be_typed, conversation_in};
pub use self::runner::{ToolRunner, how_it_ended, tool_message};
