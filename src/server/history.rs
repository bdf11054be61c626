//! `HistoryService`.

use tonic::{Request, Response};

use super::paging::Page;
use super::{Api, Outgoing, Reply, while_wanted};
use crate::api::{FromWire, ToWire, v1};
use crate::model::{Filter, RunId};

#[tonic::async_trait]
impl v1::history_service_server::HistoryService for Api {
    type ReadInputStream = Outgoing<v1::ReadInputResponse>;

    async fn list_runs(&self, request: Request<v1::ListRunsRequest>) -> Reply<v1::ListRunsResponse> {
        let request = request.into_inner();
        let filter: Filter = request.filter.unwrap_or_default().to_model()?;
        let page = Page::new(request.page_size, &request.page_token, &filter)?;
        let runs =
            self.0.store.list_runs(&filter, RunId(page.after.unwrap_or(i64::MAX)), page.fetch()).await?;
        let (runs, next_page_token) = page.finish(runs.to_wire(), |run: &v1::Run| run.id);
        Ok(Response::new(v1::ListRunsResponse { runs, next_page_token }))
    }

    async fn list_cases(&self, request: Request<v1::ListCasesRequest>) -> Reply<v1::ListCasesResponse> {
        let request = request.into_inner();
        let filter: Filter = request.filter.unwrap_or_default().to_model()?;
        let page = Page::new(request.page_size, &request.page_token, &filter)?;
        let (run, sequence) = page.after.unwrap_or((i64::MAX, 0));
        let cases = self.0.store.list_cases(&filter, (RunId(run), sequence), page.fetch()).await?;
        let key =
            |case: &v1::CaseRecord| (case.run, case.result.as_ref().map_or(0, |result| result.sequence));
        let (cases, next_page_token) = page.finish(cases.to_wire(), key);
        Ok(Response::new(v1::ListCasesResponse { cases, next_page_token }))
    }

    async fn get_run(&self, request: Request<v1::GetRunRequest>) -> Reply<v1::GetRunResponse> {
        let v1::GetRunRequest { run, wait } = request.into_inner();
        let run =
            if wait { self.0.wait_for(RunId(run)).await? } else { self.0.store.run(RunId(run)).await? };
        Ok(Response::new(v1::GetRunResponse { run: Some(run.to_wire()) }))
    }

    async fn list_run_cases(
        &self,
        request: Request<v1::ListRunCasesRequest>,
    ) -> Reply<v1::ListRunCasesResponse> {
        let request = request.into_inner();
        let run = self.0.store.run(RunId(request.run)).await?;
        let name = request.name.as_deref();
        let page = Page::new(request.page_size, &request.page_token, (run.id, name))?;
        let cases = self.0.store.run_cases(run.id, name, page.after.unwrap_or(0), page.fetch()).await?;
        let (cases, next_page_token) = page.finish(cases.to_wire(), |case: &v1::CaseResult| case.sequence);
        Ok(Response::new(v1::ListRunCasesResponse { cases, next_page_token }))
    }

    async fn get_source(&self, request: Request<v1::GetSourceRequest>) -> Reply<v1::GetSourceResponse> {
        let run = self.0.store.run(RunId(request.into_inner().run)).await?;
        Ok(Response::new(v1::GetSourceResponse { file: Some(self.0.source(&run).await?.to_wire()) }))
    }

    async fn read_input(&self, request: Request<v1::ReadInputRequest>) -> Reply<Self::ReadInputStream> {
        let v1::ReadInputRequest { run, sequence } = request.into_inner();
        let run = self.0.store.run(RunId(run)).await?.id;
        self.stream(|judge, outbox| async move {
            let send_pieces = async {
                for position in 0.. {
                    let Some(data) = judge.store.input_piece(run, sequence, position).await? else { break };
                    outbox.send(v1::ReadInputResponse { data }).await?;
                }
                Ok(())
            };
            while_wanted(&judge, &outbox, send_pieces).await
        })
    }
}
