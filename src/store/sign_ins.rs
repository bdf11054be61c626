//! Sign-in codes, and the browsers that are signed in. Both are kept only as hashes.

use std::collections::HashMap;

use jiff::Timestamp;

use super::columns::{Time, json_rows};
use super::tokens::hash;
use super::{Db, Tx};
use crate::model::{Result, RosterId, SignInCode, StudentId, TokenId};

/// So many browsers may be signed in with one code or token. The oldest makes room for another.
const MOST_SIGN_INS: i64 = 500;

/// What somebody signed in with.
#[derive(Clone)]
pub enum Credential {
    /// Its number, and whose it is.
    Code(i64, StudentId),
    Token(TokenId),
}

impl Db {
    pub async fn code(&mut self, code: &SignInCode) -> Result<Option<Credential>> {
        let query = sqlx::query_as("SELECT id, student FROM codes WHERE hash = ?");
        let found = query.bind(hash(&code.to_string())).fetch_optional(self.sql()).await?;
        Ok(found.map(|(id, student)| Credential::Code(id, student)))
    }

    /// Whether any of these students has a code.
    pub async fn has_code(&mut self, students: &[StudentId]) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM codes WHERE student IN (SELECT value FROM json_each(?))");
        let query = query.bind(json_rows(students.iter().map(StudentId::as_str)));
        Ok(query.fetch_optional(self.sql()).await?.is_some())
    }

    pub async fn code_dates(&mut self, roster: RosterId) -> Result<HashMap<StudentId, Timestamp>> {
        let query = sqlx::query_as(
            "SELECT student, codes.created FROM members JOIN codes USING (student) WHERE roster = ?",
        );
        let rows: Vec<(StudentId, Time)> = query.bind(roster).fetch_all(self.sql()).await?;
        Ok(rows.into_iter().map(|(student, Time(created))| (student, created)).collect())
    }

    /// `None` if it has expired, or there is none. A token that it gives may be revoked.
    pub async fn sign_in(&mut self, secret: &str, now: Timestamp) -> Result<Option<Credential>> {
        let query = sqlx::query_as(
            "SELECT code, student, token FROM sign_ins LEFT JOIN codes ON codes.id = code
             WHERE sign_ins.hash = ? AND expires > ?",
        );
        Ok(match query.bind(hash(secret)).bind(Time(now)).fetch_optional(self.sql()).await? {
            Some((Some(code), Some(student), None)) => Some(Credential::Code(code, student)),
            Some((_, _, token)) => token.map(Credential::Token),
            None => None,
        })
    }
}

impl Tx {
    /// Their sign-ins go with them.
    pub async fn remove_codes(&mut self, students: &[StudentId]) -> Result<()> {
        let query = sqlx::query("DELETE FROM codes WHERE student IN (SELECT value FROM json_each(?))");
        query.bind(json_rows(students.iter().map(StudentId::as_str))).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn add_code(&mut self, student: &StudentId, code: &SignInCode) -> Result<()> {
        let query = sqlx::query("INSERT INTO codes (hash, student, created) VALUES (?, ?, ?)");
        query.bind(hash(&code.to_string())).bind(student).bind(Time(self.now())).execute(self.sql()).await?;
        Ok(())
    }

    /// Also clears away those that have expired.
    pub async fn add_sign_in(&mut self, secret: &str, with: &Credential, expires: Timestamp) -> Result<()> {
        let (code, token) = match with {
            Credential::Code(code, _) => (Some(*code), None),
            Credential::Token(token) => (None, Some(*token)),
        };
        let query = sqlx::query(
            "DELETE FROM sign_ins WHERE expires <= ?4;
             DELETE FROM sign_ins WHERE hash IN (
                 SELECT hash FROM sign_ins WHERE code = ?2 OR token = ?3 ORDER BY created DESC LIMIT -1 OFFSET ?6 - 1);
             INSERT INTO sign_ins VALUES (?1, ?2, ?3, ?4, ?5)",
        );
        let query =
            query.bind(hash(secret)).bind(code).bind(token).bind(Time(self.now())).bind(Time(expires));
        query.bind(MOST_SIGN_INS).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn remove_sign_in(&mut self, secret: &str) -> Result<()> {
        sqlx::query("DELETE FROM sign_ins WHERE hash = ?").bind(hash(secret)).execute(self.sql()).await?;
        Ok(())
    }
}
