//! Tokens, with which staff and students call the API.

use jiff::Timestamp;

use super::{AccountId, ClassName, StaffRole, StudentId, TokenId};

/// The right to call the judge. Its secret is never kept.
#[derive(Clone, Debug)]
pub struct Token {
    pub id: TokenId,
    pub role: Role,
    /// Present only for a student.
    pub student: Option<StudentId>,
    /// Present only for staff.
    pub account: Option<AccountId>,
    pub is_an_administrator: bool,
    /// The teacher who made a student's token. It opens only that teacher's classes.
    pub issued_by: Option<AccountId>,
    /// Empty for a student and for an administrator.
    pub classes: Vec<ClassName>,
    /// The sections that an assistant marks. If there are none, they mark all of their classes.
    pub sections: Vec<String>,
    pub label: Option<String>,
    pub created: Timestamp,
    pub revoked: Option<Timestamp>,
}

/// What the holder of a token is. An administrator counts as a teacher here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Teacher,
    Assistant,
    Student,
}

/// Tokens that are asked for. They are made in the order of these fields.
#[derive(Clone, Debug, Default)]
pub struct TokenRequest {
    /// One for each.
    pub students: Vec<StudentId>,
    pub teacher: bool,
    /// The classes of that teacher. With none, they are an administrator.
    pub teacher_of: Vec<ClassName>,
    /// If there are any, one for an assistant of them all.
    pub assistant_of: Vec<ClassName>,
    /// If there are any, that assistant marks only the students of these sections.
    pub sections: Vec<String>,
    pub label: Option<String>,
}

/// What came of a [`TokenRequest`].
#[derive(Clone, Default)]
pub struct IssuedTokens {
    pub tokens: Vec<NewToken>,
    /// The students who had a token that works already. It still does.
    pub had_tokens: Vec<StudentId>,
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
    /// `None` on a daemon that asks for no token, and for anybody who signed in without one.
    pub token: Option<TokenId>,
    /// `None` for staff.
    pub student: Option<StudentId>,
    /// `None` for a student, and on a daemon that asks for no token.
    pub account: Option<AccountId>,
    /// `None` for a student.
    pub role: Option<StaffRole>,
    /// Empty for a student and for an administrator.
    pub classes: Vec<ClassName>,
}
