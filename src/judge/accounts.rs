//! Tokens, and the records of the people who hold them.

use std::path::PathBuf;

use super::{Judge, blocking};
use crate::model::{Caller, Error, NewToken, Result, StudentId, Token, TokenId, random_hex};

fn new_secret() -> Result<String> {
    Ok(format!("sj_{}", random_hex(32)?))
}

/// A copy of the database, which is removed when this is dropped.
pub struct Snapshot(pub PathBuf);

impl Drop for Snapshot {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.0);
    }
}

impl Judge {
    pub async fn authenticate(&self, secret: Option<&str>) -> Result<Caller> {
        let refuse = |why: &str| Err(Error::Unauthenticated(why.into()));
        match secret {
            None if self.options.no_auth => Ok(Caller::default()),
            None => refuse(
                "this call needs a token; put yours in SNAPJUDGE_TOKEN (a teacher's is in teacher.token, in the daemon's data folder)",
            ),
            Some(secret) => match self.store.token_with(secret).await? {
                Some(Token { id, student, revoked: None, .. }) => Ok(Caller { token: Some(id), student }),
                Some(_) => refuse("that token has been revoked"),
                None => refuse("the daemon does not know that token"),
            },
        }
    }

    /// Sees that `teacher.token` holds a token that works, as after a restore or its revoking.
    pub(super) async fn ensure_teacher_token(&self) -> Result<()> {
        let folder = self.folder.clone();
        let _setup = blocking(move |_| folder.lock_setup()).await?;
        if let Some(secret) = self.folder.teacher_token()
            && self
                .store
                .token_with(&secret)
                .await?
                .is_some_and(|token| token.revoked.is_none() && token.student.is_none())
        {
            return Ok(());
        }
        let secret = new_secret()?;
        self.store.add_tokens(&[(None, secret.clone())], Some("teacher.token".into())).await?;
        self.folder.write_teacher_token(&secret)
    }

    /// One token for each holder, who is a student or, as `None`, a teacher.
    pub async fn create_tokens(
        &self,
        holders: Vec<Option<StudentId>>,
        label: Option<String>,
    ) -> Result<Vec<NewToken>> {
        let holders: Vec<_> =
            holders.into_iter().map(|holder| Ok((holder, new_secret()?))).collect::<Result<_>>()?;
        let tokens = self.store.add_tokens(&holders, label).await?;
        Ok(tokens.into_iter().zip(holders).map(|(token, (_, secret))| NewToken { token, secret }).collect())
    }

    pub async fn revoke_token(&self, id: TokenId) -> Result<Token> {
        let token = self.store.revoke_token(id).await?;
        self.ensure_teacher_token().await?;
        Ok(token)
    }

    pub async fn snapshot(&self) -> Result<Snapshot> {
        let scratch = self.folder.scratch(&self.owner.id);
        std::fs::create_dir_all(&scratch).map_err(|error| self.folder.failed(error))?;
        let snapshot = Snapshot(scratch.join(format!("{}.db", random_hex(6)?)));
        self.store.copy_to(&snapshot.0).await?;
        Ok(snapshot)
    }
}
