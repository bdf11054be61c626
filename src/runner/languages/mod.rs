//! The languages, as data: those that are built in, and a teacher's changes and additions to them.

mod built_in;
mod language;
mod settings;
mod settings_file;
mod table;

pub use self::built_in::{CPP_FLAGS, PYPY, QUICK_LINKER};
pub use self::language::{Language, has_extension, release_of};
pub use self::settings_file::SettingsFile;
pub use self::table::Languages;
pub use crate::source::language_ids::{C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};
