//! Looking after the judge itself.

use jiff::Timestamp;

use super::{StudentId, TokenId};

/// One thing that `doctor` checked.
#[derive(Clone, Debug)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    /// False if the judge can do its job without it.
    pub required: bool,
    pub detail: String,
}

impl Check {
    /// `found` is the detail either way.
    pub fn optional(name: &str, found: Result<String, String>) -> Self {
        Self {
            name: name.into(),
            ok: found.is_ok(),
            required: false,
            detail: found.unwrap_or_else(|cause| cause),
        }
    }

    pub fn required(name: &str, found: Result<String, String>) -> Self {
        Self { required: true, ..Self::optional(name, found) }
    }
}

/// The right to call the judge. Its secret is never kept.
#[derive(Clone, Debug)]
pub struct Token {
    pub id: TokenId,
    /// `None` for a teacher.
    pub student: Option<StudentId>,
    pub label: Option<String>,
    pub created: Timestamp,
    pub revoked: Option<Timestamp>,
}

/// A token as it is handed out, once.
#[derive(Clone)]
pub struct NewToken {
    pub token: Token,
    pub secret: String,
}

/// Whose a token is, as its holder is told.
#[derive(Clone, Debug)]
pub struct TokenHolder {
    /// `None` on a daemon that asks for no token.
    pub token: Option<TokenId>,
    /// `None` for a teacher.
    pub student: Option<StudentId>,
}

/// What `forget` erased, or would erase.
#[derive(Clone, Debug)]
pub struct Forgotten {
    /// The ids that the student was stored under.
    pub students: Vec<StudentId>,
    pub submissions: i64,
}
