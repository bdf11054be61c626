//! Calls to `HistoryService`.

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};

use super::{Client, LARGEST_PAGE, pages, replies};
use crate::api::v1::history_service_client::HistoryServiceClient as Service;
use crate::api::{ToWire, required, v1};
use crate::model::{CaseRecord, CaseResult, Filter, Result, Run, RunId, SourceFile};

impl Client {
    pub fn runs(&self, filter: Filter, page_size: i32) -> impl Stream<Item = Result<Vec<Run>>> {
        pages(async move |page_token| {
            let request =
                v1::ListRunsRequest { filter: Some(filter.clone().to_wire()), page_size, page_token };
            let page =
                self.call(request, async |to, request| Service::new(to).list_runs(request).await).await?;
            Ok((page.runs, page.next_page_token))
        })
    }

    pub fn cases(&self, filter: Filter, page_size: i32) -> impl Stream<Item = Result<Vec<CaseRecord>>> {
        pages(async move |page_token| {
            let request =
                v1::ListCasesRequest { filter: Some(filter.clone().to_wire()), page_size, page_token };
            let page =
                self.call(request, async |to, request| Service::new(to).list_cases(request).await).await?;
            Ok((page.cases, page.next_page_token))
        })
    }

    pub async fn run(&self, run: RunId) -> Result<Run> {
        self.get_run(v1::GetRunRequest { run: run.0, wait: false }).await
    }

    pub async fn finished_run(&self, run: RunId) -> Result<Run> {
        self.get_run(v1::GetRunRequest { run: run.0, wait: true }).await
    }

    async fn get_run(&self, request: v1::GetRunRequest) -> Result<Run> {
        required(
            "run",
            self.call(request, async |to, request| Service::new(to).get_run(request).await).await?.run,
        )
    }

    pub fn run_cases(&self, run: RunId, name: Option<String>) -> impl Stream<Item = Result<Vec<CaseResult>>> {
        pages(async move |page_token| {
            let request = v1::ListRunCasesRequest {
                run: run.0,
                name: name.clone(),
                page_size: LARGEST_PAGE,
                page_token,
            };
            let page = self
                .call(request, async |to, request| Service::new(to).list_run_cases(request).await)
                .await?;
            Ok((page.cases, page.next_page_token))
        })
    }

    pub async fn source(&self, run: RunId) -> Result<SourceFile> {
        let request = v1::GetSourceRequest { run: run.0 };
        required(
            "file",
            self.call(request, async |to, request| Service::new(to).get_source(request).await).await?.file,
        )
    }

    pub async fn input(&self, run: RunId, sequence: i64) -> Result<impl Stream<Item = Result<Bytes>>> {
        let request = v1::ReadInputRequest { run: run.0, sequence };
        let pieces =
            self.call(request, async |to, request| Service::new(to).read_input(request).await).await?;
        Ok(replies(pieces).map_ok(|piece| piece.data))
    }
}
