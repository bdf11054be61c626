//! Teachers' own problems: all that a folder or a package holds beside its cases, which `suites` reads.

mod cms;
mod dmoj;
mod export;
mod from_latex;
mod kattis;
mod polygon;
mod reader;
mod statement;
mod submissions;
mod template;
mod to_latex;
mod tools;
mod transfer;

pub use export::{Body, Export, export, is_a_script};
pub use reader::read;
pub use template::template;
pub use transfer::{Inbox, Outbox, PackageWriter};
