//! Teachers' own problems: all that a folder or a package holds beside its cases, which `suites` reads.

mod cms;
mod code_tests;
mod dmoj;
mod exercism;
mod export;
pub mod export_folder;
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

pub use export::{PackageExport, export, is_a_script};
pub use export_folder::ExportedFile;
pub use pictures::is_a_picture;
pub use read::read;
pub use template::{TemplateKind, template};
pub use transfer::{PackageWriter, ProblemInbox, ProblemOutbox};
