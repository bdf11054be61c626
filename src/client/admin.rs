//! Calls to `AdminService`.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;

use bytes::Bytes;
use futures_util::{TryStreamExt, stream};

use super::{Client, LARGEST_PAGE, pages};
use crate::api::transport::{Method, decoded};
use crate::api::{FromWire, ToWire, error_from, required, v1};
use crate::model::{
    Check, Error, Forgotten, IssuedTokens, NamedLanguage, QueueStatus, Result, StudentId, TOKENS_A_CALL,
    Token, TokenHolder, TokenId, TokenRequest,
};

impl Client {
    pub async fn diagnose(&self) -> Result<Vec<Check>> {
        let reply = self.call(v1::DiagnoseRequest {}).await?;
        reply.checks.to_model()
    }

    pub async fn queue(&self) -> Result<QueueStatus> {
        self.call(v1::GetQueueRequest {}).await?.to_model()
    }

    pub async fn caller(&self) -> Result<TokenHolder> {
        self.call(v1::GetCallerRequest {}).await?.to_model()
    }

    pub async fn languages(&self) -> Result<Vec<NamedLanguage>> {
        self.call(v1::ListLanguagesRequest {}).await?.languages.to_model()
    }

    pub async fn create_sign_in_link(&self) -> Result<String> {
        let request = v1::CreateSignInLinkRequest {};
        Ok(self.call(request).await?.link)
    }

    /// Returns false if the judge cannot be reached.
    pub async fn is_waiting_for_lock(&self) -> bool {
        let status = self.ask(v1::GetStatusRequest::PATH, Bytes::new()).await.and_then(decoded);
        status.is_ok_and(|status: v1::GetStatusResponse| status.waiting_for_lock)
    }

    /// If the connection breaks and the request is sent again, it may leave a spare token whose secret nobody has.
    pub async fn create_tokens(&self, mut wanted: TokenRequest) -> Result<IssuedTokens> {
        let mut issued = IssuedTokens::default();
        loop {
            let later = wanted.students.split_off(wanted.students.len().min(TOKENS_A_CALL));
            let request: v1::CreateTokensRequest = wanted.clone().to_wire();
            let reply = self.call(request).await?;
            let IssuedTokens { tokens, had_tokens } = reply.to_model()?;
            issued.tokens.extend(tokens);
            issued.had_tokens.extend(had_tokens);
            if later.is_empty() {
                return Ok(issued);
            }
            wanted = TokenRequest { students: later, label: wanted.label, ..TokenRequest::default() };
        }
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let fetch = async |page_token| {
            let request = v1::ListTokensRequest { page_size: LARGEST_PAGE, page_token };
            let page = self.call(request).await?;
            Ok((page.tokens, page.next_page_token))
        };
        pages(fetch).try_concat().await
    }

    pub async fn revoke_token(&self, id: TokenId) -> Result<Token> {
        let request = v1::RevokeTokenRequest { id: id.0 };
        required("token", self.call(request).await?.token)
    }

    /// Fills `file`, which is at `path`. A judge on this machine writes it directly, and so needs no room of its own.
    pub async fn back_up(&self, mut file: &File, path: &Path) -> Result<()> {
        let failed = |error| {
            Error::Internal(format!("cannot write in {}: {error}", path.parent().unwrap_or(path).display()))
        };
        let whole_path = std::path::absolute(path).map_err(failed)?;
        let request =
            v1::BackupRequest { path: whole_path.to_str().filter(|_| self.is_local).map(String::from) };
        let copy = async || {
            file.set_len(0).and_then(|()| file.rewind()).map_err(failed)?;
            let mut pieces = self.exchange(stream::iter([request.clone()])).await?;
            while let Some(piece) = pieces.message().await.map_err(error_from)? {
                file.write_all(&piece.data).map_err(failed)?;
            }
            Ok(())
        };
        self.retrying(copy).await
    }

    pub async fn forget(&self, student: &StudentId, dry_run: bool) -> Result<Forgotten> {
        let request = v1::ForgetStudentRequest { student: student.to_string(), dry_run };
        self.call(request).await?.to_model()
    }
}
