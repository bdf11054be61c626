//! Calls to `AdminService`.

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};

use super::{Client, LARGEST_PAGE, pages, replies};
use crate::api::v1::admin_service_client::AdminServiceClient as Service;
use crate::api::{FromWire, ToWire, required, v1};
use crate::model::{Caller, Check, NewToken, Result, StudentId, Token, TokenId};

impl Client {
    fn admin(&self) -> Service<super::Channel> {
        Service::new(self.channel.clone())
    }

    pub async fn diagnose(&self) -> Result<Vec<Check>> {
        self.call_once(self.admin().diagnose(v1::DiagnoseRequest {})).await?.checks.to_model()
    }

    pub async fn caller(&self) -> Result<Caller> {
        self.call_once(self.admin().get_caller(v1::GetCallerRequest {})).await?.to_model()
    }

    pub async fn create_tokens(
        &self,
        students: Vec<StudentId>,
        teacher: bool,
        label: Option<String>,
    ) -> Result<Vec<NewToken>> {
        let request = v1::CreateTokensRequest { students: students.to_wire(), teacher, label };
        self.call_once(self.admin().create_tokens(request)).await?.tokens.to_model()
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let fetch = async |page_token| {
            let page = self
                .call_once(
                    self.admin().list_tokens(v1::ListTokensRequest { page_size: LARGEST_PAGE, page_token }),
                )
                .await?;
            Ok((page.tokens, page.next_page_token))
        };
        pages(fetch).try_concat().await
    }

    pub async fn revoke_token(&self, id: TokenId) -> Result<Token> {
        required(
            "token",
            self.call_once(self.admin().revoke_token(v1::RevokeTokenRequest { id: id.0 })).await?.token,
        )
    }

    pub async fn backup(&self) -> Result<impl Stream<Item = Result<Bytes>>> {
        Ok(replies(self.call_once(self.admin().backup(v1::BackupRequest {})).await?)
            .map_ok(|piece| piece.data))
    }

    /// Gives how many submissions were, or would be, erased.
    pub async fn forget(&self, student: &StudentId, dry_run: bool) -> Result<i64> {
        let request = v1::ForgetStudentRequest { student: student.to_string(), dry_run };
        Ok(self.call_once(self.admin().forget_student(request)).await?.submissions)
    }
}
