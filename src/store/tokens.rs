//! Tokens, which are kept only as hashes.

use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::columns::{self, Time};
use super::writer::Db;
use super::{Store, assignments};
use crate::model::{Error, Result, StudentId, Token, TokenId};

/// A secret is 256 random bits, so a plain hash is as good as a slow one.
fn hash(secret: &str) -> Vec<u8> {
    blake3::hash(secret.as_bytes()).as_bytes().into()
}

fn token_from(row: SqliteRow) -> sqlx::Result<Token> {
    Ok(Token {
        id: row.try_get("id")?,
        student: row.try_get("student")?,
        label: row.try_get("label")?,
        created: columns::time(&row, "created")?,
        revoked: columns::optional_time(&row, "revoked")?,
    })
}

impl Store {
    /// It may be revoked.
    pub async fn token_with(&self, secret: &str) -> Result<Option<Token>> {
        let query = sqlx::query("SELECT * FROM tokens WHERE hash = ?");
        Ok(query.bind(hash(secret)).try_map(token_from).fetch_optional(&self.readers).await?)
    }

    /// Each is a student, or `None` for a teacher, with a secret.
    pub async fn add_tokens(
        &self,
        holders: &[(Option<StudentId>, String)],
        label: Option<String>,
    ) -> Result<Vec<Token>> {
        let hashed: Vec<_> =
            holders.iter().map(|(student, secret)| (student.clone(), hash(secret))).collect();
        let work = move |mut db: Db| async move {
            let mut tokens = Vec::new();
            for (student, hash) in hashed {
                if let Some(student) = &student {
                    assignments::ensure_student(&mut db, student, None).await?;
                }
                let query = sqlx::query(
                    "INSERT INTO tokens (hash, student, label, created) VALUES (?, ?, ?, ?) RETURNING *",
                );
                tokens.extend(
                    query
                        .bind(hash)
                        .bind(student)
                        .bind(&label)
                        .bind(Time::now())
                        .try_map(token_from)
                        .fetch_all(&mut *db)
                        .await?,
                );
            }
            Ok(tokens)
        };
        self.writer.write(work).await
    }

    pub async fn tokens(&self, after: TokenId, most: i64) -> Result<Vec<Token>> {
        let query = sqlx::query("SELECT * FROM tokens WHERE id > ? ORDER BY id LIMIT ?");
        Ok(query.bind(after).bind(most).try_map(token_from).fetch_all(&self.readers).await?)
    }

    pub async fn revoke_token(&self, id: TokenId) -> Result<Token> {
        let work = move |mut db: Db| async move {
            let query =
                sqlx::query("UPDATE tokens SET revoked = coalesce(revoked, ?) WHERE id = ? RETURNING *");
            let revoked =
                query.bind(Time::now()).bind(id).try_map(token_from).fetch_all(&mut *db).await?.pop();
            revoked.ok_or_else(|| {
                Error::NotFound(format!("there is no token {id}; `snapjudge token list` lists them"))
            })
        };
        self.writer.write(work).await
    }
}
