//! Calls to `SuiteService`.

use futures_util::{Stream, TryStreamExt};

use super::{Client, LARGEST_PAGE, new_request_id, pages};
use crate::api::v1::export_suite_response::Part;
use crate::api::{Assembler, FromWire, ToWire, required, v1};
use crate::model::{Audit, NewCase, Result, Settings, Suite, SuiteName};

impl Client {
    pub async fn suites(&self) -> Result<Vec<Suite>> {
        let fetch = async |page_token| {
            let request = v1::ListSuitesRequest { page_size: LARGEST_PAGE, page_token };
            let page = self.call(request).await?;
            Ok((page.suites, page.next_page_token))
        };
        pages(fetch).try_concat().await
    }

    pub async fn suite(&self, name: &SuiteName, version: Option<i64>) -> Result<Suite> {
        let request = v1::GetSuiteRequest { name: name.to_string(), version };
        required("suite", self.call(request).await?.suite)
    }

    pub async fn create_suite(&self, name: SuiteName, from: SuiteName, settings: Settings) -> Result<Suite> {
        let request = v1::CreateSuiteRequest {
            name: name.into(),
            from: from.into(),
            settings: Some(settings.to_wire()),
            request_id: new_request_id()?,
        };
        required("suite", self.call(request).await?.suite)
    }

    /// Gives how many versions it had.
    pub async fn delete_suite(&self, name: &SuiteName, dry_run: bool) -> Result<i64> {
        let request =
            v1::DeleteSuiteRequest { name: name.to_string(), dry_run, request_id: new_request_id()? };
        Ok(self.call(request).await?.versions)
    }

    pub async fn audit(&self, name: &SuiteName, fix: bool) -> Result<Audit> {
        let request = v1::AuditSuiteRequest { name: name.to_string(), fix };
        self.call(request).await?.to_model()
    }

    pub async fn suite_cases(&self, suite: &Suite) -> Result<impl Stream<Item = Result<Vec<NewCase>>>> {
        let request = v1::ExportSuiteRequest { name: suite.name.to_string(), version: Some(suite.version) };
        let parts = self.call_for_stream(request).await?;
        let mut assembler = Assembler::default();
        Ok(parts.and_then(move |reply| {
            std::future::ready(match reply.part {
                Some(Part::Batch(batch)) => {
                    batch.cases.into_iter().map(|case| Ok(assembler.case(case)?.1)).collect()
                }
                Some(Part::Piece(piece)) => assembler.piece(piece).map(|()| Vec::new()),
                None => Ok(Vec::new()),
            })
        }))
    }
}
