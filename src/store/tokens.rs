//! Tokens, which are kept only as hashes.

use sqlx::FromRow;

use super::columns::Time;
use super::{Db, Tx};
use crate::model::{Digest, Error, Result, StudentId, Token, TokenId};

/// A secret is 256 random bits, so a plain hash is as good as a slow one.
fn hash(secret: &str) -> Digest {
    Digest(blake3::hash(secret.as_bytes()).into())
}

/// A row of `tokens`, without its hash.
#[derive(FromRow)]
struct TokenRow {
    id: TokenId,
    student: Option<StudentId>,
    label: Option<String>,
    created: Time,
    revoked: Option<Time>,
}

impl From<TokenRow> for Token {
    fn from(TokenRow { id, student, label, created, revoked }: TokenRow) -> Self {
        Self { id, student, label, created: created.0, revoked: revoked.map(|time| time.0) }
    }
}

impl Db {
    /// It may be revoked.
    pub async fn token_with(&mut self, secret: &str) -> Result<Option<Token>> {
        let query = sqlx::query_as::<_, TokenRow>("SELECT * FROM tokens WHERE hash = ?");
        Ok(query.bind(hash(secret)).fetch_optional(self.sql()).await?.map(Into::into))
    }

    pub async fn tokens(&mut self, after: TokenId, most: i64) -> Result<Vec<Token>> {
        let query = sqlx::query_as::<_, TokenRow>("SELECT * FROM tokens WHERE id > ? ORDER BY id LIMIT ?");
        Ok(query.bind(after).bind(most).fetch_all(self.sql()).await?.into_iter().map(Into::into).collect())
    }
}

impl Tx {
    /// With no student, it is a teacher's.
    pub async fn add_token(
        &mut self,
        student: Option<&StudentId>,
        secret: &str,
        label: Option<&str>,
    ) -> Result<Token> {
        let query = sqlx::query_as::<_, TokenRow>(
            "INSERT INTO tokens (hash, student, label, created) VALUES (?, ?, ?, ?) RETURNING *",
        );
        Ok(query
            .bind(hash(secret))
            .bind(student)
            .bind(label)
            .bind(Time::now())
            .fetch_one(self.sql())
            .await?
            .into())
    }

    pub async fn revoke_token(&mut self, id: TokenId) -> Result<Token> {
        let query = sqlx::query_as::<_, TokenRow>(
            "UPDATE tokens SET revoked = coalesce(revoked, ?) WHERE id = ? RETURNING *",
        );
        let revoked = query.bind(Time::now()).bind(id).fetch_optional(self.sql()).await?;
        let unknown =
            || Error::NotFound(format!("there is no token {id}; `snapjudge token list` lists them"));
        revoked.map(Into::into).ok_or_else(unknown)
    }
}
