//! Numbers and names that identify things.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::text::{is_unprintable, quote};
use super::{Error, NAME_BYTES, Result};

macro_rules! number {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

number!(
    /// Later runs have larger numbers.
    RunId
);
number!(
    /// It stays the same however often the work is graded.
    SubmissionId
);
number!(
    /// Names a token without giving away its secret.
    TokenId
);
number!(
    /// Names a member of staff.
    AccountId
);
number!(
    /// Names one match between a provider's user and a student or an account.
    IdentityId
);
number!(
    /// Names a learning platform.
    PlatformId
);
number!(
    /// Names a [`KnownAuthor`](super::KnownAuthor).
    AuthorId
);

number!(
    /// Names one list of students, which several assignments may share.
    RosterId
);

number!(
    /// It is never used again.
    CommentId
);

number!(
    /// Names a question or an announcement. It is never used again.
    ClarificationId
);

number!(
    /// Names a reusable comment of a rubric. It is never used again.
    RubricCommentId
);
number!(
    /// Each time that a draft is saved, it gets a larger id.
    DraftId
);

impl RunId {
    /// Stands for the grading of a dry run, which is newer than any that is stored.
    pub const UNSTORED: Self = Self(i64::MAX);
}

macro_rules! name {
    ($(#[$doc:meta])* $name:ident, $field:literal, $described:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(String);

        impl $name {
            pub fn new(text: impl Into<String>) -> Result<Self> {
                let text = text.into();
                check_name($field, $described, &text)?;
                Ok(Self(text))
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl From<$name> for String {
            fn from(name: $name) -> Self {
                name.0
            }
        }
    };
}

name!(
    /// Any printable text. `==` is exact, so only `identity` can say whether two are one student's.
    StudentId, "student", "a student id"
);
name!(
    /// Shared by all of a suite's versions.
    SuiteName, "suite", "a problem name"
);
name!(
    /// Any printable text, such as `2026/10A/week3`.
    AssignmentName, "assignment", "an assignment name"
);
name!(
    /// Any printable text, such as `2026/10A`.
    ClassName, "class", "a class name"
);

impl AssignmentName {
    /// `10A/week3` for `week3` in the class `10A`.
    pub fn in_class(class: &ClassName, short_name: &str) -> Result<Self> {
        Self::new(format!("{class}/{short_name}"))
    }

    /// `week3` for `10A/week3` in the class `10A`. It is `None` if the name does not begin with the class's.
    pub fn without_class(&self, class: &ClassName) -> Option<&str> {
        self.as_str().strip_prefix(class.as_str())?.strip_prefix('/')
    }
}

name!(
    /// Chosen by a client, so that sending a request twice stores it once.
    RequestId, "request_id", "a request id"
);

name!(
    /// One process among those that share a data folder.
    OwnerId, "owner", "an owner id"
);

/// From the system's secure source.
pub fn random_bytes(count: usize) -> Result<Vec<u8>> {
    let mut random = vec![0; count];
    getrandom::fill(&mut random).map_err(|error| Error::Internal(format!("no random numbers: {error}")))?;
    Ok(random)
}

pub fn random_hex(bytes: usize) -> Result<String> {
    random_bytes(bytes).map(hex::encode)
}

fn check_name(field: &'static str, described: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        Err(Error::invalid(field, format!("{described} cannot be empty")))
    } else if text.len() > NAME_BYTES {
        Err(Error::limit(format!("{described} of {} bytes is over the limit of {NAME_BYTES}", text.len())))
    } else if text.chars().any(is_unprintable) {
        Err(Error::invalid(field, format!("{described} must be printable, found {}", quote(text))))
    } else {
        Ok(())
    }
}

/// The name of one of the problems in `problems::ALL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProblemId(pub &'static str);

/// One of a problem's output words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Answer(pub &'static str);

/// Tells apart the languages of one `runner::languages::Languages`. It is never stored: a language's name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LanguageId {
    BuiltIn(&'static str),
    /// A teacher's own language, by its position in the table.
    Added(usize),
}

impl LanguageId {
    pub fn built_in_name(self) -> Option<&'static str> {
        match self {
            Self::BuiltIn(name) => Some(name),
            Self::Added(_) => None,
        }
    }
}

impl fmt::Display for ProblemId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The name of any problem, or an answer to one. That of a built-in problem takes no memory of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label(pub Cow<'static, str>);

impl std::ops::Deref for Label {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

macro_rules! labels {
    ($($type:ident),*) => { $(
        impl From<$type> for Label {
            fn from(built_in: $type) -> Self {
                Self(built_in.0.into())
            }
        }

        impl PartialEq<$type> for Label {
            fn eq(&self, built_in: &$type) -> bool {
                self.0 == built_in.0
            }
        }
    )* };
}

labels!(ProblemId, Answer);

/// A BLAKE3 hash, which stands for some content wherever that is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Digest(#[serde(with = "hex")] pub [u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }
}

/// Makes a [`Digest`] of several pieces, none of which can run into the next.
#[derive(Default)]
pub struct Digester(blake3::Hasher);

impl Digester {
    pub fn add(&mut self, piece: impl AsRef<[u8]>) -> &mut Self {
        let piece = piece.as_ref();
        self.0.update(&(piece.len() as u64).to_le_bytes()).update(piece);
        self
    }

    pub fn add_json(&mut self, piece: &impl serde::Serialize) -> &mut Self {
        self.add(serde_json::to_vec(piece).unwrap_or_default())
    }

    pub fn finish(&self) -> Digest {
        Digest(self.0.finalize().into())
    }
}
