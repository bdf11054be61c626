//! Teachers' own problems: all that a folder or a package holds beside its cases, which `suites` reads.

mod cms;
mod dmoj;
mod export;
mod folder;
mod from_latex;
mod hidden_latex;
mod kattis;
mod latex_cursor;
mod pictures;
mod polygon;
mod read;
mod reader;
mod statement;
mod submissions;
mod template;
mod testlib;
mod to_latex;
mod tools;
mod transfer;

pub use export::{ExportedFile, PackageExport, export, is_a_script};
pub use read::read;
pub use template::template;
pub use transfer::{PackageWriter, ProblemInbox, ProblemOutbox};
