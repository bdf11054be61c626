//! `AdminService`.

use std::io::Read;

use tonic::{Request, Response};

use super::paging::Page;
use super::{Api, Outgoing, Pass, Reply, while_wanted};
use crate::api::{FromWire, ToWire, v1};
use crate::judge::blocking;
use crate::model::{Error, Limit, PIECE_BYTES, StudentId, TokenId};

/// So that the reply fits a message.
const TOKENS_A_CALL: usize = 2000;

#[tonic::async_trait]
impl v1::admin_service_server::AdminService for Api {
    type BackupStream = Outgoing<v1::BackupResponse>;

    async fn diagnose(&self, _request: Request<v1::DiagnoseRequest>) -> Reply<v1::DiagnoseResponse> {
        Ok(Response::new(v1::DiagnoseResponse { checks: self.0.diagnose().await.to_wire() }))
    }

    async fn get_caller(&self, request: Request<v1::GetCallerRequest>) -> Reply<v1::GetCallerResponse> {
        Ok(Response::new(Pass::of(&request)?.caller.to_wire()))
    }

    async fn create_tokens(
        &self,
        request: Request<v1::CreateTokensRequest>,
    ) -> Reply<v1::CreateTokensResponse> {
        let v1::CreateTokensRequest { students, teacher, label } = request.into_inner();
        if students.len() > TOKENS_A_CALL {
            return Err(Error::Limit(format!(
                "the number of tokens is over the limit of {TOKENS_A_CALL} at a time"
            ))
            .into());
        }
        self.0.limits.check(Limit::NameBytes, label.as_ref().map_or(0, String::len), "the label")?;
        let students: Vec<StudentId> = students.to_model()?;
        for student in &students {
            self.0.limits.check(Limit::NameBytes, student.as_str().len(), "a name")?;
        }
        let holders = students.into_iter().map(Some).chain(teacher.then_some(None)).collect();
        Ok(Response::new(v1::CreateTokensResponse {
            tokens: self.0.create_tokens(holders, label).await?.to_wire(),
        }))
    }

    async fn list_tokens(&self, request: Request<v1::ListTokensRequest>) -> Reply<v1::ListTokensResponse> {
        let request = request.into_inner();
        let page = Page::new(request.page_size, &request.page_token, "tokens")?;
        let found = self.0.store.tokens(TokenId(page.after.unwrap_or(0)), page.fetch()).await?;
        let (tokens, next_page_token) = page.finish(found.to_wire(), |token: &v1::Token| token.id);
        Ok(Response::new(v1::ListTokensResponse { tokens, next_page_token }))
    }

    async fn revoke_token(&self, request: Request<v1::RevokeTokenRequest>) -> Reply<v1::RevokeTokenResponse> {
        let token = self.0.revoke_token(TokenId(request.into_inner().id)).await?;
        Ok(Response::new(v1::RevokeTokenResponse { token: Some(token.to_wire()) }))
    }

    async fn backup(&self, _request: Request<v1::BackupRequest>) -> Reply<Self::BackupStream> {
        self.stream(|judge, outbox| async move {
            let failed = |error| Error::Internal(format!("cannot read the copy: {error}"));
            let send_copy = async {
                let snapshot = judge.snapshot().await?;
                let file = std::sync::Arc::new(std::fs::File::open(&snapshot.0).map_err(failed)?);
                loop {
                    let (file, mut data) = (file.clone(), Vec::new());
                    let data = blocking(move |_| {
                        (&*file).take(PIECE_BYTES as u64).read_to_end(&mut data).map(|_| data).map_err(failed)
                    })
                    .await?;
                    if data.is_empty() {
                        return Ok(());
                    }
                    outbox.send(v1::BackupResponse { data: data.into() }).await?;
                }
            };
            while_wanted(&judge, &outbox, send_copy).await
        })
    }

    async fn forget_student(
        &self,
        request: Request<v1::ForgetStudentRequest>,
    ) -> Reply<v1::ForgetStudentResponse> {
        let v1::ForgetStudentRequest { student, dry_run } = request.into_inner();
        let submissions = self.0.store.forget(student.to_model()?, dry_run).await?;
        Ok(Response::new(v1::ForgetStudentResponse { submissions }))
    }
}
