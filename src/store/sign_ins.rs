//! Sign-in codes, and the browsers that are signed in. Both are kept only as hashes.

use std::collections::HashMap;

use jiff::Timestamp;
use sqlx::AssertSqlSafe;

use super::columns::{Time, names_from_json, student_list};
use super::tokens::hash;
use super::{Db, Tx};
use crate::model::{AccountId, ClassName, IdentityId, Result, SignInCode, StudentId, TokenId, platform};

/// The most browsers that may be signed in with one credential. Beyond that, the oldest is signed out.
const MOST_SIGN_INS: i64 = 500;

/// Selects the classes that the teacher who issued a row of `codes` or `tokens` has now.
const CLASSES_OF_ITS_ISSUER: &str =
    "SELECT class FROM class_staff WHERE account = issued_by AND role = 'teacher'";

/// What somebody signed in with.
#[derive(Clone, Copy)]
pub enum Credential {
    Code(i64),
    Token(TokenId),
    Identity(IdentityId),
}

/// Whose a credential is.
pub enum CredentialHolder {
    Staff(AccountId),
    /// With the only classes that it opens, or `None` if it opens all that is theirs.
    Student(StudentId, Option<Vec<ClassName>>),
}

fn opens_the_class(parameter: &str) -> String {
    format!("(issued_by IS NULL OR codes.class = {parameter} OR {parameter} IN ({CLASSES_OF_ITS_ISSUER}))")
}

/// Like the next two queries, this selects an account, a student, and a JSON list of the classes that the credential
/// opens. The list is NULL if it opens all of the student's classes.
fn holder_of_code() -> String {
    format!(
        "SELECT NULL, student, iif(issued_by IS NULL, NULL, (SELECT json_group_array(class) FROM (
             {CLASSES_OF_ITS_ISSUER} UNION SELECT codes.class WHERE codes.class IS NOT NULL)))
         FROM codes WHERE id = ?"
    )
}

fn holder_of_token() -> String {
    format!(
        "SELECT account, student,
                iif(issued_by IS NULL, NULL, (SELECT json_group_array(class) FROM ({CLASSES_OF_ITS_ISSUER})))
         FROM tokens WHERE id = ? AND revoked IS NULL"
    )
}

/// A class that lists the student's address opens at once, without waiting for their next sign-in to match it.
fn holder_of_identity() -> String {
    format!(
        "WITH matches AS (
             SELECT same.* FROM identities AS own JOIN identities AS same USING (issuer, subject, student) WHERE own.id = ?1)
         SELECT account, student, iif((SELECT max(opens_every_class) FROM matches), NULL, (
             SELECT json_group_array(class) FROM (
                 SELECT class FROM matches WHERE class IS NOT NULL
                 UNION SELECT classes.name FROM matches
                       JOIN aliases ON (aliases.student, folded) = (matches.student, address)
                       JOIN classes USING (roster)
                       WHERE aliases.platform IN ('{}') AND NOT EXISTS (
                           SELECT 1 FROM identities AS other WHERE other.subject != matches.subject
                           AND (other.student, other.issuer, other.class) = (matches.student, matches.issuer, classes.name)))))
         FROM identities WHERE id = ?1",
        platform::ADDRESSES.join("', '")
    )
}

impl Db {
    pub async fn code(&mut self, code: &SignInCode) -> Result<Option<Credential>> {
        let query = sqlx::query_scalar("SELECT id FROM codes WHERE hash = ?");
        Ok(query.bind(hash(&code.to_string())).fetch_optional(self.sql()).await?.map(Credential::Code))
    }

    /// `None` if the credential has been revoked or replaced, or belongs to nobody.
    pub async fn credential_holder(&mut self, credential: Credential) -> Result<Option<CredentialHolder>> {
        let (id, sql) = match credential {
            Credential::Code(id) => (id, holder_of_code()),
            Credential::Token(TokenId(id)) => (id, holder_of_token()),
            Credential::Identity(IdentityId(id)) => (id, holder_of_identity()),
        };
        let found: Option<(Option<AccountId>, Option<StudentId>, Option<String>)> =
            sqlx::query_as(AssertSqlSafe(sql)).bind(id).fetch_optional(self.sql()).await?;
        Ok(match found {
            Some((Some(account), None, _)) => Some(CredentialHolder::Staff(account)),
            Some((None, Some(student), classes)) => {
                let classes = classes.map(|names| names_from_json(&names, ClassName::new)).transpose()?;
                Some(CredentialHolder::Student(student, classes))
            }
            _ => None,
        })
    }

