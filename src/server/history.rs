//! `HistoryService`.

use tonic::{Request, Response};

use super::paging::Page;
use super::{Api, Outgoing, Pass, Reply, while_wanted};
use crate::api::{FromWire, ToWire, v1};
use crate::model::{Error, Filter, Result, Run, RunId};

impl Api {
    /// Refuses a run that is not the caller's to see.
    async fn run(&self, pass: &Pass, id: i64) -> Result<Run> {
        self.0.run_for(&pass.caller, self.0.store.run(RunId(id)).await?).await
    }
}

#[tonic::async_trait]
impl v1::history_service_server::HistoryService for Api {
    type ReadInputStream = Outgoing<v1::ReadInputResponse>;

    async fn list_runs(&self, request: Request<v1::ListRunsRequest>) -> Reply<v1::ListRunsResponse> {
        let (caller, request) = (Pass::of(&request)?.caller, request.into_inner());
        let mut filter: Filter = request.filter.unwrap_or_default().to_model()?;
        if let Some(own) = &caller.student {
            // A filter on verdicts would tell what an exam hides.
            if filter.student.get_or_insert(own.clone()) != own || filter.verdict.is_some() {
                return Err(Error::Denied(
                    "a student may list only their own runs, and not by verdict".into(),
                )
                .into());
            }
        }
        let page = Page::new(request.page_size, &request.page_token, &filter)?;
        let mut runs = Vec::new();
        for run in
            self.0.store.list_runs(&filter, RunId(page.after.unwrap_or(i64::MAX)), page.fetch()).await?
        {
            runs.push(self.0.run_for(&caller, run).await?);
        }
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
        let (pass, request) = (Pass::of(&request)?, request.into_inner());
        let mut run = self.run(&pass, request.run).await?;
        if request.wait {
            run = self.0.run_for(&pass.caller, self.0.wait_for(run.id).await?).await?;
        }
        Ok(Response::new(v1::GetRunResponse { run: Some(run.to_wire()) }))
    }

    async fn list_run_cases(
        &self,
        request: Request<v1::ListRunCasesRequest>,
    ) -> Reply<v1::ListRunCasesResponse> {
        let (pass, request) = (Pass::of(&request)?, request.into_inner());
        let run = self.run(&pass, request.run).await?;
        let name = request.name.as_deref();
        let page = Page::new(request.page_size, &request.page_token, (run.id, name))?;
        let (store, after) = (&self.0.store, page.after.unwrap_or(0));
        let cases = match pass.caller.student {
            Some(_) => store.run_samples(run.id, name, after, page.fetch()).await?,
            None => store.run_cases(run.id, name, after, page.fetch()).await?,
        };
        let (cases, next_page_token) = page.finish(cases.to_wire(), |case: &v1::CaseResult| case.sequence);
        Ok(Response::new(v1::ListRunCasesResponse { cases, next_page_token }))
    }

    async fn get_source(&self, request: Request<v1::GetSourceRequest>) -> Reply<v1::GetSourceResponse> {
        let run = self.run(&Pass::of(&request)?, request.get_ref().run).await?;
        Ok(Response::new(v1::GetSourceResponse { file: Some(self.0.source(&run).await?.to_wire()) }))
    }

    async fn read_input(&self, request: Request<v1::ReadInputRequest>) -> Reply<Self::ReadInputStream> {
        let (pass, v1::ReadInputRequest { run, sequence }) = (Pass::of(&request)?, request.into_inner());
        let run = self.run(&pass, run).await?.id;
        if pass.caller.student.is_some() {
            let sample = self.0.store.run_samples(run, None, sequence.saturating_sub(1), 1).await?;
            if sample.iter().all(|sample| sample.sequence != sequence) {
                return Err(Error::Denied("a student may see only the inputs of samples".into()).into());
            }
        }
        self.stream(|judge, outbox| async move {
            let _open_call = pass;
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
