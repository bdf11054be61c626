//! Looking after the judge itself.

use super::{Note, StudentId};

/// One thing that `doctor` checked.
#[derive(Clone, Debug)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    /// False if the judge can do its job without it.
    pub required: bool,
    pub detail: Note,
}

impl Check {
    /// `found` is the detail either way.
    pub fn optional(name: &str, found: Result<String, String>) -> Self {
        Self {
            name: name.into(),
            ok: found.is_ok(),
            required: false,
            detail: found.unwrap_or_else(|cause| cause).into(),
        }
    }

    pub fn required(name: &str, found: Result<String, String>) -> Self {
        Self { required: true, ..Self::optional(name, found) }
    }

    pub fn required_with_advice(name: &str, found: Result<Note, Note>) -> Self {
        Self {
            name: name.into(),
            ok: found.is_ok(),
            required: true,
            detail: found.unwrap_or_else(|cause| cause),
        }
    }
}

/// What `forget` erased, or would erase.
#[derive(Clone, Debug)]
pub struct Forgotten {
    /// The ids that the student was stored under.
    pub students: Vec<StudentId>,
    pub submissions: i64,
    /// The submissions that they made for a group. Those are their partners' work too, and are kept under a partner.
    pub kept_for_groups: i64,
}

/// A language that the judge knows, whether or not its machine has the tools.
#[derive(Clone, Debug)]
pub struct NamedLanguage {
    pub name: String,
    pub title: String,
    pub extensions: Vec<String>,
}

/// A language that the judge's machine has.
#[derive(Clone, Debug)]
pub struct LanguageVersion {
    /// As `doctor` has it.
    pub name: String,
    /// With its standard, as in `C++17`.
    pub title: String,
    pub extension: String,
    /// As its compiler gives it.
    pub version: String,
}