    /// Whether any of these students has a code that opens the class.
    pub async fn has_code(&mut self, students: &[StudentId], class: &ClassName) -> Result<bool> {
        let query = sqlx::query(AssertSqlSafe(format!(
            "SELECT 1 FROM codes WHERE student IN (SELECT value FROM json_each(?1)) AND {}",
            opens_the_class("?2")
        )));
        let query = query.bind(student_list(students)).bind(class);
        Ok(query.fetch_optional(self.sql()).await?.is_some())
    }

    /// When each student of a class was given the newest code that opens it.
    pub async fn code_dates(&mut self, class: &ClassName) -> Result<HashMap<StudentId, Timestamp>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT student, codes.created FROM classes JOIN members USING (roster) JOIN codes USING (student)
             WHERE classes.name = ?1 AND {} ORDER BY codes.id",
            opens_the_class("?1")
        )));
        let rows: Vec<(StudentId, Time)> = query.bind(class).fetch_all(self.sql()).await?;
        Ok(rows.into_iter().map(|(student, Time(created))| (student, created)).collect())
    }

    /// `None` if it has expired, or there is none. A token that it gives may be revoked.
    pub async fn sign_in(&mut self, secret: &str, now: Timestamp) -> Result<Option<Credential>> {
        let query =
            sqlx::query_as("SELECT code, token, identity FROM sign_ins WHERE hash = ? AND expires > ?");
        let found: Option<(Option<i64>, Option<TokenId>, Option<IdentityId>)> =
            query.bind(hash(secret)).bind(Time(now)).fetch_optional(self.sql()).await?;
        Ok(found.and_then(|(code, token, identity)| {
            code.map(Credential::Code).or(token.map(Credential::Token)).or(identity.map(Credential::Identity))
        }))
    }
}

impl Tx {
    /// Their sign-ins go with them.
    pub async fn remove_codes(&mut self, students: &[StudentId]) -> Result<()> {
        let query = sqlx::query("DELETE FROM codes WHERE student IN (SELECT value FROM json_each(?))");
        query.bind(student_list(students)).execute(self.sql()).await?;
        Ok(())
    }

    /// The same, but only for the codes that `teacher` issued, and those that any teacher printed for this class.
    pub async fn remove_teachers_codes(
        &mut self,
        students: &[StudentId],
        class: &ClassName,
        teacher: Option<AccountId>,
    ) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM codes WHERE student IN (SELECT value FROM json_each(?)) AND issued_by IS NOT NULL AND (class = ? OR issued_by = ?)",
        );
        query.bind(student_list(students)).bind(class).bind(teacher).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn add_code(
        &mut self,
        student: &StudentId,
        code: &SignInCode,
        class: &ClassName,
        issued_by: Option<AccountId>,
    ) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO codes (hash, student, class, issued_by, created) VALUES (?, ?, ?, ?, ?)",
        );
        let query = query.bind(hash(&code.to_string())).bind(student).bind(class).bind(issued_by);
        query.bind(Time(self.now())).execute(self.sql()).await?;
        Ok(())
    }

    /// Also clears away those that have expired.
    pub async fn add_sign_in(&mut self, secret: &str, with: Credential, expires: Timestamp) -> Result<()> {
        let (code, token, identity) = match with {
            Credential::Code(code) => (Some(code), None, None),
            Credential::Token(token) => (None, Some(token), None),
            Credential::Identity(identity) => (None, None, Some(identity)),
        };
        let query = sqlx::query(
            "DELETE FROM sign_ins WHERE expires <= ?5;
             DELETE FROM sign_ins WHERE hash IN (
                 SELECT hash FROM sign_ins WHERE code = ?2 OR token = ?3 OR identity = ?4
                 ORDER BY created DESC LIMIT -1 OFFSET ?7 - 1);
             INSERT INTO sign_ins VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        );
        let query = query.bind(hash(secret)).bind(code).bind(token).bind(identity);
        query.bind(Time(self.now())).bind(Time(expires)).bind(MOST_SIGN_INS).execute(self.sql()).await?;
        Ok(())
    }

    pub async fn remove_sign_in(&mut self, secret: &str) -> Result<()> {
        sqlx::query("DELETE FROM sign_ins WHERE hash = ?").bind(hash(secret)).execute(self.sql()).await?;
        Ok(())
    }
}
